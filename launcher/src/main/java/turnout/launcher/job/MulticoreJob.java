package turnout.launcher.job;

import static turnout.launcher.InputParser.newInputError;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import turnout.boot.threads.ParentMonitor;
import turnout.boot.threads.RankThreads;
import turnout.launcher.Installation;
import turnout.rte.wire.SessionDirectory;

/** Runs all ranks of an MPJ Express program in one child JVM. It needs nothing but the JDK. */
public final class MulticoreJob {
  private static final int TERMINATION_TIMEOUT_SECONDS = 5;

  private MulticoreJob() {}

  /**
   * Returns the job's exit status. The job has this process's standard streams, and ends with it.
   *
   * @param command a {@code java} command line
   * @param variables added to this process's environment
   */
  public static int run(
      List<String> command, int size, Path directory, Map<String, String> variables)
      throws IOException {
    if (!Files.isDirectory(directory)) {
      throw newInputError("There is no directory " + directory + ". Create it, or change -wdir.");
    }
    Installation installation = Installation.current();
    ProcessBuilder builder = new ProcessBuilder().directory(directory.toFile()).inheritIO();
    builder.environment().putAll(variables);
    JavaCommand java = new JavaCommand(command, directory, builder.environment());
    SessionDirectory session = SessionDirectory.create();
    Cleanup cleanup = new Cleanup(session, ParentMonitor.lock(session));
    Runtime.getRuntime().addShutdownHook(cleanup);
    if (java.isSourceFile()) {
      java.compileSource(
          new SourceCompiler(session, System.err::print), ApiVariant.MPJ, installation, true);
    }
    List<String> properties =
        List.of(
            "-D" + RankThreads.SIZE + "=" + size,
            "-D" + ParentMonitor.SESSION + "=" + session.path());
    Process child =
        builder.command(java.buildForThreads(properties, ApiVariant.MPJ, installation)).start();
    cleanup.child = child;
    int status = StreamForwarder.awaitExit(child);
    if (status == 0) {
      StartupCache.of(installation).ifPresent(StartupCache::createInBackground);
    }
    return status;
  }

  /** Ends the child, if it still runs, and deletes the session directory. */
  private static final class Cleanup extends Thread {
    private final SessionDirectory session;
    private final FileChannel lock;
    volatile @Nullable Process child;

    Cleanup(SessionDirectory session, FileChannel lock) {
      super("turnout-cleanup");
      this.session = session;
      this.lock = lock;
    }

    @Override
    public void run() {
      Process process = child;
      try {
        if (process != null && process.supportsNormalTermination()) {
          process.destroy();
        }
        lock.close(); // Where there is no SIGTERM, this is what lets the child exit normally.
        if (process != null && !process.waitFor(TERMINATION_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
          process.destroyForcibly().waitFor();
        }
      } catch (IOException | InterruptedException _) {
        // The child exits when this process does.
      }
      session.delete();
    }
  }
}
