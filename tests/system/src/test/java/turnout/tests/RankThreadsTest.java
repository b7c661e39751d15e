package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.bin;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mca;
import static turnout.tests.Turnout.mpirun;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;
import turnout.testbed.Network;
import turnout.testbed.RunningProcess;
import turnout.transport.Component;

/** Ranks that are threads of one JVM behave as processes do. */
@Tag("slow")
class RankThreadsTest {
  @TempDir Path directory;

  /** Three ranks in one JVM, under mpirun or else with no launcher. */
  private static Command createJob(String launcher, Object... arguments) {
    return launcher.equals("java")
        ? PortabilityTest.createPlainJob(
            Turnout.HOME, List.of("-Dturnout.np=3"), RankThreadsProgram.class, arguments)
        : mpirun(
                "-np",
                3,
                "--ranks-per-jvm",
                "all",
                List.of(launcher.split(" ")).subList(1, launcher.split(" ").length))
            .with(java(RankThreadsProgram.class, arguments));
  }

  @ParameterizedTest
  @CsvSource({"java, 0", "mpirun, 0", "mpirun --tag-output --stdin 2, 2"})
  void streamsBelongToTheirRanks(String launcher, int inputRank) {
    CommandResult result;
    try (RunningProcess job = createJob(launcher, "output").start()) {
      result = job.writeLine("text").endInput().awaitExit().assertSuccess();
    }
    boolean isTagged = launcher.contains("--tag-output");
    // Removes a tag only if it names the rank with which the line starts.
    String tag = "(?m)^\\[\\d+,(\\d)]<std(?:out|err)>: (?=\\1 )";
    List<String> lines = result.out().replaceAll(tag, "").lines().toList();
    assertThat(result.lines()).allMatch(line -> line.startsWith("[") == isTagged);
    int lineCount = 0;
    for (int rank = 0; rank < 3; rank++) {
      List<String> expected = new ArrayList<>(List.of(rank == inputRank ? "input text" : "input "));
      IntStream.range(0, RankThreadsProgram.LINE_COUNT).forEach(i -> expected.add("line " + i));
      expected.add("long " + "x".repeat(RankThreadsProgram.LONG_LINE_LENGTH));
      expected.addAll(List.of("platform", "virtual", "pool", "method reference", "after main"));
      String prefix = rank + " ";
      assertThat(
              lines.stream().filter(line -> line.startsWith(prefix)).map(line -> line.substring(2)))
          .containsExactlyElementsOf(expected);
      lineCount += expected.size();
    }
    assertThat(lines).hasSize(lineCount);
    assertThat(result.err().replaceAll(tag, "").lines())
        .containsExactlyInAnyOrder("0 error", "1 error", "2 error");
  }

  @Test
  void binaryOutputIsUnchanged() {
    Path file = directory.resolve("output");
    createJob("mpirun --output raw", "binary")
        .under("sh", "-c", "exec \"$@\" >\"$0\"", file)
        .runSuccessfully();
    assertThat(file).hasBinaryContent(RankThreadsProgram.createBinaryOutput());
  }

  @ParameterizedTest
  @CsvSource({"mpirun, 0, false", "java, 0, true", "mpirun, 5, true"})
  void exitEndsOnlyTheCallingRank(String launcher, int status, boolean resetsLogging) {
    CommandResult result = createJob(launcher, "exit", status, resetsLogging).run();
    assertThat(result.status()).as("%s", result).isEqualTo(status);
    if (status == 0) {
      assertThat(result.lines()).containsExactlyInAnyOrder("1 continued", "2 continued");
      assertThat(result.err()).isEmpty();
    } else {
      assertThat(result.err()).containsPattern("Rank 1 on .* exited with status " + status);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mpirun, status, 2, 7, Rank 2 on .* exited with status 7",
    "java, status, 0, 7, Rank 0 on .* exited with status 7",
    "mpirun, return, 1, 1, Rank 1 .* without calling MPI.Finalize",
    "mpirun, throw, 1, 1, Rank 1 on .* threw .*injected failure",
    "java, throw, 0, 1, Rank 0 on .* threw .*injected failure",
    "mpirun --timeout 10 --get-stack-traces, hang, 1, 110, (?s)main-1.*RankThreadsProgram"
  })
  void failureOfOneRankEndsTheJob(
      String launcher, String fault, int rank, int status, String pattern) {
    CommandResult result = createJob(launcher, fault, rank).run();
    assertThat(result.status()).as("%s", result).isEqualTo(status);
    assertThat(result.out() + result.err()).containsPattern(pattern);
  }

  @Test
  void signalEndsTheJvmAfterRank0HasExited() {
    try (RunningProcess job = createJob("java", "exit", -1, false).start()) {
      job.awaitLines("continued", 2);
      job.signal("TERM", job.pid());
      assertThat(job.awaitExit().status()).isEqualTo(143);
    }
  }

