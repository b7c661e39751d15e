import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * Benchmarks a Java MPI library through the API of Open MPI's Java bindings; mpi_benchmark.c has
 * the same cases. Usage: MpiBenchmark DIRECTORY, as {@link BenchmarkTimer} describes. Buffers come
 * from MPI.newByteBuffer; in CASE-direct from ByteBuffer.allocateDirect; in CASE-array they are
 * heap arrays.
 */
public final class MpiBenchmark extends BenchmarkTimer {
  private static final int WINDOW = 64;
  private static final int TRIPS = 1000;

  private final Intracomm world = MPI.COMM_WORLD;

  private MpiBenchmark() throws MPIException {
    super(MPI.COMM_WORLD.getRank(), MPI.COMM_WORLD.getSize());
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    new MpiBenchmark().serveRequests(args[0]);
    MPI.Finalize();
  }

  @Override
  Case createCase(String name, int n, boolean isTouched) throws MPIException {
    IntFunction<ByteBuffer> allocator =
        name.endsWith("-array")
            ? ByteBuffer::allocate
            : name.endsWith("-direct") ? ByteBuffer::allocateDirect : MPI::newByteBuffer;
    return switch (name) {
      case "pingpong", "pingpong-direct", "pingpong-array" ->
          isTouched
              ? createTouchedPingPong(n, allocator.apply(n), allocator.apply(n))
              : createPingPong(n, allocator.apply(n), allocator.apply(n));
      case "stream" -> createStream(n, isTouched);
      case "posted" -> createPosted(n);
      case "strided", "blocks", "indexed", "structs" -> createColumnCase(name, n, isTouched);
      case "ssend" -> createSsend(n);
      case "threads" -> createThreads(n);
      case "ring", "ring-array" -> createRing(n, allocator.apply(n), allocator.apply(n), isTouched);
      case "barrier" -> new Case(1, i -> world.barrier());
      case "bcast", "bcast-array" -> createBcast(n, allocator.apply(n), isTouched);
      case "allreduce" -> createAllreduce(n, isTouched);
      case "allreduce-array" -> createArrayAllreduce(n / 8, isTouched);
      case "alltoall", "alltoall-array" ->
          createAlltoall(n, allocator.apply(n * size), allocator.apply(n * size), isTouched);
      case "userop" -> new MiscBenchmarks().createUserOp(n, isTouched);
      case "flags" -> new MiscBenchmarks().createFlags(n, isTouched);
      case "minloc" -> new MiscBenchmarks().createMinLoc(n, isTouched);
      case "waitany" -> new MiscBenchmarks().createWaitAny(n);
      case "probe" -> new MiscBenchmarks().createProbe(n);
      default -> Collectives.createCase(name, n, isTouched);
    };
  }

  private Case createPingPong(int n, ByteBuffer out, ByteBuffer in) {
    Object sent = toArgument(out);
    Object received = toArgument(in);
    return new Case(
        2,
        i -> {
          if (rank == 0) {
            if (n > 0) out.put(0, (byte) i).put(n - 1, (byte) i);
            world.send(sent, n, MPI.BYTE, 1, 0);
            world.recv(received, n, MPI.BYTE, 1, 0);
          } else if (rank == 1) {
            world.recv(received, n, MPI.BYTE, 0, 0);
            world.send(received, n, MPI.BYTE, 0, 0);
          } else return;
          check(n == 0 || (in.get(0) == (byte) i && in.get(n - 1) == (byte) i));
        });
  }

  private Case createTouchedPingPong(int n, ByteBuffer out, ByteBuffer in) {
    Object sent = toArgument(out);
    Object received = toArgument(in);
    return new Case(
        2,
        i -> {
          for (int from = 0; from < 2; from++) {
            if (rank == from) {
              writeLines(out, 0, n, i);
              world.send(sent, n, MPI.BYTE, 1 - from, 0);
            } else if (rank == 1 - from) {
              world.recv(received, n, MPI.BYTE, from, 0);
              checkLines(in, 0, n, i);
            }
          }
        });
  }

  /** With touched data, each pending send has its own buffer. */
  private Case createStream(int n, boolean isTouched) {
    ByteBuffer[] out = createSlices(isTouched ? WINDOW : 1, n);
    ByteBuffer[] in = createSlices(WINDOW, n);
    ByteBuffer last = out[out.length - 1];
    Request[] requests = new Request[WINDOW];
    return new Case(
        WINDOW,
        i -> {
          if (rank == 0) {
            last.put(n - 1, (byte) i);
            for (int w = 0; w < WINDOW; w++) {
              if (isTouched) writeLines(out[w], 0, n, i);
              requests[w] = world.iSend(isTouched ? out[w] : last, n, MPI.BYTE, 1, 0);
            }
            Request.waitAll(requests);
            world.recv(in[0], 0, MPI.BYTE, 1, 1);
          } else if (rank == 1) {
            for (int w = 0; w < WINDOW; w++) requests[w] = world.iRecv(in[w], n, MPI.BYTE, 0, 0);
            Request.waitAll(requests);
            if (isTouched) for (ByteBuffer buffer : in) checkLines(buffer, 0, n, i);
            check(in[WINDOW - 1].get(n - 1) == (byte) i);
            world.send(last, 0, MPI.BYTE, 0, 1);
          }
        });
  }

