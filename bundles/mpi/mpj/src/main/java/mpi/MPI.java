package mpi;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;
import mpjdev.Constants;
import mpjdev.MPJDev;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.binding.MpiSession;
import turnout.data.BasicType;
import turnout.engine.ComparisonResult;
import turnout.engine.Engine;
import turnout.engine.ErrorHandler;
import turnout.engine.Errors;
import turnout.transport.Transports;

/** Holds MPI's constants, and the functions that belong to no object. */
public final class MPI {
  static final MpiSession SESSION = MpiSession.createRestartable();

  /** All the job's ranks. */
  public static final Intracomm COMM_WORLD = new Intracomm(null);

  /** This rank alone. */
  public static final Comm COMM_SELF = new Intracomm(null);

  // Empty and null handles.
  public static final Comm COMM_NULL = new Comm(null);
  public static final Group GROUP_EMPTY = new Group(turnout.engine.Group.EMPTY);
  public static final Group GROUP_NULL = Group.NULL;

  public static final Status EMPTY_STATUS = new Status();
  public static final Datatype NULL = new Datatype(null, void.class);
  public static final Request REQUEST_NULL = new Request(null, NULL);

  /** A failed call ends the job. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(ErrorHandler.FATAL);

  /** A failed call throws {@link MPIException}. The default. */
  public static final Errhandler ERRORS_RETURN = new Errhandler(ErrorHandler.RETURN);

  /** The serializable elements of any array of objects. A receive replaces them. */
  public static final Datatype OBJECT = new Datatype(turnout.data.Datatype.BYTE, Object.class);

  // Primitives.
  public static final Datatype BYTE = createPredefined(BasicType.BYTE, byte.class);
  public static final Datatype CHAR = createPredefined(BasicType.CHAR, char.class);
  public static final Datatype SHORT = createPredefined(BasicType.SHORT, short.class);
  public static final Datatype BOOLEAN = createPredefined(BasicType.BOOLEAN, boolean.class);
  public static final Datatype INT = createPredefined(BasicType.INT, int.class);
  public static final Datatype LONG = createPredefined(BasicType.LONG, long.class);
  public static final Datatype FLOAT = createPredefined(BasicType.FLOAT, float.class);
  public static final Datatype DOUBLE = createPredefined(BasicType.DOUBLE, double.class);
  public static final Datatype PACKED = createPredefined(BasicType.PACKED, byte.class);

  // A value and then an index, for MINLOC and MAXLOC.
  public static final Datatype SHORT2 = createPredefined(BasicType.SHORT2, short.class);
  public static final Datatype INT2 = createPredefined(BasicType.INT2, int.class);
  public static final Datatype LONG2 = createPredefined(BasicType.LONG2, long.class);
  public static final Datatype FLOAT2 = createPredefined(BasicType.FLOAT2, float.class);
  public static final Datatype DOUBLE2 = createPredefined(BasicType.DOUBLE2, double.class);

  // Markers of a struct's bounds.
  public static final Datatype LB = new Datatype(turnout.data.Datatype.LB, void.class);
  public static final Datatype UB = new Datatype(turnout.data.Datatype.UB, void.class);

  // Reductions.
  public static final Op MAX = new Op(turnout.data.Op.MAX, Constants.MAX_CODE);
  public static final Op MIN = new Op(turnout.data.Op.MIN, Constants.MIN_CODE);
  public static final Op SUM = new Op(turnout.data.Op.SUM, Constants.SUM_CODE);
  public static final Op PROD = new Op(turnout.data.Op.PROD, Constants.PROD_CODE);
  public static final Op LAND = new Op(turnout.data.Op.LAND, Constants.LAND_CODE);
  public static final Op BAND = new Op(turnout.data.Op.BAND, Constants.BAND_CODE);
  public static final Op LOR = new Op(turnout.data.Op.LOR, Constants.LOR_CODE);
  public static final Op BOR = new Op(turnout.data.Op.BOR, Constants.BOR_CODE);
  public static final Op LXOR = new Op(turnout.data.Op.LXOR, Constants.LXOR_CODE);
  public static final Op BXOR = new Op(turnout.data.Op.BXOR, Constants.BXOR_CODE);
  public static final Op MINLOC = new Op(turnout.data.Op.MINLOC, Constants.MINLOC_CODE);
  public static final Op MAXLOC = new Op(turnout.data.Op.MAXLOC, Constants.MAXLOC_CODE);

  // Special ranks and tags.
  public static final int ANY_SOURCE = -2;
  public static final int ANY_TAG = -2;
  public static final int PROC_NULL = -3;
  public static final int UNDEFINED = -1;

  // Results of comparisons.
  public static final int IDENT = 0;
  public static final int SIMILAR = 1;
  public static final int UNEQUAL = 2;
  public static final int CONGRUENT = 3;

  // Levels of thread support.
  public static final int THREAD_SINGLE = 1;
  public static final int THREAD_FUNNELED = 2;
  public static final int THREAD_SERIALIZED = 3;
  public static final int THREAD_MULTIPLE = 4;

  // Topologies.
  public static final int GRAPH = 1;
  public static final int CART = 2;

  // Predefined attribute keys, outside the range that programs usually choose.
  public static final int TAG_UB = 32767;
  public static final int HOST = 32768;
  public static final int IO = 32769;

  /** The bytes to reserve for each buffered message, beyond its size. */
  public static final int BSEND_OVERHEAD = 128;

