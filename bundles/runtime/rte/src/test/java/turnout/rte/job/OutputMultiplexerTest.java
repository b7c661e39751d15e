package turnout.rte.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputMultiplexerTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final OutputMultiplexer multiplexer =
      new OutputMultiplexer(new OutputOptions(List.of("merge")), out, out);

  @Test
  void linesOfDifferentRanksNeverMix() throws IOException {
    write(0, "a");
    write(1, "b\nc");
    write(0, "a\n");
    write(1, "");
    write(2, "d\n");
    assertThat(out.toString(UTF_8)).isEqualTo("b\naa\nc\nd\n");
  }

  @Test
  void promptIsNotBuffered() throws IOException {
    multiplexer.setUnbufferedRanks(rank -> rank == 0);
    write(0, "n? ");
    assertThat(out.toString(UTF_8)).isEqualTo("n? ");
    write(0, "ok\n");
    assertThat(out.toString(UTF_8)).isEqualTo("n? ok\n");
  }

  @Test
  void lineBufferIsBounded() throws IOException {
    multiplexer.write(0, true, new byte[OutputMultiplexer.MAX_LINE + 1]);
    multiplexer.write(0, true, new byte[1]);
    assertThat(out.size()).isEqualTo(OutputMultiplexer.MAX_LINE + 2);
  }

  private void write(int rank, String text) throws IOException {
    multiplexer.write(rank, false, text.getBytes(UTF_8));
  }
}
