package turnout.tests;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.compile;
import static turnout.tests.Turnout.getResource;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mpirun;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import turnout.testbed.Command;
import turnout.testbed.Polling;
import turnout.testbed.RunningProcess;

@Tag("slow")
class StartupCacheTest {
  @TempDir Path directory;

  /** Prints whether it uses the AOT cache, and the source of its bundles. */
  public static final class Program {
    public static void main(String[] arguments) throws MPIException {
      MPI.Init(arguments);
      boolean isCached =
          System.getProperty("java.vm.info").contains("sharing")
              && ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                  .anyMatch(argument -> argument.startsWith("-XX:AOTCache="));
      System.out.println(isCached + " " + MPI.transports().list().getFirst().source());
      MPI.Finalize();
    }
  }

  private Command createCommand(Object... arguments) {
    return Command.of(arguments)
        .env("JAVA_HOME", System.getProperty("java.home"))
        .env("PATH", directory + File.pathSeparator + System.getenv("PATH"))
        .env("TURNOUT_CACHE", directory.resolve("my cache"));
  }

  private Command createJob(Path home) {
    return createCommand(home.resolve("bin/mpirun"), "-np", 1, java(Program.class));
  }

  private List<Path> findCacheFiles(String name) {
    File[] directories = directory.resolve("my cache").toFile().listFiles();
    return Stream.of(directories)
        .map(cache -> cache.toPath().resolve(name))
        .filter(Files::exists)
        .toList();
  }

  @Test
  void firstJobsCreateTheCacheInTheBackgroundAndChangedJarsInvalidateIt() throws IOException {
    // This nice only logs its call, since a busy host would hardly run a process of low priority.
    String nice =
        "#!/bin/sh\n[ $# -gt 2 ] || exit\necho \"$*\" >> \"$0.log\"\nshift 2\nexec \"$@\"\n";
    assertThat(Files.writeString(directory.resolve("nice"), nice).toFile().setExecutable(true))
        .isTrue();
    Path copy = directory.resolve("a copy");
    Command.of("cp", "-R", HOME, copy).runSuccessfully();
    Path source = getResource("bindings/MpjEntryPoint.java");
    Path classes = compile("mpj", directory.resolve("my classes"), source);
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<Object> starter = List.of(java, "-jar", copy.resolve("lib/starter.jar"), "-np", 1);
    List<Object> program = List.of("-Dp=a b", "-cp", classes, "MpjEntryPoint", "options");
    for (RunningProcess job :
        List.of(createCommand(starter, program).start(), createCommand(starter, program).start())) {
      try (job) {
        assertThat(job.awaitExit().assertSuccess().err()).isEmpty();
      }
    }
    Polling.waitUntil("the cache", () -> !findCacheFiles("launcher.aot").isEmpty());
    assertThat(directory.resolve("nice.log")).content().contains("-n 10");
    assertThat(
            createJob(copy).env("JAVA_TOOL_OPTIONS", "-XX:+UseParallelGC").runSuccessfully().out())
        .startsWith("true " + copy);
    for (Command job :
        List.of(
            createCommand(starter, program),
            createCommand(copy.resolve("bin/mpjrun.sh"), "-np", 1, "-XX:+UseSerialGC", program),
            createCommand(copy.resolve("bin/mpirun"), "--api", "mpj", "-np", 1)
                .with("java", "-Dp=a b", source, "options"))) {
      assertThat(job.runSuccessfully().out()).contains("0 [options] a b", "-XX:AOTCache=");
    }

    try (FileSystem jar = FileSystems.newFileSystem(copy.resolve("bundle/api.jar"))) {
      Files.writeString(jar.getPath("rebuilt"), "");
    }
    // While another process holds the lock, the job starts no creation.
    try (FileChannel lockFile = FileChannel.open(directory.resolve("my cache/lock"), WRITE)) {
      lockFile.lock();
      assertThat(createJob(copy).runSuccessfully().out()).startsWith("false ");
    }
    assertThat(findCacheFiles("log")).hasSize(1);
  }

  @Test
  void unwritableCacheCausesNoWarning() throws IOException {
    Path file = Files.createFile(directory.resolve("file"));
    assertThat(
            mpirun("-np", 1, java(Program.class))
                .env("TURNOUT_CACHE", file)
                .runSuccessfully()
                .err())
        .isEmpty();
  }
}
