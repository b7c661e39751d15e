package turnout.osc;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import turnout.data.BasicType;
import turnout.data.Data;
import turnout.data.Op;
import turnout.progress.Dependency;

/**
 * Represents one member's handle on an open window. It keeps working across BTL changes and
 * failures, and serves the other members while the program is outside MPI.
 *
 * <p>Every call needs the progress lock, and may block. The caller has checked ranks, ranges and
 * epochs. Offsets are in bytes. A {@link Data} is contiguous and not empty; it may be reused once
 * the call returns, but its memory is in use until the operation is locally complete.
 */
@ConsumerType
public interface Window {
  /** The rank argument that flushes every member. */
  int ALL = -1;

  /** Puts {@code local} at {@code offset}, or gets it from there. */
  void transfer(boolean isPut, Data local, int rank, long offset);

  /** Scatters {@code local} over runs of the same total size, or gathers it from them. */
  void transfer(boolean isPut, Data local, int rank, ExtentList target);

  /**
   * Combines packed elements into the target's, each atomically, and in the order of the calls.
   *
   * @param origin null for {@link Op#NO_OP}
   * @param result receives the target's previous contents, unless null
   * @param op a predefined operation that is defined for {@code element}
   */
  void accumulate(
      @Nullable Data origin,
      @Nullable Data result,
      int rank,
      ExtentList target,
      BasicType element,
      Op op);

  /** Replaces one element if it has the expected bits, atomically with {@link #accumulate}. */
  void compareAndSwap(Data replacement, Data expected, Data result, int rank, long offset);

  /**
   * Runs {@code action}, which must not block, once the operations started so far on {@code rank}
   * are locally complete. Flushes and all other completions wait for the action.
   */
  void afterLocalCompletion(int rank, Runnable action);

  /** Waits for remote completion of all operations started on {@code rank}, or {@link #ALL}. */
  void flush(int rank);

  /** True only if the calling thread need not flush {@code rank}. Needs no lock. */
  boolean isFlushed(int rank);

  /** As {@link #flush}, but waits only for local completion. */
  void flushLocal(int rank);

  /** Completes every member's operations. Collective. */
  void fence();

  /** Starts an exposure epoch for {@code origins}. */
  void post(int[] origins);

  /** Starts an access epoch, by waiting until {@code targets} have posted. */
  void start(int[] targets);

  /** Ends an access epoch: flushes {@code targets}, and notifies them. */
  void complete(int[] targets);

  /** Whether all origins of the last {@link #post} have completed. Neither blocks nor polls. */
  boolean isExposureComplete();

  /** What the origins must still call before {@link #isExposureComplete} is true. */
  Dependency getExposureDependency();

  /** Acquires a member's lock, which is granted in FIFO order. */
  void lock(int rank, boolean isExclusive);

  /** Releases a member's lock; the caller has flushed. */
  void unlock(int rank);

  /**
   * Adds memory to a dynamic window, and returns its offset, which is 0 if there is no other.
   *
   * @param flags from 1 to 127, for {@link #getAttachedFlags}
   */
  long attach(MemorySegment memory, int flags);

  /** Removes the memory that was attached at this offset. */
  void detach(long offset);

  /**
   * Returns the union of the flags of the regions that contain {@code runs}, on a member of a
   * dynamic window, or 0 unless all runs are in attached memory.
   */
  int getAttachedFlags(int rank, ExtentList runs);

  /** Returns a member's memory in a shared window, or null if this rank has not mapped it. */
  @Nullable MemorySegment getMappedMemory(int rank);

  /** Completes every member's operations and closes the window. Collective. */
  void free();
}
