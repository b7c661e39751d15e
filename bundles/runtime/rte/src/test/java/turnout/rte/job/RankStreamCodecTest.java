package turnout.rte.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RankStreamCodecTest {
  private static final int DEFAULT_RANK = 9;
  private static final int MARKER_BYTES = 8;

  /** Records each rank's output, with its exits in line. */
  private static final class Recorder implements RankListener {
    final Map<Integer, String> streams = new HashMap<>();

    @Override
    public void onOutput(int rank, boolean isError, byte[] bytes) {
      assertThat(isError).isTrue();
      streams.merge(
          rank, bytes.length == 0 ? "<end>" : new String(bytes, ISO_8859_1), String::concat);
    }

    @Override
    public void onExit(int rank, int status) {
      streams.merge(rank, "<exit " + status + ">", String::concat);
    }
  }

  @Test
  void eventsAndUnframedBytesSurviveRandomChunking() {
    byte[] frame = encodeExit();
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      ByteArrayOutputStream pipe = new ByteArrayOutputStream();
      Recorder expected = new Recorder();
      RankListener encoder = new RankStreamCodec.Encoder(OutputStream.nullOutputStream(), pipe);
      for (int event = 0; event < 30; event++) {
        int rank = random.nextInt(3);
        int status = random.nextInt();
        byte[] bytes = new byte[random.nextInt(1 << random.nextInt(15))];
        random.nextBytes(bytes);
        int kind = random.nextInt(5);
        if (kind == 0) {
          List.of(encoder, expected).forEach(listener -> listener.onExit(rank, status));
        } else if (kind <= 2) {
          byte[] output = kind == 1 ? bytes : frame; // A rank's output may look like a frame.
          List.of(encoder, expected).forEach(listener -> listener.onOutput(rank, true, output));
        } else {
          int length = kind == 3 ? bytes.length + 1 : random.nextInt(1, MARKER_BYTES);
          byte[] unframed = Arrays.copyOf(kind == 3 ? bytes : frame, length);
          pipe.writeBytes(unframed);
          expected.onOutput(DEFAULT_RANK, true, unframed);
        }
      }
      assertThat(decodeInChunks(pipe.toByteArray(), random))
          .as("seed %d", seed)
          .isEqualTo(expected.streams);
    }
  }

  @Test
  void markerWithAnInvalidLengthIsUnframedOutput() {
    for (int length : new int[] {-2, Integer.MIN_VALUE, 4096, Integer.MAX_VALUE}) {
      byte[] frame = encodeExit();
      byte[] invalid = frame.clone();
      ByteBuffer.wrap(invalid).putInt(invalid.length - Integer.BYTES, length);
      byte[] stream = ByteBuffer.allocate(2 * frame.length).put(invalid).put(frame).array();
      assertThat(decodeInChunks(stream, new Random(length)))
          .isEqualTo(Map.of(DEFAULT_RANK, new String(invalid, ISO_8859_1), 1, "<exit 7>"));
    }
  }

  @Test
  void eachWriteIsAtomicInAPipe() {
    List<Integer> lengths = new ArrayList<>();
    OutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            lengths.add(length);
          }
        };
    new RankStreamCodec.Encoder(out, OutputStream.nullOutputStream())
        .onOutput(0, false, new byte[100_000]);
    assertThat(lengths).isNotEmpty().allMatch(length -> length <= 4096);
  }

  private static byte[] encodeExit() {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    new RankStreamCodec.Encoder(OutputStream.nullOutputStream(), frame).onExit(1, 7);
    return frame.toByteArray();
  }

  private static Map<Integer, String> decodeInChunks(byte[] stream, Random random) {
    Recorder recorder = new Recorder();
    RankStreamCodec.Decoder decoder = new RankStreamCodec.Decoder(recorder, DEFAULT_RANK, true);
    for (int start = 0; start < stream.length; ) {
      int end = Math.min(stream.length, start + 1 + random.nextInt(1 << random.nextInt(13)));
      decoder.accept(Arrays.copyOfRange(stream, start, end));
      start = end;
    }
    decoder.accept(new byte[0]);
    return recorder.streams;
  }
}
