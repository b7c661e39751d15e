package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mca;
import static turnout.tests.Turnout.mpirun;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import turnout.testbed.Command;
import turnout.testbed.Host;
import turnout.testbed.Network;
import turnout.testbed.NetworkFault;
import turnout.testbed.RunningProcess;

/**
 * Runs {@link SoakProgram} in a network namespace, and resets connections or drops their packets at
 * random. The system properties {@code soak.seconds} and {@code soak.seed} vary it. Each of the two
 * variants takes half of that time.
 */
@Tag("slow")
class SoakTest {
  private static final int RANKS = 4;
  private static final int LINK_TIMEOUT_MILLIS = 600;
  private static final Duration MAX_PERIOD = Duration.ofMinutes(1);
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  private final Duration duration =
      Duration.ofSeconds(Long.getLong("soak.seconds", 20)).dividedBy(2);
  private final long seed = Long.getLong("soak.seed", 1);
  private final Random random = new Random(seed);

  @ParameterizedTest(name = "{0} ranks per JVM")
  @ValueSource(ints = {1, 2})
  @Timeout(value = 30, unit = TimeUnit.DAYS) // Each period has a deadline of its own.
  void messagesAreCorrectAndMemoryIsBounded(int ranksPerJvm) throws InterruptedException {
    long periodCount = Math.max(4, duration.dividedBy(MAX_PERIOD));
    Duration periodDuration = duration.dividedBy(periodCount);
    List<String> program =
        new ArrayList<>(
            java(
                SoakProgram.class,
                periodCount,
                periodDuration.toMillis(),
                seed,
                HOME.resolve("bundle")));
    String heapSize = 256 * ranksPerJvm + "m";
    program.addAll(1, List.of("-Xms" + heapSize, "-Xmx" + heapSize, "-XX:+AlwaysPreTouch"));
    Command mpirun =
        mpirun(
                "-np",
                RANKS,
                "--ranks-per-jvm",
                ranksPerJvm,
                mca("bml_r2_link_timeout", LINK_TIMEOUT_MILLIS),
                program)
            .env("MALLOC_ARENA_MAX", 1) // Only the main arena releases all of its free memory.
            .withTimeout(TIMEOUT);
    try (Network network = Network.of(1);
        RunningProcess job = network.getHost(0).enter(mpirun).start()) {
      for (int period = 1; period <= periodCount; period++) {
        String report = "after period " + period + " ";
        long deadline = System.nanoTime() + periodDuration.plus(TIMEOUT).toNanos();
        while (job.isAlive() && !job.out().contains(report)) {
          assertThat(deadline - System.nanoTime())
              .withFailMessage(() -> "The job hangs.\n" + job.err() + describeJobState(job))
              .isPositive();
          injectNetworkFault(network.getHost(0));
        }
        job.awaitLine(report);
        job.writeLine("the faults have stopped").awaitLines(report + ".*", 1 + RANKS).stream()
            .map(line -> line.group())
            .sorted()
            .forEach(System.out::println);
      }
      assertThat(job.awaitExit().assertSuccess().err()).isEmpty();
    }
  }

  /** Affects all TCP packets, or one direction of about half of the connections. */
  private void injectNetworkFault(Host host) throws InterruptedException {
    String match =
        random.nextBoolean()
            ? "meta l4proto tcp"
            : "tcp %s & 2 == %d"
                .formatted(random.nextBoolean() ? "sport" : "dport", 2 * random.nextInt(2));
    boolean dropsPackets = random.nextInt(3) == 0;
    try (NetworkFault _ = dropsPackets ? host.drop(match) : host.reset(match)) {
      Thread.sleep(random.nextInt(dropsPackets ? 2 * LINK_TIMEOUT_MILLIS : 100));
    }
    Thread.sleep(random.nextInt(1500));
  }

  private static String describeJobState(RunningProcess job) {
    return Turnout.ctl(job, "pending").run() + "\n" + Turnout.ctl(job, "routes").run();
  }
}
