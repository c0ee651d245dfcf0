/* Writes FOLDER/traces.otf2: a periodic 3D stencil with about so many events, in which one rank is slow.
 *
 *   cc -O2 otf2_stencil.c -o otf2_stencil -lopen-trace-format2
 *   ./otf2_stencil FOLDER 8x8x8 1e9 [RANKS_PER_HOST [SKEW_NS]]
 *
 * The clock of host h is ahead by (h % 3) * SKEW_NS. A rank's times follow from its number and the iteration alone,
 * so the ranks are written one after another, in constant memory. It prints the slow rank and what it has written. */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAIN, COMPUTE, IRECV, ISEND, WAITALL, ALLREDUCE, REGIONS };
enum { EMPTY = REGIONS, NODE, FIRST_NAME };
enum { WORLD = 0, FACES = 6, BYTES = 8192, EVENTS_PER_ITERATION = 8 + 8 * FACES };
/* In nanoseconds. */
enum { WORK = 1000000, SLOW_WORK = 1600000, JITTER = 50000, CALL = 1000, LATENCY = 5000, PERIOD = 1700000 };

static uint32_t sizes[3], ranks, slow, per_host = 64;
static uint64_t iterations, skew;

static void check(OTF2_ErrorCode status) {
  if (status != OTF2_SUCCESS) {
    fprintf(stderr, "error: %s\n", OTF2_Error_GetDescription(status));
    exit(1);
  }
}

static uint32_t neighbour(uint32_t rank, int face) {
  const uint32_t strides[3] = {sizes[1] * sizes[2], sizes[2], 1};
  const uint32_t size = sizes[face / 2], stride = strides[face / 2], at = rank / stride % size;
  return rank - at * stride + (at + (face % 2 ? size - 1 : 1)) % size * stride;
}

static uint64_t end_of_work(uint32_t rank, uint64_t iteration) {
  uint64_t noise = (iteration * ranks + rank + 1) * UINT64_C(0x9e3779b97f4a7c15);
  noise = (noise ^ noise >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return iteration * PERIOD + (rank == slow ? SLOW_WORK : WORK) + (noise >> 32) % JITTER;
}

static void write_iteration(OTF2_EvtWriter *out, uint32_t rank, uint64_t iteration, uint64_t ahead) {
  const uint64_t request = iteration * 2 * FACES, end = ahead + (iteration + 1) * PERIOD;
  uint64_t now = ahead + end_of_work(rank, iteration);
  check(OTF2_EvtWriter_Enter(out, NULL, end - PERIOD, COMPUTE));
  check(OTF2_EvtWriter_Leave(out, NULL, now, COMPUTE));
  uint64_t done = now + (2 * FACES + 1) * CALL;
  for (int face = 0; face < FACES; face++) {
    const uint32_t peer = neighbour(rank, face);
    check(OTF2_EvtWriter_Enter(out, NULL, now, IRECV));
    check(OTF2_EvtWriter_MpiIrecvRequest(out, NULL, now, request + face));
    check(OTF2_EvtWriter_Leave(out, NULL, now += CALL, IRECV));
    check(OTF2_EvtWriter_Enter(out, NULL, now, ISEND));
    check(OTF2_EvtWriter_MpiIsend(out, NULL, now, peer, WORLD, face, BYTES, request + FACES + face));
    check(OTF2_EvtWriter_Leave(out, NULL, now += CALL, ISEND));
    const uint64_t arrival = ahead + end_of_work(peer, iteration) + (2 * (face ^ 1) + 1) * CALL + LATENCY;
    done = arrival > done ? arrival : done;
  }
  check(OTF2_EvtWriter_Enter(out, NULL, now, WAITALL));
  for (int face = 0; face < FACES; face++) {
    check(OTF2_EvtWriter_MpiIrecv(out, NULL, done, neighbour(rank, face), WORLD, face ^ 1, BYTES, request + face));
    check(OTF2_EvtWriter_MpiIsendComplete(out, NULL, done, request + FACES + face));
  }
  check(OTF2_EvtWriter_Leave(out, NULL, done, WAITALL));
  check(OTF2_EvtWriter_Enter(out, NULL, done, ALLREDUCE));
  check(OTF2_EvtWriter_MpiCollectiveBegin(out, NULL, done));
  check(OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, end, OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD, OTF2_UNDEFINED_UINT32, 8, 8));
  check(OTF2_EvtWriter_Leave(out, NULL, end, ALLREDUCE));
}

static void write_rank(OTF2_Archive *archive, uint32_t rank) {
  OTF2_EvtWriter *out = OTF2_Archive_GetEvtWriter(archive, rank);
  const uint64_t ahead = rank / per_host % 3 * skew;
  check(OTF2_EvtWriter_Enter(out, NULL, ahead, MAIN));
  for (uint64_t iteration = 0; iteration < iterations; iteration++) write_iteration(out, rank, iteration, ahead);
  check(OTF2_EvtWriter_Leave(out, NULL, ahead + iterations * PERIOD, MAIN));
  check(OTF2_Archive_CloseEvtWriter(archive, out));
  check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank)));
}

