package turnout.data;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;

/**
 * Describes a message's bytes: a memory segment, and its mapping to a packed byte sequence. It is a
 * mutable flyweight, so a callee that needs it after the call must copy it. It references its
 * memory strongly, and that memory must not be thread-confined.
 */
public final class Data {
  /** Transfers are split at multiples of this many bytes, so that no basic element is split. */
  public static final int GRAIN = 64;

  private static final int SWAP_CHUNK_SIZE = 16 << 10;
  private static final MemorySegment EMPTY = MemorySegment.ofArray(new byte[0]);
  private static final Class<?> GLOBAL_SCOPE = Arena.global().scope().getClass();
  private static final Class<?> AUTOMATIC_SCOPE = Arena.ofAuto().scope().getClass();
  private static final Class<?> BUFFER_SCOPE =
      MemorySegment.ofBuffer(ByteBuffer.allocateDirect(0)).scope().getClass();

  /** Null if unset: storing null, unlike any other reference, needs no GC write barrier. */
  private @Nullable MemorySegment memory;

  private long origin;
  private long size;
  private @Nullable Convertor convertor;
  private int signature;
  private @Nullable Object buffer;

  /** Wraps a whole segment. */
  public Data set(MemorySegment memory) {
    return set(memory, 0, memory.byteSize(), null);
  }

  /** Wraps {@code size} contiguous bytes, starting at byte offset {@code origin}. */
  public Data set(MemorySegment memory, long origin, long size) {
    return set(memory, origin, size, null);
  }

  /** Wraps {@code size} packed bytes. The caller has checked that they lie within the memory. */
  public Data set(MemorySegment memory, long origin, long size, @Nullable Convertor convertor) {
    this.memory = memory;
    this.origin = origin;
    this.size = size;
    if (convertor != this.convertor) {
      this.convertor = convertor;
    }
    this.signature = TypeSignature.UNTYPED;
    this.buffer = null;
    return this;
  }

  public Data set(Data other) {
    memory = other.memory;
    convertor = other.convertor;
    buffer = other.buffer;
    origin = other.origin;
    size = other.size;
    signature = other.signature;
    return this;
  }

  /** Sets the {@link TypeSignature}, until the next {@code set}. */
  public Data signature(int signature) {
    this.signature = signature;
    return this;
  }

  /** Is sent with the message, for {@link turnout.progress.Request#signature}. */
  public int signature() {
    return signature;
  }

  /** Sets a signature of untyped elements of {@code 1 << shift} bytes, for a shift from 0 to 3. */
  public Data elementShift(int shift) {
    signature = shift;
    return this;
  }

  /** Is sent with the message, for {@link turnout.pml.Message#elementShift}. */
  public int elementShift() {
    return TypeSignature.getElementShift(signature);
  }

  /** Drops the reference to the memory. */
  public Data clear() {
    memory = null;
    convertor = null;
    buffer = null;
    size = 0;
    return this;
  }

  public MemorySegment memory() {
    return memory == null ? EMPTY : memory;
  }

  /** Returns the byte offset of the first element in the memory. */
  public long origin() {
    return origin;
  }

  /** Returns the packed size in bytes. */
  public long size() {
    return size;
  }

  public boolean isContiguous() {
    return convertor == null;
  }

  /**
   * Whether the bytes lie contiguously at an {@link #address} that stays valid while the memory is
   * reachable. Only then may the address be given to the kernel, a device or a peer.
   */
  public boolean isPinned() {
    return convertor == null && memory != null && memory.isNative() && cannotClose(memory);
  }

  /** Whether the bytes lie contiguously in an array; {@link #address} is then an offset in it. */
  public boolean isOnHeap() {
    return convertor == null && memory != null && !memory.isNative();
  }

  /** Whether the memory stays valid for as long as it is reachable. */
  static boolean cannotClose(MemorySegment memory) {
    Class<?> scope = RawMemory.getClassOf(memory.scope());
    return scope == AUTOMATIC_SCOPE || scope == BUFFER_SCOPE || scope == GLOBAL_SCOPE;
  }

  /** Sets the user's buffer of which the memory is a view, until the next {@code set}. */
  public Data buffer(@Nullable Object buffer) {
    this.buffer = buffer;
    return this;
  }

  /**
   * For pinned data, returns the longest-lived known object that keeps all of the memory valid
   * while it is reachable. Null for global memory, which native code may free at any time.
   */
  public @Nullable Object owner() {
    MemorySegment.Scope scope = memory().scope();
    if (scope.getClass() == BUFFER_SCOPE && buffer != null) {
      return buffer; // each view of it has a new scope
    }
    return scope.getClass() == GLOBAL_SCOPE ? null : scope;
  }

  /** Returns the address of the first byte of pinned data. */
  public long address() {
    return memory().address() + origin;
  }

  /** Copies packed bytes, starting at {@code position}, to {@code target}. */
  public void read(long position, MemorySegment target, long targetOffset, long length) {
    try {
      if (convertor == null) {
        RawMemory.copy(memory(), origin + position, target, targetOffset, length);
      } else {
        convertor.pack(memory(), origin, position, target, targetOffset, length);
      }
    } catch (IllegalStateException e) {
      throw translateIfClosed(e);
    }
  }

  /** Stores packed bytes, starting at {@code position}, from {@code source}. */
  public void write(long position, MemorySegment source, long sourceOffset, long length) {
    try {
      if (convertor == null) {
        RawMemory.copy(source, sourceOffset, memory(), origin + position, length);
      } else {
        convertor.unpack(memory(), origin, position, source, sourceOffset, length);
      }
    } catch (IllegalStateException e) {
      throw translateIfClosed(e);
    }
  }

  /** Reverses the byte order of the elements of {@code width} bytes in the first {@code length}. */
  public void swapBytes(long length, int width) {
    MemorySegment chunk = MemorySegment.ofArray(new byte[(int) Math.min(length, SWAP_CHUNK_SIZE)]);
    ValueLayout element =
        switch (width) {
          case Short.BYTES -> ValueLayout.JAVA_SHORT_UNALIGNED;
          case Integer.BYTES -> ValueLayout.JAVA_INT_UNALIGNED;
          default -> ValueLayout.JAVA_LONG_UNALIGNED;
        };
    ValueLayout big = element.withOrder(ByteOrder.BIG_ENDIAN);
    ValueLayout little = element.withOrder(ByteOrder.LITTLE_ENDIAN);
    for (long position = 0; position < length; position += SWAP_CHUNK_SIZE) {
      long chunkSize = Math.min(SWAP_CHUNK_SIZE, length - position);
      read(position, chunk, 0, chunkSize);
      MemorySegment.copy(chunk, big, 0, chunk, little, 0, chunkSize / width);
      write(position, chunk, 0, chunkSize);
    }
  }

  private RuntimeException translateIfClosed(IllegalStateException cause) {
    return memory().scope().isAlive()
        ? cause
        : new TurnoutException(
            ErrorClass.BUFFER,
            "A buffer of %d bytes was closed while its message was in flight. Close its arena only after the request is complete."
                .formatted(memory().byteSize()),
            cause);
  }
}
