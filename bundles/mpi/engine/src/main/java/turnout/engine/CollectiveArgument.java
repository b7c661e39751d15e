package turnout.engine;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.coll.CollectiveBuffer;
import turnout.data.Datatype;

/**
 * Describes a collective's buffer argument and its block layout. It is checked only if it is
 * significant on this rank. Offsets are as for {@link BufferDescriptor#findOrigin}.
 */
public record CollectiveArgument(
    @Nullable Object buffer,
    int offset,
    BlockLayout form,
    int count,
    int @Nullable [] counts,
    int @Nullable [] displacements,
    @Nullable Datatype type,
    @Nullable Datatype @Nullable [] types) {
  /** {@code MPI_IN_PLACE}: the other buffer is both input and output. */
  public static final Object IN_PLACE = new Object();

  /** The argument for {@link #IN_PLACE}, and for a buffer that a collective does not have. */
  public static final CollectiveArgument NONE = of(IN_PLACE, 0, 0, null);

  /** The factory that created the argument. */
  public enum BlockLayout {
    EQUAL,
    CONTIGUOUS,
    VARYING,
    MIXED
  }

  /** Contiguous blocks of equal count. */
  public static CollectiveArgument of(
      @Nullable Object buffer, int offset, int count, @Nullable Datatype type) {
    return new CollectiveArgument(buffer, offset, BlockLayout.EQUAL, count, null, null, type, null);
  }

  /** Contiguous blocks of varying counts. */
  public static CollectiveArgument ofContiguous(
      @Nullable Object buffer, int offset, int @Nullable [] counts, @Nullable Datatype type) {
    return new CollectiveArgument(
        buffer, offset, BlockLayout.CONTIGUOUS, 0, counts, null, type, null);
  }

  /** MPI's v form, with displacements in extents. */
  public static CollectiveArgument ofVarying(
      @Nullable Object buffer,
      int offset,
      int @Nullable [] counts,
      int @Nullable [] displacements,
      @Nullable Datatype type) {
    return new CollectiveArgument(
        buffer, offset, BlockLayout.VARYING, 0, counts, displacements, type, null);
  }

  /** MPI's w form, with displacements in bytes. */
  public static CollectiveArgument ofMixed(
      @Nullable Object buffer,
      int @Nullable [] counts,
      int @Nullable [] displacements,
      @Nullable Datatype @Nullable [] types) {
    return new CollectiveArgument(
        buffer, 0, BlockLayout.MIXED, 0, counts, displacements, Datatype.BYTE, types);
  }

  /** The buffer's memory, extended if a block may address elements before a slice. */
  BufferDescriptor findMemory(BufferCache buffers) {
    BufferDescriptor memory = buffers.find(buffer);
    for (int i = 0; displacements != null && i < displacements.length; i++) {
      if (displacements[i] < 0) {
        return memory.extendToUnderlyingBuffer();
      }
    }
    for (int i = 0; types != null && i < types.length; i++) {
      memory = memory.extendFor(types[i]);
    }
    return memory.extendFor(type);
  }

  /** Checks everything except the bounds, and returns the offset in bytes. */
  long findOrigin(BufferDescriptor memory, boolean writing) {
    if (form == BlockLayout.EQUAL) {
      return memory.findOrigin(offset, count, type, writing);
    }
    int[] blockCounts = Errors.requireArray(counts, "counts");
    long total = 0;
    for (int i = 0; i < blockCounts.length; i++) {
      total += Math.max(0, blockCounts[i]);
      if (types != null && i < types.length) {
        memory.findOrigin(0, blockCounts[i], types[i], writing);
      }
    }
    return memory.findOrigin(offset, form == BlockLayout.MIXED ? 0 : total, type, writing);
  }

  /** Checks {@code memory}, which must be usable in place, and points {@code blocks} at it. */
  CollectiveBuffer wrap(CollectiveBuffer blocks, BufferDescriptor memory, boolean writing) {
    long origin = findOrigin(memory, writing);
    return wrap(blocks, memory.getView(), origin).setOrder(memory.getOrder());
  }

  @SuppressWarnings("NullAway") // findOrigin has rejected null types.
  CollectiveBuffer wrap(CollectiveBuffer blocks, MemorySegment memory, long origin) {
    if (form == BlockLayout.EQUAL) {
      return blocks.set(memory, origin, count, type);
    }
    int[] blockCounts = Errors.requireArray(counts, "counts");
    if (form == BlockLayout.CONTIGUOUS) {
      return blocks.set(memory, origin, blockCounts, null, type);
    }
    int[] offsets = Errors.requireArray(displacements, "displacements");
    if (form == BlockLayout.VARYING) {
      return blocks.set(memory, origin, blockCounts, offsets, type);
    }
    Datatype[] blockTypes = Errors.requireNonNull(types, ErrorClass.TYPE, "array of datatypes");
    return blocks.set(memory, origin, blockCounts, offsets, blockTypes);
  }
}
