package turnout.launcher.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import turnout.launcher.InputParser;
import turnout.launcher.Installation;
import turnout.launcher.placement.CpuTopology;
import turnout.launcher.placement.HardwareDiscovery;
import turnout.launcher.placement.RankMapper;
import turnout.launcher.placement.RankPlacement;
import turnout.launcher.placement.TopologyLevel;
import turnout.rte.coordinator.Coordinator;
import turnout.rte.coordinator.JobMap;
import turnout.rte.coordinator.JoinRequest;
import turnout.rte.coordinator.Oversubscription;
import turnout.rte.job.FailureDetector;
import turnout.rte.job.JobFailure;
import turnout.rte.job.OutputMultiplexer;
import turnout.rte.job.OutputOptions;
import turnout.rte.net.ListenConfig;
import turnout.rte.rank.RankIdentity;
import turnout.rte.tool.JobDescriptor;
import turnout.rte.wire.Acceptor;
import turnout.rte.wire.JobKey;
import turnout.rte.wire.Reactor;
import turnout.rte.wire.SessionDirectory;

/** Runs one job for mpirun: discovers its hosts' CPUs, starts its ranks, and awaits their exit. */
public final class JobSupervisor implements HardwareDiscovery, AutoCloseable {
  /** The exit status after a timeout: Linux's ETIMEDOUT. */
  private static final int TIMED_OUT = 110;

  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(15);

