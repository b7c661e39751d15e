package turnout.mca;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;
import turnout.ErrorClass;
import turnout.TurnoutException;

/**
 * The components and parameters that a bundle's XML declares, read without loading its code.
 *
 * @param providers the names of the components, by the service interface that they provide
 */
public record BundleMetadata(
    List<String> components, List<Parameter> parameters, Map<String, List<String>> providers) {
  private static final String DIRECTORY = "OSGI-INF";

  static BundleMetadata of(BundleFile file) {
    BundleMetadata metadata = createEmpty();
    try (ZipFile zip = new ZipFile(file.getJar().toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().startsWith(DIRECTORY)
            && entry.getName().endsWith(".xml")
            && file.ownsEntry(entry.getName())) {
          metadata.addXml(zip.getInputStream(entry));
        }
      }
    } catch (IOException | SAXException e) {
      throw createReadError(file.getPath().toString(), e);
    }
    return metadata;
  }

  public static BundleMetadata of(Bundle bundle) {
    BundleMetadata metadata = createEmpty();
    Enumeration<URL> files = bundle.findEntries(DIRECTORY, "*.xml", true);
    try {
      while (files != null && files.hasMoreElements()) {
        metadata.addXml(files.nextElement().openStream());
      }
    } catch (IOException | SAXException e) {
      throw createReadError(bundle.getSymbolicName(), e);
    }
    return metadata;
  }

  /**
   * As {@link #of(Bundle)}, for any bundle of an application. Empty if it imports no package of
   * Turnout, or has XML that cannot be parsed, which is logged.
   */
  static BundleMetadata findIn(Bundle bundle) {
    String imports = bundle.getHeaders("").get(Constants.IMPORT_PACKAGE);
    try {
      return imports != null && imports.contains(ComponentNames.TURNOUT_PREFIX)
          ? of(bundle)
          : createEmpty();
    } catch (TurnoutException e) {
      System.getLogger("turnout.mca").log(System.Logger.Level.WARNING, e.getMessage());
      return createEmpty();
    }
  }

  private static BundleMetadata createEmpty() {
    return new BundleMetadata(new ArrayList<>(), new ArrayList<>(), new HashMap<>());
  }

  /**
   * The PIDs whose properties are MCA parameters. There are none in an application's bundle, which
   * uses Turnout's services but provides none.
   */
  Set<String> findTurnoutPids(Bundle bundle) {
    Set<String> pids = new HashSet<>();
    providers.forEach(
        (service, names) ->
            pids.addAll(service.startsWith(ComponentNames.TURNOUT_PREFIX) ? names : List.of()));
    if (!pids.isEmpty()
        || String.valueOf(bundle.getSymbolicName()).startsWith(ComponentNames.TURNOUT_PREFIX)) {
      parameters.forEach(parameter -> pids.addAll(parameter.pids()));
    }
    return pids;
  }

  private void addXml(InputStream xml) throws IOException, SAXException {
    Element root;
    try (xml) {
      root = createParser().parse(xml).getDocumentElement();
    }
    if (root.getLocalName().equals("component")) {
      addComponent(root);
    }
    for (Element definition : findDescendants(root, "OCD")) {
      List<String> pids = listAttributes(root, "Designate", "pid");
      pids.removeIf(String::isEmpty);
      for (Element attribute : findDescendants(definition, "AD")) {
        addAttribute(attribute, pids);
      }
    }
  }

  private void addComponent(Element component) {
    String name = component.getAttribute("name");
    components.add(name);
    for (String service : listAttributes(component, "provide", "interface")) {
      providers.computeIfAbsent(service, _ -> new ArrayList<>()).add(name);
    }
    String ranking = name.startsWith("btl.") ? "0" : null;
    for (Element property : findDescendants(component, "property")) {
      if (property.getAttribute("name").equals(Constants.SERVICE_RANKING)) {
        ranking = property.getAttribute("value");
      }
    }
    if (ranking != null) {
      parameters.add(Parameter.forPriority(name, ranking));
    }
  }

  /** A property whose name is not in MCA style is not an MCA parameter. */
  private void addAttribute(Element attribute, List<String> pids) {
    String id = attribute.getAttribute("id");
    if (id.contains("_") && !id.contains(".")) {
      parameters.add(
          new Parameter(
              id.toLowerCase(Locale.ROOT),
              id,
              pids,
              attribute.getAttribute("type"),
              !Objects.requireNonNullElse(findAttribute(attribute, "cardinality"), "0").equals("0"),
              attribute.getAttribute("default").replace("\\", ""),
              findAttribute(attribute, "min"),
              findAttribute(attribute, "max"),
              listAttributes(attribute, "Option", "value"),
              attribute.getAttribute("description")));
    }
  }

  private static @Nullable String findAttribute(Element element, String attribute) {
    return element.hasAttribute(attribute) ? element.getAttribute(attribute) : null;
  }

  /** The values of one attribute in all descendants of {@code parent} with that tag. */
  private static List<String> listAttributes(Element parent, String tag, String attribute) {
    List<String> values = new ArrayList<>();
    findDescendants(parent, tag).forEach(element -> values.add(element.getAttribute(attribute)));
    return values;
  }

  private static List<Element> findDescendants(Element parent, String name) {
    NodeList nodes = parent.getElementsByTagNameNS("*", name);
    List<Element> elements = new ArrayList<>();
    for (int i = 0; i < nodes.getLength(); i++) {
      elements.add((Element) nodes.item(i));
    }
    return elements;
  }

  private static DocumentBuilder createParser() {
    try {
      // Karaf replaces this class by one that lacks newDefaultNSInstance.
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setNamespaceAware(true);
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder parser = factory.newDocumentBuilder();
      parser.setErrorHandler(new DefaultHandler()); // Throws without printing.
      return parser;
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static TurnoutException createReadError(String bundle, Exception cause) {
    return new TurnoutException(
        ErrorClass.BAD_FILE,
        "The XML under %s in %s cannot be read: %s"
            .formatted(DIRECTORY, bundle, cause.getMessage()),
        cause);
  }
}
