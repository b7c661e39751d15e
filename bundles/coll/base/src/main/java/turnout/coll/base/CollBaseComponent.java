package turnout.coll.base;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import turnout.ServiceRankings;
import turnout.coll.Coll;
import turnout.coll.CollBase;
import turnout.coll.Collectives;
import turnout.coll.base.ComponentSelection.Candidate;
import turnout.data.Reducer;
import turnout.mpool.Mpool;
import turnout.pml.Pml;
import turnout.progress.Progress;
import turnout.rte.Rte;

/** Holds the {@code coll.*} components and the schedule cache of all of a rank's communicators. */
@Component(name = "coll.base")
public final class CollBaseComponent implements CollBase {
  private static final int CACHE_SIZE = 128;

  final Progress progress;
  final Pml pml;
  final Rte rte;
  private final ScratchBufferPool scratchPool;
  private final Map<Coll, Integer> rankings = new ConcurrentHashMap<>();
  private final @Nullable CollectiveOperation[] cache = new CollectiveOperation[CACHE_SIZE];

  /** The oldest calls that were evicted from the cache while active. */
  private final Queue<CollectiveOperation> evictedCalls = new ArrayDeque<>();

  private long lastCacheId;
  private @Nullable MismatchDetector mismatchDetector;
  private @Nullable Reducer reducer;

  @Activate
  public CollBaseComponent(
      @Reference Progress progress,
      @Reference(target = Pml.SELECTED_FILTER) Pml pml,
      @Reference Mpool mpool,
      @Reference Rte rte) {
    this.progress = progress;
    this.pml = pml;
    scratchPool = new ScratchBufferPool(mpool);
    this.rte = rte;
  }

  @Deactivate
  void close() {
    progress.runLocked(
        () -> {
          if (mismatchDetector != null) {
            mismatchDetector.close();
          }
        });
  }

  /** Adds a component, or changes its ranking. */
  @Reference(
      cardinality = ReferenceCardinality.MULTIPLE,
      policy = ReferencePolicy.DYNAMIC,
      updated = "addColl")
  public void addColl(Coll coll, Map<String, Object> properties) {
    rankings.put(coll, ServiceRankings.of(properties));
  }

  public void removeColl(Coll coll) {
    rankings.remove(coll);
  }

  @Override
  public Collectives open(int context, int[] members, int rank, int @Nullable [] remote) {
    return new CommunicatorCollectives(this, context, members, rank, remote);
  }

  /** Returns the components' current offers, in ascending order of ranking. */
  List<Candidate> getCandidates() {
    return rankings.entrySet().stream()
        .map(entry -> new Candidate(entry.getKey().offer(), entry.getValue()))
        // Comparator's factories would link three more lambdas in every job's first collective.
        .sorted(
            (a, b) ->
                a.ranking() != b.ranking()
                    ? Integer.compare(a.ranking(), b.ranking())
                    : a.terms().compareTo(b.terms()))
        .toList();
  }

  /** Returns a cache id that no other communicator or earlier topology has had. */
  long newCacheId() {
    return ++lastCacheId;
  }

  /** Returns the cached call for a {@link ScheduleKey} hash, or a new one if that is active. */
  CollectiveOperation acquireCall(int hash) {
    CollectiveOperation call = cache[hash & (CACHE_SIZE - 1)];
    if (call == null || call.isActive) {
      if (call != null) {
        addEvictedCall(call);
      }
      call = newCall();
      cache[hash & (CACHE_SIZE - 1)] = call;
    }
    call.isActive = true;
    return call;
  }

  CollectiveOperation newCall() {
    if (reducer == null) {
      reducer = new Reducer();
    }
    return new CollectiveOperation(pml, progress, scratchPool, reducer);
  }

  MismatchDetector getMismatchDetector() {
    if (mismatchDetector == null) {
      mismatchDetector = new MismatchDetector(progress, rte, this::getActiveCalls);
    }
    return mismatchDetector;
  }

  private void addEvictedCall(CollectiveOperation call) {
    while (!evictedCalls.isEmpty() && !evictedCalls.element().isActive) {
      evictedCalls.remove();
    }
    if (evictedCalls.size() < CACHE_SIZE) {
      evictedCalls.add(call);
    }
  }

  private List<CollectiveOperation> getActiveCalls() {
    evictedCalls.removeIf(call -> !call.isActive);
    List<CollectiveOperation> calls = new ArrayList<>(evictedCalls);
    for (CollectiveOperation call : cache) {
      if (call != null && call.isActive) {
        calls.add(call);
      }
    }
    return calls;
  }
}
