package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mpirun;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import turnout.testbed.CommandResult;

/** With {@code TURNOUT_SOAK} set, it makes 1,000 swaps and its huge message has 1 GiB. */
@Tag("slow")
class RandomSwapsTest {
  @ParameterizedTest(name = "{0} ranks per JVM")
  @ValueSource(ints = {1, 2})
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void randomSwapsLoseNoMessagesAndLeakNoResources(int ranksPerJvm, @TempDir Path tempDirectory) {
    boolean isSoak = System.getenv("TURNOUT_SOAK") != null;
    int swapCount = isSoak ? 1000 : 10;
    int hugeBytes = isSoak ? 1 << 30 : 64 << 20;
    CommandResult result =
        mpirun(
                "-np",
                4,
                "--ranks-per-jvm",
                ranksPerJvm,
                java(
                    RandomSwapsProgram.class,
                    swapCount,
                    hugeBytes,
                    HOME.resolve("bundle"),
                    tempDirectory))
            .withTimeout(Duration.ofMinutes(isSoak ? 25 : 5))
            .runSuccessfully();
    assertThat(result.out()).contains("after " + (swapCount + 40) + " swaps");
    assertThat(result.err()).isEmpty();
    if (isSoak) {
      System.out.print(result.out());
    }
  }
}
