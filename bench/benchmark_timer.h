/* Times cases on request. BenchmarkTimer.java does the same, and describes the protocol. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SAMPLES = 4096, WINDOW = 64, CACHE_LINE_BYTES = 64, CACHE_LINE_DOUBLES = 8 };
static const double BATCH_SECONDS = 0.002;
static int rank, size, n, is_touched, steps_per_batch;
#define WORLD MPI_COMM_WORLD

typedef struct { const char *name; void (*step)(int); int operations, buffers; } Case;

static void init_timer(void) {
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
}

static void check(int condition) {
  if (!condition) { fprintf(stderr, "wrong data\n"); MPI_Abort(WORLD, 3); }
}

/* Returns the seconds that the slowest rank needs for the given number of steps. */
static double time_steps(void (*step)(int), int steps) {
  MPI_Barrier(WORLD);
  double start = MPI_Wtime();
  for (int i = 0; i < steps; i++) step(i);
  double elapsed = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &elapsed, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  return elapsed;
}

static int compare_doubles(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

/* Returns the seconds per step: the median of the batches in the second half of the duration. */
static double measure_step(void (*step)(int), double duration) {
  static double samples[MAX_SAMPLES];
  int sample_count = 0;
  for (double elapsed = 0; sample_count == 0 || (elapsed < duration && sample_count < MAX_SAMPLES);) {
    double seconds = time_steps(step, steps_per_batch);
    elapsed += seconds;
    if (elapsed > duration / 2) samples[sample_count++] = seconds / steps_per_batch;
    if (seconds < BATCH_SECONDS) steps_per_batch *= 2;
  }
  qsort(samples, sample_count, sizeof(double), compare_doubles);
  return samples[sample_count / 2];
}

static Case find_case(const Case *cases, size_t case_count, const char *name) {
  for (size_t c = 0; c < case_count; c++) if (!strcmp(name, cases[c].name)) return cases[c];
  fprintf(stderr, "no case %s\n", name);
  exit(MPI_Abort(WORLD, 2));
}

/* Sets n and is_touched before each call of create_case. */
static void serve_requests(const char *directory, Case (*create_case)(const char *name)) {
  char path[4096], request[64], current_request[64] = "", name[32];
  snprintf(path, sizeof path, "%s/%d", directory, rank);
  FILE *requests = fopen(path, "r");
  snprintf(path, sizeof path, "%s/result", directory);
  FILE *results = rank == 0 ? fopen(path, "w") : NULL;
  Case current = {0};
  double duration;
  while (fscanf(requests, "%63s", request) == 1 && strcmp(request, "quit") && fscanf(requests, "%lf", &duration) == 1) {
    if (strcmp(request, current_request)) {
      sscanf(strcpy(current_request, request), "%31[a-z]", name);
      n = atoi(strchr(request, ':') + 1);
      is_touched = strstr(request, "-touched") != NULL;
      current = create_case(name);
      steps_per_batch = 1;
    }
    double seconds = measure_step(current.step, duration);
    if (results) fprintf(results, "%.6f\n", seconds * 1e6 / current.operations), fflush(results);
  }
}
