package turnout.boot;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import turnout.mca.BundleFile;

/** Locates Turnout's jars and installation directory. */
final class JarLocator {
  private JarLocator() {}

  /** The installation that this class was loaded from; none in a build that uses Maven's jars. */
  static @Nullable Path findInstallation() {
    Path home = locateJar(JarLocator.class).resolve("../..").normalize();
    return Files.exists(home.resolve("bundle/api.jar")) ? home : null;
  }

  /** Avoids the code source, for which the AOT cache returns the path of the training run. */
  static Path locateJar(Class<?> type) {
    URL url = type.getResource(type.getSimpleName() + ".class");
    try {
      if (url != null && url.openConnection() instanceof JarURLConnection jar) {
        return toPath(jar.getJarFileURL());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return toPath(type.getProtectionDomain().getCodeSource().getLocation());
  }

  /** Reads the jars that this class's loader sees, and the bundles merged into this class's jar. */
  static List<BundleFile> readClassPathBundles() {
    try {
      List<BundleFile> files = new ArrayList<>();
      for (URL manifest :
          Collections.list(JarLocator.class.getClassLoader().getResources(JarFile.MANIFEST_NAME))) {
        if (manifest.openConnection() instanceof JarURLConnection jar
            && jar.getJarFileURL().getProtocol().equals("file")) {
          files.add(BundleFile.read(toPath(jar.getJarFileURL())));
        }
      }
      Path boot = locateJar(JarLocator.class);
      if (isMerged(boot)) {
        files.addAll(BundleFile.readMerged(boot));
      }
      return files;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether {@code boot}, the location of this class, is a jar that has the other bundles too. */
  static boolean isMerged(Path boot) {
    return boot.equals(locateJar(BundleFile.class)) && Files.isRegularFile(boot);
  }

  private static Path toPath(URL url) {
    try {
      return Path.of(url.toURI());
    } catch (URISyntaxException e) {
      return new File(url.getPath()).toPath(); // Unlike Path.of, File accepts /C:/a.
    }
  }
}
