package turnout.launcher.mpirun;

import static turnout.launcher.InputParser.newInputError;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import turnout.boot.threads.RankThreads;
import turnout.launcher.InputParser;
import turnout.launcher.Installation;
import turnout.launcher.job.JavaCommand;
import turnout.launcher.job.MulticoreJob;
import turnout.launcher.placement.HostListParser;
import turnout.rte.wire.LocalHost;

/**
 * Implements MPJ Express's command line, for {@code mpjrun.sh} and {@code lib/starter.jar}. A job
 * of one JVM is a {@link MulticoreJob}; any other is translated to mpirun's command line.
 */
public final class Mpjrun {
  private static final String MULTICORE = "multicore";

  /** All but multicore use the machines file. None affects the choice of transport. */
  static final List<String> DEVICES = List.of(MULTICORE, "niodev", "hybdev", "mxdev", "native");

  private static final String EAGER_LIMIT = "btl_tcp_eager_limit";
  private static final int MAX_PORT = 65535;

  private final Map<MpjOption, String> values = new EnumMap<>(MpjOption.class);
  private final List<String> jvmOptions = new ArrayList<>();

  /** After parsing, the program and its arguments. */
  private final Deque<String> remaining;

  private Mpjrun(List<String> arguments) {
    remaining = new ArrayDeque<>(arguments);
  }

  public static void main(String[] arguments) {
    System.exit(CommandSupport.runAndReport("mpjrun.sh", new Mpjrun(List.of(arguments))::execute));
  }

  private int execute() throws IOException {
    while (!remaining.isEmpty() && isOption(remaining.element())) {
      String argument = remaining.remove();
      if (argument.equals("--")) {
        break;
      }
      parseOption(argument);
    }
    if (values.containsKey(MpjOption.HELP)) {
      MpjrunHelp.print();
      return 0;
    } else if (values.containsKey(MpjOption.VERSION)) {
      System.out.println("Turnout " + Installation.getVersion());
      return 0;
    } else if (remaining.isEmpty()) {
      throw newInputError("No program is named. For example: mpjrun.sh -np 4 Hello");
    }
    return runJob();
  }

  /** The option {@code -m} of {@code java} names the program, and so ends the options. */
  private static boolean isOption(String argument) {
    return argument.startsWith("-")
        && !argument.equals("-m")
        && !argument.equals("--module")
        && !argument.startsWith("--module=");
  }

  private void parseOption(String argument) {
    String[] parts = argument.split("=", 2);
    String name = parts[0];
    MpjOption option = MpjOption.find(name);
    if (option == null) {
      jvmOptions.add(argument);
      if (JavaCommand.takesValue(argument)) {
        jvmOptions.add(nextValue(argument));
      }
    } else if (option == MpjOption.YARN) {
      throw newInputError(
          "%s is for Hadoop YARN, which is not supported. Use -dev niodev with a machines file."
              .formatted(name));
    } else if (option == MpjOption.PROFILE) {
      throw newInputError(
          "-profile is for the TAU profiler, which is not supported. Use -XX:StartFlightRecording.");
    } else if (option.valueLabel.isEmpty()) {
      values.put(option, "");
    } else {
      values.put(option, parts.length > 1 ? parts[1] : nextValue(name));
    }
  }

  private String nextValue(String option) {
    if (remaining.isEmpty()) {
      throw newInputError("The option " + option + " needs a value. See mpjrun.sh --help.");
    }
    return remaining.remove();
  }

