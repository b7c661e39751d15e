package turnout.launcher.mpirun;

import static turnout.launcher.InputParser.newInputError;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import turnout.launcher.InputParser;
import turnout.launcher.Installation;
import turnout.launcher.job.ApiVariant;

/** Runs {@code javac} with package {@code mpi} on the class path. */
@Command(
    name = "mpijavac",
    mixinStandardHelpOptions = true,
    versionProvider = Installation.VersionProvider.class,
    description = "Runs javac with package mpi on the class path.",
    footerHeading = "%nExamples:%n",
    footer = {"  mpijavac -d classes Hello.java", "  mpijavac --api mpj -cp lib.jar Hello.java"})
public final class Mpijavac {
  @Option(
      names = "--api",
      paramLabel = "ompi|mpj",
      description = "Package mpi as in Open MPI (the default) or in MPJ Express.")
  private ApiVariant api = ApiVariant.OMPI;

  @Option(
      names = {"-cp", "-classpath", "--class-path"},
      paramLabel = "PATH",
      description = "The program's own class path. Default: CLASSPATH, or this directory.")
  private String classPath = System.getenv().getOrDefault("CLASSPATH", ".");

  @Option(
      names = {"-showme", "--showme"},
      description = "Prints the command instead of running it.")
  private boolean showOnly;

  @Parameters(paramLabel = "ARGUMENT", description = "Options and files for javac.")
  private List<String> arguments = new ArrayList<>();

  private Mpijavac() {}

  public static void main(String[] arguments) {
    System.exit(CommandSupport.runAndReport("mpijavac", () -> new Mpijavac().execute(arguments)));
  }

  /** Returns a parser for shell completion. */
  public static CommandLine createParser() {
    return new Mpijavac().newParser();
  }

  private CommandLine newParser() {
    // javac's @files are expanded here, since they may hold the class path.
    return CommandSupport.createParser(this)
        .setStopAtPositional(false)
        .setExpandAtFiles(true)
        .setUnmatchedOptionsArePositionalParams(true);
  }

  /** Returns javac's arguments, with module {@code mpi} on the module path if they use modules. */
  private List<String> addApiModules() {
    String modules = api.getModulePath(Installation.current());
    List<String> result = new ArrayList<>();
    boolean usesModules = false;
    String previous = "";
    for (String argument : arguments) {
      usesModules |= argument.endsWith("module-info.java") || argument.startsWith("--module");
      if (previous.equals("-p") || previous.equals("--module-path")) {
        result.add(modules + File.pathSeparator + argument);
      } else if (argument.startsWith("--module-path=")) {
        result.add("--module-path=" + modules + File.pathSeparator + argument.split("=", 2)[1]);
      } else {
        result.add(argument);
      }
      previous = argument;
    }
    if (usesModules) {
      result.addFirst("--module-path=" + modules); // A later one replaces it.
    }
    return result;
  }

  private int execute(String[] commandLine) throws IOException {
    if (CommandSupport.parseOrHelp(newParser(), commandLine)) {
      return 0;
    }
    Path javac = Path.of(System.getProperty("java.home"), "bin", "javac");
    if (!Files.isExecutable(javac)) {
      throw newInputError("There is no " + javac + ". Set JAVA_HOME to a full JDK.");
    }
    String path = api.getJar(Installation.current()) + File.pathSeparator + classPath;
    List<String> command = new ArrayList<>(List.of(javac.toString(), "-cp", path));
    command.addAll(addApiModules());
    if (showOnly) {
      System.out.println(InputParser.joinShellLine(command));
      return 0;
    }
    return new ProcessBuilder(command).inheritIO().start().onExit().join().exitValue();
  }
}
