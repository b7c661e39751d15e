package turnout.engine;

import static turnout.engine.Communicator.PROC_NULL;
import static turnout.engine.Communicator.UNDEFINED;

import java.util.Arrays;
import java.util.stream.IntStream;
import turnout.ErrorClass;

/** An ordered set of a job's ranks. Immutable. */
public final class Group {
  public static final Group EMPTY = new Group(new int[0]);

  final int[] members;
  private final int[] ranksByWorldRank;

  /** Takes ownership of an array of distinct world ranks. */
  Group(int[] members) {
    this.members = members;
    int highest = -1;
    for (int member : members) {
      highest = Math.max(highest, member);
    }
    ranksByWorldRank = new int[highest + 1];
    Arrays.fill(ranksByWorldRank, UNDEFINED);
    for (int rank = 0; rank < members.length; rank++) {
      ranksByWorldRank[members[rank]] = rank;
    }
  }

  public int size() {
    return members.length;
  }

  public int worldRank(int rank) {
    if (rank < 0 || rank >= members.length) {
      throw Errors.of(ErrorClass.RANK, "There is no rank %d in a group of %d.", rank, size());
    }
    return members[rank];
  }

  public int[] worldRanks() {
    return members.clone();
  }

  /** Translates a world rank to a rank in this group, or to {@link Communicator#UNDEFINED}. */
  public int rankOf(int worldRank) {
    return worldRank >= 0 && worldRank < ranksByWorldRank.length
        ? ranksByWorldRank[worldRank]
        : UNDEFINED;
  }

  public boolean contains(int worldRank) {
    return rankOf(worldRank) != UNDEFINED;
  }

  /** Translates {@code ranks} to ranks in {@code other}. {@code PROC_NULL} is unchanged. */
  public int[] translate(int[] ranks, Group other) {
    return IntStream.of(Errors.requireArray(ranks, "ranks"))
        .map(rank -> rank == PROC_NULL ? rank : other.rankOf(worldRank(rank)))
        .toArray();
  }

  public ComparisonResult compare(Group other) {
    if (Arrays.equals(members, other.members)) {
      return ComparisonResult.IDENTICAL;
    }
    return size() == other.size() && IntStream.of(members).allMatch(other::contains)
        ? ComparisonResult.SIMILAR
        : ComparisonResult.UNEQUAL;
  }

  /** This group's members, followed by the remaining members of {@code other}. */
  public Group union(Group other) {
    return of(IntStream.concat(IntStream.of(members), IntStream.of(other.members)).distinct());
  }

  public Group intersection(Group other) {
    return of(IntStream.of(members).filter(other::contains));
  }

  public Group difference(Group other) {
    return of(IntStream.of(members).filter(member -> !other.contains(member)));
  }

  /** The members with these ranks, in this order. */
  public Group include(int... ranks) {
    int[] chosen = Errors.requireArray(ranks, "ranks").clone();
    boolean[] seen = new boolean[size()];
    for (int i = 0; i < chosen.length; i++) {
      chosen[i] = worldRank(ranks[i]);
      if (seen[ranks[i]]) {
        throw Errors.of(ErrorClass.RANK, "Rank %d is listed twice. List it once.", ranks[i]);
      }
      seen[ranks[i]] = true;
    }
    return new Group(chosen);
  }

  public Group exclude(int... ranks) {
    return difference(include(ranks));
  }

  /** The members in {@code ranges}, each a triple of first rank, last rank and stride. */
  public Group includeRanges(int[][] ranges) {
    return include(
        Arrays.stream(Errors.requireArray(ranges, "ranges"))
            .flatMapToInt(this::expandRange)
            .toArray());
  }

  public Group excludeRanges(int[][] ranges) {
    return difference(includeRanges(ranges));
  }

  private IntStream expandRange(int[] range) {
    if (Errors.requireNonNull(range, ErrorClass.ARG, "range").length != 3
        || range[2] == 0
        || ((long) range[1] - range[0]) * range[2] < 0) {
      throw Errors.of(
          ErrorClass.ARG,
          "The range %s is invalid. Pass the first rank, the last, and a stride towards the last.",
          Arrays.toString(range));
    }
    // One excess rank is enough for include to report an invalid rank.
    long steps = Math.min(((long) range[1] - range[0]) / range[2], size());
    return IntStream.rangeClosed(0, (int) steps).map(step -> range[0] + step * range[2]);
  }

  private static Group of(IntStream worldRanks) {
    return new Group(worldRanks.toArray());
  }

  @Override
  public String toString() {
    return Arrays.toString(members);
  }
}
