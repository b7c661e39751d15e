package turnout.boot;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.zip.ZipFile;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.apache.felix.scr.impl.logger.NoOpLogger;
import org.apache.felix.scr.impl.metadata.ComponentMetadata;
import org.apache.felix.scr.impl.metadata.MetadataStoreHelper.MetaDataReader;
import org.apache.felix.scr.impl.metadata.MetadataStoreHelper.MetaDataWriter;
import org.apache.felix.scr.impl.xml.XmlHandler;
import org.osgi.framework.Bundle;
import org.osgi.service.component.ComponentConstants;
import org.xml.sax.SAXException;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.mca.BundleCatalog;
import turnout.mca.BundleFile;

/**
 * Holds the parsed component XML of Turnout's own bundles, for all ranks of a JVM. Declarative
 * Services would otherwise create an XML parser for each bundle and rank. The start-up cache has
 * the descriptions in a binary form, so that no XML is parsed at all.
 */
public final class ComponentDescriptions {
  /** The system property that names the file of {@link #write}. */
  public static final String CACHE_PROPERTY = "turnout.descriptions";

  /** By bundle id. Declarative Services adds those of other bundles. */
  final ConcurrentMap<Long, List<ComponentMetadata>> store = new ConcurrentHashMap<>();

  private final Map<String, List<ComponentMetadata>> cached = new HashMap<>();

  ComponentDescriptions() {
    String file = System.getProperty(CACHE_PROPERTY);
    if (file != null) {
      MetaDataReader reader = new MetaDataReader();
      try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
        while (in.readBoolean()) {
          cached
              .computeIfAbsent(in.readUTF(), _ -> new ArrayList<>())
              .add(ComponentMetadata.load(in, reader));
        }
      } catch (IOException _) {
        cached.clear(); // The cache may be deleted at any time.
      }
    }
  }

  /** Writes the descriptions of every component of the catalog. */
  public static void write(BundleCatalog catalog, Path file) throws IOException {
    MetaDataWriter writer = new MetaDataWriter();
    try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      for (BundleFile bundle : catalog.getComponents()) {
        for (ComponentMetadata component : parse(bundle)) {
          out.writeBoolean(true);
          out.writeUTF(bundle.getSymbolicName());
          component.store(out, writer);
        }
      }
      out.writeBoolean(false);
    }
  }

  /** Adds a bundle that has just been installed from {@code file}, which is one of Turnout's. */
  void add(Bundle bundle, BundleFile file) {
    List<ComponentMetadata> components = cached.get(file.getSymbolicName());
    components = components != null ? components : parse(file);
    components.forEach(ComponentMetadata::validate); // It is immutable from then on.
    store.put(bundle.getBundleId(), components);
  }

  private static List<ComponentMetadata> parse(BundleFile file) {
    List<ComponentMetadata> components = new ArrayList<>();
    try (ZipFile jar = new ZipFile(file.getJar().toFile())) {
      for (String entry : file.getHeader(ComponentConstants.SERVICE_COMPONENT).split(",", -1)) {
        XmlHandler handler = new XmlHandler(null, new NoOpLogger(), false, true, null);
        SAXParserFactory.newDefaultNSInstance()
            .newSAXParser()
            .parse(jar.getInputStream(jar.getEntry(entry)), handler);
        components.addAll(handler.getComponentMetadataList());
      }
    } catch (IOException | ParserConfigurationException | SAXException e) {
      throw new TurnoutException(
          ErrorClass.BAD_FILE,
          "The XML in %s is unreadable (%s). Install Turnout again.".formatted(file.getPath(), e),
          e);
    }
    components.forEach(ComponentMetadata::validate);
    return components;
  }
}
