package turnout.engine;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;

/** Creates the descriptor for each kind of buffer. {@link BufferCache} caches the results. */
final class BufferDescriptors {
  private BufferDescriptors() {}

  static BufferDescriptor of(@Nullable Object buffer) {
    if (buffer instanceof Buffer nio) {
      return ofNio(nio);
    } else if (buffer instanceof byte[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), null, null);
    } else if (buffer instanceof int[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), int.class, null);
    } else if (buffer instanceof double[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), double.class, null);
    } else if (buffer instanceof long[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), long.class, null);
    } else if (buffer instanceof float[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), float.class, null);
    } else if (buffer instanceof char[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), char.class, null);
    } else if (buffer instanceof short[] array) {
      return new BufferDescriptor(buffer, MemorySegment.ofArray(array), short.class, null);
    } else if (buffer instanceof boolean[]) {
      return new BufferDescriptor(buffer, MemorySegment.NULL, boolean.class, null);
    } else if (buffer instanceof MemorySegment segment) {
      return new BufferDescriptor(buffer, segment, null, null);
    } else if (buffer == null) {
      return BufferDescriptor.NONE;
    }
    throw Errors.of(
        ErrorClass.BUFFER,
        "A %s cannot be a buffer here. Pass a one-dimensional primitive array, an NIO buffer or a"
            + " MemorySegment.",
        buffer.getClass().getTypeName());
  }

  private static BufferDescriptor ofNio(Buffer buffer) {
    MemorySegment whole;
    try {
      boolean cleared = buffer.position() == 0 && buffer.limit() == buffer.capacity();
      whole = MemorySegment.ofBuffer(cleared ? buffer : buffer.duplicate().clear());
    } catch (IllegalArgumentException e) {
      throw Errors.of(
          ErrorClass.BUFFER, "A CharBuffer that wraps a string has no memory. Pass toCharArray().");
    }
    if (buffer instanceof ByteBuffer) {
      return new BufferDescriptor(buffer, whole, null, null);
    } else if (buffer instanceof IntBuffer ints) {
      return ofTyped(buffer, whole, ValueLayout.JAVA_INT_UNALIGNED, ints.order());
    } else if (buffer instanceof DoubleBuffer doubles) {
      return ofTyped(buffer, whole, ValueLayout.JAVA_DOUBLE_UNALIGNED, doubles.order());
    } else if (buffer instanceof LongBuffer longs) {
      return ofTyped(buffer, whole, ValueLayout.JAVA_LONG_UNALIGNED, longs.order());
    } else if (buffer instanceof FloatBuffer floats) {
      return ofTyped(buffer, whole, ValueLayout.JAVA_FLOAT_UNALIGNED, floats.order());
    } else if (buffer instanceof CharBuffer chars) {
      return ofTyped(buffer, whole, ValueLayout.JAVA_CHAR_UNALIGNED, chars.order());
    }
    return ofTyped(buffer, whole, ValueLayout.JAVA_SHORT_UNALIGNED, ((ShortBuffer) buffer).order());
  }

  private static BufferDescriptor ofTyped(
      Buffer buffer, MemorySegment whole, ValueLayout layout, ByteOrder order) {
    return new BufferDescriptor(
        buffer, whole, layout.carrier(), order == layout.order() ? null : layout.withOrder(order));
  }
}
