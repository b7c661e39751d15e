package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.CHECKOUT;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.mpirun;
import static turnout.tests.Turnout.turnout;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import turnout.testbed.Command;
import turnout.testbed.Prerequisites;

/** Follows docs/writing-a-btl.md, with a copy of the installation and an empty directory. */
@Tag("slow")
class WritingABtlTest {
  private static final Pattern BLOCK = Pattern.compile("```(sh|java)\n(.*?)```", Pattern.DOTALL);
  private static final String SOURCE = "btl.mine/src/main/java/btl/mine/MineBtl.java";

  @TempDir Path home;
  @TempDir Path workDirectory;
  @TempDir Path jobDirectory;

  @Test
  void everyStepOfThePageWorks() throws IOException {
    Prerequisites.requireProgram("mvn", "maven");
    Command.of("cp", "-R", HOME, home.resolve("R&D turnout")).runSuccessfully();
    List<MatchResult> steps =
        BLOCK
            .matcher(Files.readString(CHECKOUT.resolve("docs/writing-a-btl.md")))
            .results()
            .toList();
    assertThat(steps).extracting(step -> step.group(1)).containsExactly("sh", "sh", "java", "sh");

    assertThat(createShellCommand(steps.get(0).group(2)).runSuccessfully().out())
        .contains("keeps the contract");
    assertThat(Files.readAllLines(workDirectory.resolve(SOURCE))).hasSizeLessThan(150);
    assertThat(createShellCommand("turnout new btl mine").run().assertFailure().err())
        .contains("exists already");

    try (TrafficJob traffic =
        TrafficJob.start(mpirun("-np", 2).env("TURNOUT_TMPDIR", jobDirectory), 1 << 16)) {
      runStep(steps.get(1), traffic);
      assertTrafficUsesRail(traffic, "socket");
      assertThat(steps.get(2).group(2)).startsWith("// " + SOURCE);
      Files.writeString(workDirectory.resolve(SOURCE), steps.get(2).group(2));
      runStep(steps.get(3), traffic);
      assertTrafficUsesRail(traffic, "udp");
      traffic.finish();
    }
  }

  @Test
  void btlThatImportsLibrariesPassesConformanceInFelix() {
    assertThat(turnout("check", Turnout.getBundleJar("btl.tcp")).runSuccessfully().out())
        .endsWith("btl.tcp keeps the contract.\n");
  }

  @Test
  void checkRejectsABundleWithoutABtl() {
    assertThat(turnout("check", Turnout.getBundleJar("sched.weighted")).run().assertFailure().err())
        .contains("provides no BTL");
  }

  @Test
  void newRejectsAnInvalidPackageName() {
    for (String name : List.of("../up", "class")) {
      assertThat(turnout("new", "btl", name).in(workDirectory).run().assertFailure().err())
          .contains("cannot name a BTL");
    }
    assertThat(workDirectory).isEmptyDirectory();
  }

  /** Suspends the ranks during commands that do not need them, to leave the CPUs to Maven. */
  private void runStep(MatchResult step, TrafficJob traffic) {
    for (String line : step.group(2).lines().toList()) {
      for (int rank = 0; rank < 2; rank++) {
        traffic
            .getProcess()
            .signal(line.startsWith("turnout ctl") ? "CONT" : "STOP", traffic.getPid(rank));
      }
      createShellCommand(line).runSuccessfully();
    }
  }

  private void assertTrafficUsesRail(TrafficJob traffic, String rail) {
    long before = getRoute().bytesSent();
    traffic.awaitProgress();
    RouteTable.Row after = getRoute();
    assertThat(after.rails()).containsExactly(rail);
    assertThat(after.bytesSent()).isGreaterThan(before);
  }

  private RouteTable.Row getRoute() {
    return RouteTable.findRoute(
        createShellCommand("turnout ctl routes --json").runSuccessfully().out(), "mine");
  }

  private Command createShellCommand(String script) {
    return Command.of("sh", "-ec", script)
        .in(workDirectory)
        .withTimeout(Duration.ofMinutes(4))
        .env("TURNOUT_CACHE", "off")
        .env("PATH", home.resolve("R&D turnout/bin") + ":" + System.getenv("PATH"))
        .env("JAVA_HOME", System.getProperty("java.home"))
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .env("TURNOUT_TMPDIR", jobDirectory);
  }
}
