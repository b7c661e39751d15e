package turnout.launcher.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import turnout.codec.MessageReader;
import turnout.launcher.InputParser;
import turnout.launcher.job.RemoteShell.Launch;
import turnout.launcher.placement.CpuTopology;
import turnout.rte.job.JobFailure;
import turnout.rte.net.ListenConfig;
import turnout.rte.net.MultipathAcceptor;
import turnout.rte.wire.Frame;
import turnout.rte.wire.FrameChannel;
import turnout.rte.wire.JobKey;
import turnout.rte.wire.Reactor;

/** Starts a {@link HostDaemon} on each remote host, and holds mpirun's channel to each. */
final class DaemonManager implements FrameChannel.Handler {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
  private static final int MAX_OUTPUT_CHARS = 4096;
  private static final int COMMAND_NOT_FOUND = 127;

  record ConnectedDaemon(String host, CpuTopology topology, RemoteHostLauncher launcher) {}

  private final Reactor reactor;
  private final RemoteShell shell;
  private final Function<String, HostLauncher.Listener> listenerFactory;
  private final Executor outputExecutor;
  private final Consumer<JobFailure> fail;
  private final String daemonConfig;
  private final Map<String, CompletableFuture<ConnectedDaemon>> daemonsByHost =
      new ConcurrentHashMap<>();
  private final List<Process> shells = new ArrayList<>();
  private final CompletableFuture<FrameChannel.Handler> coordinator = new CompletableFuture<>();

  // Confined to the reactor's thread.
  private final Map<FrameChannel, ConnectedDaemon> daemonsByChannel = new HashMap<>();
  private final CompletableFuture<Boolean> allClosed = new CompletableFuture<>();
  private boolean closing;

  DaemonManager(
      Reactor reactor,
      ListenConfig listenConfig,
      JobKey key,
      RemoteShell shell,
      Function<String, HostLauncher.Listener> listenerFactory,
      Executor outputExecutor,
      Consumer<JobFailure> fail)
      throws IOException {
    this.reactor = reactor;
    this.shell = shell;
    this.listenerFactory = listenerFactory;
    this.outputExecutor = outputExecutor;
    this.fail = fail;
    MultipathAcceptor acceptor =
        new MultipathAcceptor(
            reactor, listenConfig.listenOnNetworks(), key, listenConfig.timeout(), this, _ -> {});
    daemonConfig = HostDaemon.encodeConfig(listenConfig.timeout(), acceptor.getContactInfo());
  }

  /** Starts a daemon on each host that has none, and completes when all have connected. */
  CompletableFuture<?> start(List<String> hosts) throws IOException {
    List<String> newHosts =
        hosts.stream().filter(host -> !daemonsByHost.containsKey(host)).toList();
    newHosts.forEach(host -> daemonsByHost.put(host, new CompletableFuture<>()));
    for (Launch launch : newHosts.isEmpty() ? List.<Launch>of() : shell.createLaunches(newHosts)) {
      start(launch);
    }
    return CompletableFuture.allOf(daemonsByHost.values().toArray(CompletableFuture<?>[]::new));
  }

  ConnectedDaemon getDaemon(String host) {
    return Objects.requireNonNull(daemonsByHost.get(host)).join();
  }

  /** Sets the handler of the remote ranks' frames. Must precede the start of those ranks. */
  void relayTo(FrameChannel.Handler handler) {
    coordinator.complete(handler);
  }

  /** Closes the daemons' channels, and terminates the remote shells that do not exit. */
  void close() {
    reactor.execute(
        () -> {
          closing = true;
          daemonsByChannel.keySet().forEach(FrameChannel::close);
          completeIfAllClosed();
        });
    allClosed.completeOnTimeout(false, 3, TimeUnit.SECONDS).join();
    if (daemonsByHost.values().stream().allMatch(CompletableFuture::isDone)) {
      CompletableFuture.allOf(
              shells.stream().map(Process::onExit).toArray(CompletableFuture<?>[]::new))
          .completeOnTimeout(null, 3, TimeUnit.SECONDS)
          .join();
    }
    shells.forEach(Process::destroy);
  }

