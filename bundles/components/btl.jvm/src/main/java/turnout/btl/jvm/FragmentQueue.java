package turnout.btl.jvm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicIntegerArray;
import turnout.btl.Fragment;
import turnout.btl.Inbox;

/**
 * One end's view of a bounded queue with one writer and one reader. The fragments lie in a ring of
 * memory, and their lengths in a ring of slots. Each side publishes its progress with plain Java
 * atomics, which unlike a memory segment's are fast before the JIT has compiled them.
 */
final class FragmentQueue {
  private static final int CACHE_LINE = 64;
  private static final int SLOT_COUNT = 256;
  private static final int FRAGMENTS_PER_POLL = 64;

  // The reader's counters, in a cache line after the slots.
  private static final int SLOTS_READ = SLOT_COUNT + CACHE_LINE / Integer.BYTES;
  private static final int BYTES_READ = SLOTS_READ + 1;

  /** A slot holds a length, and this bit if its round through the ring is an odd one. */
  private static final int ODD_ROUND = 1 << 30;

  final MemorySegment memory;
  final AtomicIntegerArray slots;
  private final int capacity;

  // This end's counts, which wrap around.
  private int slotCount = SLOT_COUNT;
  private int byteCount;

  // For the writer, the reader's counts when it last looked; for the reader, as last published.
  private int slotsRead = SLOT_COUNT;
  private int bytesRead;

  /** Creates a queue, for its writer. {@code capacity} is a power of two, in bytes. */
  FragmentQueue(int capacity) {
    this(
        Arena.ofAuto().allocate(capacity, CACHE_LINE),
        new AtomicIntegerArray(BYTES_READ + CACHE_LINE / Integer.BYTES));
    slots.set(SLOTS_READ, slotsRead);
  }

  /** Opens the peer's queue, for its reader. */
  FragmentQueue(MemorySegment memory, AtomicIntegerArray slots) {
    this.memory = memory;
    this.slots = slots;
    capacity = (int) memory.byteSize();
  }

  static int getMaxFragment(int capacity) {
    return capacity / 4 + Fragment.HEADER_BYTES;
  }

  /** Returns false if the queue is full. */
  boolean offer(Fragment fragment) {
    int length = fragment.length();
    int start = getStart(length);
    int end = start + getSpan(length);
    if (!hasSpace(end)) {
      slotsRead = slots.get(SLOTS_READ);
      bytesRead = slots.get(BYTES_READ);
      if (!hasSpace(end)) {
        return false;
      }
    }
    fragment.copyTo(memory, start & (capacity - 1));
    slots.lazySet(slotCount & (SLOT_COUNT - 1), length | getRoundBit());
    slotCount++;
    byteCount = end;
    return true;
  }

  boolean hasFragment() {
    return (slots.get(slotCount & (SLOT_COUNT - 1)) & ODD_ROUND) == getRoundBit();
  }

  /** Delivers at least one fragment, and returns their number. Needs {@link #hasFragment}. */
  int drainTo(Inbox inbox) {
    int delivered = 0;
    do {
      int length = slots.get(slotCount & (SLOT_COUNT - 1)) & ~ODD_ROUND;
      int start = getStart(length);
      inbox.deliver(memory, start & (capacity - 1), length);
      slotCount++;
      byteCount = start + getSpan(length);
      // In batches, to save cache misses. What stays unpublished leaves room for any fragment.
      if (byteCount - bytesRead >= capacity / 8 || slotCount - slotsRead >= SLOT_COUNT / 4) {
        slotsRead = slotCount;
        bytesRead = byteCount;
        slots.lazySet(SLOTS_READ, slotsRead);
        slots.lazySet(BYTES_READ, bytesRead);
      }
    } while (++delivered < FRAGMENTS_PER_POLL && !inbox.isSated() && hasFragment());
    return delivered;
  }

  private boolean hasSpace(int end) {
    return end - bytesRead <= capacity && slotCount - slotsRead < SLOT_COUNT;
  }

  private int getRoundBit() {
    return (slotCount & SLOT_COUNT) == 0 ? 0 : ODD_ROUND;
  }

  /** A fragment that would cross the end of the ring starts at its beginning. */
  private int getStart(int length) {
    int bytesToEnd = capacity - (byteCount & (capacity - 1));
    return length <= bytesToEnd ? byteCount : byteCount + bytesToEnd;
  }

  private static int getSpan(int length) {
    return (length + CACHE_LINE - 1) & -CACHE_LINE;
  }
}
