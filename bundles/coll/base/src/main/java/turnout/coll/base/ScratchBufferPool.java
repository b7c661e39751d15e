package turnout.coll.base;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import turnout.data.Data;
import turnout.mpool.Mpool;

/** Allocates the scratch memory of collective calls, and caches released buffers for reuse. */
final class ScratchBufferPool {
  private static final long MIN_BYTES = 4096;
  private static final int MAX_IDLE = 16;

  /** The size limit of the first idle buffer; that of the others is a 1/MAX_IDLE share of it. */
  private static final long MAX_IDLE_BYTES = 64 << 20;

  private final Mpool mpool;
  private final ArrayDeque<MemorySegment> idle = new ArrayDeque<>();

  ScratchBufferPool(Mpool mpool) {
    this.mpool = mpool;
  }

  MemorySegment acquire(long bytes) {
    MemorySegment last = idle.pollLast();
    if (last != null && last.byteSize() >= bytes) {
      return last;
    }
    // Peers gain nothing from sharing a small buffer, and creating the pool delays a short job.
    return bytes < MIN_BYTES
        ? Arena.ofAuto().allocate(MIN_BYTES, Data.GRAIN)
        : mpool.allocate(bytes + bytes / 4);
  }

  void release(MemorySegment memory) {
    if (memory.byteSize() <= (idle.isEmpty() ? MAX_IDLE_BYTES : MAX_IDLE_BYTES / MAX_IDLE)
        && idle.size() < MAX_IDLE) {
      idle.addLast(memory);
    }
  }
}
