package turnout.progress.engine;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import turnout.ErrorClass;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.progress.Dependency;
import turnout.progress.Poller;
import turnout.progress.Progress;
import turnout.progress.Request;
import turnout.progress.Wait;
import turnout.rte.Rte;

/**
 * Implements {@link Progress}. A waiting thread spins, then yields, then parks and leaves the
 * polling to the {@link ProgressThread}. It does not spin while it shares its core, as on an
 * oversubscribed host or while the JIT compiles, because the awaited thread may need that core.
 */
@Component(name = "progress")
public final class ProgressEngine implements Progress {
  private static final int SPINS = 1024;
  private static final long YIELD_NANOS = 2_000_000;

  /** A yield that takes longer than this has let another thread run. */
  private static final long EMPTY_YIELD_NANOS = 1500;

  private static final int YIELDS_BEFORE_MIGRATION = 256;

  /** The clock is read once in this many yields. */
  private static final int YIELDS_PER_CLOCK_READ = 16;

  private final BiasedLock lock = new BiasedLock();
  private final TaskQueue tasks = new TaskQueue();
  private final List<Poller> registered = new ArrayList<>();
  private final Set<Waiter> waiters = new LinkedHashSet<>();

  /** The waiters whose conditions cannot signal, and are evaluated after each poll. */
  private final List<Waiter> polledWaiters = new ArrayList<>();

  private final AtomicReference<@Nullable TurnoutException> failure = new AtomicReference<>();
  private final long startNanos = System.nanoTime();
  private final Rte rte;
  private final boolean isOversubscribed;
  private final ProgressThread progressThread;
  private final Subscription failureSubscription;
  private Poller[] pollers = {};
  private int spinLimit;
  private int sharedYields;
  private boolean polling;
  private volatile boolean hasWaiters;

  /** Read by the background thread without the lock, only to see whether it changes. */
  private int pollCount;

  @Activate
  public ProgressEngine(@Reference Rte rte) {
    this.rte = rte;
    isOversubscribed = rte.isCrowded();
    progressThread = new ProgressThread(this, tasks, lock, isOversubscribed);
    failureSubscription = rte.onFailure(this::failLocally);
    progressThread.start();
  }

  @Deactivate
  public void close() throws InterruptedException {
    failureSubscription.close();
    failLocally(new TurnoutException(ErrorClass.OTHER, "Turnout has been stopped on this rank."));
    progressThread.stop();
    pollInBackground();
  }

  @Override
  public void lock() {
    lock.lock();
  }

  @Override
  public void unlock() {
    lock.unlock();
  }

  @Override
  public boolean isHeld() {
    return lock.isHeld();
  }

  @Override
  public int poll() {
    int work = pollOnce(false);
    if (work == 0 && (isOversubscribed || Thread.currentThread().isVirtual())) {
      yieldCpu();
    }
    return work;
  }

  @Override
  public void await(Request request) {
    for (int idle = 0; !request.isDone(); ) {
      if (idle >= spinLimit || lock.isContended()) {
        awaitWithBackoff(request, null);
        return;
      }
      idle = spin(idle);
    }
  }

  @Override
  public void await(BooleanSupplier condition) {
    for (int idle = 0; !condition.getAsBoolean(); ) {
      if (idle >= spinLimit || lock.isContended()) {
        awaitWithBackoff(null, condition);
        return;
      }
      idle = spin(idle);
    }
  }

  /** Polls, and returns the new count of idle polls. */
  private int spin(int idle) {
    if (pollOnce(true) > 0) {
      return 0;
    }
    Thread.onSpinWait();
    return idle + 1;
  }

  /** Exactly one argument is not null, because a lambda for the request would allocate. */
  private void awaitWithBackoff(@Nullable Request request, @Nullable BooleanSupplier condition) {
    long idleSince = 0;
    for (int idle = 0; !isMet(request, condition); ) {
      if (pollOnce(false) > 0) {
        idle = 0;
        if (lock.isContended()) {
          lock.resume(lock.suspend());
        }
        continue;
      }
      if (++idle == YIELDS_PER_CLOCK_READ) {
        idleSince = nanoTime();
      } else if (idle % YIELDS_PER_CLOCK_READ == 0 && hasYieldedEnough(idleSince)) {
        park(toWait(request, condition), idleSince);
        idle = 0;
        continue;
      }
      if (!isMet(request, condition)) {
        yieldCpu();
      }
    }
  }

  /** Yields, and decides from the yield's duration whether the next wait may spin. */
  private void yieldCpu() {
    // A rank's only busy thread keeps the lock, so the progress thread sees that it still polls.
    boolean releasesLock = !lock.isHeldByBias() || hasWaiters || Thread.currentThread().isVirtual();
    int holdCount = releasesLock ? lock.suspend() : 0;
    long before = isOversubscribed ? 0 : System.nanoTime();
    Thread.yield();
    boolean hasOwnCore = !isOversubscribed && System.nanoTime() - before < EMPTY_YIELD_NANOS;
    if (!isOversubscribed && sharedYields == YIELDS_BEFORE_MIGRATION) {
      LockSupport.parkNanos(1); // the kernel wakes a thread on an idle core, if there is one
    }
    if (releasesLock) {
      lock.resume(holdCount);
    }
    sharedYields = hasOwnCore ? 0 : sharedYields % YIELDS_BEFORE_MIGRATION + 1;
    spinLimit = hasOwnCore ? SPINS : 0;
  }

