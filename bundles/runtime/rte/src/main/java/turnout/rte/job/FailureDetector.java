package turnout.rte.job;

import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import turnout.rte.coordinator.Coordinator;
import turnout.rte.coordinator.JobMap;
import turnout.rte.coordinator.JoinRequest;
import turnout.rte.wire.Reactor;

/**
 * Decides from the ranks' exit statuses and disconnections whether the job has failed, and which
 * rank failed first. A rank is checked once it has both exited and disconnected, so that its last
 * messages are processed. Confined to the reactor's thread.
 */
public final class FailureDetector implements Coordinator.Listener {
  /** How long to wait for the disconnection after the exit, which a thread's does not cause. */
  private static final Duration DISCONNECT_TIMEOUT = Duration.ofMillis(500);

  /** How long to wait for the exit after the disconnection. */
  private static final Duration GRACE_PERIOD = Duration.ofSeconds(3);

  private static final int SIGNAL_BASE = 128;
  private static final int MAX_SIGNAL = 64;

  private final Reactor reactor;
  private final List<String> hosts;
  private final @Nullable JobMap jobMap;
  private final Consumer<JobFailure> fail;
  private final Consumer<String> onWarning;
  private final Coordinator coordinator;
  private final BitSet joined = new BitSet();
  private final BitSet disconnected = new BitSet();
  private final Map<Integer, Integer> statuses = new HashMap<>();
  private int nonMpiRank = -1;

  /** {@code hosts} has each rank's. A null {@code jobMap} is computed from the join requests. */
  public FailureDetector(
      Reactor reactor,
      List<String> hosts,
      @Nullable JobMap jobMap,
      Consumer<JobFailure> fail,
      Consumer<String> onWarning) {
    this.reactor = reactor;
    this.hosts = hosts;
    this.jobMap = jobMap;
    this.fail = fail;
    this.onWarning = onWarning;
    coordinator = new Coordinator(hosts.size(), this);
  }

  public Coordinator getCoordinator() {
    return coordinator;
  }

  public void onExit(int rank, int status) {
    statuses.put(rank, status);
    if (coordinator.isConnected(rank)) {
      reactor.schedule(DISCONNECT_TIMEOUT, () -> checkRank(rank));
    } else {
      checkRank(rank);
    }
  }

  /** Called when every process has exited, to check the ranks still in their grace period. */
  public void checkAllRanks() {
    statuses.keySet().forEach(this::checkRank);
  }

  @Override
  public JobMap resolveJobMap(Collection<JoinRequest> ranks) {
    return jobMap != null ? jobMap : JobMap.of(ranks);
  }

  @Override
  public void onJoin(int rank) {
    joined.set(rank);
    failIfInitCannotFinish();
  }

  @Override
  public void onLeave(int rank, String host, String reason) {
    if (statuses.containsKey(rank)) {
      checkRank(rank);
    } else if (!coordinator.isFinished()) {
      disconnected.set(rank);
      reactor.schedule(
          GRACE_PERIOD, () -> reportFailure(rank, 1, "left the job without calling MPI.Finalize"));
    }
  }

  @Override
  public void onAbort(int status, String cause) {
    // A rank that has just disconnected is the root cause of any abort that follows.
    if (disconnected.isEmpty()) {
      fail.accept(new JobFailure(status, cause));
    }
  }

  @Override
  public void onWarning(String text) {
    onWarning.accept(text);
  }

  private void checkRank(int rank) {
    int status = statuses.getOrDefault(rank, 0);
    if (status > SIGNAL_BASE && status <= SIGNAL_BASE + MAX_SIGNAL) {
      reportFailure(rank, status, "was killed by signal " + (status - SIGNAL_BASE));
    } else if (status != 0) {
      reportFailure(rank, status, "exited with status " + status);
    } else if (!joined.get(rank)) {
      nonMpiRank = nonMpiRank < 0 ? rank : nonMpiRank;
      failIfInitCannotFinish();
    } else if (!coordinator.isFinished()) {
      reportFailure(rank, 1, "exited without calling MPI.Finalize");
    }
  }

  private void failIfInitCannotFinish() {
    if (nonMpiRank >= 0 && !joined.isEmpty()) {
      reportFailure(nonMpiRank, 1, "exited without calling MPI.Init, for which the others wait");
    }
  }

  private void reportFailure(int rank, int status, String description) {
    fail.accept(
        new JobFailure(status, "Rank %d on %s %s.".formatted(rank, hosts.get(rank), description)));
  }
}
