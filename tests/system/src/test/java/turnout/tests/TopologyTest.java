package turnout.tests;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi.MPI.PROC_NULL;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;

import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;

@MpiTest(ranks = 4)
@Tag("threads")
class TopologyTest {
  private int rank;

  @BeforeEach
  void initRank() throws MPIException {
    rank = COMM_WORLD.getRank();
  }

  @Test
  void createDimsBalancesDimensions() throws MPIException {
    assertThat(createDims(6, 0, 0)).containsExactly(3, 2);
    assertThat(createDims(7, 0, 0)).containsExactly(7, 1);
    assertThat(createDims(6, 0, 3, 0)).containsExactly(2, 3, 1);
    assertThat(createDims(72, 0, 0)).containsExactly(9, 8);
    assertThat(createDims(360, 0, 0, 0)).containsExactly(9, 8, 5);
    assertThat(createDims(1, 0, 0)).containsExactly(1, 1);
    assertThat(createDims(1 << 30, new int[15])).containsOnly(4);
  }

  private static int[] createDims(int ranks, int... dims) throws MPIException {
    CartComm.createDims(ranks, dims);
    return dims;
  }

  @Test
  void gridsShiftSplitAndDuplicate() throws MPIException {
    int[] dims = new int[2];
    CartComm.createDims(4, dims);
    CartComm grid = COMM_WORLD.createCart(dims, new boolean[] {false, true}, true).dup();
    assertThat(grid.getTopology()).isEqualTo(MPI.CART);
    assertThat(grid.getCoords(rank)).containsExactly(rank / 2, rank % 2);
    assertThat(grid.getRank(new int[] {1, -1})).isEqualTo(3);
    assertThat(grid.getTopo().getCoord(0)).isEqualTo(rank / 2);
    assertThat(grid.shift(0, 1).getRankDest()).isEqualTo(rank < 2 ? rank + 2 : PROC_NULL);
    assertThat(grid.shift(1, 3).getRankSource()).isEqualTo(rank ^ 1);

    CartComm column = grid.sub(new boolean[] {true, false});
    assertThat(column.getRank()).isEqualTo(rank / 2);
    assertThat(column.getTopo().getDimCount()).isEqualTo(1);
    assertThat(column.getTopo().getPeriod(0)).isFalse();
    assertThat(grid.sub(new boolean[2]).getSize()).isEqualTo(1);
    assertThat(grid.map(new int[] {3}, new boolean[1])).isEqualTo(rank < 3 ? rank : MPI.UNDEFINED);
    assertThat(COMM_WORLD.createCart(new int[] {3}, new boolean[1], true).isNull())
        .isEqualTo(rank == 3);
    assertThat(grid.split(0, 0).getTopology()).isEqualTo(MPI.UNDEFINED);
  }

  @Test
  void cartesianAllToAllDeliversTheOppositeDirectionBlock() throws MPIException {
    CartComm grid = COMM_WORLD.createCart(new int[] {2, 2}, new boolean[] {false, true}, false);
    int[] sent = IntStream.range(0, 4).map(block -> 10 * rank + block).toArray();
    int[] received = {-1, -1, -1, -1};
    grid.neighborAllToAll(sent, 1, INT, received, 1, INT);
    int verticalBase = 10 * (rank ^ 2);
    int horizontalBase = 10 * (rank ^ 1);
    assertThat(received)
        .containsExactly(
            rank < 2 ? -1 : verticalBase + 1,
            rank < 2 ? verticalBase : -1,
            horizontalBase + 3,
            horizontalBase + 2);
  }

  @Test
  void graphsListTheirEdges() throws MPIException {
    GraphComm graph =
        COMM_WORLD.createGraph(new int[] {2, 3, 4, 6}, new int[] {1, 3, 0, 3, 0, 2}, true);
    assertThat(graph.getTopology()).isEqualTo(MPI.GRAPH);
    assertThat(graph.getNeighbors(3)).containsExactly(0, 2);
    assertThat(graph.getDims().getEdgeCount()).isEqualTo(6);
    assertThat(graph.getDims().getIndex(2)).isEqualTo(4);
    int[] neighbours = graph.getNeighbors(rank);
    int[] received = new int[neighbours.length];
    graph
        .dup()
        .iNeighborAllGather(
            IntBuffer.wrap(new int[] {rank}), 1, INT, IntBuffer.wrap(received), 1, INT)
        .waitFor();
    assertThat(received).isEqualTo(neighbours);
  }

  @Test
  void oneRankMayDescribeADistributedGraph() throws MPIException {
    int[] none = {};
    GraphComm ring =
        rank == 2
            ? COMM_WORLD.createDistGraph(
                new int[] {0, 1, 2, 3},
                new int[] {1, 1, 1, 1},
                new int[] {1, 2, 3, 0},
                new int[] {10, 11, 12, 13},
                INFO_NULL,
                true)
            : COMM_WORLD.createDistGraph(none, none, none, none, INFO_NULL, true);
    DistGraphNeighbors neighbors = ring.getDistGraphNeighbors();
    int previous = (rank + 3) % 4;
    assertThat(ring.getTopology()).isEqualTo(MPI.DIST_GRAPH);
    assertThat(neighbors.isWeighted()).isTrue();
    assertThat(
            new int[] {
              neighbors.getInDegree(), neighbors.getSource(0), neighbors.getSourceWeight(0)
            })
        .containsExactly(1, previous, 10 + previous);
    assertThat(neighbors.getDestination(0)).isEqualTo((rank + 1) % 4);
    int[] received = new int[3];
    ring.neighborAllGatherv(
        new int[] {rank, rank}, 2, INT, received, new int[] {2}, new int[] {1}, INT);
    assertThat(received).containsExactly(0, previous, previous);
  }

  @Test
  void adjacentListsKeepTheirOrder() throws MPIException {
    int[] sources = rank == 0 ? new int[] {3, 1, 2} : new int[0];
    int[] destinations = rank == 0 ? new int[0] : new int[] {0};
    GraphComm star = COMM_WORLD.createDistGraphAdjacent(sources, destinations, INFO_NULL, true);
    assertThat(star.getDistGraphNeighbors().isWeighted()).isFalse();
    int[] received = new int[sources.length];
    int[] ones = {1, 1, 1};
    int[] displacements = {0, 1, 2};
    star.neighborAllToAllv(
        new int[] {rank}, ones, displacements, INT, received, ones, displacements, INT);
    assertThat(received).isEqualTo(sources);
  }

  @Test
  void invalidTopologiesAreRejected() throws MPIException {
    Intracomm comm = COMM_WORLD.dup();
    comm.setErrhandler(MPI.ERRORS_RETURN);
    assertFails(MPI.ERR_ARG, () -> comm.createCart(new int[] {5}, new boolean[1], false));
    assertFails(MPI.ERR_DIMS, () -> comm.createCart(new int[] {0}, new boolean[1], false));
    assertFails(MPI.ERR_RANK, () -> comm.createGraph(new int[] {1}, new int[] {1}, false));
    assertFails(MPI.ERR_ARG, () -> comm.createGraph(new int[] {2, 1}, new int[] {1, 0}, false));
    assertFails(
        MPI.ERR_RANK,
        () ->
            comm.createDistGraph(
                new int[] {0}, new int[] {1}, new int[] {rank == 1 ? 9 : 1}, INFO_NULL, false));
    assertFails(
        MPI.ERR_TOPOLOGY, () -> comm.neighborAllGather(new int[1], 1, INT, new int[1], 1, INT));
  }
}
