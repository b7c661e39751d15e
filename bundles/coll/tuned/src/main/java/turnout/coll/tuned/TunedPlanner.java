package turnout.coll.tuned;

import turnout.coll.CollectiveType;
import turnout.coll.Parts;
import turnout.coll.Planner;
import turnout.coll.Schedule;
import turnout.coll.Team;

/** Dispatches each call to the algorithm that the rules select, and composes two-phase ones. */
final class TunedPlanner extends Planner.Layer {
  private final int rank;
  private final int size;
  private final DecisionRules rules;
  private final Binomial binomial;
  private final Bruck bruck;
  private final RecursiveDoubling doubling;
  private final CentralizedAlgorithms central;
  private final Ring ring;
  private final Parts inParts = new Parts();
  private final Parts outParts = new Parts();

  TunedPlanner(Team team, DecisionRules rules, Planner below) {
    super(below);
    this.rank = team.rank();
    this.size = team.size();
    this.rules = rules;
    binomial = new Binomial(team);
    bruck = new Bruck(team);
    doubling = new RecursiveDoubling(team);
    central = new CentralizedAlgorithms(team, this);
    ring = new Ring(team);
  }

  @Override
  public void barrier(Schedule schedule) {
    switch (rules.select(CollectiveType.BARRIER, 0)) {
      case BRUCK -> bruck.barrier(schedule);
      case BINOMIAL -> {
        long empty = schedule.scratch(0);
        binomial.gather(schedule, empty, empty, 0, 0);
        schedule.awaitReceives();
        binomial.bcast(schedule, empty, 0, 0);
      }
      default -> below.barrier(schedule);
    }
  }

  @Override
  public void bcast(Schedule schedule, long data, long bytes, int root) {
    switch (rules.select(CollectiveType.BCAST, bytes)) {
      case BINOMIAL -> binomial.bcast(schedule, data, bytes, root);
      case PIPELINE -> ring.bcastPipelined(schedule, data, bytes, root);
      case SCATTER_ALLGATHER -> {
        outParts.split(data, bytes, size, Long.BYTES);
        below.scatterv(schedule, outParts, outParts.at(rank), outParts.bytes(rank), root);
        schedule.awaitReceives();
        ring.allgather(schedule, outParts, root);
      }
      default -> below.bcast(schedule, data, bytes, root);
    }
  }

  @Override
  public boolean isBcastSizeIndependent() {
    Algorithm algorithm = rules.select(CollectiveType.BCAST, 0);
    return algorithm == rules.select(CollectiveType.BCAST, Long.MAX_VALUE)
        && (algorithm == Algorithm.BINOMIAL
            || (algorithm == Algorithm.LINEAR && below.isBcastSizeIndependent()));
  }

  @Override
  public void gather(Schedule schedule, long in, long out, long bytes, int root) {
    if (rules.select(CollectiveType.GATHER, bytes) == Algorithm.BINOMIAL) {
      binomial.gather(schedule, in, out, bytes, root);
    } else {
      below.gather(schedule, in, out, bytes, root);
    }
  }

  @Override
  public void scatter(Schedule schedule, long in, long out, long bytes, int root) {
    if (rules.select(CollectiveType.SCATTER, bytes) == Algorithm.BINOMIAL) {
      binomial.scatter(schedule, in, out, bytes, root);
    } else {
      below.scatter(schedule, in, out, bytes, root);
    }
  }

  @Override
  public void allgather(Schedule schedule, long in, long out, long bytes) {
    switch (rules.select(CollectiveType.ALLGATHER, bytes)) {
      case BRUCK -> bruck.allgather(schedule, in, out, bytes);
      case RING -> ringAllgather(schedule, in, outParts.even(out, bytes));
      case CENTRAL -> central.allgather(schedule, in, out, bytes);
      default -> below.allgather(schedule, in, out, bytes);
    }
  }

  @Override
  public void allgatherv(Schedule schedule, long in, Parts out) {
    switch (rules.select(CollectiveType.ALLGATHERV, out.total(size))) {
      case RING -> ringAllgather(schedule, in, out);
      case CENTRAL -> central.allgatherv(schedule, in, out);
      default -> below.allgatherv(schedule, in, out);
    }
  }

