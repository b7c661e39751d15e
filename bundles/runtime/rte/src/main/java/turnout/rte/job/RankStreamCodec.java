package turnout.rte.job;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Carries the events of ranks that share a JVM over its standard output and error. The JVM itself,
 * native code and child processes write to the same pipes, so each frame starts with a marker and
 * is small enough for a pipe to keep it whole.
 *
 * <pre>marker (8 bytes), rank (int), exit status (int), length or EXIT (int), output</pre>
 */
public final class RankStreamCodec {
  /** Its first byte occurs in no UTF-8 text, and nowhere else in the marker. */
  private static final byte[] MARKER = {-1, 0, 'T', 'u', 'r', 'n', 0, -2};

  private static final int HEADER_BYTES = MARKER.length + 3 * Integer.BYTES;
  private static final int EXIT = -1;

  /** PIPE_BUF, the size of the largest atomic write: Linux's, or else POSIX's minimum. */
  private static final int MAX_FRAME = System.getProperty("os.name").equals("Linux") ? 4096 : 512;

  private RankStreamCodec() {}

  /** Writes the frames to unbuffered streams. */
  public record Encoder(OutputStream out, OutputStream err) implements RankListener {
    @Override
    public void onOutput(int rank, boolean isError, byte[] bytes) {
      int offset = 0;
      do {
        int length = Math.min(bytes.length - offset, MAX_FRAME - HEADER_BYTES);
        write(isError ? err : out, startFrame(rank, 0, length).put(bytes, offset, length));
        offset += length;
      } while (offset < bytes.length);
    }

    @Override
    public void onExit(int rank, int status) {
      write(err, startFrame(rank, status, EXIT));
    }

    private static ByteBuffer startFrame(int rank, int status, int length) {
      ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + Math.max(length, 0));
      return frame.put(MARKER).putInt(rank).putInt(status).putInt(length);
    }

    @SuppressWarnings("ByteBufferBackingArray") // startFrame allocates the buffer.
    private static void write(OutputStream stream, ByteBuffer frame) {
      try {
        stream.write(frame.array());
      } catch (IOException _) {
        // The launcher has gone, which ends this JVM.
      }
    }
  }

  /** Decodes the chunks of one stream, of which an empty one is the last. */
  public static final class Decoder implements Consumer<byte[]> {
    private final RankListener listener;
    private final int defaultRank;
    private final boolean isError;
    private byte[] incomplete = {};

    /** Bytes outside frames count as the output of {@code defaultRank}. */
    public Decoder(RankListener listener, int defaultRank, boolean isError) {
      this.listener = listener;
      this.defaultRank = defaultRank;
      this.isError = isError;
    }

    @Override
    public void accept(byte[] chunk) {
      byte[] bytes = Arrays.copyOf(incomplete, incomplete.length + chunk.length);
      System.arraycopy(chunk, 0, bytes, incomplete.length, chunk.length);
      int start = 0;
      while (true) {
        int marker = findMarker(bytes, start);
        forwardUnframed(bytes, start, marker);
        start = decodeFrame(bytes, marker);
        if (start == marker) {
          break;
        }
      }
      incomplete = Arrays.copyOfRange(bytes, start, bytes.length);
      if (chunk.length == 0) {
        forwardUnframed(incomplete, 0, incomplete.length);
      }
    }

    private void forwardUnframed(byte[] bytes, int start, int end) {
      if (start < end) {
        listener.onOutput(defaultRank, isError, Arrays.copyOfRange(bytes, start, end));
      }
    }

    /** Returns the index after the frame at {@code start}, or {@code start} if it is incomplete. */
    private int decodeFrame(byte[] bytes, int start) {
      if (bytes.length - start < HEADER_BYTES) {
        return start;
      }
      ByteBuffer header = ByteBuffer.wrap(bytes).position(start + MARKER.length);
      int rank = header.getInt();
      int status = header.getInt();
      int length = header.getInt();
      int body = header.position();
      if (length == EXIT) {
        listener.onExit(rank, status);
        return body;
      } else if (length < 0 || length > MAX_FRAME - HEADER_BYTES) {
        forwardUnframed(bytes, start, start + 1); // Other output that contains the marker.
        return start + 1;
      } else if (length > bytes.length - body) {
        return start;
      }
      listener.onOutput(rank, isError, Arrays.copyOfRange(bytes, body, body + length));
      return body + length;
    }

    /** Returns the index of the next marker, which the end of the bytes may cut short. */
    private static int findMarker(byte[] bytes, int start) {
      for (int i = start; i < bytes.length; i++) {
        int length = Math.min(MARKER.length, bytes.length - i);
        if (bytes[i] == MARKER[0] && Arrays.equals(bytes, i, i + length, MARKER, 0, length)) {
          return i;
        }
      }
      return bytes.length;
    }
  }
}
