package turnout.btl;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import turnout.data.Data;

/**
 * Provides one-sided put and get on one link: one end registers memory and sends the key, and the
 * other reads or writes that memory. Any step may be declined, and the data is then sent as
 * fragments. Each {@link Data} is valid only during the call, but its memory stays valid until the
 * completion or until the link is closed.
 */
@ConsumerType
public interface Rdma {
  /** The result of {@link #expose} when it declines. */
  long NO_KEY = -1;

  /**
   * Returns the message size from which RDMA is faster than fragments. A blocking send of less than
   * 1.5 times that size is still sent as one fragment if it fits.
   */
  long threshold();

  /** Whether the threshold applies to a message in this pinned memory. Windows ignore this. */
  default boolean suitsMessage(Data data) {
    return true;
  }

  /** Whether {@link #expose} also takes {@linkplain Data#isOnHeap heap arrays}, as within a JVM. */
  default boolean canExposeArrays() {
    return false;
  }

  /** Whether a CPU performs the copy, so that two ranks are faster if each copies half. */
  default boolean isCopiedByProcessor() {
    return false;
  }

  /**
   * Registers {@linkplain Data#isPinned pinned} data for remote access until {@link #conceal} or
   * until the link is closed. The peer may write to it only if {@code isWritable}.
   *
   * @return a key that the peer passes with an address within the data, or {@link #NO_KEY}
   */
  long expose(Data data, boolean isWritable);

  /**
   * Returns the peer's registered memory if it is mapped in this process, for direct access by a
   * window. It is used only while the link is open, but must stay mapped while it is reachable.
   */
  default @Nullable MemorySegment mapped(long key, long address, long length) {
    return null;
  }

  /** Releases one registration for which {@link #expose} returned this key. */
  default void conceal(long key) {}

  /**
   * Starts to copy from the peer's memory into a range of local data, which need not be pinned.
   *
   * @return false if declined, and then the completion is not called
   */
  boolean get(
      long key, long address, Data local, long position, long length, Completion completion);

  /** As {@link #get}, but writes. It completes when the data is in the peer's memory. */
  boolean put(
      long key, long address, Data local, long position, long length, Completion completion);

  /** Called once: before the put or get returns, or from {@link Btl#poll}; never after a close. */
  @ConsumerType
  interface Completion {
    /** Reports the result. After a failure, the range is undefined and is no longer accessed. */
    void finished(boolean succeeded);
  }
}
