/* On two ranks: overlapping calls in two threads, a file written in the background, polls, a window, layouts,
 * signals, many messages, or what cannot be recorded. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char out[1 << 20];
static char in[1 << 20];
static int other;

/* Once `ticking` is set, this thread's clocks stand still, but for a microsecond at each reading and the program's `work`. */
static __thread long ticking, ticks;
int clock_gettime(clockid_t clock, struct timespec* time) {
  Dl_info caller;
  if (!ticking || !dladdr(__builtin_return_address(0), &caller) || !strstr(caller.dli_fname, "fabrisim-record"))
    return syscall(SYS_clock_gettime, clock, time);
  ++ticks;
  *time = (struct timespec){1 + ticks / 1000000, ticks % 1000000 * 1000};
  return 0;
}

static void work(long microseconds) { ticks += microseconds; }

static void keep_first(void* from, void* to, int* count, MPI_Datatype* type) {}

/* Sends that need packing have odd tags. */
static void layouts(int rank) {
  MPI_Datatype run, strided, column, transposed, padded;
  MPI_Op ordered;
  MPI_Type_vector(8, 1, 8, MPI_DOUBLE, &column);
  MPI_Type_create_hvector(8, 1, 8, column, &transposed);
  MPI_Type_vector(8, 2, 2, MPI_DOUBLE, &run);
  MPI_Type_create_resized(MPI_DOUBLE, 0, 16, &padded);
  MPI_Type_commit(&transposed), MPI_Type_commit(&run), MPI_Type_commit(&padded);
  MPI_Sendrecv(out, 1, transposed, other, 1, in, 4, run, other, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out, 1, padded, other, 2, in, 1, padded, other, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out, 2, padded, other, 3, in, 2, MPI_DOUBLE, other, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Bcast(in, rank == 0 ? 1 : 16, rank == 0 ? run : MPI_DOUBLE, 0, MPI_COMM_WORLD);
  /* The next type may get its handle. */
  MPI_Type_free(&run);
  MPI_Type_vector(8, 2, 3, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  MPI_Gather(out, 16, MPI_DOUBLE, in, 1, strided, 0, MPI_COMM_WORLD);
  MPI_Op_create(keep_first, 0, &ordered);
  MPI_Reduce(out, in, 4, MPI_INT, ordered, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Send(out, 1, strided, other, 5, MPI_COMM_WORLD);
  if (rank == 1) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Recv(in, 1, strided, other, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void* receive_all(void* unused) {
  for (int i = 0; i < 50; ++i) MPI_Recv(in, sizeof in, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return unused;
}

int main(int argc, char** argv) {
  int level, rank;
  MPI_Request request;
  ticking = strcmp(argv[1], "ticks") == 0;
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
  } else if (ticking) {
    for (int i = 0; i < 100; ++i) MPI_Barrier(MPI_COMM_WORLD);
    work(500);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0, found; i < 1200; ++i) {
      work(i < 1000 ? 0 : i < 1100 ? 50 : 1000);
      MPI_Iprobe(other, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
  } else if (strcmp(argv[1], "layouts") == 0) {
    layouts(rank);
  } else if (strcmp(argv[1], "signals") == 0) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, other, &reversed);
    for (int i = 0; i < 12; ++i) {
      if (i == 2 + rank || i == 8) raise(SIGUSR2);
      MPI_Barrier(MPI_COMM_SELF);
      MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, reversed, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  } else if (strcmp(argv[1], "long") == 0) {
    /* Megabytes of records. For the first half of them, or with a second argument for all, files may hold little. */
    struct rlimit room, little;
    getrlimit(RLIMIT_FSIZE, &room);
    little = (struct rlimit){10000, room.rlim_max};
    setrlimit(RLIMIT_FSIZE, &little);
    for (int i = 0; i < 200000; ++i) {
      if (i == 100000 && argc == 2) setrlimit(RLIMIT_FSIZE, &room);
      MPI_Barrier(MPI_COMM_SELF);
    }
  } else if (strcmp(argv[1], "many") == 0) {
    for (int i = 0; i < 1000; ++i) MPI_Sendrecv(out, 1, MPI_BYTE, other, 0, in, 1, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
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
  }
  return MPI_Finalize();
}
