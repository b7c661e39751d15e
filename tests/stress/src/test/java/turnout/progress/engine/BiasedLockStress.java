package turnout.progress.engine;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** Tests mutual exclusion while one thread holds the lock's bias and another revokes it. */
@JCStressTest
@Outcome(id = "0", expect = ACCEPTABLE, desc = "No update was lost.")
@Outcome(expect = FORBIDDEN, desc = "Both held the lock at once, and this many updates were lost.")
@State
public class BiasedLockStress {
  private static final boolean HAS_BARRIER = Membarrier.register();

  /**
   * Written between acquisitions to fill the store buffer, as a rank that writes to a ring does.
   */
  private final long[] contendedLines = new long[128];

  private final BiasedLock lock = new BiasedLock();
  private volatile boolean hasBias;
  private volatile boolean isRevoked;
  private int updates;
  private int holderUpdates;

  public BiasedLockStress() {
    if (HAS_BARRIER) {
      lock.enableBias();
    }
  }

  @Actor
  public void runHolder() {
    while (lock.getBiasRequestCount() == 0) {
      updateUnderLock();
    }
    hasBias = true;
    for (int i = 1; !isRevoked; i++) {
      for (int line = 0; line < contendedLines.length; line += 8) {
        contendedLines[line] = i;
      }
      updateUnderLock();
      if (i % 4096 == 0) {
        Thread.yield(); // the revoker may have no core of its own
      }
    }
  }

  @Actor
  public void runRevoker() {
    while (!hasBias) {
      Thread.yield();
    }
    for (int line = 1; line < contendedLines.length; line += 8) {
      contendedLines[line]++;
    }
    if (!lock.tryLock()) {
      lock.lock();
    }
    incrementCounter(16);
    lock.unlock();
    isRevoked = true;
  }

  @Arbiter
  public void countLostUpdates(I_Result result) {
    result.r1 = holderUpdates + 1 - updates;
  }

  private void updateUnderLock() {
    lock.lock();
    lock.lock();
    lock.unlock();
    incrementCounter(1);
    lock.unlock();
    holderUpdates++;
  }

  private void incrementCounter(int pauses) {
    int before = updates;
    for (int i = 0; i < pauses; i++) {
      Thread.onSpinWait();
    }
    updates = before + 1;
  }
}
