package turnout.boot;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.connect.ConnectContent;
import turnout.mca.BundleFile;

/** Presents a jar on the class path as the content of an OSGi Connect bundle. */
final class ClassPathJar implements ConnectContent {
  private static final Set<String> WIRING_HEADERS =
      Set.of("Import-Package", "Export-Package", "Require-Capability", "Provide-Capability");

  private final Map<String, String> headers;
  private final BundleFile file;
  private @Nullable ZipFile opened;

  ClassPathJar(BundleFile file) {
    headers = file.getHeaders();
    // The class path has wired the packages already, and resolving them again would take time.
    headers.keySet().removeAll(WIRING_HEADERS);
    this.file = file;
  }

  @Override
  public Optional<Map<String, String>> getHeaders() {
    return Optional.of(headers);
  }

  @Override
  public Iterable<String> getEntries() {
    return getZip().stream().map(ZipEntry::getName).filter(file::ownsEntry).toList();
  }

  @Override
  public Optional<ConnectEntry> getEntry(String path) {
    return Optional.ofNullable(file.ownsEntry(path) ? getZip().getEntry(path) : null)
        .map(entry -> new Entry(getZip(), entry));
  }

  @Override
  public Optional<ClassLoader> getClassLoader() {
    return Optional.of(ClassPathJar.class.getClassLoader());
  }

  @Override
  public void open() throws IOException {
    opened = new ZipFile(file.getJar().toFile());
  }

  @Override
  public void close() throws IOException {
    getZip().close();
  }

  private ZipFile getZip() {
    return Objects.requireNonNull(opened, "the content is not open");
  }

  private record Entry(ZipFile zip, ZipEntry entry) implements ConnectEntry {
    @Override
    public String getName() {
      return entry.getName();
    }

    @Override
    public long getContentLength() {
      return entry.getSize();
    }

    @Override
    public long getLastModified() {
      return 0; // Unknown: reading a zip entry's date would load the time zone data.
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return zip.getInputStream(entry);
    }
  }
}
