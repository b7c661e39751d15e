package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.CHECKOUT;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mca;
import static turnout.tests.Turnout.mpirun;
import static turnout.tests.Turnout.turnout;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;

/** Tests MCA parameters in mpirun, in a rank and in {@code turnout info}. */
@Tag("slow")
class ParametersTest {
  private static final List<String> ONE_ROUND = java(TrafficProgram.class, 1024, 1);

  @TempDir Path directory;

  @Test
  void misspelledNameWarnsOnceAndEachValueShowsItsSource() throws IOException {
    Path file = Files.createDirectory(directory.resolve(".openmpi")).resolve("mca-params.conf");
    Files.writeString(file, "btl_tcp_priority = 7\nbtl_sm_eager_limit = 1k\n");
    Path tune = Files.writeString(directory.resolve("tune"), "--mca btl_vader_eager_limit 2k");
    CommandResult result =
        mpirun(
                "-np",
                2,
                "--tune",
                tune,
                mca("btl_tcp_eagre_limit", 1),
                mca("mpi_show_mca_params", "all"),
                ONE_ROUND)
            .env("HOME", directory)
            .env("TURNOUT_CACHE", "off")
            .env("OMPI_MCA_btl_self_priority", 99)
            .runSuccessfully();
    assertThat(result.err())
        .containsOnlyOnce("The nearest name is btl_tcp_eager_limit")
        .containsOnlyOnce("btl_tcp_priority=7 (" + file + ":1)")
        .contains(
            "btl_sm_eager_limit=2k (" + tune + ":1)",
            "btl_self_priority=99 (environment)",
            "mpi_show_mca_params=all (command line)",
            "btl_sm_priority=80 (default)");
  }

  @Test
  void invalidValueOrBtlNameFailsBeforeLaunch() {
    assertThat(mpirun("-np", 2, mca("btl", "self,tpc"), ONE_ROUND).run().assertFailure().err())
        .containsOnlyOnce("The nearest name is tcp");
    assertThat(
            mpirun("-np", 2, mca("btl_tcp_eager_limit", "1x"), ONE_ROUND)
                .run()
                .assertFailure()
                .err())
        .containsOnlyOnce("btl_tcp_eager_limit=1x (command line) has a bad value");
  }

  @Test
  void aComponentThatCannotStartFailsInitWithItsReason() throws IOException {
    Path jar =
        Bundles.of(directory.resolve("faulty.jar"), "btl.faulty", Bundles.RankZeroOnlyBtl.class);
    assertThat(
            mpirun("-np", 2, mca("mca_base_component_path", jar), ONE_ROUND)
                .run()
                .assertFailure()
                .err())
        .contains("btl.faulty cannot start", "injected activation failure");
  }

  @Test
  void sendToSelfWorksWithoutSelfInTheBtlList() {
    assertThat(mpirun("-np", 1, mca("btl", "tcp"), ONE_ROUND).runSuccessfully().err()).isEmpty();
  }

  @Test
  void eachPairSelectsACommonBtlIncludingUserBundles() throws IOException {
    Bundles.createUserBtl(directory.resolve("mine.jar"), "1.0.0");
    List<String> verbose = mca("btl_base_verbose", 1);
    List<String> componentPath = mca("mca_base_component_path", directory);
    CommandResult result =
        mpirun(verbose, "-np", 1, ONE_ROUND)
            .with(":", "-np", 1, mca("btl", "^sm"), componentPath, ONE_ROUND)
            .with(":", "-np", 1, componentPath, ONE_ROUND)
            .runSuccessfully();
    assertThat(result.err())
        .contains(
            "[rank 1] btl.sm: left out by btl=^sm (command line)",
            "[rank 0] to rank 1 by btl.tcp: active",
            "[rank 0] to rank 2 by btl.sm: active",
            "[rank 1] to rank 2 by btl.mine: active");
  }

  /** Other bundles extend its classes, so they must not link to the class path's copies. */
  @Test
  void coreBundleCanBeReplaced() throws IOException {
    Path replacementJar =
        Files.copy(Turnout.getBundleJar("coll.base"), directory.resolve("own.jar"));
    CommandResult result =
        mpirun(
                "-np",
                2,
                mca("mca_base_component_path", replacementJar),
                java(ComponentSourcesProgram.class))
            .runSuccessfully();
    assertThat(result.lines()).contains("coll.base " + replacementJar);
    assertThat(result.err()).isEmpty();
  }

  /** Runs a collective, and prints the source of each component. */
  public static final class ComponentSourcesProgram {
    public static void main(String[] arguments) throws MPIException {
      MPI.Init(arguments);
      MPI.COMM_WORLD.barrier();
      MPI.transports().list().forEach(c -> System.out.println(c.name() + " " + c.source()));
      MPI.COMM_WORLD.barrier();
      MPI.Finalize();
    }
  }

  @Test
  void unreachablePeerErrorNamesRanksAndBtls() {
    CommandResult result =
        mpirun(mca("bml_r2_connect_timeout", 1), "-np", 1, ONE_ROUND)
            .with(":", "-np", 1, mca("btl", "self"), ONE_ROUND)
            .run();
    assertThat(result.assertFailure().err()).contains("rank 0 on", "rank 1 on", "sm: ");
  }

  @Test
  void withoutAnInstallationTheBundlesOnTheClassPathRun() throws IOException {
    List<String> command = new ArrayList<>(ONE_ROUND);
    try (Stream<Path> files = Files.walk(HOME)) {
      List<Path> jars =
          files.filter(f -> f.toString().endsWith(".jar") && !f.endsWith("mpj.jar")).toList();
      for (Path jar : jars) {
        Files.copy(jar, directory.resolve(jar.getFileName()));
      }
      String classPath =
          jars.stream()
              .map(jar -> File.pathSeparator + directory.resolve(jar.getFileName()))
              .collect(Collectors.joining());
      int index = command.indexOf("-cp") + 1;
      command.set(index, command.get(index) + classPath);
    }
    command.set(0, System.getProperty("java.home") + "/bin/java");
    CommandResult result =
        Command.of(command)
            .env("OMPI_MCA_btl_base_verbose", 1)
            .env("OMPI_MCA_btl_tcp_prioirty", 1)
            .runSuccessfully();
    assertThat(result.err()).contains("btl.tcp: started", "nearest name is btl_tcp_priority");
  }

  @Test
  void infoTakesTheOptionsOfOmpiInfo() {
    CommandResult info =
        turnout("info", "--param", "btl", "tcp", "--level", 9, "--parsable")
            .env("OMPI_MCA_btl_tcp_priority", 30)
            .runSuccessfully();
    assertThat(info.lines())
        .contains(
            "mca:btl:tcp:param:btl_tcp_priority:value:30",
            "mca:btl:tcp:param:btl_tcp_priority:source:environment")
        .allMatch(line -> line.startsWith("mca:btl:tcp:"));
    assertThat(turnout("info").runSuccessfully().out())
        .contains("MCA btl: sm (v0.1.0, priority 80)");
  }

  @Test
  void theReferencePageIsCurrent() {
    assertThat(CHECKOUT.resolve("docs/parameters.md"))
        .as("the output of `turnout info --markdown`")
        .hasContent(turnout("info", "--markdown").runSuccessfully().out());
  }
}
