module app {
  requires mpi;
}