  @Test
  void secondLoadOfAJniLibraryNamesTheRemedy() {
    Path library = Path.of(System.getProperty("java.home"), "lib", System.mapLibraryName("prefs"));
    assertThat(createJob("mpirun", "jni", library).run().assertFailure().err())
        .contains("UnsatisfiedLinkError", "--ranks-per-jvm 1");
  }

  @Test
  void mpjObjectsAreCopiedIntoTheReceiversClasses() {
    Turnout.compile("mpj", directory, Turnout.getResource("bindings/MpjThreads.java"));
    List<String> lines =
        bin("mpjrun.sh", "-np", 3, "-cp", directory, "MpjThreads", "a b", "c")
            .runSuccessfully()
            .lines();
    String suffix = ", a b|c, in process " + lines.getFirst().replaceFirst(".* ", "");
    assertThat(lines)
        .containsExactlyInAnyOrder(
            "0 got 2 from 2" + suffix, "1 got 0 from 0" + suffix, "2 got 1 from 1" + suffix);
  }

  /** Each host has one JVM of two ranks and one of a single rank. */
  @Test
  void routesUseJvmThenSmThenTcp() {
    List<String> expected = new ArrayList<>();
    for (int rank = 0; rank < 6; rank++) {
      for (int peer = 0; peer < 6; peer++) {
        String local = rank % 3 < 2 && peer % 3 < 2 ? "jvm" : "sm";
        if (peer != rank) {
          expected.add(rank + " " + peer + " " + (rank / 3 == peer / 3 ? local : "tcp"));
        }
      }
    }
    try (Network network = Network.of(2)) {
      assertThat(
              Turnout.mpirunOn(
                      network, 3, "--ranks-per-jvm", 2, java(RankThreadsProgram.class, "routes"))
                  .runSuccessfully()
                  .lines())
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void changesApplyToSingleRanksExceptForFelixCommands() throws IOException {
    try (AttachedJob job = AttachedJob.start(mpirun("-np", 3, "--ranks-per-jvm", "all"))) {
      assertSendingBtls(job, "jvm", "jvm", "jvm");
      job.control().on(1).unload("jvm");
      assertSendingBtls(job, "sm", "sm", "jvm");
      job.control().on(1).load("jvm");
      job.control().on(0).prioritize("tcp", 90);
      assertSendingBtls(job, "tcp", "jvm", "jvm");
      job.control().on(0).prioritize("tcp", 20);

      job.control()
          .on(1)
          .update(
              Bundles.copyTcpWithHeaders(
                  directory.resolve("btl.tcp.jar"), Map.of("Bundle-Version", "7.0.0")));
      assertThat(job.control().list())
          .filteredOn(component -> component.version().equals("7.0.0"))
          .map(Component::rank)
          .containsExactly(1);

      job.control().on(2).set("btl_jvm_eager_limit", "4096");
      String setting = "btl_jvm_eager_limit<Integer> = 4096";
      assertThat(runShell(job, 2, "scr:info btl.jvm", "unload jvm")).contains(setting);
      assertSendingBtls(job, "jvm", "jvm", "sm");
      assertThat(runShell(job, 0, "scr:info btl.jvm", "felix:stop btl.jvm"))
          .contains("btl_jvm_eager_limit")
          .doesNotContain(setting);
      assertSendingBtls(job, "sm", "sm", "sm");
      assertThat(job.control().list())
          .filteredOn(component -> component.name().equals("btl.jvm"))
          .hasSize(3)
          .allMatch(component -> component.state() == Component.State.UNLOADED);
      job.traffic().finish();
    }
  }

  /** The example's component has a plain reference to Rte, and routes by its rank's host. */
  @Test
  void usersBtlWorksUnchanged() throws IOException {
    try (Network network = Network.of(2)) {
      Path torus =
          Files.writeString(
              directory.resolve("ring.txt"),
              "torus 2\n%s 0\n%s 1\n"
                  .formatted(network.getHost(0).getName(), network.getHost(1).getName()));
      Path jar = Turnout.CHECKOUT.resolve("examples/btl.torus/target/btl.torus-0.1.0.jar");
      assertThat(
              Turnout.mpirunOn(
                      network, 2, "--ranks-per-jvm", "all", mca("mca_base_component_path", jar))
                  .with(mca("btl_torus_file", torus), java(RankThreadsProgram.class, "routes"))
                  .runSuccessfully()
                  .lines())
          .hasSize(12)
          .contains("0 1 jvm", "0 2 torus", "0 3 torus", "1 2 torus", "3 1 torus", "3 2 jvm");
    }
  }

  private static void assertSendingBtls(
      AttachedJob job, String from0To1, String from1To0, String from2To0) {
    assertThat(job.findSendingBtls(0, 1)).containsExactly(from0To1);
    assertThat(job.findSendingBtls(1, 0)).containsExactly(from1To0);
    assertThat(job.findSendingBtls(2, 0)).containsExactly(from2To0);
  }

  private static String runShell(AttachedJob job, int rank, String... lines) {
    return Turnout.turnout(
            "shell", "--job", job.traffic().getProcess().pid(), "--rank", rank, lines)
        .runSuccessfully()
        .out();
  }
}
