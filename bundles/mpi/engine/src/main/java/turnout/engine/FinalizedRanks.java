package turnout.engine;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import turnout.Subscription;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.data.Data;
import turnout.pml.Pml;
import turnout.progress.Dependency.RemoteReceive;
import turnout.progress.Progress;
import turnout.rte.Rte;

/**
 * Tracks which ranks are in Finalize, and replies to the other ranks' queries. A method that lacks
 * information returns false and requests it. Needs the progress lock.
 *
 * <p>Each rank registers with rank 0, out of band, and only a blocked rank requests the set. So a
 * job that never blocks for long sends one message for each rank.
 */
final class FinalizedRanks implements AutoCloseable {
  private static final String CHANNEL_PREFIX = "engine.finalize.";
  private static final int REGISTRY_RANK = 0;
  private static final int MAX_QUERIES_PER_REFRESH = 1024;

  private enum Kind {
    /** To the registry: the sender is in Finalize. */
    REGISTER,
    /** To the registry: requests the set, once it has more ranks than the given count. */
    WATCH,
    RANK_SET,
    /** Requests an empty PML message, which is matched after all the earlier ones. */
    FLUSH,
    /** Asks whether a message with the given context and tag is unmatched. */
    QUERY,
    UNMATCHED
  }

  private final Rte rte;
  private final Pml pml;
  private final String channel;
  private final Subscription listener;

  // The registry's state.
  private final BitSet registered = new BitSet();
  private final BitSet watchers = new BitSet();

  private BitSet finalized = new BitSet();
  private boolean isWatching;
  private final BitSet flushRequested = new BitSet();
  private final BitSet flushed = new BitSet();
  private final Set<RemoteReceive> queried = new HashSet<>();
  private final Set<RemoteReceive> unmatched = new HashSet<>();

  FinalizedRanks(Rte rte, Progress progress, Pml pml, int sessionIndex) {
    channel = CHANNEL_PREFIX + sessionIndex;
    this.rte = rte;
    this.pml = pml;
    listener =
        rte.listen(
            channel, (source, bytes) -> progress.execute(() -> handleMessage(source, bytes)));
  }

  /** Registers this rank, which starts no further send or receive. */
  void registerSelf() {
    sendMessage(REGISTRY_RANK, Kind.REGISTER);
  }

  /** Requests the next change of the set, and allows unanswered queries to be repeated. */
  void refresh() {
    queried.clear();
    if (!isWatching) {
      isWatching = true;
      sendMessage(REGISTRY_RANK, Kind.WATCH, finalized.cardinality());
    }
  }

  boolean isEmpty() {
    return finalized.isEmpty();
  }

  boolean contains(int rank) {
    return finalized.get(rank);
  }

  /** Whether {@code rank} is in Finalize, and all its messages to this rank have arrived. */
  boolean isFlushed(int rank) {
    if (finalized.get(rank) && !flushRequested.get(rank)) {
      flushRequested.set(rank);
      pml.receive(new Data(), rank, ContextIds.FINALIZE_CONTEXT, 0)
          .whenDone(() -> flushed.set(rank));
      sendMessage(rank, Kind.FLUSH);
    }
    return flushed.get(rank);
  }

  /** Whether the destination is in Finalize, and holds an unmatched message with this envelope. */
  boolean isUnmatched(RemoteReceive receive) {
    if (unmatched.contains(receive)) {
      return true;
    }
    if (finalized.get(receive.destination())
        && queried.size() < MAX_QUERIES_PER_REFRESH
        && queried.add(receive)) {
      sendMessage(receive.destination(), Kind.QUERY, receive.context(), receive.tag());
    }
    return false;
  }

  @Override
  public void close() {
    listener.close();
  }

  private void handleMessage(int source, byte[] bytes) {
    if (rte.isFinished()) {
      return;
    }
    MessageReader message = new MessageReader(bytes);
    switch (message.getEnum(Kind.values())) {
      case REGISTER -> {
        registered.set(source);
        watchers.stream().forEach(this::sendRankSet);
        watchers.clear();
      }
      case WATCH -> {
        if (registered.cardinality() > message.getInt()) {
          sendRankSet(source);
        } else {
          watchers.set(source);
        }
      }
      case RANK_SET -> {
        finalized = BitSet.valueOf(message.getBytes());
        isWatching = false;
      }
      case FLUSH -> pml.send(new Data(), source, ContextIds.FINALIZE_CONTEXT, 0, Pml.Mode.STANDARD);
      case QUERY -> {
        int context = message.getInt();
        int tag = message.getInt();
        if (pml.probe(source, context, tag) != null) {
          sendMessage(source, Kind.UNMATCHED, context, tag);
        }
      }
      case UNMATCHED ->
          unmatched.add(new RemoteReceive(source, message.getInt(), message.getInt()));
    }
  }

  private void sendRankSet(int destination) {
    MessageWriter message = new MessageWriter().putInt(Kind.RANK_SET.ordinal());
    rte.send(destination, channel, message.putBytes(registered.toByteArray()).toBytes());
  }

  private void sendMessage(int destination, Kind kind, int... fields) {
    MessageWriter message = new MessageWriter().putInt(kind.ordinal());
    for (int field : fields) {
      message.putInt(field);
    }
    rte.send(destination, channel, message.toBytes());
  }
}
