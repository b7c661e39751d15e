package turnout.osc.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.api.Test;
import turnout.bml.Route;
import turnout.btl.Traits;
import turnout.data.Data;
import turnout.fakes.MemoryNetwork;
import turnout.osc.Osc.Flavor;
import turnout.osc.Window;
import turnout.testkit.Cluster;
import turnout.testkit.TestRank;

/** Tests which transport a put uses. */
class PathSelectionTest {
  private static final int PUT_COUNT = 1000;

  private final MemoryNetwork network =
      new MemoryNetwork(new Traits(1, 1, 4096, 16384), 1, true, new Random(1));

  @Test
  void smPutsSendNoMessagesAndFailOverAfterUnload() {
    runOnTwoRanks(
        Flavor.FIXED,
        (rank, window) -> {
          long fragments = findRoute(rank, "sm").fragmentsSent();
          long bytes = findRoute(rank, "sm").bytesSent();
          putAndFlush(window);
          assertThat(findRoute(rank, "sm").fragmentsSent() - fragments).isLessThan(10);
          assertThat(findRoute(rank, "sm").bytesSent() - bytes)
              .isGreaterThanOrEqualTo(8L * PUT_COUNT);

          unloadSm(rank);
          bytes = findRoute(rank, "sm").bytesSent();
          putAndFlush(window);
          assertThat(findRoute(rank, "sm").bytesSent()).isEqualTo(bytes);
          assertThat(findRoute(rank, "net").bytesSent()).isGreaterThanOrEqualTo(8L * PUT_COUNT);
          assertThat(network.getRegionCount()).isPositive();
        });
  }

  @Test
  void sharedWindowStaysMappedWithoutSm() {
    runOnTwoRanks(
        Flavor.SHARED,
        (rank, window) -> {
          unloadSm(rank);
          putAndFlush(window);
          assertThat(findRoute(rank, "net").bytesSent()).isZero();
          assertThat(window.getMappedMemory(1).get(JAVA_LONG, 0)).isEqualTo(PUT_COUNT);
        });
  }

  private interface Origin {
    void run(TestRank rank, Window window);
  }

  private void runOnTwoRanks(Flavor flavor, Origin origin) {
    try (Cluster cluster = Cluster.of(2)) {
      cluster.getRanks().forEach(rank -> rank.loadBtl("net", network.newBtl(), 10));
      cluster.run(
          rank -> {
            MemorySegment memory = rank.getMpool().allocate(8);
            ClusterGroup.withWindow(
                rank,
                memory,
                flavor,
                window -> {
                  window.fence();
                  if (rank.getRank() == 0) {
                    origin.run(rank, window);
                  }
                });
            assertThat(memory.get(JAVA_LONG, 0)).isEqualTo(rank.getRank() == 1 ? PUT_COUNT : 0);
          });
      assertThat(network.getRegionCount()).isZero();
    }
  }

  private static void putAndFlush(Window window) {
    for (long i = 1; i <= PUT_COUNT; i++) {
      window.transfer(true, new Data().set(MemorySegment.ofArray(new long[] {i})), 1, 0);
      window.flush(1);
    }
  }

  private static void unloadSm(TestRank rank) {
    rank.getProgress().unlock();
    rank.unloadBtl("sm");
    rank.getProgress().lock();
  }

  private static Route findRoute(TestRank rank, String btl) {
    return rank.getBml().getRoutes().stream()
        .filter(route -> route.peer() == 1 && route.btl().equals(btl))
        .findFirst()
        .orElseThrow();
  }
}
