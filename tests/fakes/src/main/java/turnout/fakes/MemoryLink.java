package turnout.fakes;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import turnout.btl.Fragment;
import turnout.btl.Inbox;
import turnout.btl.Link;
import turnout.btl.Rdma;
import turnout.data.Data;

/** One end of a link of a {@link MemoryNetwork}. */
final class MemoryLink implements Link, Rdma {
  private static final int CAPACITY = 8;
  private static final int HEADER_BYTES = Fragment.HEADER_BYTES;

  /** A frame whose payload, if stable, is read only when it arrives or its sender closes. */
  private static final class Packet {
    final MemorySegment frame;
    @Nullable MemorySegment unreadPayload;

    Packet(Fragment fragment) {
      frame = MemorySegment.ofArray(new byte[fragment.length()]);
      unreadPayload = fragment.stablePayload();
      fragment.copyHeaderTo(frame, 0);
      if (unreadPayload == null) {
        fragment.copyPayloadTo(frame, HEADER_BYTES);
      }
    }

    MemorySegment readFrame() {
      if (unreadPayload != null) {
        frame.asSlice(HEADER_BYTES).copyFrom(unreadPayload);
        unreadPayload = null;
      }
      return frame;
    }
  }

  private record DirectReceive(MemorySegment buffer, MemorySegment payload) {}

  private record Region(Data data, boolean isWritable) {}

  private record RdmaOperation(
      boolean isPut,
      long key,
      long address,
      Data local,
      long position,
      long length,
      Completion completion) {}

  private final MemoryNetwork network;
  private final RandomGenerator random;
  private final byte[] address;
  private final Inbox inbox;
  private final Runnable onClose;
  private final List<Packet> incoming = new ArrayList<>();
  private final List<RdmaOperation> operations = new ArrayList<>();
  private final Map<Long, Region> regions = new HashMap<>();
  private @Nullable MemoryLink remoteEnd;
  private @Nullable DirectReceive directReceive;
  private long lastKey;
  private boolean isBroken;
  private boolean isResetPending;
  private boolean isClosed;

  MemoryLink(MemoryNetwork network, byte[] address, Inbox inbox, Runnable onClose) {
    this.network = network;
    this.address = address;
    this.inbox = inbox;
    this.onClose = onClose;
    random = network.random;
    isBroken = network.isDown();
  }

  @Override
  public byte[] address() {
    return address;
  }

  @Override
  public void connect(byte[] remoteAddress) {
    synchronized (network) {
      remoteEnd = network.findLink(remoteAddress);
    }
  }

  @Override
  public boolean send(Fragment fragment) {
    synchronized (network) {
      require(!isClosed, "send() on a closed link");
      require(fragment.length() <= network.traits.maxFragment(), "fragment exceeds maxFragment");
      if (remoteEnd == null || remoteEnd.incoming.size() >= CAPACITY || random.nextInt(16) == 0) {
        return false;
      }
      if (!isBroken) {
        remoteEnd.incoming.add(new Packet(fragment));
      }
      return true;
    }
  }

  /** Breaks both ends. Fragments in flight may still arrive, after any delay. */
  void breakLink(boolean silently) {
    for (MemoryLink end : remoteEnd == null ? List.of(this) : List.of(this, remoteEnd)) {
      end.isBroken = true;
      end.isResetPending |= !silently && random.nextInt(4) > 0;
      end.incoming.removeIf(_ -> random.nextBoolean());
    }
  }

  int poll() {
    int work = 0;
    if (isResetPending && random.nextInt(4) == 0) {
      isResetPending = false;
      inbox.fail("the link was reset");
      work++;
    }
    if (!operations.isEmpty() && random.nextBoolean()) {
      work += advanceOperation(operations.remove(random.nextInt(operations.size())));
    }
    for (; (directReceive != null || !incoming.isEmpty()) && random.nextInt(3) > 0; work++) {
      receiveFragment();
    }
    return work;
  }

