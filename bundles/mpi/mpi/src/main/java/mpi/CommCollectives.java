package mpi;

import static turnout.coll.CollectiveType.ALLGATHER;
import static turnout.coll.CollectiveType.ALLGATHERV;
import static turnout.coll.CollectiveType.ALLREDUCE;
import static turnout.coll.CollectiveType.ALLTOALL;
import static turnout.coll.CollectiveType.ALLTOALLV;
import static turnout.coll.CollectiveType.BARRIER;
import static turnout.coll.CollectiveType.BCAST;
import static turnout.coll.CollectiveType.GATHER;
import static turnout.coll.CollectiveType.GATHERV;
import static turnout.coll.CollectiveType.REDUCE;
import static turnout.coll.CollectiveType.REDUCE_SCATTER;
import static turnout.coll.CollectiveType.SCATTER;
import static turnout.coll.CollectiveType.SCATTERV;
import static turnout.engine.CollectiveArgument.IN_PLACE;
import static turnout.engine.CollectiveArgument.NONE;

import java.nio.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.coll.CollectiveType;
import turnout.engine.CollectiveArgument;
import turnout.engine.CollectiveCalls;
import turnout.engine.Communicator;
import turnout.engine.Errors;

/** Implements the collectives of {@link Comm}. An overload with one buffer works in place. */
abstract class CommCollectives extends CommMessages {
  CommCollectives(@Nullable Communicator core) {
    super(core);
  }

  /** Blocks until every rank has called it. */
  public void barrier() throws MPIException {
    try {
      getCore().barrier();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Starts {@link #barrier}. */
  public Request iBarrier() throws MPIException {
    return start(BARRIER, NONE, NONE, 0);
  }

  /** Broadcasts the root's items to every rank. */
  public void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    runTransfer(BCAST, IN_PLACE, 0, null, buf, count, type, root);
  }

  /** Starts {@link #bcast(Object, int, Datatype, int)}. */
  public Request iBcast(Object buf, int count, Datatype type, int root) throws MPIException {
    return start(BCAST, NONE, wrap(buf, count, type), root);
  }

  /** As {@link #iBcast(Object, int, Datatype, int)}. */
  public Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iBcast((Object) buf, count, type, root);
  }

  /** Gathers one block from each rank at the root. */
  public void gather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    runTransfer(GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Starts {@link #gather(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return start(
        GATHER, wrap(sendbuf, sendcount, sendtype), wrap(recvbuf, recvcount, recvtype), root);
  }

  /** As {@link #iGather(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iGather((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Gathers with the root's own block in place; the others send from their buffers. */
  public void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    runTransfer(GATHER, inPlaceIfRoot(buf, root), count, type, buf, count, type, root);
  }

  /** Starts {@link #gather(Object, int, Datatype, int)}. */
  public Request iGather(Object buf, int count, Datatype type, int root) throws MPIException {
    return start(GATHER, wrap(inPlaceIfRoot(buf, root), count, type), wrap(buf, count, type), root);
  }