  /** The bytes to add to the capacity of an {@link mpjbuf.Buffer} that is sent. */
  public static final int SEND_OVERHEAD = MPJDev.getSendOverhead();

  /** The bytes to add to the capacity of an {@link mpjbuf.Buffer} that is received. */
  public static final int RECV_OVERHEAD = MPJDev.getRecvOverhead();

  /** The processors that this rank may use. */
  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** The count of launcher arguments before the user's: the rank, the size and a device. */
  private static final int LAUNCHER_ARGUMENTS = 3;

  private static final long EPOCH = System.nanoTime();

  private MPI() {}

  /**
   * Joins the job, or creates a single-rank job without a launcher. Returns the user's arguments.
   * It may be called again after {@link #Finalize}.
   */
  public static String[] Init(String[] args) {
    try {
      Engine engine = SESSION.open(MPI.class, args);
      engine.world().allowNegativeTags();
      engine.self().allowNegativeTags();
      COMM_WORLD.bind(engine.world());
      COMM_SELF.bind(engine.self());
    } catch (TurnoutException e) {
      throw handleError(e);
    }
    return getUserArguments(args);
  }

  /** Does nothing, since any thread may always call. Returns the user's arguments. */
  public static String[] initThread(int required, int argc, String[] args) {
    return getUserArguments(args);
  }

  /**
   * Waits until every rank has called it. Pending sends progress until then. A rank that returns
   * from {@code main} or calls {@code System.exit(0)} finalizes implicitly.
   */
  public static void Finalize() {
    try {
      SESSION.close();
    } catch (TurnoutException e) {
      throw new MPIException(e);
    } finally {
      COMM_WORLD.core = null;
      COMM_SELF.core = null;
    }
  }

  /** Whether {@link #Init} has been called, and {@link #Finalize} has not. */
  public static boolean Initialized() {
    return SESSION.getEngineIfOpen() != null;
  }

  /** Always {@link #THREAD_MULTIPLE}. */
  public static int queryThread() {
    return THREAD_MULTIPLE;
  }

  /** Whether this thread called {@link #Init}. */
  public static boolean isMainThread() {
    return SESSION.isMainThread();
  }

  /** The name of this rank's host. */
  public static String Get_processor_name() {
    return call(() -> SESSION.getRte().hostName(SESSION.getRte().rank()));
  }

  /** Seconds since an arbitrary origin, which differs between ranks. */
  public static double Wtime() {
    return (System.nanoTime() - EPOCH) * 1e-9;
  }

  /** The resolution of {@link #Wtime}. */
  public static double Wtick() {
    return 1e-9;
  }

  /** Lists, loads, unloads and re-ranks this rank's transports; not in MPJ Express. */
  public static Transports transports() {
    return call(SESSION::getTransports);
  }

  /** Sets the capacity for pending buffered sends to that of {@code buffer}. */
  public static void Buffer_attach(ByteBuffer buffer) {
    attachCapacity(
        call(() -> Errors.requireNonNull(buffer, ErrorClass.BUFFER, "buffer").capacity()));
  }

  /** As {@link #Buffer_attach(ByteBuffer)}. */
  public static void Buffer_attach(byte[] buffer) {
    Buffer_attach(ByteBuffer.wrap(buffer));
  }

  /** As {@link #Buffer_attach(ByteBuffer)}. */
  public static void Buffer_attach(mpjbuf.Buffer buffer) {
    attachCapacity(
        call(() -> Errors.requireNonNull(buffer, ErrorClass.BUFFER, "buffer").getCapacity()));
  }

  /** Waits until every buffered send is complete, and resets their capacity to 0. */
  public static void Buffer_detach() {
    try {
      getEngine().bufferedSends().detach();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Sets the error handler of {@link #COMM_WORLD} and of calls without a communicator. */
  public static void Errorhandler_set(Errhandler errhandler) {
    COMM_WORLD.Errhandler_set(errhandler);
  }

  /** The world's error handler. */
  public static Errhandler Errorhandler_get() {
    return COMM_WORLD.Errorhandler_get();
  }

  /** The engine, between Init and Finalize. */
  static Engine getEngine() {
    try {
      return SESSION.getEngine();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Handles the failure of a call that has no communicator, as the world would. */
  static MPIException handleError(TurnoutException failure) {
    Engine engine = SESSION.getEngineIfOpen();
    return new MPIException(engine == null ? failure : engine.world().handle(failure));
  }

  /** Runs a {@code call} that has no communicator, and passes a failure to {@link #handleError}. */
  static <T extends @Nullable Object> T call(Supplier<T> call) {
    try {
      return call.get();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  static int toConstant(ComparisonResult result) {
    return switch (result) {
      case IDENTICAL -> IDENT;
      case CONGRUENT -> CONGRUENT;
      case SIMILAR -> SIMILAR;
      case UNEQUAL -> UNEQUAL;
    };
  }

  private static void attachCapacity(int byteCount) {
    try {
      getEngine().bufferedSends().attach(byteCount);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private static Datatype createPredefined(BasicType element, Class<?> base) {
    return new Datatype(turnout.data.Datatype.of(element), base);
  }

  private static String[] getUserArguments(String @Nullable [] args) {
    if (args == null) {
      return new String[0];
    }
    boolean launched =
        args.length >= LAUNCHER_ARGUMENTS && Set.of("smpdev", "niodev").contains(args[2]);
    return launched ? Arrays.copyOfRange(args, LAUNCHER_ARGUMENTS, args.length) : args;
  }
}
