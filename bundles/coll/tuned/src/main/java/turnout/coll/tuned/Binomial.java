package turnout.coll.tuned;

import turnout.coll.Schedule;
import turnout.coll.Team;

/**
 * Implements the binomial-tree algorithms. Nodes are numbered from the root. A node's subtree is
 * the range that starts at the node and whose length is its lowest set bit; its children are at the
 * smaller power-of-two distances.
 */
final class Binomial extends CyclicAlgorithm {
  /** The output address that requests scratch memory when it is first needed. */
  private static final long UNALLOCATED = -1;

  Binomial(Team team) {
    super(team);
  }

  void bcast(Schedule schedule, long data, long bytes, int root) {
    int node = wrap(rank - root);
    if (node > 0) {
      schedule.receive(getParent(node), data, bytes);
      schedule.awaitReceives();
    }
    for (int step = getMaxChildDistance(node); step > 0; step /= 2) {
      schedule.send(getPeer(rank + step), data, bytes);
    }
  }

  /** Follows the tree of {@link Team#findSplit}, so the root does not affect the result. */
  void reduce(Schedule schedule, long in, long out, long bytes, int root) {
    reduceSubtree(schedule, 0, size, root, in, rank == root ? out : UNALLOCATED, bytes);
  }

  /**
   * Reduces the members from {@code first} to {@code end}, which include this rank, on {@code
   * owner}. A child subtree that does not contain the owner is reduced on its first member.
   *
   * @return the address of the result, on the owner
   */
  private long reduceSubtree(
      Schedule schedule, int first, int end, int owner, long in, long out, long bytes) {
    if (end - first == 1) {
      return in;
    }
    int split = team.findSplit(first, end);
    int sender = owner < split ? split : first;
    boolean isRight = rank >= split;
    int childOwner = isRight == (owner >= split) ? owner : sender;
    long target = rank == owner && out == UNALLOCATED ? schedule.scratch(bytes) : out;
    int childFirst = isRight ? split : first;
    int childEnd = isRight ? end : split;
    long partial = reduceSubtree(schedule, childFirst, childEnd, childOwner, in, target, bytes);
    if (rank == owner) {
      schedule.receiveAndReduce(getPeer(sender), isRight, partial, target, bytes);
      schedule.awaitReceives();
    } else if (rank == sender) {
      schedule.send(getPeer(owner), partial, bytes);
    }
    return target;
  }

  void gather(Schedule schedule, long in, long out, long bytes, int root) {
    int node = wrap(rank - root);
    int nodeCount = getSubtreeSize(node);
    long subtree =
        nodeCount == 1 ? in : rank == 0 && node == 0 ? out : schedule.scratch(nodeCount * bytes);
    for (int step = 1; step < nodeCount; step *= 2) {
      schedule.receive(
          getPeer(rank + step), subtree + step * bytes, getSubtreeSize(node + step) * bytes);
    }
    schedule.copy(in, subtree, bytes);
    schedule.awaitReceives();
    if (node > 0) {
      schedule.send(getParent(node), subtree, nodeCount * bytes);
    } else if (root > 0) {
      schedule.copy(subtree, out + root * bytes, (size - root) * bytes);
      schedule.copy(subtree + (size - root) * bytes, out, root * bytes);
    }
  }

  void scatter(Schedule schedule, long in, long out, long bytes, int root) {
    int node = wrap(rank - root);
    int nodeCount = getSubtreeSize(node);
    long subtree =
        nodeCount == 1 ? out : rank == 0 && node == 0 ? in : schedule.scratch(nodeCount * bytes);
    if (node > 0) {
      schedule.receive(getParent(node), subtree, nodeCount * bytes);
      schedule.awaitReceives();
    } else if (root > 0) {
      schedule.copy(in + root * bytes, subtree, (size - root) * bytes);
      schedule.copy(in, subtree + (size - root) * bytes, root * bytes);
    }
    for (int step = getMaxChildDistance(node); step > 0; step /= 2) {
      schedule.send(
          getPeer(rank + step), subtree + step * bytes, getSubtreeSize(node + step) * bytes);
    }
    schedule.copy(node == 0 ? in + root * bytes : subtree, out, bytes);
  }

  private int getParent(int node) {
    return getPeer(rank - Integer.lowestOneBit(node));
  }

  private int getSubtreeSize(int node) {
    return node == 0 ? size : Math.min(Integer.lowestOneBit(node), size - node);
  }

  private int getMaxChildDistance(int node) {
    return Integer.highestOneBit(getSubtreeSize(node) - 1);
  }
}
