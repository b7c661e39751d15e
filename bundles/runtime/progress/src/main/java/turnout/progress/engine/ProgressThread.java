package turnout.progress.engine;

import java.util.concurrent.locks.LockSupport;

/**
 * Polls when no other thread does. It busy-polls just after traffic, then parks for a sixteenth of
 * the idle time, which bounds the latency that it adds.
 */
final class ProgressThread {
  private static final long BUSY_POLL_NANOS = 200_000;
  private static final long MIN_PARK_NANOS = 50_000;
  private static final long MAX_PARK_NANOS = 8_000_000;

  /** Linking the barrier takes about as long as a bias would have saved by then. */
  private static final int REQUESTS_BEFORE_BIAS = 2048;

  private final ProgressEngine engine;
  private final TaskQueue tasks;
  private final BiasedLock lock;
  private final Thread thread;
  private final long minTakeOverNanos;
  private volatile long idleSince;
  private volatile long wakeTime;
  private volatile boolean stopped;

  ProgressThread(
      ProgressEngine engine, TaskQueue tasks, BiasedLock lock, boolean isOversubscribed) {
    // On an oversubscribed host, each wake-up takes a processor from some rank.
    minTakeOverNanos = isOversubscribed ? MAX_PARK_NANOS / 4 : 0;
    this.lock = lock;
    this.engine = engine;
    this.tasks = tasks;
    thread = new Thread(null, this::run, "turnout-progress", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    thread.setUncaughtExceptionHandler((_, thrown) -> engine.failJob(thrown));
  }

  void start() {
    thread.start();
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  /** Ensures that the thread is awake at the time {@code due}. */
  void wakeBy(long due) {
    if (due < wakeTime) {
      wake();
    }
  }

  /** Takes over from a thread whose polls have found no work {@code since} that time. */
  void takeOverPolling(long since) {
    idleSince = since;
    wake();
  }

  /** Lets the thread exit, without waiting for it. */
  void requestStop() {
    stopped = true;
  }

  void stop() throws InterruptedException {
    requestStop();
    wake();
    thread.join();
  }

  private void run() {
    int pollsSeen = 0;
    long programPollingSince = 0;
    boolean triedBarrier = false;
    while (!stopped) {
      if (!triedBarrier && lock.getBiasRequestCount() >= REQUESTS_BEFORE_BIAS) {
        triedBarrier = true;
        if (Membarrier.register()) {
          lock.enableBias();
        }
      }
      long now = engine.nanoTime();
      if (now >= tasks.getNextDue()) {
        tasks.markUrgent();
      }
      int polls = engine.getPollCount();
      if (polls != pollsSeen && !engine.hasWaiters()) {
        // The program is polling: leave urgent tasks to it, and do not compete for its processor.
        pollsSeen = polls;
        if (tasks.isUrgent()) {
          LockSupport.parkNanos(MIN_PARK_NANOS);
        } else {
          park(now, Math.max(now - programPollingSince, minTakeOverNanos));
        }
        continue;
      }
      boolean isOnlyPoller = polls == pollsSeen;
      int work = engine.pollInBackground();
      pollsSeen = engine.getPollCount();
      now = engine.nanoTime();
      if (isOnlyPoller) {
        programPollingSince = now;
        if (work > 0) {
          idleSince = now;
        }
      }
      long idleNanos = now - idleSince;
      if (idleNanos >= BUSY_POLL_NANOS) {
        park(now, idleNanos / 16);
      } else if (work == 0) {
        Thread.yield();
      }
    }
  }

  private void park(long now, long nanos) {
    long until = now + Math.clamp(nanos, MIN_PARK_NANOS, MAX_PARK_NANOS);
    // Written before the timers are read, so that this thread or wakeBy sees a new timer.
    wakeTime = until;
    until = Math.min(until, tasks.getNextDue());
    wakeTime = until;
    if (!tasks.isUrgent()) {
      LockSupport.parkNanos(until - now);
    }
  }
}
