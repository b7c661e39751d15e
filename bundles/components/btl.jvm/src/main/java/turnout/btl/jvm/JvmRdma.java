package turnout.btl.jvm;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import turnout.btl.Rdma;
import turnout.data.Data;

/** Implements synchronous put and get, by handing the peer a reference to the memory. */
final class JvmRdma implements Rdma {
  /** This end's registered memory by key, which the peer reads. */
  final Map<Long, MemorySegment> exposed = new ConcurrentHashMap<>();

  private final JvmBtl btl;
  private Map<?, ?> peerExposed = Map.of();
  private long lastKey;

  JvmRdma(JvmBtl btl) {
    this.btl = btl;
  }

  void connect(Map<?, ?> remote) {
    peerExposed = remote;
  }

  @Override
  public long threshold() {
    return btl.singleCopyThreshold;
  }

  @Override
  public boolean canExposeArrays() {
    return true;
  }

  @Override
  public boolean isCopiedByProcessor() {
    return true;
  }

  @Override
  public long expose(Data data, boolean isWritable) {
    exposed.put(++lastKey, data.memory());
    return lastKey;
  }

  @Override
  public void conceal(long key) {
    exposed.remove(key);
  }

  @Override
  public @Nullable MemorySegment mapped(long key, long address, long length) {
    return peerExposed.get(key) instanceof MemorySegment remote
        ? remote.asSlice(address - remote.address(), length)
        : null;
  }

  @Override
  public boolean get(
      long key, long address, Data local, long position, long length, Completion completion) {
    if (!(peerExposed.get(key) instanceof MemorySegment remote)) {
      return false;
    }
    local.write(position, remote, address - remote.address(), length);
    completion.finished(true);
    return true;
  }

  @Override
  public boolean put(
      long key, long address, Data local, long position, long length, Completion completion) {
    if (!(peerExposed.get(key) instanceof MemorySegment remote)) {
      return false;
    }
    local.read(position, remote, address - remote.address(), length);
    completion.finished(true);
    return true;
  }
}
