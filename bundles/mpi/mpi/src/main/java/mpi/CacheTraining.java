package mpi;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/** Makes the common calls on two ranks, so that the start-up cache records their classes. */
final class CacheTraining {
  private static final int BUFFER_BYTES = 1 << 19;

  private CacheTraining() {}

  public static void main(String[] arguments) throws MPIException {
    MPI.Init(arguments);
    Intracomm world = MPI.COMM_WORLD;
    int peer = 1 - world.getRank();
    for (int count : new int[] {1, 1 << 16}) {
      double[] values = new double[2 * count];
      double[] results = new double[2 * count];
      world.barrier();
      world.reduce(new int[count], new int[count], count, MPI.INT, MPI.SUM, 0);
      world.allReduce(values, results, count, MPI.DOUBLE, MPI.SUM);
      world.scatter(values, count, MPI.DOUBLE, results, count, MPI.DOUBLE, 0);
      world.gather(values, count, MPI.DOUBLE, results, count, MPI.DOUBLE, 0);
      world.allGather(values, count, MPI.DOUBLE, results, count, MPI.DOUBLE);
      world.allToAll(values, count, MPI.DOUBLE, results, count, MPI.DOUBLE);
      world.sendRecv(values, count, MPI.DOUBLE, peer, 0, results, count, MPI.DOUBLE, peer, 0);
    }
    for (ByteBuffer buffer :
        List.of(ByteBuffer.allocateDirect(BUFFER_BYTES), MPI.newByteBuffer(BUFFER_BYTES))) {
      world.bcast(buffer, BUFFER_BYTES, MPI.BYTE, 0);
      Request send = world.iSend(buffer, 1, MPI.BYTE, peer, 0);
      world.recv(new byte[1], 1, MPI.BYTE, MPI.ANY_SOURCE, 0);
      send.waitFor();
    }
    System.out.printf(Locale.ROOT, "Rank %d finished after %.3f s%n", world.getRank(), MPI.wtime());
    MPI.Finalize();
  }
}
