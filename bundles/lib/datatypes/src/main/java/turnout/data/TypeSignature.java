package turnout.data;

import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;

/**
 * Encodes the datatype and byte order of a message as an int that is sent with it. It does not
 * depend on the count, so a receive that matches its send usually needs one comparison.
 *
 * <pre>
 * bits 0-3   the type code, whose low two bits are the element shift
 * bit  4     from an array, a segment or a buffer in native byte order
 * bit  5     from a ByteBuffer whose order() is not native
 * bit  6     the bytes on the wire are in that non-native order
 * bits 7-21  for a datatype of several primitives, its {@link SignatureHash}
 * bits 24-   how many high bits of the hash the PML could not carry
 * </pre>
 *
 * <p>A ByteBuffer's {@code order()} is unreliable, since {@code slice()} and {@code duplicate()}
 * reset it to big-endian. So values never move between a non-native ByteBuffer and native memory. A
 * typed view in non-native order has neither bit 4 nor bit 5, and is compatible with both.
 */
public final class TypeSignature {
  /** The number of bits that a PML carries if it can. */
  public static final int BITS = 22;

  /** The number of bits that a PML must carry: all but the hash. */
  public static final int MIN_BITS = 7;

  /** BYTE and PACKED, which match any signature. */
  public static final int UNTYPED = 0;

  /** The header of a message of objects; see {@link turnout.protocol.ObjectHeaders}. */
  public static final int OBJECT_HEADER = 13;

  /** The operand of a reduction that was rejected for its byte order. */
  public static final int FOREIGN_OPERAND = 15;

  static final int OBJECT_DATA = 14;

  private static final int FIRST_TYPED = 4;
  private static final int MIXED = 8;
  private static final int CONFLICT = 12;
  private static final int CODE_MASK = 15;
  private static final int SHIFT_MASK = 3;
  private static final int FROM_NATIVE = 16;
  private static final int FROM_FOREIGN_BYTES = 32;
  private static final int SOURCES = FROM_NATIVE | FROM_FOREIGN_BYTES;
  private static final int FOREIGN_ON_WIRE = 64;
  private static final int HASH_MASK = (1 << BITS) - (1 << MIN_BITS);
  private static final int DROPPED_BITS_OFFSET = 24;

  /** By type code. */
  private static final String[] NAMES = {
    "BYTE", "BYTE", "BYTE", "BYTE",
    "BOOLEAN", "SHORT", "INT", "LONG",
    "a struct", "CHAR", "FLOAT", "DOUBLE",
    "different datatypes", "OBJECT", "OBJECT", "a non-native ByteBuffer"
  };

  /** The remedy for every error about byte order. */
  public static final String BYTE_ORDER_REMEDY =
      "Allocate with MPI.newByteBuffer, or call order(ByteOrder.nativeOrder()) before filling the"
          + " buffer, and again after ByteBuffer.slice() or duplicate(), which reset it.";

  private TypeSignature() {}

  /** The byte order of a buffer argument. */
  public enum BufferOrder {
    /** An array, a segment, or a buffer whose {@code order()} is native. */
    NATIVE,
    /** An IntBuffer or the like in non-native order, which is sent as a native copy. */
    FOREIGN_VIEW,
    /** A ByteBuffer in non-native order, whose bytes are sent as they are. */
    FOREIGN_BYTES;

    /** The signature of a datatype in such a buffer. */
    public int getSignature(Datatype type) {
      int signature = type.signature();
      if (this == NATIVE || (signature & FROM_NATIVE) == 0) {
        return signature;
      }
      int unordered = signature & ~FROM_NATIVE;
      return this == FOREIGN_VIEW ? unordered : unordered | FROM_FOREIGN_BYTES | FOREIGN_ON_WIRE;
    }
  }

  /** The signature of one primitive, in native order. */
  static int ofElement(BasicType element) {
    int code =
        switch (element) {
          case BOOLEAN -> 4;
          case SHORT -> 5;
          case INT -> 6;
          case LONG -> 7;
          case CHAR -> 9;
          case FLOAT, FLOAT_COMPLEX -> 10;
          case DOUBLE, DOUBLE_COMPLEX -> 11;
          default -> UNTYPED;
        };
    return getElementShift(code) == 0 ? code : code | FROM_NATIVE;
  }

  /** The {@link SignatureHash} of a primitive with this signature. */
  static int getPrimitiveHash(int signature) {
    return signature & CODE_MASK;
  }

  /** The signature of a datatype of several primitives, in native order. */
  static int ofMixed(int hash, boolean hasByteOrder) {
    return MIXED | (hasByteOrder ? FROM_NATIVE : 0) | ((hash << MIN_BITS) & HASH_MASK);
  }

  static boolean isFromNative(int signature) {
    return (signature & FROM_NATIVE) != 0;
  }

  /** The logarithm of the size of an element; 0 if the sizes differ. */
  public static int getElementShift(int signature) {
    return signature & SHIFT_MASK;
  }

