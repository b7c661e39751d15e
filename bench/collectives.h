/* The cases of Collectives.java and CollectiveCase.java, for mpi_benchmark.c. */
static int count, *counts, *displs, *byte_displs;
static MPI_Datatype *types;
static MPI_Comm graph = MPI_COMM_NULL;
static MPI_Win window = MPI_WIN_NULL;
static char *window_memory;
#define D MPI_DOUBLE

static void write_markers(char *buffer, int block, double value) {
  double *start = (double *)buffer + (size_t)block * count;
  if (is_touched) write_double_lines(start, count, value);
  start[count - 1] = value;
}

static void check_markers(const char *buffer, int block, double expected) {
  const double *start = (const double *)buffer + (size_t)block * count;
  if (is_touched) check_double_lines(start, count, expected);
  check(start[count - 1] == expected);
}

/* Marks the blocks sent and calls. If the condition is true, checks the last block received, or with
 * touched data every block, for a sum of markers. */
#define COLLECTIVE(name, sent, call, condition, last, terms) \
  static void name(int i) { \
    const int root = i % size; \
    (void)root; \
    for (int b = 0; b < (sent); b++) write_markers(out, b, i); \
    call; \
    if (condition) for (int b = is_touched ? 0 : (last); b <= (last); b++) check_markers(in, b, (double)i * (terms)); \
  }

static void reduce_and_wait(void) {
  MPI_Request request;
  MPI_Iallreduce(out, in, count, D, MPI_SUM, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

COLLECTIVE(gather, 1, MPI_Gather(out, count, D, in, count, D, root, WORLD), rank == root, size - 1, 1)
COLLECTIVE(gatherv, 1, MPI_Gatherv(out, count, D, in, counts, displs, D, root, WORLD), rank == root, size - 1, 1)
COLLECTIVE(scatter, size, MPI_Scatter(out, count, D, in, count, D, root, WORLD), 1, 0, 1)
COLLECTIVE(scatterv, size, MPI_Scatterv(out, counts, displs, D, in, count, D, root, WORLD), 1, 0, 1)
COLLECTIVE(allgather, 1, MPI_Allgather(out, count, D, in, count, D, WORLD), 1, size - 1, 1)
COLLECTIVE(allgatherv, 1, MPI_Allgatherv(out, count, D, in, counts, displs, D, WORLD), 1, size - 1, 1)
COLLECTIVE(alltoallv, size, MPI_Alltoallv(out, counts, displs, D, in, counts, displs, D, WORLD), 1, size - 1, 1)
COLLECTIVE(alltoallw, size, MPI_Alltoallw(out, counts, byte_displs, types, in, counts, byte_displs, types, WORLD), 1, size - 1, 1)
COLLECTIVE(reduce, 1, MPI_Reduce(out, in, count, D, MPI_SUM, root, WORLD), rank == root, 0, size)
COLLECTIVE(iallreduce, 1, reduce_and_wait(), 1, 0, size)
COLLECTIVE(reducescatter, size, MPI_Reduce_scatter(out, in, counts, D, MPI_SUM, WORLD), 1, 0, size)
COLLECTIVE(scan, 1, MPI_Scan(out, in, count, D, MPI_SUM, WORLD), 1, 0, rank + 1)
COLLECTIVE(exscan, 1, MPI_Exscan(out, in, count, D, MPI_SUM, WORLD), rank > 0, 0, rank)
COLLECTIVE(neighborallgather, 1, MPI_Neighbor_allgather(out, count, D, in, count, D, graph), 1, size - 2, 1)
COLLECTIVE(neighboralltoall, size, MPI_Neighbor_alltoall(out, count, D, in, count, D, graph), 1, size - 2, 1)

/* Rank 0 puts or gets, and flushes. Its first step of each batch checks with the opposite call. */
static void put_or_get(int puts, int i) {
  if (rank == 0 && (puts || i == 0)) {
    if (is_touched) write_markers(out, 0, count);
    MPI_Put(out, count, D, 1, 0, count, D, window);
    MPI_Win_flush(1, window);
  }
  if (rank == 0 && (!puts || i == 0)) {
    MPI_Get(in, count, D, 1, 0, count, D, window);
    MPI_Win_flush(1, window);
    check_markers(in, 0, count);
  }
}

static void put(int i) { put_or_get(1, i); }
static void get(int i) { put_or_get(0, i); }

static double added;

/* Rank 0 accumulates into rank 1's window and flushes, and optionally fetches the old value. */
static void accumulate_or_fetch(int fetches, int i) {
  if (rank != 0) return;
  if (is_touched) write_markers(out, 0, count);
  if (fetches || i == 0) {
    MPI_Get_accumulate(out, count, D, in, count, D, 1, 0, count, D, MPI_SUM, window);
  } else {
    MPI_Accumulate(out, count, D, 1, 0, count, D, MPI_SUM, window);
  }
  MPI_Win_flush(1, window);
  if (fetches || i == 0) check_markers(in, 0, added);
  added += count;
}

static void accumulate(int i) { accumulate_or_fetch(0, i); }
static void getaccumulate(int i) { accumulate_or_fetch(1, i); }

#define CASE(name) {#name, name, 1, size}
#define COLLECTIVE_CASES \
  CASE(gather), CASE(gatherv), CASE(scatter), CASE(scatterv), CASE(allgather), CASE(allgatherv), \
  CASE(alltoallv), CASE(alltoallw), CASE(reduce), CASE(iallreduce), CASE(reducescatter), CASE(scan), \
  CASE(exscan), CASE(neighborallgather), CASE(neighboralltoall), CASE(put), CASE(get), \
  CASE(accumulate), CASE(getaccumulate)

static void prepare_collective_case(const char *name) {
  count = n / 8;
  counts = malloc(sizeof(int) * size * 4);
  displs = counts + size;
  byte_displs = displs + size;
  int *others = byte_displs + size;
  types = malloc(sizeof(MPI_Datatype) * size);
  for (int r = 0; r < size; r++) {
    counts[r] = count;
    displs[r] = r * count;
    byte_displs[r] = displs[r] * 8;
    others[r] = r < rank ? r : r + 1;
    types[r] = D;
  }
  if (!strncmp(name, "neighbor", 8)) {
    int *weights = counts; /* all equal */
    MPI_Dist_graph_create_adjacent(WORLD, size - 1, others, weights, size - 1, others, weights, MPI_INFO_NULL, 0, &graph);
  }
  if (!strcmp(name, "put") || !strcmp(name, "get") || strstr(name, "accumulate")) {
    window_memory = allocate_buffer(n);
    added = 0;
    write_markers(window_memory, 0, 0);
    MPI_Win_create(window_memory, n, 8, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock_all(0, window);
    write_markers(out, 0, count);
  }
}

static void free_collective_case(void) {
  if (graph != MPI_COMM_NULL) MPI_Comm_free(&graph);
  if (window != MPI_WIN_NULL) {
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    MPI_Free_mem(window_memory);
  }
  free(counts);
  free(types);
}
