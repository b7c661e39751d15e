package turnout.rcache;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import turnout.data.Data;
import turnout.verbs.MemoryRegion;
import turnout.verbs.Port;

/**
 * Caches memory registrations, since registering costs more than sending. It never returns a
 * registration of freed memory, and does not keep an idle buffer reachable. Callers must hold the
 * progress lock.
 */
@ProviderType
public interface Rcache {
  /** Creates a cache for {@code port}. All caches share the process's memlock limit. */
  Cache openCache(Port port);

  /** Holds the registrations of one port. */
  @ProviderType
  interface Cache extends AutoCloseable {
    /**
     * Finds or creates a registration that covers {@code length} bytes of {@code data} from {@code
     * position}. A cache hit allocates nothing. Peers may read the memory and, unless it is
     * read-only, write it.
     *
     * @return null if the data is not pinned, or cannot be registered now
     */
    @Nullable Registration acquire(Data data, long position, long length);

    /** Deregisters the buffers that have been garbage-collected. It is cheap if there are none. */
    void deregisterCollected();

    long getMissCount();

    long getHitCount();

    /** Deregisters everything, in use or not. */
    @Override
    void close();
  }

  /** Keeps registered memory reachable until it is released. */
  @ProviderType
  interface Registration {
    MemoryRegion getRegion();

    /** Undoes one {@link Cache#acquire}. */
    void release();
  }
}
