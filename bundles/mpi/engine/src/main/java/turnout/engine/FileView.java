package turnout.engine;

import java.nio.ByteOrder;
import java.util.List;
import turnout.ErrorClass;
import turnout.data.Datatype;

/**
 * Describes a rank's view of a file: {@code filetype}, repeated from {@code displacement} on.
 *
 * @param etype the elementary type, which is the unit of offsets
 * @param representation {@code native}, {@code internal}, which is the same, or {@code external32}
 */
public record FileView(
    long displacement, Datatype etype, Datatype filetype, String representation) {
  static final FileView BYTES = new FileView(0, Datatype.BYTE, Datatype.BYTE, "native");

  /** Throws unless the view is valid. */
  void check() {
    String name = Errors.requireNonNull(representation, ErrorClass.ARG, "data representation");
    if (List.of("native", "internal", "external32").stream().noneMatch(name::equalsIgnoreCase)) {
      throw Errors.of(
          ErrorClass.UNSUPPORTED_DATAREP,
          "There is no data representation '%s'. Use native, internal or external32.",
          name);
    }
    if (displacement < 0) {
      throw Errors.of(
          ErrorClass.ARG, "The view's displacement is %d; it must be 0 or more.", displacement);
    }
    boolean[] isAscending = {filetype.size() == 0 || filetype.extent() > 0};
    long[] last = {0};
    filetype.forEachRun(
        0,
        filetype.size(),
        (offset, _) -> {
          isAscending[0] &= offset >= last[0];
          last[0] = offset;
        });
    if (etype.size() == 0 || filetype.size() % etype.size() != 0 || !isAscending[0]) {
      throw Errors.of(
          ErrorClass.TYPE,
          "The filetype %s must consist of whole etypes %s, at ascending displacements from 0 on.",
          filetype,
          etype);
    }
  }

  /** Whether values in the file have another byte order than in memory. */
  boolean swapsBytes() {
    return representation.equalsIgnoreCase("external32")
        && ByteOrder.nativeOrder() != ByteOrder.BIG_ENDIAN;
  }

  /** Converts a byte count to a count of etypes. */
  long toEtypeCount(long bytes) {
    if (bytes % etype.size() != 0 || (bytes > 0 && filetype.size() == 0)) {
      throw Errors.of(
          ErrorClass.TYPE,
          "%d bytes are not a whole number of the view's %s, or the view is empty. Match the"
              + " datatype to the view.",
          bytes,
          etype);
    }
    return bytes / etype.size();
  }

  /** Converts an offset in etypes to a byte offset in the file. */
  long toByteOffset(long offset) {
    checkOffset(offset, 0);
    return findFileOffset(offset * etype.size());
  }

  /** Converts a position among the visible bytes to a byte offset in the file. */
  long findFileOffset(long position) {
    long[] found = {displacement};
    filetype.forEachRun(
        position, Math.min(1, filetype.size()), (offset, _) -> found[0] = displacement + offset);
    return found[0];
  }

  /** Throws unless {@code count} etypes from {@code offset} on have valid file offsets. */
  void checkOffset(long offset, long count) {
    double bytes = ((double) offset + count) * etype.size();
    double tiles = filetype.size() == 0 ? 0 : bytes / filetype.size() + 1;
    if (offset < 0
        || displacement + tiles * Math.max(filetype.extent(), filetype.size()) > 0x1p62) {
      throw Errors.of(
          ErrorClass.ARG, "The offset %d is negative, or beyond the largest file.", offset);
    }
  }

  /** The offset of the first etype that starts at or after byte {@code fileSize}. */
  long findEndOffset(long fileSize) {
    if (filetype.size() == 0 || fileSize <= displacement) {
      return 0;
    }
    long low = 0;
    long high =
        ((fileSize - displacement) / filetype.extent() + 1) * (filetype.size() / etype.size());
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (toByteOffset(middle) < fileSize) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
