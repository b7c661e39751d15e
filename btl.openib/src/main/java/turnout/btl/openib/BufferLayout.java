package turnout.btl.openib;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import turnout.btl.openib.QueueSpec.Kind;
import turnout.verbs.Port;
import turnout.verbs.PortAddress.Network;

/**
 * Describes the receive queues and send buffers of a port.
 *
 * @param queues its receive queues, in ascending order of size
 * @param sendBufferCount the number of send buffers, which all peers share
 */
record BufferLayout(List<QueueSpec> queues, int sendBufferCount) {
  private static final int MIN_BUFFER_COUNT = 4;

  /**
   * Validates {@code requestedQueues}, or computes a default queue if the list is empty.
   *
   * @param budgetBytes the amount of registered memory that the defaults should fit in
   * @throws IOException if the port does not support the queues
   */
  static BufferLayout of(
      List<QueueSpec> requestedQueues, Port port, long budgetBytes, int peerCount)
      throws IOException {
    List<QueueSpec> queues = requestedQueues;
    if (queues.isEmpty()) {
      int size = Math.clamp(Long.highestOneBit(budgetBytes / 64), 1 << 10, 16 << 10);
      long bufferCount = budgetBytes * 2 / 3 / size;
      int maxSharedCount = Math.min(512, getMaxSharedReceives(port));
      boolean isShared = maxSharedCount >= MIN_BUFFER_COUNT;
      long buffersPerQueue = isShared ? bufferCount : bufferCount / Math.max(1, peerCount);
      int count = Math.clamp(buffersPerQueue, MIN_BUFFER_COUNT, isShared ? maxSharedCount : 32);
      queues = List.of(QueueSpec.of(isShared ? Kind.S : Kind.P, size, count));
    }
    for (QueueSpec queue : queues) {
      String reason = getUnsupportedReason(queue, port);
      if (reason != null) {
        throw new IOException(
            "%s %s in btl_openib_receive_queues".formatted(port.getAddress().name(), reason));
      }
    }
    long sendBuffersInBudget = Math.min(budgetBytes / 3, 4 << 20) / queues.getLast().size();
    return new BufferLayout(queues, Math.clamp(sendBuffersInBudget, MIN_BUFFER_COUNT, 256));
  }

  /** iWARP cannot retry a send that finds no receive buffer, so it needs per-peer credits. */
  private static int getMaxSharedReceives(Port port) {
    return port.getAddress().network() == Network.IWARP ? 0 : port.getLimits().maxSharedReceives();
  }

  private static @Nullable String getUnsupportedReason(QueueSpec queue, Port port) {
    Port.Limits limits = port.getLimits();
    int maxBufferCount =
        queue.kind() == Kind.P ? limits.maxWorkRequests() : getMaxSharedReceives(port);
    if (queue.isXrc() && !port.hasXrc()) {
      return "has no XRC; use S queues";
    } else if (maxBufferCount == 0) {
      return "cannot share buffers among peers; use P queues";
    } else if (queue.getTotalBufferCount() > maxBufferCount
        || queue.sendDepth() > limits.maxWorkRequests()
        || OpenibHeader.BYTES + queue.size() > limits.maxRequestBytes()) {
      return "supports at most %d buffers of %d bytes and %d sends per queue; use smaller values"
          .formatted(
              maxBufferCount,
              limits.maxRequestBytes() - OpenibHeader.BYTES,
              limits.maxWorkRequests());
    }
    return null;
  }

  int getMaxFragment() {
    return queues.getLast().size();
  }

  boolean isXrc() {
    return queues.getFirst().isXrc();
  }

  /** Returns the value that two ranks must agree on: the number of queues, negated with XRC. */
  int getQueueSignature() {
    return isXrc() ? -queues.size() : queues.size();
  }
}
