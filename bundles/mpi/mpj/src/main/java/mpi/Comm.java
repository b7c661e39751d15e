package mpi;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.ErrorHandler;
import turnout.engine.Errors;
import turnout.engine.LocalOperations;
import turnout.engine.ObjectArraySlice;
import turnout.topo.Cartesian;
import turnout.topo.Topology;

/** A communicator: one or two groups of ranks, with a private message context. */
public class Comm extends CommMessages implements Cloneable {
  /** The caller's group, as {@link #Group}; {@link MPI#GROUP_NULL} if there is none. */
  public Group group = Group.NULL;

  /** The engine's communicator of a predefined one, which stays readable after Finalize. */
  private @Nullable Communicator predefinedCore;

  /** The group of a communicator that was created without this rank. */
  @Nullable Group nonMemberGroup;

  Comm(@Nullable Communicator core) {
    super(core);
    if (core != null) {
      group = new Group(core.group());
    }
  }

  /** Initializes a predefined communicator. */
  final void bind(Communicator communicator) {
    core = communicator;
    predefinedCore = communicator;
    group = new Group(communicator.group());
  }

  /** The caller's rank, or {@link MPI#UNDEFINED} in a null communicator. */
  public int Rank() {
    return isAbsent() ? MPI.UNDEFINED : getReadableCore().rank();
  }

  /** The number of ranks in the caller's group. */
  public int Size() {
    return nonMemberGroup != null ? nonMemberGroup.Size() : getReadableCore().size();
  }

  /** The caller's group. */
  public Group Group() {
    if (nonMemberGroup != null) {
      return nonMemberGroup;
    }
    Communicator _ = getReadableCore();
    return group;
  }

  /** Whether this is an intercommunicator. */
  public boolean Test_inter() {
    return getReadableCore().isInter();
  }

  /** {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
  public int Topo_test() {
    Topology topology = getReadableCore().topology();
    return topology == null ? MPI.UNDEFINED : topology instanceof Cartesian ? MPI.CART : MPI.GRAPH;
  }

  /** Whether the caller is not a member, or has freed the communicator. */
  public boolean Is_null() {
    return core == null;
  }

  /** {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int Compare(Comm comm1, Comm comm2) {
    return MPI.toConstant(comm1.getReadableCore().compare(comm2.getReadableCore()));
  }

  /** Duplicates the group, topology and attributes, with a new message context. */
  @Override
  public Object clone() {
    return wrapDuplicate(call(() -> getCore().duplicate()));
  }

