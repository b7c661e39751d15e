package turnout.coll.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import turnout.coll.CollectiveType;
import turnout.coll.base.CollectiveSimulator.Call;
import turnout.coll.base.CollectiveSimulator.Transfer;
import turnout.coll.tuned.TunedColl;
import turnout.conformance.Defaults;

/** Simulates the schedules of every algorithm, and of the automatic choice among them. */
class TunedCollTest {
  private static final int[] RANK_COUNTS = {2, 3, 5, 6, 8, 11};

  private final TunedColl automatic = new TunedColl(Defaults.of(TunedColl.Config.class));

  @ParameterizedTest
  @CsvSource({
    "BARRIER, binomial bruck",
    "BCAST, binomial pipeline scatter_allgather",
    "GATHER, binomial",
    "SCATTER, binomial",
    "ALLGATHER, central bruck ring",
    "ALLGATHERV, central ring",
    "ALLTOALL, central bruck pairwise",
    "ALLTOALLV, pairwise",
    "REDUCE, binomial rabenseifner",
    "ALLREDUCE, binomial recursive_doubling rabenseifner ring direct",
    "REDUCE_SCATTER, central ring",
    "SCAN, recursive_doubling",
    "EXSCAN, recursive_doubling"
  })
  void forcedAlgorithmsComputeTheResult(CollectiveType operation, String algorithms) {
    String parameter = operation.name().toLowerCase(Locale.ROOT).replace("_", "__") + "__algorithm";
    for (String algorithm : algorithms.split(" ", -1)) {
      TunedColl forced =
          new TunedColl(Defaults.of(TunedColl.Config.class, Map.of(parameter, algorithm)));
      assertThat(forced.offer().terms()).isNotEqualTo(automatic.offer().terms());
      for (int rankCount : RANK_COUNTS) {
        new CollectiveSimulator(
                forced, LinearAlgorithms::new, createDistinctHosts(rankCount), false)
            .verifyVariants(operation);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"GATHERV", "SCATTERV", "NEIGHBOR_ALLGATHER", "NEIGHBOR_ALLTOALL"})
  void automaticChoiceComputesTheResult(CollectiveType operation) {
    new CollectiveSimulator(automatic, LinearAlgorithms::new, createDistinctHosts(17), false)
        .verifyVariants(operation);
    new CollectiveSimulator(automatic, LinearAlgorithms::new, Collections.nCopies(5, 0), true)
        .verifyVariants(operation);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.MATCH_NONE,
      names = {".*V", "NEIGHBOR_.*", "REDUCE_SCATTER"})
  void smallCollectivesNeedLogarithmicallyManyMessagesPerRank(CollectiveType operation) {
    List<Transfer> transfers =
        new CollectiveSimulator(automatic, LinearAlgorithms::new, createDistinctHosts(64), false)
            .verifyCall(new Call(operation, 1, 0, true));
    int maxCount = operation == CollectiveType.EXSCAN ? 7 : 6; // An exscan is a scan and a shift.
    for (int rank : createDistinctHosts(64)) {
      assertThat(transfers).filteredOn(t -> t.source() == rank).hasSizeLessThanOrEqualTo(maxCount);
      assertThat(transfers)
          .filteredOn(t -> t.destination() == rank)
          .hasSizeLessThanOrEqualTo(maxCount);
    }
  }

  @Test
  void largeAllreduceSendsLessThanTwiceTheVectorPerRank() {
    int wordCount = 4096;
    List<Transfer> transfers =
        new CollectiveSimulator(automatic, LinearAlgorithms::new, createDistinctHosts(8), false)
            .verifyCall(new Call(CollectiveType.ALLREDUCE, wordCount, 0, true));
    assertThat(transfers.stream().filter(t -> t.source() == 0).mapToLong(Transfer::bytes).sum())
        .isLessThan(2L * wordCount * Long.BYTES);
  }

  private static List<Integer> createDistinctHosts(int rankCount) {
    return IntStream.range(0, rankCount).boxed().toList();
  }
}
