package turnout.osc.rdma;

import static turnout.osc.rdma.Target.toSegment;
import static turnout.osc.rdma.WindowMessenger.EMPTY;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import turnout.bml.Bml;
import turnout.data.BasicType;
import turnout.data.Data;
import turnout.data.Op;
import turnout.osc.ExtentList;
import turnout.osc.Window;
import turnout.osc.WindowGroup;
import turnout.osc.rdma.WindowMessenger.Tag;
import turnout.progress.Dependency;
import turnout.progress.Request;

/** Implements a window with a {@link Target} per accessed rank, and one {@link RmaServer}. */
final class RdmaWindow implements Window {
  /** Flushes that never block still poll at this interval, so that other ranks are served. */
  private static final int FLUSHES_PER_POLL = 128;

  private final WindowMessenger messenger;
  private final WindowGroup members;
  private final @Nullable Bml bml;
  private final @Nullable MemorySegment[] mapped;
  private final @Nullable Target[] targets;
  private final List<Target> activeTargets = new ArrayList<>();
  private final Set<Request> pendingCompleteReceives = new HashSet<>();
  private final AttachedRegions regions = new AttachedRegions();
  private final RmaServer server;
  private int flushCount;

  RdmaWindow(
      WindowMessenger messenger,
      @Nullable Bml bml,
      MemorySegment memory,
      @Nullable MemorySegment[] mapped) {
    this.messenger = messenger;
    this.bml = bml;
    this.mapped = mapped;
    members = messenger.members();
    targets = new Target[members.worldRanks().length];
    if (memory.byteSize() > 0) {
      regions.attach(memory, 0);
    }
    server = new RmaServer(messenger, regions, new RemoteKeyTable(bml, memory));
  }

  @Override
  public void transfer(boolean isPut, Data local, int rank, long offset) {
    getTarget(rank).transfer(isPut, local, offset);
  }

  @Override
  public void transfer(boolean isPut, Data local, int rank, ExtentList target) {
    getTarget(rank).transfer(isPut, new Data().set(local), target);
  }

  @Override
  public void accumulate(
      @Nullable Data origin,
      @Nullable Data result,
      int rank,
      ExtentList target,
      BasicType element,
      Op op) {
    MemorySegment from = origin == null ? null : toSegment(origin);
    MemorySegment to = result == null ? null : toSegment(result);
    getTarget(rank).client.accumulate(from, to, target, element, op);
  }

  @Override
  public void compareAndSwap(Data replacement, Data expected, Data result, int rank, long offset) {
    getTarget(rank)
        .client
        .compareAndSwap(toSegment(replacement), toSegment(expected), toSegment(result), offset);
  }

  @Override
  public void afterLocalCompletion(int rank, Runnable action) {
    getTarget(rank).tracker.runAfterPending(action);
  }

  @Override
  public boolean isFlushed(int rank) {
    Target target = targets[rank];
    // Races on the counter are harmless: it only determines when to poll.
    return target != null && ++flushCount < FLUSHES_PER_POLL && target.isFlushed();
  }

  @Override
  public void flush(int rank) {
    if (rank == ALL) {
      for (int i = 0; i < activeTargets.size(); i++) {
        activeTargets.get(i).client.requestAck();
      }
    } else {
      getTarget(rank).client.requestAck();
    }
    flushLocal(rank);
  }

  @Override
  public void flushLocal(int rank) {
    if (rank == ALL) {
      // By index: other threads may add targets while this one waits.
      for (int i = 0; i < activeTargets.size(); i++) {
        activeTargets.get(i).tracker.awaitAll();
      }
    } else {
      getTarget(rank).tracker.awaitAll();
    }
    if (++flushCount >= FLUSHES_PER_POLL) {
      flushCount = 0;
      messenger.progress().poll();
    }
  }

  @Override
  public void fence() {
    flush(ALL);
    members.barrier().run();
  }

  @Override
  public void post(int[] origins) {
    for (int origin : origins) {
      int peer = members.worldRanks()[origin];
      Request receive = messenger.receive(EMPTY, peer, Tag.COMPLETE);
      pendingCompleteReceives.add(receive);
      messenger.whenDone(receive, () -> pendingCompleteReceives.remove(receive));
      messenger.sendAsync(EMPTY, peer, Tag.POST);
    }
  }

  @Override
  public void start(int[] targets) {
    for (int target : targets) {
      messenger.awaitRemoteCall(messenger.receive(EMPTY, members.worldRanks()[target], Tag.POST));
    }
  }

  @Override
  public void complete(int[] targets) {
    flush(ALL);
    for (int target : targets) {
      messenger.sendAsync(EMPTY, members.worldRanks()[target], Tag.COMPLETE);
    }
  }

  @Override
  public boolean isExposureComplete() {
    return pendingCompleteReceives.isEmpty();
  }

  @Override
  public Dependency getExposureDependency() {
    return Dependency.ofRequests(pendingCompleteReceives);
  }

  @Override
  public void lock(int rank, boolean isExclusive) {
    getTarget(rank).client.lock(isExclusive);
  }

  @Override
  public void unlock(int rank) {
    getTarget(rank).client.unlock();
  }

  @Override
  public long attach(MemorySegment memory, int flags) {
    return regions.attach(memory, flags);
  }

  @Override
  public void detach(long offset) {
    regions.detach(offset);
  }

  @Override
  public int getAttachedFlags(int rank, ExtentList runs) {
    return getTarget(rank).client.getAttachedFlags(runs);
  }

  @Override
  public @Nullable MemorySegment getMappedMemory(int rank) {
    return mapped[rank];
  }

  @Override
  public void free() {
    fence();
    server.close();
  }

  private Target getTarget(int rank) {
    Target target = targets[rank];
    return target != null ? target : newTarget(rank);
  }

  private Target newTarget(int rank) {
    Target target = new Target(messenger, members.worldRanks()[rank], bml, mapped[rank]);
    targets[rank] = target;
    activeTargets.add(target);
    return target;
  }
}
