package mpi;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.binding.MpiSession;
import turnout.data.BasicType;
import turnout.engine.Communicator;
import turnout.engine.Engine;
import turnout.engine.ErrorHandler;
import turnout.engine.Errors;
import turnout.engine.SliceTable;
import turnout.transport.Transports;

/** Holds MPI's constants, and the functions that belong to no object. */
public final class MPI {
  static final MpiSession SESSION = new MpiSession();
  private static final SliceTable SLICES = new SliceTable();

  /** All the job's ranks. */
  public static final Intracomm COMM_WORLD = new Intracomm(null);

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm(null);

  // Empty and null handles.
  public static final Group GROUP_EMPTY = new Group(turnout.engine.Group.EMPTY);
  public static final Request REQUEST_NULL = new Request(null);
  public static final Info INFO_NULL = new Info(null);
  public static final Datatype DATATYPE_NULL = new Datatype(null, byte.class, "MPI_DATATYPE_NULL");

  /**
   * How the job was started: {@code command} (the main class or jar), {@code argv}, {@code
   * maxprocs}, {@code soft}, {@code host}, {@code arch}, {@code wdir}, {@code thread_level}, {@code
   * ompi_num_apps}, {@code ompi_first_rank} and {@code ompi_np}.
   */
  public static final Info INFO_ENV = Info.copyOf(null);

  /** A failed call ends the job. The default. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(ErrorHandler.FATAL);

  /** The same as {@link #ERRORS_ARE_FATAL}. */
  public static final Errhandler ERRORS_ABORT = ERRORS_ARE_FATAL;

  /** A failed call throws {@link MPIException}. */
  public static final Errhandler ERRORS_RETURN = new Errhandler(ErrorHandler.RETURN);

  // Datatypes.
  public static final Datatype BYTE = createPredefined(BasicType.BYTE, byte.class);
  public static final Datatype CHAR = createPredefined(BasicType.CHAR, char.class);
  public static final Datatype SHORT = createPredefined(BasicType.SHORT, short.class);
  public static final Datatype BOOLEAN = createPredefined(BasicType.BOOLEAN, boolean.class);
  public static final Datatype INT = createPredefined(BasicType.INT, int.class);
  public static final Datatype LONG = createPredefined(BasicType.LONG, long.class);
  public static final Datatype FLOAT = createPredefined(BasicType.FLOAT, float.class);
  public static final Datatype DOUBLE = createPredefined(BasicType.DOUBLE, double.class);
  public static final Datatype FLOAT_COMPLEX =
      createPredefined(BasicType.FLOAT_COMPLEX, float.class);
  public static final Datatype DOUBLE_COMPLEX =
      createPredefined(BasicType.DOUBLE_COMPLEX, double.class);
  public static final Datatype PACKED = createPredefined(BasicType.PACKED, byte.class);
  public static final Datatype INT2 = createPredefined(BasicType.INT2, byte.class);
  public static final Datatype SHORT_INT = createPredefined(BasicType.SHORT_INT, byte.class);
  public static final Datatype LONG_INT = createPredefined(BasicType.LONG_INT, byte.class);
  public static final Datatype FLOAT_INT = createPredefined(BasicType.FLOAT_INT, byte.class);
  public static final Datatype DOUBLE_INT = createPredefined(BasicType.DOUBLE_INT, byte.class);

  // The records of the pair types.
  public static final Int2 int2 = new Int2();
  public static final ShortInt shortInt = new ShortInt();
  public static final LongInt longInt = new LongInt();
  public static final FloatInt floatInt = new FloatInt();
  public static final DoubleInt doubleInt = new DoubleInt();

