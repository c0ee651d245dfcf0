/* Makes an unmodified MPI program report to `tracescape live`. MIT OR Apache-2.0.
 *
 *     mpicc -O2 -shared -fPIC -pthread probe.c -o probe.so
 *     LD_PRELOAD=$PWD/probe.so mpirun ./app
 *
 * It times the calls below, and counts each point-to-point message as it is sent.
 */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdint.h>

#define TRACESCAPE_PROBE
#define TRACESCAPE_IMPLEMENTATION
#define TRACESCAPE_API static inline
#include "tracescape.h"

/* Where a call was last made from, which spares the search for its interval. */
struct site {
  int caller, interval;
};

static inline void enter(struct site *site, const char *name) {
  if (!ts_is_timed()) return;
  if (!site->interval || site->caller != ts->current) *site = (struct site){ts->current, ts_callee(name)};
  ts_enter(site->interval);
}

/* Messages */

static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;
static int world_ranks_key;

static int free_world_ranks(MPI_Comm comm, int key, void *ranks, void *extra) {
  (void)comm, (void)key, (void)extra;
  free(ranks);
  return MPI_SUCCESS;
}

/* The rank in MPI_COMM_WORLD of each receiver in `comm`. It is kept as an attribute, which goes with `comm`. */
static int *world_ranks(MPI_Comm comm) {
  int *ranks = NULL, is_known = 0, is_inter, count;
  PMPI_Comm_get_attr(comm, world_ranks_key, &ranks, &is_known);
  if (is_known) return ranks;
  pthread_mutex_lock(&tables);
  PMPI_Comm_get_attr(comm, world_ranks_key, &ranks, &is_known);
  if (!is_known) {
    MPI_Group group, world;
    PMPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &count);
    int *own = malloc(count * sizeof *own);
    if ((ranks = own ? malloc(count * sizeof *ranks) : NULL)) {
      for (int rank = 0; rank < count; rank++) own[rank] = rank;
      PMPI_Group_translate_ranks(group, count, own, world, ranks);
      PMPI_Comm_set_attr(comm, world_ranks_key, ranks);
    }
    free(own);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
  }
  pthread_mutex_unlock(&tables);
  return ranks;
}

struct message {
  int is_real, peer;
  unsigned long long bytes;
};

static inline struct message message(int count, MPI_Datatype type, int receiver, MPI_Comm comm) {
  if (receiver == MPI_PROC_NULL) return (struct message){0, 0, 0};
  MPI_Count size = 0;
  if (count) PMPI_Type_size_x(type, &size);
  if (comm != MPI_COMM_WORLD) {
    int *ranks = world_ranks(comm);
    receiver = ranks ? ranks[receiver] : -1;
  }
  return (struct message){1, receiver, (unsigned long long)count * size};
}

static inline void count(struct message sent) {
  if (sent.is_real) tracescape_sent(sent.peer, sent.bytes);
}

/* What each persistent request sends when it is started. */
static struct persistent {
  MPI_Request request;
  struct message sent;
  struct persistent *next;
} *persistents[1021];

static struct persistent **place_of(MPI_Request request) {
  struct persistent **place = &persistents[(uintptr_t)request % (sizeof persistents / sizeof *persistents)];
  while (*place && (*place)->request != request) place = &(*place)->next;
  return place;
}

static void remember(MPI_Request request, struct message sent) {
  pthread_mutex_lock(&tables);
  struct persistent **place = place_of(request), *next = *place ? (*place)->next : NULL;
  if (!sent.is_real)
    free(*place), *place = next;
  else if (*place || (*place = malloc(sizeof **place)))
    **place = (struct persistent){request, sent, next};
  pthread_mutex_unlock(&tables);
}

static void forget(MPI_Request request) { remember(request, (struct message){0, 0, 0}); }

static void count_started(MPI_Request request) {
  pthread_mutex_lock(&tables);
  struct persistent *found = *place_of(request);
  if (found) count(found->sent);
  pthread_mutex_unlock(&tables);
}

/* The beginning, the grid and the end */

static void begin(void) {
  int rank, ranks;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_world_ranks, &world_ranks_key, NULL);
  ts->is_probed = 1;
  tracescape_start(rank, ranks);
}

