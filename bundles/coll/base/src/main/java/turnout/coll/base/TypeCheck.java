package turnout.coll.base;

import org.jspecify.annotations.Nullable;
import turnout.TurnoutException;
import turnout.data.Data;
import turnout.data.TypeSignature;

/**
 * Checks the datatypes and byte orders of one call, by the {@link TypeSignature}s of its messages.
 *
 * <p>Most algorithms forward other ranks' data, which need not match the forwarding rank's
 * datatype. So a message has the merged signature of all its sender's data, and a rank checks that
 * against its receive buffer at the end. In a pairwise collective each pair of ranks may use a
 * different datatype, and each block is checked on arrival.
 */
final class TypeCheck {
  private static final String SUBJECT = "A block of a collective";

  /** Whether each block moves directly from its source to its destination. */
  boolean isPairwise;

  boolean isReduction;

  /** The size of a broadcast whose root may have a smaller count than this rank. */
  long maxResultSize = Long.MAX_VALUE;

  private final BufferRegions regions;
  private final BufferBinding in;
  private final BufferBinding out;
  private int merged;

  TypeCheck(BufferRegions regions, BufferBinding in, BufferBinding out) {
    this.regions = regions;
    this.in = in;
    this.out = out;
  }

  void clear() {
    isPairwise = false;
    isReduction = false;
    maxResultSize = Long.MAX_VALUE;
  }

  void begin() {
    merged = in.signature;
  }

  int getSendSignature(ScheduleStep send) {
    return isPairwise ? in.getSignatureAt(send.address) : merged;
  }

  /** Whether {@link #checkArrival} has nothing to do for a message with this signature. */
  boolean isExpected(int signature) {
    return signature == merged && !isPairwise;
  }

  /** Checks a receive that has stored {@code size} bytes, with {@code size > 0}. */
  @Nullable TurnoutException checkArrival(
      ScheduleStep receive, int actual, long size, boolean isExactSize) {
    if (isPairwise) {
      return checkBlock(actual, out.getSignatureAt(receive.address), receive.address, size);
    }
    int local = TypeSignature.isUntyped(out.signature) ? in.signature : out.signature;
    if (!isExactSize && !TypeSignature.matches(actual, local)) {
      // The datatype is the cause of the wrong size, so it is the better error.
      return TypeSignature.createMismatchError(SUBJECT, actual, local);
    }
    int previous = merged;
    boolean needsSwap = TypeSignature.needsSwap(actual, merged);
    merged =
        needsSwap && isReduction
            ? TypeSignature.FOREIGN_OPERAND
            : TypeSignature.merge(merged, actual);
    return needsSwap && !isReduction ? checkBlock(actual, previous, receive.address, size) : null;
  }

  /** Checks a completed copy, which in a pairwise collective is this rank's own block. */
  @Nullable TurnoutException checkCopy(ScheduleStep copy) {
    return isPairwise
        ? checkBlock(in.getSignatureAt(copy.left), out.getSignatureAt(copy.to), copy.to, copy.bytes)
        : null;
  }

  /** After the last step: checks the result, of which each block has {@code maxSize} at most. */
  @Nullable TurnoutException checkResult(long maxSize) {
    if (merged == out.signature || isPairwise || TypeSignature.isUntyped(out.signature)) {
      return null;
    }
    TurnoutException error = null;
    for (int i = 0; i < out.getBlockCount() && error == null; i++) {
      long size = Math.min(out.parts.bytes(i), Math.min(maxSize, maxResultSize));
      error = checkBlock(merged, out.signature, out.parts.at(i), size);
    }
    return error;
  }

  private @Nullable TurnoutException checkBlock(int actual, int expected, long address, long size) {
    if (!TypeSignature.needsConversion(actual, expected)) {
      return null;
    }
    Data block = new Data().set(regions.getMemory(address), BufferRegions.getOffset(address), size);
    return TypeSignature.convert(SUBJECT, actual, expected, block, size);
  }
}
