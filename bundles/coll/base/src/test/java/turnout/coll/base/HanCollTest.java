package turnout.coll.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import turnout.coll.CollectiveType;
import turnout.coll.base.CollectiveSimulator.Call;
import turnout.coll.base.CollectiveSimulator.Transfer;
import turnout.coll.han.HanColl;

/** Simulates the two-level schedules, with ranks mapped to hosts in blocks and cyclically. */
class HanCollTest {
  private static final List<Integer> CYCLIC_HOSTS = List.of(7, 3, 5, 7, 3, 5, 7, 3, 5);

  @ParameterizedTest
  @EnumSource(names = {"BARRIER", "BCAST", "REDUCE", "ALLREDUCE", "ALLGATHER"})
  void computesTheResultForAnyMapping(CollectiveType operation) {
    for (List<Integer> hosts :
        List.of(
            CYCLIC_HOSTS,
            List.of(0, 0, 0, 1, 2, 2),
            List.of(1, 0, 0, 1),
            List.of(0, 0, 0),
            List.of(0, 1, 2))) {
      new CollectiveSimulator(new HanColl(), LinearAlgorithms::new, hosts, false)
          .verifyVariants(operation);
    }
  }

  /** Each leader but the root sends 1 message per direction, or in an allgather 1 to each other. */
  @ParameterizedTest
  @CsvSource({"BCAST, 2", "REDUCE, 2", "BARRIER, 4", "ALLREDUCE, 4", "ALLGATHER, 6"})
  void onlyHostLeadersCommunicateAcrossHosts(CollectiveType operation, int expectedCount) {
    List<Transfer> transfers =
        new CollectiveSimulator(new HanColl(), LinearAlgorithms::new, CYCLIC_HOSTS, false)
            .verifyCall(new Call(operation, 1, 4, true));
    assertThat(transfers)
        .filteredOn(t -> !CYCLIC_HOSTS.get(t.source()).equals(CYCLIC_HOSTS.get(t.destination())))
        .hasSize(expectedCount)
        .allMatch(t -> t.source() < 3 && t.destination() < 3);
  }
}
