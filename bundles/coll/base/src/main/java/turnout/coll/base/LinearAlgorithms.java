package turnout.coll.base;

import static turnout.coll.base.BufferRegions.alignSize;

import turnout.coll.Parts;
import turnout.coll.Planner;
import turnout.coll.Schedule;
import turnout.coll.Team;

/**
 * Implements the linear algorithms, which send every message directly to its destination. They have
 * the fewest rounds, which is best for few ranks and on an oversubscribed host.
 */
final class LinearAlgorithms implements Planner {
  /** The largest team that sends empty blocks, by which a receiver detects a count mismatch. */
  private static final int MAX_DENSE_TEAM_SIZE = 16;

  private final Team team;
  private final int rank;
  private final int size;
  private final Parts inParts = new Parts();
  private final Parts outParts = new Parts();

  LinearAlgorithms(Team team) {
    this.team = team;
    this.rank = team.rank();
    this.size = team.size();
  }

  @Override
  public void barrier(Schedule schedule) {
    long empty = schedule.scratch(0);
    gather(schedule, empty, empty, 0, 0);
    awaitAndBcast(schedule, empty, 0);
  }

  @Override
  public void bcast(Schedule schedule, long data, long bytes, int root) {
    if (rank != root) {
      schedule.receive(team.world(root), data, bytes);
      return;
    }
    for (int step = 1; step < size; step++) {
      schedule.send(team.world(getRankAt(step)), data, bytes);
    }
  }

  @Override
  public boolean isBcastSizeIndependent() {
    return true;
  }

  @Override
  public void gather(Schedule schedule, long in, long out, long bytes, int root) {
    gatherv(schedule, in, bytes, outParts.even(out, bytes), root);
  }

  @Override
  public void gatherv(Schedule schedule, long in, long bytes, Parts out, int root) {
    if (rank != root) {
      schedule.send(team.world(root), in, bytes);
      return;
    }
    for (int step = 1; step < size; step++) {
      int peer = getRankAt(step);
      schedule.receive(team.world(peer), out.at(peer), out.bytes(peer));
    }
    schedule.copy(in, out.at(rank), bytes);
  }

  @Override
  public void scatter(Schedule schedule, long in, long out, long bytes, int root) {
    scatterv(schedule, inParts.even(in, bytes), out, bytes, root);
  }

  @Override
  public void scatterv(Schedule schedule, Parts in, long out, long bytes, int root) {
    if (rank != root) {
      schedule.receive(team.world(root), out, bytes);
      return;
    }
    for (int step = 1; step < size; step++) {
      int peer = getRankAt(step);
      schedule.send(team.world(peer), in.at(peer), in.bytes(peer));
    }
    schedule.copy(in.at(rank), out, in.bytes(rank));
  }

  @Override
  public void allgather(Schedule schedule, long in, long out, long bytes) {
    allgatherv(schedule, in, outParts.even(out, bytes));
  }

  @Override
  public void allgatherv(Schedule schedule, long in, Parts out) {
    long bytes = out.bytes(rank);
    for (int step = 1; step < size && isTransferred(bytes); step++) {
      schedule.send(team.world(getRankAt(step)), in, bytes);
    }
    receiveFromAll(schedule, out);
    schedule.copy(in, out.at(rank), bytes);
  }

  @Override
  public void alltoall(Schedule schedule, long in, long out, long bytes) {
    alltoallv(schedule, inParts.even(in, bytes), outParts.even(out, bytes));
  }

  @Override
  public void alltoallv(Schedule schedule, Parts in, Parts out) {
    sendToAll(schedule, in, false);
    receiveFromAll(schedule, out);
    schedule.copy(in.at(rank), out.at(rank), in.bytes(rank));
  }

  @Override
  public void reduce(Schedule schedule, long in, long out, long bytes, int root) {
    if (rank == root) {
      reduceFromAll(schedule, in, out, bytes);
    } else {
      schedule.send(team.world(root), in, bytes);
    }
  }

  @Override
  public void allreduce(Schedule schedule, long in, long out, long bytes) {
    reduce(schedule, in, out, bytes, 0);
    if (in == out) {
      schedule.await();
    }
    awaitAndBcast(schedule, out, bytes);
  }

  @Override
  public void reduceScatter(Schedule schedule, Parts in, long out) {
    sendToAll(schedule, in, size > 2); // the peer posts one receive at a time
    if (isTransferred(in.bytes(rank))) {
      reduceFromAll(schedule, in.at(rank), out, in.bytes(rank));
    }
  }

