package mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Makes the common calls on two ranks, so that the start-up cache records their classes. */
final class CacheTraining {
  private CacheTraining() {}

  public static void main(String[] arguments) {
    MPI.Init(arguments);
    Intracomm world = MPI.COMM_WORLD;
    int peer = 1 - world.Rank();
    for (int count : new int[] {1, 1 << 16}) {
      double[] values = new double[2 * count];
      double[] results = new double[2 * count];
      world.Barrier();
      world.Bcast(values, 0, count, MPI.DOUBLE, 0);
      world.Reduce(new int[count], 0, new int[count], 0, count, MPI.INT, MPI.SUM, 0);
      world.Allreduce(values, 0, results, 0, count, MPI.DOUBLE, MPI.SUM);
      world.Scatter(values, 0, count, MPI.DOUBLE, results, 0, count, MPI.DOUBLE, 0);
      world.Gather(values, 0, count, MPI.DOUBLE, results, 0, count, MPI.DOUBLE, 0);
      world.Allgather(values, 0, count, MPI.DOUBLE, results, 0, count, MPI.DOUBLE);
      world.Alltoall(values, 0, count, MPI.DOUBLE, results, 0, count, MPI.DOUBLE);
      world.Sendrecv(values, 0, count, MPI.DOUBLE, peer, 0, results, 0, count, MPI.DOUBLE, peer, 0);
    }
    Object[] objects = {new ArrayList<>(List.of("text", 1, new double[1]))};
    Request send = world.Isend(objects, 0, 1, MPI.OBJECT, peer, 0);
    world.Recv(new Object[1], 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, 0);
    send.Wait();
    System.out.printf(Locale.ROOT, "Rank %d finished after %.3f s%n", world.Rank(), MPI.Wtime());
    MPI.Finalize();
  }
}
