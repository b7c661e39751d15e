package turnout.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.data.Data;
import turnout.data.Datatype;
import turnout.data.RawMemory;
import turnout.data.TypeSignature.BufferOrder;

/**
 * Describes a buffer argument of any kind, and checks each use of it.
 *
 * <p>Most buffers are used in place. Three kinds are copied: a {@code boolean[]}, which no segment
 * can wrap; a typed buffer in non-native byte order; and, in a nonblocking call or without native
 * access, thread-confined memory.
 */
public final class BufferDescriptor {
  private static final Class<?> CONFINED_SCOPE = Arena.ofConfined().scope().getClass();
  private static final Class<?> SHARED_SCOPE = Arena.ofShared().scope().getClass();

  /** Whether {@link MemorySegment#reinterpret} works without a warning. */
  static final boolean HAS_NATIVE_ACCESS = RawMemory.ALL.byteSize() > 0;

  /** The null buffer, which is valid for a count of 0. */
  static final BufferDescriptor NONE =
      new BufferDescriptor(null, MemorySegment.ofArray(new byte[0]), null, null);

  final @Nullable Object buffer;

  /** The bytes; for a {@code boolean[]}, an empty placeholder. */
  private final MemorySegment segment;

  /** The element type, or null for untyped bytes. */
  private final @Nullable Class<?> primitive;

  /** The element layout if its byte order is not native, or else null. */
  private final @Nullable ValueLayout foreignLayout;

  /** The buffer if it is a ByteBuffer, whose order can change between calls. */
  private final @Nullable ByteBuffer byteBuffer;

  private final long byteSize;
  private final boolean needsCopy;
  private final boolean confined;
  private final boolean readOnly;
  private final boolean needsFullCheck;
  private @Nullable Arena viewArena;
  private MemorySegment view;

  /** A contiguous type that has passed every check that does not depend on the count. */
  private @Nullable Datatype checkedType;

  /** Set by the {@link BufferCache}, for an NIO buffer that is not extended already. */
  @Nullable SliceTable slices;

  /** For a slice that is extended to its underlying buffer, the byte offset of its element 0. */
  private long sliceOffset;

  /** The cached result of {@link #extendToUnderlyingBuffer}. */
  private @Nullable BufferDescriptor extended;

  BufferDescriptor(
      @Nullable Object buffer,
      MemorySegment segment,
      @Nullable Class<?> primitive,
      @Nullable ValueLayout foreignLayout) {
    this.buffer = buffer;
    this.segment = segment;
    this.primitive = primitive;
    this.foreignLayout = foreignLayout;
    byteBuffer = buffer instanceof ByteBuffer bytes ? bytes : null;
    byteSize = buffer instanceof boolean[] flags ? flags.length : segment.byteSize();
    Class<?> scope = segment.scope().getClass();
    confined = scope == CONFINED_SCOPE;
    needsCopy =
        foreignLayout != null || primitive == boolean.class || (confined && !HAS_NATIVE_ACCESS);
    readOnly = segment.isReadOnly();
    needsFullCheck = confined || scope == SHARED_SCOPE || buffer == null || foreignLayout != null;
    view = segment;
  }

  /** The base-2 logarithm of the size of {@code primitive}; 0 for null. */
  public static int getElementShift(@Nullable Class<?> primitive) {
    if (primitive == null || primitive == byte.class || primitive == boolean.class) {
      return 0;
    } else if (primitive == double.class || primitive == long.class) {
      return 3;
    }
    return primitive == int.class || primitive == float.class ? 2 : 1;
  }

  /** The memory that items of {@code type} may address: see {@link #extendToUnderlyingBuffer}. */
  BufferDescriptor extendFor(@Nullable Datatype type) {
    return type != null && (type.trueLb() | type.extent()) < 0 ? extendToUnderlyingBuffer() : this;
  }

  /**
   * Returns this, or for a slice in the {@link SliceTable} a descriptor with the bounds of its
   * underlying buffer. {@link #findOrigin} still counts from the start of the slice.
   */
  BufferDescriptor extendToUnderlyingBuffer() {
    if (extended == null && slices != null && buffer instanceof Buffer nio) {
      MemorySegment underlying = slices.getUnderlyingMemory(nio, segment);
      if (underlying.byteSize() > byteSize) {
        extended = new BufferDescriptor(buffer, underlying, primitive, foreignLayout);
        extended.sliceOffset = underlying.byteSize() - byteSize;
      }
    }
    return extended == null ? this : extended;
  }

  /** Whether a call can use {@link #getView}; otherwise it needs a bounce buffer. */
  public boolean isUsableInPlace(boolean blocking) {
    return !needsCopy && (blocking || !confined);
  }

  /**
   * The whole buffer, accessible to every thread, if it is usable in place. A blocking call that
   * throws with its operation incomplete must call {@link #revokeView}.
   */
  public MemorySegment getView() {
    return view;
  }

  public long byteSize() {
    return byteSize;
  }

  /** The buffer's current byte order. */
  BufferOrder getOrder() {
    if (byteBuffer != null && byteBuffer.order() != ByteOrder.nativeOrder()) {
      return BufferOrder.FOREIGN_BYTES;
    }
    return foreignLayout == null ? BufferOrder.NATIVE : BufferOrder.FOREIGN_VIEW;
  }

  public int getElementSize() {
    return 1 << getElementShift(primitive);
  }