  private static boolean isMet(@Nullable Request request, @Nullable BooleanSupplier condition) {
    return request != null ? request.isDone() : condition == null || condition.getAsBoolean();
  }

  private boolean hasYieldedEnough(long idleSince) {
    return Thread.currentThread().isVirtual() || nanoTime() - idleSince > YIELD_NANOS;
  }

  private static Wait toWait(@Nullable Request request, @Nullable BooleanSupplier condition) {
    if (request != null) {
      return Wait.forRequest(request, request::getDependency);
    }
    return condition instanceof Wait wait
        ? wait
        : Wait.forCondition(() -> isMet(null, condition), () -> Dependency.NONE);
  }

  private void park(Wait condition, long idleSince) {
    if (condition.getAsBoolean()) {
      return;
    }
    Waiter waiter = new Waiter(condition);
    Subscription observation = condition.addObserver(waiter::wake);
    if (observation == null) {
      polledWaiters.add(waiter);
    }
    waiters.add(waiter);
    hasWaiters = true;
    int holdCount = lock.suspend();
    progressThread.takeOverPolling(idleSince);
    waiter.park();
    lock.resume(holdCount);
    waiters.remove(waiter);
    hasWaiters = !waiters.isEmpty();
    if (observation != null) {
      observation.close();
    }
  }

  @Override
  public Map<Thread, Wait> getBlockedThreads() {
    Map<Thread, Wait> blocked = new LinkedHashMap<>();
    for (Waiter waiter : waiters) {
      if (!waiter.isWoken()) {
        blocked.put(waiter.thread, waiter.condition);
      }
    }
    return blocked;
  }

  private int pollOnce(boolean spinning) {
    pollCount++;
    polling = true;
    int work = 0;
    try {
      if (tasks.isUrgent()) {
        work += runTasks();
      }
      for (Poller poller : pollers) {
        work += spinning ? poller.spin() : poller.poll();
      }
      if (work > 0 && tasks.isUrgent()) {
        work += runTasks();
      }
    } catch (RuntimeException | Error e) {
      throw failJob(e);
    } finally {
      polling = false;
    }
    if (work > 0 && hasWaiters) {
      wakeWaiters();
    }
    return work;
  }

  private int runTasks() {
    throwIfFailed();
    int work = tasks.run(nanoTime());
    throwIfFailed();
    return work;
  }

  private void throwIfFailed() {
    TurnoutException cause = failure.get();
    if (cause != null) {
      tasks.markUrgent();
      throw cause;
    }
  }

  /** Fails the job, and returns an exception with the first cause and this thread's stack. */
  TurnoutException failJob(Throwable thrown) {
    if (thrown instanceof Error) {
      rte.abort(thrown); // The code below allocates, and the heap may be full.
    }
    TurnoutException cause =
        thrown instanceof TurnoutException known
            ? known
            : new TurnoutException(
                ErrorClass.INTERN, "Rank %d failed: %s".formatted(rte.rank(), thrown), thrown);
    fail(cause);
    TurnoutException first = failure.get();
    cause = first == null ? cause : first;
    return new TurnoutException(cause.errorClass(), String.valueOf(cause.getMessage()), cause);
  }

  private void wakeWaiters() {
    polledWaiters.removeIf(Waiter::wakeIfMet);
  }

  /** Polls, unless the lock is held and no task is urgent. */
  int pollInBackground() {
    if (tasks.isUrgent()) {
      lock.lock();
    } else if (!lock.tryLock()) {
      return 0;
    }
    try {
      int work = pollOnce(false);
      if (work == 0 && hasWaiters) {
        wakeWaiters();
      }
      return work;
    } catch (TurnoutException _) {
      waiters.forEach(Waiter::wake);
      polledWaiters.clear();
      progressThread.requestStop();
      return 0;
    } finally {
      lock.unlock();
    }
  }

  int getPollCount() {
    return pollCount;
  }

  boolean hasWaiters() {
    return hasWaiters;
  }

  @Override
  public Subscription add(Poller poller) {
    registered.add(poller);
    pollers = registered.toArray(new Poller[0]);
    return () -> {
      registered.remove(poller);
      pollers = registered.toArray(new Poller[0]);
    };
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (!(lock.isHeld() && polling)) {
      progressThread.wake();
    }
  }

  @Override
  public Subscription schedule(long delayNanos, Runnable task) {
    long due = nanoTime() + Math.clamp(delayNanos, 1, TaskQueue.NEVER / 2);
    Subscription timer = tasks.addTimer(due, task);
    progressThread.wakeBy(due);
    return timer;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime() - startNanos;
  }

  @Override
  public void fail(TurnoutException cause) {
    if (failLocally(cause)) {
      rte.abort(1, String.valueOf(cause.getMessage()));
    }
  }

  private boolean failLocally(TurnoutException cause) {
    boolean first = failure.compareAndSet(null, cause);
    tasks.markUrgent();
    progressThread.wake();
    return first;
  }
}
