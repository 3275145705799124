/* threads CASE, on two ranks: threads that compute, or that are in MPI at the same time. */
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank;
static atomic_int done;
static MPI_Comm parents[2];
static MPI_Win windows[2];
static MPI_Group peer;

static double cpu_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void* compute(void* unused) {
  for (const double end = cpu_s() + 0.03; cpu_s() < end;) {}
  done = 1;
  return unused;
}

static pthread_barrier_t turn;

static void* take_turns(void* which) {
  for (long i = 0; i < 4; ++i) {
    if (i % 2 == (long)which) compute(NULL);
    pthread_barrier_wait(&turn);
  }
  return NULL;
}

/* On rank 0 a worker computes while the master waits for rank 1. */
static void funnel(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    if (rank == 1) usleep(200000);
    MPI_Barrier(MPI_COMM_WORLD);
  } else if (rank == 0) {
    usleep(20000);
    compute(NULL);
  }
}

static void together(void* (*routine)(void*), long count) {
  pthread_t threads[4];
  for (long i = 0; i < count; ++i) pthread_create(&threads[i], NULL, routine, (void*)i);
  for (long i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

/* Each rank is early in one thread and late in the other, so the ranks' calls end in different orders. */
static void* construct(void* which) {
  const long me = (long)which;
  for (int i = 0; i < 4; ++i) {
    MPI_Comm made;
    char data[64] = {0};
    if (me == rank) usleep(3000);
    i % 2 == 0 ? MPI_Comm_split(parents[me], 0, 0, &made) : MPI_Comm_dup(parents[me], &made);
    MPI_Bcast(data, 8 + 8 * me, MPI_BYTE, 0, made);
    MPI_Comm_free(&made);
    if (me == rank) usleep(3000);
    MPI_Win_fence(i < 3 ? 0 : MPI_MODE_NOSUCCEED, windows[me]);
  }
  return NULL;
}

/* Rank 0's epoch can end only after its other thread has sent a word to rank 1. */
static void* access_window(void* which) {
  char word = 0;
  if (which != NULL && rank == 0) {
    usleep(20000);
    MPI_Send(&word, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  } else if (which == NULL && rank == 0) {
    MPI_Win_start(peer, 0, windows[0]);
    MPI_Put(&word, 1, MPI_BYTE, 1, 0, 1, MPI_BYTE, windows[0]);
    MPI_Win_complete(windows[0]);
  } else if (which == NULL) {
    MPI_Recv(&word, 1, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Win_post(peer, 0, windows[0]);
    MPI_Win_wait(windows[0]);
  }
  return NULL;
}

static void overlap(void) {
  MPI_Group world;
  void* base;
  const int other = 1 - rank;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &other, &peer);
  for (int i = 0; i < 2; ++i) {
    MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &windows[i]);
  }
  together(construct, 2);
  together(access_window, 2);
  for (int i = 0; i < 2; ++i) MPI_Win_free(&windows[i]);
}

int main(int argc, char** argv) {
  int level, found;
  const int overlaps = strcmp(argv[1], "overlap") == 0;
  MPI_Init_thread(&argc, &argv, overlaps ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (overlaps) overlap();
  if (strcmp(argv[1], "fork") == 0) {
    compute(NULL);
    together(compute, 4);
    compute(NULL);
  }
  if (strcmp(argv[1], "funnel") == 0) funnel();
  if (strcmp(argv[1], "turns") == 0) {
    pthread_barrier_init(&turn, NULL, 2);
    together(take_turns, 2);
  }
  if (strcmp(argv[1], "poll") == 0) {
    pthread_t worker;
    pthread_create(&worker, NULL, compute, NULL);
    while (!done) MPI_Iprobe(1 - rank, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    pthread_join(worker, NULL);
  }
  return MPI_Finalize();
}
