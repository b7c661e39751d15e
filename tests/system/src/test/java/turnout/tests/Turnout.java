package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;
import turnout.testbed.Network;
import turnout.testbed.RunningProcess;

/** Creates commands of the built installation, which run with the tests' JDK. */
public final class Turnout {
  public static final Path CHECKOUT = Path.of(System.getProperty("turnout.checkout"));
  public static final Path HOME = CHECKOUT.resolve("launcher/target/turnout");

  /** For every job, as for those of {@code @MpiTest}: the build's second run asks for threads. */
  private static final List<String> EXTRA_OPTIONS =
      Stream.of(System.getProperty("turnout.junit.options", "").split(" "))
          .filter(option -> !option.isEmpty())
          .toList();

  /** Without the cache, a job would leave the process that creates it, which tests would find. */
  private static final class CacheCreation {
    static final CommandResult RESULT = turnout("cache").run();
  }

  private Turnout() {}

  /** A command from the installation's {@code bin}. */
  public static Command bin(String name, Object... arguments) {
    return Command.of(HOME.resolve("bin").resolve(name))
        .with(arguments)
        .env("JAVA_HOME", System.getProperty("java.home"));
  }

  /** For example {@code mpirun("-np", 4, mca("btl", "self,tcp"), java(Ring.class, "7"))}. */
  public static Command mpirun(Object... arguments) {
    var _ = CacheCreation.RESULT;
    return bin("mpirun", EXTRA_OPTIONS, arguments);
  }

  /** An mpirun on the network's first host that starts {@code ranksPerHost} ranks on each host. */
  public static Command mpirunOn(Network network, int ranksPerHost, Object... arguments) {
    Command command =
        mpirun(
                "-np",
                ranksPerHost * network.getHosts().size(),
                "--host",
                network.formatHostList(ranksPerHost))
            .with(mca("plm_rsh_agent", network.getAgent()))
            .with(arguments);
    return network.getHost(0).enter(command);
  }

  public static Command turnout(Object... arguments) {
    return bin("turnout", arguments);
  }

  /** {@code turnout ctl} on the job of this mpirun. */
  public static Command ctl(RunningProcess mpirun, Object... arguments) {
    return turnout("ctl", "--job", mpirun.pid()).with(arguments);
  }

  /** Returns the arguments that set an MCA parameter. */
  public static List<String> mca(String name, Object value) {
    return List.of("--mca", name, value.toString());
  }

  /** Returns the command line of a rank that runs {@code main}, with AssertJ and the testbed. */
  public static List<String> java(Class<?> main, Object... arguments) {
    String classPath =
        getCodeLocation(main)
            + File.pathSeparator
            + getCodeLocation(Assertions.class)
            + File.pathSeparator
            + getCodeLocation(Command.class);
    return Command.of("java", "-ea", "-cp", classPath, main.getName())
        .with(arguments)
        .getArguments();
  }

  /** The installed jar of a bundle, such as {@code btl.tcp}. */
  public static Path getBundleJar(String name) {
    return HOME.resolve("bundle").resolve(name + ".jar");
  }

  /** Returns a file or directory in the test resources. */
  public static Path getResource(String name) {
    Path path = CHECKOUT.resolve("tests/system/src/test/resources").resolve(name);
    assertThat(path).exists();
    return path;
  }

  /**
   * Compiles programs into {@code classes}, against the API {@code mpi} or {@code mpj}. Programs
   * for {@code mpj} are resources, since one class path cannot hold both APIs.
   */
  public static Path compile(String api, Path classes, Path... sources) {
    bin("mpijavac", api.equals("mpi") ? List.of() : List.of("--api", api), "-d", classes, sources)
        .runSuccessfully();
    return classes;
  }

  static Path getCodeLocation(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new AssertionError(e);
    }
  }
}