/* The first grid that holds all ranks in their order is the run's. */
static void note_grid(MPI_Comm grid) {
  int likeness, axes, sizes[6], periods[6], place[6];
  if (grid == MPI_COMM_NULL || ts->rank != 0 || ts->grid[0]) return;
  PMPI_Comm_compare(grid, MPI_COMM_WORLD, &likeness);
  PMPI_Cartdim_get(grid, &axes);
  if (likeness != MPI_CONGRUENT || axes > 6) return;
  PMPI_Cart_get(grid, axes, sizes, periods, place);
  tracescape_grid(axes, sizes);
}

int MPI_Init(int *argc, char ***argv) {
  int status = PMPI_Init(argc, argv);
  if (status == MPI_SUCCESS) begin();
  return status;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  int status = PMPI_Init_thread(argc, argv, required, provided);
  if (status == MPI_SUCCESS) begin();
  return status;
}

int MPI_Finalize(void) {
  tracescape_enter("MPI_Finalize");
  int status = PMPI_Finalize();
  tracescape_leave();
  ts_finish();
  return status;
}

int MPI_Request_free(MPI_Request *request) {
  if (request) forget(*request);
  return PMPI_Request_free(request);
}

/* The wrappers. Each lists its types, and its parameters are called a1, a2 and so on. */

#define EACH_1(F, t1) F(t1, 1)
#define EACH_2(F, t1, t2) EACH_1(F, t1), F(t2, 2)
#define EACH_3(F, t1, t2, t3) EACH_2(F, t1, t2), F(t3, 3)
#define EACH_4(F, t1, t2, t3, t4) EACH_3(F, t1, t2, t3), F(t4, 4)
#define EACH_5(F, t1, t2, t3, t4, t5) EACH_4(F, t1, t2, t3, t4), F(t5, 5)
#define EACH_6(F, t1, t2, t3, t4, t5, t6) EACH_5(F, t1, t2, t3, t4, t5), F(t6, 6)
#define EACH_7(F, t1, t2, t3, t4, t5, t6, t7) EACH_6(F, t1, t2, t3, t4, t5, t6), F(t7, 7)
#define EACH_8(F, t1, t2, t3, t4, t5, t6, t7, t8) EACH_7(F, t1, t2, t3, t4, t5, t6, t7), F(t8, 8)
#define EACH_9(F, t1, t2, t3, t4, t5, t6, t7, t8, t9) EACH_8(F, t1, t2, t3, t4, t5, t6, t7, t8), F(t9, 9)
#define EACH_12(F, t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11, t12) \
  EACH_9(F, t1, t2, t3, t4, t5, t6, t7, t8, t9), F(t10, 10), F(t11, 11), F(t12, 12)
#define THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, chosen, ...) chosen
#define EACH(F, ...) \
  THIRTEENTH(__VA_ARGS__, EACH_12, , , EACH_9, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, \
             EACH_1, )(F, __VA_ARGS__)
#define TYPED(type, number) type a##number
#define BY_REFERENCE(type, number) MPI_Fint *a##number
#define NAMED(type, number) a##number

/* `then` follows a call that succeeds. It reads parameters by the macros of the language that it is given. */
#define WRAP_C(Name, then, ...)                             \
  int MPI_##Name(EACH(TYPED, __VA_ARGS__)) {                \
    static struct site site;                                \
    enter(&site, "MPI_" #Name);                             \
    int status = PMPI_##Name(EACH(NAMED, __VA_ARGS__));     \
    if (status == MPI_SUCCESS && TS_LOAD(ts->is_on)) then(C); \
    tracescape_leave();                                     \
    return status;                                          \
  }
#define C_INT(value) (value)
#define C_TYPE(value) (value)
#define C_COMM(value) (value)
#define C_COMM_AT(pointer) (*(pointer))
#define C_REQUEST_AT(pointer) (*(pointer))

/* Open MPI's mpif.h and `use mpi` go past the C functions. Those of MPICH and its kin call them. */
#ifdef OPEN_MPI
#define WRAP_FORTRAN(Name, name, then, ...)                                               \
  __attribute__((weak)) void pmpi_##name##_(EACH(BY_REFERENCE, __VA_ARGS__), MPI_Fint *); \
  void mpi_##name##_(EACH(BY_REFERENCE, __VA_ARGS__), MPI_Fint *status) {                 \
    static struct site site;                                                              \
    enter(&site, "MPI_" #Name);                                                           \
    pmpi_##name##_(EACH(NAMED, __VA_ARGS__), status);                                     \
    if (*status == MPI_SUCCESS && TS_LOAD(ts->is_on)) then(FORTRAN);                      \
    tracescape_leave();                                                                   \
  }
