package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.HOME;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import turnout.junit.MpiTest;
import turnout.mca.BundleCatalog;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;

/** Runs programs from Maven's jars, a merged jar, a source file and the module path. */
@Tag("slow")
class WithoutLauncherTest {
  private static final String FOUR_RANKS = "-Dturnout.np=4";
  private static final String FOUR_RANKS_OUTPUT = "sum 4, tcp true";

  @TempDir private static Path directory;

  /** The dependencies of both APIs, copied out of the installation. */
  private static final List<Path> DEPENDENCIES = new ArrayList<>();

  @BeforeAll
  static void compilePrograms() throws IOException {
    List<Path> jars = new ArrayList<>(List.of(HOME.resolve("lib/boot.jar")));
    for (String name : List.of("bundle", "bundle/lib", "lib")) {
      for (Path jar : BundleCatalog.listJars(HOME.resolve(name))) {
        if (name.equals("bundle")
            || jar.getFileName().toString().matches("netty.*|org(?!.*gogo).*")) {
          jars.add(jar);
        }
      }
    }
    for (Path jar : jars) {
      DEPENDENCIES.add(Files.copy(jar, directory.resolve("copy-" + jar.getFileName())));
    }
    for (String api : List.of("mpi", "mpj")) {
      Files.copy(HOME.resolve("lib/" + api + ".jar"), directory.resolve(api + ".jar"));
      Turnout.compile(
          api,
          directory.resolve(api),
          Turnout.getResource("standalone/module-info.java"),
          Turnout.getResource("standalone/" + api + "/app/Main.java"));
    }
  }

  @Test
  void runsFromAClassPath() {
    assertOutput(java(FOUR_RANKS, "-cp", getPath("mpi"), "app.Main", "run"), FOUR_RANKS_OUTPUT);
    assertOutput(java(FOUR_RANKS, "-cp", getPath("mpj"), "app.Main", "two words"), "sum 4");
  }

  @Test
  void failureOfOneRankEndsTheJob() {
    CommandResult thrown = java(FOUR_RANKS, "-cp", getPath("mpi"), "app.Main", "throw").run();
    assertThat(thrown.status()).as("%s", thrown).isOne();
    assertThat(thrown.err()).contains("on purpose").doesNotContain("Finalize");
    CommandResult exited = java(FOUR_RANKS, "-cp", getPath("mpi"), "app.Main", "exit").run();
    assertThat(exited.status()).as("%s", exited).isEqualTo(7);
  }

  @Test
  void runsFromAMergedJar() throws IOException {
    Path jar = mergeJars();
    Path bundle =
        BundleCatalog.listJars(Turnout.CHECKOUT.resolve("examples/sched.least/target")).getFirst();
    String classPath = jar + File.pathSeparator + directory.resolve("mpi");

    assertOutput(java(FOUR_RANKS, "-cp", classPath, "app.Main", bundle), FOUR_RANKS_OUTPUT);
    assertOutput(java("-cp", classPath, "app.Main", "run"), "sum 1, tcp true");
  }

  @Test
  void runsFromASourceFile() {
    Path source = Turnout.getResource("standalone/mpj/app/Main.java");
    assertOutput(
        java(FOUR_RANKS, "-cp", HOME.resolve("lib/mpj.jar"), source, "two words"), "sum 4");
  }

  @Test
  void runsFromTheModulePath() {
    String module = "app/app.Main";
    assertOutput(
        java(
            FOUR_RANKS, "-p", getPath("mpi"), "--add-modules=ALL-MODULE-PATH", "-m", module, "run"),
        FOUR_RANKS_OUTPUT);
    String modulePath = HOME.resolve("lib/mpj.jar") + File.pathSeparator + directory.resolve("mpj");
    assertOutput(
        java("-p", modulePath, "-cp", HOME.resolve("lib/boot.jar"), "-m", module, "two words"),
        "sum 1");
    for (String ranksPerJvm : List.of("1", "all")) {
      assertOutput(
          Turnout.bin("mpirun", "-np", 2, "--ranks-per-jvm", ranksPerJvm)
              .with("java", "-p", directory.resolve("mpi"), "-m", module, "run"),
          "sum 2, tcp true");
    }
  }

