package mpi;

import turnout.engine.ObjectMessages;

/** Describes the message that a receive or a probe matched. */
public final class Status implements Freeable {
  static final turnout.engine.Status.Factory<Status> FACTORY =
      new turnout.engine.Status.Factory<>() {
        @Override
        public Status of(int source, int tag, long bytes) {
          return new Status(source, tag, bytes);
        }
      };

  /** The sender's rank. */
  public int source;

  /** The message's tag. */
  public int tag;

  /** The request's index in its array, after a wait or test of several. */
  public int index;

  /** The number of items received, as {@link #Get_count}; after a probe, of elements. */
  public int count;

  /** The number of elements received or probed. */
  public int numEls;

  /** The message size in bytes, or for objects their count. */
  private final long bytes;

  private boolean cancelled;

  /** An empty status. */
  public Status() {
    this(turnout.engine.Status.EMPTY);
  }

  Status(turnout.engine.Status core) {
    this(core.source(), core.tag(), core.bytes());
    cancelled = core.cancelled();
  }

  private Status(int source, int tag, long bytes) {
    this.source = source >= 0 ? source : RankConstants.fromEngine(source);
    this.tag = RankConstants.convertTag(tag);
    this.bytes = bytes;
  }

  /** The status of a probe. */
  static Status of(turnout.engine.Message message) {
    turnout.engine.Status found = message.status();
    long objects = ObjectMessages.countObjects(message);
    Status status = new Status(found.source(), found.tag(), objects < 0 ? found.bytes() : objects);
    status.count =
        toIntOrUndefined(objects < 0 ? found.bytes() >> message.elementShift() : objects);
    status.numEls = status.count;
    return status;
  }

  /** The number of items received, or {@link MPI#UNDEFINED} if it is fractional. */
  public int Get_count(Datatype datatype) {
    return toIntOrUndefined(Datatype.getLayout(datatype).countIn(bytes));
  }

  /** The number of elements received. */
  public int Get_elements(Datatype datatype) {
    return toIntOrUndefined(Datatype.getLayout(datatype).elementsIn(bytes));
  }

  public boolean Test_cancelled() {
    return cancelled;
  }

  /** Does nothing: the garbage collector frees it. */
  @Override
  public void free() {}

  /** Sets the count, in items of a receive's type. */
  Status setCounts(Datatype type) {
    turnout.data.Datatype layout = Datatype.getLayout(type);
    count =
        toIntOrUndefined(
            layout.size() == 1L << type.shift ? bytes >> type.shift : layout.countIn(bytes));
    numEls = toIntOrUndefined(bytes >> type.shift);
    return this;
  }

  Status setIndex(int index) {
    this.index = index;
    return this;
  }

  private static int toIntOrUndefined(long count) {
    return count < 0 || count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
  }
}
