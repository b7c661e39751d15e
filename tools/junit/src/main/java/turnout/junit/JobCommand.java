package turnout.junit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** Builds the command that runs {@link RankTestRunner} on every rank. */
final class JobCommand {
  private static final Set<String> MCA_OPTIONS = Set.of("--mca", "-mca");
  private static final String REMEDY =
      "Set the system property turnout.home or the variable TURNOUT_HOME to the installation directory.";

  private JobCommand() {}

  /** Uses mpirun if an installation is named, and otherwise one JVM whose threads are the ranks. */
  static ProcessBuilder create(MpiTest settings, String extraOptions) {
    List<String> options = new ArrayList<>(List.of(settings.options()));
    Stream.of(extraOptions.split("\\s+")).filter(option -> !option.isEmpty()).forEach(options::add);
    String home = System.getProperty("turnout.home", System.getenv("TURNOUT_HOME"));
    String javaHome = System.getProperty("java.home");
    List<String> command = new ArrayList<>();
    ProcessBuilder builder = new ProcessBuilder();
    builder.environment().put("JAVA_HOME", javaHome);
    if (home == null || home.isEmpty()) {
      addParameters(options, builder.environment());
      command.add(Path.of(javaHome, "bin", "java").toString());
      command.addAll(
          List.of("--enable-native-access=ALL-UNNAMED", "-Dturnout.np=" + settings.ranks()));
    } else {
      command.addAll(List.of(findMpirun(home), "-np", "" + settings.ranks()));
      command.addAll(TestJob.isMpj() ? List.of("--api", "mpj") : List.of());
      command.addAll(options);
      command.add("java");
    }
    command.addAll(List.of("-ea", "-cp", getClassPath(), RankTestRunner.class.getName()));
    return builder.command(command);
  }

  /** The ranks have the tests' modules on their class path. */
  private static String getClassPath() {
    String modulePath = System.getProperty("jdk.module.path");
    return System.getProperty("java.class.path")
        + (modulePath == null ? "" : File.pathSeparator + modulePath);
  }

  private static void addParameters(List<String> options, Map<String, String> environment) {
    for (int i = 0; i < options.size(); i += 3) {
      if (!MCA_OPTIONS.contains(options.get(i))) {
        throw new ExtensionConfigurationException(
            "The option %s needs mpirun; without an installation, @MpiTest accepts only --mca. %s"
                .formatted(options.get(i), REMEDY));
      }
      if (i + 2 >= options.size()) {
        throw new ExtensionConfigurationException(
            "--mca needs a name and a value, but the options are " + options + ".");
      }
      environment.put("OMPI_MCA_" + options.get(i + 1), options.get(i + 2));
    }
  }

  private static String findMpirun(String home) {
    Path mpirun = Path.of(home, "bin", "mpirun");
    if (!Files.isExecutable(mpirun)) {
      throw new ExtensionConfigurationException(
          "@MpiTest needs Turnout's bin/mpirun, which is not in %s. %s".formatted(home, REMEDY));
    }
    return mpirun.toString();
  }
}