  // Reductions.
  public static final Op MAX = new Op(turnout.data.Op.MAX);
  public static final Op MIN = new Op(turnout.data.Op.MIN);
  public static final Op SUM = new Op(turnout.data.Op.SUM);
  public static final Op PROD = new Op(turnout.data.Op.PROD);
  public static final Op LAND = new Op(turnout.data.Op.LAND);
  public static final Op BAND = new Op(turnout.data.Op.BAND);
  public static final Op LOR = new Op(turnout.data.Op.LOR);
  public static final Op BOR = new Op(turnout.data.Op.BOR);
  public static final Op LXOR = new Op(turnout.data.Op.LXOR);
  public static final Op BXOR = new Op(turnout.data.Op.BXOR);
  public static final Op MINLOC = new Op(turnout.data.Op.MINLOC);
  public static final Op MAXLOC = new Op(turnout.data.Op.MAXLOC);
  public static final Op REPLACE = new Op(turnout.data.Op.REPLACE);
  public static final Op NO_OP = new Op(turnout.data.Op.NO_OP);

  // Special ranks and tags.
  public static final int ANY_SOURCE = Communicator.ANY_SOURCE;
  public static final int ANY_TAG = Communicator.ANY_TAG;
  public static final int PROC_NULL = Communicator.PROC_NULL;
  public static final int ROOT = Communicator.ROOT;
  public static final int UNDEFINED = Communicator.UNDEFINED;

  // Results of comparisons.
  public static final int IDENT = 0;
  public static final int CONGRUENT = 1;
  public static final int SIMILAR = 2;
  public static final int UNEQUAL = 3;

  // Levels of thread support.
  public static final int THREAD_SINGLE = 0;
  public static final int THREAD_FUNNELED = 1;
  public static final int THREAD_SERIALIZED = 2;
  public static final int THREAD_MULTIPLE = 3;

  // Topologies.
  public static final int CART = 1;
  public static final int GRAPH = 2;
  public static final int DIST_GRAPH = 3;

  // Predefined attribute keys.
  public static final int KEYVAL_INVALID = -1;
  public static final int TAG_UB = 0;
  public static final int HOST = 1;
  public static final int IO = 2;
  public static final int WTIME_IS_GLOBAL = 3;
  public static final int APPNUM = 4;
  public static final int LASTUSEDCODE = 5;
  public static final int UNIVERSE_SIZE = 6;
  public static final int WIN_BASE = 7;
  public static final int WIN_SIZE = 8;
  public static final int WIN_DISP_UNIT = 9;

  // The version of the standard.
  public static final int VERSION = 3;
  public static final int SUBVERSION = 1;

  // Sizes.
  public static final int BSEND_OVERHEAD = 128;
  public static final int MAX_INFO_KEY = 36;
  public static final int MAX_INFO_VAL = 256;
  public static final int MAX_OBJECT_NAME = 64;
  public static final int MAX_PORT_NAME = 1024;
  public static final int MAX_DATAREP_STRING = 128;

  // Layouts of arrays.
  public static final int ORDER_C = 0;
  public static final int ORDER_FORTRAN = 1;
  public static final int DISTRIBUTE_BLOCK = 0;
  public static final int DISTRIBUTE_CYCLIC = 1;
  public static final int DISTRIBUTE_NONE = 2;
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  // Files.
  public static final int MODE_CREATE = 1;
  public static final int MODE_RDONLY = 2;
  public static final int MODE_WRONLY = 4;
  public static final int MODE_RDWR = 8;
  public static final int MODE_DELETE_ON_CLOSE = 16;
  public static final int MODE_UNIQUE_OPEN = 32;
  public static final int MODE_EXCL = 64;
  public static final int MODE_APPEND = 128;
  public static final int MODE_SEQUENTIAL = 256;
  public static final int DISPLACEMENT_CURRENT = -54278278;
  public static final int SEEK_SET = 600;
  public static final int SEEK_CUR = 602;
  public static final int SEEK_END = 604;

  // Windows.
  public static final int MODE_NOCHECK = 1;
  public static final int MODE_NOPRECEDE = 2;
  public static final int MODE_NOPUT = 4;
  public static final int MODE_NOSTORE = 8;
  public static final int MODE_NOSUCCEED = 16;
  public static final int LOCK_EXCLUSIVE = 1;
  public static final int LOCK_SHARED = 2;

