package turnout.launcher.job;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import turnout.rte.job.RankListener;
import turnout.rte.job.RankStreamCodec;

/** Turns the output and the exit of a process into those of its ranks. */
final class ProcessEvents implements RankListener {
  private final JvmGroup group;
  private final RankListener listener;
  private final Set<Integer> exited = ConcurrentHashMap.newKeySet();

  ProcessEvents(JvmGroup group, RankListener listener) {
    this.group = group;
    this.listener = listener;
  }

  /** Returns the consumer of one of the process's streams. */
  Consumer<byte[]> createSink(boolean isError) {
    int first = group.getFirst().rank();
    if (!group.isShared()) {
      return bytes -> onOutput(first, isError, bytes);
    }
    return new RankStreamCodec.Decoder(this, first, isError)
        .andThen(
            bytes -> {
              if (bytes.length == 0) {
                group.ranks().forEach(rank -> onOutput(rank.rank(), isError, bytes));
              }
            });
  }

  /** Gives the status to the ranks that still ran, or else to the first if it is a failure. */
  void onProcessExit(int status) {
    if (status != 0 && exited.size() == group.ranks().size()) {
      listener.onExit(group.getFirst().rank(), status);
    }
    group.ranks().forEach(rank -> onExit(rank.rank(), status));
  }

  @Override
  public void onOutput(int rank, boolean isError, byte[] bytes) {
    listener.onOutput(rank, isError, bytes);
  }

  @Override
  public void onExit(int rank, int status) {
    if (exited.add(rank)) {
      listener.onExit(rank, status);
    }
  }
}
