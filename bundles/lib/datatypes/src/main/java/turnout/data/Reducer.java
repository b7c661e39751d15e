package turnout.data;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies reduction operations. It owns work buffers, so it is not thread-safe and should be
 * reused. Callers have validated the operation and type with {@link Op#check}.
 */
public final class Reducer {
  /** The size of a temporary buffer, unless one item is larger. */
  private static final int CHUNK_BYTES = 32 * 1024;

  private static final int MIN_VECTOR_BYTES = 24;

  /** A multiple of every element's size. */
  private static final int OPERAND_BYTES = 960;

  private static final ValueLayout.OfDouble DOUBLE = ValueLayout.JAVA_DOUBLE_UNALIGNED;

  private final MemorySegment workBuffer = Arena.ofAuto().allocate(2 * OPERAND_BYTES, Data.GRAIN);
  private final @Nullable VectorReductions[] vectorReductions =
      new VectorReductions[BasicType.DOUBLE.ordinal() + 1];

  /**
   * Computes {@code target = left op right} over {@code length} packed bytes, a multiple of {@link
   * Op#unit}. The target may be either operand, but may not overlap one otherwise.
   */
  public void combine(
      Op op,
      Datatype type,
      MemorySegment left,
      long leftOffset,
      MemorySegment right,
      long rightOffset,
      MemorySegment target,
      long targetOffset,
      long length) {
    if (op.function != null) {
      applyFunction(
          op.function, type, left, leftOffset, right, rightOffset, target, targetOffset, length);
    } else if (op == Op.REPLACE) {
      RawMemory.copy(left, leftOffset, target, targetOffset, length);
    } else if (op == Op.NO_OP) {
      RawMemory.copy(right, rightOffset, target, targetOffset, length);
    } else if (length > 0) {
      BasicType element = Objects.requireNonNull(type.element());
      Op.Kind kind = op.kind;
      long done = 0;
      if (length >= MIN_VECTOR_BYTES) {
        done =
            reduceVector(
                kind, element, left, leftOffset, right, rightOffset, target, targetOffset, length);
      }
      if (done < length) {
        reduceScalar(
            kind,
            element,
            left,
            leftOffset + done,
            right,
            rightOffset + done,
            target,
            targetOffset + done,
            length - done);
      }
    }
  }

  /** Copies heap operands to native memory, so that the scalar code stays monomorphic. */
  private void reduceScalar(
      Op.Kind kind,
      BasicType element,
      MemorySegment left,
      long leftOffset,
      MemorySegment right,
      long rightOffset,
      MemorySegment target,
      long targetOffset,
      long length) {
    if (RawMemory.isUnmappedNative(left)
        && RawMemory.isUnmappedNative(right)
        && RawMemory.isUnmappedNative(target)) {
      for (long i = 0; i < length; i += element.size()) {
        ScalarReductions.combine(
            kind, element, left, leftOffset + i, right, rightOffset + i, target, targetOffset + i);
      }
      return;
    }
    for (long done = 0; done < length; done += OPERAND_BYTES) {
      long chunk = Math.min(OPERAND_BYTES, length - done);
      RawMemory.copy(left, leftOffset + done, workBuffer, 0, chunk);
      RawMemory.copy(right, rightOffset + done, workBuffer, OPERAND_BYTES, chunk);
      for (long i = 0; i < chunk; i += element.size()) {
        ScalarReductions.combine(
            kind, element, workBuffer, i, workBuffer, OPERAND_BYTES + i, workBuffer, i);
      }
      RawMemory.copy(workBuffer, 0, target, targetOffset + done, chunk);
    }
  }

  /** Reduces the prefix that a vectorised loop supports, and returns its length in bytes. */
  private long reduceVector(
      Op.Kind kind,
      BasicType element,
      MemorySegment left,
      long leftOffset,
      MemorySegment right,
      long rightOffset,
      MemorySegment target,
      long targetOffset,
      long length) {
    BasicType lane = VectorReductions.getLaneType(kind, element);
    if (lane == null) {
      return 0;
    }
    long bytes = length & -lane.size();
    if (kind == Op.Kind.SUM && lane == BasicType.DOUBLE) {
      if (left.isNative() && right.isNative() && target.isNative()) {
        addDoubles(left, leftOffset, right, rightOffset, target, targetOffset, bytes);
        return bytes;
      } else if (addToArray(left, leftOffset, right, rightOffset, target, targetOffset, bytes)
          || addToArray(right, rightOffset, left, leftOffset, target, targetOffset, bytes)) {
        return bytes;
      }
    }
    VectorReductions reductions = vectorReductions[lane.ordinal()];
    if (reductions == null) {
      reductions = new VectorReductions(lane);
      vectorReductions[lane.ordinal()] = reductions;
    }
    reductions.combine(
        kind, element, left, leftOffset, right, rightOffset, target, targetOffset, bytes);
    return bytes;
  }

  /** The most common reduction, which is memory-bound without blocking into arrays. */
  private static void addDoubles(
      MemorySegment left,
      long leftOffset,
      MemorySegment right,
      long rightOffset,
      MemorySegment target,
      long targetOffset,
      long length) {
    for (long i = 0; i < length; i += Double.BYTES) {
      double sum = left.get(DOUBLE, leftOffset + i) + right.get(DOUBLE, rightOffset + i);
      target.set(DOUBLE, targetOffset + i, sum);
    }
  }

  /**
   * Adds a {@code double[]} and a BTL's memory or another such array, or returns false for other
   * operands.
   */
  private static boolean addToArray(
      MemorySegment incoming,
      long incomingAddress,
      MemorySegment local,
      long localOffset,
      MemorySegment target,
      long targetOffset,
      long length) {
    long localStart = local.address() + localOffset;
    long targetStart = target.address() + targetOffset;
    if ((localStart | targetStart) % Double.BYTES != 0
        || !(local.heapBase().orElse(null) instanceof double[] addends)
        || !(target.heapBase().orElse(null) instanceof double[] sums)) {
      return false;
    }
    int from = (int) (localStart / Double.BYTES);
    int to = (int) (targetStart / Double.BYTES);
    int count = (int) (length / Double.BYTES);
    if (incoming == RawMemory.ALL) {
      for (int i = 0; i < count; i++) {
        sums[to + i] = addends[from + i] + RawMemory.ALL.get(DOUBLE, incomingAddress + 8L * i);
      }
      return true;
    }
    long incomingStart = incoming.address() + incomingAddress;
    if (incomingStart % Double.BYTES == 0
        && incoming.heapBase().orElse(null) instanceof double[] others) {
      addArrays(others, (int) (incomingStart / Double.BYTES), addends, from, sums, to, count);
      return true;
    }
    return false;
  }

  private static void addArrays(
      double[] left,
      int leftIndex,
      double[] right,
      int rightIndex,
      double[] sums,
      int to,
      int count) {
    if (leftIndex == to && rightIndex == to) { // C2 vectorises only a loop with one index.
      for (int i = to; i < to + count; i++) {
        sums[i] = left[i] + right[i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        sums[to + i] = left[leftIndex + i] + right[rightIndex + i];
      }
    }
  }

  /** A user-defined function may re-enter this class, so this uses no work buffer. */
  private static void applyFunction(
      Op.Function function,
      Datatype type,
      MemorySegment left,
      long leftOffset,
      MemorySegment right,
      long rightOffset,
      MemorySegment target,
      long targetOffset,
      long length) {
    long step = length == 0 ? 0 : Math.min(length, getChunkSize(type.size()));
    for (long done = 0; done < length; done += step) {
      long chunk = Math.min(step, length - done);
      function.combine(
          left.asSlice(leftOffset + done, chunk),
          right.asSlice(rightOffset + done, chunk),
          target.asSlice(targetOffset + done, chunk),
          (int) (chunk / type.size()),
          type);
    }
  }

  /**
   * Computes {@code inOut = in op inOut}, as a local reduction or an accumulate does. Both have the
   * same packed size, but their datatypes may differ in layout; {@code type} is either one.
   */
  public void apply(Op op, Datatype type, Data in, Data inOut) {
    long size = in.size();
    if (size == 0 || op == Op.NO_OP) {
      return;
    }
    if (in.isContiguous() && inOut.isContiguous()) {
      MemorySegment target = inOut.memory();
      long offset = inOut.origin();
      combine(op, type, in.memory(), in.origin(), target, offset, target, offset, size);
      return;
    }
    long step = Math.min(size, getChunkSize(op.unit(type)));
    MemorySegment left = allocateTemp(step);
    MemorySegment right = allocateTemp(step);
    for (long done = 0; done < size; done += step) {
      long chunk = Math.min(step, size - done);
      in.read(done, left, 0, chunk);
      inOut.read(done, right, 0, chunk);
      combine(op, type, left, 0, right, 0, right, 0, chunk);
      inOut.write(done, right, 0, chunk);
    }
  }

  private static long getChunkSize(long unit) {
    return Math.max(1, CHUNK_BYTES / unit) * unit;
  }

  static MemorySegment allocateTemp(long size) {
    long[] words = new long[Math.toIntExact(Math.ceilDiv(size, Long.BYTES))];
    return MemorySegment.ofArray(words).asSlice(0, size);
  }
}
