package turnout.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records where a slice's underlying buffer starts, which NIO does not expose, so that negative
 * strides and displacements can address the elements before the slice. Thread-safe.
 *
 * <p>A slice ends where its underlying buffer does. All slices of one array or automatic arena with
 * that end share an entry, so slicing in a loop adds none.
 */
public final class SliceTable {
  private static final Class<?> AUTOMATIC_SCOPE = Arena.ofAuto().scope().getClass();

  private final ReferenceQueue<Object> collectedKeys = new ReferenceQueue<>();
  private final Map<Key, Start> starts = new ConcurrentHashMap<>();

  /**
   * The start of an underlying buffer.
   *
   * @param memory null if it can be rebuilt from the slice, so that no entry keeps it alive. That
   *     needs native access for native memory, and a read-only segment does not expose its array.
   */
  private record Start(long address, @Nullable MemorySegment memory) {}

  /** An end address, and the identity of an object that is reachable while the slice is. */
  private static final class Key extends WeakReference<Object> {
    private final long endAddress;
    private final int hash;

    Key(Object owner, MemorySegment memory, @Nullable ReferenceQueue<Object> queue) {
      super(owner, queue);
      endAddress = memory.address() + memory.byteSize();
      hash = 31 * System.identityHashCode(owner) + Long.hashCode(endAddress);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object owner = get();
      return this == other
          || (other instanceof Key key
              && endAddress == key.endAddress
              && owner != null
              && key.refersTo(owner));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Gives {@link MemorySegment#reinterpret} the scope of an existing segment. */
  private record ScopeArena(MemorySegment.Scope scope) implements Arena {
    @Override
    public MemorySegment allocate(long byteSize, long byteAlignment) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  /**
   * Returns the view of {@code buffer} from element {@code offset} to its capacity. The position
   * and limit of {@code buffer} are ignored and unchanged.
   */
  @SuppressWarnings("unchecked") // A slice has the element type of its buffer.
  public <B extends Buffer> B createSlice(B buffer, int offset) {
    Buffer whole = buffer.duplicate().clear();
    Buffer slice = whole.position(offset).slice();
    MemorySegment memory;
    try {
      memory = MemorySegment.ofBuffer(whole.clear());
    } catch (IllegalArgumentException _) {
      return (B) slice; // It wraps a string, which every call rejects.
    }
    Object owner = getOwner(buffer, memory);
    Start start = starts.get(new Key(owner, memory, null));
    if (start == null || start.address() > memory.address()) {
      boolean canRebuild =
          memory.isNative() ? BufferDescriptor.HAS_NATIVE_ACCESS : !memory.isReadOnly();
      start = new Start(memory.address(), canRebuild ? null : memory);
    } else if (owner != buffer) {
      return (B) slice;
    }
    for (Reference<?> key = collectedKeys.poll(); key != null; key = collectedKeys.poll()) {
      starts.remove(key);
    }
    starts.merge(
        new Key(getOwner(slice, memory), memory, collectedKeys),
        start,
        (a, b) -> a.address() <= b.address() ? a : b);
    return (B) slice;
  }

  /** Extends a slice's {@code memory} to its underlying buffer; returns any other unchanged. */
  MemorySegment getUnderlyingMemory(Buffer buffer, MemorySegment memory) {
    Start start = starts.get(new Key(getOwner(buffer, memory), memory, null));
    if (start == null || start.address() >= memory.address()) {
      return memory;
    } else if (start.memory() != null) {
      return start.memory();
    }
    long byteSize = memory.address() + memory.byteSize() - start.address();
    MemorySegment underlying =
        memory.isNative()
            ? MemorySegment.ofAddress(start.address())
                .reinterpret(byteSize, new ScopeArena(memory.scope()), null)
            : BufferDescriptors.of(memory.heapBase().orElseThrow())
                .getView()
                .asSlice(start.address(), byteSize);
    return memory.isReadOnly() ? underlying.asReadOnly() : underlying;
  }

  private static Object getOwner(Buffer buffer, MemorySegment memory) {
    return memory.scope().getClass() == AUTOMATIC_SCOPE && BufferDescriptor.HAS_NATIVE_ACCESS
        ? memory.scope()
        : memory.heapBase().orElse(buffer);
  }
}
