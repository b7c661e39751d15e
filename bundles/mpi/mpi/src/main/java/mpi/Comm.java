package mpi;

import org.jspecify.annotations.Nullable;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Engine;

/** A communicator: one or two groups of ranks, with a private message context. */
public class Comm extends CommNeighbors implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks on one host. */
  public static final int TYPE_SHARED = 0;

  private static final Keyvals KEYS = new Keyvals();

  private @Nullable Request request;

  Comm(@Nullable Communicator core) {
    super(core);
  }

  /** The caller's rank. */
  public int getRank() throws MPIException {
    return requireCommunicator().rank();
  }

  /** The number of ranks in the caller's group. */
  public int getSize() throws MPIException {
    return requireCommunicator().size();
  }

  public boolean isInter() throws MPIException {
    return requireCommunicator().isInter();
  }

  /** Whether the caller is not a member, or has freed the communicator. */
  public boolean isNull() {
    return core == null;
  }

  /** {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int compare(Comm comm1, Comm comm2) throws MPIException {
    return comm1.requireCommunicator().compare(comm2.requireCommunicator()).ordinal();
  }

  /** Duplicates the group, topology, attributes and hints, with a new message context. */
  public Comm dup() throws MPIException {
    return dupWithInfo(info);
  }

  /** As {@link #dup}, with other hints. */
  public Comm dupWithInfo(Info info) throws MPIException {
    Comm copy = wrapDuplicate(call(() -> getCore().duplicate()));
    copy.info.merge(info);
    return copy;
  }

  /** Starts a {@link #dup}. The result may be used once its {@link #getRequest} is complete. */
  public Comm iDup() throws MPIException {
    Communicator.Pending pending = call(() -> getCore().startDuplicate());
    Comm copy = wrapDuplicate(pending.communicator());
    copy.info.merge(info);
    copy.request = new Request(pending.request());
    return copy;
  }

  /** The request of the {@link #iDup} that made this, or null. */
  public @Nullable Request getRequest() {
    return request;
  }

  /** As {@link #dup}, with an unchecked exception. */
  @Override
  public Comm clone() {
    return MPI.callUnchecked(this::dup);
  }

  /** Connects {@code localComm} to a remote group, whose leader is addressed in this one. */
  public Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return new Intercomm(
        localComm.call(() -> localComm.getCore().connect(localLeader, core, remoteLeader, tag)));
  }

  @Override
  public void free() throws MPIException {
    run(() -> getCore().close());
    core = null;
  }

  /** Waits for every rank to call it, and frees the communicator. */
  public void disconnect() throws MPIException {
    barrier();
    free();
  }

  /** Aborts the job, with {@code errorcode} as its exit status. */
  public void abort(int errorcode) throws MPIException {
    Engine engine = MPI.getEngine();
    throw new MPIException(engine.abort(errorcode, "The program called abort(" + errorcode + ")."));
  }

  /** The name, which for a new communicator is empty. */
  public String getName() throws MPIException {
    return requireCommunicator().attributes().getName();
  }

  /** Names the communicator, on this rank. */
  public void setName(String name) throws MPIException {
    run(() -> getCore().attributes().setName(name));
  }

  /** A new key for communicators' attributes. */
  public static int createKeyval() throws MPIException {
    return KEYS.create();
  }

  /** Frees a key. Attributes that are stored under it remain accessible until deleted. */
  public static void freeKeyval(int keyval) throws MPIException {
    KEYS.free(keyval);
  }

  /** Stores an attribute. */
  public void setAttr(int keyval, Object value) throws MPIException {
    run(() -> getCore().attributes().set(KEYS.check(keyval, getCore().attributes()), value));
  }

  /** An attribute, or null. The key may be a predefined one, such as {@link MPI#TAG_UB}. */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    try {
      Engine engine = getCore().engine();
      return switch (keyval) {
        case MPI.TAG_UB -> engine.pml().maxTag();
        case MPI.HOST -> MPI.PROC_NULL;
        case MPI.IO -> MPI.ANY_SOURCE;
        case MPI.WTIME_IS_GLOBAL -> false;
        case MPI.APPNUM -> engine.rte().appNumber();
        case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
        case MPI.UNIVERSE_SIZE -> engine.rte().universeSize();
        default -> getCore().attributes().get(KEYS.check(keyval, getCore().attributes()));
      };
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Removes an attribute. */
  public void deleteAttr(int keyval) throws MPIException {
    run(() -> getCore().attributes().delete(KEYS.check(keyval, getCore().attributes())));
  }

  /** Computes {@code inOutBuf = inBuf op inOutBuf} on this rank. */
  public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    try {
      MPI.getEngine()
          .local()
          .reduce(inBuf, inOutBuf, count, Datatype.unwrap(type), Op.unwrap(op, type));
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
  }

  /** Wraps {@code duplicate} in an instance of this class. */
  Comm wrapDuplicate(Communicator duplicate) {
    return new Comm(duplicate);
  }
}
