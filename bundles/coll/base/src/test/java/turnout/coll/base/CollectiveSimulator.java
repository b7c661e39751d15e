package turnout.coll.base;

import static turnout.coll.base.SymbolicSchedule.IN;
import static turnout.coll.base.SymbolicSchedule.OUT;
import static turnout.coll.base.SymbolicSchedule.WORD;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import turnout.coll.Coll;
import turnout.coll.CollectiveType;
import turnout.coll.Parts;
import turnout.coll.Planner;
import turnout.coll.Team;

/**
 * Runs a component's schedules for all ranks on symbolic data, and verifies the results. Every send
 * is synchronous, and a message moves only while all ranks are blocked, so a missing wait causes a
 * wrong result and a dependency on buffering causes a deadlock.
 *
 * @param below creates the planner to which the component delegates
 * @param hosts the host of each rank
 */
record CollectiveSimulator(
    Coll component, Function<Team, Planner> below, List<Integer> hosts, boolean isOversubscribed) {

  /** One collective call, with blocks of {@code wordCount} 8-byte words. */
  public record Call(CollectiveType operation, int wordCount, int root, boolean isCommutative) {}

  /** A message between two ranks. */
  public record Transfer(int source, int destination, long bytes) {}

  /** Added to a rank to get its world rank, so that a planner cannot confuse the two. */
  private static final int WORLD_OFFSET = 1000;

  /** Verifies {@code operation} with three block sizes, three roots and both kinds of reduction. */
  public void verifyVariants(CollectiveType operation) {
    for (int wordCount : new int[] {1, 5, 19}) {
      for (int root : new int[] {0, hosts.size() / 2, hosts.size() - 1}) {
        verifyCall(new Call(operation, wordCount, root, true));
        verifyCall(new Call(operation, wordCount, root, false));
      }
    }
  }

  /** Verifies every rank's result, and returns the messages that were sent. */
  public List<Transfer> verifyCall(Call call) {
    try {
      List<SymbolicSchedule> ranks =
          IntStream.range(0, hosts.size()).mapToObj(rank -> createSchedule(call, rank)).toList();
      List<Transfer> transfers = runSchedules(ranks, call);
      for (int rank = 0; rank < ranks.size(); rank++) {
        List<List<Long>> expected = getExpectedOutput(call, rank);
        List<List<Long>> actual = ranks.get(rank).read(OUT, (long) expected.size() * WORD);
        if (!actual.equals(expected)) {
          throw new AssertionError("rank %d has %s, expected %s".formatted(rank, actual, expected));
        }
      }
      return transfers;
    } catch (AssertionError e) {
      throw new AssertionError("%s on hosts %s: %s".formatted(call, hosts, e.getMessage()), e);
    }
  }

  private SymbolicSchedule createSchedule(Call call, int rank) {
    int size = hosts.size();
    int[] members = IntStream.range(WORLD_OFFSET, WORLD_OFFSET + size).toArray();
    Team team = new Team(members, rank, world -> hosts.get(world - WORLD_OFFSET), isOversubscribed);
    Planner planner = component.offer().open(team, below);
    SymbolicSchedule s = new SymbolicSchedule(call.isCommutative());
    s.predecessors.set(rank);
    s.write(IN, concatBlocks(size, block -> reduceInputs(call, rank, rank + 1, block)));
    long bytes = (long) call.wordCount() * WORD;
    int root = call.root();
    switch (call.operation()) {
      case BARRIER -> planner.barrier(s);
      case BCAST -> {
        s.copy(IN, OUT, rank == root ? bytes : 0);
        planner.bcast(s, OUT, bytes, root);
      }
      case GATHER -> planner.gather(s, IN, OUT, bytes, root);
      case SCATTER -> planner.scatter(s, IN, OUT, bytes, root);
      case ALLGATHER -> planner.allgather(s, IN, OUT, bytes);
      case ALLGATHERV -> planner.allgatherv(s, IN, new Parts().even(OUT, bytes));
      case ALLTOALL -> planner.alltoall(s, IN, OUT, bytes);
      case ALLTOALLV ->
          planner.alltoallv(s, new Parts().even(IN, bytes), new Parts().even(OUT, bytes));
      case REDUCE -> planner.reduce(s, IN, OUT, bytes, root);
      case ALLREDUCE -> planner.allreduce(s, IN, OUT, bytes);
      case REDUCE_SCATTER -> planner.reduceScatter(s, new Parts().even(IN, bytes), OUT);
      case SCAN -> planner.scan(s, IN, OUT, bytes);
      case EXSCAN -> planner.exscan(s, IN, OUT, bytes);
      default -> throw new IllegalArgumentException("Cannot simulate " + call.operation());
    }
    s.await();
    return s;
  }

  private List<List<Long>> getExpectedOutput(Call call, int rank) {
    int size = hosts.size();
    int root = call.root();
    return switch (call.operation()) {
      case BCAST -> reduceInputs(call, root, root + 1, 0);
      case GATHER ->
          concatBlocks(
              rank == root ? size : 0, source -> reduceInputs(call, source, source + 1, 0));
      case SCATTER -> reduceInputs(call, root, root + 1, rank);
      case ALLGATHER, ALLGATHERV ->
          concatBlocks(size, source -> reduceInputs(call, source, source + 1, 0));
      case ALLTOALL, ALLTOALLV ->
          concatBlocks(size, source -> reduceInputs(call, source, source + 1, rank));
      case REDUCE -> rank == root ? reduceInputs(call, 0, size, 0) : List.of();
      case ALLREDUCE -> reduceInputs(call, 0, size, 0);
      case REDUCE_SCATTER -> reduceInputs(call, 0, size, rank);
      case SCAN -> reduceInputs(call, 0, rank + 1, 0);
      case EXSCAN -> rank > 0 ? reduceInputs(call, 0, rank, 0) : List.of();
      default -> List.of();
    };
  }

  /**
   * Returns input {@code block}, reduced over the ranks from {@code first} to before {@code end}.
   */
  private static List<List<Long>> reduceInputs(Call call, int first, int end, int block) {
    return IntStream.range(block * call.wordCount(), (block + 1) * call.wordCount())
        .mapToObj(
            word -> IntStream.range(first, end).mapToObj(rank -> rank * 1_000_000L + word).toList())
        .toList();
  }

  private static List<List<Long>> concatBlocks(int count, IntFunction<List<List<Long>>> blocks) {
    return IntStream.range(0, count).mapToObj(blocks).flatMap(List::stream).toList();
  }

  private static List<Transfer> runSchedules(List<SymbolicSchedule> ranks, Call call) {
    Random random = new Random(call.wordCount() * 31L + call.root());
    List<Transfer> transfers = new ArrayList<>();
    while (ranks.stream().filter(SymbolicSchedule::runSteps).count() < ranks.size()) {
      transfers.add(transferMessage(ranks, random.nextInt(ranks.size())));
    }
    if (call.operation() == CollectiveType.BARRIER
        && ranks.stream().anyMatch(rank -> rank.predecessors.cardinality() < ranks.size())) {
      throw new AssertionError("a rank can leave the barrier before all ranks have entered it");
    }
    return transfers;
  }

  /** Completes one matching send and receive, searching from {@code firstSource}. */
  private static Transfer transferMessage(List<SymbolicSchedule> ranks, int firstSource) {
    for (int i = 0; i < ranks.size(); i++) {
      int source = (firstSource + i) % ranks.size();
      SymbolicSchedule sender = ranks.get(source);
      for (SymbolicSchedule.Send send : sender.pendingSends) {
        int destination = send.peer() - WORLD_OFFSET;
        List<SymbolicSchedule.Receive> receives = ranks.get(destination).pendingReceives;
        for (SymbolicSchedule.Receive receive : receives) {
          if (receive.peer() == source + WORLD_OFFSET) {
            Transfer transfer = new Transfer(source, destination, send.bytes());
            if (receive.bytes() != send.bytes()) {
              throw new AssertionError(transfer + " matches a receive of " + receive.bytes());
            }
            receive.store().accept(sender.read(send.address(), send.bytes()));
            ranks.get(destination).predecessors.or(send.predecessors());
            sender.pendingSends.remove(send);
            receives.remove(receive);
            return transfer;
          }
        }
      }
    }
    throw new AssertionError("deadlock: no pending send matches a pending receive");
  }
}
