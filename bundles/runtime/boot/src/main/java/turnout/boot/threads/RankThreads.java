package turnout.boot.threads;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.boot.RankHost;
import turnout.rte.job.RankStreamCodec;
import turnout.rte.rank.RankIdentity;
import turnout.rte.wire.SessionDirectory;

/**
 * Starts ranks as threads of this JVM: as the main class that a launcher puts before the program's,
 * or from {@code MPI.Init} if the system property {@link #SIZE} is set.
 */
public final class RankThreads {
  /** The size of a job that runs entirely in this JVM. */
  public static final String SIZE = "turnout.np";

  /** Instead of {@link #SIZE}, under mpirun: this JVM's ranks, separated by commas. */
  public static final String RANKS = "turnout.ranks";

  /** Under mpirun: the rank that reads standard input, if it is in this JVM. */
  public static final String INPUT_RANK = "turnout.input.rank";

  /** If true, each rank first gets the three arguments that MPJ Express gives it. */
  public static final String MPJ_ARGUMENTS = "turnout.mpj.arguments";

  /** If true, the first argument of {@link #main} is the value of java's option {@code -m}. */
  public static final String MAIN_MODULE = "turnout.main.module";

  /** The most ranks of one JVM. Each needs about four threads and four file descriptors. */
  public static final int MAX_RANKS = 1024;

  /** A launcher's class path starts with boot.jar and the API's jar. */
  private static final int LAUNCHER_JARS = 2;

  private RankThreads() {}

  /** Takes the program's main class, or {@code MODULE[/CLASS]}, and then its arguments. */
  public static void main(String[] arguments) {
    ParentMonitor.startIfRequested();
    boolean isModule = Boolean.getBoolean(MAIN_MODULE);
    String mainClass = isModule ? MainMethod.findInModule(arguments[0]) : arguments[0];
    MainMethod main = new MainMethod(mainClass, List.of(arguments).subList(1, arguments.length));
    // The program sees its own command line, as it would in a JVM of its own.
    System.setProperty("sun.java.command", String.join(" ", arguments));
    var classes = new ProgramClasses(ClassLoader.getSystemClassLoader(), isModule, LAUNCHER_JARS);
    try {
      if (System.getProperty(RANKS) != null) {
        runUnderMpirun(classes, main);
      } else {
        InProcessLauncher launcher = new InProcessLauncher(parseSize());
        SharedJvm jvm = startJob(launcher, main);
        startRanks(jvm.ranks, jvm.ranks.size(), classes, main);
        jvm.awaitRanks();
        if (launcher.finish()) {
          JvmExit.begin(0);
        }
      }
    } catch (IOException | TurnoutException e) {
      System.err.println("turnout: " + e.getMessage());
      JvmExit.begin(1);
    }
  }

  /**
   * Returns the rank that {@code api} belongs to, or null if that is a process. If {@link #SIZE} is
   * set and no launcher is involved, the calling program becomes rank 0, and the other ranks start
   * from its main method.
   *
   * @param api the caller's class {@code mpi.MPI}
   * @param arguments those of {@code MPI.Init}
   */
  public static @Nullable RankHost findRank(Class<?> api, String @Nullable [] arguments) {
    RankHost host = RankHost.find(api.getClassLoader());
    if (host != null
        || System.getProperty(SIZE) == null
        || System.getenv(SessionDirectory.VARIABLE) != null) {
      return host;
    }
    int size = parseSize();
    RunningProgram program = RunningProgram.find(arguments);
    CallerJob job = new CallerJob();
    try {
      InProcessLauncher launcher = new InProcessLauncher(size);
      SharedJvm jvm = startJob(launcher, program.main());
      RankThread first = jvm.ranks.getFirst();
      jvm.setDefaultRank(first);
      job.supervise(launcher, jvm, getOuterGroup());
      startRanks(jvm.ranks.subList(1, size), size, program.classes(), program.main());
      return first;
    } catch (IOException e) {
      throw new TurnoutException(ErrorClass.IO, "Cannot start the ranks: " + e.getMessage(), e);
    }
  }

  private static void runUnderMpirun(ProgramClasses classes, MainMethod main) {
    List<Integer> ranks = new ArrayList<>();
    for (String rank : System.getProperty(RANKS).split(",", -1)) {
      ranks.add(Integer.valueOf(rank));
    }
    var encoder =
        new RankStreamCodec.Encoder(
            new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
    SharedJvm jvm = new SharedJvm(ranks, System.getenv(), encoder);
    jvm.redirect(Integer.getInteger(INPUT_RANK, -1));
    startRanks(jvm.ranks, Integer.parseInt(System.getenv(RankIdentity.SIZE)), classes, main);
    jvm.awaitRanks();
    JvmExit.begin(0);
  }

  private static SharedJvm startJob(InProcessLauncher launcher, MainMethod main)
      throws IOException {
    List<Integer> ranks = new ArrayList<>();
    for (int size = parseSize(); ranks.size() < size; ) {
      ranks.add(ranks.size());
    }
    SharedJvm jvm = new SharedJvm(ranks, launcher.getEnvironment(), launcher);
    launcher.listen(System.getProperty("sun.java.command", main.className()));
    jvm.redirect(0);
    return jvm;
  }

  private static void startRanks(
      List<RankThread> ranks, int size, ProgramClasses classes, MainMethod main) {

    for (RankThread rank : ranks) {
      List<String> arguments = new ArrayList<>();
      if (Boolean.getBoolean(MPJ_ARGUMENTS)) {
        arguments.addAll(List.of(Integer.toString(rank.rank), Integer.toString(size), "smpdev"));
      }
      arguments.addAll(main.arguments());
      rank.start(getOuterGroup(), classes, new MainMethod(main.className(), arguments));
    }
  }

  /** Returns a group outside the caller's, whose threads may be those of rank 0. */
  private static ThreadGroup getOuterGroup() {
    ThreadGroup current = Thread.currentThread().getThreadGroup();
    return Objects.requireNonNullElse(current.getParent(), current);
  }

  private static int parseSize() {
    String text = System.getProperty(SIZE, "");
    try {
      int size = Integer.parseInt(text.strip());
      if (size >= 1 && size <= MAX_RANKS) {
        return size;
      }
    } catch (NumberFormatException _) {
      // Reported below.
    }
    throw new TurnoutException(
        ErrorClass.ARG,
        "The number of ranks (%s) must be from 1 to %d in one JVM, not '%s'."
            .formatted(SIZE, MAX_RANKS, text));
  }
}
