package turnout.mca;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.osgi.framework.Constants;
import turnout.ErrorClass;
import turnout.TurnoutException;

/** Indexes the bundles that a rank can load: components, and the libraries that they import. */
public final class BundleCatalog {
  private static final String COMPONENT_PATH = "mca_base_component_path";

  /** These are on the class path, and the system bundle exports their packages. */
  private static final Set<String> SHARED = Set.of("turnout.api", "turnout.mca");

  private final Map<String, BundleFile> components = new TreeMap<>();

  /** Jars that are read lazily, when a package is missing or a parameter is unknown. */
  private final List<Path> unreadJars = new ArrayList<>();

  private final List<BundleFile> libraries = new ArrayList<>();
  private final List<Path> userJars = new ArrayList<>();
  private boolean hasInstallation;

  private BundleCatalog() {}

  /** An empty catalog, for a framework whose bundles the application installs. */
  public static BundleCatalog empty() {
    return new BundleCatalog();
  }

  /** An installation's bundles, and the user's on the component path. */
  public static BundleCatalog of(Path installation, Settings settings) {
    BundleCatalog catalog = of(listJars(installation.resolve("bundle")), settings);
    catalog.hasInstallation = true;
    catalog.unreadJars.addAll(listJars(installation.resolve("bundle/lib")));
    for (String jar : List.of("lib/boot.jar", "lib/launcher.jar")) {
      if (Files.exists(installation.resolve(jar))) {
        catalog.unreadJars.add(installation.resolve(jar));
      }
    }
    return catalog;
  }

  /** The bundles among these jars, and the user's on the component path, which take precedence. */
  public static BundleCatalog of(List<Path> jars, Settings settings) {
    List<BundleFile> files = new ArrayList<>();
    for (Path jar : jars) {
      files.add(BundleFile.read(jar));
    }
    return ofFiles(files, settings);
  }

  /** As {@link #of(List, Settings)}, for jars that have been read. */
  public static BundleCatalog ofFiles(List<BundleFile> files, Settings settings) {
    BundleCatalog catalog = new BundleCatalog();
    for (BundleFile file : files) {
      if (!SHARED.contains(file.getSymbolicName())) {
        catalog.add(file, file.isTurnoutBundle());
      }
    }
    settings.get(COMPONENT_PATH).ifPresent(catalog::addComponentPath);
    return catalog;
  }

  private void addComponentPath(Setting setting) {
    for (String entry : List.of(setting.value().split(File.pathSeparator)).reversed()) {
      if (entry.isBlank()) {
        continue;
      }
      Path path = Path.of(entry.strip()).toAbsolutePath();
      if (!Files.exists(path)) {
        throw new TurnoutException(
            ErrorClass.NO_SUCH_FILE,
            "The MCA parameter %s names %s, which does not exist.".formatted(setting, path));
      }
      for (Path jar : Files.isDirectory(path) ? listJars(path) : List.of(path)) {
        userJars.add(jar);
        add(BundleFile.readBundle(jar), true);
      }
    }
  }

  private void add(BundleFile file, boolean mayBeComponent) {
    if (mayBeComponent && file.isStartable()) {
      components.put(file.getName(), file);
    } else if (!file.getSymbolicName().isEmpty()) {
      libraries.addFirst(file);
    }
  }

  /** The jars directly in a directory, sorted by name. */
  public static List<Path> listJars(Path directory) {
    String[] names = directory.toFile().list();
    List<Path> jars = new ArrayList<>();
    if (names != null) {
      Arrays.sort(names);
      for (String name : names) {
        if (name.endsWith(".jar") && !name.startsWith(".")) {
          jars.add(directory.resolve(name));
        }
      }
    }
    return jars;
  }

  /** Sorted by name. */
  public Collection<BundleFile> getComponents() {
    return Collections.unmodifiableCollection(components.values());
  }

  public Optional<BundleFile> findComponent(String name) {
    return Optional.ofNullable(components.get(name));
  }

  public Optional<BundleFile> findLibrary(String symbolicName) {
    return getLibraries().stream()
        .filter(file -> file.getSymbolicName().equals(symbolicName))
        .findFirst();
  }

  /** Whether a bundle is from the component path. */
  public boolean isUserBundle(BundleFile file) {
    return userJars.contains(file.getPath());
  }

  /** If false, Turnout's bundles are those of the class path. */
  public boolean hasInstallation() {
    return hasInstallation;
  }

  public boolean hasUserBundles() {
    return !userJars.isEmpty();
  }

  /** The frameworks that have components to choose from, such as {@code btl}. */
  public Set<String> getFrameworks() {
    Set<String> frameworks = new TreeSet<>();
    for (String name : components.keySet()) {
      if (name.contains(".")) {
        frameworks.add(ComponentNames.getFramework(name));
      }
    }
    return frameworks;
  }

  /** Every parameter, sorted by name. */
  public List<Parameter> getParameters() {
    Map<String, Parameter> parameters = new TreeMap<>();
    getFrameworks().forEach(name -> parameters.put(name, Parameter.forSelection(name)));
    for (BundleFile file : getDeclaringBundles()) {
      file.getMetadata().parameters().forEach(p -> parameters.putIfAbsent(p.name(), p));
    }
    return List.copyOf(parameters.values());
  }

  /** Finds a declared parameter, reading as few bundles as it can. */
  public Optional<Parameter> findParameter(String name) {
    return getDeclaringBundles().stream()
        .sorted(Comparator.comparing(file -> !name.startsWith(file.getName().replace('.', '_'))))
        .map(file -> file.getMetadata().parameters())
        .flatMap(List::stream)
        .filter(parameter -> parameter.name().equals(name))
        .findFirst();
  }

  /** The components, and Turnout's libraries, which may declare parameters too. */
  public List<BundleFile> getDeclaringBundles() {
    List<BundleFile> bundles = new ArrayList<>(components.values());
    getLibraries().stream().filter(BundleFile::isTurnoutBundle).forEach(bundles::add);
    return bundles;
  }

  /**
   * The bundles that a bundle imports packages from or requires, directly or not, with their
   * fragments.
   *
   * @param provided the packages that need no bundle
   */
  Set<BundleFile> findDependencies(BundleFile file, Set<String> provided) {
    Set<BundleFile> found = new LinkedHashSet<>();
    addLibraries(file, true, provided, found);
    return found;
  }

  private void addLibraries(
      BundleFile file, boolean includeOptional, Set<String> provided, Set<BundleFile> found) {
    List<String> packages = file.parseNames(Constants.IMPORT_PACKAGE, includeOptional);
    packages.removeAll(provided);
    List<String> required = file.parseNames(Constants.REQUIRE_BUNDLE, includeOptional);
    if (packages.isEmpty() && required.isEmpty() && found.isEmpty()) {
      return;
    }
    List<BundleFile> candidates = new ArrayList<>(getLibraries());
    candidates.addAll(components.values());
    for (BundleFile library : candidates) {
      boolean isNeeded =
          packages.removeAll(library.parseNames(Constants.EXPORT_PACKAGE, true))
              || required.contains(library.getSymbolicName())
              || library.parseNames(Constants.FRAGMENT_HOST, true).contains(file.getSymbolicName());
      if (isNeeded
          && !library.getSymbolicName().equals(file.getSymbolicName())
          && found.add(library)) {
        addLibraries(library, false, provided, found);
      }
    }
  }

  private synchronized List<BundleFile> getLibraries() {
    unreadJars.forEach(jar -> libraries.add(BundleFile.read(jar)));
    unreadJars.clear();
    return libraries;
  }
}
