package turnout.verbs.model;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import turnout.verbs.CompletionQueue;

/** Simulates a completion queue, and checks that it never exceeds its capacity. */
final class ModelCompletionQueue implements CompletionQueue {
  private final Fabric fabric;
  private final int capacity;
  private final ArrayDeque<Entry> pending = new ArrayDeque<>();
  private final List<Entry> polled = new ArrayList<>();

  /** A completion. Polling it frees {@code freedSendCount} entries of the send queue. */
  record Entry(
      ModelQueuePair queuePair,
      long id,
      @Nullable String failure,
      int length,
      int freedSendCount) {}

  ModelCompletionQueue(Fabric fabric, int capacity) {
    this.fabric = fabric;
    this.capacity = capacity;
    fabric.otherResources.put(this, "completion queue");
  }

  void add(Entry entry) {
    fabric.require(pending.size() < capacity, "a completion queue never overflows");
    pending.add(entry);
  }

  /** Removes the entries of {@code queuePair}, and returns whether there were any. */
  boolean removeEntries(ModelQueuePair queuePair) {
    return pending.removeIf(entry -> entry.queuePair == queuePair);
  }

  @Override
  public int poll() {
    synchronized (fabric) {
      fabric.require(fabric.otherResources.containsKey(this), "a closed queue is not polled");
      fabric.processRequests();
      polled.clear();
      while (polled.size() < BATCH_SIZE && !pending.isEmpty()) {
        Entry entry = pending.remove();
        entry.queuePair.freeSendEntries(entry.freedSendCount);
        polled.add(entry);
      }
      return polled.size();
    }
  }

  @Override
  public long getRequestId(int index) {
    return polled.get(index).id;
  }

  @Override
  public boolean isSuccessful(int index) {
    return polled.get(index).failure == null;
  }

  @Override
  public String getStatusText(int index) {
    return Objects.requireNonNullElse(polled.get(index).failure, "success");
  }

  @Override
  public int getByteCount(int index) {
    return polled.get(index).length;
  }

  @Override
  public int getQueuePairNumber(int index) {
    return polled.get(index).queuePair.getNumber();
  }

  @Override
  public void close() {
    synchronized (fabric) {
      fabric.require(
          fabric.queuePairs.values().stream().noneMatch(pair -> pair.completions == this)
              && fabric.sharedQueues.values().stream().noneMatch(it -> it.completions == this),
          "a completion queue outlives the queues that use it");
      fabric.closeResource(this);
    }
  }
}