#define FORTRAN_INT(pointer) (*(pointer))
#define FORTRAN_TYPE(pointer) PMPI_Type_f2c(*(pointer))
#define FORTRAN_COMM(pointer) PMPI_Comm_f2c(*(pointer))
#define FORTRAN_COMM_AT(pointer) PMPI_Comm_f2c(*(pointer))
#define FORTRAN_REQUEST_AT(pointer) PMPI_Request_f2c(*(pointer))

void mpi_init_(MPI_Fint *status) { *status = MPI_Init(NULL, NULL); }
void mpi_init_thread_(MPI_Fint *required, MPI_Fint *provided, MPI_Fint *status) {
  *status = MPI_Init_thread(NULL, NULL, *required, provided);
}
void mpi_finalize_(MPI_Fint *status) { *status = MPI_Finalize(); }

__attribute__((weak)) void pmpi_request_free_(MPI_Fint *, MPI_Fint *);
void mpi_request_free_(MPI_Fint *request, MPI_Fint *status) {
  forget(PMPI_Request_f2c(*request));
  pmpi_request_free_(request, status);
}
#else
#define WRAP_FORTRAN(...)
#endif

#define WRAP(Name, name, then, ...) WRAP_C(Name, then, __VA_ARGS__) WRAP_FORTRAN(Name, name, then, __VA_ARGS__)

