package turnout.coll.base;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import turnout.ErrorClass;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.progress.Progress;
import turnout.rte.Rte;

/**
 * Fails the job when ranks deadlock because their collective calls differ. A blocked call queries
 * the peer that it waits for, out of band, for the {@link CallSignature} of that peer's call. Ranks
 * with equal signatures run one algorithm and cannot deadlock, so in a deadlock some rank receives
 * a different signature.
 *
 * <p>The querying rank compares the signatures, and only while its call is active. Until then its
 * context can have been reused only by a communicator that does not contain that rank.
 */
final class MismatchDetector implements AutoCloseable {
  private static final String CHANNEL = "coll.base";
  private static final long TICK_NANOS = 1_000_000_000;
  private static final int MAX_QUERY_INTERVAL = 16;

  private final Progress progress;
  private final Rte rte;
  private final Supplier<List<CollectiveOperation>> activeCalls;
  private final Map<Integer, CallHistory> histories = new HashMap<>();
  private final Subscription subscription;
  private Subscription nextTick;
  private List<BlockedCall> blockedCalls = List.of();
  private long lastId;

  /** One call waiting for one step. */
  private static final class BlockedCall {
    final long id;
    final CollectiveOperation call;
    final CallHistory history;
    final long sequence;
    final ScheduleStep step;
    int ticks;

    /** Whether the peer's signature differs. A second reply shows that it is not merely slow. */
    boolean hasMismatch;

    BlockedCall(long id, CollectiveOperation call, CallHistory history, ScheduleStep step) {
      this.id = id;
      this.call = call;
      this.history = history;
      this.sequence = call.sequence;
      this.step = step;
    }

    boolean isStillBlocked() {
      return call.isActive
          && call.history == history
          && call.sequence == sequence
          && call.executor.getPendingStep() == step;
    }

    boolean isQueryDue() {
      return hasMismatch || Integer.bitCount(ticks) == 1 || ticks % MAX_QUERY_INTERVAL == 0;
    }
  }

  /** Needs the progress lock, as do the methods. */
  MismatchDetector(Progress progress, Rte rte, Supplier<List<CollectiveOperation>> activeCalls) {
    this.progress = progress;
    this.rte = rte;
    this.activeCalls = activeCalls;
    subscription =
        rte.listen(CHANNEL, (peer, bytes) -> progress.execute(() -> onMessage(peer, bytes)));
    nextTick = progress.schedule(TICK_NANOS, this::onTick);
  }

  /** Enables replies for a communicator. Every rank calls this before any rank sends a query. */
  void addHistory(CallHistory history) {
    histories.put(history.context, history);
  }

  @Override
  public void close() {
    subscription.close();
    nextTick.close();
  }

  private void onTick() {
    List<BlockedCall> stillBlocked = new ArrayList<>(blockedCalls);
    stillBlocked.removeIf(blocked -> !blocked.isStillBlocked());
    for (BlockedCall blocked : stillBlocked) {
      blocked.ticks++;
      if (blocked.isQueryDue()) {
        int peer = blocked.step.peer;
        sendMessage(
            peer, /* isReply= */ false, blocked.id, blocked.history.context, blocked.sequence);
      }
    }
    for (CollectiveOperation call : activeCalls.get()) {
      ScheduleStep step = call.executor.getPendingStep();
      if (step != null
          && call.history != null
          && stillBlocked.stream().noneMatch(other -> other.call == call)) {
        stillBlocked.add(new BlockedCall(++lastId, call, call.history, step));
      }
    }
    blockedCalls = stillBlocked;
    nextTick = progress.schedule(TICK_NANOS, this::onTick);
  }

  private void sendMessage(int peer, boolean isReply, long id, int context, long value) {
    MessageWriter message = new MessageWriter().putBoolean(isReply).putLong(id);
    rte.send(peer, CHANNEL, message.putInt(context).putLong(value).toBytes());
  }

  private void onMessage(int peer, byte[] bytes) {
    MessageReader message = new MessageReader(bytes);
    boolean isReply = message.getBoolean();
    long id = message.getLong();
    int context = message.getInt();
    long value = message.getLong(); // a query's sequence number, or a reply's signature
    if (!isReply) {
      CallHistory history = histories.get(context);
      long signature =
          history != null && history.hasMember(peer)
              ? history.getSignature(value)
              : CallSignature.UNKNOWN;
      if (signature != CallSignature.UNKNOWN) {
        sendMessage(peer, /* isReply= */ true, id, context, signature);
      }
      return;
    }
    for (BlockedCall blocked : blockedCalls) {
      if (blocked.id == id && blocked.isStillBlocked() && value != blocked.call.signature) {
        if (blocked.hasMismatch) {
          progress.fail(createMismatchError(blocked, value));
        }
        blocked.hasMismatch = true;
      }
    }
  }

  private TurnoutException createMismatchError(BlockedCall blocked, long peerSignature) {
    return new TurnoutException(
        ErrorClass.NOT_SAME,
        "World rank %d waits in %s, where world rank %d has called %s. All ranks must call the same collectives in the same order, with the same root and matching counts and datatypes."
            .formatted(
                rte.rank(),
                CallSignature.describe(blocked.call.signature),
                blocked.step.peer,
                CallSignature.describe(peerSignature)));
  }
}