  private final Installation installation;
  private final String localHost;
  private final RemoteShell shell;
  private final Supplier<ListenConfig> listenConfig;
  private final OutputMultiplexer multiplexer;
  private final JobKey key = JobKey.random();
  private final SessionDirectory session = SessionDirectory.create();
  private final OrphanReaper reaper;
  private final Reactor reactor = new Reactor();
  private final LocalHostLauncher localLauncher;
  private final ExecutorService outputExecutor =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("output").factory());
  private final CompletableFuture<JobFailure> failure = new CompletableFuture<>();
  private final CompletableFuture<FailureDetector> detector = new CompletableFuture<>();
  private final Map<String, CompletableFuture<Boolean>> hostsDone = new ConcurrentHashMap<>();
  private final List<HostLauncher> launchers = new CopyOnWriteArrayList<>();
  private final Map<Integer, MissingSymbol> missingSymbols = new ConcurrentHashMap<>();
  private @Nullable CpuTopology localTopology;
  private @Nullable DaemonManager daemons;
  private volatile boolean dumpStacks;

  public JobSupervisor(
      Installation installation,
      String localHost,
      RemoteShell shell,
      Supplier<ListenConfig> listenConfig,
      OutputOptions outputOptions)
      throws IOException {
    this.installation = installation;
    this.localHost = localHost;
    this.shell = shell;
    this.listenConfig = listenConfig;
    multiplexer = new OutputMultiplexer(outputOptions);
    reaper = new OrphanReaper(installation, session);
    localLauncher =
        new LocalHostLauncher(
            installation, session, reaper, Redirect.INHERIT, new HostListener(localHost));
  }

  /** Fails the job after {@code timeout}, with a thread dump of each JVM if {@code withStacks}. */
  public void setTimeout(Duration timeout, boolean withStacks) {
    reactor.schedule(
        timeout,
        () -> {
          dumpStacks = withStacks && !failure.isDone();
          fail(new JobFailure(TIMED_OUT, "The job timed out after " + timeout.toSeconds() + " s."));
        });
  }

  @Override
  public void discover(Collection<String> hosts) {
    List<String> remote = new ArrayList<>(hosts);
    remote.remove(localHost);
    if (remote.isEmpty()) {
      return;
    }
    try {
      if (daemons == null) {
        ListenConfig config = listenConfig.get();
        daemons =
            new DaemonManager(
                reactor, config, key, shell, HostListener::new, outputExecutor, this::fail);
      }
      CompletableFuture.anyOf(daemons.start(remote), failure).join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throwIfFailed();
  }

  @Override
  public CpuTopology getTopology(String host) {
    if (daemons != null && !host.equals(localHost)) {
      return daemons.getDaemon(host).topology();
    }
    localTopology = localTopology != null ? localTopology : CpuTopology.ofThisHost();
    return localTopology;
  }

  /**
   * Returns when every rank has exited and its output is written.
   *
   * @param programs one for each application context
   * @param overrides the value of {@code rte_oversubscribed} for each program
   * @param inputRank the rank that reads mpirun's standard input, or -1
   * @throws JobFailure unless the job succeeded
   */
  public void run(
      RankMapper map,
      List<ProgramSpec> programs,
      List<Oversubscription> overrides,
      int inputRank,
      List<MpirunPlugin> plugins)
      throws IOException {
    List<RankPlacement> placements = map.getPlacements();
    // JVM options depend on the job map. Ranks behind wrappers get none, and report their own
    // affinity masks, which a wrapper such as numactl may have changed.
    JobMap jobMap =
        programs.stream().map(ProgramSpec::command).anyMatch(JavaCommand::isJava)
            ? computeJobMap(placements, overrides)
            : null;
    detector.complete(
        new FailureDetector(
            reactor,
            placements.stream().map(RankPlacement::host).toList(),
            jobMap,
            this::fail,
            this::printWarning));
    Coordinator coordinator = detector.join().getCoordinator();
    session.writeSecret(key);
    Acceptor.listenOnUnixSocket(
        reactor, session.getSocketPath(), coordinator, coordinator::onAcceptError);
    if (daemons != null) {
      daemons.relayTo(coordinator);
    }
    multiplexer.setUnbufferedRanks(
        rank -> placements.size() == 1 || (rank == inputRank && InputParser.isInteractive()));
    handleSignals();
    JobDescriptor job =
        JobDescriptor.publish(
            session, placements.size(), InputParser.joinShellLine(programs.getFirst().command()));
    startRanks(map, programs, jobMap, inputRank);
    MpirunPlugins runningPlugins = new MpirunPlugins(plugins, job, this::fail);
    awaitRanks(coordinator);
    CompletableFuture.runAsync(() -> finishJob(coordinator), reactor).join();
    runningPlugins.awaitCompletion();
    if (failure.isDone()) {
      missingSymbols.entrySet().stream()
          .map(
              entry ->
                  Map.entry(
                      programs.get(placements.get(entry.getKey()).appIndex()).api(),
                      entry.getValue()))
          .distinct()
          .filter(entry -> entry.getValue().isOnlyInOtherApi(entry.getKey(), installation))
          .findFirst()
          .ifPresent(entry -> printWarning(entry.getKey().getMismatchHint()));
    }
    throwIfFailed();
  }

  @Override
  public void close() {
    if (daemons != null) {
      daemons.close();
    }
    localLauncher.awaitIdle();
    reactor.close();
    outputExecutor.close();
    multiplexer.endErrorLine();
    session.delete();
    reaper.close();
  }

  private JobMap computeJobMap(List<RankPlacement> placements, List<Oversubscription> overrides) {
    List<JoinRequest> ranks = new ArrayList<>();
    for (RankPlacement placement : placements) {
      CpuTopology topology = getTopology(placement.host());
      ranks.add(
          new JoinRequest(
              JoinRequest.VERSION,
              placements.size(),
              placement.host(),
              topology.machine(),
              placement.processors().isEmpty()
                  ? topology.getCpuSets(TopologyLevel.NODE).getFirst()
                  : placement.processors(),
              overrides.get(placement.appIndex())));
    }
    return JobMap.of(ranks);
  }

  /** Returns the variables that give {@code MPI.INFO_ENV} the ranks of each program. */
  private static Map<String, String> describePrograms(List<RankPlacement> placements) {
    Collection<List<RankPlacement>> programs =
        placements.stream()
            .collect(
                Collectors.groupingBy(RankPlacement::appIndex, TreeMap::new, Collectors.toList()))
            .values();
    return Map.of(
        "OMPI_NUM_APP_CTX", Integer.toString(programs.size()),
        "OMPI_FIRST_RANKS",
            programs.stream()
                .map(ranks -> Integer.toString(ranks.getFirst().rank()))
                .collect(Collectors.joining(" ")),
        "OMPI_APP_CTX_NUM_PROCS",
            programs.stream()
                .map(ranks -> Integer.toString(ranks.size()))
                .collect(Collectors.joining(" ")));
  }

  private void startRanks(
      RankMapper map, List<ProgramSpec> programs, @Nullable JobMap jobMap, int inputRank) {
    int size = map.getPlacements().size();
    int universeSize = map.getUniverseSize();
    Map<String, String> programVariables = describePrograms(map.getPlacements());
    for (List<RankPlacement> placements : map.groupByHost().values()) {
      String host = placements.getFirst().host();
      List<RankSpec> ranks = new ArrayList<>();
      for (RankPlacement placement : placements) {
        int rank = placement.rank();
        ProgramSpec program = programs.get(placement.appIndex());
        Map<String, String> environment = new HashMap<>(program.exports());
        environment.putAll(
            new RankIdentity(rank, size, host, placement.appIndex(), universeSize).toEnvironment());
        environment.putAll(programVariables);
        environment.put("OMPI_COMM_WORLD_LOCAL_RANK", Integer.toString(ranks.size()));
        environment.put("OMPI_COMM_WORLD_NODE_RANK", Integer.toString(ranks.size()));
        environment.put("OMPI_COMM_WORLD_LOCAL_SIZE", Integer.toString(placements.size()));
        BitSet cpus = placement.processors();
        boolean oversubscribed = jobMap != null && jobMap.isOversubscribed(rank);
        ranks.add(
            new RankSpec(
                rank,
                size,
                placement.appIndex(),
                program,
                environment,
                cpus,
                rank == inputRank,
                oversubscribed));
      }
      HostLauncher launcher =
          daemons == null || host.equals(localHost)
              ? localLauncher
              : daemons.getDaemon(host).launcher();
      launchers.add(launcher);
      hostsDone.put(host, new CompletableFuture<>());
      launcher.start(ranks);
      if (launcher != localLauncher && ranks.stream().anyMatch(RankSpec::readsInput)) {
        var _ = new StreamForwarder(System.in, launcher::writeInput);
      }
    }
  }

  private void handleSignals() {
    for (String name : List.of("INT", "TERM", "HUP")) {
      Signals.setHandler(
          name,
          number -> {
            fail(new JobFailure(128 + number, "Ended by SIG" + name + "."));
            // Blocked output must not prevent the exit; OrphanReaper cleans up.
            reactor.schedule(SHUTDOWN_TIMEOUT, () -> Runtime.getRuntime().halt(128 + number));
          });
    }
    for (String name : List.of("USR1", "USR2", "CONT", "ABRT", "ALRM")) {
      Signals.setHandler(name, _ -> launchers.forEach(launcher -> launcher.sendSignal(name)));
    }
    Signals.setHandler(
        "TSTP",
        _ -> {
          // A rank on another host has no terminal, so it would ignore TSTP.
          launchers.forEach(launcher -> launcher.sendSignal("STOP"));
          Signals.send("STOP", List.of(ProcessHandle.current().pid()));
        });
  }

  private void awaitRanks(Coordinator coordinator) {
    CompletableFuture<?> all =
        CompletableFuture.allOf(hostsDone.values().toArray(CompletableFuture<?>[]::new));
    CompletableFuture.anyOf(all, failure).join();
    if (failure.isDone()) {
      JobFailure cause = failure.join();
      reactor.execute(
          () -> coordinator.sendFailureToTools(cause.getExitStatus(), "" + cause.getMessage()));
      if (dumpStacks) {
        multiplexer.enableTags();
      }
      launchers.forEach(launcher -> launcher.terminate(dumpStacks));
      // A stopped or hung daemon must not block mpirun.
      all.completeOnTimeout(null, SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
      hostsDone.getOrDefault(localHost, CompletableFuture.completedFuture(true)).join();
    }
  }

  private void finishJob(Coordinator coordinator) {
    detector.join().checkAllRanks();
    JobFailure cause =
        failure.getNow(new JobFailure(1, "Its ranks exited without calling MPI.Init."));
    coordinator.sendFailureToTools(cause.getExitStatus(), "" + cause.getMessage());
  }

  private void printWarning(String text) {
    outputExecutor.execute(() -> multiplexer.printError("mpirun: " + text));
  }

  /** The first cause wins. */
  private void fail(JobFailure cause) {
    failure.complete(cause);
  }

  private void throwIfFailed() {
    if (failure.isDone()) {
      throw failure.join();
    }
  }

  private final class HostListener implements HostLauncher.Listener {
    private final String host;

    HostListener(String host) {
      this.host = host;
    }

    @Override
    public void onOutput(int rank, boolean isError, byte[] bytes) {
      try {
        multiplexer.write(rank, isError, bytes);
        if (isError) {
          MissingSymbol.findLast(bytes).ifPresent(symbol -> missingSymbols.put(rank, symbol));
        }
      } catch (IOException e) {
        fail(new JobFailure(1, "Cannot write the output of rank " + rank + ": " + e));
      }
    }

    @Override
    public void onExit(int rank, int status) {
      reactor.execute(() -> detector.join().onExit(rank, status));
    }

    @Override
    public void onError(String cause) {
      fail(new JobFailure(1, host + ": " + cause));
    }

    @Override
    public void onDone() {
      CompletableFuture<Boolean> future = hostsDone.get(host);
      if (future != null) {
        future.complete(true);
      }
    }
  }
}
