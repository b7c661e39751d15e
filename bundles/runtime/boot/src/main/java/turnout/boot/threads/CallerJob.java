package turnout.boot.threads;

import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import turnout.boot.ExitLog;

/**
 * Supervises a job whose rank 0 is the thread that creates this object. The JVM may belong to a
 * tool such as Maven, which gets its standard streams and {@code System.exit} back when the job
 * ends.
 */
final class CallerJob {
  private final Thread caller = Thread.currentThread();
  private final ThreadGroup callerGroup = Objects.requireNonNull(caller.getThreadGroup());
  private final InputStream in = System.in;
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private volatile boolean hasThrown;

  /** Call it on rank 0's thread. {@code outerGroup} is outside that thread's group. */
  void supervise(InProcessLauncher launcher, SharedJvm jvm, ThreadGroup outerGroup) {
    Thread.UncaughtExceptionHandler handler = caller.getUncaughtExceptionHandler();
    caller.setUncaughtExceptionHandler(
        (thread, thrown) -> {
          hasThrown = true;
          handler.uncaughtException(thread, thrown);
        });
    // Rank 0 waits for the non-daemon threads of the caller's group, so this one is in another.
    Thread supervisor =
        Thread.ofPlatform()
            .name("turnout-job")
            .group(outerGroup)
            .daemon(false)
            .start(() -> awaitJob(launcher, jvm));
    // exec:java waits only for the non-daemon threads of the caller's group.
    Thread.ofPlatform()
        .name("turnout-rank-0")
        .daemon(false)
        .start(
            () -> {
              jvm.ranks.getFirst().exit(awaitCaller());
              RankThread.joinUninterruptibly(supervisor);
            });
  }

  /** Returns rank 0's exit status. */
  private int awaitCaller() {
    RankThread.joinUninterruptibly(caller);
    Throwable recorded = findRecordedException();
    if (recorded != null) {
      recorded.printStackTrace(); // The job's failure ends the JVM before the tool can report it.
    }
    if (hasThrown || recorded != null) {
      return 1;
    }
    RankThread.awaitThreads(callerGroup);
    return 0;
  }

  /** exec:java catches the exception of a main method, and stores it only in its thread group. */
  private @Nullable Throwable findRecordedException() {
    try {
      Field field = callerGroup.getClass().getDeclaredField("uncaughtException");
      return field.trySetAccessible() && field.get(callerGroup) instanceof Throwable thrown
          ? thrown
          : null;
    } catch (ReflectiveOperationException _) {
      return null;
    }
  }

  private void awaitJob(InProcessLauncher launcher, SharedJvm jvm) {
    boolean hasCalledExit = jvm.awaitRanks();
    if (!launcher.finish()) {
      // Otherwise the JVM or the tool could end with status 0 before the failure's exit does.
      new CompletableFuture<>().join();
    } else if (hasCalledExit) {
      JvmExit.begin(0);
    } else {
      jvm.closeFramework();
      System.setIn(in);
      System.setOut(out);
      System.setErr(err);
      ExitLog.setListener(_ -> {});
      launcher.close();
    }
  }
}
