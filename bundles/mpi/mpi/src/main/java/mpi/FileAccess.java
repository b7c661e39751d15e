package mpi;

import static turnout.engine.ParallelFile.Position.EXPLICIT;
import static turnout.engine.ParallelFile.Position.INDIVIDUAL;
import static turnout.engine.ParallelFile.Position.ORDERED;
import static turnout.engine.ParallelFile.Position.SHARED;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Errors;
import turnout.engine.ParallelFile;
import turnout.engine.ParallelFile.Access;
import turnout.engine.ParallelFile.Position;

/**
 * Implements the reads and writes of {@link File}. Offsets are in units of the view's etype. A
 * status holds the amount transferred, which is less than requested only at the end of the file.
 */
abstract class FileAccess extends CollectiveHandle {
  final ParallelFile core;

  FileAccess(ParallelFile core) {
    this.core = core;
  }

  /** Reads at the individual file pointer. */
  public Status read(Object buf, int count, Datatype type) throws MPIException {
    return runIndependent(createRead(INDIVIDUAL, 0, buf, count, type));
  }

  /** Starts {@link #read}. */
  public Request iRead(Object buf, int count, Datatype type) throws MPIException {
    return start(createRead(INDIVIDUAL, 0, buf, count, type));
  }

  /** As {@link #iRead(Object, int, Datatype)}. */
  public Request iRead(Buffer buf, int count, Datatype type) throws MPIException {
    return iRead((Object) buf, count, type);
  }

  /** Reads at the individual file pointer. Collective. */
  public Status readAll(Object buf, int count, Datatype type) throws MPIException {
    return runCollective(createRead(INDIVIDUAL, 0, buf, count, type));
  }

  /** Starts {@link #readAll}. */
  public Request iReadAll(Object buf, int count, Datatype type) throws MPIException {
    return start(createRead(INDIVIDUAL, 0, buf, count, type));
  }

  /** As {@link #iReadAll(Object, int, Datatype)}. */
  public Request iReadAll(Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAll((Object) buf, count, type);
  }

  /** Begins {@link #readAll}. */
  public void readAllBegin(Object buf, int count, Datatype type) throws MPIException {
    begin(createRead(INDIVIDUAL, 0, buf, count, type));
  }

  /** Completes the split collective that {@link #readAllBegin} began. */
  public Status readAllEnd(Object buf) throws MPIException {
    return end(false, INDIVIDUAL);
  }

