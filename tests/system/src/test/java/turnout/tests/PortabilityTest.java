package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;
import turnout.testbed.Prerequisites;

/** A job whose ranks are threads of one JVM needs only the JDK, and prints no warning. */
@Tag("slow")
class PortabilityTest {
  private static final Path JDK = Path.of(System.getProperty("java.home"));
  private static final String DENY = "--illegal-native-access=deny";

  @TempDir Path directory;

  /** A {@code java} command with the Open MPI API of the installation in {@code home}. */
  static Command createPlainJob(
      Path home, List<String> options, Class<?> main, Object... arguments) {
    List<String> words = new ArrayList<>(Turnout.java(main, arguments));
    int classPathIndex = words.indexOf("-cp") + 1;
    words.set(
        classPathIndex,
        home.resolve("lib/mpi.jar") + File.pathSeparator + words.get(classPathIndex));
    return Command.of(JDK.resolve("bin/java"), options, words.subList(1, words.size()));
  }

  @Test
  void defaultOptionsAndAnInstallationPathThatUrlsEscape() {
    Path home = directory.resolve("Program Files #1 100% a+b");
    Command.of("cp", "-R", Turnout.HOME, home).runSuccessfully();
    assertPasses(createJob(home));
  }

  /** With the name of a real system, Netty would make that system's native calls, and crash. */
  @Test
  void anotherOperatingSystemWithNativeAccess() {
    assertPasses(createJob(Turnout.HOME, "-Dos.name=Other", "--enable-native-access=ALL-UNNAMED"));
  }

  @Test
  void noNativeAccessProcOrRandomDevice() {
    Prerequisites.requireRoot();
    Path unshare = Prerequisites.requireProgram("unshare", "util-linux");
    Prerequisites.require(Command.of(unshare, "--mount", "true").run().status() == 0, "namespaces");
    // Without /proc, the dynamic linker cannot find the JDK's libraries relative to the executable.
    String script =
        """
        for directory in /proc /sys /dev; do mount -t tmpfs none $directory; done
        PATH= LD_LIBRARY_PATH="$0" exec "$@"
        """;
    assertPasses(
        createJob(Turnout.HOME, DENY)
            .under(
                unshare,
                "--mount",
                "--propagation",
                "private",
                "/bin/sh",
                "-ec",
                script,
                JDK.resolve("lib"))
            .env("PATH", "/usr/bin:/bin"));
  }

  /** mpirun cannot add its JVM options to a command that a wrapper starts. */
  @Test
  void processesWithoutNativeAccessUseTcp() {
    Command java = createPlainJob(Turnout.HOME, List.of(DENY), RankThreadsProgram.class, "routes");
    CommandResult result = Turnout.bin("mpirun", "-np", 2, "env", java).runSuccessfully();
    assertThat(result.lines()).containsExactlyInAnyOrder("0 1 tcp", "1 0 tcp");
    assertThat(result.err()).isEmpty();
  }

  private Command createJob(Path home, String... options) {
    List<String> all = new ArrayList<>(List.of(options));
    all.add("-Dturnout.np=2");
    return createPlainJob(
            home, all, PortabilityProgram.class, directory, home.resolve("bundle/btl.tcp.jar"))
        .env("PATH", "");
  }

  private static void assertPasses(Command job) {
    CommandResult result = job.runSuccessfully();
    assertThat(result.err()).isEmpty();
    assertThat(result.lines())
        .containsExactlyInAnyOrder(
            "0 passed on jvm", "1 passed on jvm", "0 passed on tcp", "1 passed on tcp");
  }
}
