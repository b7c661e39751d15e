package app;

import java.nio.file.Path;
import mpi.CartComm;
import mpi.Info;
import mpi.MPI;
import mpi.Win;

/** Uses the components that start late. The argument is "run", "throw", "exit" or a bundle. */
public class Main {
  private static int runCount;

  public static void main(String[] arguments) throws Exception {
    MPI.Init(arguments);
    int rank = MPI.COMM_WORLD.getRank();
    int size = MPI.COMM_WORLD.getSize();
    if (arguments[0].equals("throw") && rank == 0) {
      throw new IllegalStateException("on purpose");
    } else if (arguments[0].equals("exit") && rank == 1) {
      System.exit(7);
    }
    CartComm ring = MPI.COMM_WORLD.createCart(new int[] {size}, new boolean[] {true}, false);
    int[] exposed = {0};
    Win window = new Win(exposed, 1, 1, new Info(), ring);
    window.fence(0);
    window.put(new int[] {++runCount}, 1, MPI.INT, (rank + 1) % size, 0, 1, MPI.INT);
    window.fence(0);
    window.free();
    if (rank == 0) {
      MPI.transports().load("btl.tcp");
      MPI.transports().prioritize("btl.tcp", 99);
      if (arguments[0].endsWith(".jar")) {
        MPI.transports().load(Path.of(arguments[0]));
      }
      for (int peer = 1; peer < size; peer++) {
        MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, peer, 0);
      }
    } else {
      MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 0);
    }
    MPI.COMM_WORLD.allReduce(exposed, 1, MPI.INT, MPI.SUM);
    if (rank == 0) {
      boolean usesTcp = size == 1 || MPI.transports().routes().toString().contains("tcp");
      System.out.println("sum " + exposed[0] + ", tcp " + usesTcp);
    }
    MPI.Finalize();
  }
}
