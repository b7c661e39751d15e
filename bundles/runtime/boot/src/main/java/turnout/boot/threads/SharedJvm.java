package turnout.boot.threads;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import turnout.boot.EmbeddedRuntime;
import turnout.boot.ExitLog;
import turnout.boot.JvmFramework;
import turnout.boot.RankHost;
import turnout.rte.ThreadRank;
import turnout.rte.job.RankListener;
import turnout.rte.rank.RankIdentity;
import turnout.rte.wire.SessionDirectory;

/** Gives each of a JVM's ranks what a process has: standard streams, an environment and an exit. */
final class SharedJvm {
  private static final int SHUTDOWN_POLL_MILLIS = 20;

  final List<RankThread> ranks = new ArrayList<>();
  private final Map<String, String> environment;
  private final RankListener listener;
  private final ConcurrentMap<String, Object> objects = new ConcurrentHashMap<>();
  private final CompletableFuture<JvmFramework> framework;
  private final AtomicInteger runningCount;
  private final CompletableFuture<Boolean> allExited = new CompletableFuture<>();
  private volatile boolean hasBlockedExit;
  private volatile @Nullable RankThread defaultRank;

  /** Starts the framework in the background. {@code environment} names the job's session. */
  SharedJvm(List<Integer> rankNumbers, Map<String, String> environment, RankListener listener) {
    this.environment = environment;
    this.listener = listener;
    framework =
        EmbeddedRuntime.startOnBootThread(
            () -> new JvmFramework(rankNumbers.size(), environment.get(SessionDirectory.VARIABLE)));
    for (int rank : rankNumbers) {
      ranks.add(new RankThread(this, rank));
    }
    runningCount = new AtomicInteger(ranks.size());
  }

  /** Makes {@code rank} the owner of the threads and classes that belong to no other rank. */
  void setDefaultRank(RankThread rank) {
    defaultRank = rank;
  }

  /** Takes over the standard streams and {@code System.exit}. Call it before a rank starts. */
  void redirect(int inputRank) {
    RankStreams.install(
        () -> Objects.requireNonNullElse(findCurrentRank(), ranks.getFirst()).rank,
        inputRank,
        listener);
    ExitLog.setListener(this::interceptExit);
    Runtime.getRuntime().addShutdownHook(new Thread(this::delayShutdown, "turnout-exit"));
  }

  EmbeddedRuntime startRuntime(int rank) {
    Map<String, String> variables = new HashMap<>(environment);
    variables.put(RankIdentity.RANK, Integer.toString(rank));
    return EmbeddedRuntime.start(framework, rank, new ThreadRank(variables, objects));
  }

  void onExit(int rank, int status) {
    listener.onOutput(rank, false, new byte[0]);
    listener.onOutput(rank, true, new byte[0]);
    listener.onExit(rank, status);
    if (runningCount.decrementAndGet() == 0) {
      allExited.complete(true);
    }
  }

  /** Waits until every rank has exited, and returns whether one did so by {@code System.exit}. */
  boolean awaitRanks() {
    allExited.join();
    return hasBlockedExit;
  }

  /** For a JVM that outlives the job. */
  void closeFramework() {
    var _ = framework.thenAccept(JvmFramework::close);
  }

  /** A rank's threads inherit its class loader; a shared pool's are known by the code they run. */
  private @Nullable RankThread findCurrentRank() {
    RankHost host = RankHost.find(Thread.currentThread().getContextClassLoader());
    if (host == null) {
      host =
          // The only frame of a method reference, such as System.out::println, is hidden.
          StackWalker.getInstance(
                  Set.of(
                      StackWalker.Option.RETAIN_CLASS_REFERENCE,
                      StackWalker.Option.SHOW_HIDDEN_FRAMES))
              .walk(
                  frames ->
                      frames
                          .map(frame -> RankHost.find(frame.getDeclaringClass().getClassLoader()))
                          .filter(Objects::nonNull)
                          .findFirst())
              .orElse(defaultRank);
    }
    return (RankThread) host;
  }

  /** Ends only the calling rank. Like {@code System.exit}, it then never returns. */
  private void interceptExit(int status) {
    RankThread rank = findCurrentRank();
    if (rank != null && !endsWholeJvm(Thread.currentThread())) {
      hasBlockedExit = true;
      rank.exit(status);
      new CompletableFuture<>().join();
    }
  }

  /**
   * A program that replaces the JDK's log manager can disable {@link #interceptExit}. Its first
   * exit then decides the JVM's status, and this hook lets the other ranks finish.
   */
  private void delayShutdown() {
    while (!allExited.isDone()) {
      boolean isRankExiting = false;
      for (var entry : Thread.getAllStackTraces().entrySet()) {
        Thread thread = entry.getKey();
        if (Arrays.stream(entry.getValue()).anyMatch(SharedJvm::isShutdownFrame)) {
          RankHost host = RankHost.find(thread.getContextClassLoader());
          RankThread rank = host == null ? defaultRank : (RankThread) host;
          if (rank == null || endsWholeJvm(thread)) {
            return;
          }
          isRankExiting = true;
          Thread.ofPlatform().daemon().start(() -> rank.exit(0));
        }
      }
      if (!isRankExiting) {
        return;
      }
      allExited.copy().completeOnTimeout(true, SHUTDOWN_POLL_MILLIS, TimeUnit.MILLISECONDS).join();
    }
  }

  /** The JVM handles a signal on a thread with a name such as "SIGTERM handler". */
  private static boolean endsWholeJvm(Thread thread) {
    String name = thread.getName();
    return thread instanceof JvmExit || (name.startsWith("SIG") && name.endsWith(" handler"));
  }

  private static boolean isShutdownFrame(StackTraceElement frame) {
    return frame.getClassName().equals("java.lang.Shutdown");
  }
}
