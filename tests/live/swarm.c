/* Many simulated ranks in one process, each with a connection of its own and ten reports a second.
 *
 *     swarm SIDE REPORTS
 *
 * They are a stencil on a cube of SIDE ranks a side, whose plane z=3 works longer. It prints what it has sent.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 32, MESSAGES = 20, BYTES = 8192 };

static void check(int holds, const char *what) {
  if (!holds) perror(what), exit(1);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  const char *address = getenv("TRACESCAPE_ADDRESS"), *token = getenv("TRACESCAPE_TOKEN");
  check(argc == 3 && address && token, "usage: tracescape live -- swarm SIDE REPORTS");
  int side = atoi(argv[1]), reports = atoi(argv[2]), ranks = side * side * side, on = 1;
  int *sockets = calloc(ranks, sizeof *sockets);
  double *last = calloc(ranks, sizeof *last), *worked = calloc(ranks, sizeof *worked);
  double *waited = calloc(ranks, sizeof *waited);
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = ranks + 16;
  check(!setrlimit(RLIMIT_NOFILE, &files), "too few open files are allowed");

  struct sockaddr_in viewer = {AF_INET, htons(atoi(strrchr(address, ':') + 1)), {htonl(INADDR_LOOPBACK)}, {0}};
  for (int rank = 0; rank < ranks; rank++) {
    sockets[rank] = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(sockets[rank], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    check(!connect(sockets[rank], (struct sockaddr *)&viewer, sizeof viewer), "connect");
    dprintf(sockets[rank], "hello %s %d %d node-%d\n", token, rank, ranks, rank / 64);
  }

  long long messages = 0;
  double start = seconds();
  for (int report = 1; report <= reports; report++)
    for (int rank = 0; rank < ranks; rank++) {
      double early = start + 0.1 * (report + (double)(rank * BATCHES / ranks) / BATCHES) - seconds();
      if (early > 0) usleep(early * 1e6);
      double now = seconds() - start, share = (rank % side == 3 ? 0.92 : 0.55) + 0.04 * drand48();
      worked[rank] += (now - last[rank]) * share;
      waited[rank] += (now - last[rank]) * (1 - share);
      last[rank] = now;
      char text[1024], *end = text;
      end += sprintf(end, "time %llde-6 %d auto relax\n", (long long)(worked[rank] * 1e6), report);
      end += sprintf(end, "time %llde-6 %d auto MPI_Waitall\n", (long long)(waited[rank] * 1e6), report);
      for (int stride = 1; stride < ranks; stride *= side)
        for (int step = -1; step <= 1; step += 2)
          if ((unsigned)(rank / stride % side + step) < (unsigned)side) {
            long long count = (long long)report * MESSAGES;
            end += sprintf(end, "sent %d %lld %lld\n", rank + step * stride, count, count * BYTES);
            messages += MESSAGES;
          }
      end += sprintf(end, "report %llde-6\n%s", (long long)(now * 1e6), report == reports ? "bye\n" : "");
      check(write(sockets[rank], text, end - text) == end - text, "write");
    }
  double taken = seconds() - start;
  for (int rank = 0; rank < ranks; rank++)
    for (char answer[64]; read(sockets[rank], answer, sizeof answer) > 0;) {}
  fprintf(stderr, "{\"reports\": %lld, \"messages\": %lld, \"bytes\": %lld, \"seconds\": %.2f}\n",
          (long long)ranks * reports, messages, messages * BYTES, taken);
  return 0;
}
