/* Prints, for each size, whether a send completes before its receive is posted. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 1; i < argc; ++i) {
    const int bytes = (int)strtol(argv[i], NULL, 10);
    char* data = calloc((size_t)bytes, 1);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Isend(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    /* The message, or the request to send it, has arrived before this ends. */
    for (int round = 0; round < 20; ++round) MPI_Barrier(MPI_COMM_WORLD);
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (rank == 0) puts(done ? "eager" : "rendezvous");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(data);
  }
  MPI_Finalize();
  return 0;
}
