package turnout.lab.compare;

import java.util.ArrayList;
import java.util.List;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;

/** Requests that the ranks time some iterations of a pattern, with messages of one size. */
record BenchmarkBatch(TrafficPattern pattern, int bytes, int iterations) {
  static final String CHANNEL = "compare";

  /** The time of one message or call. Median and tail equal the mean, except in a ping-pong. */
  record Timing(double meanNanos, double medianNanos, double tailNanos) {
    void writeTo(MessageWriter out) {
      out.putDouble(meanNanos).putDouble(medianNanos).putDouble(tailNanos);
    }

    static Timing readFrom(MessageReader in) {
      return new Timing(in.getDouble(), in.getDouble(), in.getDouble());
    }
  }

  /** An empty list makes the ranks exit. */
  static byte[] encode(List<BenchmarkBatch> batches) {
    MessageWriter out = new MessageWriter().putInt(batches.size());
    batches.forEach(b -> out.putInt(b.pattern.ordinal()).putInt(b.bytes).putInt(b.iterations));
    return out.toBytes();
  }

  static List<BenchmarkBatch> decode(byte[] message) {
    List<BenchmarkBatch> batches = new ArrayList<>();
    MessageReader in = new MessageReader(message);
    for (int remaining = in.getCount(); remaining > 0; remaining--) {
      batches.add(
          new BenchmarkBatch(in.getEnum(TrafficPattern.values()), in.getInt(), in.getInt()));
    }
    return batches;
  }

  /** Scales the iterations to take {@code targetNanos}, going by the {@code last} timing. */
  BenchmarkBatch resize(Timing last, long targetNanos) {
    double iterationNanos = last.meanNanos() * getMessagesPerIteration();
    return new BenchmarkBatch(
        pattern, bytes, (int) Math.clamp(targetNanos / iterationNanos, 1, Workload.MAX_ITERATIONS));
  }

  int getMessagesPerIteration() {
    return switch (pattern) {
      case PING_PONG -> 2;
      case STREAM -> Math.clamp((4 << 20) / Math.max(1, bytes), 1, Workload.WINDOW);
      default -> 1;
    };
  }
}
