// With `watch BYTES SECONDS`, on 4 ranks, it shows how a broadcast travels. With `call NAME BYTES ...` it makes those.
// With `plain` or `awkward` it checks collectives' results on each rank count up to the job's. `awkward` uses all the
// freedom that the standard gives: unlike datatypes, an operator that does not commute, unset arguments, MPI_IN_PLACE.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_RANKS = 8, MOST_COUNT = 1 << 16 };
static unsigned in[MOST_RANKS * MOST_COUNT], out[MOST_RANKS * MOST_COUNT];
static char data[1 << 20];

static void need(int holds, const char* call, int size, int count) {
  if (holds) return;
  printf("%s is wrong on %d ranks with %d elements\n", call, size, count);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Rank 3 joins late. In a tree, rank 1 or 2 can finish before that; after a scatter, both lack rank 3's piece.
static void watch_broadcast(int rank, int bytes, double seconds) {
  int early = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  for (const double start = MPI_Wtime(); rank == 3 && !early && MPI_Wtime() < start + seconds; usleep(1000))
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &early, MPI_STATUS_IGNORE);
  MPI_Bcast(data, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank == 1 || rank == 2) MPI_Send(NULL, 0, MPI_BYTE, 3, 0, MPI_COMM_WORLD);
  if (rank != 3) return;
  for (int from = 1; from <= 2; ++from) MPI_Recv(NULL, 0, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  puts(early ? "tree" : "scatter");
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void check_barrier(MPI_Comm comm, int rank, int size) {
  if (rank == size - 1) usleep(100000);
  double came = now();
  MPI_Barrier(comm);
  const double left = now();
  MPI_Bcast(&came, 1, MPI_DOUBLE, size - 1, comm);
  need(left >= came, "barrier", size, 0);
}

// Writes the right operand's hexadecimal digits after the left one's, so that the result spells the ranks' order.
static unsigned append(unsigned left, unsigned right) {
  for (unsigned rest = right; rest != 0; rest /= 16) left *= 16;
  return left + right;
}

static void append_all(void* left, void* right, int* count, MPI_Datatype* type) {
  for (int i = 0; i < *count; ++i) ((unsigned*)right)[i] = append(((unsigned*)left)[i], ((unsigned*)right)[i]);
}

static unsigned digit(int rank, int index) { return 1 + (rank + index % 7) % 15; }

static void fill(int rank, int count) {
  for (int i = 0; i < count; ++i) in[i] = out[i] = digit(rank, i);
}

static int holds_reduced(int ranks, int first, int count, int ordered) {
  for (int i = 0; i < count; ++i) {
    unsigned all = 0;
    for (int rank = 0; rank < ranks; ++rank)
      all = ordered ? append(all, digit(rank, first + i)) : all + digit(rank, first + i);
    if (out[i] != all) return 0;
  }
  return 1;
}

static void check_reductions(MPI_Comm comm, int rank, int size, int count, int ordered, int in_place) {
  MPI_Op op = MPI_SUM;
  if (ordered) MPI_Op_create(append_all, 0, &op);
  const void* const from = in_place ? MPI_IN_PLACE : in;
  const int root = count % size;
  int counts[MOST_RANKS];
  for (int i = 0; i < size; ++i) counts[i] = count;
  fill(rank, count);
  MPI_Reduce(rank == root ? from : in, out, count, MPI_UNSIGNED, op, root, comm);
  need(rank != root || holds_reduced(size, 0, count, ordered), "reduce", size, count);
  fill(rank, count);
  MPI_Allreduce(from, out, count, MPI_UNSIGNED, op, comm);
  need(holds_reduced(size, 0, count, ordered), "allreduce", size, count);
  fill(rank, count);
  MPI_Scan(from, out, count, MPI_UNSIGNED, op, comm);
  need(holds_reduced(rank + 1, 0, count, ordered), "scan", size, count);
  fill(rank, count);
  MPI_Exscan(from, out, count, MPI_UNSIGNED, op, comm);
  need(rank == 0 || holds_reduced(rank, 0, count, ordered), "exscan", size, count);
  fill(rank, size * count);
  MPI_Reduce_scatter(from, out, counts, MPI_UNSIGNED, op, comm);
  need(holds_reduced(size, rank * count, count, ordered), "reduce_scatter", size, count);
  fill(rank, size * count);
  MPI_Reduce_scatter_block(from, out, count, MPI_UNSIGNED, op, comm);
  need(holds_reduced(size, rank * count, count, ordered), "reduce_scatter_block", size, count);
  if (ordered) MPI_Op_free(&op);
}

/// Whether block `block` of the result is that of rank `from`, from its element `first` on.
static int holds_block(int block, int from, int first, int count) {
  for (int i = 0; i < count; ++i) {
    if (out[block * count + i] != digit(from, first + i)) return 0;
  }
  return 1;
}

static int holds_all_blocks(int size, int first, int count) {
  int holds = 1;
  for (int from = 0; from < size; ++from) holds = holds && holds_block(from, from, first, count);
  return holds;
}

static void check_moves(MPI_Comm comm, int rank, int size, int count, int awkward) {
  MPI_Datatype row;
  MPI_Type_contiguous(count, MPI_UNSIGNED, &row);
  MPI_Type_commit(&row);
  const int root = count % size, by_row = awkward && rank % 2 == 1, units = by_row ? 1 : count;
  const MPI_Datatype type = by_row ? row : MPI_UNSIGNED;
  const int unset = awkward && rank != root, in_place = awkward && rank == root;
  int counts[MOST_RANKS], places[MOST_RANKS];
  for (int i = 0; i < size; ++i) counts[i] = units, places[i] = i * units;
  fill(rank, size * count);
  MPI_Bcast(out, units, type, root, comm);
  need(holds_block(0, root, 0, count), "bcast", size, count);
  memset(out, 0, size * count * sizeof *out);
  MPI_Scatter(in, unset ? 0 : units, unset ? MPI_DATATYPE_NULL : type, out, units, type, root, comm);
  need(holds_block(0, root, rank * count, count), "scatter", size, count);
  memcpy(out + rank * count, in, count * sizeof *in);
  MPI_Gather(in_place ? MPI_IN_PLACE : in, in_place ? 0 : units, in_place ? MPI_DATATYPE_NULL : type, out,
             unset ? 0 : units, unset ? MPI_DATATYPE_NULL : type, root, comm);
  need(rank != root || holds_all_blocks(size, 0, count), "gather", size, count);
  MPI_Alltoall(in, units, type, out, units, type, comm);
  need(holds_all_blocks(size, rank * count, count), "alltoall", size, count);
  MPI_Allgather(in, units, type, out, units, type, comm);
  need(holds_all_blocks(size, 0, count), "allgather", size, count);
  MPI_Alltoallv(in, counts, places, type, out, counts, places, type, comm);
  need(holds_all_blocks(size, rank * count, count), "alltoallv", size, count);
  MPI_Allgatherv(in, units, type, out, counts, places, type, comm);
  need(holds_all_blocks(size, 0, count), "allgatherv", size, count);
  if (awkward) {
    fill(rank, size * count);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, units, type, comm);
    need(holds_all_blocks(size, rank * count, count), "alltoall in place", size, count);
    memcpy(out + rank * count, in, count * sizeof *in);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, units, type, comm);
    need(holds_all_blocks(size, 0, count), "allgather in place", size, count);
  }
  MPI_Type_free(&row);
}

