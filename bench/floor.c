/* A lower bound for the cases of mpi_benchmark.c, with no library: no matching, checks,
 * flow control or failover. MPI only starts and times the ranks.
 * Usage: floor sm|tcp|oversubscribed DIRECTORY */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include "benchmark_timer.h"

enum { MAX_RANKS = 8, SLOT_COUNT = 4096, INLINE = 56, LARGE = 8 << 10, CHUNK = 1024, BUFFER_BYTES = 64 << 20 };

typedef struct { char payload[INLINE]; atomic_long sequence; } Slot;

/* A rank's shared memory. The layout is the same on every rank. */
typedef struct {
  Slot from[MAX_RANKS][SLOT_COUNT];
  char out[BUFFER_BYTES], in[BUFFER_BYTES];
} Region;

static Region *regions, *local;
static long sent[MAX_RANKS], received[MAX_RANKS];
static int is_oversubscribed, socket_fd;

static void send_slot(int to, const void *bytes, int count) {
  Slot *slot = &regions[to].from[rank][sent[to] % SLOT_COUNT];
  memcpy(slot->payload, bytes, count);
  atomic_store_explicit(&slot->sequence, ++sent[to], memory_order_release);
}

static void *receive_slot(int from) {
  Slot *slot = &local->from[from][received[from]++ % SLOT_COUNT];
  while (atomic_load_explicit(&slot->sequence, memory_order_acquire) != received[from])
    if (is_oversubscribed) sched_yield();
  return slot->payload;
}

/* Writes and reads concurrently. A large read polls first, to avoid contention on the socket's lock. */
static void exchange_bytes(const char *out, long to_write, char *in, long to_read) {
  while (to_write + to_read > 0) {
    long count = to_write ? send(socket_fd, out, to_write, MSG_DONTWAIT) : 0;
    if (count > 0) out += count, to_write -= count;
    if (to_read >= LARGE && !poll(&(struct pollfd){socket_fd, POLLIN}, 1, 0)) continue;
    count = to_read ? recv(socket_fd, in, to_read, MSG_DONTWAIT) : 0;
    if (count > 0) in += count, to_read -= count;
  }
}

static void barrier(int i) {
  if (size == 2) {
    send_slot(1 - rank, &i, 0), receive_slot(1 - rank);
  } else if (rank > 0) {
    send_slot(0, &i, 0), receive_slot(0);
  } else {
    for (int r = 1; r < size; r++) receive_slot(r);
    for (int r = 1; r < size; r++) send_slot(r, &i, 0);
  }
}

/* Transfers one message; both ends call it. A small one is inline, and each end copies half of a large one. */
static void transfer(int from, int to, long offset, int count) {
  char *source = regions[from].out, *target = regions[to].in + offset;
  if (socket_fd) {
    exchange_bytes(source, rank == from ? count : 0, target, rank == to ? count : 0);
  } else if (count >= LARGE && !is_oversubscribed) {
    barrier(0);
    memcpy(target + rank * count / 2, source + rank * count / 2, count / 2);
    barrier(0);
  } else if (rank == from) {
    send_slot(to, source, count <= INLINE ? count : 0);
  } else {
    void *payload = receive_slot(from);
    memcpy(target, count <= INLINE ? payload : source, count);
  }
}

static void pingpong(int i) {
  for (int from = 0; from < 2; from++) {
    if (rank == from) local->out[0] = local->out[n - 1] = (char)i;
    transfer(from, 1 - from, 0, n);
  }
  check(local->in[n - 1] == (char)i);
}

/* On a socket the first message is sent immediately, and the others share a write. */
static void stream(int i) {
  if (rank == 0) local->out[n - 1] = (char)i;
  if (socket_fd && n < LARGE) transfer(0, 1, 0, n), transfer(0, 1, n, (WINDOW - 1) * n);
  else for (long w = 0; w < WINDOW; w++) transfer(0, 1, w * n, n);
  check(rank == 0 || local->in[n - 1] == (char)i);
  transfer(1, 0, 0, 1);
}

static void posted(int i) {
  barrier(i);
  for (int t = n - 1; t >= 0; t--) {
    if (rank == 0) local->out[0] = (char)(i + t);
    transfer(0, 1, t, 1);
  }
  check(rank == 0 || local->in[n - 1] == (char)(i + n - 1));
}

/* The column is packed after its last element, in chunks that the receiver unpacks meanwhile. */
static void strided(int i) {
  double *out = (double *)local->out, *in = (double *)local->in;
  out[8 * (n - 1)] = i;
  for (int from = 0; from < 2; from++) {
    double *packed = (double *)regions[from].out + 8 * n, *column = rank == 1 ? in : out;
    for (int offset = 0; offset < n; offset += CHUNK) {
      int end = offset + CHUNK < n ? offset + CHUNK : n;
      if (rank == from) {
        for (int e = offset; e < end; e++) packed[e] = column[8 * e];
        send_slot(1 - from, &i, 0);
      } else {
        receive_slot(from);
        for (int e = offset; e < end; e++) in[8 * e] = packed[e];
      }
    }
  }
  check(in[8 * (n - 1)] == i);
}

