package turnout.verbs.system;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.file.Path;
import turnout.verbs.AddressHandle;
import turnout.verbs.CompletionQueue;
import turnout.verbs.MemoryRegion;
import turnout.verbs.Port;
import turnout.verbs.PortAddress;
import turnout.verbs.QueuePair;
import turnout.verbs.SharedReceiveQueue;
import turnout.verbs.XrcDomain;
import turnout.verbs.system.Abi.AhAttr;

/** Implements {@link Port} with libibverbs. */
final class SystemPort implements Port {
  static final int FULL_ACCESS =
      Abi.IBV_ACCESS_LOCAL_WRITE | Abi.IBV_ACCESS_REMOTE_WRITE | Abi.IBV_ACCESS_REMOTE_READ;

  final Device device;
  final int number;
  private final NativeLibrary verbs;
  private final int requestedGidIndex;
  private PortAttributes attributes;
  private boolean isActive = true;

  record SystemMemoryRegion(NativeLibrary verbs, long pointer, int lkey, int rkey)
      implements MemoryRegion {
    @Override
    public int getLocalKey() {
      return lkey;
    }

    @Override
    public int getRemoteKey() {
      return rkey;
    }

    @Override
    public void close() {
      verbs.call("ibv_dereg_mr", pointer);
    }
  }

  record SystemAddressHandle(NativeLibrary verbs, long pointer) implements AddressHandle {
    @Override
    public void close() {
      verbs.call("ibv_destroy_ah", pointer);
    }
  }

  SystemPort(Device device, int number, int requestedGidIndex, PortAttributes attributes) {
    this.device = device;
    this.number = number;
    this.requestedGidIndex = requestedGidIndex;
    this.attributes = attributes;
    verbs = device.verbs;
  }

  PortAttributes getAttributes() {
    return attributes;
  }

  void setAttributes(PortAttributes attributes) {
    this.attributes = attributes;
    isActive = true;
  }

  void refreshAttributes() {
    try {
      setAttributes(PortAttributes.query(device, number, requestedGidIndex));
    } catch (IOException _) {
      markDown();
    }
  }

  void markDown() {
    isActive = false;
  }

  @Override
  public PortAddress getAddress() {
    return attributes.address();
  }

  @Override
  public boolean isActive() {
    return isActive;
  }

  @Override
  public boolean hasXrc() {
    return device.hasXrc;
  }

  @Override
  public Limits getLimits() {
    return attributes.limits();
  }

  @Override
  public long pollEvents() {
    return device.pollEvents();
  }

  @Override
  public MemoryRegion registerMemory(MemorySegment memory, MemoryRegion.Access access)
      throws IOException {
    int flags =
        switch (access) {
          case LOCAL_WRITE -> Abi.IBV_ACCESS_LOCAL_WRITE;
          case REMOTE_READ -> Abi.IBV_ACCESS_REMOTE_READ;
          case ALL -> FULL_ACCESS;
        };
    try {
      long region =
          verbs.callForPointer(
              "ibv_reg_mr", device.protectionDomain, memory.address(), memory.byteSize(), flags);

      return new SystemMemoryRegion(
          verbs, region, Abi.Mr.LKEY.getInt(region), Abi.Mr.RKEY.getInt(region));
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  @Override
  public CompletionQueue createCompletionQueue(int capacity) throws IOException {
    return new SystemCompletionQueue(device, capacity);
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int capacity) throws IOException {
    return SystemSharedReceiveQueue.create(device, capacity);
  }

  @Override
  public QueuePair createQueuePair(CompletionQueue completions, int sendDepth, int receives)
      throws IOException {
    var builder = new QueuePairBuilder(this, Abi.IBV_QPT_RC).sends(completions, sendDepth);
    builder.receives = receives;
    return builder.build();
  }

  @Override
  public QueuePair createQueuePair(
      CompletionQueue completions, int sendDepth, SharedReceiveQueue receives) throws IOException {
    var builder = new QueuePairBuilder(this, Abi.IBV_QPT_RC).sends(completions, sendDepth);
    builder.sharedQueue = ((SystemSharedReceiveQueue) receives).pointer;
    return builder.build();
  }

  @Override
  public QueuePair createDatagramQueuePair(
      CompletionQueue completions, int sendDepth, int receives, int queueKey) throws IOException {
    var builder = new QueuePairBuilder(this, Abi.IBV_QPT_UD).sends(completions, sendDepth);
    builder.receives = receives;
    builder.queueKey = queueKey & Integer.MAX_VALUE;
    return builder.build();
  }

  @Override
  public AddressHandle createAddressHandle(PortAddress remote) throws IOException {
    try (NativeArguments arguments = new NativeArguments()) {
      long attr = arguments.allocateZeroed(AhAttr.BYTES);
      attributes.fillPath(attr, number, remote);
      return new SystemAddressHandle(
          verbs, verbs.callForPointer("ibv_create_ah", device.protectionDomain, attr));
    }
  }

  @Override
  public XrcDomain openXrcDomain(Path file) throws IOException {
    return new SystemXrcDomain(this, file);
  }

  @Override
  public String toString() {
    PortAddress address = getAddress();
    return "%s, GID index %d, MTU %d, %d Mbit/s, %s"
        .formatted(
            address,
            attributes.gidIndex(),
            address.mtu(),
            address.megabitsPerSecond(),
            hasXrc() ? "XRC" : "no XRC");
  }
}
