package turnout.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static turnout.data.Datatype.BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import turnout.TurnoutException;
import turnout.btl.sm.SmBtl;
import turnout.coll.CollectiveType;
import turnout.coll.base.CollBaseComponent;
import turnout.conformance.Defaults;
import turnout.data.Datatype;
import turnout.engine.CollectiveArgument;
import turnout.engine.Communicator;
import turnout.engine.ComponentLookup;
import turnout.engine.Engine;
import turnout.engine.Window;
import turnout.osc.Osc;
import turnout.osc.rdma.RdmaOsc;
import turnout.testbed.Fuzz;
import turnout.testkit.Cluster;
import turnout.testkit.TestRank;

/**
 * Tests calls whose counts, displacements and datatypes may be negative or overflow. Each must
 * write exactly the bytes that exact arithmetic gives, or be rejected and write none. Guard bytes
 * surround the buffer, since cross-memory attach could reach them.
 */
@EnabledOnOs(OS.LINUX)
class BufferBoundsTest {
  private static final int SIZE = 64;
  private static final int GUARD_BYTES = 1024;

  /** Describes {@code count} two-byte items that start at {@code displacement} in the buffer. */
  private record Items(long first, long second, long extent, int count, long displacement) {
    static Items createRandom(RandomGenerator random) {
      return new Items(
          Fuzz.nextBoundaryValue(random, 24) - 4,
          Fuzz.nextBoundaryValue(random, 24),
          Fuzz.nextBoundaryValue(random, 12) - 2,
          random.nextInt(-1, 5),
          Fuzz.nextBoundaryValue(random, 8));
    }

    Datatype createType() {
      return BYTE.hindexed(new int[] {1, 1}, new long[] {first, second}).resized(0, extent);
    }

    /** Returns the memory after the items are filled with ones; null if they do not fit. */
    byte[] getExpectedMemory(long unitBytes) {
      byte[] memory = new byte[SIZE + 2 * GUARD_BYTES];
      for (int i = 0; i < 2 * count; i++) {
        BigInteger offset =
            toBigInteger(displacement)
                .multiply(toBigInteger(unitBytes))
                .add(toBigInteger(i / 2).multiply(toBigInteger(extent)))
                .add(toBigInteger(i % 2 == 0 ? first : second));
        if (offset.signum() < 0 || offset.compareTo(toBigInteger(SIZE)) >= 0) {
          return null;
        }
        memory[GUARD_BYTES + offset.intValue()] = 1;
      }
      return count < 0 ? null : memory;
    }

    byte[] createOnes() {
      byte[] ones = new byte[2 * Math.max(0, count)];
      Arrays.fill(ones, (byte) 1);
      return ones;
    }

    Items withIntDisplacement() {
      return new Items(first, second, extent, count, (int) displacement);
    }

    private static BigInteger toBigInteger(long value) {
      return BigInteger.valueOf(value);
    }
  }

  private final MemorySegment memory = Arena.ofAuto().allocate(SIZE + 2 * GUARD_BYTES);
  private final MemorySegment buffer = memory.asSlice(GUARD_BYTES, SIZE);

  @Test
  void receivesStayInBounds() {
    try (Cluster cluster = Cluster.of(1)) {
      Communicator world = createWorld(cluster.getRank(0));
      runFuzz(
          random -> {
            Items items = Items.createRandom(random).withIntDisplacement();
            assertWrites(
                items.getExpectedMemory(1),
                () -> {
                  var receive =
                      world.startReceive(
                          buffer,
                          (int) items.displacement(),
                          items.count(),
                          items.createType(),
                          0,
                          0);
                  world.send(items.createOnes(), items.createOnes().length, BYTE, 0, 0);
                  receive.await();
                });
          });
    }
  }

  @Test
  void collectivesStayInBounds() {
    try (Cluster cluster = Cluster.of(1)) {
      Communicator world = createWorld(cluster.getRank(0));
      runFuzz(
          random -> {
            Items items = Items.createRandom(random).withIntDisplacement();
            int[] counts = {items.count()};
            int[] displacements = {(int) items.displacement()};
            assertWrites(
                items.getExpectedMemory(items.extent()),
                () ->
                    world
                        .collectives()
                        .run(
                            CollectiveType.ALLGATHERV,
                            CollectiveArgument.of(
                                items.createOnes(), 0, items.createOnes().length, BYTE),
                            CollectiveArgument.ofVarying(
                                buffer, 0, counts, displacements, items.createType()),
                            null,
                            0));
          });
    }
  }

