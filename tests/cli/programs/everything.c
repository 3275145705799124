/* Makes calls of every family on an even number of ranks, and prints the messages and bytes that it sent. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char out[1 << 16];
static char in[1 << 16];
static long sent[2];

static int counted(int bytes) {
  sent[0] += 1;
  sent[1] += bytes;
  return bytes;
}

static void point_to_point(MPI_Comm comm, int next, int previous) {
  MPI_Request requests[2];
  MPI_Message message;
  int flag = 0;
  int index = 0;
  MPI_Sendrecv(out, counted(40000), MPI_BYTE, next, 1, in, 50000, MPI_BYTE, MPI_ANY_SOURCE, 1, comm, MPI_STATUS_IGNORE);
  MPI_Send(out, 8, MPI_BYTE, MPI_PROC_NULL, 0, comm);
  MPI_Irecv(in, 99, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
  MPI_Issend(out, counted(24) / 8, MPI_DOUBLE, next, 2, comm, &requests[1]);
  while (!flag) MPI_Testany(2, requests, &index, &flag, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Recv_init(in, 5, MPI_BYTE, previous, 3, comm, &requests[0]);
  MPI_Send_init(out, 5, MPI_BYTE, next, 3, comm, &requests[1]);
  for (int i = 0; i < 3; ++i) {
    counted(5);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  counted(5);
  MPI_Startall(2, requests);
  for (int left = 2, ended[2]; left > 0; left -= index) MPI_Waitsome(2, requests, &index, ended, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
  MPI_Irecv(in, 1, MPI_BYTE, previous, 77, comm, &requests[0]);
  MPI_Cancel(&requests[0]);
  MPI_Isend(out, counted(7), MPI_BYTE, next, 4, comm, &requests[1]);
  MPI_Mprobe(previous, 4, comm, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 7, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 1000; ++i) MPI_Iprobe(previous, 78, comm, &flag, MPI_STATUS_IGNORE);
}

static int on_delete(MPI_Comm comm, int key, void* value, void* next) {
  return MPI_Sendrecv(out, 11, MPI_BYTE, *(int*)next, 9, in, 11, MPI_BYTE, MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* A buffered send that would deadlock as a standard one, a child process, and a message from within MPI_Finalize. */
static void surprises(int next, int previous) {
  static char buffer[1 << 17];
  static int partner;
  MPI_Request request;
  int key;
  MPI_Buffer_attach(buffer, sizeof buffer);
  MPI_Bsend_init(out, counted(60000), MPI_BYTE, next, 8, MPI_COMM_WORLD, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Recv(in, 60000, MPI_BYTE, previous, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const pid_t child = fork();
  if (child == 0) fflush(NULL), _exit(0);
  waitpid(child, NULL, 0);
  partner = next;
  counted(11);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, &partner);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void keep_first(void* from, void* to, int* count, MPI_Datatype* type) {}

static void collectives(int rank, int size) {
  int to[64], from[64], offsets[64];
  MPI_Comm ring, graph, half, bridge, copy;
  MPI_Op own;
  MPI_Request request;
  const int periodic = 1;
  for (int i = 0; i < size; ++i) to[i] = 100 * rank + i + 1, from[i] = 100 * i + rank + 1, offsets[i] = 1000 * i;
  MPI_Ialltoallv(out, to, offsets, MPI_BYTE, in, from, offsets, MPI_BYTE, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 3, MPI_INT, MPI_COMM_WORLD);
  for (int i = 0; i < size; ++i) from[i] = 10 + i;
  MPI_Gatherv(out, 10 + rank, MPI_BYTE, in, from, offsets, MPI_BYTE, 1, MPI_COMM_WORLD);
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Cart_create(copy, 1, &size, &periodic, 0, &ring);
  MPI_Neighbor_alltoall(out, 9, MPI_BYTE, in, 9, MPI_BYTE, ring);
  MPI_Ineighbor_allgather(out, 9, MPI_BYTE, in, 9, MPI_BYTE, ring, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
  MPI_Dist_graph_create_adjacent(copy, 1, &previous, &periodic, 1, &next, &periodic, MPI_INFO_NULL, 0, &graph);
  MPI_Neighbor_alltoallv(out, &periodic, offsets, MPI_INT, in, &periodic, offsets, MPI_INT, graph);
  for (int i = 0; i < size; ++i) to[i] = i + 1, from[i] = i ^ 1;
  MPI_Graph_create(copy, size, to, from, 0, &graph);
  MPI_Neighbor_allgather(out, 2, MPI_BYTE, in, 2, MPI_BYTE, graph);
  MPI_Op_create(keep_first, 1, &own);
  MPI_Scan(out, in, 3, MPI_SHORT, own, MPI_COMM_WORLD);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 5, &bridge);
  MPI_Bcast(in, 6, MPI_BYTE, rank % 2 == 1 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, bridge);
}

static void one_sided(int next, int previous) {
  MPI_Win window;
  MPI_Group world, origin, target;
  void* base;
  long fetched;
  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 100, MPI_BYTE, next, 0, 100, MPI_BYTE, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Fetch_and_op(&sent[0], &fetched, MPI_LONG, 0, 0, MPI_SUM, window);
  MPI_Win_flush(0, window);
  MPI_Win_unlock(0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &previous, &origin);
  MPI_Group_incl(world, 1, &next, &target);
  MPI_Win_post(origin, 0, window);
  MPI_Win_start(target, 0, window);
  MPI_Get(in, 100, MPI_BYTE, next, 0, 100, MPI_BYTE, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Comm reversed;
  MPI_Init(&argc, &argv);
  if (argc > 1) exit(7);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int turned = size - 1 - rank;
  MPI_Comm_split(MPI_COMM_WORLD, 0, turned, &reversed);
  MPI_Pcontrol(1);
  point_to_point(reversed, (turned + 1) % size, (turned + size - 1) % size);
  MPI_Pcontrol(0);
  surprises((rank + 1) % size, (rank + size - 1) % size);
  collectives(rank, size);
  one_sided((rank + 1) % size, (rank + size - 1) % size);
  /* The last rank hears the signal a barrier later, so only the allreduce is marked. */
  if (rank < size - 1) raise(SIGUSR2);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == size - 1) raise(SIGUSR2);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("sent %ld %ld\n", sent[0], sent[1]);
  return MPI_Finalize();
}
