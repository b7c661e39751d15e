package mpi;

import static turnout.coll.CollectiveType.EXSCAN;
import static turnout.coll.CollectiveType.SCAN;
import static turnout.engine.CollectiveArgument.IN_PLACE;
import static turnout.engine.CollectiveArgument.NONE;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.engine.Communicator;
import turnout.engine.DistributedGraphs;
import turnout.engine.Errors;
import turnout.engine.Topologies;

/** A communicator of one group. A new one that excludes the caller {@link #isNull}. */
public class Intracomm extends Comm {
  Intracomm(@Nullable Communicator core) {
    super(core);
  }

  /**
   * Splits by {@code colour}, ordered by {@code key} and then by rank. {@link MPI#UNDEFINED} yields
   * a null communicator.
   */
  public Intracomm split(int colour, int key) throws MPIException {
    if (colour < 0 && colour != MPI.UNDEFINED) {
      throw handleError(
          Errors.of(
              ErrorClass.ARG, "The colour is %d; it must be 0 or more, or MPI.UNDEFINED.", colour));
    }
    return call(() -> new Intracomm(getCore().split(colour, key)));
  }

  /** As {@link #split}, by host for {@link #TYPE_SHARED}. {@link MPI#UNDEFINED} is also allowed. */
  public Intracomm splitType(int splitType, int key, Info info) throws MPIException {
    if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
      throw handleError(
          Errors.of(
              ErrorClass.ARG,
              "The split type is %d; it must be Comm.TYPE_SHARED or MPI.UNDEFINED.",
              splitType));
    }
    return splitType == TYPE_SHARED
        ? new Intracomm(call(() -> getCore().splitByHost(key)))
        : split(MPI.UNDEFINED, key);
  }

  /** Creates a communicator of {@code group}. Collective. */
  public Intracomm create(Group group) throws MPIException {
    return call(() -> new Intracomm(getCore().create(Group.unwrap(group))));
  }

  /** As {@link #create}, but only the members call. The tag distinguishes concurrent calls. */
  public Intracomm createGroup(Group group, int tag) throws MPIException {
    return call(() -> new Intracomm(getCore().createAmong(Group.unwrap(group), tag)));
  }

  /**
   * Creates a grid of the lowest ranks; {@link #isNull} for the others. With {@code reorder}, they
   * may be renumbered so that neighbours are close.
   */
  public CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    return call(
        () ->
            new CartComm(
                Topologies.create(getCore(), Topologies.createGrid(dims, periods), reorder)));
  }

  /**
   * Creates a graph of the lowest ranks, in which {@code index[v]} counts the edges of the ranks up
   * to {@code v}.
   */
  public GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
    return call(
        () ->
            new GraphComm(
                Topologies.create(getCore(), Topologies.createGraph(index, edges), reorder)));
  }

  /**
   * Creates a distributed graph to which any rank adds any edges: {@code degrees[i]} of the
   * destinations for {@code sources[i]}. Reordering keeps heavy edges within hosts.
   */
  public GraphComm createDistGraph(
      int[] sources,
      int[] degrees,
      int[] destinations,
      int @Nullable [] weights,
      Info info,
      boolean reorder)
      throws MPIException {
    return new GraphComm(
        call(
            () ->
                DistributedGraphs.createGeneral(
                    getCore(), sources, degrees, destinations, weights, reorder)));
  }

  /** As the overload with weights, for an unweighted graph. */
  public GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
      throws MPIException {
    return createDistGraph(sources, degrees, destinations, null, info, reorder);
  }

  /** Creates a distributed graph in which each rank lists its incoming and outgoing edges. */
  public GraphComm createDistGraphAdjacent(
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destWeights,
      Info info,
      boolean reorder)
      throws MPIException {
    return new GraphComm(
        call(
            () ->
                DistributedGraphs.createAdjacent(
                    getCore(), sources, sourceWeights, destinations, destWeights, reorder)));
  }

  /** As the overload with weights, for an unweighted graph. */
  public GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
    return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
  }

  /** Inclusive prefix reduction over the ranks up to and including this one. */
  public void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    runReduction(SCAN, sendbuf, recvbuf, count, type, op, 0);
  }

  /** Starts {@link #scan(Object, Object, int, Datatype, Op)}. */
  public Request iScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return startReduction(SCAN, sendbuf, recvbuf, count, type, op, 0);
  }

  /** As {@link #iScan(Object, Object, int, Datatype, Op)}. */
  public Request iScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iScan((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Scans in place. */
  public void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
    runReduction(SCAN, IN_PLACE, buf, count, type, op, 0);
  }

  /** Starts {@link #scan(Object, int, Datatype, Op)}. */
  public Request iScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    return start(SCAN, NONE, wrap(buf, count, type), unwrapOp(op, type), 0);
  }

  /** As {@link #iScan(Object, int, Datatype, Op)}. */
  public Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iScan((Object) buf, count, type, op);
  }

  /** Exclusive prefix reduction over the ranks below this one. */
  public void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    runReduction(EXSCAN, sendbuf, getExScanBuffer(recvbuf), count, type, op, 0);
  }

  /** Starts {@link #exScan(Object, Object, int, Datatype, Op)}. */
  public Request iExScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return startReduction(EXSCAN, sendbuf, getExScanBuffer(recvbuf), count, type, op, 0);
  }

  /** As {@link #iExScan(Object, Object, int, Datatype, Op)}. */
  public Request iExScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iExScan((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Scans exclusively, in place. */
  public void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    runReduction(EXSCAN, IN_PLACE, buf, count, type, op, 0);
  }

  /** Starts {@link #exScan(Object, int, Datatype, Op)}. */
  public Request iExScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    return start(EXSCAN, NONE, wrap(buf, count, type), unwrapOp(op, type), 0);
  }

  /** As {@link #iExScan(Object, int, Datatype, Op)}. */
  public Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iExScan((Object) buf, count, type, op);
  }

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return (Intracomm) super.iDup();
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return (Intracomm) super.dupWithInfo(info);
  }

  @Override
  public Intracomm clone() {
    return (Intracomm) super.clone();
  }

  @Override
  Intracomm wrapDuplicate(Communicator duplicate) {
    return new Intracomm(duplicate);
  }

  /** Rank 0 receives nothing, and so needs no buffer. */
  private Object getExScanBuffer(Object recvbuf) throws MPIException {
    return recvbuf == null && getRank() == 0 ? IN_PLACE : recvbuf;
  }
}