  private void receiveFragment() {
    if (directReceive != null) {
      directReceive.buffer().copyFrom(directReceive.payload());
      directReceive = null;
      inbox.landed();
      return;
    }
    int index = random.nextInt(8) == 0 ? random.nextInt(incoming.size()) : 0;
    MemorySegment frame = incoming.remove(index).readFrame();
    int length = (int) frame.byteSize();
    MemorySegment buffer = random.nextBoolean() ? inbox.locate(frame, 0, length) : null;
    if (buffer == null) {
      inbox.deliver(frame, 0, length);
    } else {
      directReceive = new DirectReceive(buffer.fill((byte) 0x55), frame.asSlice(HEADER_BYTES));
    }
  }

  @Override
  public void close() {
    synchronized (network) {
      require(!isClosed, "close() on a closed link");
      isClosed = true;
      onClose.run();
      if (remoteEnd != null) {
        remoteEnd.incoming.removeIf(_ -> random.nextBoolean());
        remoteEnd.incoming.forEach(Packet::readFrame);
        remoteEnd.isResetPending |= !isBroken && network.traits.isBreakable();
      }
    }
  }

  int getRegionCount() {
    return regions.size();
  }

  @Override
  public @Nullable Rdma rdma() {
    return network.hasRdma ? this : null;
  }

  @Override
  public long threshold() {
    return network.traits.maxFragment();
  }

  @Override
  public boolean isCopiedByProcessor() {
    return !network.traits.isBreakable();
  }

  @Override
  public long expose(Data data, boolean isWritable) {
    synchronized (network) {
      if (random.nextInt(8) == 0) {
        return NO_KEY;
      }
      regions.put(++lastKey, new Region(new Data().set(data), isWritable));
      return lastKey;
    }
  }

  @Override
  public void conceal(long key) {
    synchronized (network) {
      require(regions.remove(key) != null, "conceal() of an unregistered key");
    }
  }

  @Override
  public boolean get(
      long key, long address, Data local, long position, long length, Completion completion) {
    return startOperation(
        new RdmaOperation(
            false, key, address, new Data().set(local), position, length, completion));
  }

  @Override
  public boolean put(
      long key, long address, Data local, long position, long length, Completion completion) {
    return startOperation(
        new RdmaOperation(true, key, address, new Data().set(local), position, length, completion));
  }

  private boolean startOperation(RdmaOperation operation) {
    synchronized (network) {
      if (random.nextInt(8) == 0) {
        return false;
      }
      if (random.nextBoolean()) {
        advanceOperation(operation);
      } else {
        operations.add(operation);
      }
      return true;
    }
  }

  private boolean isDisconnected() {
    return isBroken || remoteEnd == null || remoteEnd.isClosed;
  }

  /** Transfers all or half of the remaining bytes, or fails. Never completes once disconnected. */
  private int advanceOperation(RdmaOperation operation) {
    if (remoteEnd == null || isDisconnected()) {
      operations.add(operation);
      return 0;
    }
    Region region = remoteEnd.regions.get(operation.key());
    if (region == null || (operation.isPut() && !region.isWritable())) {
      throw new AssertionError("RDMA key is unregistered or read-only: " + operation.key());
    }
    if (operation.local().isContiguous() && random.nextInt(16) == 0) {
      operation.completion().finished(false);
      return 1;
    }
    long length =
        random.nextBoolean() && operation.local().isContiguous()
            ? operation.length() / 2
            : operation.length();
    Data data = region.data();
    MemorySegment remote = data.memory().asSlice(data.origin(), data.size());
    long offset = operation.address() - data.address();
    if (operation.isPut()) {
      operation.local().read(operation.position(), remote, offset, length);
    } else {
      operation.local().write(operation.position(), remote, offset, length);
    }
    if (length == operation.length()) {
      operation.completion().finished(true);
    } else {
      operations.add(
          new RdmaOperation(
              operation.isPut(),
              operation.key(),
              operation.address() + length,
              operation.local(),
              operation.position() + length,
              operation.length() - length,
              operation.completion()));
    }
    return 1;
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new AssertionError(message);
    }
  }
}
