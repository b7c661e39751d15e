package turnout.pml.ob1;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import turnout.bml.Endpoint;
import turnout.bml.Path;
import turnout.btl.Fragment;
import turnout.btl.Rdma;
import turnout.data.Data;
import turnout.protocol.HandleTable;

/** Describes one side of a rendezvous: its request handle and any RDMA registration. */
final class RendezvousDescriptor {
  static final int BYTES = 24;
  private static final int NO_PATH = 0;
  private static final int NO_HANDLE = -1;

  int handle = NO_HANDLE;
  long key;
  long address;

  /** Whether the sender prefers its own put to a get by the receiver. */
  boolean prefersPut;

  /** Whether {@link BufferingFallback} may complete the send without a receive. */
  boolean isBufferable;

  private int pathId;

  /** The path on which the local memory is registered; null in a peer's descriptor. */
  private @Nullable Path registeredPath;

  /** Registers the data if the path's RDMA is preferable for it, and returns whether it did. */
  boolean registerMemory(Path path, Data data, long length, boolean isWritable) {
    Rdma rdma = path.rdma();
    if (rdma == null
        || length < rdma.threshold()
        || !(data.isPinned() || (rdma.canExposeArrays() && data.isOnHeap()))
        || !rdma.suitsMessage(data)) {
      return false;
    }
    key = rdma.expose(data, isWritable);
    if (key == Rdma.NO_KEY) {
      return false;
    }
    address = data.address();
    pathId = path.id();
    registeredPath = path;
    return true;
  }

  @Nullable Path getRegisteredPath() {
    return registeredPath;
  }

  <T> void allocateHandle(HandleTable<T> table, T request) {
    if (handle == NO_HANDLE) {
      handle = table.add(request);
    }
  }

  /** Deregisters the memory and frees the handle. */
  void release(HandleTable<?> table) {
    deregisterMemory();
    if (handle != NO_HANDLE) {
      table.remove(handle);
      handle = NO_HANDLE;
    }
  }

  void deregisterMemory() {
    Rdma rdma = registeredPath == null ? null : registeredPath.rdma();
    if (rdma != null) {
      rdma.conceal(key);
    }
    registeredPath = null;
    pathId = NO_PATH;
  }

  /** Returns the path on which the peer's memory is registered, or null if none is open. */
  @Nullable Path findPath(Endpoint endpoint) {
    return pathId == NO_PATH ? null : endpoint.getPath(pathId);
  }

  void clearPath() {
    pathId = NO_PATH;
  }

  RendezvousDescriptor set(RendezvousDescriptor other) {
    handle = other.handle;
    pathId = other.pathId;
    prefersPut = other.prefersPut;
    isBufferable = other.isBufferable;
    key = other.key;
    address = other.address;
    return this;
  }

  void read(MemorySegment frame, long offset, int length) {
    if (length != BYTES) {
      throw new IllegalArgumentException(
          "Invalid rendezvous descriptor: length=%d, expected=%d".formatted(length, BYTES));
    }
    long ids = Fragment.word(frame, offset, 0);
    handle = PmlHeader.getHighInt(ids) & Integer.MAX_VALUE;
    pathId = PmlHeader.getLowInt(ids) & Integer.MAX_VALUE;
    prefersPut = PmlHeader.getLowInt(ids) < 0;
    isBufferable = PmlHeader.getHighInt(ids) < 0;
    key = Fragment.word(frame, offset, 1);
    address = Fragment.word(frame, offset, 2);
  }

  void write(MemorySegment target) {
    int flaggedHandle = isBufferable ? handle | Integer.MIN_VALUE : handle;
    int flaggedPathId = prefersPut ? pathId | Integer.MIN_VALUE : pathId;
    Fragment.setWord(target, 0, 0, PmlHeader.packInts(flaggedHandle, flaggedPathId));
    Fragment.setWord(target, 0, 1, key);
    Fragment.setWord(target, 0, 2, address);
  }
}
