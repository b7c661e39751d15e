package turnout.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import turnout.conformance.LocalJob;
import turnout.progress.engine.ProgressEngine;

/**
 * Runs a job in this JVM, with a real progress engine for each rank.
 *
 * {@snippet :
 * try (Cluster cluster = Cluster.of(4)) {
 *   cluster.run(rank -> exchangeMessages(rank.getProgress(), rank.getPml()));
 * }
 * }
 */
public final class Cluster implements AutoCloseable {
  private static final long TIMEOUT_SECONDS = 200;

  /** The code that each rank runs. */
  public interface Program {
    void run(TestRank rank) throws Exception;
  }

  private final LocalJob job;
  private final List<ProgressEngine> engines = new ArrayList<>();
  private final List<TestRank> ranks = new ArrayList<>();

  /** Creates {@code size} ranks on one host, with btl.self and btl.sm. */
  public static Cluster of(int size) {
    return new Cluster(
        size,
        _ -> 0,
        rank -> {
          rank.loadSelf();
          rank.loadSm();
        });
  }

  /** Creates ranks on the hosts that {@code hostOf} gives. {@code setUp} loads their BTLs. */
  public Cluster(int size, IntUnaryOperator hostOf, Consumer<TestRank> setUp) {
    this(size, hostOf, Map.of(), setUp);
  }

  /** Also passes {@code parameters} to each rank's r2; see {@link TestRank}. */
  public Cluster(
      int size, IntUnaryOperator hostOf, Map<String, ?> parameters, Consumer<TestRank> setUp) {
    job = new LocalJob(size, hostOf, size > 2, (_, _, _, delivery) -> delivery.run());
    for (int rank = 0; rank < size; rank++) {
      ProgressEngine engine = new ProgressEngine(job.getRte(rank));
      engines.add(engine);
      ranks.add(new TestRank(job.getRte(rank), engine, parameters));
    }
    ranks.forEach(setUp);
  }

  public LocalJob getJob() {
    return job;
  }

  public List<TestRank> getRanks() {
    return ranks;
  }

  public TestRank getRank(int rank) {
    return ranks.get(rank);
  }

  /**
   * Runs {@code program} on one thread per rank. The first exception fails the job and this call.
   */
  public void run(Program program) {
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    List<Thread> threads = new ArrayList<>();
    for (TestRank rank : ranks) {
      Runnable task =
          () -> {
            try {
              program.run(rank);
            } catch (Throwable e) {
              outcome.completeExceptionally(e);
              rank.getRte().abort(1, "rank " + rank.getRank() + " threw " + e);
            }
          };
      threads.add(Thread.ofPlatform().daemon().name("rank-" + rank.getRank()).start(task));
    }
    try {
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
      for (Thread thread : threads) {
        if (!thread.join(Duration.ofNanos(deadline - System.nanoTime()))) {
          outcome.completeExceptionally(new TimeoutException(describePendingRequests()));
          job.getRte(0).abort(1, "the test timed out");
          break;
        }
      }
      outcome.complete(null);
      outcome.get();
    } catch (ExecutionException e) {
      throw new AssertionError(String.valueOf(e.getCause()), e.getCause());
    } catch (InterruptedException e) {
      job.getRte(0).abort(1, "the test was interrupted");
      throw new AssertionError(e);
    }
  }

  private String describePendingRequests() {
    StringBuilder text = new StringBuilder();
    for (TestRank rank : ranks) {
      List<String> pending = rank.getProgress().callLocked(rank.getPml()::pending);
      text.append("\nrank ").append(rank.getRank()).append(": ").append(pending);
    }
    return text.toString();
  }

  @Override
  public void close() {
    job.finalizeAll();
    ranks.forEach(TestRank::close);
    try {
      for (ProgressEngine engine : engines) {
        engine.close();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
