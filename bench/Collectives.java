import static mpi.MPI.DOUBLE;
import static mpi.MPI.SUM;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Creates MpiBenchmark's cases for the remaining collectives and for one-sided operations. */
final class Collectives {
  private Collectives() {}

  static BenchmarkTimer.Case createCase(String variant, int bytes, boolean isTouched)
      throws MPIException {
    Intracomm world = MPI.COMM_WORLD;
    String name = variant.replace("-array", "");
    CollectiveCase x =
        new CollectiveCase(
            world.getRank(),
            world.getSize(),
            bytes,
            isTouched,
            n -> name.equals(variant) ? MPI.newByteBuffer(n * Double.BYTES) : new double[n]);
    return switch (name) {
      case "put", "get" -> createPutOrGet(name.equals("put"), x);
      case "accumulate", "getaccumulate" -> createAccumulate(name.equals("getaccumulate"), x);
      default -> x.createCase(name, createCall(name, world, x));
    };
  }

  private static CollectiveCase.Call createCall(String name, Intracomm world, CollectiveCase x)
      throws MPIException {
    Object out = x.out;
    Object in = x.in;
    int n = x.count;
    int[] counts = x.counts;
    int[] displs = x.displacements;
    int[] byteDispls = IntStream.of(displs).map(doubles -> doubles * Double.BYTES).toArray();
    Datatype[] types = new Datatype[displs.length];
    Arrays.fill(types, DOUBLE);
    Comm graph = name.startsWith("neighbor") ? createCompleteGraph(world) : world;
    Buffer outBuffer = asBuffer(out);
    Buffer inBuffer = asBuffer(in);
    return switch (name) {
      case "gather" -> root -> world.gather(out, n, DOUBLE, in, n, DOUBLE, root);
      case "gatherv" -> root -> world.gatherv(out, n, DOUBLE, in, counts, displs, DOUBLE, root);
      case "scatter" -> root -> world.scatter(out, n, DOUBLE, in, n, DOUBLE, root);
      case "scatterv" -> root -> world.scatterv(out, counts, displs, DOUBLE, in, n, DOUBLE, root);
      case "allgather" -> _ -> world.allGather(out, n, DOUBLE, in, n, DOUBLE);
      case "allgatherv" -> _ -> world.allGatherv(out, n, DOUBLE, in, counts, displs, DOUBLE);
      case "alltoallv" ->
          _ -> world.allToAllv(out, counts, displs, DOUBLE, in, counts, displs, DOUBLE);
      case "alltoallw" ->
          _ -> world.allToAllw(out, counts, byteDispls, types, in, counts, byteDispls, types);
      case "reduce" -> root -> world.reduce(out, in, n, DOUBLE, SUM, root);
      case "iallreduce" -> _ -> world.iAllReduce(outBuffer, inBuffer, n, DOUBLE, SUM).waitFor();
      case "reducescatter" -> _ -> world.reduceScatter(out, in, counts, DOUBLE, SUM);
      case "scan" -> _ -> world.scan(out, in, n, DOUBLE, SUM);
      case "exscan" -> _ -> world.exScan(out, in, n, DOUBLE, SUM);
      case "neighborallgather" -> _ -> graph.neighborAllGather(out, n, DOUBLE, in, n, DOUBLE);
      case "neighboralltoall" -> _ -> graph.neighborAllToAll(out, n, DOUBLE, in, n, DOUBLE);
      default -> throw new IllegalArgumentException("no case " + name);
    };
  }

  private static Comm createCompleteGraph(Intracomm world) throws MPIException {
    int rank = world.getRank();
    int[] others = IntStream.range(0, world.getSize()).filter(other -> other != rank).toArray();
    return world.createDistGraphAdjacent(others, others, MPI.INFO_NULL, false);
  }

  /**
   * Rank 0 puts or gets, and flushes. Its first step of each batch checks with the opposite call.
   */
  private static BenchmarkTimer.Case createPutOrGet(boolean puts, CollectiveCase x)
      throws MPIException {
    int n = x.count;
    Win window = createLockedWindow(n);
    Buffer out = asBuffer(x.out);
    Buffer in = asBuffer(x.in);
    boolean isOrigin = MPI.COMM_WORLD.getRank() == 0;
    x.writeMarkers(x.out, 0, n);
    return new BenchmarkTimer.Case(
        1,
        i -> {
          if (isOrigin && (puts || i == 0)) {
            if (x.isTouched) x.writeMarkers(x.out, 0, n);
            window.put(out, n, DOUBLE, 1, 0, n, DOUBLE);
            window.flush(1);
          }
          if (isOrigin && (!puts || i == 0)) {
            window.get(in, n, DOUBLE, 1, 0, n, DOUBLE);
            window.flush(1);
            x.checkMarkers(x.in, 0, n);
          }
        });
  }

  /** Rank 0 accumulates into rank 1's window and flushes, and optionally fetches the old value. */
  private static BenchmarkTimer.Case createAccumulate(boolean fetches, CollectiveCase x)
      throws MPIException {
    int n = x.count;
    Win window = createLockedWindow(n);
    Buffer out = asBuffer(x.out);
    Buffer in = asBuffer(x.in);
    boolean isOrigin = MPI.COMM_WORLD.getRank() == 0;
    double[] added = {0};
    x.writeMarkers(x.out, 0, n);
    return new BenchmarkTimer.Case(
        1,
        i -> {
          if (!isOrigin) return;
          if (x.isTouched) x.writeMarkers(x.out, 0, n);
          if (fetches || i == 0) {
            window.getAccumulate(out, n, DOUBLE, in, n, DOUBLE, 1, 0, n, DOUBLE, MPI.SUM);
          } else {
            window.accumulate(out, n, DOUBLE, 1, 0, n, DOUBLE, MPI.SUM);
          }
          window.flush(1);
          if (fetches || i == 0) x.checkMarkers(x.in, 0, added[0]);
          added[0] += n;
        });
  }

  private static Win createLockedWindow(int doubles) throws MPIException {
    Win window = new Win(MPI.newDoubleBuffer(doubles), doubles, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
    window.lockAll(0);
    return window;
  }

  private static Buffer asBuffer(Object doubles) {
    return doubles instanceof double[] array ? DoubleBuffer.wrap(array) : (ByteBuffer) doubles;
  }
}