  // Error classes.
  public static final int SUCCESS = 0;
  public static final int ERR_BUFFER = 1;
  public static final int ERR_COUNT = 2;
  public static final int ERR_TYPE = 3;
  public static final int ERR_TAG = 4;
  public static final int ERR_COMM = 5;
  public static final int ERR_RANK = 6;
  public static final int ERR_REQUEST = 7;
  public static final int ERR_ROOT = 8;
  public static final int ERR_GROUP = 9;
  public static final int ERR_OP = 10;
  public static final int ERR_TOPOLOGY = 11;
  public static final int ERR_DIMS = 12;
  public static final int ERR_ARG = 13;
  public static final int ERR_UNKNOWN = 14;
  public static final int ERR_TRUNCATE = 15;
  public static final int ERR_OTHER = 16;
  public static final int ERR_INTERN = 17;
  public static final int ERR_IN_STATUS = 18;
  public static final int ERR_PENDING = 19;
  public static final int ERR_ACCESS = 20;
  public static final int ERR_AMODE = 21;
  public static final int ERR_ASSERT = 22;
  public static final int ERR_BAD_FILE = 23;
  public static final int ERR_BASE = 24;
  public static final int ERR_CONVERSION = 25;
  public static final int ERR_DISP = 26;
  public static final int ERR_DUP_DATAREP = 27;
  public static final int ERR_FILE_EXISTS = 28;
  public static final int ERR_FILE_IN_USE = 29;
  public static final int ERR_FILE = 30;
  public static final int ERR_INFO_KEY = 31;
  public static final int ERR_INFO_NOKEY = 32;
  public static final int ERR_INFO_VALUE = 33;
  public static final int ERR_INFO = 34;
  public static final int ERR_IO = 35;
  public static final int ERR_KEYVAL = 36;
  public static final int ERR_LOCKTYPE = 37;
  public static final int ERR_NAME = 38;
  public static final int ERR_NO_MEM = 39;
  public static final int ERR_NOT_SAME = 40;
  public static final int ERR_NO_SPACE = 41;
  public static final int ERR_NO_SUCH_FILE = 42;
  public static final int ERR_PORT = 43;
  public static final int ERR_QUOTA = 44;
  public static final int ERR_READ_ONLY = 45;
  public static final int ERR_RMA_CONFLICT = 46;
  public static final int ERR_RMA_SYNC = 47;
  public static final int ERR_SERVICE = 48;
  public static final int ERR_SIZE = 49;
  public static final int ERR_SPAWN = 50;
  public static final int ERR_UNSUPPORTED_DATAREP = 51;
  public static final int ERR_UNSUPPORTED_OPERATION = 52;
  public static final int ERR_WIN = 53;
  public static final int ERR_RMA_RANGE = 68;
  public static final int ERR_RMA_ATTACH = 69;
  public static final int ERR_PROC_ABORTED = 74;
  public static final int ERR_LASTCODE = 92;
  public static final int ERR_SYSRESOURCE = -2;

  private static final long EPOCH = System.nanoTime();

  private static volatile byte @Nullable [] attachedBuffer;

  /** Exists only for compatibility: all members are static. */
  public MPI() {}

  /** Joins the job, or creates a single-rank job without a launcher. Returns {@code args}. */
  public static String[] Init(String[] args) throws MPIException {
    InitThread(args, THREAD_SINGLE);
    return args;
  }

  /** As {@link #Init}. Whatever level is required, returns {@link #THREAD_MULTIPLE}. */
  public static int InitThread(String[] args, int required) throws MPIException {
    Engine engine;
    try {
      engine = SESSION.open(MPI.class, args);
    } catch (TurnoutException e) {
      throw new MPIException(e);
    }
    engine.progress().runLocked(() -> engine.buffers().setSliceTable(SLICES));
    engine.world().setErrorHandler(ErrorHandler.FATAL);
    engine.self().setErrorHandler(ErrorHandler.FATAL);
    COMM_WORLD.core = engine.world();
    COMM_SELF.core = engine.self();
    INFO_ENV.putAll(EnvironmentInfo.createEntries(engine.rte(), required));
    return queryThread();
  }

