package mpi;

import static turnout.engine.CollectiveArgument.IN_PLACE;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import turnout.TurnoutException;
import turnout.coll.CollectiveType;
import turnout.engine.CollectiveArgument;
import turnout.engine.CollectiveCalls;
import turnout.engine.Communicator;
import turnout.engine.ObjectCollectives;
import turnout.engine.Topologies;
import turnout.topo.GlobalTopology;

/** A communicator of one group, with its collectives. One array may be both of their buffers. */
public class Intracomm extends Comm {
  Intracomm(@Nullable Communicator core) {
    super(core);
  }

  /**
   * Splits by {@code colour}, ordered by {@code key} and then by rank. {@link MPI#UNDEFINED} is an
   * ordinary colour.
   */
  public Intracomm Split(int colour, int key) {
    return call(() -> new Intracomm(getCore().split(colour, key)));
  }

  /**
   * Creates a communicator of {@code group}. Non-members need not call; if they do, the result
   * {@link #Is_null} and reports only its group and size.
   */
  public Intracomm Create(Group group) {
    Intracomm created = new Intracomm(call(() -> getCore().createAmong(Group.unwrap(group), 0)));
    created.nonMemberGroup = created.core == null ? group : null;
    return created;
  }

  /**
   * Creates a grid of the lowest ranks; null for the others. With {@code reorder}, they may be
   * renumbered so that neighbours are close.
   */
  public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
    Communicator created =
        createTopology(call(() -> Topologies.createGrid(dims, periods)), reorder);
    return created == null ? null : new Cartcomm(created);
  }

  /**
   * As {@link #Create_cart}, for a graph in which {@code index[v]} counts the edges of the ranks up
   * to {@code v}.
   */
  public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    Communicator created =
        createTopology(call(() -> Topologies.createGraph(index, edges)), reorder);
    return created == null ? null : new Graphcomm(created);
  }

  /** Blocks until every rank has called it. */
  public void Barrier() {
    try {
      getCore().barrier();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Broadcasts the root's items. The root's count may be smaller than the others'. */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root) {
    try {
      if (isPackedBuffer(buf, datatype)) {
        PackedBuffers.broadcast(this, (mpjbuf.Buffer) buf, root);
        return;
      }
      getCore().collectives().acceptShortBcast();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
    runTransfer(CollectiveType.BCAST, IN_PLACE, 0, 0, datatype, buf, offset, count, datatype, root);
  }

  /** Gathers one block from each rank at the root. */
  public void Gather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    runTransfer(
        CollectiveType.GATHER,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype,
        root);
  }

  /** Gathers one variable-length block from each rank at the root. */
  public void Gatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype,
      int root) {
    CollectiveArgument send = wrap(sendbuf, sendoffset, sendcount, sendtype);
    CollectiveArgument receive = wrap(recvbuf, recvoffset, recvcount, rdispls, recvtype);
    runTransfer(CollectiveType.GATHERV, send, sendtype, receive, recvtype, root);
  }

  /** Scatters the root's buffer, one block to each rank. */
  public void Scatter(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    runTransfer(
        CollectiveType.SCATTER,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype,
        root);
  }

  /** Scatters the root's buffer, one variable-length block to each rank. */
  public void Scatterv(
      Object sendbuf,
      int sendoffset,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    CollectiveArgument send = wrap(sendbuf, sendoffset, sendcount, sdispls, sendtype);
    CollectiveArgument receive = wrap(recvbuf, recvoffset, recvcount, recvtype);
    runTransfer(CollectiveType.SCATTERV, send, sendtype, receive, recvtype, root);
  }

  /** Gathers one block from each rank at every rank. */
  public void Allgather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    runTransfer(
        CollectiveType.ALLGATHER,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype,
        0);
  }

  /** Gathers one variable-length block from each rank at every rank. */
  public void Allgatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype) {
    CollectiveArgument send = wrap(sendbuf, sendoffset, sendcount, sendtype);
    CollectiveArgument receive = wrap(recvbuf, recvoffset, recvcount, rdispls, recvtype);
    runTransfer(CollectiveType.ALLGATHERV, send, sendtype, receive, recvtype, 0);
  }

  /** Exchanges a distinct block with each rank. */
  public void Alltoall(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    runTransfer(
        CollectiveType.ALLTOALL,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype,
        0);
  }

  /** Exchanges a variable-length block with each rank. */
  public void Alltoallv(
      Object sendbuf,
      int sendoffset,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype) {
    CollectiveArgument send = wrap(sendbuf, sendoffset, sendcount, sdispls, sendtype);
    CollectiveArgument receive = wrap(recvbuf, recvoffset, recvcount, rdispls, recvtype);
    runTransfer(CollectiveType.ALLTOALLV, send, sendtype, receive, recvtype, 0);
  }

  /** Reduces all ranks' items, with the result at the root. */
  public void Reduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root) {
    runReduction(
        CollectiveType.REDUCE, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op, root);
  }

  /** Reduces all ranks' items, with the result at every rank. */
  public void Allreduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    runReduction(
        CollectiveType.ALLREDUCE, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op, 0);
  }

  /** Inclusive prefix reduction over the ranks up to and including this one. */
  public void Scan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    runReduction(
        CollectiveType.SCAN, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op, 0);
  }

  /** Reduces all ranks' items, and scatters {@code recvcounts[i]} results to rank {@code i}. */
  public void Reduce_scatter(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op) {
    try {
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      CollectiveArgument send =
          CollectiveArgument.ofContiguous(sendbuf, sendoffset, recvcounts, layout);
      CollectiveArgument receive =
          CollectiveArgument.of(
              recvbuf, recvoffset, getCore().collectives().getLocalCount(recvcounts), layout);
      if (Datatype.isObjectType(datatype)) {
        int[] counts = Arrays.copyOf(recvcounts, Size());
        reduceObjects(CollectiveType.REDUCE_SCATTER, send, receive, counts, datatype, op, 0);
      } else {
        getCore()
            .collectives()
            .run(CollectiveType.REDUCE_SCATTER, send, receive, Op.unwrap(op, datatype), 0);
      }
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  @Override
  Intracomm wrapDuplicate(Communicator duplicate) {
    return new Intracomm(duplicate);
  }

  private @Nullable Communicator createTopology(GlobalTopology topology, boolean reorder) {
    return call(() -> Topologies.create(getCore(), topology, reorder));
  }

  private void runTransfer(
      CollectiveType kind,
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    if (Datatype.isObjectType(sendtype) || Datatype.isObjectType(recvtype)) {
      CollectiveArgument send = wrap(sendbuf, sendoffset, sendcount, sendtype);
      CollectiveArgument receive = wrap(recvbuf, recvoffset, recvcount, recvtype);
      runTransfer(kind, send, sendtype, receive, recvtype, root);
      return;
    }
    try {
      getCore()
          .collectives()
          .run(
              kind,
              sendbuf,
              sendoffset,
              sendcount,
              Datatype.unwrap(sendtype),
              recvbuf,
              recvoffset,
              recvcount,
              Datatype.unwrap(recvtype),
              null,
              root);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private void runTransfer(
      CollectiveType kind,
      CollectiveArgument send,
      Datatype sendtype,
      CollectiveArgument receive,
      Datatype recvtype,
      int root) {
    try {
      if (Datatype.isObjectType(sendtype) || Datatype.isObjectType(recvtype)) {
        ObjectCollectives.transfer(getCore(), kind, send, receive, root);
      } else {
        getCore().collectives().run(kind, send, receive, null, root);
      }
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private void runReduction(
      CollectiveType kind,
      Object send,
      int sendoffset,
      Object receive,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root) {
    try {
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      if (Datatype.isObjectType(datatype)) {
        CollectiveArgument in = wrap(send, sendoffset, count, datatype);
        CollectiveArgument out = wrap(receive, recvoffset, count, datatype);
        reduceObjects(kind, in, out, new int[] {count}, datatype, op, root);
        return;
      }
      CollectiveCalls calls = getCore().collectives();
      turnout.data.Op coreOp = Op.unwrap(op, datatype);
      calls.run(
          kind, send, sendoffset, count, layout, receive, recvoffset, count, layout, coreOp, root);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private void reduceObjects(
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      int[] counts,
      Datatype type,
      Op op,
      int root) {
    var function = Op.bindObjects(op, IntStream.of(counts).sum(), type);
    ObjectCollectives.reduce(getCore(), kind, send, receive, counts, function, root);
  }

  private static CollectiveArgument wrap(Object buffer, int offset, int count, Datatype type) {
    return CollectiveArgument.of(buffer, offset, count, Datatype.unwrap(type));
  }

  private static CollectiveArgument wrap(
      Object buffer, int offset, int[] counts, int[] displs, Datatype type) {
    return CollectiveArgument.ofVarying(buffer, offset, counts, displs, Datatype.unwrap(type));
  }
}
