/* A Jacobi solver with uneven work, and a knob that moves its partition. MIT OR Apache-2.0.
 *
 *     mpicc -O2 -pthread jacobi.c -o jacobi -lm
 *     tracescape live -- mpirun -n 16 ./jacobi [--steps N] [--sleep]
 *
 * It finds the temperature of a plate that a reaction heats. The reaction takes more substeps towards one corner, so
 * equal blocks are unequal work. The knob moves the cuts from equal cells at 0 to equal work at 1, and too far beyond.
 * The result does not depend on it, nor on the number of ranks.
 *
 * With more ranks than cores, ranks slow each other down and all seem busy. --sleep takes one substep and sleeps for
 * the rest, as if each rank had a core of its own.
 */
#include <math.h>
#include <mpi.h>

#define TRACESCAPE_IMPLEMENTATION
#include "tracescape.h"

enum { SIDE = 240, WIDTH = SIDE + 2, SUBSTEPS = 8 };
/* With --sleep, a balanced step takes this long. */
static const double SLEEP_SECONDS = 0.05;

/* Each rank has room for the whole plate, and keeps its own block and the cells around it up to date. */
static double heat[WIDTH][WIDTH], next[WIDTH][WIDTH];
static MPI_Comm grid;
static int sizes[2], place[2], first[2], past[2];

/* A cell costs the product of this for its row and for its column. */
static double cost(int line) { return 1 + 2 * exp(-pow(3.0 * (SIDE - line) / SIDE, 2)); }

static double cost_of(int from, int to) {
  double sum = 0;
  for (int line = from; line < to; line++) sum += cost(line);
  return sum;
}

/* The first line of part `index` of `parts`. */
static int cut(int index, int parts, double shift) {
  double wanted = cost_of(1, SIDE + 1) * index / parts, before = 0;
  int line = 1;
  while (line <= SIDE && before + cost(line) / 2 < wanted) before += cost(line++);
  return (int)lround((1 - shift) * (1 + (double)SIDE * index / parts) + shift * line);
}

/* Gives every rank the whole plate. */
static void gather(void) {
  for (int y = 0; y < WIDTH; y++)
    for (int x = 0; x < WIDTH; x++)
      if (y < first[0] || y >= past[0] || x < first[1] || x >= past[1]) heat[y][x] = 0;
  MPI_Allreduce(MPI_IN_PLACE, heat, WIDTH * WIDTH, MPI_DOUBLE, MPI_SUM, grid);
}

static void partition(double shift) {
  for (int axis = 0; axis < 2; axis++) {
    first[axis] = cut(place[axis], sizes[axis], shift);
    past[axis] = cut(place[axis] + 1, sizes[axis], shift);
  }
}

static void exchange(void) {
  MPI_Datatype edges[2];
  MPI_Type_contiguous(past[1] - first[1], MPI_DOUBLE, &edges[0]);
  MPI_Type_vector(past[0] - first[0], 1, WIDTH, MPI_DOUBLE, &edges[1]);
  for (int axis = 0; axis < 2; axis++) {
    int before, after, step = axis ? 1 : WIDTH, length = (past[axis] - first[axis]) * step;
    double *start = &heat[0][0] + first[0] * WIDTH + first[1];
    MPI_Datatype edge = edges[axis];
    MPI_Type_commit(&edge);
    MPI_Cart_shift(grid, axis, 1, &before, &after);
    MPI_Sendrecv(start, 1, edge, before, 0, start + length, 1, edge, after, 0, grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(start + length - step, 1, edge, after, 1, start - step, 1, edge, before, 1, grid, MPI_STATUS_IGNORE);
    MPI_Type_free(&edge);
  }
}

/* The heat that burning fuel gives off at `temperature`. */
static double reaction(double temperature, int substeps) {
  double fuel = 1;
  for (int step = 0; step < substeps; step++) fuel -= fuel * exp(-1 / (1 + temperature * fuel)) / substeps;
  return 1e-3 * (1 - fuel);
}

/* Returns the largest change. */
static double relax(int sleeps) {
  double largest = 0;
  for (int y = first[0]; y < past[0]; y++)
    for (int x = first[1]; x < past[1]; x++) {
      double source = reaction(heat[y][x], sleeps ? 1 : (int)lround(SUBSTEPS * cost(y) * cost(x)));
      next[y][x] = (heat[y - 1][x] + heat[y + 1][x] + heat[y][x - 1] + heat[y][x + 1] + source) / 4;
      largest = fmax(largest, fabs(next[y][x] - heat[y][x]));
    }
  for (int y = first[0]; y < past[0]; y++)
    for (int x = first[1]; x < past[1]; x++) heat[y][x] = next[y][x];
  if (sleeps) {
    double share = cost_of(first[0], past[0]) * cost_of(first[1], past[1]) / pow(cost_of(1, SIDE + 1), 2);
    usleep((useconds_t)(1e6 * SLEEP_SECONDS * share * sizes[0] * sizes[1]));
  }
  return largest;
}

int main(int argc, char **argv) {
  int rank, ranks, steps = 0, sleeps = 0, periodic[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, sizes);
  int is_usage_right = sizes[0] <= SIDE / 6;
  for (int index = 1; index < argc; index++) {
    if (!strcmp(argv[index], "--sleep"))
      sleeps = 1;
    else
      is_usage_right &= !strcmp(argv[index], "--steps") && ++index < argc && (steps = atoi(argv[index])) > 0;
  }
  if (!is_usage_right) {
    if (rank == 0) fprintf(stderr, "usage: jacobi [--steps N] [--sleep], on up to 40 by 40 ranks\n");
    MPI_Finalize();
    return 2;
  }
  MPI_Cart_create(MPI_COMM_WORLD, 2, sizes, periodic, 0, &grid);
  MPI_Cart_coords(grid, rank, 2, place);
  tracescape_start(rank, ranks);

  double shift = 0, residual = 1;
  partition(shift);
  for (int step = 0; steps ? step < steps : residual > 1e-9; step++) {
    tracescape_enter("exchange");
    exchange();
    tracescape_leave();

    tracescape_enter("relax");
    double agreed[2] = {relax(sleeps), 0};
    tracescape_leave();
    tracescape_metric("cells", (past[0] - first[0]) * (past[1] - first[1]));

    /* Rank 0 reads the knob, and the others learn it along with the residual. */
    if (rank == 0) agreed[1] = tracescape_knob("partition", 0, 1.3, 0);
    tracescape_enter("agree");
    MPI_Allreduce(MPI_IN_PLACE, agreed, 2, MPI_DOUBLE, MPI_MAX, grid);
    tracescape_leave();
    residual = agreed[0];
    if (agreed[1] != shift) {
      tracescape_enter("repartition");
      gather();
      partition(shift = agreed[1]);
      tracescape_leave();
    }
  }
  gather();
  double sum = 0;
  for (int y = 1; y <= SIDE; y++)
    for (int x = 1; x <= SIDE; x++) sum += heat[y][x];
  if (rank == 0) printf("mean temperature %.15g, residual %.6g\n", sum / (SIDE * SIDE), residual);
  tracescape_stop();
  MPI_Finalize();
  return 0;
}
