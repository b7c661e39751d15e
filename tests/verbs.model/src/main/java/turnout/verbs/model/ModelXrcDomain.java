package turnout.verbs.model;

import java.io.IOException;
import turnout.verbs.CompletionQueue;
import turnout.verbs.QueuePair;
import turnout.verbs.SharedReceiveQueue;
import turnout.verbs.XrcDomain;
import turnout.verbs.model.ModelQueuePair.ServiceType;

/** Simulates one process's handle to the XRC domain that a device and a file identify. */
final class ModelXrcDomain implements XrcDomain {
  final String identity;
  private final ModelPort port;
  private final Fabric fabric;

  ModelXrcDomain(ModelPort port, String identity) {
    this.port = port;
    this.identity = identity;
    fabric = port.fabric;
    fabric.otherResources.put(this, "XRC domain");
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int capacity, CompletionQueue completions) {
    synchronized (fabric) {
      ModelReceiveQueue queue = new ModelReceiveQueue(port, capacity).makeShared();
      queue.domain = this;
      queue.completions = (ModelCompletionQueue) completions;
      return queue;
    }
  }

  @Override
  public QueuePair createSender(CompletionQueue completions, int sendDepth) {
    return port.createQueuePairOfType(
        ServiceType.XRC_SENDER, completions, sendDepth, new ModelReceiveQueue(port, 0));
  }

  @Override
  public QueuePair createTarget() {
    synchronized (fabric) {
      var target =
          new ModelQueuePair(port, ServiceType.XRC_TARGET, null, 0, new ModelReceiveQueue(port, 0));
      target.domain = identity;
      return target;
    }
  }

  @Override
  public QueuePair openTarget(int number) throws IOException {
    synchronized (fabric) {
      ModelQueuePair target = fabric.queuePairs.get(number);
      if (target == null || !identity.equals(target.domain)) {
        throw new IOException("ibv_open_qp failed: Invalid argument");
      }
      target.referenceCount++;
      return target;
    }
  }

  @Override
  public void close() {
    synchronized (fabric) {
      fabric.require(
          fabric.sharedQueues.values().stream().noneMatch(queue -> queue.domain == this),
          "an XRC domain outlives its shared queues");
      fabric.closeResource(this);
    }
  }
}
