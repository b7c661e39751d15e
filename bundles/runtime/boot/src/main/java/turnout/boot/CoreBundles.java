package turnout.boot;

import java.io.File;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;
import turnout.mca.BundleCatalog;
import turnout.mca.BundleFile;
import turnout.mca.Deployer;

/**
 * Connects the bundles that most jobs start, which {@code boot.jar} names in its {@code
 * Class-Path}. With OSGi Connect they load their classes from there, where the AOT cache has linked
 * them; their life cycle, wiring and services are those of any bundle. In a merged jar, every
 * bundle is connected.
 */
final class CoreBundles implements ModuleConnector {
  private final BundleCatalog catalog;
  private final Map<BundleFile, String> locations = new HashMap<>();

  /**
   * There are none if the user replaces one that exports: the others would link to the original.
   */
  CoreBundles(BundleCatalog catalog) {
    this.catalog = catalog;
    Path boot = JarLocator.locateJar(CoreBundles.class);
    List<Path> classPath =
        Stream.of(BundleFile.read(boot).getHeader("Class-Path").split(" "))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> boot.resolveSibling(entry).normalize())
            .toList();
    for (BundleFile file : catalog.getComponents()) {
      if (classPath.contains(file.getPath()) || file.isMerged()) {
        locations.put(file, Deployer.getConnectLocation(file));
      } else if (catalog.isUserBundle(file)) {
        if (!file.getHeader(Constants.EXPORT_PACKAGE).isEmpty() && isNamedIn(classPath, file)) {
          locations.clear();
          return;
        }
      } else if (!catalog.hasInstallation() && isNamedIn(classPath, file)) {
        locations.put(file, Deployer.getConnectLocation(file));
      }
    }
  }

  private static boolean isNamedIn(List<Path> classPath, BundleFile file) {
    return classPath.stream().anyMatch(jar -> jar.endsWith(file.getName() + ".jar"));
  }

  /** Returns the install locations of the core bundles among the {@code files}. */
  List<String> getLocations(Collection<BundleFile> files) {
    return files.stream().filter(locations::containsKey).map(locations::get).toList();
  }

  @Override
  public Optional<ConnectModule> connect(String location) {
    if (location.equals(Deployer.EXPORTS_LOCATION)) {
      return Optional.of(() -> new ClassPathExports(catalog));
    }
    for (Map.Entry<BundleFile, String> core : locations.entrySet()) {
      if (core.getValue().equals(location)) {
        return Optional.of(() -> new ClassPathJar(core.getKey()));
      }
    }
    return Optional.empty();
  }

  @Override
  public void initialize(File storage, Map<String, String> configuration) {}

  @Override
  public Optional<BundleActivator> newBundleActivator() {
    return Optional.empty();
  }
}