  @Test
  void putsStayInBounds() {
    runOnWindow(
        window ->
            runFuzz(
                random -> {
                  Items items = Items.createRandom(random);
                  int length = items.createOnes().length;
                  MemorySegment ones = Arena.ofAuto().allocate(length).fill((byte) 1);
                  assertWrites(
                      items.getExpectedMemory(4),
                      () -> {
                        try {
                          window
                              .getOperations()
                              .transfer(
                                  true,
                                  ones,
                                  length,
                                  BYTE,
                                  1,
                                  items.displacement(),
                                  items.count(),
                                  items.createType());
                        } finally {
                          window.getEpochs().flush(1, false);
                        }
                      });
                }));
  }

  @Test
  void rejectsAGetOfTooManyExtentsBeforeListingThem() {
    Datatype zeroExtentType = BYTE.resized(0, 0);
    runOnWindow(
        window ->
            assertThatThrownBy(
                    () ->
                        window
                            .getOperations()
                            .transfer(
                                false,
                                new byte[8],
                                8,
                                BYTE,
                                1,
                                0,
                                Integer.MAX_VALUE,
                                zeroExtentType))
                .hasMessageContaining("do not fit into 8"));
  }

  @ParameterizedTest
  @ValueSource(longs = {1L << 50, (1L << 61) + 1, Long.MAX_VALUE / 8, Long.MAX_VALUE})
  void aWindowTooLargeForOneRankFailsOnAll(long size) {
    try (Cluster cluster = Cluster.of(2)) {
      cluster.run(
          rank ->
              assertThatThrownBy(
                      () ->
                          Window.allocate(
                              createWorld(rank), new long[0], rank.getRank() * size, 1, false))
                  .hasMessageContaining("no memory for a window"));
    }
  }

  private static void runFuzz(Consumer<RandomGenerator> testCase) {
    Fuzz.run(20_000, 1 << 20, TurnoutException.class, testCase::accept);
  }

  /** Accepts the rejection of a call that would fit, since only stray writes are tested. */
  private void assertWrites(byte[] expected, Runnable call) {
    memory.fill((byte) 0);
    try {
      call.run();
    } catch (TurnoutException e) {
      assertThat(memory.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(new byte[SIZE + 2 * GUARD_BYTES]);
      throw e;
    }
    assertThat(memory.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(expected);
  }

  /** Rank 0 runs {@code program} on rank 1's buffer, whose displacement unit is 4 bytes. */
  private void runOnWindow(Consumer<Window> program) {
    SmBtl.Config config = Defaults.of(SmBtl.Config.class, Map.of("cma__threshold", 1L));
    try (Cluster cluster =
        new Cluster(
            2,
            _ -> 0,
            rank -> {
              rank.loadSelf();
              rank.loadBtl("sm", new SmBtl(rank.getRte(), rank.getMpool(), config), 80);
            })) {
      cluster.run(
          rank -> {
            Window window =
                Window.create(createWorld(rank), buffer, (long) rank.getRank() * SIZE, 4);
            if (rank.getRank() == 0) {
              window.getEpochs().lockAll(true);
              program.accept(window);
              window.getEpochs().unlockAll();
            }
            window.close();
          });
    }
  }

  private static Communicator createWorld(TestRank rank) {
    Osc osc =
        new RdmaOsc(
            rank.getProgress(), rank.getMpool(), rank.getRte(), rank.getPml(), rank.getBml());
    ComponentLookup services =
        new ComponentLookup() {
          @Override
          public <S> List<S> findRanked(Class<S> kind) {
            return Stream.of(osc).filter(kind::isInstance).map(kind::cast).toList();
          }
        };
    CollBaseComponent collectives =
        new CollBaseComponent(rank.getProgress(), rank.getPml(), rank.getMpool(), rank.getRte());
    return new Engine(
            rank.getRte(),
            rank.getProgress(),
            rank.getMpool(),
            rank.getPml(),
            "ob1",
            collectives,
            services)
        .world();
  }
}