  @Override
  public void scan(Schedule schedule, long in, long out, long bytes) {
    if (rank > 0) {
      schedule.receiveAndReduce(team.world(rank - 1), true, in, out, bytes);
      schedule.awaitReceives();
    }
    if (rank + 1 < size) {
      schedule.send(team.world(rank + 1), rank > 0 ? out : in, bytes);
    }
    if (rank == 0) {
      schedule.copy(in, out, bytes);
    }
  }

  @Override
  public void exscan(Schedule schedule, long in, long out, long bytes) {
    if (rank == 0) {
      if (size > 1) {
        schedule.send(team.world(1), in, bytes);
      }
    } else if (rank == size - 1) {
      schedule.receive(team.world(rank - 1), out, bytes);
    } else {
      long partial = schedule.scratch(bytes);
      schedule.copy(in, partial, bytes);
      schedule.receive(team.world(rank - 1), out, bytes);
      schedule.awaitReceives();
      schedule.reduce(out, partial, partial, bytes);
      schedule.send(team.world(rank + 1), partial, bytes);
    }
  }

  private void awaitAndBcast(Schedule schedule, long data, long bytes) {
    schedule.awaitReceives();
    bcast(schedule, data, bytes, 0);
  }

  /** Reduces every member's vector on this rank, in the order of {@link Team#findSplit}. */
  private void reduceFromAll(Schedule schedule, long in, long out, long bytes) {
    int treeHeight = Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
    long stack = schedule.scratch(Math.max(0, treeHeight - 1) * alignSize(bytes));
    schedule.copy(reduceSubtree(schedule, 0, size, in, out, stack, bytes), out, bytes);
  }

  /**
   * Reduces the members from {@code first} to {@code end}, and returns the result's address: {@code
   * in} for this rank alone, else {@code target}. The last receive may still be pending.
   *
   * @param stack scratch memory for the partial results of nested subtrees
   */
  private long reduceSubtree(
      Schedule schedule, int first, int end, long in, long target, long stack, long bytes) {
    if (end - first == 1) {
      if (first == rank) {
        return in;
      }
      schedule.receive(team.world(first), target, bytes);
      return target;
    }
    int split = team.findSplit(first, end);
    // This rank's input goes first, since target may alias it. In other subtrees the rank's bits
    // choose, so that the ranks of a reduce-scatter do not all receive from one peer at a time.
    boolean startsRight =
        (first <= rank && rank < end)
            ? rank >= split
            : (rank & Integer.highestOneBit(end - first - 1)) != 0;
    int childFirst = startsRight ? split : first;
    int childEnd = startsRight ? end : split;
    long partial = reduceSubtree(schedule, childFirst, childEnd, in, target, stack, bytes);
    int siblingFirst = startsRight ? first : split;
    int siblingEnd = startsRight ? split : end;
    if (siblingEnd - siblingFirst == 1) {
      schedule.awaitReceives();
      schedule.receiveAndReduce(team.world(siblingFirst), startsRight, partial, target, bytes);
    } else {
      reduceSubtree(schedule, siblingFirst, siblingEnd, in, stack, stack + alignSize(bytes), bytes);
      schedule.awaitReceives();
      schedule.reduce(startsRight ? stack : partial, startsRight ? partial : stack, target, bytes);
    }
    return target;
  }

  /** A large team skips empty blocks, so that a sparse exchange opens few connections. */
  private boolean isTransferred(long blockBytes) {
    return blockBytes > 0 || size <= MAX_DENSE_TEAM_SIZE;
  }

  private void sendToAll(Schedule schedule, Parts in, boolean isEarly) {
    for (int step = 1; step < size; step++) {
      int peer = getRankAt(step);
      if (!isTransferred(in.bytes(peer))) {
        continue;
      }
      if (isEarly) {
        schedule.sendEarly(team.world(peer), in.at(peer), in.bytes(peer));
      } else {
        schedule.send(team.world(peer), in.at(peer), in.bytes(peer));
      }
    }
  }

  private void receiveFromAll(Schedule schedule, Parts out) {
    for (int step = size - 1; step > 0; step--) {
      int peer = getRankAt(step);
      if (isTransferred(out.bytes(peer))) {
        schedule.receive(team.world(peer), out.at(peer), out.bytes(peer));
      }
    }
  }

  private int getRankAt(int step) {
    return rank + step < size ? rank + step : rank + step - size;
  }
}
