package mpi;

import java.nio.Buffer;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Errors;
import turnout.engine.RmaOperations;
import turnout.engine.RmaOperations.OriginBuffer;
import turnout.engine.RmaOperations.TargetBuffer;
import turnout.engine.Window;

/**
 * Implements the one-sided operations of {@link Win}. Displacements are in the target's
 * displacement unit. An operation is complete, and its buffers are reusable, once its epoch has
 * ended or been flushed.
 */
abstract class WinAccess extends CollectiveHandle {
  final Window core;
  private final RmaOperations operations;

  WinAccess(Window core) {
    this.core = core;
    operations = core.getOperations();
  }

  /** Copies items into a rank's window. */
  public void put(
      Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    transfer(true, origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As {@link #put(Object, int, Datatype, int, long, int, Datatype)}. */
  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** Copies items out of a rank's window. */
  public void get(
      Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    transfer(false, origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As {@link #get(Object, int, Datatype, int, long, int, Datatype)}. */
  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** Combines items into a rank's window by a predefined operation, each element atomically. */
  public void accumulate(
      Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    try {
      OriginBuffer source = toOrigin(origin, orgCount, orgType);
      TargetBuffer target = toTarget(targetRank, targetDisp, targetCount, targetType);
      operations.accumulate(source, null, target, Op.unwrap(op, targetType));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #accumulate(Object, int, Datatype, int, long, int, Datatype, Op)}. */
  public void accumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** Accumulates, and fetches the target's previous value. {@link MPI#NO_OP} ignores the origin. */
  public void getAccumulate(
      Object origin,
      int orgCount,
      Datatype orgType,
      Object resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    run(
        () ->
            operations.accumulate(
                op == MPI.NO_OP
                    ? toOrigin(origin, 0, MPI.BYTE)
                    : toOrigin(origin, orgCount, orgType),
                toOrigin(resultAddr, resultCount, resultType),
                toTarget(targetRank, targetDisp, targetCount, targetType),
                Op.unwrap(op, targetType)));
  }

  /**
   * As {@link #getAccumulate(Object, int, Datatype, Object, int, Datatype, int, long, int,
   * Datatype, Op)}.
   */
  public void getAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        (Object) origin,
        orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** Accumulates one element, and fetches its previous value. */
  public void fetchAndOp(
      Object origin, Object resultAddr, Datatype dataType, int targetRank, long targetDisp, Op op)
      throws MPIException {
    getAccumulate(
        origin, 1, dataType, resultAddr, 1, dataType, targetRank, targetDisp, 1, dataType, op);
  }

  /** As {@link #fetchAndOp(Object, Object, Datatype, int, long, Op)}. */
  public void fetchAndOp(
      Buffer origin, Buffer resultAddr, Datatype dataType, int targetRank, int targetDisp, Op op)
      throws MPIException {
    fetchAndOp((Object) origin, resultAddr, dataType, targetRank, targetDisp, op);
  }

  /** Swaps in the origin element if the target equals the compared one; fetches the old value. */
  public void compareAndSwap(
      Object origin,
      Object compareAddr,
      Object resultAddr,
      Datatype targetType,
      int targetRank,
      long targetDisp)
      throws MPIException {
    run(
        () ->
            operations.compareAndSwap(
                origin, compareAddr, resultAddr, unwrap(targetType), targetRank, targetDisp));
  }

  /** As {@link #compareAndSwap(Object, Object, Object, Datatype, int, long)}. */
  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    compareAndSwap((Object) origin, compareAddr, resultAddr, targetType, targetRank, targetDisp);
  }

  /** Puts. The request completes when the origin may be reused. */
  public Request rPut(
      Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    return createRequest(targetRank);
  }

  /** As {@link #rPut(Object, int, Datatype, int, long, int, Datatype)}. */
  public Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** Gets. The request completes when the items have arrived. */
  public Request rGet(
      Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    return createRequest(targetRank);
  }

  /** As {@link #rGet(Object, int, Datatype, int, long, int, Datatype)}. */
  public Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** Accumulates. The request completes when the origin may be reused. */
  public Request rAccumulate(
      Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
    return createRequest(targetRank);
  }

  /** As {@link #rAccumulate(Object, int, Datatype, int, long, int, Datatype, Op)}. */
  public Request rAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rAccumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** Accumulates and fetches. The request completes when the result has arrived. */
  public Request rGetAccumulate(
      Object origin,
      int orgCount,
      Datatype orgType,
      Object resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        origin,
        orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
    return createRequest(targetRank);
  }

  /**
   * As {@link #rGetAccumulate(Object, int, Datatype, Object, int, Datatype, int, long, int,
   * Datatype, Op)}.
   */
  public Request rGetAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rGetAccumulate(
        (Object) origin,
        orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  @Override
  final Communicator requireCommunicator() throws MPIException {
    run(core::checkOpen);
    return core.getCommunicator();
  }

  @Override
  final MPIException handleError(TurnoutException failure) {
    return Errhandler.of(core.getCommunicator().errorHandler()).handle(failure);
  }

  private void transfer(
      boolean isPut,
      Object buffer,
      int count,
      Datatype type,
      int rank,
      long displacement,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    try {
      operations.transfer(
          isPut, buffer, count, unwrap(type), rank, displacement, targetCount, unwrap(targetType));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private Request createRequest(int rank) throws MPIException {
    return new Request(call(() -> operations.startLocalFlush(rank)));
  }

  private static OriginBuffer toOrigin(Object buffer, int count, Datatype type) {
    return new OriginBuffer(buffer, count, unwrap(type));
  }

  private static TargetBuffer toTarget(int rank, long displacement, int count, Datatype type) {
    return new TargetBuffer(rank, displacement, count, unwrap(type));
  }

  private static turnout.data.Datatype unwrap(Datatype type) {
    return Datatype.unwrap(Errors.requireNonNull(type, ErrorClass.TYPE, "datatype"));
  }
}