  public static boolean isUntyped(int signature) {
    return (signature & CODE_MASK) < FIRST_TYPED;
  }

  /** Whether the bytes are those of multi-byte values in a non-native ByteBuffer. */
  public static boolean isForeignOnWire(int signature) {
    return (signature & FOREIGN_ON_WIRE) != 0;
  }

  /** For a PML that carries only the low {@code bitCount} bits: what the receiver reports. */
  public static int truncate(int signature, int bitCount) {
    int carried = signature & ((1 << bitCount) - 1);
    return (carried & CODE_MASK) == MIXED
        ? carried | (BITS - bitCount) << DROPPED_BITS_OFFSET
        : carried;
  }

  /** Whether the datatypes match, whatever the byte orders. */
  public static boolean haveSameType(int first, int second) {
    int droppedBits = Math.max(first, second) >>> DROPPED_BITS_OFFSET;
    int mask = CODE_MASK | (HASH_MASK & (HASH_MASK >>> droppedBits));
    return isUntyped(first) || isUntyped(second) || ((first ^ second) & mask) == 0;
  }

  /** Whether one is from native memory and the other from a non-native ByteBuffer. */
  private static boolean haveOrderConflict(int first, int second) {
    return !isUntyped(first) && !isUntyped(second) && ((first | second) & SOURCES) == SOURCES;
  }

  /**
   * Whether the elements of {@code source} must be byte-swapped to match {@code target}, which is
   * the case between a non-native view and a non-native ByteBuffer.
   */
  public static boolean needsSwap(int source, int target) {
    return isForeignOnWire(source ^ target)
        && getElementShift(source) > 0
        && !isUntyped(source)
        && !isUntyped(target)
        && haveSameType(source, target)
        && !isFromNative(source | target);
  }

  /** The signature of data that contain both, after any byte swap of {@code added}. */
  public static int merge(int current, int added) {
    if (isUntyped(current) || added == FOREIGN_OPERAND) {
      return added;
    } else if (isUntyped(added) || current == FOREIGN_OPERAND) {
      return current;
    }
    return haveSameType(current, added) ? current | (added & SOURCES) : CONFLICT;
  }

  /**
   * The signature to compare a message of {@code size} bytes with, which may end within an item of
   * the receive's datatype.
   *
   * @param expected the signature of {@code type} in the receive buffer
   */
  public static int getPrefixSignature(int expected, Datatype type, long size) {
    if ((expected & CODE_MASK) != MIXED || size % type.size() == 0) {
      return expected;
    }
    int hash = SignatureHash.ofPrefix(type, size);
    int order = expected & (SOURCES | FOREIGN_ON_WIRE);
    return (hash <= CODE_MASK ? hash : ofMixed(hash, false)) | order;
  }

  /** Whether the signature is that of a datatype of several primitives. */
  public static boolean isMixed(int signature) {
    return (signature & CODE_MASK) == MIXED;
  }

  /** Whether data sent as {@code actual} may be received as {@code expected}. */
  public static boolean matches(int actual, int expected) {
    return actual != FOREIGN_OPERAND
        && haveSameType(actual, expected)
        && !haveOrderConflict(actual, expected);
  }

  /** Whether {@link #convert} has anything to do. Callers test it first, to allocate nothing. */
  public static boolean needsConversion(int actual, int expected) {
    return !matches(actual, expected) || needsSwap(actual, expected);
  }

  /** Returns the mismatch error, or else byte-swaps {@code size} bytes of any {@code data}. */
  public static @Nullable TurnoutException convert(
      String subject, int actual, int expected, @Nullable Data data, long size) {
    if (!matches(actual, expected)) {
      return createMismatchError(subject, actual, expected);
    }
    try {
      if (data != null) {
        data.swapBytes(size, 1 << getElementShift(actual));
      }
      return null;
    } catch (TurnoutException e) {
      return e;
    }
  }

  /**
   * The error for signatures that do not {@linkplain #matches match}.
   *
   * @param subject begins the error's message, as in "A message from rank 1"
   */
  public static TurnoutException createMismatchError(String subject, int actual, int expected) {
    String problem;
    if (actual == FOREIGN_OPERAND) {
      problem =
          "cannot be computed: an operand is a ByteBuffer whose byte order is not native. "
              + BYTE_ORDER_REMEDY;
    } else if (haveSameType(actual, expected)) {
      problem =
          "moves %s between native memory and a ByteBuffer whose byte order is not native. %s"
              .formatted(NAMES[actual & CODE_MASK], BYTE_ORDER_REMEDY);
    } else {
      problem =
          "is sent as %s but received as %s%s. Use datatypes with the same sequence of primitives on both sides, or BYTE."
              .formatted(
                  NAMES[actual & CODE_MASK],
                  NAMES[expected & CODE_MASK],
                  isMixed(actual) && isMixed(expected) ? " with other fields" : "");
    }
    return new TurnoutException(ErrorClass.TYPE, subject + " " + problem);
  }
}
