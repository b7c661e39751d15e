package turnout.coll.tuned;

import static turnout.coll.tuned.Algorithm.BINOMIAL;
import static turnout.coll.tuned.Algorithm.BRUCK;
import static turnout.coll.tuned.Algorithm.CENTRAL;
import static turnout.coll.tuned.Algorithm.DIRECT;
import static turnout.coll.tuned.Algorithm.LINEAR;
import static turnout.coll.tuned.Algorithm.PAIRWISE;
import static turnout.coll.tuned.Algorithm.PIPELINE;
import static turnout.coll.tuned.Algorithm.RABENSEIFNER;
import static turnout.coll.tuned.Algorithm.RECURSIVE_DOUBLING;
import static turnout.coll.tuned.Algorithm.RING;
import static turnout.coll.tuned.Algorithm.SCATTER_ALLGATHER;

import java.util.Map;
import turnout.coll.CollectiveType;
import turnout.coll.Team;

/**
 * Selects an algorithm from values that are equal on all ranks, minimising rounds for small
 * messages and bytes for large ones. On an oversubscribed host each round costs a context switch,
 * so the linear algorithms are preferred. Sizes are those of one rank's block or vector.
 *
 * <p>A reduction uses a ring only if forced: every other algorithm follows {@link Team#findSplit}.
 */
final class DecisionRules {
  private static final long KIB = 1024;

  /** Up to this many ranks, a direct send to each costs less than an additional round. */
  private static final int MAX_FLAT_SIZE = 8;

  /** In a central all-to-all one rank copies a block for each pair. */
  private static final int MAX_CENTRAL_SIZE = 48;

  private final Map<CollectiveType, Algorithm> forced;
  private final int size;
  private final boolean isOnOneHost;
  private final boolean isOversubscribed;
  private final boolean isFlat;

  DecisionRules(Team team, Map<CollectiveType, Algorithm> forced) {
    this.forced = forced;
    size = team.size();
    isOnOneHost = team.isOnOneHost();
    isOversubscribed = isOnOneHost && team.isCrowded() && size > 2;
    isFlat = isOversubscribed || size <= (isOnOneHost ? MAX_FLAT_SIZE : 3);
  }

  /** For the v form of an allgather and for a reduce-scatter, {@code bytes} is the total size. */
  Algorithm select(CollectiveType kind, long bytes, boolean commutative) {
    Algorithm algorithm = forced.get(kind);
    // A ring cannot preserve rank order, so a non-commutative operation never uses one.
    if (algorithm != null && (commutative || algorithm != RING)) {
      return algorithm;
    }
    return switch (kind) {
      case BARRIER -> isOversubscribed ? LINEAR : BRUCK;
      case BCAST -> selectBcast(bytes);
      case GATHER, SCATTER ->
          isOversubscribed || size <= MAX_FLAT_SIZE || bytes > KIB ? LINEAR : BINOMIAL;
      case ALLGATHER -> selectAllgather(bytes);
      case ALLGATHERV -> selectAllgatherv(bytes);
      case ALLTOALL -> selectAlltoall(bytes);
      case REDUCE -> selectReduce(bytes);
      case ALLREDUCE -> selectAllreduce(bytes);
      case REDUCE_SCATTER -> size > 2 && bytes <= 16 * KIB ? CENTRAL : LINEAR;
      case SCAN, EXSCAN -> isOversubscribed || size <= 4 ? LINEAR : RECURSIVE_DOUBLING;
      default -> LINEAR;
    };
  }

  Algorithm select(CollectiveType kind, long bytes) {
    return select(kind, bytes, true);
  }

  private Algorithm selectBcast(long bytes) {
    if (size == 2 || isOnOneHost || bytes < 128 * KIB) {
      return isFlat ? LINEAR : BINOMIAL;
    }
    return bytes < 1024 * KIB * size ? SCATTER_ALLGATHER : PIPELINE;
  }

  private Algorithm selectAllgather(long bytes) {
    if (isOversubscribed && bytes <= 16 * KIB) {
      return CENTRAL;
    }
    return isFlat ? LINEAR : bytes * size <= 64 * KIB ? BRUCK : RING;
  }

  private Algorithm selectAllgatherv(long totalBytes) {
    if (isOversubscribed && totalBytes <= 16 * KIB * size) {
      return CENTRAL;
    }
    return isFlat || size <= MAX_FLAT_SIZE ? LINEAR : RING;
  }

  private Algorithm selectAlltoall(long bytes) {
    if (isOversubscribed && bytes <= KIB && size <= MAX_CENTRAL_SIZE) {
      return CENTRAL;
    }
    if (size > 2 * MAX_FLAT_SIZE && bytes <= 256) {
      return BRUCK;
    }
    return isFlat || bytes <= 32 * KIB ? LINEAR : PAIRWISE;
  }

  private Algorithm selectReduce(long bytes) {
    if (size == 2) {
      return LINEAR;
    }
    if (isOversubscribed) {
      return bytes <= 256 * KIB ? LINEAR : BINOMIAL;
    }
    return bytes < 32 * KIB ? BINOMIAL : RABENSEIFNER;
  }

  private Algorithm selectAllreduce(long bytes) {
    if (isOversubscribed) {
      return bytes <= 256 * KIB ? LINEAR : DIRECT;
    }
    // Two ranks send the same bytes either way, and a network round costs more than it saves.
    if (bytes <= (size == 2 && !isOnOneHost ? 256 * KIB : 16 * KIB)) {
      return RECURSIVE_DOUBLING;
    }
    if (isFlat) {
      return DIRECT;
    }
    boolean hasExtraRanks = Integer.bitCount(size) > 1;
    return hasExtraRanks && bytes >= 64 * KIB * size ? DIRECT : RABENSEIFNER;
  }
}
