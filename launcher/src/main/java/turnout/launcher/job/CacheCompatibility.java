package turnout.launcher.job;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides whether a JVM with the user's options gets the AOT cache. A JVM that rejects the cache
 * still runs, but also loses the JDK's default class archive, so it starts more slowly than one
 * that was given no cache.
 */
final class CacheCompatibility {
  /** Options with these prefixes select another archive: the JVM may refuse to start with both. */
  private static final List<String> CONFLICTING =
      List.of(
          "-Xshare",
          "-XX:AOT",
          "-XX:SharedArchiveFile",
          "-XX:SharedClassListFile",
          "-XX:DumpLoadedClassList",
          "-XX:ArchiveClassesAtExit",
          "-XX:+AutoCreateSharedArchive",
          "-XX:+RecordDynamicDumpInfo",
          "-XX:Flags=");

  /** These change the module graph, class loading or the object layout. */
  private static final List<String> INVALIDATING =
      List.of(
          "--add-",
          "-p",
          "--module-path",
          "--upgrade-module-path",
          "--limit-modules",
          "--patch-module",
          "--illegal-native-access",
          "-javaagent",
          "-agentlib",
          "-agentpath",
          "-Xrun",
          "-XX:StartFlightRecording",
          "-Djava.system.class.loader",
          "-XX:+UseZGC",
          "-XX:+UseCompactObjectHeaders",
          "-XX:-UseCompressed",
          "-XX:-CompactStrings",
          "-XX:ObjectAlignmentInBytes");

  /** From this heap size on, the JVM does not compress references. */
  private static final double UNCOMPRESSED_HEAP_BYTES = 32.0 * (1 << 30);

  private CacheCompatibility() {}

  static boolean allows(List<String> options) {
    for (String option : options) {
      if (startsWithAny(option, CONFLICTING)
          || startsWithAny(option, INVALIDATING)
          || setsUncompressedHeap(option)) {
        return false;
      }
    }
    return true;
  }

  private static boolean startsWithAny(String option, List<String> prefixes) {
    return prefixes.stream().anyMatch(option::startsWith);
  }

  private static boolean setsUncompressedHeap(String option) {
    Matcher size =
        Pattern.compile("(?:-Xm[sx]|-XX:MaxHeapSize=)(\\d+)([kKmMgGtT]?)").matcher(option);
    if (!size.matches()) {
      return false;
    }
    int exponent = size.group(2).isEmpty() ? 0 : "kKmMgGtT".indexOf(size.group(2)) / 2 + 1;
    return Double.parseDouble(size.group(1)) * Math.pow(1024, exponent) >= UNCOMPRESSED_HEAP_BYTES;
  }
}