  private void ringAllgather(Schedule schedule, long in, Parts out) {
    schedule.copy(in, out.at(rank), out.bytes(rank));
    ring.allgather(schedule, out, Ring.NO_OWNER);
  }

  @Override
  public void alltoall(Schedule schedule, long in, long out, long bytes) {
    switch (rules.select(CollectiveType.ALLTOALL, bytes)) {
      case BRUCK -> bruck.alltoall(schedule, in, out, bytes);
      case CENTRAL -> central.alltoall(schedule, in, out, bytes);
      case PAIRWISE ->
          ring.alltoallPairwise(schedule, inParts.even(in, bytes), outParts.even(out, bytes));
      default -> below.alltoall(schedule, in, out, bytes);
    }
  }

  @Override
  public void alltoallv(Schedule schedule, Parts in, Parts out) {
    if (rules.select(CollectiveType.ALLTOALLV, 0) == Algorithm.PAIRWISE) {
      ring.alltoallPairwise(schedule, in, out);
    } else {
      below.alltoallv(schedule, in, out);
    }
  }

  @Override
  public void reduce(Schedule schedule, long in, long out, long bytes, int root) {
    switch (rules.select(CollectiveType.REDUCE, bytes)) {
      case BINOMIAL -> binomial.reduce(schedule, in, out, bytes, root);
      case RABENSEIFNER -> doubling.reduce(schedule, in, out, bytes, root);
      default -> below.reduce(schedule, in, out, bytes, root);
    }
  }

  @Override
  public void allreduce(Schedule schedule, long in, long out, long bytes) {
    switch (rules.select(CollectiveType.ALLREDUCE, bytes, schedule.isCommutative())) {
      case RECURSIVE_DOUBLING -> doubling.allreduceByDoubling(schedule, in, out, bytes);
      case RABENSEIFNER -> doubling.allreduceByHalving(schedule, in, out, bytes);
      case BINOMIAL -> {
        binomial.reduce(schedule, in, out, bytes, 0);
        schedule.await();
        binomial.bcast(schedule, out, bytes, 0);
      }
      case RING -> {
        splitVector(schedule, in, out, bytes);
        ring.reduceScatter(schedule, inParts, outParts.at(rank));
        schedule.await();
        ring.allgather(schedule, outParts, Ring.NO_OWNER);
      }
      case DIRECT -> {
        splitVector(schedule, in, out, bytes);
        below.reduceScatter(schedule, inParts, outParts.at(rank));
        if (in == out) {
          schedule.await();
        } else {
          schedule.awaitReceives();
        }
        below.allgatherv(schedule, outParts.at(rank), outParts);
      }
      default -> below.allreduce(schedule, in, out, bytes);
    }
  }

  private void splitVector(Schedule schedule, long in, long out, long bytes) {
    inParts.split(in, bytes, size, schedule.unit());
    outParts.split(out, bytes, size, schedule.unit());
  }

  @Override
  public void reduceScatter(Schedule schedule, Parts in, long out) {
    switch (rules.select(CollectiveType.REDUCE_SCATTER, in.total(size), schedule.isCommutative())) {
      case RING -> ring.reduceScatter(schedule, in, out);
      case CENTRAL -> central.reduceScatter(schedule, in, out);
      default -> below.reduceScatter(schedule, in, out);
    }
  }

  @Override
  public void scan(Schedule schedule, long in, long out, long bytes) {
    if (rules.select(CollectiveType.SCAN, 0) == Algorithm.RECURSIVE_DOUBLING) {
      bruck.scan(schedule, in, out, bytes);
    } else {
      below.scan(schedule, in, out, bytes);
    }
  }

  @Override
  public void exscan(Schedule schedule, long in, long out, long bytes) {
    if (rules.select(CollectiveType.EXSCAN, 0) == Algorithm.RECURSIVE_DOUBLING) {
      bruck.exscan(schedule, in, out, bytes);
    } else {
      below.exscan(schedule, in, out, bytes);
    }
  }
}