  private int runJob() throws IOException {
    String rankCount = values.get(MpjOption.RANK_COUNT);
    int size =
        rankCount == null
            ? Runtime.getRuntime().availableProcessors()
            : InputParser.parseCount("-np", rankCount);
    boolean isMulticore = parseDevice().equals(MULTICORE);
    if (!isMulticore && values.containsKey(MpjOption.COPY_DIRECTORY)) {
      throw newInputError(
          "-src cannot copy the working directory to other hosts. Copy it yourself, or use a shared file system, and omit -src.");
    }
    String ranksPerJvm = values.getOrDefault(MpjOption.RANKS_PER_JVM, isMulticore ? "all" : "1");
    String directory = values.get(MpjOption.DIRECTORY);
    String eagerLimit = values.get(MpjOption.EAGER_LIMIT);
    if (isMulticore
        && ranksPerJvm.equals("all")
        && size <= RankThreads.MAX_RANKS
        && System.getenv().getOrDefault("MPIEXEC_TIMEOUT", "").isEmpty()) {
      return MulticoreJob.run(
          createJavaCommand(),
          size,
          Path.of(directory == null ? "" : directory).toAbsolutePath(),
          eagerLimit == null ? Map.of() : Map.of("OMPI_MCA_" + EAGER_LIMIT, eagerLimit));
    }
    if (!Files.isExecutable(Path.of("/bin/sh"))) {
      throw newInputError(
          "Without /bin/sh, only -dev multicore works, with neither --ranks-per-jvm nor MPIEXEC_TIMEOUT.");
    }
    List<String> line = new ArrayList<>(List.of("--api", "mpj", "-np", Integer.toString(size)));
    line.addAll(List.of("--ranks-per-jvm", ranksPerJvm));
    if (!isMulticore) {
      line.addAll(List.of("--host", formatHostList(size)));
    }
    if (directory != null) {
      line.addAll(List.of("--wdir", directory));
    }
    if (eagerLimit != null) {
      line.addAll(List.of("--mca", EAGER_LIMIT, eagerLimit));
    }
    line.addAll(createJavaCommand());
    return Mpirun.runProgram(line);
  }

  private String parseDevice() {
    String device = values.getOrDefault(MpjOption.DEVICE, MULTICORE).toLowerCase(Locale.ROOT);
    if (!DEVICES.contains(device)) {
      throw newInputError(
          "-dev must be one of %s, not %s."
              .formatted(String.join(", ", DEVICES), InputParser.quote(device)));
    }
    return device;
  }

  private List<String> createJavaCommand() {
    List<String> command = new ArrayList<>(List.of("java"));
    String debugPort = values.get(MpjOption.DEBUG);
    if (debugPort != null) {
      command.add(
          "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address="
              + InputParser.parseInt("-debug", debugPort, 0, MAX_PORT));
    }
    command.addAll(jvmOptions);
    String classPath = values.get(MpjOption.CLASS_PATH);
    classPath = classPath != null ? classPath : System.getenv("CLASSPATH");
    classPath = classPath == null ? "." : classPath + File.pathSeparator + ".";
    List<String> program = new ArrayList<>(remaining);
    String name = program.getFirst();
    String directory = values.get(MpjOption.DIRECTORY);
    if (directory != null) {
      // As in MPJ Express, the program may also be in the launcher's own directory.
      classPath += File.pathSeparator + Path.of("").toAbsolutePath();
      if (name.matches(".*\\.(jar|java)") && !Files.exists(Path.of(directory).resolve(name))) {
        program.set(0, Path.of(name).toAbsolutePath().toString());
      }
    }
    command.addAll(List.of("-cp", classPath));
    if (values.containsKey(MpjOption.JAR) || name.endsWith(".jar")) {
      command.add("-jar");
    }
    command.addAll(program);
    return command;
  }

  /** Distributes {@code size} ranks in equal blocks, with the remainder on the first hosts. */
  private String formatHostList(int size) {
    Path machines = Path.of(values.getOrDefault(MpjOption.MACHINES_FILE, "machines"));
    if (!Files.exists(machines)) {
      throw newInputError(
          "There is no file %s. List the hosts in it, or use -dev multicore.".formatted(machines));
    }
    List<String> hosts =
        List.copyOf(
            HostListParser.merge(new HostListParser(LocalHost.getName()).readFile(machines))
                .keySet());
    List<String> blocks = new ArrayList<>();
    for (int i = 0; i < Math.min(size, hosts.size()); i++) {
      blocks.add(
          "[" + hosts.get(i) + "]:" + (size / hosts.size() + (i < size % hosts.size() ? 1 : 0)));
    }
    return String.join(",", blocks);
  }
}
