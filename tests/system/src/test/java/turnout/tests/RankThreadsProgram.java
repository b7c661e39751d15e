package turnout.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SubmissionPublisher;
import java.util.logging.LogManager;
import mpi.MPI;
import mpi.MPIException;

/** The scenarios of {@link RankThreadsTest}. The first argument selects one. */
public final class RankThreadsProgram {
  static final int LINE_COUNT = 200;
  static final int LONG_LINE_LENGTH = 300_000;

  /** Wrong after the barrier in {@link #main} if ranks share it. */
  private static int rank;

  public static void main(String[] arguments) throws Exception {
    MPI.Init(arguments);
    rank = COMM_WORLD.getRank();
    COMM_WORLD.barrier();
    assertThat(rank).isEqualTo(COMM_WORLD.getRank());
    switch (arguments[0]) {
      case "output" -> writeOutput();
      case "binary" -> {
        System.out.write(rank == 1 ? createBinaryOutput() : new byte[0]);
        MPI.Finalize();
      }
      case "exit" ->
          exitAfterFinalize(Integer.parseInt(arguments[1]), Boolean.parseBoolean(arguments[2]));
      case "routes" -> printRoutes();
      case "jni" -> {
        System.load(Path.of(arguments[1]).toString());
        MPI.Finalize();
      }
      default -> failOneRank(arguments[0], Integer.parseInt(arguments[1]));
    }
  }

  static byte[] createBinaryOutput() {
    byte[] bytes = new byte[3 << 20];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private static void writeOutput() throws Exception {
    System.out.println(rank + " input " + new String(System.in.readAllBytes(), UTF_8).strip());
    for (int line = 0; line < LINE_COUNT; line++) {
      System.out.print(rank + " line ");
      if (line % 50 == 0) {
        COMM_WORLD.barrier(); // Every rank now has an incomplete line.
      }
      System.out.println(line);
    }
    System.out.println(rank + " long " + "x".repeat(LONG_LINE_LENGTH));
    Thread.ofPlatform().start(() -> System.out.println(rank + " platform")).join();
    Thread.ofVirtual().start(() -> System.out.println(rank + " virtual")).join();
    CountDownLatch printed = new CountDownLatch(1);
    ForkJoinPool.commonPool()
        .execute(
            () -> {
              System.out.println(rank + " pool");
              printed.countDown();
            });
    printed.await();
    CountDownLatch consumed = new CountDownLatch(1);
    try (SubmissionPublisher<String> publisher = new SubmissionPublisher<>()) {
      var _ = publisher.consume(System.out::println).thenRun(consumed::countDown);
      publisher.submit(rank + " method reference");
    }
    consumed.await();
    System.err.println(rank + " error");
    MPI.Finalize();
    Thread main = Thread.currentThread();
    Thread.ofPlatform()
        .start(
            () -> {
              try {
                main.join();
              } catch (InterruptedException e) {
                throw new AssertionError(e);
              }
              System.out.print(rank + " after main");
              System.out.close();
            });
  }

  /** Rank 0 exits with status 0 before the others. With a negative status, they never exit. */
  private static void exitAfterFinalize(int lastStatus, boolean resetsLogging) throws Exception {
    if (resetsLogging) {
      LogManager.getLogManager().reset();
    }
    MPI.Finalize();
    if (rank == 0) {
      System.exit(0);
    }
    while (Thread.getAllStackTraces().values().stream()
        .flatMap(frames -> List.of(frames).stream())
        .noneMatch(frame -> frame.toString().contains("java.lang.System.exit"))) {
      Thread.sleep(10);
    }
    Thread.sleep(200);
    System.out.println(rank + " continued");
    if (lastStatus < 0) {
      new CountDownLatch(1).await();
    }
    System.exit(rank == 1 ? lastStatus : 0);
  }

  private static void printRoutes() throws MPIException {
    new TrafficProgram(1 << 18).exchange(0);
    MPI.transports().on(rank).counters().stream()
        .filter(row -> row.route().bytesSent() > 0 && row.route().peer() != rank)
        .forEach(
            row -> System.out.println(rank + " " + row.route().peer() + " " + row.route().btl()));
    MPI.Finalize();
  }

  private static void failOneRank(String fault, int failingRank) throws Exception {
    if (rank != failingRank) {
      COMM_WORLD.barrier();
      return;
    }
    switch (fault) {
      case "status" -> System.exit(7);
      case "throw" -> throw new IllegalStateException("injected failure");
      case "hang" -> new CountDownLatch(1).await();
      default -> assertThat(fault).isEqualTo("return");
    }
  }
}