  private Case createPosted(int n) {
    ByteBuffer out = allocateShared(1);
    ByteBuffer[] in = createSlices(n, 1);
    Request[] requests = new Request[n];
    return new Case(
        n,
        i -> {
          if (rank == 1)
            for (int t = 0; t < n; t++) requests[t] = world.iRecv(in[t], 1, MPI.BYTE, 0, t);
          world.barrier();
          if (rank == 0)
            for (int t = n - 1; t >= 0; t--)
              world.send(out.put(0, (byte) (i + t)), 1, MPI.BYTE, 1, t);
          if (rank == 1) {
            Request.waitAll(requests);
            check(in[n - 1].get(0) == (byte) (i + n - 1));
          }
        });
  }

  private Case createSsend(int n) {
    ByteBuffer data = allocateShared(n);
    return new Case(
        2,
        i -> {
          if (rank > 1) return;
          if (rank == 0) world.sSend(data.put(0, (byte) i), n, MPI.BYTE, 1, 0);
          world.recv(data, n, MPI.BYTE, 1 - rank, 0);
          if (rank == 1) world.sSend(data, n, MPI.BYTE, 0, 0);
          check(data.get(0) == (byte) i);
        });
  }

  /** The column has a double at displs[k], in each of n cache lines. */
  private Case createColumnCase(String name, int n, boolean isTouched) throws MPIException {
    int[] ones = new int[n];
    int[] displs = new int[n];
    Arrays.fill(ones, 1);
    Arrays.setAll(displs, k -> 8 * k + (name.equals("indexed") ? (n - 1 - k) * 3 % 7 : 0));
    Datatype column =
        switch (name) {
          case "indexed" -> Datatype.createIndexed(ones, displs, MPI.DOUBLE);
          case "structs" -> createStructType(n);
          default -> Datatype.createVector(n, name.equals("blocks") ? 3 : 1, 8, MPI.DOUBLE);
        };
    column.commit();
    ByteBuffer out = allocateShared(n * CACHE_LINE_BYTES);
    ByteBuffer in = allocateShared(n * CACHE_LINE_BYTES);
    return isTouched
        ? createTouchedStrided(column, displs, out, in)
        : createStrided(column, displs[n - 1] * Double.BYTES, out, in);
  }

  private static Datatype createStructType(int n) throws MPIException {
    Datatype[] types = {MPI.DOUBLE, MPI.INT, MPI.FLOAT};
    Datatype struct = Datatype.createStruct(new int[] {1, 1, 1}, new int[] {0, 12, 20}, types);
    return Datatype.createContiguous(n, Datatype.createResized(struct, 0, 64));
  }

  private Case createTouchedStrided(Datatype column, int[] displs, ByteBuffer out, ByteBuffer in) {
    return new Case(
        2,
        i -> {
          for (int from = 0; from < 2; from++) {
            if (rank == from) {
              for (int index : displs) out.putDouble(index * Double.BYTES, i);
              world.send(out, 1, column, 1 - from, 0);
            } else if (rank == 1 - from) {
              world.recv(in, 1, column, from, 0);
              for (int index : displs) check(in.getDouble(index * Double.BYTES) == i);
            }
          }
        });
  }

  /** {@code last} is the byte offset of the column's last double. */
  private Case createStrided(Datatype column, int last, ByteBuffer out, ByteBuffer in) {
    return new Case(
        2,
        i -> {
          if (rank == 0) {
            world.send(out.putDouble(last, i), 1, column, 1, 0);
            world.recv(in, 1, column, 1, 0);
          } else if (rank == 1) {
            world.recv(in, 1, column, 0, 0);
            world.send(in, 1, column, 0, 0);
          } else return;
          check(in.getDouble(last) == i);
        });
  }

  /** Runs n concurrent ping-pongs, each with its own thread and tag. */
  private Case createThreads(int n) {
    ByteBuffer[] buffers = createSlices(n, 64);
    return new Case(
        2 * TRIPS * n,
        _ -> {
          List<Callable<Void>> tasks = new ArrayList<>();
          for (int t = 0; t < n; t++) {
            int tag = t;
            tasks.add(() -> runPingPong(buffers[tag], tag));
          }
          try (ExecutorService threads = Executors.newFixedThreadPool(n)) {
            for (Future<Void> task : threads.invokeAll(tasks)) task.get();
          }
        });
  }

