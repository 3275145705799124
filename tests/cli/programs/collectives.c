// On 4 ranks. With BYTES and SECONDS it shows how a broadcast travels; without, it checks many collectives' results,
// and with `ordered` those of an operator that does not commute too.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int in[1 << 14], out[1 << 14];

static void need(int holds, const char* call) {
  if (holds) return;
  printf("%s is wrong\n", call);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Rank 3 joins late. In a tree, rank 1 or 2 can finish before that; after a scatter, both lack rank 3's piece.
static void watch_broadcast(int rank, int bytes, double seconds) {
  int early = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  for (const double start = MPI_Wtime(); rank == 3 && !early && MPI_Wtime() < start + seconds; usleep(1000))
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &early, MPI_STATUS_IGNORE);
  MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank == 1 || rank == 2) MPI_Send(NULL, 0, MPI_BYTE, 3, 0, MPI_COMM_WORLD);
  if (rank != 3) return;
  for (int from = 1; from <= 2; ++from) MPI_Recv(NULL, 0, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  puts(early ? "tree" : "scatter");
}

static void check_tunable(MPI_Comm comm, int count) {
  int rank, size;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  const int sum = size * (size + 1) / 2, counts[] = {count, count, count, count};
  for (int i = 0; i < size * count; ++i) in[i] = out[i] = rank + 1;
  MPI_Barrier(comm);
  MPI_Bcast(out, count, MPI_INT, size - 1, comm);
  need(out[count - 1] == size, "bcast");
  MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 0, comm);
  need(rank != 0 || out[count - 1] == sum, "reduce");
  MPI_Allreduce(in, out, count, MPI_INT, MPI_MAX, comm);
  need(out[count - 1] == size, "allreduce");
  MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, comm);
  need(out[count - 1] == sum, "reduce_scatter");
  MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, comm);
  need(out[0] == 1 && out[size * count - 1] == size, "allgather");
  MPI_Scatter(in, count, MPI_INT, out, count, MPI_INT, size - 1, comm);
  need(out[0] == size, "scatter");
  MPI_Alltoall(in, count, MPI_INT, out, count, MPI_INT, comm);
  need(out[0] == 1 && out[size * count - 1] == size, "alltoall");
  MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, 0, comm);
  need(rank != 0 || out[size * count - 1] == size, "gather");
}

// The reduction of this operator is rank 0's data, if the order of the ranks is kept.
static void keep_left(void* left, void* right, int* count, MPI_Datatype* type) {
  memcpy(right, left, *count * sizeof(int));
}

static void check_order(MPI_Comm comm, int count) {
  int rank;
  MPI_Op op;
  MPI_Comm_rank(comm, &rank);
  MPI_Op_create(keep_left, 0, &op);
  for (int i = 0; i < 4 * count; ++i) in[i] = rank + 1;
  MPI_Allreduce(in, out, count, MPI_INT, op, comm);
  need(out[0] == 1 && out[count - 1] == 1, "an ordered allreduce");
  MPI_Reduce(in, out, count, MPI_INT, op, 0, comm);
  need(rank != 0 || (out[0] == 1 && out[count - 1] == 1), "an ordered reduce");
  MPI_Reduce_scatter(in, out, (int[]){count, count, count, count}, MPI_INT, op, comm);
  need(out[0] == 1 && out[count - 1] == 1, "an ordered reduce_scatter");
  MPI_Op_free(&op);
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

static void check_all(int rank, int ordered) {
  for (int size = 2; size <= 4; ++size) {
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank < size, rank, &part);
    for (int count = 1; count <= 1024; count *= 4) {
      check_tunable(part, count);
      if (ordered) check_order(part, count);
    }
  }
  call_the_rest(MPI_COMM_WORLD, 0, 0);
  MPI_Comm half, halves;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &halves);
  call_the_rest(halves, rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0, 1);
  if (rank == 0) puts("all is right");
}

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  argc > 2 ? watch_broadcast(rank, atoi(argv[1]), atof(argv[2])) : check_all(rank, argc > 1);
  MPI_Finalize();
}