#define MESSAGE(L, comm) message(L##_INT(a2), L##_TYPE(a3), L##_INT(a4), L##_COMM(comm))
#define ONLY_TIMED(L) (void)0
#define SENDS(L) count(MESSAGE(L, a6))
#define SWAPS(L) count(MESSAGE(L, a11))
#define REPLACES(L) count(MESSAGE(L, a8))
#define PREPARES(L) remember(L##_REQUEST_AT(a7), MESSAGE(L, a6))
#define STARTS(L) count_started(L##_REQUEST_AT(a1))
#define STARTS_ALL(L) \
  for (int index = 0; index < L##_INT(a1); index++) count_started(L##_REQUEST_AT(a2 + index))
#define MAKES_GRID(L) note_grid(L##_COMM_AT(a6))

#define IN const void *
#define OUT void *
#define INTS const int *
#define TYPE MPI_Datatype
#define COMM MPI_Comm
#define REQUEST MPI_Request *
#define STATUS MPI_Status *

#define SEND_MODE(Name, name, Immediate, immediate)                         \
  WRAP(Name, name, SENDS, IN, int, TYPE, int, int, COMM)                    \
  WRAP(Immediate, immediate, SENDS, IN, int, TYPE, int, int, COMM, REQUEST) \
  WRAP(Name##_init, name##_init, PREPARES, IN, int, TYPE, int, int, COMM, REQUEST)
SEND_MODE(Send, send, Isend, isend)
SEND_MODE(Ssend, ssend, Issend, issend)
SEND_MODE(Bsend, bsend, Ibsend, ibsend)
SEND_MODE(Rsend, rsend, Irsend, irsend)
WRAP(Sendrecv, sendrecv, SWAPS, IN, int, TYPE, int, int, OUT, int, TYPE, int, int, COMM, STATUS)
WRAP(Sendrecv_replace, sendrecv_replace, REPLACES, OUT, int, TYPE, int, int, int, int, COMM, STATUS)
WRAP(Start, start, STARTS, REQUEST)
WRAP(Startall, startall, STARTS_ALL, int, REQUEST)
WRAP(Cart_create, cart_create, MAKES_GRID, COMM, int, INTS, INTS, int, COMM *)

#define TIME(Name, name, ...) WRAP(Name, name, ONLY_TIMED, __VA_ARGS__)
TIME(Recv, recv, OUT, int, TYPE, int, int, COMM, STATUS)
TIME(Irecv, irecv, OUT, int, TYPE, int, int, COMM, REQUEST)
TIME(Probe, probe, int, int, COMM, STATUS)
TIME(Iprobe, iprobe, int, int, COMM, int *, STATUS)
TIME(Mprobe, mprobe, int, int, COMM, MPI_Message *, STATUS)
TIME(Mrecv, mrecv, OUT, int, TYPE, MPI_Message *, STATUS)
TIME(Wait, wait, REQUEST, STATUS)
TIME(Waitall, waitall, int, REQUEST, STATUS)
TIME(Waitany, waitany, int, REQUEST, int *, STATUS)
TIME(Waitsome, waitsome, int, REQUEST, int *, int *, STATUS)
TIME(Test, test, REQUEST, int *, STATUS)
TIME(Testall, testall, int, REQUEST, int *, STATUS)
TIME(Testany, testany, int, REQUEST, int *, int *, STATUS)
TIME(Testsome, testsome, int, REQUEST, int *, int *, STATUS)

TIME(Barrier, barrier, COMM)
TIME(Bcast, bcast, OUT, int, TYPE, int, COMM)
TIME(Reduce, reduce, IN, OUT, int, TYPE, MPI_Op, int, COMM)
TIME(Allreduce, allreduce, IN, OUT, int, TYPE, MPI_Op, COMM)
TIME(Reduce_scatter, reduce_scatter, IN, OUT, INTS, TYPE, MPI_Op, COMM)
TIME(Reduce_scatter_block, reduce_scatter_block, IN, OUT, int, TYPE, MPI_Op, COMM)
TIME(Scan, scan, IN, OUT, int, TYPE, MPI_Op, COMM)
TIME(Exscan, exscan, IN, OUT, int, TYPE, MPI_Op, COMM)
TIME(Gather, gather, IN, int, TYPE, OUT, int, TYPE, int, COMM)
TIME(Gatherv, gatherv, IN, int, TYPE, OUT, INTS, INTS, TYPE, int, COMM)
TIME(Scatter, scatter, IN, int, TYPE, OUT, int, TYPE, int, COMM)
TIME(Scatterv, scatterv, IN, INTS, INTS, TYPE, OUT, int, TYPE, int, COMM)
TIME(Allgather, allgather, IN, int, TYPE, OUT, int, TYPE, COMM)
TIME(Allgatherv, allgatherv, IN, int, TYPE, OUT, INTS, INTS, TYPE, COMM)
TIME(Alltoall, alltoall, IN, int, TYPE, OUT, int, TYPE, COMM)
TIME(Alltoallv, alltoallv, IN, INTS, INTS, TYPE, OUT, INTS, INTS, TYPE, COMM)
TIME(Alltoallw, alltoallw, IN, INTS, INTS, const TYPE *, OUT, INTS, INTS, const TYPE *, COMM)
TIME(Neighbor_allgather, neighbor_allgather, IN, int, TYPE, OUT, int, TYPE, COMM)
TIME(Neighbor_alltoall, neighbor_alltoall, IN, int, TYPE, OUT, int, TYPE, COMM)
TIME(Neighbor_alltoallv, neighbor_alltoallv, IN, INTS, INTS, TYPE, OUT, INTS, INTS, TYPE, COMM)
TIME(Comm_dup, comm_dup, COMM, COMM *)
TIME(Comm_split, comm_split, COMM, int, int, COMM *)

TIME(Put, put, IN, int, TYPE, int, MPI_Aint, int, TYPE, MPI_Win)
TIME(Get, get, OUT, int, TYPE, int, MPI_Aint, int, TYPE, MPI_Win)
TIME(Accumulate, accumulate, IN, int, TYPE, int, MPI_Aint, int, TYPE, MPI_Op, MPI_Win)
TIME(Win_fence, win_fence, int, MPI_Win)
TIME(Win_lock, win_lock, int, int, int, MPI_Win)
TIME(Win_unlock, win_unlock, int, MPI_Win)
TIME(Win_flush, win_flush, int, MPI_Win)
TIME(Win_flush_all, win_flush_all, MPI_Win)
TIME(Win_wait, win_wait, MPI_Win)
TIME(Win_complete, win_complete, MPI_Win)

#define FILE_ACCESS(name, buffer)                                                        \
  TIME(File_##name, file_##name, MPI_File, buffer, int, TYPE, STATUS)                    \
  TIME(File_##name##_all, file_##name##_all, MPI_File, buffer, int, TYPE, STATUS)        \
  TIME(File_##name##_at, file_##name##_at, MPI_File, MPI_Offset, buffer, int, TYPE, STATUS) \
  TIME(File_##name##_at_all, file_##name##_at_all, MPI_File, MPI_Offset, buffer, int, TYPE, STATUS)
FILE_ACCESS(read, OUT)
FILE_ACCESS(write, IN)
TIME(File_sync, file_sync, MPI_File)
TIME(File_close, file_close, MPI_File *)
/* Fortran passes the length of the name apart. */
WRAP_C(File_open, ONLY_TIMED, COMM, const char *, int, MPI_Info, MPI_File *)
