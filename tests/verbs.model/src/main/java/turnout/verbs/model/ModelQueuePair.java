package turnout.verbs.model;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import turnout.verbs.PortAddress;
import turnout.verbs.PortAddress.Network;
import turnout.verbs.QueuePair;
import turnout.verbs.WorkRequest;
import turnout.verbs.WorkRequest.Operation;
import turnout.verbs.model.ModelCompletionQueue.Entry;

/** Simulates a queue pair of any service type. */
final class ModelQueuePair implements QueuePair {
  enum ServiceType {
    RELIABLE("queue pair"),
    DATAGRAM("datagram queue pair"),
    XRC_SENDER("XRC sender"),
    XRC_TARGET("XRC target");

    final String description;

    ServiceType(String description) {
      this.description = description;
    }
  }

  /** The number of event polls after which a stopped queue pair is drained. */
  private static final int POLLS_TO_DRAIN = 4;

  final ModelPort port;
  final ServiceType type;
  final @Nullable ModelCompletionQueue completions;
  final ModelReceiveQueue receives;
  @Nullable String domain;
  int queueKey;
  int referenceCount = 1;
  boolean hasReceived;

  private final Fabric fabric;
  private final int number;
  private final int depth;
  private final ArrayDeque<ModelWorkRequest> workRequests = new ArrayDeque<>();
  private int usedSendEntries;
  private int unsignalledCount;
  private int pollsSinceStop;
  private int peerNumber;
  private int peerPsn;
  private int peerLid;
  private boolean isStopped;
  private boolean isListener;
  private @Nullable ConnectRequest connectRequest;
  private @Nullable String failureReason;

  /** The connection request that a listener expects or an initiator sends. */
  private record ConnectRequest(PortSpace portSpace, int listenerNumber, byte[] token) {}

  ModelQueuePair(
      ModelPort port,
      ServiceType type,
      @Nullable ModelCompletionQueue completions,
      int depth,
      ModelReceiveQueue receives) {
    this.port = port;
    this.type = type;
    this.completions = completions;
    this.depth = depth;
    this.receives = receives;
    fabric = port.fabric;
    number = fabric.allocateNumber();
    fabric.queuePairs.put(number, this);
  }

  @Override
  public int getNumber() {
    return number;
  }

  @Override
  public int getInitialPsn() {
    return number * 7919 % (1 << 24);
  }

  @Override
  public int getMaxInlineBytes() {
    return 96;
  }

  @Override
  public void connect(PortAddress remote, int number, int initialPsn) {
    synchronized (fabric) {
      fabric.require(fabric.network != Network.IWARP, "iWARP connects through librdmacm only");
      setPeer(remote, number, initialPsn);
    }
  }

  private void setPeer(PortAddress remote, int number, int initialPsn) {
    fabric.require(!isConnected(), "a queue pair is connected once");
    peerLid = remote.lid();
    peerNumber = number;
    peerPsn = initialPsn;
  }

  @Override
  public byte[] listen(PortSpace portSpace, byte[] token) {
    synchronized (fabric) {
      setConnectRequest(new ConnectRequest(portSpace, number, token));
      isListener = true;
      return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }
  }

  @Override
  public void connectToListener(PortSpace portSpace, byte[] address, byte[] token) {
    synchronized (fabric) {
      setConnectRequest(new ConnectRequest(portSpace, ByteBuffer.wrap(address).getInt(), token));
    }
  }

  private void setConnectRequest(ConnectRequest connectRequest) {
    fabric.require(type == ServiceType.RELIABLE, "librdmacm connects reliable queue pairs only");
    fabric.require(
        connectRequest.portSpace == PortSpace.TCP || fabric.network != Network.IWARP,
        "iWARP has no service ids");
    this.connectRequest = connectRequest;
  }

  private void connectToPeer(ConnectRequest connectRequest) {
    ModelQueuePair other = fabric.queuePairs.get(connectRequest.listenerNumber);
    if (other != null
        && other.isOperational()
        && !other.isConnected()
        && other.connectRequest != null
        && other.connectRequest.portSpace == connectRequest.portSpace
        && Arrays.equals(other.connectRequest.token, connectRequest.token)) {
      setPeer(other.port.getAddress(), other.number, other.getInitialPsn());
      other.setPeer(port.getAddress(), number, getInitialPsn());
    } else {
      failureReason = "librdmacm reported RDMA_CM_EVENT_REJECTED";
    }
    fabric.eventCount++;
  }

  @Override
  public boolean isConnected() {
    synchronized (fabric) {
      return peerNumber != 0 || type == ServiceType.DATAGRAM;
    }
  }

  @Override
  public @Nullable String getFailureReason() {
    synchronized (fabric) {
      return failureReason;
    }
  }

