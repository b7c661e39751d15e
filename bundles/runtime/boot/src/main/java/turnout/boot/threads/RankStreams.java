package turnout.boot.threads;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.function.IntSupplier;
import turnout.rte.job.RankListener;

/** Replaces the JVM's standard streams by ones that tell the calling ranks apart. */
final class RankStreams {
  /** The JVM's message if a second class loader loads the same JNI library. */
  private static final String JNI_CONFLICT = "already loaded in another classloader";

  private static final String JNI_ADVICE =
      "turnout: Ranks that share a JVM cannot each load a JNI library. Give each rank its own JVM,"
          + " with --ranks-per-jvm 1.\n";

  private RankStreams() {}

  /** Ranks other than {@code inputRank} read an empty stream. */
  static void install(IntSupplier currentRank, int inputRank, RankListener listener) {
    System.setOut(new Output(new RankOutput(currentRank, false, listener), System.out));
    System.setErr(new Output(new RankOutput(currentRank, true, listener), System.err));
    System.setIn(new RankInput(currentRank, inputRank, System.in));
  }

  private static final class Output extends PrintStream {
    Output(OutputStream target, PrintStream original) {
      super(target, false, original.charset());
    }

    /** The other ranks still need the stream. */
    @Override
    public void close() {}
  }

  private static final class RankOutput extends OutputStream {
    private final IntSupplier currentRank;
    private final boolean isError;
    private final RankListener listener;

    RankOutput(IntSupplier currentRank, boolean isError, RankListener listener) {
      this.currentRank = currentRank;
      this.isError = isError;
      this.listener = listener;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      if (length > 0) {
        int rank = currentRank.getAsInt();
        listener.onOutput(rank, isError, Arrays.copyOfRange(bytes, offset, offset + length));
        if (isError && new String(bytes, offset, length, UTF_8).contains(JNI_CONFLICT)) {
          listener.onOutput(rank, true, JNI_ADVICE.getBytes(UTF_8));
        }
      }
    }
  }

  private static final class RankInput extends InputStream {
    private final IntSupplier currentRank;
    private final int inputRank;
    private final InputStream original;

    RankInput(IntSupplier currentRank, int inputRank, InputStream original) {
      this.currentRank = currentRank;
      this.inputRank = inputRank;
      this.original = original;
    }

    private InputStream getSource() {
      return currentRank.getAsInt() == inputRank ? original : nullInputStream();
    }

    @Override
    public int read() throws IOException {
      return getSource().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return getSource().read(bytes, offset, length);
    }

    @Override
    public int available() throws IOException {
      return getSource().available();
    }
  }
}
