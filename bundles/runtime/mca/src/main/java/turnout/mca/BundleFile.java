package turnout.mca;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import turnout.ErrorClass;
import turnout.TurnoutException;

/** A jar on disk, or one bundle of a merged jar, with its parsed manifest. */
public final class BundleFile {
  private static final String HEADERS_DIRECTORY = "META-INF/turnout/";
  private static final String HEADERS_SUFFIX = ".MF";

  private final Path path;
  private final Path jar;
  private final Attributes headers;
  private final String symbolicName;
  private @Nullable BundleMetadata metadata;

  private BundleFile(Path path, Path jar, Attributes headers) {
    this.path = path;
    this.jar = jar;
    this.headers = headers;
    symbolicName = getHeader(Constants.BUNDLE_SYMBOLICNAME).split(";", -1)[0].strip();
  }

  /** Reads any jar's manifest. */
  public static BundleFile read(Path path) {
    try (JarFile jar = new JarFile(path.toFile(), false)) {
      Manifest manifest = jar.getManifest();
      return new BundleFile(
          path, path, manifest == null ? new Attributes() : manifest.getMainAttributes());
    } catch (IOException e) {
      throw createReadError(path, e);
    }
  }

  /** Reads Turnout's bundles from a jar into which they were merged, as by maven-shade-plugin. */
  public static List<BundleFile> readMerged(Path path) {
    try (JarFile jar = new JarFile(path.toFile(), false)) {
      List<String> entries = jar.stream().map(JarEntry::getName).toList();
      List<BundleFile> files = new ArrayList<>();
      for (String entry : entries) {
        if (entry.startsWith(HEADERS_DIRECTORY)
            && entry.endsWith(HEADERS_SUFFIX)
            && entry.indexOf('/', HEADERS_DIRECTORY.length()) < 0) {
          String name =
              entry.substring(HEADERS_DIRECTORY.length(), entry.length() - HEADERS_SUFFIX.length());
          Attributes headers =
              new Manifest(jar.getInputStream(jar.getEntry(entry))).getMainAttributes();
          headers.putValue(
              "Service-Component",
              String.join(",", entries.stream().filter(e -> isComponentXml(e, name)).toList()));
          headers.values().removeIf(""::equals);
          files.add(new BundleFile(path.resolve(name), path, headers));
        }
      }
      return files;
    } catch (IOException e) {
      throw createReadError(path, e);
    }
  }

  private static boolean isComponentXml(String entry, String bundleName) {
    return entry.startsWith("OSGI-INF/" + bundleName + ".") && entry.endsWith(".xml");
  }

  private static TurnoutException createReadError(Path path, IOException cause) {
    return new TurnoutException(
        ErrorClass.BAD_FILE,
        Files.exists(path)
            ? "%s is not a readable jar (%s). Build or copy it again."
                .formatted(path, cause.getMessage())
            : "There is no file " + path + ".",
        cause);
  }

  /** Reads a jar that must be a bundle. */
  public static BundleFile readBundle(Path path) {
    BundleFile file = read(path);
    if (file.getSymbolicName().isEmpty()) {
      throw new TurnoutException(
          ErrorClass.BAD_FILE,
          "%s is not an OSGi bundle: it has no %s. Build it with Bnd, as `turnout new` shows."
              .formatted(path, Constants.BUNDLE_SYMBOLICNAME));
    }
    return file;
  }

  /** The jar's path. For a bundle of a merged jar, the bundle's name is appended to it. */
  public Path getPath() {
    return path;
  }

  public Path getJar() {
    return jar;
  }

  public boolean isMerged() {
    return !path.equals(jar);
  }

  /** Whether an entry of the jar belongs to this bundle. In a merged jar, only its XML does. */
  public boolean ownsEntry(String entry) {
    return !isMerged()
        || isComponentXml(entry, String.valueOf(path.getFileName()))
        || entry.startsWith("OSGI-INF/metatype/" + symbolicName + ".");
  }

  /** Empty if the jar is not a bundle. */
  public String getSymbolicName() {
    return symbolicName;
  }

  /** The component name, such as {@code btl.tcp}. */
  public String getName() {
    return ComponentNames.ofBundle(getSymbolicName(), () -> getMetadata().components());
  }

  public String getVersion() {
    return Objects.requireNonNullElse(headers.getValue(Constants.BUNDLE_VERSION), "0.0.0");
  }

  /** Empty if it is absent. */
  public String getHeader(String name) {
    return Objects.requireNonNullElse(headers.getValue(name), "");
  }

  public Map<String, String> getHeaders() {
    Map<String, String> all = new HashMap<>();
    headers.forEach((name, value) -> all.put(name.toString(), value.toString()));
    return all;
  }

  public synchronized BundleMetadata getMetadata() {
    if (metadata == null) {
      metadata = BundleMetadata.of(this);
    }
    return metadata;
  }

  boolean isTurnoutBundle() {
    return getSymbolicName().startsWith(ComponentNames.TURNOUT_PREFIX);
  }

  /** Whether starting it does anything; if not, it is a library. */
  boolean isStartable() {
    return !getHeader("Service-Component").isEmpty()
        || !getHeader(Constants.BUNDLE_ACTIVATOR).isEmpty();
  }

  /** The packages or bundles that a header names, without their attributes. */
  List<String> parseNames(String header, boolean includeOptional) {
    List<String> names = new ArrayList<>();
    for (String clause : split(getHeader(header), ',')) {
      if (includeOptional || !(clause.contains("resolution:=") && clause.contains("optional"))) {
        for (String part : split(clause, ';')) {
          if (!part.contains("=")) {
            names.add(part);
          }
        }
      }
    }
    return names;
  }

  private static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    boolean quoted = false;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      quoted ^= text.charAt(i) == '"';
      if (text.charAt(i) == separator && !quoted) {
        parts.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    if (start < text.length()) {
      parts.add(text.substring(start).strip());
    }
    return parts;
  }
}
