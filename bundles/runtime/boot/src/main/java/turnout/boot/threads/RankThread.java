package turnout.boot.threads;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import turnout.boot.EmbeddedRuntime;
import turnout.boot.RankHost;

/** Runs one rank's program, and decides when that rank has exited and with what status. */
final class RankThread implements RankHost {
  final int rank;
  private final SharedJvm jvm;
  private final AtomicBoolean isExiting = new AtomicBoolean();
  private volatile Runnable exitAction = () -> {};

  RankThread(SharedJvm jvm, int rank) {
    this.jvm = jvm;
    this.rank = rank;
  }

  @Override
  public EmbeddedRuntime startRuntime() {
    return jvm.startRuntime(rank);
  }

  @Override
  public void setExitAction(Runnable action) {
    exitAction = action;
  }

  /** Calls {@code main} on a new thread, in a new group, with a new class loader. */
  void start(ThreadGroup parent, ProgramClasses classes, MainMethod main) {
    ClassLoader loader = new RankClassLoader(classes, this);
    Thread thread =
        new Thread(
            new ThreadGroup(parent, "rank-" + rank),
            () -> run(loader, main),
            "main-" + rank,
            0,
            false);
    thread.setContextClassLoader(loader);
    thread.setDaemon(false);
    thread.start();
  }

  private void run(ClassLoader loader, MainMethod main) {
    try {
      main.invoke(loader);
    } catch (Throwable thrown) {
      try {
        printDiagnosis(main, thrown);
      } finally {
        exit(1);
      }
      return;
    }
    Thread self = Thread.currentThread();
    ThreadGroup group = self.getThreadGroup();
    if (findOtherThread(group) == null) {
      exit(0);
      return;
    }
    // This thread must end first, since one of the others may join it.
    Runnable waiter =
        () -> {
          awaitThreads(group);
          exit(0);
        };
    new Thread(group.getParent(), waiter, "turnout-rank-" + rank).start();
  }

  /** Ends the rank, unless it has ended. Its other threads may go on running. */
  void exit(int status) {
    if (isExiting.compareAndSet(false, true)) {
      try {
        if (status == 0) {
          Thread.interrupted();
          exitAction.run();
        }
      } finally {
        jvm.onExit(rank, status);
      }
    }
  }

  private static void printDiagnosis(MainMethod main, Throwable thrown) {
    if (thrown instanceof ClassNotFoundException && main.className().equals(thrown.getMessage())) {
      System.err.println("Error: Could not find or load main class " + main.className());
      return;
    }
    Thread self = Thread.currentThread();
    self.getUncaughtExceptionHandler().uncaughtException(self, thrown);
  }

  /** Waits for the other non-daemon threads of the group, as a JVM does for its own. */
  static void awaitThreads(ThreadGroup group) {
    for (Thread next = findOtherThread(group); next != null; next = findOtherThread(group)) {
      joinUninterruptibly(next);
    }
  }

  private static @Nullable Thread findOtherThread(ThreadGroup group) {
    Thread[] threads = new Thread[2 * group.activeCount() + 1];
    for (int i = group.enumerate(threads) - 1; i >= 0; i--) {
      Thread thread = threads[i];
      if (!thread.isDaemon()
          && thread != Thread.currentThread()
          && !thread.getName().equals("DestroyJavaVM")) {
        return thread;
      }
    }
    return null;
  }

  @SuppressWarnings("ThreadJoinLoop") // It is such a loop.
  static void joinUninterruptibly(Thread thread) {
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException _) {
        // An interrupt does not end a JVM either.
      }
    }
  }
}