  @Override
  public void receive(FrameChannel channel, Frame frame) {
    ConnectedDaemon daemon = daemonsByChannel.get(channel);
    if (daemon == null) {
      onHello(channel, frame);
    } else if (frame.kind() == Frame.Kind.LAUNCH) {
      daemon.launcher.onFrame(frame);
    } else if (coordinator.isDone()) {
      coordinator.join().receive(channel, frame);
    }
  }

  @Override
  public void onClose(FrameChannel channel, String reason) {
    ConnectedDaemon daemon = daemonsByChannel.remove(channel);
    if (daemon != null && !closing) {
      fail.accept(new JobFailure(1, "Lost the host %s: %s.".formatted(daemon.host, reason)));
      daemon.launcher.onDisconnect();
    }
    if (coordinator.isDone()) {
      coordinator.join().onClose(channel, reason);
    }
    completeIfAllClosed();
  }

  private void completeIfAllClosed() {
    if (closing && daemonsByChannel.isEmpty()) {
      allClosed.complete(true);
    }
  }

  private void onHello(FrameChannel channel, Frame frame) {
    MessageReader body = frame.readBody();
    if (frame.kind() != Frame.Kind.LAUNCH || DaemonMessage.read(body) != DaemonMessage.HELLO) {
      throw frame.createUnexpectedError();
    }
    String host = body.getString();
    CompletableFuture<ConnectedDaemon> future = daemonsByHost.get(host);
    if (future == null || future.isDone() || closing) {
      throw frame.createUnexpectedError();
    }
    var launcher = new RemoteHostLauncher(channel, listenerFactory.apply(host), outputExecutor);
    ConnectedDaemon daemon = new ConnectedDaemon(host, CpuTopology.decode(body), launcher);
    daemonsByChannel.put(channel, daemon);
    future.complete(daemon);
  }

  @SuppressWarnings("JdkObsolete") // Several threads use the buffer.
  private void start(Launch launch) throws IOException {
    Process process = launch.process().redirectErrorStream(true).start();
    shells.add(process);
    StringBuffer output = new StringBuffer();
    StreamForwarder forwarder =
        new StreamForwarder(
            process.getInputStream(),
            bytes -> {
              output.append(new String(bytes, UTF_8));
              output.delete(0, Math.max(0, output.length() - MAX_OUTPUT_CHARS));
            });
    try (OutputStream in = process.getOutputStream()) {
      in.write(daemonConfig.getBytes(UTF_8));
    } catch (IOException _) {
      // It has exited already, which is reported below.
    }
    reactor.schedule(
        START_TIMEOUT,
        () -> failIfMissing(launch, "timed out after " + START_TIMEOUT.toSeconds() + " s", output));
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              int status = StreamForwarder.awaitExit(process);
              forwarder.awaitEnd();
              if (status == COMMAND_NOT_FOUND || output.indexOf("execve()") >= 0) {
                output.append(
                    "Install Turnout at that path on every host, or name it with --prefix.");
              }
              failIfMissing(launch, "exited with status " + status, output);
            });
  }

  private void failIfMissing(Launch launch, String outcome, StringBuffer output) {
    List<String> missing = new ArrayList<>(launch.hosts());
    missing.removeIf(host -> Objects.requireNonNull(daemonsByHost.get(host)).isDone());
    if (!missing.isEmpty()) {
      String command = InputParser.joinShellLine(launch.process().command());
      String report =
          "Cannot start on %s. This command %s:\n%s\n%s"
              .formatted(String.join(", ", missing), outcome, command, output);
      fail.accept(new JobFailure(1, report.strip().replaceAll("\\R", "\n  ")));
    }
  }
}
