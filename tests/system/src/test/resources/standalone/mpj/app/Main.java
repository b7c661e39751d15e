package app;

import mpi.MPI;

/** Inherits an instance main method, which hides its arguments from Init. */
public class Main extends Base {
  @Override
  int getSummand() {
    return 1;
  }
}

abstract class Base {
  private static int runCount;

  abstract int getSummand();

  public void main(String[] arguments) {
    MPI.Init(new String[0]);
    boolean hasArgument = arguments[arguments.length - 1].equals("two words");
    int[] sum = {0};
    int[] summand = {hasArgument ? ++runCount * getSummand() : 0};
    MPI.COMM_WORLD.Allreduce(summand, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.println("sum " + sum[0]);
    }
    MPI.Finalize();
  }
}
