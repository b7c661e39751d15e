package turnout.engine;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import turnout.data.Data;
import turnout.data.Datatype;
import turnout.osc.ExtentList;

/** Performs one read or write in chunks. It returns the byte count, which is short at EOF. */
record FileTransfer(boolean isWrite, Data data, Datatype type, FileView view, long offset)
    implements FileIoWorker.Task {
  private static final int CHUNK_BYTES = 1 << 20;

  @Override
  public long run(FileChannel file) throws IOException {
    // Bytes are swapped by whole items.
    long unit = view.swapsBytes() ? Math.max(1, type.size()) : 1;
    long chunkBytes = Math.ceilDiv(CHUNK_BYTES, unit) * unit;
    boolean needsCopy = view.swapsBytes() || !data.isContiguous() || !data.memory().isNative();
    int bounceBytes = needsCopy ? Math.toIntExact(Math.min(chunkBytes, data.size())) : 0;
    MemorySegment bounce = MemorySegment.ofArray(new byte[bounceBytes]);
    for (long position = 0; position < data.size(); position += chunkBytes) {
      long length = Math.min(chunkBytes, data.size() - position);
      MemorySegment chunk =
          needsCopy
              ? bounce.asSlice(0, length)
              : data.memory().asSlice(data.origin() + position, length);
      long count =
          needsCopy ? transferCopy(file, chunk, position) : transfer(file, chunk, position);
      if (count < length) {
        return position + count;
      }
    }
    return data.size();
  }

  /** The file offset of the first byte. The data must not be empty. */
  long getStartOffset() {
    return view.findFileOffset(offset * view.etype().size());
  }

  /** The file offset after the last byte. */
  long getEndOffset() {
    return view.findFileOffset(offset * view.etype().size() + data.size() - 1) + 1;
  }

  private long transferCopy(FileChannel file, MemorySegment bounce, long position)
      throws IOException {
    if (isWrite) {
      data.read(position, bounce, 0, bounce.byteSize());
      convertByteOrder(bounce);
      return transfer(file, bounce, position);
    }
    long count = transfer(file, bounce, position);
    convertByteOrder(bounce.asSlice(0, count));
    data.write(position, bounce, 0, count);
    return count;
  }

  private void convertByteOrder(MemorySegment packed) {
    if (view.swapsBytes()) {
      ByteSwapper.swap(packed, type);
    }
  }

  private long transfer(FileChannel file, MemorySegment packed, long position) throws IOException {
    long start = offset * view.etype().size() + position;
    ExtentList runs = ExtentList.of(view.displacement(), view.filetype(), start, packed.byteSize());
    ByteBuffer bytes = packed.asByteBuffer();
    for (int run = 0; run < runs.count(); run++) {
      bytes.limit((int) (runs.position(run) + runs.length(run)));
      while (bytes.hasRemaining()) {
        long fileOffset = runs.offset(run) + bytes.position() - runs.position(run);
        if ((isWrite ? file.write(bytes, fileOffset) : file.read(bytes, fileOffset)) < 0) {
          return bytes.position();
        }
      }
    }
    return bytes.position();
  }
}
