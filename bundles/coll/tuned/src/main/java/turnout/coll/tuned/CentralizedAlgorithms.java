package turnout.coll.tuned;

import turnout.coll.Parts;
import turnout.coll.Planner;
import turnout.coll.Schedule;
import turnout.coll.Team;

/** Implements the algorithms that relay through rank 0: the fewest messages, in two rounds. */
final class CentralizedAlgorithms extends CyclicAlgorithm {
  private final Planner rooted;
  private final Parts packed = new Parts();

  CentralizedAlgorithms(Team team, Planner rooted) {
    super(team);
    this.rooted = rooted;
  }

  void allgather(Schedule schedule, long in, long out, long bytes) {
    rooted.gather(schedule, in, out, bytes, 0);
    schedule.await();
    rooted.bcast(schedule, out, bytes * size, 0);
  }

  /** Sends the parts packed, since each rank may use different displacements. */
  void allgatherv(Schedule schedule, long in, Parts out) {
    long total = out.total(size);
    long gathered = schedule.scratch(total);
    rooted.gatherv(schedule, in, out.bytes(rank), packParts(out, gathered), 0);
    schedule.await();
    rooted.bcast(schedule, gathered, total, 0);
    schedule.awaitReceives();
    for (int member = 0; member < size; member++) {
      schedule.copy(packed.at(member), out.at(member), out.bytes(member));
    }
  }

  void alltoall(Schedule schedule, long in, long out, long bytes) {
    long rowBytes = size * bytes;
    long rows = schedule.scratch(rank == 0 ? size * rowBytes : 0);
    long columns = schedule.scratch(rank == 0 ? size * rowBytes : 0);
    rooted.gather(schedule, in, rows, rowBytes, 0);
    schedule.await();
    for (int from = 0; from < size && rank == 0; from++) {
      for (int to = 0; to < size; to++) {
        schedule.copy(
            rows + from * rowBytes + to * bytes, columns + to * rowBytes + from * bytes, bytes);
      }
    }
    rooted.scatter(schedule, columns, out, rowBytes, 0);
  }

  void reduceScatter(Schedule schedule, Parts in, long out) {
    long total = in.total(size);
    long result = schedule.scratch(rank == 0 ? total : 0);
    rooted.reduce(schedule, in.at(0), result, total, 0);
    schedule.await();
    rooted.scatterv(schedule, packParts(in, result), out, in.bytes(rank), 0);
  }

  private Parts packParts(Parts sizes, long start) {
    packed.list(size);
    long address = start;
    for (int member = 0; member < size; member++) {
      packed.set(member, address, sizes.bytes(member));
      address += sizes.bytes(member);
    }
    return packed;
  }
}
