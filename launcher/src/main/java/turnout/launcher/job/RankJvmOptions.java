package turnout.launcher.job;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import turnout.boot.threads.RankThreads;

/**
 * Builds the options that mpirun adds to a rank's JVM. The program must run as it does under plain
 * {@code java}, so no option selects a garbage collector, configures the heap or tunes the JIT
 * globally: each compile command matches only Turnout's or Felix's code.
 */
final class RankJvmOptions {
  private static final String COMPILE_COMMAND = "-XX:CompileCommand=";
  private static final String UNSAFE_ACCESS = "--sun-misc-unsafe-memory-access";

  /** The code that routes and matches messages, as opposed to the loops over their payloads. */
  private static final List<String> CONTROL_PATH =
      List.of(
          "mpi.Comm::*",
          "turnout.bml.*::*",
          "turnout.btl.*::*",
          "turnout.coll.base.*::*",
          "turnout.data.Data::*",
          "turnout.data.RawMemory::copyWord",
          "turnout.data.Reducer::combine",
          "turnout.data.Reducer::reduceVector",
          "turnout.data.ScalarReductions::*",
          "turnout.engine.*::*",
          "turnout.pml.*::*",
          "turnout.progress.*::*");

  /** Only C2 code copies memory at full speed, and these reach its threshold late. */
  private static final List<String> BULK_COPIES =
      List.of("turnout.data.RawMemory::from*", "turnout.data.RawMemory::to*");

  /** These are fast and allocation-free only if inlined where the segments' classes are known. */
  private static final List<String> INLINED_COPIES =
      List.of(
          "turnout.data.RawMemory::move",
          "turnout.data.RawMemory::copyWord",
          "turnout.data.Memmove::*",
          "turnout.data.Data::cannotClose");

  /**
   * These go with the start-up cache. Without relocation, the ranks share more of its pages. It has
   * no profiles, yet each class initialisation would wake a thread to replay them.
   */
  static final List<String> CACHE_OPTIONS =
      List.of(
          "-Xlog:aot*=off,cds*=off",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:ArchiveRelocationMode=0",
          "-XX:-AOTReplayTraining");

  private RankJvmOptions() {}

  /**
   * Returns the options that precede the user's, all of which override them.
   *
   * @param inherited the user's options that the JVM reads from its environment
   * @param explicit the user's options on the command line
   */
  static List<String> create(
      List<String> inherited,
      List<String> explicit,
      List<String> cacheOptions,
      boolean isOversubscribed) {
    List<String> userOptions = Stream.concat(inherited.stream(), explicit.stream()).toList();
    List<String> flags = new ArrayList<>();
    flags.add("--enable-native-access=ALL-UNNAMED");
    if (userOptions.stream().noneMatch(option -> option.startsWith(UNSAFE_ACCESS))) {
      flags.addAll(List.of(UNSAFE_ACCESS + "=allow", "-Dturnout.unsafe.allowed=true"));
    }
    // JVMs that start together can collide on the lock of a file in hsperfdata, and warn on stdout.
    flags.add("-Xlog:perf+memops=off");
    if (!cacheOptions.isEmpty() && CacheCompatibility.allows(userOptions)) {
      flags.addAll(cacheOptions);
      flags.addAll(CACHE_OPTIONS);
    } else {
      // The cached component descriptions do not depend on the JVM's options.
      cacheOptions.stream().filter(option -> option.startsWith("-D")).forEach(flags::add);
    }
    flags.addAll(createCompilerOptions(userOptions, isOversubscribed));
    // The last occurrence of an option wins, and the JVM reads its environment first.
    for (String option : inherited) {
      if (option.startsWith(COMPILE_COMMAND)) {
        flags.add(option);
      } else if (option.startsWith("-Xlog")) {
        flags.removeIf(flag -> flag.startsWith("-Xlog"));
      } else if (option.startsWith("-D")) {
        String prefix = option.split("=", 2)[0] + "=";
        flags.removeIf(flag -> flag.startsWith(prefix));
      }
    }
    return flags;
  }

  /**
   * Returns the options that follow those of {@link #create} if the ranks are threads. Their long
   * copies are between arrays, so linking memmove or compiling the other copies early gains
   * nothing.
   */
  static List<String> createThreadOptions(ApiVariant api) {
    List<String> flags = new ArrayList<>(List.of("-Dturnout.memmove=false"));
    addCommands(flags, "CompileThresholdScaling,%s,1.0", BULK_COPIES);
    flags.add("-D" + RankThreads.MPJ_ARGUMENTS + "=" + (api == ApiVariant.MPJ));
    return flags;
  }

  private static List<String> createCompilerOptions(
      List<String> userOptions, boolean isOversubscribed) {
    List<String> flags = new ArrayList<>(List.of(COMPILE_COMMAND + "quiet"));
    addCommands(flags, "dontinline,%s", InliningBoundaries.METHODS);
    boolean setsThresholds = setsAny(userOptions, "CompileThreshold");
    if (!setsThresholds) {
      // Felix is hot only during start-up, where compiling it costs more than it saves.
      addCommands(flags, "CompileThresholdScaling,%s,10.0", List.of("org.apache.felix.*::*"));
      addCommands(flags, "CompileThresholdScaling,%s,0.1", BULK_COPIES);
    }
    if (isOversubscribed
        && !setsThresholds
        && !setsAny(userOptions, "Tiered", "CompilationMode", "NodeLimit", "Flags=")) {
      flags.addAll(createOversubscribedOptions());
    } else {
      addCommands(flags, "inline,%s", INLINED_COPIES);
    }
    return flags;
  }

  /**
   * Keeps most of Turnout's control path, but none of the program, in C1: C2 bails out at a limit
   * of ten nodes. It would take a second of CPU time per rank, during which other ranks cannot run.
   * Linking memmove likewise costs more than it saves.
   */
  private static List<String> createOversubscribedOptions() {
    List<String> flags = new ArrayList<>(List.of("-Dturnout.memmove=false"));
    addCommands(flags, "MaxNodeLimit,%s,10", CONTROL_PATH);
    addCommands(flags, "CompileThresholdScaling,%s,0.02", CONTROL_PATH);
    // Back to the JVM's defaults.
    addCommands(flags, "MaxNodeLimit,%s,80000", InliningBoundaries.C2_METHODS);
    addCommands(flags, "CompileThresholdScaling,%s,1.0", InliningBoundaries.C2_METHODS);
    addCommands(
        flags, "CompileThresholdScaling,%s,0.05", List.of("turnout.data.Reducer::addDoubles"));
    return flags;
  }

  /** Adds a compile command for each method pattern, which replaces the template's {@code %s}. */
  private static void addCommands(List<String> flags, String template, List<String> patterns) {
    for (String pattern : patterns) {
      flags.add(COMPILE_COMMAND + template.replace("%s", pattern));
    }
  }

  /** Whether a JVM-wide {@code -XX} option contains one of {@code substrings}. */
  private static boolean setsAny(List<String> options, String... substrings) {
    for (String option : options) {
      for (String substring : substrings) {
        if (option.startsWith("-XX:")
            && !option.startsWith(COMPILE_COMMAND)
            && option.contains(substring)) {
          return true;
        }
      }
    }
    return false;
  }
}
