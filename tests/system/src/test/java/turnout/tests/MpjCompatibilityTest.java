package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.bin;
import static turnout.tests.Turnout.compile;
import static turnout.tests.Turnout.getResource;
import static turnout.tests.Turnout.mpirun;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;
import turnout.testbed.RunningProcess;

/** Runs the scenarios of {@code MpjCompatibility.java}, and MPJ Express's entry points. */
@Tag("slow")
class MpjCompatibilityTest {
  private static final Path ENTRY_POINT = getResource("bindings/MpjEntryPoint.java");
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
  private static final Path STARTER = HOME.resolve("lib/starter.jar");

  @TempDir static Path classes;

  @BeforeAll
  static void compileProgram() {
    compile("mpj", classes, getResource("bindings/MpjCompatibility.java"), ENTRY_POINT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"members", "exitZero", "ownHook"})
  void scenarioSucceeds(String scenario) {
    CommandResult run = createCommand(scenario).runSuccessfully();
    assertThat(run.lines()).containsExactly("done");
    assertThat(run.err()).isEmpty();
  }

  @Test
  void nonzeroExitEndsTheJobWithThatStatus() {
    CommandResult run = createCommand("exitThree").run();
    assertThat(run.status()).as(run.toString()).isEqualTo(3);
  }

  @Test
  void receiveFromRankInSecondFinalizeFails() {
    assertThat(createCommand("receiveFromFinalized").run().assertFailure().err())
        .contains("Recv", "in Finalize");
  }

  @Test
  void bundleExportsEveryPackage() throws IOException {
    try (JarFile jar = new JarFile(HOME.resolve("lib/mpj.jar").toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Export-Package"))
          .contains("mpjbuf;", "mpjdev;", "xdev;");
    }
  }

  @Test
  void starterNeedsOnlyTheJdk(@TempDir Path directory) {
    CommandResult run =
        createStarterCommand("-np", 2, "-Dp=a b", "-cp", ".:" + HOME.resolve("lib/mpj.jar"))
            .with("-wdir", directory, "-dport", 1, "-mxboardnum", 0, "-src", "-psl", 8192)
            .with("--add-opens", "java.base/java.io=ALL-UNNAMED", "MpjEntryPoint", "x y", "-np")
            .env("PATH", "")
            .env("TURNOUT_TMPDIR", directory)
            .runSuccessfully();
    assertThat(run.lines()).containsExactlyInAnyOrder("0 [x y, -np] a b", "1 [x y, -np] a b");
    assertThat(run.err()).isEmpty();
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void starterRunsASourceFileAndReturnsItsStatus() {
    CommandResult run =
        Command.of(JAVA, "-cp", STARTER, "runtime.starter.MPJRun", "-np", 2, ENTRY_POINT, "fail")
            .env("MPJ_HOME", HOME)
            .run();
    assertThat(run.status()).as(run.toString()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "KILL"})
  void ranksEndWithTheStarter(String signal, @TempDir Path sessions) {
    try (RunningProcess starter =
        createStarterCommand("-np", 2, "MpjEntryPoint", "sleep")
            .env("TURNOUT_TMPDIR", sessions)
            .start()) {
      starter.awaitLines("sleep", 2);
      ProcessHandle ranks = starter.descendants().getFirst();
      starter.signal(signal, starter.pid());
      assertThat(ranks.onExit()).succeedsWithin(Duration.ofMinutes(1));
      starter.awaitExit().assertFailure();
    }
    assertThat(sessions).isEmptyDirectory();
  }

  @Test
  void unsupportedOptionsAreRefused() {
    assertThat(createStarterCommand("-yarn", "A").run().assertFailure().err()).contains("YARN");
    assertThat(createStarterCommand("-profile", "A").run().assertFailure().err()).contains("TAU");
    assertThat(createStarterCommand("-dev", "niodev", "-src", "A").run().assertFailure().err())
        .contains("-src cannot copy");
    assertThat(createStarterCommand("-np").run().assertFailure().err()).contains("needs a value");
  }

  @Test
  void daemonCommandsSucceedAndBatchFilesHaveCrlf() throws IOException {
    bin("mpjboot", "machines").runSuccessfully();
    bin("mpjhalt", "machines").runSuccessfully();
    for (String name : List.of("mpjrun.bat", "mpjboot.bat", "mpjhalt.bat")) {
      assertThat(Files.readString(HOME.resolve("bin").resolve(name))).matches("(.*\r\n)+");
    }
  }

  /** A script that prints its arguments replaces {@code java}, so that no port is bound. */
  @Test
  void eachJvmGetsItsOwnDebugPort(@TempDir Path directory) throws IOException {
    Path java = Files.writeString(directory.resolve("java"), "#!/bin/sh\necho \"$@\"\n");
    assertThat(java.toFile().setExecutable(true)).isTrue();
    String agent = "-agentlib:jdwp=transport=dt_socket,server=y,address=";
    assertThat(
            bin("mpirun", "-np", 3, "--ranks-per-jvm", 2, java, agent + 5005, "A")
                .runSuccessfully()
                .out())
        .containsOnlyOnce(agent + 5005)
        .containsOnlyOnce(agent + 5007);
  }

  private static Command createStarterCommand(Object... arguments) {
    return Command.of(JAVA, "-jar", STARTER, arguments).env("MPJ_HOME", null).in(classes);
  }

  private static Command createCommand(String scenario) {
    return mpirun("--api", "mpj", "-np", 2, "java", "-cp", classes, "MpjCompatibility", scenario);
  }
}
