/* Prints the nanoseconds that an MPI call takes, in the quickest of several rounds of a loop.
 *
 *     calls send|send-on-grid|test
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 7, TURNS = 300000 };

int main(int argc, char **argv) {
  int rank, ranks, flag, periodic = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  if (!strcmp(argv[1], "send-on-grid")) MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &comm);
  int sends = strcmp(argv[1], "test");
  double least = 1e9, out = 0, in;
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Request none = MPI_REQUEST_NULL;
    double start = MPI_Wtime();
    /* A message to itself is the dearest call for the probe, and the other side adds no noise. */
    for (int turn = 0; turn < TURNS; turn++)
      if (sends)
        MPI_Sendrecv(&out, 1, MPI_DOUBLE, rank, 0, &in, 1, MPI_DOUBLE, rank, 0, comm, MPI_STATUS_IGNORE);
      else
        MPI_Test(&none, &flag, MPI_STATUS_IGNORE);
    double taken = MPI_Wtime() - start;
    least = taken < least ? taken : least;
  }
  fprintf(stderr, "%.1f\n", least / TURNS * 1e9);
  MPI_Finalize();
  return 0;
}
