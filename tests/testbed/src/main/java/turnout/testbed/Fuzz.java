package turnout.testbed;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * Runs seeded test cases on invalid input. A case must return or throw the expected exception type,
 * and stay within an allocation limit. {@code -Dfuzz.factor} multiplies the number of cases.
 */
public final class Fuzz {
  private static final int FACTOR = Integer.getInteger("fuzz.factor", 1);
  private static final int PARSER_CASE_COUNT = 2000;
  private static final long MAX_BINARY_ALLOCATION = 1 << 20;

  /** A short text can name a long range. */
  private static final long MAX_TEXT_ALLOCATION = 32 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private static final String[] TOKENS = {
    "",
    " ",
    "\n",
    "=",
    ":",
    ",",
    "-",
    "[",
    "]",
    "#",
    "*",
    "'",
    "\\",
    "/",
    "%",
    "0",
    "k",
    "e",
    "99999999999",
    "\0",
    "é"
  };

  private Fuzz() {}

  /** Passes mutated copies of a valid message to a parser. */
  public static void testBytes(
      byte[] valid, Class<? extends Exception> rejection, ThrowingConsumer<byte[]> parser) {
    run(
        PARSER_CASE_COUNT,
        MAX_BINARY_ALLOCATION,
        rejection,
        random -> parser.accept(mutate(valid, random)));
  }

  /** Passes mutated copies of a valid text to a parser. */
  public static void testText(
      String valid, Class<? extends Exception> rejection, ThrowingConsumer<String> parser) {
    run(
        PARSER_CASE_COUNT,
        MAX_TEXT_ALLOCATION,
        rejection,
        random -> parser.accept(mutate(valid, random)));
  }

  /** Runs the cases. Some must be rejected and some accepted, or the test would prove nothing. */
  public static void run(
      int caseCount,
      long maxBytes,
      Class<? extends Exception> rejection,
      ThrowingConsumer<RandomGenerator> testCase) {
    int rejected = 0;
    for (int seed = 0; seed < caseCount * FACTOR; seed++) {
      // Class loading allocates too, so a case fails only if it exceeds maxBytes twice.
      long before = THREADS.getCurrentThreadAllocatedBytes();
      rejected += isRejected(seed, rejection, testCase) ? 1 : 0;
      if (THREADS.getCurrentThreadAllocatedBytes() - before > maxBytes) {
        before = THREADS.getCurrentThreadAllocatedBytes();
        isRejected(seed, rejection, testCase);
        long bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
        assertTrue(bytes <= maxBytes, "seed " + seed + " allocated " + bytes + " bytes");
      }
    }
    assertTrue(rejected > 0 && rejected < caseCount * FACTOR, rejected + " cases were rejected");
  }

  private static boolean isRejected(
      int seed, Class<? extends Exception> rejection, ThrowingConsumer<RandomGenerator> testCase) {
    try {
      testCase.accept(new SplittableRandom(seed));
      return false;
    } catch (Throwable e) {
      if (!rejection.isInstance(e)) {
        throw new AssertionError("seed " + seed + ": " + e, e);
      }
      return true;
    }
  }

  /** Returns a boundary value, or else a number from 0 to {@code typicalMax}. */
  public static long nextBoundaryValue(RandomGenerator random, int typicalMax) {
    if (random.nextInt(4) > 0) {
      return random.nextInt(typicalMax + 1);
    }
    long[] edges = {0, typicalMax, 1L << 31, 1L << 32, 1L << 62, Long.MIN_VALUE};
    long edge = edges[random.nextInt(edges.length)] + random.nextInt(-2, 3);
    return random.nextBoolean() ? edge : -edge;
  }

  /** A copy with a few bytes changed, or of another length. */
  public static byte[] mutate(byte[] valid, RandomGenerator random) {
    int length = random.nextInt(4) > 0 ? valid.length : random.nextInt(valid.length + 9);
    byte[] bytes = Arrays.copyOf(valid, length);
    for (int edits = random.nextInt(4); edits > 0 && length > 0; edits--) {
      int index = random.nextInt(length);
      switch (random.nextInt(4)) {
        case 0 -> bytes[index] = (byte) random.nextInt();
        case 1 -> bytes[index] = (byte) (bytes[index] + random.nextInt(-2, 3));
        case 2 -> bytes[index] = random.nextBoolean() ? Byte.MAX_VALUE : Byte.MIN_VALUE;
        default -> Arrays.fill(bytes, index, Math.min(length, index + Long.BYTES), (byte) -1);
      }
    }
    return bytes;
  }

  private static String mutate(String valid, RandomGenerator random) {
    StringBuilder text = new StringBuilder(valid);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int index = random.nextInt(text.length() + 1);
      text.replace(index, index + random.nextInt(4), TOKENS[random.nextInt(TOKENS.length)]);
    }
    return text.toString();
  }
}
