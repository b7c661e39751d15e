package turnout.binding;

import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import turnout.boot.ExitLog;

/**
 * Runs an action when {@code main} returns or the program calls {@code System.exit(0)}. A signal or
 * another exit status ends the JVM without waiting for the action.
 */
final class ExitHook implements Runnable {

  private static final Duration SIGNAL_POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration OTHER_HOOKS_TIMEOUT = Duration.ofSeconds(30);

  private final Runnable action;
  private final BooleanSupplier mustRunLast;
  private volatile int exitStatus;
  private volatile Set<Thread> threadsBeforeExit = Set.of();

  private ExitHook(Runnable action, BooleanSupplier mustRunLast) {
    this.action = action;
    this.mustRunLast = mustRunLast;
  }

  /** If {@code mustRunLast} is true at exit, {@code action} waits for the program's own hooks. */
  static void install(Runnable action, BooleanSupplier mustRunLast) {
    ExitHook hook = new ExitHook(action, mustRunLast);
    ExitLog.setListener(hook::recordExit);
    Runtime.getRuntime().addShutdownHook(new Thread(hook, "turnout-exit-hook"));
  }

  @Override
  public void run() {
    if (exitStatus != 0 || isSignalPending()) {
      return;
    }
    try {
      if (mustRunLast.getAsBoolean()) {
        joinOtherHooks();
      }
      Thread worker = Thread.ofPlatform().daemon().name("turnout-exit").start(action);
      while (!worker.join(SIGNAL_POLL_INTERVAL) && !isSignalPending()) {}
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void recordExit(int status) {
    threadsBeforeExit = Set.copyOf(Thread.getAllStackTraces().keySet());
    exitStatus = status;
  }

  /** The other hooks are the non-daemon threads that have started since the exit began. */
  private void joinOtherHooks() throws InterruptedException {
    Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
    while (stacks.values().stream()
        .anyMatch(stack -> isRunningHooks(stack) && !hasFrame(stack, "java.lang.Thread", "join"))) {
      Thread.sleep(1);
      stacks = Thread.getAllStackTraces();
    }
    long deadline = System.nanoTime() + OTHER_HOOKS_TIMEOUT.toNanos();
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      Thread thread = entry.getKey();
      if (!thread.isDaemon()
          && !thread.equals(Thread.currentThread())
          && !threadsBeforeExit.contains(thread)
          && !hasFrame(entry.getValue(), "java.lang.Shutdown", null)) {
        thread.join(Duration.ofNanos(deadline - System.nanoTime()));
      }
    }
  }

  private static boolean isRunningHooks(StackTraceElement[] stack) {
    return hasFrame(stack, "java.lang.ApplicationShutdownHooks", "runHooks");
  }

  private static boolean hasFrame(
      StackTraceElement[] stack, String className, @Nullable String methodName) {
    return Arrays.stream(stack)
        .anyMatch(
            frame ->
                frame.getClassName().equals(className)
                    && (methodName == null || frame.getMethodName().equals(methodName)));
  }

  /** The JVM handles a signal on a new thread of the root group, which then blocks in exit. */
  private static boolean isSignalPending() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 1];
    return Arrays.stream(threads, 0, root.enumerate(threads, false))
        .anyMatch(thread -> thread.getName().matches("SIG(TERM|INT|HUP) handler"));
  }
}
