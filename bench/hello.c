/* The program hello of MpjApps.java, in C: starts, runs one allreduce and exits. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank;
  double sum = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("result %.6e\n", sum);
  return MPI_Finalize();
}
