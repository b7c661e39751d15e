package turnout.boot.threads;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import turnout.rte.coordinator.Coordinator;
import turnout.rte.job.FailureDetector;
import turnout.rte.job.JobFailure;
import turnout.rte.job.OutputMultiplexer;
import turnout.rte.job.OutputOptions;
import turnout.rte.job.RankListener;
import turnout.rte.rank.RankIdentity;
import turnout.rte.tool.JobDescriptor;
import turnout.rte.wire.Acceptor;
import turnout.rte.wire.JobKey;
import turnout.rte.wire.LocalHost;
import turnout.rte.wire.Reactor;
import turnout.rte.wire.SessionDirectory;

/** Does mpirun's work for a job whose ranks are all threads of this JVM. A failure ends the JVM. */
final class InProcessLauncher implements RankListener {
  /** How long the program's shutdown hooks may run after a failure. */
  private static final int HALT_DELAY_SECONDS = 1;

  private final int size;
  private final String host = LocalHost.getName();
  private final SessionDirectory session = SessionDirectory.create();
  private final OutputMultiplexer output =
      new OutputMultiplexer(new OutputOptions(List.of()), System.out, System.err);
  private final CompletableFuture<FailureDetector> detector = new CompletableFuture<>();
  private final CompletableFuture<Reactor> reactor = new CompletableFuture<>();
  private final CompletableFuture<JobFailure> failure = new CompletableFuture<>();
  private final Thread cleaner = new Thread(this::cleanUp, "turnout-session-cleaner");

  InProcessLauncher(int size) throws IOException {
    this.size = size;
    Runtime.getRuntime().addShutdownHook(cleaner);
  }

  /** The variables that the ranks have in common. */
  Map<String, String> getEnvironment() {
    Map<String, String> variables =
        new HashMap<>(new RankIdentity(0, size, host, 0, size).toEnvironment());
    variables.put(SessionDirectory.VARIABLE, session.path().toString());
    return variables;
  }

  /** Starts the coordinator, for the ranks and for tools. Call it before a rank starts. */
  void listen(String command) throws IOException {
    reactor.complete(new Reactor());
    detector.complete(
        new FailureDetector(
            reactor.join(), Collections.nCopies(size, host), null, this::fail, this::printMessage));
    Coordinator coordinator = detector.join().getCoordinator();
    session.writeSecret(JobKey.random());
    Acceptor.listenOnUnixSocket(
        reactor.join(), session.getSocketPath(), coordinator, coordinator::onAcceptError);
    JobDescriptor.publish(session, size, command);
    output.setUnbufferedRanks(rank -> size == 1 || (rank == 0 && System.console() != null));
  }

  @Override
  public void onOutput(int rank, boolean isError, byte[] bytes) {
    try {
      output.write(rank, isError, bytes);
    } catch (IOException e) {
      throw new AssertionError("A PrintStream throws no IOException.", e);
    }
  }

  @Override
  public void onExit(int rank, int status) {
    reactor.join().execute(() -> detector.join().onExit(rank, status));
  }

  /** Call it once, when every rank has exited. Returns whether the job succeeded. */
  boolean finish() {
    CompletableFuture.runAsync(detector.join()::checkAllRanks, reactor.join()).join();
    if (!failure.isDone()) {
      reactor.join().close(); // An exiting JVM would wait 0.3 s for its system call to return.
    }
    return !failure.isDone();
  }

  /** Cleans up after a successful job, for a JVM that outlives it. */
  void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(cleaner);
      cleanUp();
    } catch (IllegalStateException _) {
      // The JVM is shutting down, and runs the hook.
    }
  }

  private void fail(JobFailure cause) {
    if (failure.complete(cause)) {
      int status = cause.getExitStatus();
      detector.join().getCoordinator().sendFailureToTools(status, "" + cause.getMessage());
      JvmExit.begin(status);
      CompletableFuture.delayedExecutor(HALT_DELAY_SECONDS, TimeUnit.SECONDS, Runnable::run)
          .execute(() -> Runtime.getRuntime().halt(status));
    }
  }

  private void cleanUp() {
    session.delete();
    output.flush();
    if (failure.isDone()) {
      printMessage(String.valueOf(failure.join().getMessage()));
    }
  }

  private void printMessage(String text) {
    output.printError("turnout: " + text);
  }
}
