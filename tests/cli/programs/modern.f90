! Two ranks run a persistent allreduce twice and swap ten doubles, through MPI 4's calls in mpi_f08.
program modern
  use mpi_f08
  integer :: rank
  double precision, asynchronous :: values(10), sums(10)
  type(MPI_Request) :: request
  values = 0
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Allreduce_init(values, sums, 10, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, request)
  call MPI_Start(request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Start(request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Request_free(request)
  call MPI_Isendrecv(values, 10, MPI_DOUBLE_PRECISION, 1 - rank, 0, sums, 10, MPI_DOUBLE_PRECISION, 1 - rank, 0, &
                     MPI_COMM_WORLD, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Finalize()
end program
