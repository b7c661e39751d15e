package turnout.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Provides fast memory access and copies. A segment of unknown class costs checks and virtual calls
 * on every access, more so at a megamorphic call site. A constant segment costs almost nothing, and
 * neither does one whose class has just been tested.
 */
public final class RawMemory {
  /**
   * The whole address space if this JVM was started with native access, else an empty segment. A
   * BTL that passes it, with an address as the offset, must keep that memory alive itself.
   */
  public static final MemorySegment ALL =
      RawMemory.class.getModule().isNativeAccessEnabled()
          ? MemorySegment.NULL.reinterpret(Long.MAX_VALUE)
          : MemorySegment.NULL.asSlice(0, 0);

  /**
   * The alignment of a large bounce buffer. Some processors copy several times more slowly if the
   * target's offset within its page is a few bytes above the source's (4K aliasing).
   */
  public static final int PAGE_BYTES = 4 << 10;

  private static final Class<? extends MemorySegment> NATIVE = ALL.getClass();
  private static final Class<? extends MemorySegment> BYTES =
      MemorySegment.ofArray(new byte[0]).getClass();
  private static final Class<? extends MemorySegment> INTS =
      MemorySegment.ofArray(new int[0]).getClass();
  private static final Class<? extends MemorySegment> DOUBLES =
      MemorySegment.ofArray(new double[0]).getClass();
  private static final Class<? extends MemorySegment> FLOATS =
      MemorySegment.ofArray(new float[0]).getClass();
  private static final Class<? extends MemorySegment> LONGS =
      MemorySegment.ofArray(new long[0]).getClass();

  private RawMemory() {}

  /** As {@link #ALL}, but requests native access if necessary, which makes the JVM warn. */
  public static MemorySegment all() {
    return ALL.byteSize() > 0 ? ALL : ALL.reinterpret(Long.MAX_VALUE);
  }

  /** Copies between segments of any classes, without becoming megamorphic. */
  public static void copy(
      MemorySegment source, long from, MemorySegment target, long to, long length) {
    Class<?> in = getClassOf(source);
    Class<?> out = getClassOf(target);
    if (in == NATIVE && out == NATIVE) {
      if (length == Long.BYTES) { // repeated from move, which takes much longer to compile
        copyWord(NATIVE.cast(source), from, NATIVE.cast(target), to);
      } else {
        fromNative(source, from, target, to, length);
      }
    } else if (in == BYTES && out == NATIVE) {
      fromBytes(source, from, target, to, length);
    } else if (in == NATIVE && out == BYTES) {
      toBytes(source, from, target, to, length);
    } else if (in == INTS && out == NATIVE) {
      fromInts(source, from, target, to, length);
    } else if (in == NATIVE && out == INTS) {
      toInts(source, from, target, to, length);
    } else if (in == DOUBLES && out == NATIVE) {
      fromDoubles(source, from, target, to, length);
    } else if (in == NATIVE && out == DOUBLES) {
      toDoubles(source, from, target, to, length);
    } else if (in == FLOATS && out == NATIVE) {
      fromFloats(source, from, target, to, length);
    } else if (in == NATIVE && out == FLOATS) {
      toFloats(source, from, target, to, length);
    } else if (in == LONGS && out == NATIVE) {
      fromLongs(source, from, target, to, length);
    } else if (in == NATIVE && out == LONGS) {
      toLongs(source, from, target, to, length);
    } else if (in != out || !copyArrays(source, from, target, to, length)) {
      fromAny(source, from, target, to, length);
    }
  }

  /**
   * Copies whole elements between two arrays of one type, or returns false. Unlike a segment's
   * copy, {@link System#arraycopy} is fast before the JIT has compiled its caller.
   */
  private static boolean copyArrays(
      MemorySegment source, long from, MemorySegment target, long to, long length) {
    Object in = source.heapBase().orElse(null);
    Object out = target.heapBase().orElse(null);
    long sourceStart =
        source.address() + Objects.checkFromIndexSize(from, length, source.byteSize());
    long targetStart = target.address() + Objects.checkFromIndexSize(to, length, target.byteSize());
    int shift = getElementShift(in);
    if (in == null
        || out == null
        || ((sourceStart | targetStart | length) & ((1 << shift) - 1)) != 0) {
      return false;
    }
    System.arraycopy(
        in,
        (int) (sourceStart >> shift),
        out,
        (int) (targetStart >> shift),
        (int) (length >> shift));
    return true;
  }

  private static int getElementShift(@Nullable Object array) {
    if (array instanceof double[] || array instanceof long[]) {
      return 3;
    } else if (array instanceof int[] || array instanceof float[]) {
      return 2;
    }
    return array instanceof byte[] ? 0 : 1;
  }

  /** Whether {@code memory} is native and not a mapped file. */
  static boolean isUnmappedNative(MemorySegment memory) {
    return getClassOf(memory) == NATIVE;
  }

  /** C1 compiles {@code getClass} on an interface type as a native call, but not on Object. */
  static Class<?> getClassOf(Object object) {
    return object.getClass();
  }

  // One method per pair of classes: its casts give the JIT the exact types even without inlining,
  // and it is compiled only if a program uses that pair.

  private static void fromNative(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(NATIVE.cast(a), from, NATIVE.cast(b), to, n);
  }

  private static void fromBytes(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(BYTES.cast(a), from, NATIVE.cast(b), to, n);
  }

  private static void toBytes(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(NATIVE.cast(a), from, BYTES.cast(b), to, n);
  }

  private static void fromInts(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(INTS.cast(a), from, NATIVE.cast(b), to, n);
  }

  private static void toInts(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(NATIVE.cast(a), from, INTS.cast(b), to, n);
  }

  private static void fromDoubles(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(DOUBLES.cast(a), from, NATIVE.cast(b), to, n);
  }

  private static void toDoubles(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(NATIVE.cast(a), from, DOUBLES.cast(b), to, n);
  }

  private static void fromFloats(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(FLOATS.cast(a), from, NATIVE.cast(b), to, n);
  }

  private static void toFloats(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(NATIVE.cast(a), from, FLOATS.cast(b), to, n);
  }

  private static void fromLongs(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(LONGS.cast(a), from, NATIVE.cast(b), to, n);
  }

  private static void toLongs(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(NATIVE.cast(a), from, LONGS.cast(b), to, n);
  }

  private static void fromAny(MemorySegment a, long from, MemorySegment b, long to, long n) {
    move(a, from, b, to, n);
  }

  private static void copyWord(MemorySegment a, long from, MemorySegment b, long to) {
    b.set(JAVA_LONG_UNALIGNED, to, a.get(JAVA_LONG_UNALIGNED, from));
  }

  private static void move(MemorySegment a, long from, MemorySegment b, long to, long n) {
    if (n == Long.BYTES) {
      copyWord(a, from, b, to);
    } else if (Memmove.canCopy(a, b, n)) {
      Memmove.copy(a, from, b, to, n);
    } else {
      MemorySegment.copy(a, JAVA_BYTE, from, b, JAVA_BYTE, to, n);
    }
  }
}
