import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Holds the arguments of a collective on blocks of doubles and verifies its result, for either API.
 * Each step writes its index at the end of every send block, and expects it, or a sum of it, in the
 * receive buffer. With touched data, every cache line of a block has such a marker. The root
 * rotates over the ranks.
 */
final class CollectiveCase {
  interface Call {
    void run(int root) throws Exception;
  }

  final Object out;
  final Object in;
  final int count;
  final int[] counts;
  final int[] displacements;
  final boolean isTouched;
  private final int rank;
  private final int size;

  /** {@code allocator} creates a double[] or a ByteBuffer for a number of doubles. */
  CollectiveCase(int rank, int size, int bytes, boolean isTouched, IntFunction<Object> allocator) {
    this.isTouched = isTouched;
    this.rank = rank;
    this.size = size;
    count = bytes / Double.BYTES;
    out = allocator.apply(count * size);
    in = allocator.apply(count * size);
    counts = new int[size];
    displacements = new int[size];
    Arrays.fill(counts, count);
    Arrays.setAll(displacements, block -> block * count);
  }

  BenchmarkTimer.Case createCase(String name, Call call) {
    int sent = name.matches("scatterv?|(neighbor)?alltoall[vw]?|reducescatter") ? size : 1;
    int received = name.matches(".*(gatherv?|alltoall[vw]?)") ? size : 1;
    int last = name.startsWith("neighbor") ? size - 2 : received - 1;
    boolean onlyAtRoot = name.matches("gatherv?|reduce");
    Object result = name.equals("bcast") ? out : in;
    boolean onlyRootWrites = result == out;
    int terms =
        switch (name) {
          case "scan" -> rank + 1;
          case "exscan" -> rank;
          default -> name.contains("reduce") ? size : 1;
        };
    return new BenchmarkTimer.Case(
        1,
        i -> {
          int root = i % size;
          if (rank == root || !onlyRootWrites) {
            for (int block = 0; block < sent; block++) writeMarkers(out, block, i);
          }
          call.run(root);
          if (terms > 0 && (rank == root || !onlyAtRoot)) {
            if (isTouched && onlyRootWrites && rank == root) return;
            for (int block = isTouched ? 0 : last; block <= last; block++) {
              checkMarkers(result, block, (double) i * terms);
            }
          }
        });
  }

  void writeMarkers(Object buffer, int block, double value) {
    int end = (block + 1) * count;
    if (isTouched) {
      for (int k = end - count; k < end; k += BenchmarkTimer.CACHE_LINE_DOUBLES)
        putDouble(buffer, k, value);
    }
    putDouble(buffer, end - 1, value);
  }

  void checkMarkers(Object buffer, int block, double expected) {
    int end = (block + 1) * count;
    if (isTouched) {
      for (int k = end - count; k < end; k += BenchmarkTimer.CACHE_LINE_DOUBLES) {
        BenchmarkTimer.check(getDouble(buffer, k) == expected);
      }
    }
    BenchmarkTimer.check(getDouble(buffer, end - 1) == expected);
  }

  private static void putDouble(Object buffer, int index, double value) {
    if (buffer instanceof double[] array) array[index] = value;
    else ((ByteBuffer) buffer).putDouble(index * Double.BYTES, value);
  }

  private static double getDouble(Object buffer, int index) {
    return buffer instanceof double[] array
        ? array[index]
        : ((ByteBuffer) buffer).getDouble(index * Double.BYTES);
  }
}
