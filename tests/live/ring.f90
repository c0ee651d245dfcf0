! Each rank sends 25 messages of three doubles to the next.
program ring
  use mpi
  implicit none
  integer :: rank, ranks, turn, request, status
  double precision :: outgoing(3) = 0, incoming(3)
  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  do turn = 1, 25
    call MPI_Irecv(incoming, 3, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, status)
    call MPI_Send(outgoing, 3, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), 0, MPI_COMM_WORLD, status)
    call MPI_Wait(request, MPI_STATUS_IGNORE, status)
    call MPI_Allreduce(MPI_IN_PLACE, outgoing, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, status)
  end do
  call MPI_Finalize(status)
end program ring
