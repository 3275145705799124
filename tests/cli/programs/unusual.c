/* On two ranks: overlapping calls in two threads, a file written in the background, polls, a window, or what cannot be recorded. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char out[1 << 20];
static char in[1 << 20];
static int other;

/* The CPU's clock stands still, but for a microsecond at each reading while `ticking` is set. */
static long ticking, ticks;
int clock_gettime(clockid_t clock, struct timespec* time) {
  if (clock != CLOCK_THREAD_CPUTIME_ID) return syscall(SYS_clock_gettime, clock, time);
  ticks += ticking;
  *time = (struct timespec){1 + ticks / 1000000, ticks % 1000000 * 1000};
  return 0;
}

static void* receive_all(void* unused) {
  for (int i = 0; i < 50; ++i) MPI_Recv(in, sizeof in, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return unused;
}

int main(int argc, char** argv) {
  int level, rank;
  MPI_Request request;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  other = 1 - rank;
  if (strcmp(argv[1], "threads") == 0) {
    pthread_t receiver;
    pthread_create(&receiver, NULL, receive_all, NULL);
    for (int i = 0; i < 50; ++i) {
      MPI_Ssend(out, sizeof out, MPI_BYTE, other, 0, MPI_COMM_WORLD);
      if (i % 10 == 0) MPI_Barrier(MPI_COMM_WORLD);
    }
    pthread_join(receiver, NULL);
  } else if (strcmp(argv[1], "file") == 0) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_Pcontrol(1);
    MPI_File_iwrite_at(file, rank * sizeof out, out, sizeof out, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Pcontrol(0);
    MPI_File_close(&file);
  } else if (strcmp(argv[1], "spin") == 0) {
    MPI_Pcontrol(1);
    ticking = 1;
    for (int i = 0, found; i < 100000; ++i) MPI_Iprobe(other, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Pcontrol(0);
  } else if (strcmp(argv[1], "status") == 0) {
    int done = 0;
    if (rank == 0) MPI_Send(out, 100000, MPI_BYTE, other, 0, MPI_COMM_WORLD);
    MPI_Irecv(in, 100000, MPI_BYTE, other, 0, MPI_COMM_WORLD, &request);
    while (!done) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(in, 100000, MPI_BYTE, other, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (strcmp(argv[1], "window") == 0) {
    MPI_Comm node;
    MPI_Win window;
    void* base;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, node, &base, &window);
    MPI_Win_lock(MPI_LOCK_SHARED, other, MPI_MODE_NOCHECK, window);
    MPI_Get_accumulate(out, 8, MPI_DOUBLE, in, 8, MPI_DOUBLE, other, 0, 8, MPI_DOUBLE, MPI_NO_OP, window);
    for (int i = 0; i < 1000; ++i) MPI_Win_sync(window);
    MPI_Win_unlock(other, window);
    MPI_Win_free(&window);
  } else {
    dlopen(argv[1], RTLD_NOW);
#if MPI_VERSION >= 4
    MPI_Bcast_c(out, 8, MPI_BYTE, 0, MPI_COMM_WORLD);
#endif
  }
  return MPI_Finalize();
}
