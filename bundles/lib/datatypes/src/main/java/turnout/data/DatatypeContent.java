package turnout.data;

import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;

/** Summarises the basic elements of one item of a {@link Datatype}, ignoring displacements. */
record DatatypeContent(
    long size,
    long elementCount,
    int depth,
    @Nullable BasicType element,
    @Nullable Class<?> primitive,
    boolean hasPacked,
    int signatureHash,
    int signature) {
  /** {@code basic} is null for the LB and UB markers. */
  static DatatypeContent ofBasic(@Nullable BasicType basic, int signature) {
    int hash = TypeSignature.getPrimitiveHash(signature);
    if (basic == null) {
      return new DatatypeContent(0, 0, 0, null, null, false, hash, signature);
    }
    boolean isPacked = basic == BasicType.PACKED;
    return new DatatypeContent(
        basic.size(), 1, 0, basic, basic.primitive(), isPacked, hash, signature);
  }

  /** {@code pair} is non-null for a predefined pair. Overflow throws ArithmeticException. */
  static DatatypeContent of(DatatypeDefinition definition, @Nullable BasicType pair) {
    long size = 0;
    long count = 0;
    int depth = 0;
    int signature = TypeSignature.UNTYPED;
    boolean hasByteOrder = false;
    boolean hasPacked = false;
    BasicType element = definition.types().length == 0 ? null : definition.getType(0).element();
    Class<?> primitive = definition.types().length == 0 ? null : definition.getType(0).primitive();
    for (Datatype type : definition.types()) {
      depth = Math.max(depth, type.content.depth + 1);
    }
    if (depth > Datatype.MAX_DEPTH) {
      throw new TurnoutException(
          ErrorClass.TYPE,
          "Datatypes can be nested %d deep at most. List the parts in one struct instead."
              .formatted(Datatype.MAX_DEPTH));
    }
    for (int i = 0; i < definition.getBlockCount(); i++) {
      DatatypeContent block = definition.getType(i).content;
      int length = definition.lengths()[i];
      if (length > 0 && block.size > 0) {
        element = size == 0 || element == block.element ? block.element : null;
        primitive = size == 0 || primitive == block.primitive ? block.primitive : null;
        size = Math.addExact(size, Math.multiplyExact(block.size, length));
        count += block.elementCount * length;
        signature = block.signature;
        hasByteOrder |= TypeSignature.isFromNative(signature);
        hasPacked |= block.hasPacked;
      }
    }
    size = Math.multiplyExact(size, definition.count());
    count *= definition.count();
    signature = hasPacked || size == 0 ? TypeSignature.UNTYPED : signature;
    boolean isMixed = primitive == null && !hasPacked && size > 0;
    int hash =
        isMixed
            ? SignatureHash.ofDefinition(definition)
            : TypeSignature.getPrimitiveHash(signature);
    signature = isMixed ? TypeSignature.ofMixed(hash, hasByteOrder) : signature;
    return new DatatypeContent(
        size, count, depth, pair != null ? pair : element, primitive, hasPacked, hash, signature);
  }
}
