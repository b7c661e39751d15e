package turnout.osc.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import turnout.btl.Traits;
import turnout.data.BasicType;
import turnout.data.Data;
import turnout.data.Op;
import turnout.fakes.MemoryNetwork;
import turnout.osc.ExtentList;
import turnout.osc.Osc.Flavor;
import turnout.osc.Window;
import turnout.testkit.Cluster;
import turnout.testkit.TestRank;

/**
 * Compares random operations with an array model, while BTLs are swapped and links fail. A window
 * of longs has a region per origin, a common region that all add to, and a lock-guarded counter.
 */
class WindowModelTest {
  private static final int REGION_LENGTH = 12_000;
  private static final int ROUNDS = 12;
  private static final int MIN_FAULTS = 15;

  private final AtomicInteger faultCount = new AtomicInteger();
  private int size;
  private long[][] regions;
  private AtomicLongArray[] sums;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("turnout.seeds", 10));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void windowsMatchTheModelAcrossSwapsAndLinkFailures(int seed) {
    size = 1 + seed % 4;
    regions = new long[size][size * REGION_LENGTH];
    sums = new AtomicLongArray[size];
    Arrays.setAll(sums, _ -> new AtomicLongArray(REGION_LENGTH + 1));
    Map<String, MemoryNetwork> networks =
        Map.of(
            "rdma", new MemoryNetwork(new Traits(1, 1, 4096, 16384), 2, true, new Random(seed)),
            "plain", new MemoryNetwork(new Traits(1, 1, 512, 8192), 1, false, new Random(seed)));
    try (Cluster cluster = new Cluster(size, _ -> 0, TestRank::loadSelf)) {
      for (TestRank rank : cluster.getRanks()) {
        rank.loadBtl("rdma", networks.get("rdma").newBtl(), 90);
        rank.loadBtl("plain", networks.get("plain").newBtl(), 10);
        rank.loadSm();
      }
      AtomicBoolean isDone = new AtomicBoolean();
      CompletableFuture<Void> injector =
          CompletableFuture.runAsync(
              () -> injectFaults(cluster, networks, new Random(seed), isDone),
              task -> new Thread(task).start());
      try {
        Flavor flavor = Flavor.values()[seed % 5 == 4 ? 1 + seed % 2 : 0];
        cluster.run(rank -> new Origin(rank, new Random(100L * seed + rank.getRank())).run(flavor));
      } finally {
        isDone.set(true);
      }
      injector.join();
    }
  }

  private void injectFaults(
      Cluster cluster, Map<String, MemoryNetwork> networks, Random random, AtomicBoolean isDone) {
    while (!isDone.get()) {
      TestRank rank = cluster.getRank(random.nextInt(size));
      String name = List.of("rdma", "sm").get(random.nextInt(2));
      switch (random.nextInt(5)) {
        case 0 -> rank.unloadBtl(name);
        case 1 -> rank.setRanking(name, 5 + random.nextInt(90));
        case 2 -> networks.get(random.nextInt(4) == 0 ? "plain" : "rdma").breakRandomLink(false);
        default -> {
          if (!rank.hasBtl("sm")) {
            rank.loadSm();
          } else if (!rank.hasBtl("rdma")) {
            rank.loadBtl("rdma", networks.get("rdma").newBtl(), 90);
          }
        }
      }
      faultCount.incrementAndGet();
      LockSupport.parkNanos(random.nextInt(8_000_000));
    }
  }

  private final class Origin {
    private final TestRank rank;
    private final Random random;
    private final List<Runnable> checks = new ArrayList<>();
    private final MemorySegment memory;
    private Window window;

    Origin(TestRank rank, Random random) {
      this.rank = rank;
      this.random = random;
      memory = allocate((size + 1) * REGION_LENGTH + 1);
    }

    void run(Flavor flavor) {
      ClusterGroup.withWindow(
          rank,
          flavor == Flavor.DYNAMIC ? WindowMessenger.EMPTY : memory,
          flavor,
          opened -> {
            window = opened;
            if (flavor == Flavor.DYNAMIC) {
              assertThat(window.attach(memory, 1)).isZero();
            }
            window.fence();
            for (int round = 0; round < ROUNDS || needsMoreFaults(); round++) {
              runEpoch(round % 3);
            }
          });
      long[] actual = memory.toArray(JAVA_LONG);
      assertThat(Arrays.mismatch(actual, regions[rank.getRank()])).isEqualTo(size * REGION_LENGTH);
      AtomicLongArray sum = sums[rank.getRank()];
      assertThat(Arrays.copyOfRange(actual, size * REGION_LENGTH, actual.length))
          .isEqualTo(IntStream.range(0, sum.length()).mapToLong(sum::get).toArray());
    }

    private boolean needsMoreFaults() {
      byte[] vote = {(byte) (faultCount.get() < MIN_FAULTS ? 1 : 0)};
      return new ClusterGroup(rank).allGather(vote)[0][0] == 1;
    }

    private void runEpoch(int synchronisation) {
      int[] all = IntStream.range(0, size).toArray();
      if (synchronisation == 0) {
        IntStream.of(all).forEach(this::runOperations);
        window.fence();
      } else if (synchronisation == 1) {
        window.post(all);
        window.start(all);
        IntStream.of(all).forEach(this::runOperations);
        window.complete(all);
        rank.getProgress().await(window::isExposureComplete);
      } else {
        random.ints(6, 0, size).forEach(this::runOperationsUnderLock);
      }
      checks.forEach(Runnable::run);
      checks.clear();
    }

    private void runOperationsUnderLock(int target) {
      boolean isExclusive = random.nextBoolean();
      window.lock(target, isExclusive);
      runOperations(target);
      if (isExclusive) {
        long counterOffset = 8L * (size + 1) * REGION_LENGTH;
        MemorySegment counter = allocate(1);
        window.transfer(false, new Data().set(counter), target, counterOffset);
        window.flushLocal(target);
        assertThat(counter.get(JAVA_LONG, 0))
            .isEqualTo(sums[target].getAndIncrement(REGION_LENGTH));
        counter.set(JAVA_LONG, 0, counter.get(JAVA_LONG, 0) + 1);
        window.transfer(true, new Data().set(counter), target, counterOffset);
      }
      if (!window.isFlushed(target)) {
        window.flush(target);
      }
      window.unlock(target);
    }

    /** Adds to the common region, and performs one more operation in this origin's region. */
    private void runOperations(int target) {
      int[] common = generateIndices(size);
      MemorySegment addends = generateValues(common.length);
      window.accumulate(
          new Data().set(addends), null, target, toExtents(common), BasicType.LONG, Op.SUM);
      for (int i = 0; i < common.length; i++) {
        sums[target].addAndGet(common[i] - size * REGION_LENGTH, addends.getAtIndex(JAVA_LONG, i));
      }

      int[] indices = generateIndices(rank.getRank());
      ExtentList runs = toExtents(indices);
      long[] model = regions[target];
      long[] before = IntStream.of(indices).mapToLong(index -> model[index]).toArray();
      MemorySegment values = generateValues(indices.length);
      MemorySegment result = allocate(indices.length);
      Data origin = new Data().set(values);
      Data resultData = new Data().set(result);
      int kind = random.nextInt(6);
      if (kind < 2) {
        window.transfer(true, origin, target, runs);
      } else if (kind < 4) {
        window.transfer(false, resultData, target, runs);
      } else if (kind == 4) {
        // The second sees the first, as accumulates keep their order.
        window.accumulate(origin, null, target, runs, BasicType.LONG, Op.BXOR);
        window.accumulate(origin, resultData, target, runs, BasicType.LONG, Op.REPLACE);
        Arrays.setAll(before, i -> before[i] ^ values.getAtIndex(JAVA_LONG, i));
      } else {
        compareAndSwap(target, indices[0]);
        return;
      }
      for (int i = 0; (kind < 2 || kind == 4) && i < indices.length; i++) {
        model[indices[i]] = values.getAtIndex(JAVA_LONG, i);
      }
      if (kind >= 2) {
        checks.add(
            () -> assertThat(Arrays.mismatch(result.toArray(JAVA_LONG), before)).isEqualTo(-1));
      }
    }

    private void compareAndSwap(int target, int index) {
      long before = regions[target][index];
      long[] expected = {before + random.nextInt(2)};
      long[] replacement = {random.nextLong()};
      long[] result = new long[1];
      window.compareAndSwap(wrap(replacement), wrap(expected), wrap(result), target, 8L * index);
      regions[target][index] = expected[0] == before ? replacement[0] : before;
      checks.add(() -> assertThat(result).containsExactly(before));
    }

    /** Returns random indices of a region, in one run, a few, or thousands. */
    private int[] generateIndices(int region) {
      int count = 1 + random.nextInt(random.nextBoolean() ? 8 : REGION_LENGTH / 2);
      int run =
          List.of(1, 3, 700, REGION_LENGTH, REGION_LENGTH, REGION_LENGTH).get(random.nextInt(6));
      int first = region * REGION_LENGTH + random.nextInt(REGION_LENGTH - 2 * count + 1);
      return IntStream.range(0, count).map(i -> first + i + i / run).toArray();
    }

    private MemorySegment generateValues(int count) {
      return allocate(count).copyFrom(MemorySegment.ofArray(random.longs(count).toArray()));
    }

    private MemorySegment allocate(int longs) {
      return switch (random.nextInt(5)) {
        case 0 -> MemorySegment.ofArray(new long[longs]);
        case 1 -> Arena.ofAuto().allocate(JAVA_LONG, longs);
        default -> rank.getMpool().allocate(8L * longs);
      };
    }
  }

  private static Data wrap(long[] values) {
    return new Data().set(MemorySegment.ofArray(values));
  }

  private static ExtentList toExtents(int[] indices) {
    ExtentList.Builder runs = new ExtentList.Builder();
    IntStream.of(indices).forEach(index -> runs.add(8L * index, 8));
    return runs.build();
  }
}