  /** As {@link #iGather(Object, int, Datatype, int)}. */
  public Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iGather((Object) buf, count, type, root);
  }

  /** Gathers one variable-length block from each rank at the root. */
  public void gatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    run(GATHERV, send, wrap(recvbuf, recvcount, displs, recvtype), root);
  }

  /** Starts {@link #gatherv(Object, int, Datatype, Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    return start(GATHERV, send, wrap(recvbuf, recvcount, displs, recvtype), root);
  }

  /** As {@link #iGatherv(Object, int, Datatype, Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iGatherv(
        (Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype, root);
  }

  /** For the root: gathers variable-length blocks, with its own block in place. */
  public void gatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    run(GATHERV, NONE, wrapAtRoot(recvbuf, recvcount, displs, recvtype, root), root);
  }

  /** Starts {@link #gatherv(Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    return start(GATHERV, NONE, wrapAtRoot(recvbuf, recvcount, displs, recvtype, root), root);
  }

  /** As {@link #iGatherv(Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    return iGatherv((Object) recvbuf, recvcount, displs, recvtype, root);
  }

  /** For the other ranks: sends a variable-length block to the root. */
  public void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    run(GATHERV, requireNonRoot(wrap(sendbuf, sendcount, sendtype), root), NONE, root);
  }

  /** Starts {@link #gatherv(Object, int, Datatype, int)}. */
  public Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return start(GATHERV, requireNonRoot(wrap(sendbuf, sendcount, sendtype), root), NONE, root);
  }

  /** As {@link #iGatherv(Object, int, Datatype, int)}. */
  public Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return iGatherv((Object) sendbuf, sendcount, sendtype, root);
  }

  /** Scatters the root's buffer, one block to each rank. */
  public void scatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    runTransfer(SCATTER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Starts {@link #scatter(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iScatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return start(
        SCATTER, wrap(sendbuf, sendcount, sendtype), wrap(recvbuf, recvcount, recvtype), root);
  }

  /** As {@link #iScatter(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iScatter(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iScatter((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Scatters with the root's own block left in place; the others receive into their buffers. */
  public void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    runTransfer(SCATTER, buf, count, type, inPlaceIfRoot(buf, root), count, type, root);
  }

  /** Starts {@link #scatter(Object, int, Datatype, int)}. */
  public Request iScatter(Object buf, int count, Datatype type, int root) throws MPIException {
    return start(
        SCATTER, wrap(buf, count, type), wrap(inPlaceIfRoot(buf, root), count, type), root);
  }

  /** As {@link #iScatter(Object, int, Datatype, int)}. */
  public Request iScatter(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iScatter((Object) buf, count, type, root);
  }

  /** Scatters the root's buffer, one variable-length block to each rank. */
  public void scatterv(
      Object sendbuf,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, displs, sendtype);
    run(SCATTERV, send, wrap(recvbuf, recvcount, recvtype), root);
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, Object, int, Datatype, int)}. */
  public Request iScatterv(
      Object sendbuf,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, displs, sendtype);
    return start(SCATTERV, send, wrap(recvbuf, recvcount, recvtype), root);
  }

  /** As {@link #iScatterv(Object, int[], int[], Datatype, Object, int, Datatype, int)}. */
  public Request iScatterv(
      Buffer sendbuf,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iScatterv(
        (Object) sendbuf, sendcount, displs, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** For the root: scatters variable-length blocks, with its own block in place. */
  public void scatterv(Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    run(SCATTERV, wrapAtRoot(sendbuf, sendcount, displs, sendtype, root), NONE, root);
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, int)}. */
  public Request iScatterv(
      Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    return start(SCATTERV, wrapAtRoot(sendbuf, sendcount, displs, sendtype, root), NONE, root);
  }

  /** As {@link #iScatterv(Object, int[], int[], Datatype, int)}. */
  public Request iScatterv(
      Buffer sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    return iScatterv((Object) sendbuf, sendcount, displs, sendtype, root);
  }

  /** For the other ranks: receives a variable-length block from the root. */
  public void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    run(SCATTERV, NONE, requireNonRoot(wrap(recvbuf, recvcount, recvtype), root), root);
  }

  /** Starts {@link #scatterv(Object, int, Datatype, int)}. */
  public Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return start(SCATTERV, NONE, requireNonRoot(wrap(recvbuf, recvcount, recvtype), root), root);
  }

  /** As {@link #iScatterv(Object, int, Datatype, int)}. */
  public Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return iScatterv((Object) recvbuf, recvcount, recvtype, root);
  }

  /** Gathers one block from each rank at every rank. */
  public void allGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    runTransfer(ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
  }

  /** Starts {@link #allGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return start(
        ALLGATHER, wrap(sendbuf, sendcount, sendtype), wrap(recvbuf, recvcount, recvtype), 0);
  }

  /** As {@link #iAllGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllGather((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Gathers one block from each rank at every rank, in place. */
  public void allGather(Object buf, int count, Datatype type) throws MPIException {
    runTransfer(ALLGATHER, IN_PLACE, 0, null, buf, count, type, 0);
  }

  /** Starts {@link #allGather(Object, int, Datatype)}. */
  public Request iAllGather(Object buf, int count, Datatype type) throws MPIException {
    return start(ALLGATHER, NONE, wrap(buf, count, type), 0);
  }

  /** As {@link #iAllGather(Object, int, Datatype)}. */
  public Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return iAllGather((Object) buf, count, type);
  }

  /** Gathers one variable-length block from each rank at every rank. */
  public void allGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    run(ALLGATHERV, send, wrap(recvbuf, recvcount, displs, recvtype), 0);
  }

  /** Starts {@link #allGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sendtype);
    return start(ALLGATHERV, send, wrap(recvbuf, recvcount, displs, recvtype), 0);
  }

  /** As {@link #iAllGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return iAllGatherv((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** Gathers one variable-length block from each rank at every rank, in place. */
  public void allGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    run(ALLGATHERV, NONE, wrap(recvbuf, recvcount, displs, recvtype), 0);
  }

  /** Starts {@link #allGatherv(Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return start(ALLGATHERV, NONE, wrap(recvbuf, recvcount, displs, recvtype), 0);
  }

  /** As {@link #iAllGatherv(Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return iAllGatherv((Object) recvbuf, recvcount, displs, recvtype);
  }

  /** Exchanges a distinct block with each rank. */
  public void allToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    runTransfer(ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
  }

  /** Starts {@link #allToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return start(
        ALLTOALL, wrap(sendbuf, sendcount, sendtype), wrap(recvbuf, recvcount, recvtype), 0);
  }

  /** As {@link #iAllToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllToAll((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Exchanges a variable-length block with each rank. */
  public void allToAllv(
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
    run(ALLTOALLV, send, wrap(recvbuf, recvcount, rdispls, recvtype), 0);
  }

  /** Starts {@link #allToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllToAllv(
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
    return start(ALLTOALLV, send, wrap(recvbuf, recvcount, rdispls, recvtype), 0);
  }

  /** As {@link #iAllToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllToAllv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return iAllToAllv(
        (Object) sendbuf, sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** Exchanges a block of any length and datatype with each rank. Displacements are in bytes. */
  public void allToAllw(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype[] sendtypes,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype[] recvtypes)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sdispls, sendtypes);
    run(ALLTOALLV, send, wrap(recvbuf, recvcount, rdispls, recvtypes), 0);
  }

  /** As {@link #allToAllw(Object, int[], int[], Datatype[], Object, int[], int[], Datatype[])}. */
  public void allToAllw(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype[] sendtypes,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype[] recvtypes)
      throws MPIException {
    allToAllw(
        (Object) sendbuf, sendcount, sdispls, sendtypes, recvbuf, recvcount, rdispls, recvtypes);
  }

  /**
   * Starts {@link #allToAllw(Object, int[], int[], Datatype[], Object, int[], int[], Datatype[])}.
   */
  public Request iAllToAllw(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype[] sendtypes,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype[] recvtypes)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, sendcount, sdispls, sendtypes);
    return start(ALLTOALLV, send, wrap(recvbuf, recvcount, rdispls, recvtypes), 0);
  }

  /** As {@link #iAllToAllw(Object, int[], int[], Datatype[], Object, int[], int[], Datatype[])}. */
  public Request iAllToAllw(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype[] sendtypes,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype[] recvtypes)
      throws MPIException {
    return iAllToAllw(
        (Object) sendbuf, sendcount, sdispls, sendtypes, recvbuf, recvcount, rdispls, recvtypes);
  }

  /** Reduces all ranks' items, with the result at the root. */
  public void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    runReduction(REDUCE, sendbuf, recvbuf, count, type, op, root);
  }

  /** Starts {@link #reduce(Object, Object, int, Datatype, Op, int)}. */
  public Request iReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return startReduction(REDUCE, sendbuf, recvbuf, count, type, op, root);
  }

  /** As {@link #iReduce(Object, Object, int, Datatype, Op, int)}. */
  public Request iReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce((Object) sendbuf, recvbuf, count, type, op, root);
  }

  /** Reduces all ranks' items, in place at the root. */
  public void reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
    runReduction(REDUCE, inPlaceIfRoot(buf, root), buf, count, type, op, root);
  }

  /** Starts {@link #reduce(Object, int, Datatype, Op, int)}. */
  public Request iReduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return startReduction(REDUCE, inPlaceIfRoot(buf, root), buf, count, type, op, root);
  }

  /** As {@link #iReduce(Object, int, Datatype, Op, int)}. */
  public Request iReduce(Buffer buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce((Object) buf, count, type, op, root);
  }

  /** Reduces all ranks' items, with the result at every rank. */
  public void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    runReduction(ALLREDUCE, sendbuf, recvbuf, count, type, op, 0);
  }

  /** Starts {@link #allReduce(Object, Object, int, Datatype, Op)}. */
  public Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return startReduction(ALLREDUCE, sendbuf, recvbuf, count, type, op, 0);
  }

  /** As {@link #iAllReduce(Object, Object, int, Datatype, Op)}. */
  public Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iAllReduce((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Reduces all ranks' items, in place at every rank. */
  public void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    runReduction(ALLREDUCE, IN_PLACE, buf, count, type, op, 0);
  }

  /** Starts {@link #allReduce(Object, int, Datatype, Op)}. */
  public Request iAllReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    return start(ALLREDUCE, NONE, wrap(buf, count, type), unwrapOp(op, type), 0);
  }

  /** As {@link #iAllReduce(Object, int, Datatype, Op)}. */
  public Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iAllReduce((Object) buf, count, type, op);
  }

  /** Reduces all ranks' items, and scatters {@code recvcounts[i]} results to rank {@code i}. */
  public void reduceScatter(Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op)
      throws MPIException {
    CollectiveArgument send = wrap(sendbuf, recvcounts, type);
    CollectiveArgument receive = wrap(recvbuf, getLocalCount(recvcounts), type);
    run(REDUCE_SCATTER, send, receive, unwrapOp(op, type), 0);
  }

  /** Starts {@link #reduceScatter(Object, Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    CollectiveArgument send = wrap(sendbuf, recvcounts, type);
    CollectiveArgument receive = wrap(recvbuf, getLocalCount(recvcounts), type);
    return start(REDUCE_SCATTER, send, receive, unwrapOp(op, type), 0);
  }

  /** As {@link #iReduceScatter(Object, Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(
      Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return iReduceScatter((Object) sendbuf, recvbuf, recvcounts, type, op);
  }

  /** Reduces and scatters in place: this rank's results are stored at the start of {@code buf}. */
  public void reduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
    run(REDUCE_SCATTER, NONE, wrap(buf, counts, type), unwrapOp(op, type), 0);
  }

  /** Starts {@link #reduceScatter(Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return start(REDUCE_SCATTER, NONE, wrap(buf, counts, type), unwrapOp(op, type), 0);
  }

  /** As {@link #iReduceScatter(Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter((Object) buf, counts, type, op);
  }

  /** Reduces all ranks' items, and scatters {@code count} results to each rank. */
  public void reduceScatterBlock(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    runReduction(REDUCE_SCATTER, sendbuf, recvbuf, count, type, op, 0);
  }

  /** Starts {@link #reduceScatterBlock(Object, Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    return startReduction(REDUCE_SCATTER, sendbuf, recvbuf, count, type, op, 0);
  }

  /** As {@link #iReduceScatterBlock(Object, Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
    return iReduceScatterBlock((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Reduces and scatters equal blocks in place, to the start of {@code buf}. */
  public void reduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
    runReduction(REDUCE_SCATTER, IN_PLACE, buf, count, type, op, 0);
  }

  /** Starts {@link #reduceScatterBlock(Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    return start(REDUCE_SCATTER, NONE, wrap(buf, count, type), unwrapOp(op, type), 0);
  }

  /** As {@link #iReduceScatterBlock(Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatterBlock((Object) buf, count, type, op);
  }

  final void runTransfer(
      CollectiveType kind,
      Object send,
      int sendCount,
      @Nullable Datatype sendType,
      Object receive,
      int receiveCount,
      @Nullable Datatype receiveType,
      int root)
      throws MPIException {
    try {
      CollectiveCalls calls = getCore().collectives();
      turnout.data.Datatype sendLayout = Datatype.unwrap(sendType);
      turnout.data.Datatype receiveLayout = Datatype.unwrap(receiveType);
      calls.run(
          kind,
          send,
          0,
          sendCount,
          sendLayout,
          receive,
          0,
          receiveCount,
          receiveLayout,
          null,
          root);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  final void runReduction(
      CollectiveType kind, Object send, Object receive, int count, Datatype type, Op op, int root)
      throws MPIException {
    try {
      turnout.data.Datatype layout = Datatype.unwrap(type);
      getCore()
          .collectives()
          .run(kind, send, 0, count, layout, receive, 0, count, layout, Op.unwrap(op, type), root);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  final Request startReduction(
      CollectiveType kind, Object send, Object receive, int count, Datatype type, Op op, int root)
      throws MPIException {
    return start(
        kind, wrap(send, count, type), wrap(receive, count, type), unwrapOp(op, type), root);
  }

  final void run(CollectiveType kind, CollectiveArgument send, CollectiveArgument receive, int root)
      throws MPIException {
    run(kind, send, receive, null, root);
  }

  final void run(
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      turnout.data.@Nullable Op op,
      int root)
      throws MPIException {
    try {
      getCore().collectives().run(kind, send, receive, op, root);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  final Request start(
      CollectiveType kind, CollectiveArgument send, CollectiveArgument receive, int root)
      throws MPIException {
    return start(kind, send, receive, null, root);
  }

  final Request start(
      CollectiveType kind,
      CollectiveArgument send,
      CollectiveArgument receive,
      turnout.data.@Nullable Op op,
      int root)
      throws MPIException {
    try {
      return new Request(getCore().collectives().start(kind, send, receive, op, root));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  final CollectiveArgument wrap(Object buffer, int count, Datatype type) throws MPIException {
    return CollectiveArgument.of(buffer, 0, count, unwrapType(type));
  }

  final CollectiveArgument wrap(Object buffer, int[] counts, int[] displacements, Datatype type)
      throws MPIException {
    return CollectiveArgument.ofVarying(buffer, 0, counts, displacements, unwrapType(type));
  }

  private CollectiveArgument wrap(Object buffer, int[] counts, Datatype type) throws MPIException {
    return CollectiveArgument.ofContiguous(buffer, 0, counts, unwrapType(type));
  }

  private CollectiveArgument wrap(
      Object buffer, int[] counts, int[] displacements, Datatype[] types) throws MPIException {
    Datatype[] handles =
        call(() -> Errors.requireNonNull(types, ErrorClass.TYPE, "array of datatypes"));
    turnout.data.Datatype[] layouts = new turnout.data.Datatype[handles.length];
    run(() -> Arrays.setAll(layouts, i -> Datatype.unwrap(handles[i])));
    return CollectiveArgument.ofMixed(buffer, counts, displacements, layouts);
  }

  final turnout.data.Op unwrapOp(Op op, Datatype type) throws MPIException {
    try {
      return Op.unwrap(op, type);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private turnout.data.Datatype unwrapType(Datatype type) throws MPIException {
    try {
      return Datatype.unwrap(type);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private int getLocalCount(int[] counts) throws MPIException {
    try {
      return getCore().collectives().getLocalCount(counts);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private Object inPlaceIfRoot(Object buffer, int root) throws MPIException {
    return isRoot(root) ? IN_PLACE : buffer;
  }

  private CollectiveArgument wrapAtRoot(
      Object buffer, int[] counts, int[] displacements, Datatype type, int root)
      throws MPIException {
    CollectiveArgument argument = wrap(buffer, counts, displacements, type);
    if (!isRoot(root)) {
      throw handleError(
          Errors.of(
              ErrorClass.ARG,
              "Only the root, rank %d, may call the in-place overload with arrays of counts.",
              root));
    }
    return argument;
  }

  private CollectiveArgument requireNonRoot(CollectiveArgument argument, int root)
      throws MPIException {
    if (isRoot(root)) {
      throw handleError(
          Errors.of(
              ErrorClass.ARG,
              "The root, rank %d, must call an overload with arrays of counts.",
              root));
    }
    return argument;
  }

  private boolean isRoot(int root) throws MPIException {
    try {
      return getCore().collectives().isRoot(root);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }
}
