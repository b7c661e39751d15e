package turnout.launcher.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JvmGroupTest {
  private static final int INPUT_RANK = 2;

  @Test
  void partitionRespectsEachApplicationsLimitAndBoundary() {
    List<JvmGroup> groups =
        JvmGroup.partition(
            List.of(
                createRank(0, 0, 2),
                createRank(2, 0, 2),
                createRank(4, 0, 2),
                createRank(5, 1, 3),
                createRank(6, 1, 3),
                createRank(7, 1, 3),
                createRank(8, 2, 1),
                createRank(9, 2, 1)));
    assertThat(groups)
        .map(group -> group.ranks().stream().map(RankSpec::rank).toList())
        .containsExactly(List.of(0, 2), List.of(4), List.of(5, 6, 7), List.of(8), List.of(9));
    assertThat(groups).map(JvmGroup::isShared).containsExactly(true, false, true, false, false);
    assertThat(JvmGroup.partition(List.of())).isEmpty();
  }

  @Test
  void jvmGetsTheCommonVariablesAndAllProcessors() {
    JvmGroup group = new JvmGroup(List.of(createRank(0, 0, 2), createRank(3, 0, 2)));
    assertThat(group.getEnvironment()).isEqualTo(Map.of("SIZE", "10"));
    assertThat(group.getProcessors().stream()).containsExactly(0, 3);
    assertThat(new JvmGroup(List.of(createRank(3, 0, 2))).getEnvironment())
        .containsEntry("RANK", "3");
  }

  @Test
  void propertiesNameTheRanksAndTheReaderOfInput() {
    JvmGroup reading = new JvmGroup(List.of(createRank(1, 0, 2), createRank(INPUT_RANK, 0, 2)));
    assertThat(reading.readsInput()).isTrue();
    assertThat(reading.getProperties())
        .containsExactly("-Dturnout.ranks=1,2", "-Dturnout.input.rank=2");
    JvmGroup other = new JvmGroup(List.of(createRank(3, 0, 2), createRank(5, 0, 2)));
    assertThat(other.readsInput()).isFalse();
    assertThat(other.getProperties()).containsExactly("-Dturnout.ranks=3,5");
  }

  private static RankSpec createRank(int rank, int appIndex, int ranksPerJvm) {
    ProgramSpec program =
        new ProgramSpec(
            List.of("java", "Main"), ApiVariant.OMPI, ".", false, ranksPerJvm, Map.of());
    BitSet processors = new BitSet();
    processors.set(rank);
    Map<String, String> environment = Map.of("RANK", Integer.toString(rank), "SIZE", "10");
    return new RankSpec(
        rank, 10, appIndex, program, environment, processors, rank == INPUT_RANK, false);
  }
}
