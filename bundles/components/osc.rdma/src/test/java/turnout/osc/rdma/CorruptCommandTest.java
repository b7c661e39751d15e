package turnout.osc.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import turnout.TurnoutException;
import turnout.data.BasicType;
import turnout.data.Op;
import turnout.osc.ExtentList;
import turnout.osc.Osc.Flavor;
import turnout.osc.rdma.RmaCommand.Kind;
import turnout.testbed.Fuzz;
import turnout.testkit.Cluster;
import turnout.testkit.TestRank;

/** Tests that a corrupt command stays within the window, or fails the job with a cause. */
class CorruptCommandTest {
  private static final int SIZE = 64;

  @Test
  void everyKindStaysWithinTheWindow() {
    Fuzz.run(
        1000,
        4 << 20,
        TurnoutException.class,
        random -> {
          byte[] memory = new byte[3 * SIZE];
          byte[] valid = createCommand(random).encode().toArray(ValueLayout.JAVA_BYTE);
          try {
            executeCommand(
                MemorySegment.ofArray(memory).asSlice(SIZE, SIZE), Fuzz.mutate(valid, random));
          } catch (TurnoutException e) {
            assertThat(e)
                .hasMessageFindingMatch(
                    "rank 0's command|of a window|No predefined op|not defined for");
            throw e;
          } finally {
            Arrays.fill(memory, SIZE, 2 * SIZE, (byte) 0);
            assertThat(memory).containsOnly(0);
          }
        });
  }

  private static RmaCommand createCommand(RandomGenerator random) {
    Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
    ExtentList.Builder twoRuns = new ExtentList.Builder();
    twoRuns.add(0, 8);
    twoRuns.add(SIZE - 8, 8);
    MemorySegment ones = MemorySegment.ofArray(new byte[16]).fill((byte) 1);
    return switch (kind) {
      case PUT -> new RmaCommand(kind, twoRuns.build(), ones);
      case BULK_PUT -> new RmaCommand(kind, ExtentList.of(0, SIZE), WindowMessenger.EMPTY);
      case GET, IS_ATTACHED -> new RmaCommand(kind, twoRuns.build(), WindowMessenger.EMPTY);
      case ACCUMULATE, GET_ACCUMULATE ->
          new RmaCommand(kind, Op.SUM.code(), BasicType.INT.ordinal(), twoRuns.build(), ones);
      case COMPARE_AND_SWAP -> new RmaCommand(kind, ExtentList.of(SIZE - 8, 8), ones);
      case FLUSH, LOCK, UNLOCK, EXPOSE -> new RmaCommand(kind, 1);
    };
  }

  private static void executeCommand(MemorySegment memory, byte[] command) {
    try (Cluster cluster = Cluster.of(1)) {
      TestRank rank = cluster.getRank(0);
      WindowMessenger messenger =
          new WindowMessenger(rank.getProgress(), new ClusterGroup(rank).toWindowGroup());
      ClusterGroup.withWindow(
          rank,
          memory,
          Flavor.FIXED,
          _ -> {
            messenger.members().barrier();
            messenger.sendAsync(MemorySegment.ofArray(command), 0, WindowMessenger.Tag.COMMAND);
            while (rank.getProgress().poll() > 0) {}
          });
    }
  }
}
