/* modern CASE, on two ranks: the calls of MPI 4 and 4.1. Exits with 77 if the library lacks the case's calls. */
#include <mpi.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_MPI_4
#define PERSISTENT(NAME) MPI_##NAME##_init
#else
#define PERSISTENT(NAME) MPIX_##NAME##_init
#endif

static char out[1 << 16];
static char in[1 << 16];
static int rank, other;
static MPI_Request requests[4];
static MPI_Status statuses[4];

static void persistent(void) {
  const int two = 2, periodic = 1, counts[2] = {10 + rank, 11 + rank}, offsets[2] = {0, 100};
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &two, &periodic, 0, &ring);
  PERSISTENT(Allreduce)(out, in, 100, MPI_INT, MPI_SUM, ring, MPI_INFO_NULL, &requests[rank]);
  PERSISTENT(Bcast)(in + 1000, 50, MPI_SHORT, 1, ring, MPI_INFO_NULL, &requests[other]);
  PERSISTENT(Alltoallv)(out, counts, offsets, MPI_BYTE, in + 2000, counts, offsets, MPI_BYTE, ring, MPI_INFO_NULL, &requests[2]);
  PERSISTENT(Neighbor_alltoall)(out, 7, MPI_BYTE, in + 3000, 7, MPI_BYTE, ring, MPI_INFO_NULL, &requests[3]);
  /* The ranks start the first two in different orders. */
  for (int i = 0; i < 3; ++i) {
    MPI_Startall(4, requests);
    MPI_Waitall(4, requests, statuses);
  }
  for (int i = 0; i < 4; ++i) MPI_Request_free(&requests[i]);
}

#ifdef HAS_MPI_4
/* Rank 0 sends four partitions, which rank 1 takes as two. An ordinary message with the same tag lies among them. */
static void partitioned(void) {
  const int last[1] = {0};
  if (rank == 0) MPI_Psend_init(out, 4, 1000, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, requests);
  if (rank == 1) MPI_Precv_init(in, 2, 2000, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, requests);
  for (int i = 0; i < 2; ++i) {
    MPI_Start(requests);
    if (rank == 0) {
      MPI_Pready(3, requests[0]);
      MPI_Send(out, 5, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
      MPI_Pready_range(1, 2, requests[0]);
      MPI_Pready_list(1, (int*)last, requests[0]);
    } else {
      MPI_Recv(in + 5000, 5, MPI_BYTE, 0, 0, MPI_COMM_WORLD, statuses);
      for (int arrived = 0; !arrived;) MPI_Parrived(requests[0], 1, &arrived);
    }
    MPI_Wait(requests, statuses);
  }
  MPI_Request_free(requests);
}

static void exchange(MPI_Comm comm) {
  MPI_Isendrecv(out, 300, MPI_BYTE, other, 4, in, 300, MPI_BYTE, other, 4, comm, requests);
  MPI_Wait(requests, statuses);
  MPI_Isendrecv_replace(in, 20, MPI_BYTE, other, 5, MPI_ANY_SOURCE, 5, comm, requests);
  MPI_Wait(requests, statuses);
}

/* Two sessions, of which the first ends while the second is in use. */
static int sessions(void) {
  MPI_Session first, second;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
  MPI_Group_from_session_pset(second, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&first);
  MPI_Comm_rank(comm, &rank);
  MPI_Sendrecv(out, 64, MPI_BYTE, 1 - rank, 0, in, 64, MPI_BYTE, 1 - rank, 0, comm, statuses);
  MPI_Comm_free(&comm);
  return MPI_Session_finalize(&second);
}
#endif

#if MPI_VERSION >= 4
static void large(void) {
  const MPI_Count counts[2] = {30 + rank, 31 + rank};
  const MPI_Aint offsets[2] = {0, 100};
  MPI_Win window;
  void* base;
  MPI_Irecv_c(in, 1000, MPI_BYTE, other, 0, MPI_COMM_WORLD, requests);
  MPI_Ssend_c(out, 250, MPI_INT, other, 0, MPI_COMM_WORLD);
  MPI_Wait(requests, statuses);
  MPI_Alltoallv_c(out, counts, offsets, MPI_BYTE, in, counts, offsets, MPI_BYTE, MPI_COMM_WORLD);
  MPI_Win_allocate_c(4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
  MPI_Win_fence(0, window);
  MPI_Put_c(out, 123, MPI_BYTE, other, 0, 123, MPI_BYTE, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}
#endif

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
static void statuses_of_all(void) {
  MPI_Irecv(in, 8, MPI_BYTE, other, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(out, 8, MPI_BYTE, other, 0, MPI_COMM_WORLD, &requests[1]);
  for (int done = 0; !done;) MPI_Request_get_status_all(2, requests, &done, statuses);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Waitall(2, requests, statuses);
}
#endif

static int run(const char* name) {
  if (strcmp(name, "persistent") == 0) return persistent(), 0;
#ifdef HAS_MPI_4
  if (strcmp(name, "partitioned") == 0) return partitioned(), 0;
  if (strcmp(name, "exchange") == 0) return exchange(MPI_COMM_WORLD), 0;
#endif
#if MPI_VERSION >= 4
  if (strcmp(name, "large") == 0) return large(), 0;
#endif
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
  if (strcmp(name, "statuses") == 0) return statuses_of_all(), 0;
#endif
  return 77;
}

int main(int argc, char** argv) {
#ifdef HAS_MPI_4
  if (strcmp(argv[1], "sessions") == 0) return sessions();
#endif
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  other = 1 - rank;
  const int status = run(argv[1]);
  MPI_Finalize();
  return status;
}
