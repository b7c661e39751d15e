package turnout.boot;

import java.lang.module.ModuleDescriptor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.felix.framework.Felix;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.component.ComponentContext;
import org.osgi.util.function.Function;
import org.osgi.util.promise.Promise;
import turnout.TurnoutException;
import turnout.mca.BundleCatalog;
import turnout.mca.BundleFile;

/**
 * The content of the bundle that exports the packages of the JDK, OSGi and Turnout's API. The
 * system bundle would have to index them at start-up, although only a bundle with a class loader of
 * its own imports them, and many jobs install none.
 */
record ClassPathExports(BundleCatalog catalog) implements ConnectContent {
  @Override
  public Optional<Map<String, String>> getHeaders() {
    return Optional.of(
        Map.of(
            Constants.BUNDLE_MANIFESTVERSION, "2",
            Constants.BUNDLE_SYMBOLICNAME, "turnout.classpath",
            Constants.EXPORT_PACKAGE, listJdkPackages() + "," + listSharedPackages()));
  }

  @Override
  public Optional<ClassLoader> getClassLoader() {
    return Optional.of(ClassPathExports.class.getClassLoader());
  }

  @Override
  public Iterable<String> getEntries() {
    return List.of();
  }

  @Override
  public Optional<ConnectEntry> getEntry(String path) {
    return Optional.empty();
  }

  @Override
  public void open() {}

  @Override
  public void close() {}

  private static String listJdkPackages() {
    StringJoiner packages = new StringJoiner(";");
    for (Module module : ModuleLayer.boot().modules()) {
      // A library on the module path, such as Netty, is installed as a bundle with its version.
      boolean isJdkModule =
          module.getName().startsWith("java.") || module.getName().startsWith("jdk.");
      for (ModuleDescriptor.Exports exports : module.getDescriptor().exports()) {
        if (isJdkModule && !exports.isQualified()) {
          packages.add(exports.source());
        }
      }
    }
    return packages.toString();
  }

  /** The packages that the program and the bundles have in common. */
  private String listSharedPackages() {
    Path boot = JarLocator.locateJar(ClassPathExports.class);
    if (!catalog.hasInstallation() && JarLocator.isMerged(boot)) {
      return MergedExports.read(boot);
    }
    List<String> exports = new ArrayList<>();
    for (Class<?> shared :
        List.of(
            Felix.class,
            TurnoutException.class,
            BundleCatalog.class,
            ComponentContext.class,
            ConfigurationAdmin.class,
            Promise.class,
            Function.class)) {
      exports.add(
          BundleFile.read(JarLocator.locateJar(shared)).getHeader(Constants.EXPORT_PACKAGE));
    }
    catalog
        .findComponent("engine")
        .ifPresent(e -> exports.add(e.getHeader(Constants.EXPORT_PACKAGE)));
    return String.join(",", exports);
  }
}