  /** Waits until every rank has called it, and shuts down. Pending sends progress until then. */
  public static void Finalize() throws MPIException {
    try {
      SESSION.close();
    } catch (TurnoutException e) {
      throw new MPIException(e);
    } finally {
      COMM_WORLD.core = null;
      COMM_SELF.core = null;
    }
  }

  /** Whether {@link #Init} has been called. */
  public static boolean isInitialized() throws MPIException {
    return SESSION.isInitialized();
  }

  /** Whether {@link #Finalize} has been called. */
  public static boolean isFinalized() throws MPIException {
    return SESSION.isFinalized();
  }

  /** Always {@link #THREAD_MULTIPLE}. */
  public static int queryThread() throws MPIException {
    getEngine();
    return THREAD_MULTIPLE;
  }

  /** Whether this thread called {@link #Init}. */
  public static boolean isThreadMain() throws MPIException {
    getEngine();
    return SESSION.isMainThread();
  }

  /** The name of this rank's host. */
  public static String getProcessorName() throws MPIException {
    return call(SESSION::getHostName);
  }

  /** Seconds since an arbitrary origin, which differs between ranks. */
  public static double wtime() throws MPIException {
    return (System.nanoTime() - EPOCH) * 1e-9;
  }

  /** The resolution of {@link #wtime}. */
  public static double wtick() throws MPIException {
    return 1e-9;
  }

  /** Lists, loads, unloads and re-ranks this rank's transports; not in Open MPI. */
  public static Transports transports() throws MPIException {
    try {
      return SESSION.getTransports();
    } catch (TurnoutException e) {
      throw new MPIException(e);
    }
  }

