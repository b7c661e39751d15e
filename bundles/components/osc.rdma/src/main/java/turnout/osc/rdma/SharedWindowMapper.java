package turnout.osc.rdma;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.data.Data;
import turnout.mpool.Mpool;
import turnout.osc.WindowGroup;

/** Maps the segments of a shared window. One that cannot be mapped is accessed remotely. */
final class SharedWindowMapper {
  private SharedWindowMapper() {}

  /** Returns each other member's memory, or null where it cannot be mapped. Collective. */
  static @Nullable MemorySegment[] mapAll(
      WindowGroup members, MemorySegment memory, Mpool mpool, Map<String, Object> jvmObjects) {
    @Nullable MemorySegment[] mapped = new MemorySegment[members.worldRanks().length];
    var windowCount =
        (AtomicLong) jvmObjects.computeIfAbsent("osc.rdma.count", _ -> new AtomicLong());
    String key =
        "osc.rdma." + members.worldRanks()[members.rank()] + "." + windowCount.incrementAndGet();
    byte[][] descriptions;
    try {
      // Ranks of one JVM exchange references, which needs no shareable memory.
      if (new Data().set(memory).isPinned()) {
        jvmObjects.put(key, memory);
      }
      byte[][] keys = members.allGather().apply(key.getBytes(UTF_8));
      for (int rank = 0; rank < mapped.length; rank++) {
        mapped[rank] = (MemorySegment) jvmObjects.get(new String(keys[rank], UTF_8));
      }
      // Once this returns, every member has looked up the key.
      descriptions = members.allGather().apply(describeSegment(memory, mpool));
    } finally {
      jvmObjects.remove(key);
    }
    for (int rank = 0; rank < mapped.length; rank++) {
      if (rank != members.rank() && mapped[rank] == null && descriptions[rank].length > 0) {
        mapped[rank] = mapSegment(new MessageReader(descriptions[rank]), mpool);
      }
    }
    return mapped;
  }

  private static byte[] describeSegment(MemorySegment memory, Mpool mpool) {
    boolean isPinned = new Data().set(memory).isPinned();
    long offset = isPinned ? mpool.getOffset(memory.address()) : Mpool.NOT_SHARED;
    if (offset == Mpool.NOT_SHARED) {
      return new byte[0];
    }
    try {
      MessageWriter description = new MessageWriter().putLong(offset).putLong(memory.byteSize());
      return description.putString(mpool.getName()).toBytes();
    } catch (IOException _) {
      return new byte[0];
    }
  }

  private static @Nullable MemorySegment mapSegment(MessageReader description, Mpool mpool) {
    long offset = description.getLong();
    long size = description.getLong();
    try {
      return mpool.map(description.getString()).asSlice(offset, size);
    } catch (IOException _) {
      return null;
    }
  }
}
