package turnout.boot.threads;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ResolvedModule;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the class files of which each {@link RankClassLoader} defines its own copy. */
final class ProgramClasses {
  /** The subpackages of {@code turnout} that programs and package {@code mpi} can use. */
  private static final Set<String> SHARED_PACKAGES =
      Set.of(
          ("alloc binding bml boot btl codec coll cpc data engine files libc mca mpool mtl net osc"
                  + " pml progress protocol rcache rte topo transport verbs")
              .split(" "));

  /** The packages of the two APIs, which must come from the same jar as for a single rank. */
  private static final Set<String> API_PACKAGES = Set.of("mpi", "mpjbuf", "mpjdev", "xdev");

  private static final String TURNOUT_PREFIX = "turnout.";

  private final ClassLoader loader;
  private final boolean isOnClassPath;
  private final List<URL> classPath = new ArrayList<>();
  private final Map<String, byte @Nullable []> classFiles = new HashMap<>();

  /**
   * @param loader sees the program and Turnout
   * @param isModule whether the program is on the module path
   * @param skippedEntries the number of class path entries before the program's own
   */
  ProgramClasses(ClassLoader loader, boolean isModule, int skippedEntries) {
    this.loader = loader;
    boolean isSystemLoader = loader == ClassLoader.getSystemClassLoader();
    isOnClassPath = !isModule && (isSystemLoader || loader instanceof URLClassLoader);
    if (loader instanceof URLClassLoader urls) {
      classPath.addAll(List.of(urls.getURLs()));
    } else if (isModule) {
      addModulePath();
    } else if (isOnClassPath) {
      String[] entries = System.getProperty("java.class.path").split(File.pathSeparator, -1);
      for (int i = skippedEntries; i < entries.length; i++) {
        classPath.add(toUrl(entries[i]));
      }
    }
  }

  /** A rank's classes are in no module, so the parent loader hides their modules' resources. */
  private void addModulePath() {
    for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
      module
          .reference()
          .location()
          .filter(location -> "file".equals(location.getScheme()))
          .ifPresent(location -> classPath.add(toUrl(new File(location).getPath())));
    }
  }

  ClassLoader getLoader() {
    return loader;
  }

  URL[] getClassPath() {
    return classPath.toArray(new URL[0]);
  }

  /** Whether all ranks use the same class of this name. */
  static boolean isShared(String name) {
    if (!name.startsWith(TURNOUT_PREFIX)) {
      return name.startsWith("java.") || name.startsWith("org.osgi.");
    }
    int dot = name.indexOf('.', TURNOUT_PREFIX.length());
    return dot < 0 || SHARED_PACKAGES.contains(name.substring(TURNOUT_PREFIX.length(), dot));
  }

  /** Returns a class file of an API, a module or a source-file program; otherwise null. */
  synchronized byte @Nullable [] readOutsideClassPath(String name) throws IOException {
    if (isOnClassPath
        && !API_PACKAGES.contains(name.substring(0, Math.max(name.indexOf('.'), 0)))) {
      return null;
    }
    if (!classFiles.containsKey(name)) {
      URL url = findClassFile(name);
      try (InputStream in =
          url == null || url.getProtocol().equals("jrt") ? null : url.openStream()) {
        classFiles.put(name, in == null ? null : in.readAllBytes());
      }
    }
    return classFiles.get(name);
  }

  private @Nullable URL findClassFile(String name) {
    String path = name.replace('.', '/').concat(".class");
    URL url = loader.getResource(path);
    if (url != null || isOnClassPath) {
      return url;
    }
    try {
      loader.loadClass(name); // In source-file mode, this compiles a further source file.
      return loader.getResource(path);
    } catch (ClassNotFoundException _) {
      return null;
    }
  }

  private static URL toUrl(String entry) {
    try {
      return new File(entry).getAbsoluteFile().toURI().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
