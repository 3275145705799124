! Two ranks swap ten doubles, through the module and through mpi_f08.
subroutine swap_again(other)
  use mpi_f08
  integer :: other
  double precision :: values(10)
  values = 0
  call MPI_Sendrecv_replace(values, 10, MPI_DOUBLE_PRECISION, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
end subroutine

program swap
  use mpi
  integer :: rank, error
  double precision :: values(10)
  values = 0
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Sendrecv_replace(values, 10, MPI_DOUBLE_PRECISION, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call swap_again(1 - rank)
  call MPI_Finalize(error)
end program
