package turnout.btl.openib;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.btl.Traits;

/**
 * Parses and holds one entry of {@code btl_openib_receive_queues}.
 *
 * @param kind whether the buffers are per peer or shared
 * @param size the maximum fragment size
 * @param count the number of buffers for fragments
 * @param lowWatermark consumed buffers are reposted, in one call, when only this many remain
 * @param creditWindow credits are returned in a header-only message once this many have accumulated
 * @param sendDepth the maximum number of outstanding sends
 */
record QueueSpec(
    Kind kind, int size, int count, int lowWatermark, int creditWindow, int sendDepth) {
  private static final int MAX_QUEUES = 8;
  private static final int MAX_COUNT = 16384;
  private static final int MIN_DEPTH = 16;
  private static final int DEFAULT_DEPTH = 128;

  /** The queue types, named by their letters in the parameter. */
  enum Kind {
    /** Per peer: the sender consumes a credit for each buffer. */
    P,
    /** Shared by all peers: when it is empty, the hardware retries. */
    S,
    /** Shared, and reached through one XRC sender for each host. */
    X
  }

  static QueueSpec of(Kind kind, int size, int count) {
    return of(kind, size, count, Math.max(1, count * 3 / 4));
  }

  private static QueueSpec of(Kind kind, int size, int count, int lowWatermark) {
    int sendDepth = Math.clamp(2L * count, MIN_DEPTH, DEFAULT_DEPTH);
    int window = Math.clamp(count / 2, 1, Math.max(1, lowWatermark));
    return new QueueSpec(kind, size, count, lowWatermark, window, sendDepth);
  }

  /** Includes the reserve for header-only messages: one per credit window, and the initial send. */
  int getTotalBufferCount() {
    return kind == Kind.P ? count + count / creditWindow + 1 : count;
  }

  /** Parses the parameter's value. A blank value gives an empty list. */
  static List<QueueSpec> parse(String text) {
    List<QueueSpec> queues = new ArrayList<>();
    if (text.isBlank()) {
      return queues;
    }
    try {
      String[] entries = text.split(":", -1);
      require(entries.length <= MAX_QUEUES, "it has more than %d queues".formatted(MAX_QUEUES));
      for (String entry : entries) {
        QueueSpec queue = parseEntry(entry.strip().toUpperCase(Locale.ROOT).split("\\s*,\\s*", -1));
        if (!queues.isEmpty()) {
          require(queue.size > queues.getLast().size, "the sizes must be in ascending order");
          require(queue.isXrc() == queues.getLast().isXrc(), "X cannot be mixed with P or S");
        }
        queues.add(queue);
      }
      require(
          queues.getLast().size >= Traits.MIN_FRAGMENT,
          "the largest size must be at least " + Traits.MIN_FRAGMENT);
      return List.copyOf(queues);
    } catch (IllegalArgumentException e) {
      throw new TurnoutException(
          ErrorClass.ARG,
          "btl_openib_receive_queues=%s is invalid: %s. Use the form P,2k,32:S,64k,256, or unset it."
              .formatted(text, e.getMessage()));
    }
  }

  /** Accepts and ignores Open MPI's additional fields, since the reserve is computed. */
  private static QueueSpec parseEntry(String[] fields) {
    require(fields[0].matches("[PSX]"), "a queue begins with P, S or X");
    Kind kind = Kind.valueOf(fields[0]);
    require(fields.length >= 3, "a queue needs a size and a count");
    require(fields.length <= (kind == Kind.P ? 6 : 7), "a queue has too many numbers");
    int size = parseNumber(fields[1], "size", Traits.MAX_FRAGMENT);
    int count = parseNumber(fields[2], "count", Math.min(MAX_COUNT, (1 << 30) / size));
    QueueSpec queue =
        fields.length > 3
            ? of(kind, size, count, parseNumber(fields[3], "low watermark", count))
            : of(kind, size, count);
    for (int i = 5; i < fields.length; i++) {
      parseNumber(fields[i], "number", MAX_COUNT);
    }
    if (fields.length <= 4) {
      return queue;
    }
    if (kind == Kind.P) {
      // A window above the low watermark could leave the sender with no credit and none in flight.
      int window = parseNumber(fields[4], "window", queue.lowWatermark);
      return new QueueSpec(kind, size, count, queue.lowWatermark, window, queue.sendDepth);
    }
    int sendDepth = Math.max(MIN_DEPTH, parseNumber(fields[4], "number of sends", MAX_COUNT));
    return new QueueSpec(kind, size, count, queue.lowWatermark, 1, sendDepth);
  }

  private static int parseNumber(String field, String fieldName, int max) {
    String rule = "the %s \"%s\" must be from 1 to %d".formatted(fieldName, field, max);
    require(field.matches("[0-9]{1,9}[KM]?"), rule);
    int shift = field.endsWith("K") ? 10 : field.endsWith("M") ? 20 : 0;
    long value =
        Long.parseLong(shift == 0 ? field : field.substring(0, field.length() - 1)) << shift;
    require(value >= 1 && value <= max, rule);
    return (int) value;
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }

  boolean isXrc() {
    return kind == Kind.X;
  }
}