#define BOTH(blocking, nonblocking, ...)      \
  do {                                        \
    MPI_Request request;                      \
    MPI_##blocking(__VA_ARGS__);              \
    MPI_##nonblocking(__VA_ARGS__, &request); \
    MPI_Wait(&request, MPI_STATUS_IGNORE);    \
  } while (0)

// MPICH's file replaces its whole table, so every other call must still find an algorithm.
static void call_the_rest(MPI_Comm comm, int root, int is_inter) {
  const int ones[] = {1, 1, 1, 1}, places[] = {0, 1, 2, 3}, offsets[] = {0, 4, 8, 12};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
  MPI_Request barrier;
  MPI_Barrier(comm);
  MPI_Ibarrier(comm, &barrier);
  MPI_Wait(&barrier, MPI_STATUS_IGNORE);
  BOTH(Bcast, Ibcast, in, 1, MPI_INT, root, comm);
  BOTH(Reduce, Ireduce, in, out, 1, MPI_INT, MPI_SUM, root, comm);
  BOTH(Allreduce, Iallreduce, in, out, 1, MPI_INT, MPI_SUM, comm);
  BOTH(Gather, Igather, in, 1, MPI_INT, out, 1, MPI_INT, root, comm);
  BOTH(Gatherv, Igatherv, in, 1, MPI_INT, out, ones, places, MPI_INT, root, comm);
  BOTH(Scatter, Iscatter, in, 1, MPI_INT, out, 1, MPI_INT, root, comm);
  BOTH(Scatterv, Iscatterv, in, ones, places, MPI_INT, out, 1, MPI_INT, root, comm);
  BOTH(Allgather, Iallgather, in, 1, MPI_INT, out, 1, MPI_INT, comm);
  BOTH(Allgatherv, Iallgatherv, in, 1, MPI_INT, out, ones, places, MPI_INT, comm);
  BOTH(Reduce_scatter, Ireduce_scatter, in, out, ones, MPI_INT, MPI_SUM, comm);
  BOTH(Reduce_scatter_block, Ireduce_scatter_block, in, out, 1, MPI_INT, MPI_SUM, comm);
  for (int in_place = 0; in_place <= !is_inter; ++in_place) {
    const void* const from = in_place ? MPI_IN_PLACE : in;
    BOTH(Alltoall, Ialltoall, from, 1, MPI_INT, out, 1, MPI_INT, comm);
    BOTH(Alltoallv, Ialltoallv, from, ones, places, MPI_INT, out, ones, places, MPI_INT, comm);
    BOTH(Alltoallw, Ialltoallw, from, ones, offsets, types, out, ones, offsets, types, comm);
  }
  if (is_inter) return;
  BOTH(Scan, Iscan, in, out, 1, MPI_INT, MPI_SUM, comm);
  BOTH(Exscan, Iexscan, in, out, 1, MPI_INT, MPI_SUM, comm);
  MPI_Comm ring;
  const MPI_Aint wide_offsets[] = {0, 4};
  MPI_Cart_create(comm, 1, (int[]){4}, ones, 0, &ring);
  BOTH(Neighbor_allgather, Ineighbor_allgather, in, 1, MPI_INT, out, 1, MPI_INT, ring);
  BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, in, 1, MPI_INT, out, ones, places, MPI_INT, ring);
  BOTH(Neighbor_alltoall, Ineighbor_alltoall, in, 1, MPI_INT, out, 1, MPI_INT, ring);
  BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, in, ones, places, MPI_INT, out, ones, places, MPI_INT, ring);
  BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, in, ones, wide_offsets, types, out, ones, wide_offsets, types, ring);
}

