package turnout.launcher.mpirun;

import static turnout.launcher.InputParser.newInputError;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import turnout.launcher.InputParser;
import turnout.launcher.Installation;
import turnout.launcher.job.JobSupervisor;
import turnout.launcher.job.MpirunPlugin;
import turnout.launcher.job.ProgramSpec;
import turnout.launcher.job.RemoteShell;
import turnout.launcher.job.StartupCache;
import turnout.launcher.lab.DashboardOption;
import turnout.launcher.lab.RecordOption;
import turnout.launcher.placement.CpuTopology;
import turnout.launcher.placement.HardwareDiscovery;
import turnout.launcher.placement.HostEntry;
import turnout.launcher.placement.HostListParser;
import turnout.launcher.placement.PlacementPolicy;
import turnout.launcher.placement.RankMapper;
import turnout.launcher.placement.RankMapper.MappingRequest;
import turnout.launcher.placement.SlurmAllocation;
import turnout.mca.Settings;
import turnout.rte.coordinator.Oversubscription;
import turnout.rte.job.OutputOptions;
import turnout.rte.net.ListenConfig;
import turnout.rte.wire.LocalHost;

/** Implements {@code mpirun}: parses Open MPI's command line, maps the ranks and runs the job. */
@Command(
    name = "mpirun",
    mixinStandardHelpOptions = true,
    versionProvider = Installation.VersionProvider.class,
    sortOptions = false,
    customSynopsis = "mpirun [OPTION]... COMMAND [: [OPTION]... COMMAND]...",
    description = "Runs an MPI job. A java command gets package mpi on its class path.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  mpirun -np 2 java Hello.java",
      "  mpirun -np 4 --mca btl self,tcp java -cp classes Main",
      "  mpirun --host a:4,b:4 --map-by node java -jar app.jar",
      "  mpirun -np 1 java Master : -np 7 java Worker"
    })
public final class Mpirun {
  @Mixin private final AppContext first = new AppContext();
  @Mixin private final PlacementOptions placement = new PlacementOptions();
  @Mixin final DeployDirectoryWatcher watch = new DeployDirectoryWatcher();
  @Mixin final RecordOption record = new RecordOption();
  @Mixin final DashboardOption dashboard = new DashboardOption();
  private final List<MpirunPlugin> plugins = new ArrayList<>();

  @Option(
      names = {"-app", "--app"},
      paramLabel = "FILE",
      description = "Reads the programs and their options from a file, one to a line.")
  private @Nullable Path appFile;

  @Option(
      names = {"-tune", "--tune"},
      split = ",",
      paramLabel = "FILE",
      description = "Reads --mca and -x options from files.")
  private List<Path> tuneFiles = new ArrayList<>();

  @Option(
      names = {"-stdin", "--stdin"},
      paramLabel = "RANK|none",
      description = "The rank that gets standard input. Default: 0.")
  private String input = "0";

  @Option(
      names = "--output",
      paramLabel = "HOW",
      description = "Some of: tag, timestamp, merge, raw, dir=DIR, file=PREFIX, nocopy.")
  private List<String> output = new ArrayList<>();

  @Option(
      names = {"-tag-output", "--tag-output"},
      description = "Puts [job,rank]<stdout>: before each line.")
  private boolean tagOutput;

  @Option(
      names = {"-timeout", "--timeout"},
      paramLabel = "SECONDS",
      description = "Ends the job with status 110 after this time. Default: MPIEXEC_TIMEOUT.")
  private @Nullable String timeout = System.getenv("MPIEXEC_TIMEOUT");

  @Option(
      names = "--get-stack-traces",
      description = "At the timeout, prints every rank's threads.")
  private boolean stackTraces;

  @Option(
      names = "--prefix",
      paramLabel = "DIR",
      description = "Where Turnout is installed on the other hosts. Default: as here.")
  private @Nullable Path prefix;

  private Mpirun() {}

  public static void main(String[] arguments) {
    List<List<String>> segments = splitContexts(List.of(arguments));
    System.exit(CommandSupport.runAndReport("mpirun", () -> new Mpirun().execute(segments)));
  }

  /** Runs a job with {@code plugin}, reports errors, and returns the status. Handles signals. */
  public static int run(String name, List<String> arguments, MpirunPlugin plugin) {
    Mpirun mpirun = new Mpirun();
    mpirun.plugins.add(plugin);
    return CommandSupport.runAndReport(name, () -> mpirun.execute(List.of(arguments)));
  }

  /** Runs one program, whose arguments may include {@code :}. */
  static int runProgram(List<String> arguments) throws IOException {
    return new Mpirun().execute(List.of(arguments));
  }

  /** Returns a parser for shell completion. */
  public static CommandLine createParser() {
    return CommandSupport.createParser(new Mpirun());
  }

