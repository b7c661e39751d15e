package turnout.rte.job;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Merges the ranks' output line by line, preserving the order of each rank's lines. */
public final class OutputMultiplexer {
  /** A longer line may be interleaved with another rank's output. */
  static final int MAX_LINE = 16 << 20;

  private final OutputOptions outputOptions;
  private final long job = ProcessHandle.current().pid();
  private final Sink out;
  private final Sink err;
  private final Map<Integer, Source> sources = new HashMap<>();
  private IntPredicate isUnbuffered = _ -> false;

  public OutputMultiplexer(OutputOptions outputOptions) {
    this(
        outputOptions,
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err));
  }

  public OutputMultiplexer(OutputOptions outputOptions, OutputStream out, OutputStream err) {
    this.outputOptions = outputOptions;
    this.out = new Sink(out);
    this.err = new Sink(err);
  }

  /** Selects the ranks whose incomplete lines are not buffered, since they may be prompts. */
  public synchronized void setUnbufferedRanks(IntPredicate ranks) {
    isUnbuffered = ranks;
  }

  public void enableTags() {
    outputOptions.tag = true;
  }

  /** Empty {@code bytes} mean end of stream. */
  public synchronized void write(int rank, boolean isError, byte[] bytes) throws IOException {
    int key = 2 * rank + (isError ? 1 : 0);
    Source source = sources.get(key);
    if (source == null) {
      source = new Source(rank, isError);
      sources.put(key, source);
    }
    source.append(bytes);
  }

  /** Writes every rank's incomplete lines. */
  public synchronized void flush() {
    try {
      for (Source source : sources.values()) {
        source.append(new byte[0]);
      }
    } catch (IOException _) {
      // The job has ended, so this cannot fail it.
    }
  }

  /** Writes one of mpirun's own messages to standard error. */
  public void printError(String line) {
    writeError((line + "\n").getBytes(System.err.charset()));
  }

  /** Terminates a rank's incomplete line on standard error, if there is one. */
  public void endErrorLine() {
    writeError(new byte[0]);
  }

  private synchronized void writeError(byte[] bytes) {
    try {
      err.write(this, "", bytes);
    } catch (IOException _) {
      // Standard error itself has failed, so this cannot be reported.
    }
  }

  /** Buffers the incomplete line of one rank's standard output or error. */
  private final class Source {
    private final int rank;
    private final boolean isError;
    private ByteArrayOutputStream partialLine = new ByteArrayOutputStream();

    Source(int rank, boolean isError) {
      this.rank = rank;
      this.isError = isError;
    }

    void append(byte[] bytes) throws IOException {
      int end = bytes.length;
      while (end > 0 && bytes[end - 1] != '\n') {
        end--;
      }
      if (end < bytes.length
          && (outputOptions.raw || partialLine.size() > MAX_LINE || isUnbuffered.test(rank))) {
        end = bytes.length;
      }
      partialLine.write(bytes, 0, end);
      if (end > 0 || bytes.length == 0) {
        writeLines(partialLine.toByteArray());
        partialLine = new ByteArrayOutputStream();
      }
      partialLine.write(bytes, end, bytes.length - end);
    }

    private void writeLines(byte[] lines) throws IOException {
      boolean toError = isError && !outputOptions.merge;
      Path file = outputOptions.getFile(job, rank, toError);
      if (file != null) {
        Files.createDirectories(file.toAbsolutePath().getParent());
        try (OutputStream stream = new FileOutputStream(file.toFile(), true)) {
          stream.write(lines);
        }
      }
      if (outputOptions.copy && lines.length > 0) {
        (toError ? err : out)
            .write(outputOptions.raw ? OutputMultiplexer.this : this, formatPrefix(), lines);
      }
    }

    private String formatPrefix() {
      StringBuilder prefix = new StringBuilder();
      if (outputOptions.timestamp) {
        LocalDateTime now =
            LocalDateTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.SECONDS);
        prefix.append('[').append(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(now)).append(']');
      }
      if (outputOptions.tag) {
        prefix.append('[').append(job).append(',').append(rank).append(']');
      }
      return prefix.isEmpty()
          ? ""
          : prefix.append(isError ? "<stderr>: " : "<stdout>: ").toString();
    }
  }

  /** Writes to one of mpirun's streams, first terminating another source's incomplete line. */
  private static final class Sink {
    private final OutputStream stream;
    private @Nullable Object partialLineOwner;

    Sink(OutputStream stream) {
      this.stream = stream;
    }

    void write(Object source, String prefix, byte[] bytes) throws IOException {
      ByteArrayOutputStream text = new ByteArrayOutputStream(bytes.length);
      if (partialLineOwner != null && partialLineOwner != source) {
        text.write('\n');
        partialLineOwner = null;
      }
      for (int start = 0, end = 0; start < bytes.length; start = end) {
        while (end < bytes.length && bytes[end++] != '\n') {}
        if (partialLineOwner == null) {
          text.write(prefix.getBytes(US_ASCII));
        }
        text.write(bytes, start, end - start);
        partialLineOwner = bytes[end - 1] == '\n' ? null : source;
      }
      text.writeTo(stream);
      stream.flush();
    }
  }
}
