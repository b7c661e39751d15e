package turnout.launcher.mpirun;

import static turnout.launcher.InputParser.newInputError;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import turnout.boot.threads.RankThreads;
import turnout.launcher.InputParser;
import turnout.launcher.job.ApiVariant;
import turnout.launcher.job.JavaCommand;
import turnout.launcher.job.ProgramSpec;
import turnout.launcher.placement.HostEntry;
import turnout.launcher.placement.HostListParser;
import turnout.launcher.placement.RankMapper.MappingRequest;

/** Holds one application context: a colon-separated program of mpirun, and its options. */
final class AppContext {
  @Option(
      names = {"-n", "-np", "--np", "-c"},
      paramLabel = "N",
      description = "The number of ranks. Default: one for each slot.")
  @Nullable String rankCount;

  @Option(
      names = {"-N", "-npernode", "--npernode"},
      paramLabel = "N",
      description = "The number of ranks on each host.")
  @Nullable String ranksPerHost;

  @Option(
      names = {"-H", "-host", "--host"},
      paramLabel = "a:4,b",
      description = "Hosts and their slots. With a hostfile or in Slurm, a selection.")
  List<String> hostLists = new ArrayList<>();

  @Option(
      names = {"-hostfile", "--hostfile", "-machinefile", "--machinefile"},
      paramLabel = "FILE",
      description = "Lines of: host [slots=N] [max_slots=M]")
  @Nullable Path hostfile;

  @Option(
      names = {"-wdir", "--wdir", "-wd"},
      paramLabel = "DIR",
      description = "The ranks' directory. Default: this one, where a host has it.")
  @Nullable Path directory;

  @Option(
      names = "-x",
      paramLabel = "NAME[=VALUE]",
      description = "Exports a variable to all hosts.")
  List<String> exports = new ArrayList<>();

  @Option(
      names = {"-mca", "--mca", "-gmca", "--gmca"},
      arity = "2",
      paramLabel = "NAME VALUE",
      hideParamSyntax = true,
      description = "Sets an MCA parameter; 'turnout info --all' lists them.")
  List<String> parameters = new ArrayList<>();

  @Option(
      names = "--api",
      paramLabel = "ompi|mpj",
      description = "Package mpi as in Open MPI (the default) or in MPJ Express.")
  @Nullable ApiVariant api;

  @Option(
      names = "--ranks-per-jvm",
      paramLabel = "N|all",
      description = "Runs that many ranks of a host as threads of one JVM. Default: 1.")
  @Nullable String ranksPerJvm;

  @Parameters(paramLabel = "COMMAND", description = "The program and its arguments.")
  List<String> command = new ArrayList<>();

  static AppContext parse(List<String> arguments) {
    AppContext context = new AppContext();
    try {
      CommandSupport.createParser(context).parseArgs(arguments.toArray(String[]::new));
    } catch (ParameterException e) {
      throw newInputError(
          e.getMessage() + ". Options for the whole job go before the first program.");
    }
    context.toMappingRequest(List.of());
    context.requireCommand();
    return context;
  }

  /** Reads the file of {@code --app}, which has one context per line. */
  static List<AppContext> readFile(Path file) {
    List<AppContext> contexts = new ArrayList<>();
    InputParser.forEachLine(
        file, (line, _) -> contexts.add(parse(InputParser.splitShellLine(line))));
    if (contexts.isEmpty()) {
      throw newInputError(file + " names no program. Write one to a line, as in: -np 2 java Main");
    }
    return contexts;
  }

  /** Returns this context's hosts, which must be in {@code allocation} unless that is empty. */
  List<HostEntry> resolveHosts(HostListParser parser, List<HostEntry> allocation) {
    List<HostEntry> hosts = allocation;
    String source = "the job's allocation";
    if (hostfile != null) {
      hosts = HostListParser.select(parser.readFile(hostfile), hosts, source);
      source = hostfile.toString();
    }
    if (!hostLists.isEmpty()) {
      int defaultSlots = hosts.isEmpty() ? 1 : HostEntry.SLOTS_FROM_CORES;
      List<HostEntry> listed = parser.parseList(String.join(",", hostLists), defaultSlots);
      hosts = HostListParser.select(listed, hosts, source);
    }
    return hosts;
  }

  MappingRequest toMappingRequest(List<HostEntry> hosts) {
    return new MappingRequest(
        rankCount == null ? 0 : InputParser.parseCount("-np", rankCount),
        ranksPerHost == null ? 0 : InputParser.parseCount("-N", ranksPerHost),
        hosts);
  }

  /**
   * The directory, the API, the ranks per JVM and the exports default to those of {@code first}.
   */
  ProgramSpec toProgram(AppContext first, Map<String, String> variables) {
    requireCommand();
    Map<String, String> environment = new HashMap<>(variables);
    first.addExports(environment);
    addExports(environment);
    Path workDirectory = directory != null ? directory : first.directory;
    ApiVariant selectedApi = api != null ? api : first.api;
    return new ProgramSpec(
        command,
        selectedApi != null ? selectedApi : ApiVariant.OMPI,
        (workDirectory != null ? workDirectory : Path.of("")).toAbsolutePath().toString(),
        workDirectory != null,
        parseRanksPerJvm(ranksPerJvm != null ? ranksPerJvm : first.ranksPerJvm),
        environment);
  }

  private int parseRanksPerJvm(@Nullable String text) {
    int count =
        switch (text) {
          case null -> 1;
          case "all" -> RankThreads.MAX_RANKS;
          default ->
              InputParser.parseInt("--ranks-per-jvm, unless all,", text, 1, RankThreads.MAX_RANKS);
        };
    if (count > 1 && !JavaCommand.isJava(command)) {
      throw newInputError(
          "--ranks-per-jvm needs a command that starts with java, not %s. Use --ranks-per-jvm 1 for it."
              .formatted(command.getFirst()));
    }
    return count;
  }

  private void requireCommand() {
    if (command.isEmpty()) {
      throw newInputError("No program is named. For example: mpirun -np 2 java Hello.java");
    }
  }

  private void addExports(Map<String, String> environment) {
    for (String export : exports) {
      String[] pair = export.split("=", 2);
      String value = pair.length > 1 ? pair[1] : System.getenv(export);
      if (pair[0].isEmpty()) {
        throw newInputError("-x takes NAME or NAME=VALUE, not " + InputParser.quote(export) + ".");
      } else if (value != null) {
        environment.put(pair[0], value);
      } else {
        System.err.println("mpirun: -x " + export + " has no effect: the variable is not set.");
      }
    }
  }
}