static void ring(int i) {
  local->out[n - 1] = (char)i;
  transfer(rank, (rank + 1) % size, 0, n);
  transfer((rank + size - 1) % size, rank, 0, n);
  check(local->in[n - 1] == (char)i);
}

static void bcast(int i) {
  int root = i % size;
  for (int r = 0; r < size; r++)
    if (r != root && (rank == root || rank == r)) transfer(root, r, 0, n);
}

static void alltoall(int i) {
  for (long r = 0; r < size; r++) local->out[(r + 1) * n - 1] = (char)i;
  for (int r = 0; r < size; r++) if (r != rank) send_slot(r, &i, 0);
  for (long r = 0; r < size; r++) {
    if (r != rank) receive_slot(r);
    memcpy(local->in + r * n, regions[r].out + (long)rank * n, n);
  }
}

static void add_vectors(double *sums, const double *left, const double *right, int count) {
  for (int e = 0; e < count; e++) sums[e] = left[e] + right[e];
}

static double sum_scalar(double own) {
  double other;
  if (socket_fd) return exchange_bytes((char *)&own, 8, (char *)&other, 8), own + other;
  if (size == 2) return send_slot(1 - rank, &own, 8), own + *(double *)receive_slot(1 - rank);
  if (rank > 0) return send_slot(0, &own, 8), *(double *)receive_slot(0);
  for (int r = 1; r < size; r++) own += *(double *)receive_slot(r);
  for (int r = 1; r < size; r++) send_slot(r, &own, 8);
  return own;
}

/* Each rank sums its share of a vector, and copies it to the others. */
static void allreduce(int i) {
  int count = n / 8, share = count / size, own = rank * share, other = (1 - rank) * share;
  double *out = (double *)local->out, *in = (double *)local->in;
  out[count - 1] = i;
  if (count == 1) {
    *in = sum_scalar(*out);
  } else if (socket_fd) {
    exchange_bytes((char *)(out + other), 8 * share, (char *)(in + own), 8 * share);
    add_vectors(in + own, in + own, out + own, share);
    exchange_bytes((char *)(in + own), 8 * share, (char *)(in + other), 8 * share);
  } else {
    barrier(i);
    for (int r = 1; r < size; r++)
      add_vectors(in + own, (r == 1 ? (double *)regions[0].out : in) + own, (double *)regions[r].out + own, share);
    for (int r = 0; r < size; r++) if (r != rank) memcpy((double *)regions[r].in + own, in + own, 8 * share);
    barrier(i);
  }
  check(in[count - 1] == (double)i * size);
}

static void connect_pair(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  struct sockaddr *name = (struct sockaddr *)&address;
  socklen_t length = sizeof address;
  socket_fd = socket(AF_INET, SOCK_STREAM, 0);
  if (rank == 0) check(!bind(socket_fd, name, length) && !listen(socket_fd, 1) && !getsockname(socket_fd, name, &length));
  MPI_Bcast(&address, length, MPI_BYTE, 0, WORLD);
  check(rank == 0 ? (socket_fd = accept(socket_fd, NULL, NULL)) > 0 : !connect(socket_fd, name, length));
  setsockopt(socket_fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  setsockopt(socket_fd, IPPROTO_TCP, TCP_CONGESTION, "reno", 4);
}

static void map_regions(void) {
  MPI_Win window;
  MPI_Aint bytes;
  int unit;
  char *first;
  MPI_Win_allocate_shared(rank ? 0 : size * sizeof(Region) + 4096, 1, MPI_INFO_NULL, WORLD, &first, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &first);
  regions = (Region *)(first + (-(long)first & 4095));
  local = regions + rank;
}

static Case create_case(const char *name) {
  Case cases[] = {
      {"pingpong", pingpong, 2, 1}, {"stream", stream, WINDOW, WINDOW}, {"posted", posted, n, 1},
      {"strided", strided, 2, 72},  {"ring", ring, 1, 1},               {"barrier", barrier, 1, 1},
      {"bcast", bcast, 1, 1},       {"allreduce", allreduce, 1, 1},     {"alltoall", alltoall, 1, size}};
  Case found = find_case(cases, sizeof cases / sizeof *cases, name);
  if ((long)n * found.buffers > BUFFER_BYTES) {
    fprintf(stderr, "%s:%d needs more than the %d bytes of floor.c's buffers\n", name, n, BUFFER_BYTES);
    MPI_Abort(WORLD, 2);
  }
  return found;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  init_timer();
  map_regions();
  is_oversubscribed = !strcmp(argv[1], "oversubscribed");
  if (!strcmp(argv[1], "tcp")) connect_pair();
  serve_requests(argv[2], create_case);
  return MPI_Finalize();
}
