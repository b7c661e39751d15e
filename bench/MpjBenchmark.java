import static mpi.MPI.DOUBLE;
import static mpi.MPI.SUM;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Benchmarks collectives through the MPJ Express API. Usage: MpjBenchmark DIRECTORY, as {@link
 * BenchmarkTimer} describes. Buffers are arrays; in CASE-direct, which MPJ Express itself cannot
 * run, they are direct buffers.
 */
public final class MpjBenchmark extends BenchmarkTimer {
  private final Intracomm world = MPI.COMM_WORLD;

  private MpjBenchmark() {
    super(MPI.COMM_WORLD.Rank(), MPI.COMM_WORLD.Size());
  }

  public static void main(String[] args) throws Exception {
    String directory = MPI.Init(args)[0];
    new MpjBenchmark().serveRequests(directory);
    MPI.Finalize();
  }

  @Override
  Case createCase(String variant, int bytes, boolean isTouched) {
    String name = variant.replace("-direct", "");
    if (name.equals("barrier")) return new Case(1, i -> world.Barrier());
    CollectiveCase x =
        new CollectiveCase(
            rank,
            size,
            bytes,
            isTouched,
            n ->
                name.equals(variant)
                    ? new double[n]
                    : ByteBuffer.allocateDirect(n * Double.BYTES).order(ByteOrder.nativeOrder()));
    return x.createCase(name, createCall(name, x.out, x.in, x.count, x.counts, x.displacements));
  }

  private CollectiveCase.Call createCall(
      String name, Object out, Object in, int n, int[] counts, int[] displs) {
    return switch (name) {
      case "bcast" -> root -> world.Bcast(out, 0, n, DOUBLE, root);
      case "gather" -> root -> world.Gather(out, 0, n, DOUBLE, in, 0, n, DOUBLE, root);
      case "gatherv" ->
          root -> world.Gatherv(out, 0, n, DOUBLE, in, 0, counts, displs, DOUBLE, root);
      case "scatter" -> root -> world.Scatter(out, 0, n, DOUBLE, in, 0, n, DOUBLE, root);
      case "scatterv" ->
          root -> world.Scatterv(out, 0, counts, displs, DOUBLE, in, 0, n, DOUBLE, root);
      case "allgather" -> _ -> world.Allgather(out, 0, n, DOUBLE, in, 0, n, DOUBLE);
      case "allgatherv" -> _ -> world.Allgatherv(out, 0, n, DOUBLE, in, 0, counts, displs, DOUBLE);
      case "alltoall" -> _ -> world.Alltoall(out, 0, n, DOUBLE, in, 0, n, DOUBLE);
      case "alltoallv" ->
          _ -> world.Alltoallv(out, 0, counts, displs, DOUBLE, in, 0, counts, displs, DOUBLE);
      case "reduce" -> root -> world.Reduce(out, 0, in, 0, n, DOUBLE, SUM, root);
      case "allreduce" -> _ -> world.Allreduce(out, 0, in, 0, n, DOUBLE, SUM);
      case "reducescatter" -> _ -> world.Reduce_scatter(out, 0, in, 0, counts, DOUBLE, SUM);
      case "scan" -> _ -> world.Scan(out, 0, in, 0, n, DOUBLE, SUM);
      default -> throw new IllegalArgumentException("no case " + name);
    };
  }

  @Override
  void barrier() {
    world.Barrier();
  }

  @Override
  double reduceMax(double value) {
    double[] result = new double[1];
    world.Allreduce(new double[] {value}, 0, result, 0, 1, DOUBLE, MPI.MAX);
    return result[0];
  }
}
