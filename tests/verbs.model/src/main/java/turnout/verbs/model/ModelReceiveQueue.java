package turnout.verbs.model;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import turnout.verbs.SharedReceiveQueue;

/** Simulates a receive queue, either a queue pair's own or a shared one. */
final class ModelReceiveQueue implements SharedReceiveQueue {
  final ModelPort port;
  final ArrayDeque<Buffer> posted = new ArrayDeque<>();
  @Nullable ModelXrcDomain domain;
  @Nullable ModelCompletionQueue completions;
  final int capacity;
  boolean hasLostBuffers;
  private final Fabric fabric;
  private final List<Buffer> batch = new ArrayList<>();
  private int number;

  record Buffer(long id, long address, int length, int key) {}

  ModelReceiveQueue(ModelPort port, int capacity) {
    this.port = port;
    this.capacity = capacity;
    fabric = port.fabric;
  }

  ModelReceiveQueue makeShared() {
    fabric.require(capacity <= fabric.limits.maxSharedReceives(), "a shared queue fits the device");
    number = fabric.allocateNumber();
    fabric.sharedQueues.put(number, this);
    return this;
  }

  boolean isShared() {
    return number != 0;
  }

  @Override
  public void addReceive(long id, long address, int length, int localKey) {
    if (batch.size() == BATCH_SIZE) {
      postReceives();
    }
    batch.add(new Buffer(id, address, length, localKey));
  }

  @Override
  public void postReceives() {
    synchronized (fabric) {
      if (!batch.isEmpty()) {
        fabric.recordCall(Fabric.Verb.POST_RECEIVE);
        fabric.require(posted.size() + batch.size() <= capacity, "a receive queue never overflows");
        posted.addAll(batch);
        batch.clear();
      }
    }
  }

  @Override
  public int getNumber() {
    return domain == null ? 0 : number;
  }

  @Override
  public void close() {
    synchronized (fabric) {
      fabric.require(
          fabric.queuePairs.values().stream().noneMatch(pair -> pair.receives == this),
          "a shared queue outlives its queue pairs");
      fabric.require(fabric.sharedQueues.remove(number) == this, "a shared queue is closed once");
    }
  }
}
