package turnout.verbs.model;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static turnout.verbs.MemoryRegion.Access.ALL;
import static turnout.verbs.MemoryRegion.Access.LOCAL_WRITE;
import static turnout.verbs.MemoryRegion.Access.REMOTE_READ;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import turnout.verbs.MemoryRegion.Access;
import turnout.verbs.PortAddress.Network;
import turnout.verbs.QueuePair;
import turnout.verbs.WorkRequest;
import turnout.verbs.WorkRequest.Operation;
import turnout.verbs.model.ModelQueuePair.ServiceType;

/** Holds a posted work request and simulates its execution. */
final class ModelWorkRequest {
  enum Status {
    SUCCESS,
    RECEIVER_NOT_READY,
    RETRY_EXCEEDED,
    REMOTE_ACCESS_ERROR
  }

  final long id;
  final boolean isSignalled;
  final Operation operation;
  private final ModelQueuePair source;
  private final Fabric fabric;

  private final @Nullable MemorySegment inlineData;
  private final long address;
  private final int length;
  private final int localKey;
  private final long remoteAddress;
  private final int remoteKey;
  private final int sharedQueueNumber;
  private final ModelPort.@Nullable ModelAddressHandle destination;
  private final int destinationQueuePair;

  ModelWorkRequest(ModelQueuePair source, WorkRequest request) {
    this.source = source;
    fabric = source.port.fabric;
    id = request.id;
    isSignalled = request.isSignalled;
    operation = request.operation;
    address = request.address;
    length = request.length;
    localKey = request.localKey;
    remoteAddress = request.remoteAddress;
    remoteKey = request.remoteKey;
    sharedQueueNumber = request.sharedQueueNumber;
    destination = (ModelPort.ModelAddressHandle) request.destination;
    destinationQueuePair = request.destinationQueuePair;
    inlineData =
        request.isInline
            ? MemorySegment.ofArray(
                MemorySegment.ofAddress(address).reinterpret(length).toArray(JAVA_BYTE))
            : null;
    fabric.require(
        inlineData == null || (length <= source.getMaxInlineBytes() && operation != Operation.READ),
        "only short sends and writes are inline");
    fabric.require(length <= fabric.limits.maxRequestBytes(), "a request fits the port");
    fabric.require(
        fabric.network != Network.IWARP
            || operation != Operation.SEND
            || length < QueuePair.SIW_ZERO_COPY_BYTES
            || isSignalled,
        "on iWARP a long send is signalled, or its memory would stay in use");
  }

  Status tryExecute() {
    if (source.type == ServiceType.DATAGRAM) {
      sendDatagram();
      return Status.SUCCESS;
    }
    ModelQueuePair target = source.findConnectedPeer();
    if (target == null) {
      return Status.RETRY_EXCEEDED;
    }
    ModelReceiveQueue queue = target.receives;
    if (source.type == ServiceType.XRC_SENDER) {
      queue = fabric.sharedQueues.get(sharedQueueNumber);
      if (queue == null || queue.domain == null || !queue.domain.identity.equals(target.domain)) {
        return Status.REMOTE_ACCESS_ERROR;
      }
    }
    target.hasReceived = true;
    if (operation == Operation.SEND) {
      fabric.require(
          fabric.network != Network.IWARP || !queue.posted.isEmpty(),
          "on iWARP a buffer is posted before a send arrives");
      return queue.posted.isEmpty() ? Status.RECEIVER_NOT_READY : deliverSend(target, queue, 0);
    }
    boolean isRead = operation == Operation.READ;
    MemorySegment remote =
        ModelRegion.resolveRange(
            queue.port, -remoteKey, remoteAddress, length, ALL, isRead ? REMOTE_READ : ALL);
    if (remote == null) {
      return Status.REMOTE_ACCESS_ERROR;
    }
    if (isRead) {
      resolveLocalBuffer(ALL, fabric.network == Network.IWARP ? ALL : LOCAL_WRITE).copyFrom(remote);
    } else {
      remote.copyFrom(resolveLocalBuffer(Access.values()));
    }
    return Status.SUCCESS;
  }

  private void sendDatagram() {
    fabric.require(
        operation == Operation.SEND && length <= source.port.getAddress().mtu(),
        "a datagram is a send of at most the MTU");
    fabric.require(
        fabric.otherResources.containsKey(destination), "an address handle outlives its sends");
    ModelQueuePair target = fabric.queuePairs.get(destinationQueuePair);
    if (target != null
        && target.type == ServiceType.DATAGRAM
        && target.isOperational()
        && target.port.getAddress().lid() == Objects.requireNonNull(destination).lid
        && target.queueKey == source.queueKey
        && !target.receives.posted.isEmpty()
        && !fabric.isDatagramLost.getAsBoolean()) {
      deliverSend(target, target.receives, QueuePair.ROUTING_HEADER_BYTES);
    }
  }

  private Status deliverSend(ModelQueuePair target, ModelReceiveQueue queue, int offset) {
    fabric.require(
        !queue.hasLostBuffers,
        "a shared queue in use loses no buffers to a queue pair that closes");
    ModelReceiveQueue.Buffer buffer = queue.posted.remove();
    fabric.require(offset + length <= buffer.length(), "a send fits its receive buffer");
    MemorySegment receiveBuffer =
        ModelRegion.resolveRange(
            queue.port, buffer.key(), buffer.address(), buffer.length(), LOCAL_WRITE, ALL);
    fabric.require(receiveBuffer != null, "a posted buffer is registered for writing");
    Objects.requireNonNull(receiveBuffer)
        .asSlice(offset)
        .copyFrom(resolveLocalBuffer(Access.values()));
    Objects.requireNonNull(queue.completions != null ? queue.completions : target.completions)
        .add(new ModelCompletionQueue.Entry(target, buffer.id(), null, offset + length, 0));
    return Status.SUCCESS;
  }

  private MemorySegment resolveLocalBuffer(Access... rights) {
    MemorySegment memory =
        inlineData != null
            ? inlineData
            : ModelRegion.resolveRange(source.port, localKey, address, length, rights);
    fabric.require(memory != null, "a request's memory is registered until it completes");
    return Objects.requireNonNull(memory);
  }
}
