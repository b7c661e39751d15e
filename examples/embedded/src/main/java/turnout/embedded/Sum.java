package turnout.embedded;

import mpi.MPI;
import mpi.MPIException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import turnout.engine.Engine;

/** A program written against package {@code mpi}, run on a virtual thread for each job. */
@Component
public final class Sum {
  private final Thread program;

  @Activate
  public Sum(@Reference Engine job) {
    program = Thread.startVirtualThread(Sum::run);
  }

  @Deactivate
  void stop() throws InterruptedException {
    program.join(1000);
  }

  private static void run() {
    try {
      MPI.Init(new String[0]);
      try {
        int[] sum = {MPI.COMM_WORLD.getRank() + 1};
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
        System.out.println("the sum is " + sum[0]);
      } finally {
        MPI.Finalize();
      }
    } catch (MPIException e) {
      System.out.println("the sum failed: " + e.getMessage());
    }
  }
}