  boolean isOperational() {
    return !isStopped && port.isActive();
  }

  /** Returns the peer if it is operational, of the matching type and connected to this one. */
  @Nullable ModelQueuePair findConnectedPeer() {
    ModelQueuePair peer = fabric.queuePairs.get(peerNumber);
    return peer != null
            && peer.isOperational()
            && peer.type
                == (type == ServiceType.XRC_SENDER ? ServiceType.XRC_TARGET : ServiceType.RELIABLE)
            && peer.port.getAddress().lid() == peerLid
            && peer.peerNumber == number
            && peer.peerPsn == getInitialPsn()
        ? peer
        : null;
  }

  @Override
  public void addReceive(long id, long address, int length, int localKey) {
    synchronized (fabric) {
      fabric.require(!receives.isShared(), "a queue pair with a shared queue takes no buffers");
      receives.addReceive(id, address, length, localKey);
    }
  }

  @Override
  public void postReceives() {
    receives.postReceives();
  }

  @Override
  public void post(WorkRequest request) throws IOException {
    synchronized (fabric) {
      fabric.require(
          referenceCount > 0 && isConnected(), "only an open, connected queue pair sends");
      fabric.require(++usedSendEntries <= depth, "a send queue never overflows");
      fabric.require(
          fabric.network != Network.IWARP || !isListener || hasReceived,
          "on iWARP the initiator sends first");
      workRequests.add(new ModelWorkRequest(this, request));
      fabric.recordCall(Fabric.Verb.POST_SEND);
      if (request.isSignalled) {
        fabric.recordCall(Fabric.Verb.SIGNALLED_SEND);
      }
      if (request.isInline) {
        fabric.recordCall(Fabric.Verb.INLINE_SEND);
      }
    }
  }

  void processRequests() {
    if (connectRequest != null
        && !isListener
        && !isConnected()
        && !isStopped
        && failureReason == null) {
      connectToPeer(connectRequest);
    }
    while (!workRequests.isEmpty()) {
      ModelWorkRequest reorderedSend = findReorderedSend();
      ModelWorkRequest workRequest = reorderedSend == null ? workRequests.element() : reorderedSend;
      ModelWorkRequest.Status status = isStopped ? null : workRequest.tryExecute();
      if (status == ModelWorkRequest.Status.RECEIVER_NOT_READY) {
        return;
      }
      workRequests.remove(workRequest);
      unsignalledCount++;
      if (status != ModelWorkRequest.Status.SUCCESS) {
        addCompletion(
            workRequest.id, status == null ? "flushed" : "the request ended with " + status);
        stop();
      } else if (workRequest.isSignalled) {
        addCompletion(workRequest.id, null);
      }
      if (reorderedSend != null) {
        return;
      }
    }
    while (isStopped && !receives.isShared() && !receives.posted.isEmpty()) {
      addCompletion(receives.posted.remove().id(), "flushed");
    }
  }

  /** On iWARP, returns a send queued behind reads only, which completes one poll before them. */
  private @Nullable ModelWorkRequest findReorderedSend() {
    if (fabric.network != Network.IWARP || workRequests.element().operation != Operation.READ) {
      return null;
    }
    return workRequests.stream()
        .filter(it -> it.operation != Operation.READ)
        .findFirst()
        .filter(it -> it.operation == Operation.SEND)
        .orElse(null);
  }

  void advanceDrain() {
    if (isStopped) {
      pollsSinceStop++;
    }
  }

  @Override
  public boolean isDrained() {
    synchronized (fabric) {
      return !receives.isShared() || pollsSinceStop >= POLLS_TO_DRAIN;
    }
  }

  private void addCompletion(long id, @Nullable String failure) {
    Objects.requireNonNull(completions).add(new Entry(this, id, failure, 0, unsignalledCount));
    unsignalledCount = 0;
  }

  void freeSendEntries(int count) {
    usedSendEntries -= count;
  }

  @Override
  public void stop() {
    synchronized (fabric) {
      isStopped = true;
      ModelQueuePair peer = fabric.queuePairs.get(peerNumber);
      if (connectRequest != null && peer != null && peer.failureReason == null) {
        peer.failureReason = "librdmacm reported RDMA_CM_EVENT_DISCONNECTED";
        fabric.eventCount++;
      }
    }
  }

  @Override
  public void close() {
    synchronized (fabric) {
      fabric.require(referenceCount > 0, "a queue pair is closed once");
      if (--referenceCount == 0) {
        stop();
        fabric.queuePairs.remove(number);
        boolean hadCompletions = completions != null && completions.removeEntries(this);
        receives.hasLostBuffers |= hadCompletions || !isDrained();
      }
    }
  }
}
