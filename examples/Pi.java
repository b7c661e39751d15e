import mpi.MPI;
import mpi.MPIException;

/** Integrates 4 / (1 + x²) from 0 to 1: {@code mpirun -np 4 java Pi.java [INTERVALS]}. */
public final class Pi {
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int size = MPI.COMM_WORLD.getSize();
    long intervals = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;

    double[] area = {0};
    for (long i = rank; i < intervals; i += size) {
      double x = (i + 0.5) / intervals;
      area[0] += 4 / (1 + x * x) / intervals;
    }
    MPI.COMM_WORLD.reduce(area, 1, MPI.DOUBLE, MPI.SUM, 0);
    if (rank == 0) {
      System.out.println("Pi is about " + area[0]);
    }

    MPI.Finalize();
  }
}
