package turnout.progress.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A reentrant lock whose holder can detect contention. Contenders wait in a fair queue, so that
 * only one of them spins.
 *
 * <p>An atomic instruction waits for all earlier stores, and a store to a ring waits for another
 * core. So the lock is biased to a thread that acquires it many times in succession, which then
 * enters with a plain store and a load. The thread that revokes the bias supplies the fence between
 * the two, with a {@link Membarrier}.
 *
 * <p>An {@link OutOfMemoryError} leaves the lock as it was. Releasing and resuming never throw one.
 */
final class BiasedLock {
  private static final long NO_THREAD = 0;
  private static final int BIAS_THRESHOLD = 256;

  private static final int SPINS = 64;
  private static final int YIELDS = 256;
  private static final long PARK_NANOS = 50_000;
  private static final VarHandle OWNER = findHandle(BiasedLock.class, "owner", long.class);
  private static final VarHandle IN_USE = findHandle(Bias.class, "inUse", boolean.class);

  /** Only its own thread writes {@code inUse}, and only an owner writes {@code revoked}. */
  private static final class Bias {
    final long thread;
    volatile boolean inUse;
    volatile boolean revoked = true;

    Bias(long thread) {
      this.thread = thread;
    }
  }

  private final ReentrantLock queueLock = new ReentrantLock(true);
  private final Runnable barrier;
  private volatile long owner;
  private volatile Bias bias = new Bias(NO_THREAD);
  private volatile boolean contended;
  private volatile int biasRequestCount;
  private volatile boolean biasEnabled;
  private boolean heldAsOwner;
  private int reentries;
  private long lastOwner;
  private int streak;

  BiasedLock() {
    this(Membarrier::issue);
  }

  BiasedLock(Runnable barrier) {
    this.barrier = barrier;
  }

  void lock() {
    long self = Thread.currentThread().threadId();
    Bias current = bias;
    if (current.thread == self) {
      if (current.inUse) {
        reentries++;
        return;
      }
      IN_USE.setOpaque(current, true);
      if (!current.revoked) {
        return;
      }
      IN_USE.setRelease(current, false);
    }
    acquireOwnership(self);
  }

  private void acquireOwnership(long self) {
    if (owner == self) {
      reentries++;
      return;
    }
    if (contended || !OWNER.compareAndSet(this, NO_THREAD, self)) {
      queueLock.lock();
      try {
        contended = true;
        boolean isInterrupted = false;
        for (long tries = 0;
            owner != NO_THREAD || !OWNER.compareAndSet(this, NO_THREAD, self);
            tries++) {
          isInterrupted |= backOff(tries);
        }
        restoreInterrupt(isInterrupted);
      } finally {
        contended = false;
        queueLock.unlock();
      }
    }
    onAcquired();
    streak = self == lastOwner ? streak + 1 : 0;
    lastOwner = self;
  }

  /** Acquires the lock if it appears free and uncontended. Does not count towards a bias. */
  boolean tryLock() {
    long self = Thread.currentThread().threadId();
    if (contended
        || owner != NO_THREAD
        || bias.inUse
        || !OWNER.compareAndSet(this, NO_THREAD, self)) {
      return false;
    }
    onAcquired();
    streak = 0;
    return true;
  }

  private void onAcquired() {
    Bias granted = bias;
    if (!granted.revoked) {
      revokeBias(granted);
    }
    heldAsOwner = true;
  }

  /** If the barrier fails, the bias stays valid and the caller releases its ownership. */
  private void revokeBias(Bias granted) {
    granted.revoked = true;
    try {
      barrier.run();
    } catch (RuntimeException | Error e) {
      granted.revoked = false;
      owner = NO_THREAD;
      throw e;
    }
    boolean isInterrupted = false;
    for (long tries = 0; granted.inUse; tries++) {
      isInterrupted |= backOff(tries);
    }
    restoreInterrupt(isInterrupted);
  }

  void unlock() {
    if (reentries > 0) {
      reentries--;
    } else if (heldAsOwner) {
      releaseOwnership();
    } else {
      IN_USE.setRelease(bias, false);
    }
  }

  private void releaseOwnership() {
    heldAsOwner = false;
    if (streak >= BIAS_THRESHOLD && !contended) {
      streak = 0;
      biasRequestCount = Math.max(biasRequestCount + 1, 1);
      if (biasEnabled) {
        grantBias();
      }
    }
    OWNER.setRelease(this, NO_THREAD);
  }

  private void grantBias() {
    try {
      Bias granted = bias.thread == lastOwner ? bias : new Bias(lastOwner);
      granted.revoked = false;
      bias = granted;
    } catch (OutOfMemoryError _) {
      // The lock works without a bias.
    }
  }

  /** How often a thread has qualified for a bias. */
  int getBiasRequestCount() {
    return biasRequestCount;
  }

  void enableBias() {
    biasEnabled = true;
  }

  boolean isHeld() {
    long self = Thread.currentThread().threadId();
    Bias current = bias;
    return owner == self || (current.thread == self && current.inUse);
  }

  /** For the holder. */
  boolean isContended() {
    return heldAsOwner ? contended : owner != NO_THREAD;
  }

  /** For the holder: whether it holds the lock by a bias that no other thread is revoking. */
  boolean isHeldByBias() {
    return !heldAsOwner && owner == NO_THREAD;
  }

  /** Releases every hold, and returns the count that {@link #resume} needs to restore them. */
  int suspend() {
    int holdCount = reentries;
    reentries = 0;
    unlock();
    return holdCount;
  }

  /** Retries until it has the lock, because the caller's {@code finally} blocks will unlock it. */
  void resume(int holdCount) {
    while (true) {
      try {
        lock();
        reentries = holdCount;
        return;
      } catch (OutOfMemoryError _) {
        Thread.yield();
      }
    }
  }

  /** Waits briefly, without allocating. Returns whether it cleared the interrupt status. */
  private static boolean backOff(long tries) {
    if (tries < SPINS) {
      Thread.onSpinWait();
    } else if (tries < SPINS + YIELDS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(PARK_NANOS);
      return Thread.interrupted();
    }
    return false;
  }

  private static void restoreInterrupt(boolean isInterrupted) {
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static VarHandle findHandle(Class<?> type, String name, Class<?> value) {
    try {
      return MethodHandles.lookup().findVarHandle(type, name, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
