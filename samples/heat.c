/* Heat on a plate, by Jacobi's method. Each rank owns a square of it. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define N 512
#define MELTING 933.5

static double now[N + 2][N + 2], next[N + 2][N + 2];
static int sides[4];
static MPI_Datatype column;

static void exchange(MPI_Comm grid)
{
    MPI_Request requests[8];
    MPI_Irecv(&now[0][1], N, MPI_DOUBLE, sides[0], 0, grid, &requests[0]);
    MPI_Irecv(&now[N + 1][1], N, MPI_DOUBLE, sides[1], 0, grid, &requests[1]);
    MPI_Irecv(&now[1][0], 1, column, sides[2], 0, grid, &requests[2]);
    MPI_Irecv(&now[1][N + 1], 1, column, sides[3], 0, grid, &requests[3]);
    MPI_Isend(&now[1][1], N, MPI_DOUBLE, sides[0], 0, grid, &requests[4]);
    MPI_Isend(&now[N][1], N, MPI_DOUBLE, sides[1], 0, grid, &requests[5]);
    MPI_Isend(&now[1][1], 1, column, sides[2], 0, grid, &requests[6]);
    MPI_Isend(&now[1][N], 1, column, sides[3], 0, grid, &requests[7]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

static void relax(void)
{
    for (int i = 1; i <= N; i++)
        for (int j = 1; j <= N; j++)
            next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
}

/* Only the ranks under the flame have cells that melt. */
static void melt(void)
{
    for (int i = 1; i <= N; i++)
        for (int j = 1; j <= N; j++)
            if (next[i][j] > MELTING)
                for (int k = 0; k < 40; k++)
                    next[i][j] -= 0.01 * log1p(next[i][j] - MELTING);
}

static double residual(MPI_Comm grid)
{
    double most = 0;
    for (int i = 1; i <= N; i++)
        for (int j = 1; j <= N; j++)
            most = fmax(most, fabs(next[i][j] - now[i][j]));
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, grid);
    return most;
}

static double step(MPI_Comm grid)
{
    exchange(grid);
    relax();
    melt();
    double change = residual(grid);
    memcpy(now, next, sizeof now);
    return change;
}

static MPI_Comm set_up(void)
{
    MPI_Comm grid;
    int size, rank, sizes[2] = {0, 0}, periodic[2] = {0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, sizes);
    MPI_Cart_create(MPI_COMM_WORLD, 2, sizes, periodic, 0, &grid);
    MPI_Cart_shift(grid, 0, 1, &sides[0], &sides[1]);
    MPI_Cart_shift(grid, 1, 1, &sides[2], &sides[3]);
    MPI_Type_vector(N, 1, N + 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Comm_rank(grid, &rank);
    for (int i = 1; i <= N; i++)
        for (int j = 1; j <= N; j++)
            now[i][j] = rank == 5 || rank == 6 ? 1500 : 293;
    return grid;
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    MPI_Comm grid = set_up();
    for (int turn = 0; turn < 20; turn++)
        printf("%g\n", step(grid));
    return MPI_Finalize();
}
