package turnout.launcher.job;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import turnout.launcher.Installation;

/**
 * Finds the {@link StartupCache} without a shell. The JDK has no {@code cksum}, from which {@code
 * lib/launch.sh} takes the directory's name. So the directory has a marker file, whose name is
 * another checksum of the same files.
 */
final class CacheLocator {
  /** Begins the name of every cache directory. */
  static final String PREFIX = "aot-";

  private CacheLocator() {}

  /** Returns a directory that may not exist yet, or the empty string if there can be no cache. */
  static String findDirectory(Installation installation) {
    String rootName = getRoot(System.getenv());
    // Creating the cache needs mpirun.
    if (rootName.isEmpty() || !new File("/bin/sh").exists()) {
      return "";
    }
    File root = new File(rootName).getAbsoluteFile();
    File found = new File(root, PREFIX);
    try {
      String marker = computeMarkerName(installation);
      for (File directory : listFiles(root)) {
        if (new File(directory, marker).exists()
            && !new StartupCache(installation, found.toPath()).exists()) {
          found = directory;
        }
      }
      return found.toString();
    } catch (IOException _) {
      return "";
    }
  }

  static void markDirectory(Installation installation, Path directory) throws IOException {
    Path marker = Files.createDirectories(directory).resolve(computeMarkerName(installation));
    Files.write(marker, new byte[0]);
  }

  private static String getRoot(Map<String, String> environment) {
    String configured = environment.getOrDefault("TURNOUT_CACHE", "");
    String cacheHome = environment.getOrDefault("XDG_CACHE_HOME", "");
    String home = environment.getOrDefault("HOME", "");
    if (!configured.isEmpty()) {
      return configured.equals("off") ? "" : configured;
    } else if (!cacheHome.isEmpty()) {
      return cacheHome.concat("/turnout");
    }
    return home.isEmpty() ? "" : home.concat("/.cache/turnout");
  }

  private static String computeMarkerName(Installation installation) throws IOException {
    List<File> files = new ArrayList<>(listFiles(installation.home().resolve("lib").toFile()));
    files.addAll(listFiles(installation.bundles().toFile()));
    files.sort(null);
    files.add(new File(System.getProperty("java.home"), "release"));
    CRC32 checksum = new CRC32();
    long times = 0;
    for (File file : files) {
      if (file.isFile()) {
        checksum.update(Files.readAllBytes(file.toPath()));
        times = 31 * times + file.lastModified() / 1000;
      }
    }
    return String.join("-", "key", Long.toHexString(checksum.getValue()), Long.toHexString(times));
  }

  private static List<File> listFiles(File directory) {
    File[] files = directory.listFiles();
    return files == null ? List.of() : List.of(files);
  }
}
