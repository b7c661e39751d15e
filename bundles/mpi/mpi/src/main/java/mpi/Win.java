package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.ErrorHandler;
import turnout.engine.Errors;
import turnout.engine.Window;

/**
 * A window: memory that a communicator's ranks expose for one-sided access. A target need not call
 * MPI for such access to progress. Creating and freeing a window are collective. Sizes and
 * displacement units are in elements of the accompanying buffer, which is fastest if it is from one
 * of the {@code MPI.new...Buffer} methods, such as {@link MPI#newByteBuffer}. Errors are fatal
 * unless {@link #setErrhandler} changes that.
 */
public final class Win extends WinAccess implements Freeable {
  /** No window. */
  public static final int WIN_NULL = 0;

  /** Allocates memory that other ranks access by put and get. */
  public static final int FLAVOR_PRIVATE = 0;

  /** Allocates memory that the other ranks, all on this host, can also load and store. */
  public static final int FLAVOR_SHARED = 1;

  private static final Keyvals KEYS = new Keyvals();
  private static final String NO_LOCKS = "no_locks";

  /** A window on the first {@code size} elements of an array, buffer or segment. */
  public Win(Object base, long size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(open(comm, parent -> Window.create(parent, base, size, dispUnit)), info);
  }

  /** As {@link #Win(Object, long, int, Info, Comm)}. */
  public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
    this((Object) base, size, dispUnit, info, comm);
  }

  /**
   * Allocates a window of {@code size} of the base's elements. If {@code base} is large enough, it
   * is the window's memory; {@link #getBuffer} returns the memory either way.
   */
  public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor)
      throws MPIException {
    this(
        open(comm, parent -> Window.allocate(parent, base, size, dispUnit, isShared(flavor))),
        info);
  }

  /** A window with no memory until some is {@linkplain #attach(Object, long) attached}. */
  public Win(Info info, Comm comm) throws MPIException {
    this(open(comm, Window::createDynamic), info);
  }

  private Win(Window core, Info info) {
    super(core);
    this.info.merge(info);
    core.getCommunicator().setErrorHandler(ErrorHandler.FATAL);
    applyNoLocks();
  }

  /** This rank's memory in a window on a direct buffer, in that buffer's byte order. */
  public ByteBuffer getBuffer() throws MPIException {
    return call(() -> asBuffer(core.getMemory()).order(core.getByteOrder()));
  }

  /** A rank's memory in a window of {@link #FLAVOR_SHARED}, usable until the window is freed. */
  public ByteBuffer sharedQuery(int rank) throws MPIException {
    return call(() -> asBuffer(core.getSharedMemory(rank)).order(core.getByteOrder(rank)));
  }

  /** Attaches memory to a dynamic window. The first region is at displacement 0. */
  public void attach(Object base, long size) throws MPIException {
    run(() -> core.attach(base, size));
  }

  /** As {@link #attach(Object, long)}. */
  public void attach(Buffer base, int size) throws MPIException {
    attach((Object) base, size);
  }

  /** Detaches memory from a dynamic window. */
  public void detach(Object base) throws MPIException {
    run(() -> core.detach(base));
  }

  /** As {@link #detach(Object)}. */
  public void detach(Buffer base) throws MPIException {
    detach((Object) base);
  }

  /** The displacement, in bytes, at which other ranks access memory that this one has attached. */
  public long getDisplacement(Object base) throws MPIException {
    return call(() -> core.getDisplacement(base));
  }

  /** Completes every rank's operations, and opens an epoch unless {@link MPI#MODE_NOSUCCEED}. */
  public void fence(int assertion) throws MPIException {
    try {
      core.getEpochs().fence(hasAssertion(assertion, MPI.MODE_NOSUCCEED));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Starts an exposure epoch for {@code group}, until {@link #waitFor} or {@link #test}. */
  public void post(Group group, int assertion) throws MPIException {
    run(() -> core.getEpochs().post(Group.unwrap(group)));
  }

  /** Waits until {@code group} has posted, and starts an access epoch until {@link #complete}. */
  public void start(Group group, int assertion) throws MPIException {
    run(() -> core.getEpochs().start(Group.unwrap(group)));
  }

  /** Completes the operations since {@link #start}. */
  public void complete() throws MPIException {
    run(core.getEpochs()::complete);
  }

  /** Ends the exposure epoch, once every rank of its group has called {@link #complete}. */
  public void waitFor() throws MPIException {
    call(() -> core.getEpochs().endExposure(true));
  }

  /** As {@link #waitFor}, or false if that would wait. */
  public boolean test() throws MPIException {
    return call(() -> core.getEpochs().endExposure(false));
  }

  /** Waits for a rank's lock, {@link MPI#LOCK_SHARED} or {@link MPI#LOCK_EXCLUSIVE}. */
  public void lock(int lockType, int rank, int assertion) throws MPIException {
    run(
        () ->
            core.getEpochs()
                .lock(rank, isExclusive(lockType), hasAssertion(assertion, MPI.MODE_NOCHECK)));
  }

  /** Completes the operations on a rank, and releases its lock. */
  public void unlock(int rank) throws MPIException {
    run(() -> core.getEpochs().unlock(rank));
  }

  /** Acquires a shared lock on every rank. Not collective. */
  public void lockAll(int assertion) throws MPIException {
    run(() -> core.getEpochs().lockAll(hasAssertion(assertion, MPI.MODE_NOCHECK)));
  }

  /** Completes all operations, and undoes {@link #lockAll}. */
  public void unlockAll() throws MPIException {
    run(core.getEpochs()::unlockAll);
  }

  /** Waits until the operations on a rank have taken effect there. */
  public void flush(int rank) throws MPIException {
    flush(rank, false);
  }

  /** Waits until the buffers of the operations on a rank are filled or reusable. */
  public void flushLocal(int rank) throws MPIException {
    flush(rank, true);
  }

  /** As {@link #flush(int)}, for every rank. */
  public void flushAll() throws MPIException {
    run(() -> core.getEpochs().flushAll(false));
  }

  /** As {@link #flushLocal}, for every rank. */
  public void flushLocalAll() throws MPIException {
    run(() -> core.getEpochs().flushAll(true));
  }

  /** Orders the caller's loads and stores against other ranks' operations. */
  public void sync() throws MPIException {
    run(core.getEpochs()::sync);
  }

  /** The name, which for a new window is empty. */
  public String getName() throws MPIException {
    return call(core::getAttributes).getName();
  }

  /** Names the window, on this rank. */
  public void setName(String name) throws MPIException {
    run(() -> core.getAttributes().setName(name));
  }

  /** Adds hints. Only {@code no_locks} has an effect: if true, locking fails. */
  @Override
  public void setInfo(Info info) throws MPIException {
    super.setInfo(info);
    applyNoLocks();
  }

  /** A new key for windows' attributes. */
  public static int createKeyval() throws MPIException {
    return KEYS.create();
  }

  /** Frees a key. Attributes that are stored under it remain accessible until deleted. */
  public static void freeKeyval(int keyval) throws MPIException {
    KEYS.free(keyval);
  }

  /** Stores an attribute. */
  public void setAttr(int keyval, Object value) throws MPIException {
    run(() -> core.getAttributes().set(KEYS.check(keyval, core.getAttributes()), value));
  }

  /**
   * An attribute, or null. {@link MPI#WIN_BASE} is an address, as a Long. {@link MPI#WIN_SIZE} and
   * {@link MPI#WIN_DISP_UNIT} are bytes, as an Integer if they fit one.
   */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    run(core::checkOpen);
    return switch (keyval) {
      case MPI.WIN_BASE -> core.getMemory().address();
      case MPI.WIN_SIZE -> boxSize(core.size());
      case MPI.WIN_DISP_UNIT -> boxSize(core.getUnit());
      default ->
          call(core::getAttributes).get(call(() -> KEYS.check(keyval, core.getAttributes())));
    };
  }

  /** Removes an attribute. */
  public void deleteAttr(int keyval) throws MPIException {
    run(() -> core.getAttributes().delete(KEYS.check(keyval, core.getAttributes())));
  }

  /** Completes every rank's operations, and frees the window. Collective. */
  @Override
  public void free() throws MPIException {
    run(core::close);
  }

  /** Parses the hint as Open MPI does, and stores it as "true" or "false". */
  private void applyNoLocks() {
    String value = info.toMap().getOrDefault(NO_LOCKS, "false").strip();
    boolean noLocks = value.matches("(?i)true|yes|0*[1-9].*");
    info.putAll(Map.of(NO_LOCKS, Boolean.toString(noLocks)));
    core.setNoLocks(noLocks);
  }

  private void flush(int rank, boolean isLocal) throws MPIException {
    try {
      core.getEpochs().flush(rank, isLocal);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private static Window open(Comm comm, Function<Communicator, Window> opener) throws MPIException {
    return MPI.call(() -> Errors.requireNonNull(comm, ErrorClass.COMM, "communicator"))
        .call(() -> opener.apply(comm.getCore()));
  }

  private static boolean hasAssertion(int assertion, int mode) {
    if ((assertion & -(MPI.MODE_NOSUCCEED << 1)) != 0) {
      throw Errors.of(
          ErrorClass.ASSERT,
          "The assertion is %d; it must be 0 or a bitwise OR of MPI.MODE_NO* constants.",
          assertion);
    }
    return (assertion & mode) != 0;
  }

  private static boolean isShared(int flavor) {
    if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
      throw Errors.of(
          ErrorClass.ARG, "The flavor is %d; it must be FLAVOR_PRIVATE or FLAVOR_SHARED.", flavor);
    }
    return flavor == FLAVOR_SHARED;
  }

  private static boolean isExclusive(int lockType) {
    if (lockType != MPI.LOCK_SHARED && lockType != MPI.LOCK_EXCLUSIVE) {
      throw Errors.of(
          ErrorClass.LOCKTYPE,
          "The lock type is %d; it must be MPI.LOCK_SHARED or MPI.LOCK_EXCLUSIVE.",
          lockType);
    }
    return lockType == MPI.LOCK_EXCLUSIVE;
  }

  private static Object boxSize(long bytes) {
    return bytes == (int) bytes ? (Object) (int) bytes : (Object) bytes;
  }

  private static ByteBuffer asBuffer(MemorySegment memory) {
    if (!memory.isNative() || memory.byteSize() > Integer.MAX_VALUE - Long.BYTES) {
      throw Errors.of(
          ErrorClass.WIN,
          "Only direct memory under 2 GiB can be a ByteBuffer. Use the window's own base instead.");
    }
    return memory.asByteBuffer();
  }
}