  private int execute(List<List<String>> segments) throws IOException {
    CommandLine parser = CommandSupport.createParser(this);
    if (CommandSupport.parseOrHelp(parser, segments.getFirst().toArray(String[]::new))) {
      return 0;
    }
    List<AppContext> contexts = parseContexts(segments);
    Installation installation = Installation.current();
    Map<String, String> environment = System.getenv();
    Settings settings = readSettings(first);
    List<ProgramSpec> programs = new ArrayList<>();
    List<Oversubscription> overrides = new ArrayList<>();
    for (AppContext context : contexts) {
      Settings merged =
          context == first || context.parameters.isEmpty() ? settings : readSettings(context);
      if (merged != settings || programs.isEmpty()) {
        merged.check(installation.home()).forEach(text -> System.err.println("mpirun: " + text));
      }
      programs.add(context.toProgram(first, collectExports(merged)));
      overrides.add(Oversubscription.parse(merged.getValue("rte_oversubscribed").orElse("auto")));
    }
    boolean inSlurm = SlurmAllocation.isPresent(environment);
    String node = inSlurm ? environment.get("SLURMD_NODENAME") : null;
    HostListParser hosts = new HostListParser(node != null ? node : LocalHost.getName());
    PlacementPolicy policy = placement.parsePolicy();
    List<HostEntry> slurm = inSlurm ? SlurmAllocation.read(environment, hosts) : List.of();
    first.hostfile = first.hostfile != null ? first.hostfile : policy.getHostfile();
    List<MappingRequest> requests = createRequests(contexts, hosts, slurm);
    if (placement.dryRun) {
      HardwareDiscovery discovery = new HomogeneousHardware(CpuTopology.ofThisHost());
      placement.print(new RankMapper(requests, policy, hosts, discovery));
      return 0;
    }
    for (Object mixin : parser.getMixins().values()) {
      if (mixin instanceof MpirunPlugin plugin && plugin.isEnabled()) {
        plugins.add(plugin);
      }
    }
    Installation remote = prefix == null ? installation : new Installation(prefix);
    String ssh = settings.getValue("plm_rsh_agent").orElse(PlmConfig.SHELLS);
    try (JobSupervisor supervisor =
        new JobSupervisor(
            installation,
            hosts.getLocalHost(),
            inSlurm ? RemoteShell.forSrun(remote) : RemoteShell.forSsh(ssh, remote),
            () -> readListenConfig(settings),
            parseOutputOptions())) {
      int seconds =
          timeout == null ? 0 : InputParser.parseInt("The timeout", timeout, 0, Integer.MAX_VALUE);
      if (seconds > 0) {
        supervisor.setTimeout(Duration.ofSeconds(seconds), stackTraces);
      }
      RankMapper map = new RankMapper(requests, policy, hosts, supervisor);
      placement.print(map);
      supervisor.run(map, programs, overrides, parseInputRank(map.getPlacements().size()), plugins);
    }
    StartupCache.of(installation).ifPresent(StartupCache::createInBackground);
    return 0;
  }

  /** Splits a command line at each {@code :} argument. */
  private static List<List<String>> splitContexts(List<String> arguments) {
    List<List<String>> segments = new ArrayList<>(List.of(new ArrayList<>()));
    for (String argument : arguments) {
      if (argument.equals(":")) {
        segments.add(new ArrayList<>());
      } else {
        segments.getLast().add(argument);
      }
    }
    return segments;
  }

  private List<AppContext> parseContexts(List<List<String>> segments) {
    List<AppContext> contexts = new ArrayList<>();
    if (appFile == null) {
      contexts.add(first);
      segments.subList(1, segments.size()).forEach(args -> contexts.add(AppContext.parse(args)));
    } else if (first.command.isEmpty() && segments.size() == 1) {
      contexts.addAll(AppContext.readFile(appFile));
    } else {
      throw newInputError("--app names the programs, so the command line cannot name one too.");
    }
    return contexts;
  }

  /** The first context's parameters apply to all contexts, and a later one's only to itself. */
  private Settings readSettings(AppContext context) {
    return Settings.read(Installation.current().home(), System.getenv())
        .withTuneFiles(tuneFiles)
        .withCommandLine(InputParser.toPairs(first.parameters))
        .withCommandLine(InputParser.toPairs(context.parameters));
  }

  private static Map<String, String> collectExports(Settings settings) {
    Map<String, String> exports = new HashMap<>(System.getenv());
    exports.keySet().removeIf(name -> !name.startsWith("OMPI_"));
    exports.putAll(settings.toEnvironment());
    return exports;
  }

  /** A context that names no hosts uses those of the first hostfile, or else Slurm's. */
  private List<MappingRequest> createRequests(
      List<AppContext> contexts, HostListParser hosts, List<HostEntry> slurm) {
    List<HostEntry> firstHosts = first.resolveHosts(hosts, slurm);
    boolean shared = appFile != null || first.hostLists.isEmpty();
    List<MappingRequest> requests = new ArrayList<>();
    for (AppContext context : contexts) {
      List<HostEntry> allocation = shared && context.hostfile == null ? firstHosts : slurm;
      requests.add(
          context.toMappingRequest(
              context == first ? firstHosts : context.resolveHosts(hosts, allocation)));
    }
    return requests;
  }

  private static ListenConfig readListenConfig(Settings settings) {
    return ListenConfig.of(
        settings.getValue("oob_tcp_if_include").orElse(""),
        settings.getValue("oob_tcp_if_exclude").orElse(""),
        settings.getValue("oob_tcp_dynamic_ipv4_ports").orElse(""),
        settings
            .getValue("oob_tcp_timeout")
            .map(Integer::parseInt)
            .orElse(ListenConfig.DEFAULT_TIMEOUT_SECONDS));
  }

  private OutputOptions parseOutputOptions() {
    if (tagOutput) {
      output.add("tag");
    }
    return new OutputOptions(output);
  }

  private int parseInputRank(int size) {
    return input.equals("none")
        ? -1
        : InputParser.parseInt("--stdin, unless none,", input, 0, size - 1);
  }

  /** Assumes that every host has the same CPU topology. */
  private record HomogeneousHardware(CpuTopology topology) implements HardwareDiscovery {
    @Override
    public void discover(Collection<String> hosts) {}

    @Override
    public CpuTopology getTopology(String host) {
      return topology;
    }
  }
}