  @Test
  void mpiTestUsesThreadsWithoutAnInstallation() {
    String home = System.setProperty("turnout.home", "");
    // The examples on this class path are components, which would start.
    String classPath = System.getProperty("java.class.path");
    System.setProperty(
        "java.class.path",
        Stream.of(classPath.split(File.pathSeparator))
            .filter(entry -> !Path.of(entry).startsWith(Turnout.CHECKOUT.resolve("examples")))
            .collect(Collectors.joining(File.pathSeparator)));
    Map<String, TestExecutionResult> results;
    try {
      results = Suites.run(Map.of(), List.of(Threads.class, NeedsMpirun.class));
    } finally {
      System.setProperty("turnout.home", home);
      System.setProperty("java.class.path", classPath);
    }

    assertThat(results.get("Threads.oneRankFails()").getThrowable().orElseThrow())
        .hasMessageContainingAll("Rank 1", "on purpose");
    assertThat(results.get("Threads.ranksShareAJvm()").getStatus())
        .as("%s", results)
        .isEqualTo(Status.SUCCESSFUL);
    assertThat(results.get("NeedsMpirun.ranksShareAJvm()").getThrowable().orElseThrow())
        .hasMessageContainingAll("--bind-to", "TURNOUT_HOME");
  }

  /** Nested, so that only the test above runs it. */
  @MpiTest(options = {"--mca", "btl", "self,tcp"})
  static class Threads {
    @Test
    void oneRankFails() throws MPIException {
      assertThat(MPI.COMM_WORLD.getRank()).as("on purpose").isZero();
      MPI.COMM_WORLD.barrier();
    }

    @Test
    void ranksShareAJvm() throws MPIException {
      long[] pid = {ProcessHandle.current().pid()};
      MPI.COMM_WORLD.bcast(pid, 1, MPI.LONG, 0);
      assertThat(pid[0]).isEqualTo(ProcessHandle.current().pid());
      assertThat(MPI.transports().routes().toString()).contains("tcp");
    }
  }

  @MpiTest(options = {"--bind-to", "core"})
  static class NeedsMpirun extends Threads {}

  private static Command java(Object... arguments) {
    return Command.of(Path.of(System.getProperty("java.home"), "bin", "java"))
        .with("-XX:TieredStopAtLevel=1", arguments);
  }

  private static void assertOutput(Command command, String expected) {
    CommandResult result = command.runSuccessfully();
    assertThat(result.lines()).as("%s", result).containsExactly(expected);
    assertThat(result.err()).as("%s", result).isEmpty();
  }

  /** The program, its API and their dependencies. */
  private static String getPath(String api) {
    return Stream.concat(
            Stream.of(directory.resolve(api), directory.resolve(api + ".jar")),
            DEPENDENCIES.stream())
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Like maven-shade-plugin, keeps the first entry of each name and no dependency's manifest. */
  private static Path mergeJars() throws IOException {
    Path merged = directory.resolve("merged.jar");
    Set<String> names = new HashSet<>(Set.of("META-INF/MANIFEST.MF", "module-info.class"));
    List<Path> jars = new ArrayList<>(DEPENDENCIES);
    jars.add(directory.resolve("mpi.jar"));
    try (var out = new ZipOutputStream(Files.newOutputStream(merged))) {
      out.setLevel(0);
      for (Path jar : jars) {
        try (var in = new ZipInputStream(Files.newInputStream(jar))) {
          for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
            if (names.add(entry.getName())) {
              out.putNextEntry(new ZipEntry(entry.getName()));
              in.transferTo(out);
            }
          }
        }
      }
    }
    return merged;
  }
}
