package turnout.coll.tuned;

import turnout.coll.Schedule;
import turnout.coll.Team;

/**
 * Implements reductions by recursive doubling and halving: a power-of-two count of nodes pair up at
 * distances 1, 2, 4 and so on. That order, with the lower node's operand on the left, preserves
 * rank order and gives both partners bitwise equal results. Each extra rank first sends its vector
 * to the next rank, and is then inactive. This is the tree of {@link Team#findSplit}.
 */
final class RecursiveDoubling extends CyclicAlgorithm {
  private static final int NONE = -1;

  private final int nodeCount;
  private final int extraCount;
  private final int node;

  RecursiveDoubling(Team team) {
    super(team);
    nodeCount = Integer.highestOneBit(team.size());
    extraCount = team.size() - nodeCount;
    node = rank < 2 * extraCount && rank % 2 == 0 ? NONE : getNode(rank);
  }

  /** Recursive doubling: partners exchange whole vectors. */
  void allreduceByDoubling(Schedule schedule, long in, long out, long bytes) {
    long partial = foldExtraRanks(schedule, in, out, bytes);
    long incoming = schedule.scratch(partial == out || nodeCount > 2 ? bytes : 0);
    for (int step = 1; step < nodeCount && node != NONE; step *= 2) {
      int partner = getPartner(step);
      boolean partnerFirst = (node & step) != 0;
      if (step > 1) {
        schedule.awaitReceives();
      }
      schedule.send(partner, partial, bytes);
      if (partial != out) {
        schedule.receiveAndReduce(partner, partnerFirst, partial, out, bytes);
      } else {
        schedule.receive(partner, incoming, bytes);
        schedule.await();
        schedule.reduce(partnerFirst ? incoming : out, partnerFirst ? out : incoming, out, bytes);
      }
      partial = out;
    }
    returnToExtraRanks(schedule, out, bytes);
  }

  /** Rabenseifner's algorithm: a reduce-scatter by halving, then an allgather by doubling. */
  void allreduceByHalving(Schedule schedule, long in, long out, long bytes) {
    long partial = foldExtraRanks(schedule, in, out, bytes);
    if (node != NONE) {
      reduceRange(schedule, partial, out, 0, bytes, 1, NONE);
    }
    returnToExtraRanks(schedule, out, bytes);
  }

  /** Rabenseifner's algorithm, with a gather instead of the allgather. */
  void reduce(Schedule schedule, long in, long out, long bytes, int root) {
    long work = rank == root || node == NONE ? out : schedule.scratch(bytes);
    long partial = foldExtraRanks(schedule, in, work, bytes);
    if (node != NONE) {
      reduceRange(schedule, partial, work, 0, bytes, 1, getNode(root));
    }
    boolean isRootExtra = root < 2 * extraCount && root % 2 == 0;
    if (isRootExtra && (rank == root || rank == root + 1)) {
      returnToExtraRanks(schedule, work, bytes);
    }
  }

  /**
   * Reduces a byte range with the nodes at distance {@code step} and above, and gathers the result
   * on node {@code gatherer}, or on all nodes if that is {@link #NONE}.
   */
  private void reduceRange(
      Schedule schedule, long in, long out, long start, long end, int step, int gatherer) {
    if (step == nodeCount) {
      return;
    }
    long middle = start + (end - start) / (2 * schedule.unit()) * schedule.unit();
    boolean isUpper = (node & step) != 0;
    long own = isUpper ? middle : start;
    long ownBytes = isUpper ? end - middle : middle - start;
    long other = isUpper ? start : middle;
    long otherBytes = end - start - ownBytes;
    int partner = getPartner(step);
    schedule.send(partner, in + other, otherBytes);
    schedule.receiveAndReduce(partner, isUpper, in + own, out + own, ownBytes);
    schedule.await();
    reduceRange(schedule, out, out, own, own + ownBytes, 2 * step, gatherer);
    int differences = node ^ gatherer;
    if (gatherer == NONE || Integer.highestOneBit(differences) == step) {
      schedule.sendFresh(partner, out + own, ownBytes);
    }
    if (gatherer == NONE || differences < step) {
      schedule.receive(partner, out + other, otherBytes);
      schedule.awaitReceives();
    }
  }

  /** Reduces the extra ranks' vectors into their nodes, and returns this rank's operand address. */
  private long foldExtraRanks(Schedule schedule, long in, long out, long bytes) {
    if (rank >= 2 * extraCount) {
      return in;
    }
    if (node == NONE) {
      schedule.send(team.world(rank + 1), in, bytes);
    } else {
      schedule.receiveAndReduce(team.world(rank - 1), true, in, out, bytes);
    }
    schedule.await();
    return out;
  }

  private void returnToExtraRanks(Schedule schedule, long out, long bytes) {
    if (node == NONE) {
      schedule.receive(team.world(rank + 1), out, bytes);
    } else if (rank < 2 * extraCount) {
      schedule.awaitReceives();
      schedule.send(team.world(rank - 1), out, bytes);
    }
  }

  /** Returns the node that holds a member's vector. */
  private int getNode(int member) {
    return member < 2 * extraCount ? member / 2 : member - extraCount;
  }

  private int getPartner(int step) {
    int partnerNode = node ^ step;
    return team.world(partnerNode < extraCount ? 2 * partnerNode + 1 : partnerNode + extraCount);
  }
}
