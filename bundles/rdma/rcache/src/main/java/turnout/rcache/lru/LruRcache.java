package turnout.rcache.lru;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;
import turnout.data.Data;
import turnout.rcache.Rcache;
import turnout.verbs.MemoryRegion;
import turnout.verbs.MemoryRegion.Access;
import turnout.verbs.Port;
import turnout.verbs.Verbs;

/**
 * Caches registrations and evicts the least recently used. An entry refers weakly to the
 * {@linkplain Data#owner owner} of its memory. The garbage collector clears that reference before
 * the memory can be freed, so while it is set, the entry's addresses still map to the registered
 * pages. No allocator hook is needed.
 */
@Component(name = "rcache")
@Designate(ocd = LruRcache.Config.class)
public final class LruRcache implements Rcache {
  /** The MCA parameters. */
  @ObjectClassDefinition(name = "rcache", description = "The registration cache")
  public @interface Config {
    String PREFIX_ = "rcache_";

    @AttributeDefinition(
        description =
            "The maximum number of bytes of application memory that stay registered; 0 means half of the"
                + " memlock limit.",
        min = "0")
    long size__limit() default 0;
  }

  /** Small enough for a linear search and for a device's limit on memory regions. */
  private static final int MAX_ENTRIES = 1024;

  /** A buffer up to this size is registered whole, whichever range of it is used first. */
  private static final long MAX_WHOLE_BUFFER_BYTES = 64 << 20;

  private static final long PAGE_BYTES = 4096;

  private final Verbs verbs;
  private final List<Entry> entries = new ArrayList<>();
  private final ReferenceQueue<Object> collectedEntries = new ReferenceQueue<>();
  private volatile long sizeLimit;
  private long lockedBytes;
  private long clock;

  @Activate
  public LruRcache(@Reference Verbs verbs, Config config) {
    this.verbs = verbs;
    sizeLimit = config.size__limit();
  }

  @Modified
  void configure(Config config) {
    sizeLimit = config.size__limit();
  }

  @Override
  public Cache openCache(Port port) {
    return new PortCache(port, verbs.getMemlockLimit() / 2);
  }

  private boolean evictLeastRecentlyUsed() {
    Entry oldest = null;
    for (Entry entry : entries) {
      if (entry.useCount == 0 && (oldest == null || entry.lastUse < oldest.lastUse)) {
        oldest = entry;
      }
    }
    if (oldest != null) {
      oldest.deregister();
    }
    return oldest != null;
  }

  /** Returns the bytes that count towards the memlock limit: every page that overlaps the range. */
  private static long computeLockedBytes(long start, long end) {
    return (Math.ceilDiv(end, PAGE_BYTES) - start / PAGE_BYTES) * PAGE_BYTES;
  }

  private final class PortCache implements Cache {
    private final Port port;
    private final long defaultLimit;
    private long hitCount;
    private long missCount;

    PortCache(Port port, long defaultLimit) {
      this.port = port;
      this.defaultLimit = defaultLimit;
    }

    @Override
    public @Nullable Registration acquire(Data data, long position, long length) {
      if (!data.isPinned() || length == 0) {
        return null;
      }
      long start = data.address() + position;
      for (int i = entries.size() - 1; i >= 0; i--) {
        Entry entry = entries.get(i);
        if (entry.cache == this && entry.coversRange(data.memory(), start, start + length)) {
          hitCount++;
          return entry.retain(data.memory());
        }
      }
      deregisterCollected();
      return registerRange(data, data.origin() + position, length);
    }

    private @Nullable Registration registerRange(Data data, long offset, long length) {
      long limit = sizeLimit > 0 ? sizeLimit : defaultLimit;
      MemorySegment range = data.memory();
      if (data.owner() == null || range.byteSize() > Math.min(MAX_WHOLE_BUFFER_BYTES, limit / 2)) {
        range = range.asSlice(offset, length);
      }
      long requiredBytes = computeLockedBytes(range.address(), range.address() + range.byteSize());
      if (requiredBytes > limit) {
        return null;
      }
      while (lockedBytes > limit - requiredBytes || entries.size() >= MAX_ENTRIES) {
        if (!evictLeastRecentlyUsed()) {
          return null;
        }
      }
      while (true) {
        try {
          MemoryRegion region =
              port.registerMemory(range, range.isReadOnly() ? Access.REMOTE_READ : Access.ALL);
          Entry entry = new Entry(this, data.owner(), range, region);
          entries.add(entry);
          lockedBytes += requiredBytes;
          missCount++;
          return entry.retain(data.memory());
        } catch (IOException _) { // the process's other registrations count towards the limit too
          if (!evictLeastRecentlyUsed()) {
            return null;
          }
        }
      }
    }

    @Override
    public void deregisterCollected() {
      while (collectedEntries.poll() instanceof Entry collected) {
        if (collected.useCount == 0) {
          collected.deregister();
        }
      }
    }

    @Override
    public long getMissCount() {
      return missCount;
    }

    @Override
    public long getHitCount() {
      return hitCount;
    }

    @Override
    public void close() {
      entries.stream().filter(entry -> entry.cache == this).toList().forEach(Entry::deregister);
    }
  }

  /**
   * Holds one registration. Memory with no owner can be freed undetected, so its entry starts
   * cleared and is never reused.
   */
  private final class Entry extends WeakReference<@Nullable Object> implements Registration {
    final PortCache cache;
    int useCount;
    long lastUse;
    private final long start;
    private final long end;
    private final boolean isReadOnly;
    private final MemoryRegion region;

    @SuppressWarnings(
        "UnusedVariable") // it keeps the memory reachable while a device may access it
    private @Nullable MemorySegment memoryInUse;

    Entry(PortCache cache, @Nullable Object owner, MemorySegment range, MemoryRegion region) {
      super(owner, collectedEntries);
      this.cache = cache;
      this.region = region;
      start = range.address();
      end = start + range.byteSize();
      isReadOnly = range.isReadOnly();
    }

    boolean coversRange(MemorySegment memory, long from, long to) {
      return from >= start && to <= end && (!isReadOnly || memory.isReadOnly()) && !refersTo(null);
    }

    Entry retain(MemorySegment memory) {
      useCount++;
      lastUse = ++clock;
      memoryInUse = memory;
      return this;
    }

    @Override
    public void release() {
      if (--useCount == 0) {
        memoryInUse = null;
        if (refersTo(null)) {
          deregister();
        }
      }
    }

    void deregister() {
      if (entries.remove(this)) {
        region.close();
        lockedBytes -= computeLockedBytes(start, end);
      }
    }

    @Override
    public MemoryRegion getRegion() {
      return region;
    }
  }
}