  /** Sets the capacity for pending buffered sends to the length of {@code buffer}. */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    byte[] previous = attachedBuffer;
    if (previous != null) {
      throw handleError(
          Errors.of(
              ErrorClass.BUFFER,
              "A buffer of %d bytes is attached already. Detach it first.",
              previous.length));
    }
    run(
        () ->
            SESSION
                .getEngine()
                .bufferedSends()
                .attach(Errors.requireNonNull(buffer, ErrorClass.BUFFER, "buffer").length));
    attachedBuffer = buffer;
  }

  /** Waits until every buffered send is complete, and returns the attached array, if any. */
  public static byte @Nullable [] detachBuffer() throws MPIException {
    run(() -> SESSION.getEngine().bufferedSends().detach());
    byte[] buffer = attachedBuffer;
    attachedBuffer = null;
    return buffer;
  }

  /** The version of the standard that these bindings follow. */
  public static Version getVersion() {
    return new Version(VERSION, SUBVERSION);
  }

  /** This library's name and version. */
  public static String getLibVersion() {
    // In a merged jar or a rank's class loader, the package has no version, or the program's.
    try (InputStream headers = MPI.class.getResourceAsStream("/META-INF/turnout/mpi.MF")) {
      return "Turnout "
          + (headers == null
              ? "unreleased"
              : new Manifest(headers).getMainAttributes().getValue("Bundle-Version"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A hint for profilers, which MPI itself ignores. */
  public static void pControl(int level, Object argument) {}

  /**
   * Allocates a zeroed direct buffer in native byte order. After {@link #Init} it is in shared
   * memory that the host's other ranks can map, which makes it the fastest buffer type.
   */
  public static ByteBuffer newByteBuffer(int capacity) {
    return allocate(capacity, Byte.BYTES);
  }

  /** As {@link #newByteBuffer}, for {@code capacity} chars. */
  public static CharBuffer newCharBuffer(int capacity) {
    return allocate(capacity, Character.BYTES).asCharBuffer();
  }

  /** As {@link #newByteBuffer}, for {@code capacity} shorts. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return allocate(capacity, Short.BYTES).asShortBuffer();
  }

  /** As {@link #newByteBuffer}, for {@code capacity} ints. */
  public static IntBuffer newIntBuffer(int capacity) {
    return allocate(capacity, Integer.BYTES).asIntBuffer();
  }

  /** As {@link #newByteBuffer}, for {@code capacity} longs. */
  public static LongBuffer newLongBuffer(int capacity) {
    return allocate(capacity, Long.BYTES).asLongBuffer();
  }

  /** As {@link #newByteBuffer}, for {@code capacity} floats. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return allocate(capacity, Float.BYTES).asFloatBuffer();
  }

  /** As {@link #newByteBuffer}, for {@code capacity} doubles. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return allocate(capacity, Double.BYTES).asDoubleBuffer();
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static ByteBuffer slice(ByteBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset).order(buf.order());
  }

  /** A view of an array from element {@code offset} on. */
  public static ByteBuffer slice(byte[] buf, int offset) {
    return SLICES.createSlice(ByteBuffer.wrap(buf), offset).order(ByteOrder.nativeOrder());
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static CharBuffer slice(CharBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset);
  }

  /** A view of an array from element {@code offset} on. */
  public static CharBuffer slice(char[] buf, int offset) {
    return SLICES.createSlice(CharBuffer.wrap(buf), offset);
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static ShortBuffer slice(ShortBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset);
  }

  /** A view of an array from element {@code offset} on. */
  public static ShortBuffer slice(short[] buf, int offset) {
    return SLICES.createSlice(ShortBuffer.wrap(buf), offset);
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static IntBuffer slice(IntBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset);
  }

  /** A view of an array from element {@code offset} on. */
  public static IntBuffer slice(int[] buf, int offset) {
    return SLICES.createSlice(IntBuffer.wrap(buf), offset);
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static LongBuffer slice(LongBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset);
  }

  /** A view of an array from element {@code offset} on. */
  public static LongBuffer slice(long[] buf, int offset) {
    return SLICES.createSlice(LongBuffer.wrap(buf), offset);
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static FloatBuffer slice(FloatBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset);
  }

  /** A view of an array from element {@code offset} on. */
  public static FloatBuffer slice(float[] buf, int offset) {
    return SLICES.createSlice(FloatBuffer.wrap(buf), offset);
  }

  /** A view from element {@code offset} on. The position and limit of {@code buf} are unchanged. */
  public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
    return SLICES.createSlice(buf, offset);
  }

  /** A view of an array from element {@code offset} on. */
  public static DoubleBuffer slice(double[] buf, int offset) {
    return SLICES.createSlice(DoubleBuffer.wrap(buf), offset);
  }

  /** The engine, between Init and Finalize. */
  static Engine getEngine() throws MPIException {
    try {
      return SESSION.getEngine();
    } catch (TurnoutException e) {
      throw new MPIException(e);
    }
  }

  /**
   * Handles the failure of a call that has no communicator: fatal, unless the world or self returns
   * errors.
   */
  static MPIException handleError(TurnoutException failure) {
    Engine engine = SESSION.getEngineIfOpen();
    if (engine != null && engine.self().errorHandler() == ErrorHandler.FATAL) {
      engine.handle(engine.world().errorHandler(), failure);
    }
    return new MPIException(failure);
  }

  /** Runs a {@code call} that has no communicator, and passes a failure to {@link #handleError}. */
  static <T extends @Nullable Object> T call(EngineCall<T> call) throws MPIException {
    try {
      return call.run();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  static void run(Runnable call) throws MPIException {
    try {
      call.run();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Runs {@code call}, and rethrows an {@link MPIException} unchecked. */
  static <T> T callUnchecked(EngineCall<T> call) {
    try {
      return call.run();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static Datatype createPredefined(BasicType element, Class<?> base) {
    return new Datatype(element, base, "MPI_" + element.name());
  }

  private static ByteBuffer allocate(int capacity, int elementBytes) {
    long bytes = (long) capacity * elementBytes;
    if (bytes < 0 || bytes > Integer.MAX_VALUE - Long.BYTES) {
      throw new IllegalArgumentException(
          "A buffer cannot have %d bytes. For more than 2 GiB, use a MemorySegment."
              .formatted(bytes));
    }
    Engine engine = SESSION.getEngineIfOpen();
    ByteBuffer buffer =
        engine == null
            ? ByteBuffer.allocateDirect((int) bytes)
            : engine.allocate(bytes).asByteBuffer();
    return buffer.order(ByteOrder.nativeOrder());
  }
}
