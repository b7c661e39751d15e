package mpi;

import turnout.ErrorClass;
import turnout.engine.Errors;

/** Describes the message that a receive or a probe matched. */
public final class Status {
  static final turnout.engine.Status.Factory<Status> FACTORY =
      new turnout.engine.Status.Factory<>() {
        @Override
        public Status of(int source, int tag, long bytes) {
          return new Status(source, tag, bytes);
        }
      };

  private final int source;
  private final int tag;
  private long bytes;
  private boolean cancelled;
  private int index;

  /** An empty status. */
  public Status() {
    this(turnout.engine.Status.EMPTY);
  }

  Status(turnout.engine.Status core) {
    this(core.source(), core.tag(), core.bytes());
    cancelled = core.cancelled();
  }

  Status(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
  }

  /** The sender's rank. */
  public int getSource() {
    return source;
  }

  /** The message's tag. */
  public int getTag() {
    return tag;
  }

  /** Always {@link MPI#SUCCESS}, since a failed operation throws. */
  public int getError() {
    return MPI.SUCCESS;
  }

  /** The request's index in its array, after a wait or test for any or some. */
  public int getIndex() {
    return index;
  }

  /** The number of items received; {@link MPI#UNDEFINED} if it is fractional or exceeds an int. */
  public int getCount(Datatype datatype) throws MPIException {
    return toIntOrUndefined(Datatype.getLayout(datatype).countIn(bytes));
  }

  /** The number of basic elements received, or {@link MPI#UNDEFINED}. */
  public int getElements(Datatype datatype) throws MPIException {
    return toIntOrUndefined(Datatype.getLayout(datatype).elementsIn(bytes));
  }

  /** As {@link #getElements}, for counts that may exceed an int. */
  public Count getElementsX(Datatype datatype) throws MPIException {
    long elements = Datatype.getLayout(datatype).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Sets the number of basic elements. */
  public void setElements(Datatype datatype, int count) throws MPIException {
    setElementsX(datatype, new Count(count));
  }

  /** As {@link #setElements}, for counts that may exceed an int. */
  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    if (count.getCount() < 0) {
      throw MPI.handleError(
          Errors.of(ErrorClass.COUNT, "The count is %d; it must be 0 or more.", count.getCount()));
    }
    bytes = Datatype.getLayout(datatype).bytesOf(count.getCount());
  }

  public boolean isCancelled() throws MPIException {
    return cancelled;
  }

  /** Sets the result of {@link #isCancelled}. */
  public void setCancelled(boolean flag) throws MPIException {
    cancelled = flag;
  }

  Status setIndex(int index) {
    this.index = index;
    return this;
  }

  private static int toIntOrUndefined(long count) {
    return count < 0 || count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
  }
}