static OTF2_StringRef numbered(OTF2_GlobalDefWriter *out, const char *noun, uint32_t number) {
  static OTF2_StringRef next = FIRST_NAME;
  char name[32];
  snprintf(name, sizeof name, "%s%" PRIu32, noun, number);
  check(OTF2_GlobalDefWriter_WriteString(out, next, name));
  return next++;
}

static void write_definitions(OTF2_GlobalDefWriter *out, uint64_t events_of_rank) {
  const char *names[] = {"main", "compute", "MPI_Irecv", "MPI_Isend", "MPI_Waitall", "MPI_Allreduce", "", "node"};
  uint64_t *members = calloc(ranks, sizeof *members);
  check(members ? OTF2_SUCCESS : OTF2_ERROR_ENOMEM);
  check(OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, iterations * PERIOD + 2 * skew, 0));
  for (int name = 0; name < FIRST_NAME; name++) check(OTF2_GlobalDefWriter_WriteString(out, name, names[name]));
  for (int region = 0; region < REGIONS; region++) {
    check(OTF2_GlobalDefWriter_WriteRegion(out, region, region, region, EMPTY, OTF2_REGION_ROLE_FUNCTION,
                                           region < IRECV ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI, 0, EMPTY, 0, 0));
  }
  for (uint32_t rank = 0; rank < ranks; rank++) {
    const uint32_t host = rank / per_host;
    if (rank % per_host == 0) {
      check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out, host, numbered(out, "host", host), NODE, OTF2_UNDEFINED_UINT32));
    }
    check(OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, numbered(out, "rank ", rank),
                                                  OTF2_LOCATION_GROUP_TYPE_PROCESS, host, OTF2_UNDEFINED_UINT32));
    check(OTF2_GlobalDefWriter_WriteLocation(out, rank, EMPTY, OTF2_LOCATION_TYPE_CPU_THREAD, events_of_rank, rank));
    members[rank] = rank;
  }
  check(OTF2_GlobalDefWriter_WriteGroup(out, 0, EMPTY, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, ranks, members));
  check(OTF2_GlobalDefWriter_WriteGroup(out, 1, EMPTY, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, ranks, members));
  check(OTF2_GlobalDefWriter_WriteComm(out, WORLD, EMPTY, 1, OTF2_UNDEFINED_COMM, 0));
  free(members);
}

static OTF2_FlushType always(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller, bool is_final) {
  (void)data, (void)type, (void)location, (void)caller, (void)is_final;
  return OTF2_FLUSH;
}

int main(int argc, char **argv) {
  const bool has_grid = argc > 3 && sscanf(argv[2], "%4" SCNu32 "x%4" SCNu32 "x%4" SCNu32, sizes, sizes + 1, sizes + 2) == 3;
  const double cells = (double)sizes[0] * sizes[1] * sizes[2], events = has_grid ? atof(argv[3]) : 0;
  if (argc > 4) per_host = (uint32_t)atol(argv[4]);
  if (argc > 5) skew = (uint64_t)atoll(argv[5]);
  if (!(events >= 1 && events <= 1e12) || cells < 1 || cells > 1 << 20 || per_host == 0) {
    fprintf(stderr, "usage: %s FOLDER 8x8x8 EVENTS [RANKS_PER_HOST [SKEW_NS]]\n", argv[0]);
    return 2;
  }
  ranks = (uint32_t)cells, slow = (uint32_t)(ranks * 0.6);
  iterations = (uint64_t)(events / ranks / EVENTS_PER_ITERATION) + 1;

  /* The library wants room for ten bytes of each member of a group in one chunk. */
  const uint64_t definition_chunk = OTF2_CHUNK_SIZE_MIN * (1 + ranks * 10 / OTF2_CHUNK_SIZE_MIN);
  OTF2_Archive *archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, definition_chunk,
                                            OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always};
  check(OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
  check(OTF2_Archive_OpenEvtFiles(archive));
  check(OTF2_Archive_OpenDefFiles(archive));
  for (uint32_t rank = 0; rank < ranks; rank++) write_rank(archive, rank);
  const uint64_t events_of_rank = 2 + iterations * EVENTS_PER_ITERATION;
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), events_of_rank);
  check(OTF2_Archive_Close(archive));
  printf("{\"slow_rank\": %" PRIu32 ", \"events\": %" PRIu64 ", \"messages\": %" PRIu64 "}\n", slow, events_of_rank * ranks,
         iterations * ranks * FACES);
  return 0;
}
