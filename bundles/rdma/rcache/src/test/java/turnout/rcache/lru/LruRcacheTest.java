package turnout.rcache.lru;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import turnout.conformance.Defaults;
import turnout.data.Data;
import turnout.rcache.Rcache;
import turnout.rcache.Rcache.Registration;
import turnout.testbed.Polling;
import turnout.verbs.MemoryRegion;
import turnout.verbs.Port;
import turnout.verbs.PortAddress.Network;
import turnout.verbs.Verbs;
import turnout.verbs.model.Fabric;

class LruRcacheTest {
  private static final int KIB = 1024;

  private final Fabric fabric = new Fabric(Network.ROCE, 1).withMemlockLimit(1024 * KIB);
  private Port port;
  private Rcache.Cache cache;

  @BeforeEach
  void openCache() throws IOException {
    Verbs verbs = fabric.createProcess(0);
    port = verbs.getActivePorts(Verbs.BEST_GID).getFirst();
    cache = new LruRcache(verbs, Defaults.of(LruRcache.Config.class)).openCache(port);
  }

  @AfterEach
  void assertNoViolationsOrLeaks() {
    cache.close();
    assertThat(fabric.getOpenResources()).isEmpty();
    assertThat(fabric.getViolations()).isEmpty();
  }

  private static Data allocateDirect(int size) {
    return new Data().set(Arena.ofAuto().allocate(size, 4 * KIB));
  }

  private int acquireKey(Data data) {
    return acquireKey(data, 0, data.size());
  }

  private int acquireKey(Data data, long position, long length) {
    Registration registration = cache.acquire(data, position, length);
    registration.release();
    return registration.getRegion().getLocalKey();
  }

  private static void awaitCollection(WeakReference<?> reference) {
    Polling.waitUntil(
        "garbage collection",
        () -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  @Test
  void registersABufferOnceForAllItsRanges() {
    Data data = allocateDirect(100 * KIB);
    assertThat(acquireKey(data, 10, 20))
        .isEqualTo(acquireKey(data, 90 * KIB, KIB))
        .isEqualTo(acquireKey(data));
    assertThat(cache.getMissCount()).isEqualTo(1);
    assertThat(cache.getHitCount()).isEqualTo(2);
  }

  @Test
  void reusesARegistrationAfterTheBuffersViewIsCollected() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(64 * KIB);
    Data data = new Data().set(MemorySegment.ofBuffer(buffer)).buffer(buffer);
    int key = acquireKey(data);
    var scope = new WeakReference<>(data.memory().scope());
    data.clear();
    awaitCollection(scope);
    assertThat(acquireKey(data.set(MemorySegment.ofBuffer(buffer)).buffer(buffer))).isEqualTo(key);
  }

  @Test
  void registersAgainWhenAnAddressIsReused() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(64 * KIB);
      Data data = new Data().set(memory.reinterpret(Arena.ofAuto(), null));
      int oldKey = acquireKey(data);
      var scope = new WeakReference<>(data.memory().scope());
      data.clear();
      awaitCollection(scope);
      assertThat(acquireKey(data.set(memory.reinterpret(Arena.ofAuto(), null))))
          .isNotEqualTo(oldKey);
    }
  }

  @Test
  void keepsABufferReachableOnlyWhileItIsInUse() {
    Data data = allocateDirect(64 * KIB);
    Registration registration = cache.acquire(data, 0, KIB);
    var scope = new WeakReference<>(data.memory().scope());
    data.clear();
    System.gc();
    assertThat(scope.refersTo(null)).isFalse();
    registration.release();
    awaitCollection(scope);
    Polling.waitUntil(
        "the collected buffer to be deregistered",
        () -> {
          cache.deregisterCollected();
          return fabric.getOpenResources().isEmpty();
        });
  }

  @Test
  void doesNotCacheMemoryThatCanBeFreedUndetected() {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment closeableMemory = arena.allocate(64 * KIB);
      assertThat(cache.acquire(new Data().set(closeableMemory), 0, KIB)).isNull();
      Data raw =
          new Data().set(MemorySegment.ofAddress(closeableMemory.address()).reinterpret(64 * KIB));
      assertThat(acquireKey(raw)).isNotEqualTo(acquireKey(raw));
      assertThat(fabric.getOpenResources()).isEmpty();
    }
  }

  @Test
  void evictsTheLeastRecentlyUsedWithinHalfOfTheMemlockLimit() {
    Data first = allocateDirect(200 * KIB);
    Data second = allocateDirect(200 * KIB);
    int firstKey = acquireKey(first);
    int secondKey = acquireKey(second);
    acquireKey(first);
    acquireKey(allocateDirect(200 * KIB));
    assertThat(acquireKey(first)).isEqualTo(firstKey);
    assertThat(acquireKey(second)).isNotEqualTo(secondKey);
  }

  @Test
  void doesNotEvictEntriesInUse() {
    Registration held = cache.acquire(allocateDirect(400 * KIB), 0, 400 * KIB);
    Data other = allocateDirect(200 * KIB);
    assertThat(cache.acquire(other, 0, other.size())).isNull();
    held.release();
    assertThat(cache.acquire(other, 0, other.size())).isNotNull();
    assertThat(cache.acquire(allocateDirect(600 * KIB), 0, 600 * KIB)).isNull();
  }

  @Test
  void evictsWhenOtherRegistrationsExhaustTheLimit() throws IOException {
    Data idle = allocateDirect(200 * KIB);
    acquireKey(idle);
    try (var _ = port.registerMemory(allocateDirect(700 * KIB).memory(), MemoryRegion.Access.ALL)) {
      assertThat(cache.acquire(allocateDirect(200 * KIB), 0, KIB)).isNotNull();
    } finally {
      Reference.reachabilityFence(idle);
    }
  }

  @Test
  void doesNotReuseAReadOnlyRegistrationForWriting() {
    Data writable = allocateDirect(64 * KIB);
    Data readOnly = new Data().set(writable.memory().asReadOnly());
    assertThat(acquireKey(readOnly)).isNotEqualTo(acquireKey(writable));
  }
}
