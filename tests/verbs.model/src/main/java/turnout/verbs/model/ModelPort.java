package turnout.verbs.model;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import turnout.verbs.AddressHandle;
import turnout.verbs.CompletionQueue;
import turnout.verbs.MemoryRegion;
import turnout.verbs.Port;
import turnout.verbs.PortAddress;
import turnout.verbs.PortAddress.Network;
import turnout.verbs.QueuePair;
import turnout.verbs.SharedReceiveQueue;
import turnout.verbs.XrcDomain;
import turnout.verbs.model.ModelQueuePair.ServiceType;

/** Simulates one process's context for a single-port device, and its protection domain. */
final class ModelPort implements Port {
  final Fabric fabric;
  final Fabric.ModelProcess process;
  final int rail;
  private final PortAddress address;

  final class ModelAddressHandle implements AddressHandle {
    final int lid;

    ModelAddressHandle(int lid) {
      this.lid = lid;
    }

    @Override
    public void close() {
      fabric.closeResource(this);
    }
  }

  ModelPort(Fabric fabric, Fabric.ModelProcess process, int rail) {
    this.fabric = fabric;
    this.process = process;
    this.rail = rail;
    address =
        new PortAddress(
            "model%d:1".formatted(rail),
            fabric.network,
            process.host * fabric.railCount + rail,
            new byte[16],
            fabric.network != Network.INFINIBAND,
            new byte[] {10, (byte) rail, 0, (byte) process.host},
            "rail " + rail,
            4096,
            16,
            100_000);
  }

  @Override
  public PortAddress getAddress() {
    return address;
  }

  @Override
  public boolean isActive() {
    synchronized (fabric) {
      return !fabric.downRails.contains(rail);
    }
  }

  @Override
  public boolean hasXrc() {
    return fabric.hasXrc;
  }

  @Override
  public Limits getLimits() {
    return fabric.limits;
  }

  @Override
  public long pollEvents() {
    synchronized (fabric) {
      fabric.processRequests();
      fabric.queuePairs.values().stream()
          .filter(pair -> pair.port == this)
          .forEach(ModelQueuePair::advanceDrain);
      return fabric.eventCount;
    }
  }

  @Override
  public MemoryRegion registerMemory(MemorySegment memory, MemoryRegion.Access access)
      throws IOException {
    synchronized (fabric) {
      fabric.require(
          memory.isNative() && memory.byteSize() > 0, "registered memory is native and not empty");
      if (memory.byteSize() > fabric.memlockLimit - process.lockedBytes) {
        throw new IOException("ibv_reg_mr failed; raise the memlock limit (ulimit -l)");
      }
      if (memory.isReadOnly() && access != MemoryRegion.Access.REMOTE_READ) {
        throw new IOException("ibv_reg_mr failed: Bad address");
      }
      return new ModelRegion(this, memory.address(), memory.byteSize(), access);
    }
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) {
    synchronized (fabric) {
      fabric.require(
          capacity <= getLimits().maxCompletions(), "a completion queue fits the device");
      return new ModelCompletionQueue(fabric, capacity);
    }
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int capacity) {
    synchronized (fabric) {
      return new ModelReceiveQueue(this, capacity).makeShared();
    }
  }

  @Override
  public QueuePair createQueuePair(CompletionQueue completions, int sendDepth, int receives) {
    return createQueuePairOfType(
        ServiceType.RELIABLE, completions, sendDepth, new ModelReceiveQueue(this, receives));
  }

  @Override
  public QueuePair createQueuePair(
      CompletionQueue completions, int sendDepth, SharedReceiveQueue receives) {
    synchronized (fabric) {
      var shared = (ModelReceiveQueue) receives;
      fabric.require(shared.domain == null, "an XRC queue is never attached to a queue pair");
      return createQueuePairOfType(ServiceType.RELIABLE, completions, sendDepth, shared);
    }
  }

  @Override
  public QueuePair createDatagramQueuePair(
      CompletionQueue completions, int sendDepth, int receives, int queueKey) throws IOException {
    if (fabric.network == Network.IWARP) {
      throw new IOException("ibv_create_qp failed: Operation not supported");
    }
    synchronized (fabric) {
      var queuePair =
          createQueuePairOfType(
              ServiceType.DATAGRAM, completions, sendDepth, new ModelReceiveQueue(this, receives));
      queuePair.queueKey = queueKey;
      return queuePair;
    }
  }

  ModelQueuePair createQueuePairOfType(
      ServiceType type, CompletionQueue completions, int sendDepth, ModelReceiveQueue receives) {
    synchronized (fabric) {
      fabric.require(
          sendDepth <= getLimits().maxWorkRequests()
              && (receives.isShared() || receives.capacity <= getLimits().maxWorkRequests()),
          "a queue pair fits the device");
      return new ModelQueuePair(
          this, type, (ModelCompletionQueue) completions, sendDepth, receives);
    }
  }

  @Override
  public AddressHandle createAddressHandle(PortAddress remote) {
    synchronized (fabric) {
      ModelAddressHandle handle = new ModelAddressHandle(remote.lid());
      fabric.otherResources.put(handle, "address handle");
      return handle;
    }
  }

  @Override
  public XrcDomain openXrcDomain(Path file) throws IOException {
    if (!hasXrc()) {
      throw new IOException(address.name() + " has no ibv_open_xrcd");
    }
    Path identity = file.toRealPath();
    synchronized (fabric) {
      return new ModelXrcDomain(this, address.lid() + " " + identity);
    }
  }
}
