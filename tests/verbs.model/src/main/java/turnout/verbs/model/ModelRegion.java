package turnout.verbs.model;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;
import turnout.verbs.MemoryRegion;

/** Simulates a memory region. Its keys are never reused. */
final class ModelRegion implements MemoryRegion {
  private final ModelPort port;
  private final long address;
  private final long length;
  private final Access access;
  private final int key;

  ModelRegion(ModelPort port, long address, long length, Access access) {
    this.port = port;
    this.address = address;
    this.length = length;
    this.access = access;
    key = port.fabric.allocateNumber();
    port.process.lockedBytes += length;
    port.fabric.regions.put(key, this);
    port.fabric.recordCall(Fabric.Verb.REGISTER);
  }

  /** Returns the range if {@code key} covers it on {@code port} with one of {@code rights}. */
  static @Nullable MemorySegment resolveRange(
      ModelPort port, int key, long address, int length, Access... rights) {
    ModelRegion region = port.fabric.regions.get(key);
    boolean isCovered =
        region != null
            && region.port == port
            && address >= region.address
            && address + length <= region.address + region.length
            && List.of(rights).contains(region.access);
    return isCovered ? MemorySegment.ofAddress(address).reinterpret(length) : null;
  }

  @Override
  public int getLocalKey() {
    return key;
  }

  @Override
  public int getRemoteKey() {
    return -key;
  }

  @Override
  public void close() {
    synchronized (port.fabric) {
      port.fabric.require(port.fabric.regions.remove(key) == this, "a region is closed once");
      port.process.lockedBytes -= length;
    }
  }
}
