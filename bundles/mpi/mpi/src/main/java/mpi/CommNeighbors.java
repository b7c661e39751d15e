package mpi;

import static turnout.coll.CollectiveType.NEIGHBOR_ALLGATHER;
import static turnout.coll.CollectiveType.NEIGHBOR_ALLTOALL;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import turnout.engine.CollectiveArgument;
import turnout.engine.Communicator;
import turnout.topo.Adjacency;
import turnout.topo.Cartesian;
import turnout.topo.Graph;

/**
 * Implements the neighbourhood collectives of {@link Comm}. In a grid each dimension has the lower
 * neighbour and then the upper one; the block of a missing neighbour is unchanged.
 */
abstract class CommNeighbors extends CommCollectives {
  CommNeighbors(@Nullable Communicator core) {
    super(core);
  }

  /** {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}. */
  public int getTopology() throws MPIException {
    return switch (requireCommunicator().topology()) {
      case Cartesian _ -> MPI.CART;
      case Graph _ -> MPI.GRAPH;
      case Adjacency _ -> MPI.DIST_GRAPH;
      case null -> MPI.UNDEFINED;
    };
  }

  /** Sends one block to every neighbour, and receives one from each. */
  public void neighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    runTransfer(NEIGHBOR_ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
  }

  /** Starts {@link #neighborAllGather}. */
  public Request iNeighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    return start(NEIGHBOR_ALLGATHER, send, wrap(recvbuf, recvcount, recvtype), 0);
  }

  /** As {@link #iNeighborAllGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iNeighborAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGather((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Sends one block to every neighbour, and receives a variable-length block from each. */
  public void neighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    run(NEIGHBOR_ALLGATHER, send, wrap(recvbuf, recvcount, rdispls, recvtype), 0);
  }

  /** Starts {@link #neighborAllGatherv}. */
  public Request iNeighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    return start(NEIGHBOR_ALLGATHER, send, wrap(recvbuf, recvcount, rdispls, recvtype), 0);
  }

  /** As {@link #iNeighborAllGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iNeighborAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGatherv(
        (Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** Sends each neighbour its own block, and receives one from each. */
  public void neighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    runTransfer(NEIGHBOR_ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
  }

  /** Starts {@link #neighborAllToAll}. */
  public Request iNeighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    return start(NEIGHBOR_ALLTOALL, send, wrap(recvbuf, recvcount, recvtype), 0);
  }

  /** As {@link #iNeighborAllToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iNeighborAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllToAll((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Exchanges variable-length blocks with the neighbours. */
  public void neighborAllToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sdispls, sendtype);
    run(NEIGHBOR_ALLTOALL, send, wrap(recvbuf, recvcount, rdispls, recvtype), 0);
  }

  /** Starts {@link #neighborAllToAllv}. */
  public Request iNeighborAllToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sdispls, sendtype);
    return start(NEIGHBOR_ALLTOALL, send, wrap(recvbuf, recvcount, rdispls, recvtype), 0);
  }

  /**
   * As {@link #iNeighborAllToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}.
   */
  public Request iNeighborAllToAllv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllToAllv(
        (Object) sendbuf, sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }
}
