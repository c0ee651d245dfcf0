/* An MPI program that knows nothing of tracescape, and sends in every way. On 4 ranks, each sends to the next:
 *
 *     100 × 8 B blocking, 100 × 12 B immediate, 10 × 48 B of a strided type, 3 × 0 B, 5 × 16 B in place,
 *     and 2 × 7 × 4 B by a persistent request: 232 messages of 2616 B.
 *
 * On a communicator in reverse order each sends 9 × 100 B to its next there, which is its previous.
 * The last rank sleeps a while before the barrier, so that the totals come in several reports.
 */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, ranks, provided;
  double out[16] = {0}, in[16];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm world = MPI_COMM_WORLD, reversed;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  MPI_Request requests[2];
  MPI_Datatype strided;
  MPI_Type_vector(3, 2, 4, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);

  for (int turn = 0; turn < 100; turn++) {
    MPI_Irecv(in, 1, MPI_DOUBLE, previous, 0, world, requests);
    MPI_Send(out, 1, MPI_DOUBLE, next, 0, world);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Isend(out, 3, MPI_INT, next, 1, world, requests);
    MPI_Recv(in, 3, MPI_INT, MPI_ANY_SOURCE, 1, world, MPI_STATUS_IGNORE);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Send(out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, world);
  }
  for (int turn = 0; turn < 10; turn++)
    MPI_Sendrecv(out, 1, strided, next, 2, in, 6, MPI_DOUBLE, previous, 2, world, MPI_STATUS_IGNORE);
  for (int turn = 0; turn < 3; turn++) {
    MPI_Irecv(in, 0, MPI_INT, previous, 3, world, requests);
    MPI_Ssend(out, 0, MPI_INT, next, 3, world);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  }
  for (int turn = 0; turn < 5; turn++)
    MPI_Sendrecv_replace(out, 2, MPI_DOUBLE, next, 4, previous, 4, world, MPI_STATUS_IGNORE);

  /* The second time, the receive may get the handle that the send had. */
  for (int sender = 0; sender < 2; sender++) {
    if (sender) MPI_Recv_init(in, 1, MPI_INT, previous, 5, world, &requests[0]);
    MPI_Send_init(out, 1, MPI_INT, next, 5, world, &requests[sender]);
    if (!sender) MPI_Recv_init(in, 1, MPI_INT, previous, 5, world, &requests[1]);
    for (int turn = 0; turn < 7; turn++) {
      if (turn % 2)
        MPI_Startall(2, requests);
      else
        MPI_Start(&requests[0]), MPI_Start(&requests[1]);
      MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[1]);
    MPI_Request_free(&requests[0]);
  }

  MPI_Comm_split(world, 0, -rank, &reversed);
  MPI_Comm_rank(reversed, &rank);
  for (int turn = 0; turn < 9; turn++)
    MPI_Sendrecv(out, 100, MPI_BYTE, (rank + 1) % ranks, 6, in, 100, MPI_BYTE, MPI_ANY_SOURCE, 6, reversed,
                 MPI_STATUS_IGNORE);
  MPI_Comm_free(&reversed);
  if (rank == 0) usleep(300000);
  MPI_Barrier(world);
  MPI_Finalize();
  return 0;
}