static void check_all(int rank, int ranks, int awkward) {
  for (int size = 2; size <= ranks; ++size) {
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &part);
    if (part == MPI_COMM_NULL) continue;
    check_barrier(part, rank, size);
    for (int count = 1; count < 1 << 12; count = 2 * count + 1) {
      check_moves(part, rank, size, count, awkward);
      check_reductions(part, rank, size, count, awkward, 0);
      if (awkward) check_reductions(part, rank, size, count, 0, 1);
    }
  }
  MPI_Comm four, half, halves;
  MPI_Comm_split(MPI_COMM_WORLD, rank < 4 ? 0 : MPI_UNDEFINED, rank, &four);
  if (four == MPI_COMM_NULL) return;
  call_the_rest(four, 0, 0);
  MPI_Comm_split(four, rank / 2, rank, &half);
  MPI_Intercomm_create(half, 0, four, rank < 2 ? 2 : 0, 0, &halves);
  call_the_rest(halves, rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0, 1);
}

static void call_once(const char* name, int bytes) {
  const MPI_Comm all = MPI_COMM_WORLD;
  const MPI_Datatype type = MPI_DOUBLE;
  const int count = bytes / 8;
  int counts[MOST_RANKS];
  for (int i = 0; i < MOST_RANKS; ++i) counts[i] = count;
  if (!strcmp(name, "barrier")) MPI_Barrier(all);
  if (!strcmp(name, "bcast")) MPI_Bcast(in, count, type, 0, all);
  if (!strcmp(name, "reduce")) MPI_Reduce(in, out, count, type, MPI_SUM, 0, all);
  if (!strcmp(name, "allreduce")) MPI_Allreduce(in, out, count, type, MPI_SUM, all);
  if (!strcmp(name, "scan")) MPI_Scan(in, out, count, type, MPI_SUM, all);
  if (!strcmp(name, "gather")) MPI_Gather(in, count, type, out, count, type, 0, all);
  if (!strcmp(name, "scatter")) MPI_Scatter(in, count, type, out, count, type, 0, all);
  if (!strcmp(name, "allgather")) MPI_Allgather(in, count, type, out, count, type, all);
  if (!strcmp(name, "alltoall")) MPI_Alltoall(in, count, type, out, count, type, all);
  if (!strcmp(name, "reduce_scatter")) MPI_Reduce_scatter(in, out, counts, type, MPI_SUM, all);
  if (!strcmp(name, "reduce_scatter_block")) MPI_Reduce_scatter_block(in, out, count, type, MPI_SUM, all);
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (!strcmp(argv[1], "watch")) watch_broadcast(rank, atoi(argv[2]), atof(argv[3]));
  for (int word = 2; !strcmp(argv[1], "call") && word < argc; word += 2) call_once(argv[word], atoi(argv[word + 1]));
  if (argc == 2) check_all(rank, ranks, !strcmp(argv[1], "awkward"));
  MPI_Finalize();
  if (argc == 2 && rank == 0) puts("all is right");
}
