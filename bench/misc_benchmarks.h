/* Benchmarks less common calls between two ranks for mpi_benchmark.c, as MiscBenchmarks.java does. */
static MPI_Op user_sum;

static void add_doubles(void *addends, void *sums, int *length, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *length; i++) ((double *)sums)[i] += ((double *)addends)[i];
}

static void userop(int i) {
  ((double *)out)[n - 1] = i;
  if (is_touched) write_double_lines((double *)out, n, i);
  MPI_Allreduce(out, in, n, MPI_DOUBLE, user_sum, WORLD);
  if (is_touched) check_double_lines((double *)in, n, 2.0 * i);
  check(((double *)in)[n - 1] == 2.0 * i);
}

static void flags(int i) {
  out[n - 1] = i % 3 == rank;
  if (is_touched) write_lines(out, n, i % 3 == rank);
  MPI_Allreduce(out, in, n, MPI_C_BOOL, MPI_LOR, WORLD);
  if (is_touched) check_lines(in, n, i % 3 < 2);
  check(in[n - 1] == (i % 3 < 2));
}

static void minloc(int i) {
  int *send_pairs = (int *)out, *receive_pairs = (int *)in, length = 2 * n;
  int stride = is_touched ? CACHE_LINE_BYTES / (int)sizeof(int) : length;
  for (int k = 0; k < length; k += stride) send_pairs[k] = (i + rank) % 2, send_pairs[k + 1] = rank;
  MPI_Allreduce(out, in, n, MPI_2INT, MPI_MINLOC, WORLD);
  for (int k = 0; k < length; k += stride) check(receive_pairs[k + 1] == i % 2);
}

static void waitany(int i) {
  out[0] = (char)i;
  for (int t = 0; t < n; t++) MPI_Irecv(in + t, 1, MPI_BYTE, 1 - rank, t, WORLD, &requests[t]);
  for (int t = 0; t < n; t++) MPI_Send(out, 1, MPI_BYTE, 1 - rank, t, WORLD);
  for (int t = 0, index; t < n; t++) {
    MPI_Waitany(n, requests, &index, MPI_STATUS_IGNORE);
    check(in[index] == (char)i);
  }
}

static void probe(int i) {
  MPI_Status found;
  int bytes;
  if (rank == 0) in[0] = (char)i, MPI_Send(in, n, MPI_BYTE, 1, 0, WORLD);
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found);
  MPI_Get_count(&found, MPI_BYTE, &bytes);
  MPI_Recv(in, bytes, MPI_BYTE, found.MPI_SOURCE, found.MPI_TAG, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(in, n, MPI_BYTE, 0, 0, WORLD);
  check(in[0] == (char)i);
}

#define MISC_CASES \
  {"userop", userop, 1, 8}, {"flags", flags, 1, 1}, {"minloc", minloc, 1, 8}, {"waitany", waitany, n, 1}, {"probe", probe, 2, 1}

static void prepare_misc_case(void (*step)(int)) {
  srand(rank + 2);
  if (step == userop) MPI_Op_create(add_doubles, 1, &user_sum);
  if (step == flags) for (int i = 0; i < n; i++) out[i] = rand() % 2;
  if (step == minloc) for (int i = 0; i < 2 * n; i++) ((int *)out)[i] = rand();
}
