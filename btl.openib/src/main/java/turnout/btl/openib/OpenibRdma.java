package turnout.btl.openib;

import java.io.IOException;
import java.util.ArrayDeque;
import turnout.btl.Rdma;
import turnout.data.Data;
import turnout.protocol.HandleTable;
import turnout.rcache.Rcache;
import turnout.rcache.Rcache.Registration;
import turnout.verbs.WorkRequest;
import turnout.verbs.WorkRequest.Operation;

/**
 * Implements put and get on a link's first channel. From the lowest bit, a key holds the device's
 * remote key, the {@code WRITABLE} bit, and the handle by which the owner of the memory looks up
 * the registration.
 */
final class OpenibRdma implements Rdma {
  /** Up to this size a copy is cheaper than a registration. */
  private static final int MAX_BOUNCE_BYTES = 2 << 10;

  private static final long WRITABLE = 1L << 32;
  private static final int HANDLE_SHIFT = 33;

  final PortContext context;
  final OpenibLink link;
  private final QueueChannel channel;
  private final SendQueue sendQueue;
  private final long threshold;
  private final int maxRequestBytes;
  private final Rcache.Cache cache;
  private final HandleTable<Registration> registrations =
      new HandleTable<>(PortContext.HANDLE_SLOT_BITS);
  private final ArrayDeque<RdmaOperation> freeOperations = new ArrayDeque<>();

  OpenibRdma(PortContext context, QueueChannel channel, long threshold) {
    this.context = context;
    this.channel = channel;
    this.threshold = threshold;
    maxRequestBytes = context.port.getLimits().maxRequestBytes();
    link = channel.link;
    sendQueue = channel.sendQueue;
    // An XRC target outlives the link, so only deregistration revokes the peer's access.
    cache = context.layout.isXrc() ? context.openCache() : context.cache;
  }

  @Override
  public long threshold() {
    return threshold;
  }

  @Override
  public long expose(Data data, boolean isWritable) {
    Registration registration = cache.acquire(data, 0, data.size());
    if (registration == null) {
      return NO_KEY;
    }
    return (long) registrations.add(registration) << HANDLE_SHIFT
        | (isWritable && !data.memory().isReadOnly() ? WRITABLE : 0)
        | Integer.toUnsignedLong(registration.getRegion().getRemoteKey());
  }

  @Override
  public void conceal(long key) {
    Registration registration = registrations.remove((int) (key >> HANDLE_SHIFT));
    if (registration != null) {
      registration.release();
    }
  }

  @Override
  public boolean get(
      long key, long address, Data local, long position, long length, Completion callback) {
    return startOperation(Operation.READ, key, address, local, position, length, callback);
  }

  @Override
  public boolean put(
      long key, long address, Data local, long position, long length, Completion callback) {
    return (key & WRITABLE) != 0
        && startOperation(Operation.WRITE, key, address, local, position, length, callback);
  }

  private boolean startOperation(
      Operation opcode,
      long key,
      long address,
      Data local,
      long position,
      long length,
      Completion callback) {
    if (length == 0
        || !link.isOpen()
        || !sendQueue.hasCapacity(Math.ceilDiv(length, maxRequestBytes) + 1)) {
      return false;
    }
    RegisteredSlab slab = context.sendBuffers.slab;
    Registration registration =
        length > MAX_BOUNCE_BYTES ? cache.acquire(local, position, length) : null;
    int buffer =
        registration == null && length <= slab.bufferBytes
            ? sendQueue.acquireBuffer()
            : SendQueue.NO_BUFFER;
    if (registration == null && buffer == SendQueue.NO_BUFFER) {
      return false;
    }
    RdmaOperation operation =
        freeOperations.isEmpty() ? new RdmaOperation(this) : freeOperations.pop();
    operation.initialize(registration, buffer, callback);
    WorkRequest request = context.request;
    request.operation = opcode;
    request.isInline = false;
    request.remoteAddress = address;
    request.remoteKey = (int) key;
    request.sharedQueueNumber = channel.getRemoteQueue().sharedQueueNumber();
    try {
      if (registration != null) {
        request.address = local.address() + position;
        request.localKey = registration.getRegion().getLocalKey();
        context.counters.bytesInPlace += length;
      } else {
        request.address = slab.getAddress(buffer);
        request.localKey = slab.localKey;
        context.counters.bytesCopied += length;
        if (opcode == Operation.WRITE) {
          local.read(position, slab.memory, slab.getOffset(buffer), length);
        } else {
          operation.setDestination(local, position, length);
        }
      }
      postRequests(request, length, operation);
    } catch (IOException e) {
      sendQueue.fail(String.valueOf(e.getMessage()));
      operation.release();
    } catch (RuntimeException e) {
      operation.release();
      throw e;
    }
    return true;
  }

  private void postRequests(WorkRequest request, long length, RdmaOperation operation)
      throws IOException {
    long remainingBytes = length;
    for (; remainingBytes > maxRequestBytes; remainingBytes -= maxRequestBytes) {
      request.length = maxRequestBytes;
      sendQueue.post(request, SendQueue.NO_BUFFER, null);
      request.address += maxRequestBytes;
      request.remoteAddress += maxRequestBytes;
    }
    request.length = (int) remainingBytes;
    if (request.operation == Operation.WRITE && context.isIwarp()) {
      // On iWARP only the completion of a following read shows that a write has been placed.
      sendQueue.post(request, SendQueue.NO_BUFFER, null);
      request.operation = Operation.READ;
      request.address = context.sendBuffers.slab.getAddress(context.sendBuffers.discardBuffer);
      request.localKey = context.sendBuffers.slab.localKey;
      request.length = 1;
    }
    sendQueue.post(request, SendQueue.NO_BUFFER, operation);
  }

  void recycleOperation(RdmaOperation operation, int buffer) {
    sendQueue.releaseBuffer(buffer);
    freeOperations.push(operation);
  }

  /** Must be called after the channel is closed. */
  void close() {
    registrations.forEach(Registration::release);
    if (cache != context.cache) {
      context.counters.closeCache(cache);
    }
  }
}