  /**
   * Checks this use of the buffer, except for its bounds.
   *
   * @param offset in the buffer's elements; for a ByteBuffer or segment, in the datatype's
   * @return the offset in bytes
   */
  public long findOrigin(int offset, long count, @Nullable Datatype type, boolean writing) {
    if (type == null
        || needsFullCheck
        || (writing && readOnly)
        || (primitive != null && primitive != type.primitive())) {
      checkAll(count, type, writing);
    }
    return offset == 0 || type == null ? sliceOffset : sliceOffset + toByteOffset(offset, type);
  }

  /** Checks all arguments, and points {@code data} at a buffer that is usable in place. */
  Data wrap(Data data, int offset, int count, Datatype type, boolean writing) {
    if (type != null && type == checkedType && offset == 0 && count >= 0) {
      long size = count * type.size();
      if (size <= byteSize) {
        return data.set(view, 0, size).signature(getOrder().getSignature(type)).buffer(buffer);
      }
    }
    return extendFor(type).checkAndWrap(data, offset, count, type, writing);
  }

  private Data checkAndWrap(Data data, int offset, int count, Datatype type, boolean writing) {
    long origin = findOrigin(offset, count, type, writing);
    if (count > 0 && !needsFullCheck && !readOnly && type.isPredefined() && type.isContiguous()) {
      checkedType = type;
    }
    return type.wrap(data, view, origin, count)
        .signature(getOrder().getSignature(type))
        .buffer(buffer);
  }

  /** Checks that {@code count} items lie within the buffer, and returns their packed size. */
  long checkBounds(long origin, long count, Datatype type) {
    if (primitive != boolean.class) {
      return type.check(segment, origin, count);
    } else if (count >= 0
        && count <= Long.MAX_VALUE / Math.max(1, type.size())
        && type.low(count) >= -origin
        && type.high(count) <= byteSize - origin) {
      return count * type.size();
    }
    // Only a segment of the array's size gives the datatype's error.
    return type.check(MemorySegment.ofArray(new byte[(int) byteSize]), origin, count);
  }

  /** Ends an incomplete operation's access to confined memory, which its owner may now close. */
  public void revokeView() {
    Arena arena = viewArena;
    viewArena = null;
    if (arena != null) {
      arena.close();
    }
    if (extended != null) {
      extended.revokeView();
    }
  }

  /** Copies bytes of a buffer that is not usable in place to a bounce buffer. */
  void read(long from, MemorySegment bounce, long to, long length) {
    if (buffer instanceof boolean[] flags) {
      BooleanArrays.read(flags, (int) from, bounce, to, (int) length);
    } else if (foreignLayout != null) {
      ValueLayout own = foreignLayout.withOrder(ByteOrder.nativeOrder());
      MemorySegment.copy(segment, foreignLayout, from, bounce, own, to, length / own.byteSize());
    } else {
      RawMemory.copy(segment, from, bounce, to, length);
    }
  }

  /** The inverse of {@link #read}. */
  void write(MemorySegment bounce, long from, long to, long length) {
    if (buffer instanceof boolean[] flags) {
      BooleanArrays.write(bounce, from, flags, (int) to, (int) length);
    } else if (foreignLayout != null) {
      ValueLayout own = foreignLayout.withOrder(ByteOrder.nativeOrder());
      MemorySegment.copy(bounce, own, from, segment, foreignLayout, to, length / own.byteSize());
    } else {
      RawMemory.copy(bounce, from, segment, to, length);
    }
  }

  /** Throws unless the calling thread can use the memory now. */
  void checkAccess() {
    if (!segment.isAccessibleBy(Thread.currentThread())) {
      throw Errors.of(
          ErrorClass.BUFFER,
          "A buffer of %d bytes is confined to another thread than \"%s\". Start and complete its"
              + " operations on that thread, or use a shared arena.",
          byteSize(),
          Thread.currentThread().getName());
    }
    if (!segment.scope().isAlive()) {
      throw Errors.of(
          ErrorClass.BUFFER,
          "A buffer of %d bytes has been closed. Keep its arena open until the operation is"
              + " complete.",
          byteSize());
    }
  }

  private long toByteOffset(int offset, Datatype type) {
    if (offset < 0) {
      throw Errors.of(ErrorClass.BUFFER, "The offset is %d; it must be 0 or more.", offset);
    }
    boolean isTyped = primitive != null || buffer instanceof byte[];
    return (long) offset << getElementShift(isTyped ? primitive : type.primitive());
  }

  @SuppressWarnings("MustBeClosedChecker") // The arena owns no memory; it only scopes the view.
  private void checkAll(long count, @Nullable Datatype type, boolean writing) {
    if (type == null) {
      throw Errors.of(ErrorClass.TYPE, "The datatype is null.");
    }
    checkAccess();
    if (confined && viewArena == null && HAS_NATIVE_ACCESS) {
      // The owner cannot close the memory while it waits in a call, so others may use it meanwhile.
      viewArena = Arena.ofShared();
      view = segment.reinterpret(viewArena, null);
    }
    if (count <= 0 || type.size() == 0) {
      return;
    }
    if (buffer == null) {
      throw Errors.of(ErrorClass.BUFFER, "The buffer for %d of %s is null.", count, type);
    }
    if (writing && readOnly) {
      throw Errors.of(
          ErrorClass.BUFFER, "The buffer to receive into is read-only. Pass a writable one.");
    }
    Class<?> expected = type.primitive();
    boolean anyBytes = (expected == null || expected == byte.class) && foreignLayout == null;
    if (primitive != null && primitive != expected && !anyBytes) {
      throw Errors.of(
          ErrorClass.TYPE,
          "The buffer holds %ss, but the datatype is %s. Use a datatype that is made of %ss.",
          primitive,
          type,
          primitive);
    }
  }
}