  /** Reads at an offset. */
  public Status readAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return runIndependent(createRead(EXPLICIT, offset, buf, count, type));
  }

  /** Starts {@link #readAt}. */
  public Request iReadAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return start(createRead(EXPLICIT, offset, buf, count, type));
  }

  /** As {@link #iReadAt(long, Object, int, Datatype)}. */
  public Request iReadAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAt(offset, (Object) buf, count, type);
  }

  /** Reads at an offset. Collective. */
  public Status readAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return runCollective(createRead(EXPLICIT, offset, buf, count, type));
  }

  /** Starts {@link #readAtAll}. */
  public Request iReadAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return start(createRead(EXPLICIT, offset, buf, count, type));
  }

  /** As {@link #iReadAtAll(long, Object, int, Datatype)}. */
  public Request iReadAtAll(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAtAll(offset, (Object) buf, count, type);
  }

  /** Begins {@link #readAtAll}. */
  public void readAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    begin(createRead(EXPLICIT, offset, buf, count, type));
  }

  /** Completes the split collective that {@link #readAtAllBegin} began. */
  public Status readAtAllEnd(Object buf) throws MPIException {
    return end(false, EXPLICIT);
  }

  /** Reads at the shared pointer. */
  public Status readShared(Object buf, int count, Datatype type) throws MPIException {
    return runIndependent(createRead(SHARED, 0, buf, count, type));
  }

  /** Starts {@link #readShared}. */
  public Request iReadShared(Object buf, int count, Datatype type) throws MPIException {
    return start(createRead(SHARED, 0, buf, count, type));
  }

  /** As {@link #iReadShared(Object, int, Datatype)}. */
  public Request iReadShared(Buffer buf, int count, Datatype type) throws MPIException {
    return iReadShared((Object) buf, count, type);
  }

  /** Reads at the shared pointer, in rank order. Collective. */
  public Status readOrdered(Object buf, int count, Datatype type) throws MPIException {
    return runCollective(createRead(ORDERED, 0, buf, count, type));
  }

  /** Begins {@link #readOrdered}. */
  public void readOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    begin(createRead(ORDERED, 0, buf, count, type));
  }

  /** Completes the split collective that {@link #readOrderedBegin} began. */
  public Status readOrderedEnd(Object buf) throws MPIException {
    return end(false, ORDERED);
  }

  /** Writes at the individual file pointer. */
  public Status write(Object buf, int count, Datatype type) throws MPIException {
    return runIndependent(createWrite(INDIVIDUAL, 0, buf, count, type));
  }

  /** Starts {@link #write}. */
  public Request iWrite(Object buf, int count, Datatype type) throws MPIException {
    return start(createWrite(INDIVIDUAL, 0, buf, count, type));
  }

  /** As {@link #iWrite(Object, int, Datatype)}. */
  public Request iWrite(Buffer buf, int count, Datatype type) throws MPIException {
    return iWrite((Object) buf, count, type);
  }

  /** Writes at the individual file pointer. Collective. */
  public Status writeAll(Object buf, int count, Datatype type) throws MPIException {
    return runCollective(createWrite(INDIVIDUAL, 0, buf, count, type));
  }

  /** Starts {@link #writeAll}. */
  public Request iWriteAll(Object buf, int count, Datatype type) throws MPIException {
    return start(createWrite(INDIVIDUAL, 0, buf, count, type));
  }

  /** As {@link #iWriteAll(Object, int, Datatype)}. */
  public Request iWriteAll(Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteAll((Object) buf, count, type);
  }

  /** Begins {@link #writeAll}. */
  public void writeAllBegin(Object buf, int count, Datatype type) throws MPIException {
    begin(createWrite(INDIVIDUAL, 0, buf, count, type));
  }

  /** Completes the split collective that {@link #writeAllBegin} began. */
  public Status writeAllEnd(Object buf) throws MPIException {
    return end(true, INDIVIDUAL);
  }

  /** Writes at an offset. */
  public Status writeAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return runIndependent(createWrite(EXPLICIT, offset, buf, count, type));
  }

  /** Starts {@link #writeAt}. */
  public Request iWriteAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return start(createWrite(EXPLICIT, offset, buf, count, type));
  }

  /** As {@link #iWriteAt(long, Object, int, Datatype)}. */
  public Request iWriteAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteAt(offset, (Object) buf, count, type);
  }

  /** Writes at an offset. Collective. */
  public Status writeAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return runCollective(createWrite(EXPLICIT, offset, buf, count, type));
  }

  /** Starts {@link #writeAtAll}. */
  public Request iWriteAtAll(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    return start(createWrite(EXPLICIT, offset, buf, count, type));
  }

  /** As {@link #iWriteAtAll(long, Object, int, Datatype)}. */
  public Request iWriteAtAll(long offset, Buffer buf, int count, Datatype type)
      throws MPIException {
    return iWriteAtAll(offset, (Object) buf, count, type);
  }

  /** Begins {@link #writeAtAll}. */
  public void writeAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    begin(createWrite(EXPLICIT, offset, buf, count, type));
  }

  /** Completes the split collective that {@link #writeAtAllBegin} began. */
  public Status writeAtAllEnd(Object buf) throws MPIException {
    return end(true, EXPLICIT);
  }

  /** Writes at the shared pointer. */
  public Status writeShared(Object buf, int count, Datatype type) throws MPIException {
    return runIndependent(createWrite(SHARED, 0, buf, count, type));
  }

  /** Starts {@link #writeShared}. */
  public Request iWriteShared(Object buf, int count, Datatype type) throws MPIException {
    return start(createWrite(SHARED, 0, buf, count, type));
  }

  /** As {@link #iWriteShared(Object, int, Datatype)}. */
  public Request iWriteShared(Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteShared((Object) buf, count, type);
  }

  /** Writes at the shared pointer, in rank order. Collective. */
  public Status writeOrdered(Object buf, int count, Datatype type) throws MPIException {
    return runCollective(createWrite(ORDERED, 0, buf, count, type));
  }

  /** Begins {@link #writeOrdered}. */
  public void writeOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    begin(createWrite(ORDERED, 0, buf, count, type));
  }

  /** Completes the split collective that {@link #writeOrderedBegin} began. */
  public Status writeOrderedEnd(Object buf) throws MPIException {
    return end(true, ORDERED);
  }

  @Override
  final Communicator requireCommunicator() throws MPIException {
    return call(core::getCommunicator);
  }

  @Override
  final MPIException handleError(TurnoutException failure) {
    return Errhandler.of(core.getCommunicator().errorHandler()).handle(failure);
  }

  /** Checks first that the file is open, as {@link #run} does. */
  @Override
  final <T extends @Nullable Object> T call(EngineCall<T> call) throws MPIException {
    super.run(core::checkOpen);
    return super.call(call);
  }

  @Override
  final void run(Runnable call) throws MPIException {
    super.run(core::checkOpen);
    super.run(call);
  }

  final turnout.data.Datatype unwrap(Datatype type) throws MPIException {
    return call(() -> Datatype.unwrap(Errors.requireNonNull(type, ErrorClass.TYPE, "datatype")));
  }

  private Access createRead(Position position, long offset, Object buffer, int count, Datatype type)
      throws MPIException {
    return new Access(false, position, offset, buffer, count, unwrap(type));
  }

  private Access createWrite(
      Position position, long offset, Object buffer, int count, Datatype type) throws MPIException {
    return new Access(true, position, offset, buffer, count, unwrap(type));
  }

  private Status runIndependent(Access access) throws MPIException {
    return new Status(call(() -> core.run(access)));
  }

  private Status runCollective(Access access) throws MPIException {
    return new Status(call(() -> core.runCollective(access)));
  }

  private Request start(Access access) throws MPIException {
    return new Request(call(() -> core.start(access)));
  }

  private void begin(Access access) throws MPIException {
    run(() -> core.beginSplit(access));
  }

  private Status end(boolean isWrite, Position position) throws MPIException {
    return new Status(call(() -> core.endSplit(isWrite, position)));
  }
}
