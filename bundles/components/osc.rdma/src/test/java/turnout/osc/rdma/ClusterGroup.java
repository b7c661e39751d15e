package turnout.osc.rdma;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import turnout.data.Data;
import turnout.osc.Osc;
import turnout.osc.Window;
import turnout.osc.WindowGroup;
import turnout.pml.Pml;
import turnout.progress.Request;
import turnout.testkit.TestRank;

/** Makes all ranks of a cluster a window's group, with linear collectives. */
record ClusterGroup(TestRank testRank) {
  private static final int COLLECTIVE_CONTEXT = 1;

  interface Program {
    void run(Window window);
  }

  /** Runs the program on a new window, under the progress lock, and frees the window. */
  static void withWindow(TestRank rank, MemorySegment memory, Osc.Flavor flavor, Program program) {
    Osc osc =
        new RdmaOsc(
            rank.getProgress(), rank.getMpool(), rank.getRte(), rank.getPml(), rank.getBml());
    rank.getProgress().lock();
    try {
      Window window = osc.open(new ClusterGroup(rank).toWindowGroup(), memory, flavor);
      program.run(window);
      window.free();
    } finally {
      rank.getProgress().unlock();
    }
  }

  WindowGroup toWindowGroup() {
    int[] worldRanks = IntStream.range(0, size()).toArray();
    return new WindowGroup(
        testRank.getRank(), worldRanks, pml(), 0, () -> allGather(new byte[0]), this::allGather);
  }

  private int size() {
    return testRank.getRte().size();
  }

  private Pml pml() {
    return testRank.getPml();
  }

  byte[][] allGather(byte[] bytes) {
    Request[] sends = new Request[size()];
    Data data = new Data().set(MemorySegment.ofArray(bytes));
    Arrays.setAll(sends, peer -> pml().send(data, peer, COLLECTIVE_CONTEXT, 0, Pml.Mode.STANDARD));
    byte[][] all = new byte[size()][256];
    for (int peer = 0; peer < size(); peer++) {
      Request receive =
          pml()
              .receive(
                  new Data().set(MemorySegment.ofArray(all[peer])), peer, COLLECTIVE_CONTEXT, 0);
      testRank.getProgress().await(receive);
      all[peer] = Arrays.copyOf(all[peer], (int) receive.size());
    }
    Arrays.stream(sends).forEach(testRank.getProgress()::await);
    return all;
  }
}