  private Void runPingPong(ByteBuffer buffer, int tag) throws MPIException {
    for (int sequence = 0; sequence < 2 * TRIPS && rank < 2; sequence++) {
      if (sequence % 2 == rank) world.send(buffer.putLong(0, sequence), 8, MPI.BYTE, 1 - rank, tag);
      else world.recv(buffer, 8, MPI.BYTE, 1 - rank, tag);
      check(buffer.getLong(0) == sequence);
    }
    return null;
  }

  private Case createRing(int n, ByteBuffer out, ByteBuffer in, boolean isTouched) {
    Object sent = toArgument(out);
    Object received = toArgument(in);
    return new Case(
        1,
        i -> {
          if (isTouched) writeLines(out, 0, n, i);
          out.put(n - 1, (byte) i);
          world.sendRecv(
              sent,
              n,
              MPI.BYTE,
              (rank + 1) % size,
              0,
              received,
              n,
              MPI.BYTE,
              (rank + size - 1) % size,
              0);
          if (isTouched) checkLines(in, 0, n, i);
          check(in.get(n - 1) == (byte) i);
        });
  }

  private Case createBcast(int n, ByteBuffer data, boolean isTouched) {
    Object shared = toArgument(data);
    return new Case(
        1,
        i -> {
          int root = i % size;
          if (isTouched && rank == root) writeLines(data, 0, n, i);
          if (rank == root) data.put(n - 1, (byte) i);
          world.bcast(shared, n, MPI.BYTE, root);
          if (isTouched && rank != root) checkLines(data, 0, n, i);
          check(data.get(n - 1) == (byte) i);
        });
  }

  private Case createAllreduce(int n, boolean isTouched) {
    ByteBuffer out = allocateShared(n);
    ByteBuffer in = allocateShared(n);
    int count = n / 8;
    return new Case(
        1,
        i -> {
          if (isTouched)
            for (int k = 0; k < count; k += CACHE_LINE_DOUBLES) out.putDouble(k * 8, i);
          world.allReduce(out.putDouble(count * 8 - 8, i), in, count, MPI.DOUBLE, MPI.SUM);
          if (isTouched)
            for (int k = 0; k < count; k += CACHE_LINE_DOUBLES)
              check(in.getDouble(k * 8) == (double) i * size);
          check(in.getDouble(count * 8 - 8) == (double) i * size);
        });
  }

  private Case createArrayAllreduce(int count, boolean isTouched) {
    double[] out = new double[count];
    double[] in = new double[count];
    return new Case(
        1,
        i -> {
          out[count - 1] = i;
          if (isTouched) for (int k = 0; k < count; k += CACHE_LINE_DOUBLES) out[k] = i;
          world.allReduce(out, in, count, MPI.DOUBLE, MPI.SUM);
          if (isTouched)
            for (int k = 0; k < count; k += CACHE_LINE_DOUBLES) check(in[k] == (double) i * size);
          check(in[count - 1] == (double) i * size);
        });
  }

  private Case createAlltoall(int n, ByteBuffer out, ByteBuffer in, boolean isTouched) {
    Object sent = toArgument(out);
    Object received = toArgument(in);
    return new Case(
        1,
        i -> {
          for (int r = 1; r <= size; r++) out.put(r * n - 1, (byte) i);
          if (isTouched) for (int r = 0; r < size; r++) writeLines(out, r * n, n, i);
          world.allToAll(sent, n, MPI.BYTE, received, n, MPI.BYTE);
          if (isTouched) for (int r = 0; r < size; r++) checkLines(in, r * n, n, i);
          check(in.get(size * n - 1) == (byte) i);
        });
  }

  @Override
  void barrier() throws MPIException {
    world.barrier();
  }

  @Override
  double reduceMax(double value) throws MPIException {
    double[] values = {value};
    world.allReduce(values, 1, MPI.DOUBLE, MPI.MAX);
    return values[0];
  }

  private static ByteBuffer allocateShared(int bytes) {
    return MPI.newByteBuffer(bytes);
  }

  private static void writeLines(ByteBuffer buffer, int offset, int bytes, int value) {
    for (int k = offset; k < offset + bytes; k += CACHE_LINE_BYTES) buffer.put(k, (byte) value);
  }

  private static void checkLines(ByteBuffer buffer, int offset, int bytes, int expected) {
    for (int k = offset; k < offset + bytes; k += CACHE_LINE_BYTES)
      check(buffer.get(k) == (byte) expected);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Heap buffers are never slices here.
  private static Object toArgument(ByteBuffer buffer) {
    return buffer.isDirect() ? buffer : buffer.array();
  }

  private static ByteBuffer[] createSlices(int count, int bytes) {
    ByteBuffer whole = allocateShared(count * bytes);
    ByteBuffer[] slices = new ByteBuffer[count];
    Arrays.setAll(slices, s -> whole.slice(s * bytes, bytes));
    return slices;
  }
}