  /** Connects {@code localComm} to a remote group, whose leader is addressed in this one. */
  public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
    int coreTag = localComm.call(() -> RankConstants.convertSendTag(tag));
    return new Intercomm(
        localComm.call(
            () -> localComm.getCore().connect(localLeader, core, remoteLeader, coreTag)));
  }

  /** Frees the communicator, unless it is null or predefined. */
  public void Free() {
    if (core != null && this != MPI.COMM_WORLD && this != MPI.COMM_SELF) {
      try {
        if (MPI.Initialized()) {
          core.close();
        }
      } catch (TurnoutException e) {
        throw handleError(e);
      }
      core = null;
    }
  }

  /** Aborts the job, with {@code errorcode} as its exit status. */
  public void Abort(int errorcode) {
    throw new MPIException(
        MPI.getEngine().abort(errorcode, "The program called Abort(" + errorcode + ")."));
  }

  /** Sets the error handler. New communicators inherit it. */
  public void Errhandler_set(Errhandler errhandler) {
    requireCore().setErrorHandler(errhandler.core);
  }

  public Errhandler Errorhandler_get() {
    return requireCore().errorHandler() == ErrorHandler.FATAL
        ? MPI.ERRORS_ARE_FATAL
        : MPI.ERRORS_RETURN;
  }

  /** Stores an attribute, under a key of the program's choice. */
  public void Attr_put(int keyval, int value) {
    requireCore().attributes().set(keyval, value);
  }

  /**
   * An attribute, or null. The key may be {@link MPI#TAG_UB}, {@link MPI#HOST} or {@link MPI#IO}.
   */
  public @Nullable Object Attr_get(int keyval) {
    return switch (keyval) {
      case MPI.TAG_UB -> requireCore().engine().pml().maxTag();
      case MPI.HOST -> MPI.PROC_NULL;
      case MPI.IO -> MPI.ANY_SOURCE;
      default -> requireCore().attributes().get(keyval);
    };
  }

  /** Removes an attribute. */
  public void Attr_delete(int keyval) {
    requireCore().attributes().delete(keyval);
  }

  /** The packed size of {@code incount} items, in bytes. It is unknown for objects. */
  public int Pack_size(int incount, Datatype datatype) {
    if (Datatype.isObjectType(datatype)) {
      throw handleError(
          Errors.of(
              ErrorClass.TYPE,
              "The packed size of objects is known only once they are packed. Use the Pack that"
                  + " returns an array."));
    }
    return call(() -> LocalOperations.getPackedSize(incount, Datatype.unwrap(datatype)));
  }

  /** Packs items into a new array. */
  public byte[] Pack(Object inbuf, int offset, int incount, Datatype datatype) {
    if (Datatype.isObjectType(datatype)) {
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      byte[] objects = call(() -> new ObjectArraySlice(inbuf, offset, incount, layout).serialize());
      return ByteBuffer.allocate(Integer.BYTES + objects.length)
          .putInt(objects.length)
          .put(objects)
          .array();
    }
    // The buffer is checked first, so that a wrong count allocates nothing.
    checkArguments(inbuf, offset, incount, datatype, MPI.PROC_NULL, 0, false);
    byte[] packed = new byte[Pack_size(incount, datatype)];
    Pack(inbuf, offset, incount, datatype, packed, 0);
    return packed;
  }

  /** Packs items into {@code outbuf} at {@code position}, and returns the next position. */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position) {
    if (Datatype.isObjectType(datatype)) {
      byte[] packed = Pack(inbuf, offset, incount, datatype);
      return Pack(packed, 0, packed.length, MPI.BYTE, outbuf, position);
    }
    LocalOperations local = requireCore().engine().local();
    return call(
        () -> local.pack(inbuf, offset, incount, Datatype.unwrap(datatype), outbuf, position));
  }

  /** Unpacks items from {@code inbuf} at {@code position}, and returns the next position. */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype) {
    turnout.data.Datatype layout = Datatype.unwrap(datatype);
    if (!Datatype.isObjectType(datatype)) {
      LocalOperations local = requireCore().engine().local();
      return call(() -> local.unpack(inbuf, position, outbuf, offset, outcount, layout));
    }
    byte[] length = new byte[Integer.BYTES];
    int from = Unpack(inbuf, position, length, 0, length.length, MPI.BYTE);
    int bytes = Math.clamp(ByteBuffer.wrap(length).getInt(), 0, inbuf.length - from);
    call(
        () ->
            new ObjectArraySlice(outbuf, offset, outcount, layout).deserialize(inbuf, from, bytes));
    return from + bytes;
  }

  /** Packs items as a section at {@code position}, and returns the next position. */
  public int Pack(
      Object inbuf,
      int offset,
      int incount,
      Datatype datatype,
      mpjbuf.Buffer outbuf,
      int position) {
    return call(() -> PackedBuffers.pack(this, inbuf, offset, incount, datatype, outbuf, position));
  }

  /**
   * Unpacks at most {@code outcount} items from the next section of a received or committed buffer,
   * and returns {@code position} advanced past them.
   */
  public int Unpack(
      mpjbuf.Buffer inbuf,
      int position,
      Object outbuf,
      int offset,
      int outcount,
      Datatype datatype) {
    return call(
        () -> PackedBuffers.unpack(this, inbuf, position, outbuf, offset, outcount, datatype));
  }

  /** Wraps {@code duplicate} in an instance of this class. */
  Comm wrapDuplicate(Communicator duplicate) {
    return new Comm(duplicate);
  }

  final Communicator requireCore() {
    try {
      return getCore();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #requireCore}, for queries that also work after Finalize. */
  private Communicator getReadableCore() {
    return predefinedCore != null ? predefinedCore : requireCore();
  }

  private boolean isAbsent() {
    return core == null && predefinedCore == null && MPI.SESSION.isInitialized();
  }
}
