/* tracescape.h: reports to `tracescape live`, and takes knobs from it. MIT OR Apache-2.0.
 *
 * Define TRACESCAPE_IMPLEMENTATION in one C or C++ file before including this, and link with -pthread (and with -ldl
 * before glibc 2.34). It needs POSIX, and GCC's atomic built-ins, which Clang and the vendors' compilers have too.
 *
 * The calls only add to totals in memory. A thread sends those ten times a second, and drops a report that the viewer
 * is too slow for. Without TRACESCAPE_ADDRESS and TRACESCAPE_TOKEN in the environment nothing is measured or sent.
 * Under the MPI probe both share one connection, and MPI calls appear inside the program's own intervals.
 */
#ifndef TRACESCAPE_H
#define TRACESCAPE_H

#ifndef TRACESCAPE_API
#ifdef __cplusplus
#define TRACESCAPE_API extern "C"
#else
#define TRACESCAPE_API extern
#endif
#endif

/* Begins to report as one of `ranks`, counted from 0. Only the calling thread has its intervals timed. */
TRACESCAPE_API void tracescape_start(int rank, int ranks);
/* Sends the last totals, and waits up to a second for them to arrive. It also happens at exit. */
TRACESCAPE_API void tracescape_stop(void);

/* Intervals nest. A name such as "wait" or "write" sets the band, and time outside all intervals is "compute". */
TRACESCAPE_API void tracescape_enter(const char *name);
TRACESCAPE_API void tracescape_leave(void);

/* Counts a message. `peer` is negative if it is no rank. The probe counts those of MPI by itself. */
TRACESCAPE_API void tracescape_sent(int peer, unsigned long long bytes);
TRACESCAPE_API void tracescape_metric(const char *name, double value);
/* Puts a mark on the timeline. */
TRACESCAPE_API void tracescape_mark(const char *text);
/* Says how the ranks are arranged, with the last axis running fastest. */
TRACESCAPE_API void tracescape_grid(int axes, const int *sizes);

/* Offers a knob, and returns its value: `initial`, until the user turns it. Call it where the program can take a
 * change. Ranks get a change at different moments, so if they must agree, let one ask and tell the others. */
TRACESCAPE_API double tracescape_knob(const char *name, double low, double high, double initial);

#endif

#if defined(TRACESCAPE_IMPLEMENTATION) && !defined(TRACESCAPE_IMPLEMENTED)
#define TRACESCAPE_IMPLEMENTED

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Past these limits, time stays with its caller, messages have no peer, and the rest is left out. */
enum { TS_NAME = 64, TS_INTERVALS = 256, TS_DEPTH = 12, TS_PEERS = 64, TS_METRICS = 32, TS_KNOBS = 16, TS_MARKS = 8 };

#define TS_SECOND 1000000000LL
#define TS_PERIOD (TS_SECOND / 10)
#define TS_LARGEST 1e100
#define TS_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define TS_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

struct ts_interval {
  /* Its own nanoseconds. While it is the innermost, the time of entry is taken off, which leaves it negative.
   * So the sending thread learns from one word how long a call has been blocked, with no lock. */
  long long time;
  long long calls;
  int caller, first_callee, next_callee, depth;
  char name[TS_NAME];
};

struct ts_peer {
  int rank_plus_one;
  unsigned long long count, bytes;
};

/* A metric or a knob. */
struct ts_number {
  char name[TS_NAME];
  double value, low, high, wanted;
  int is_new;
};

struct ts_state {
  int has_started, is_on, is_probed, rank, ranks;
  pthread_t timed_thread;
  int current, untimed_depth, interval_count;
  struct ts_interval intervals[TS_INTERVALS];
  /* The last is for all that find no room. */
  struct ts_peer peers[TS_PEERS + 1];
  /* Closing one end tells the other thread to finish, and that it has. */
  int link[2];
  char host[256], port[16], token[128];

  /* The rest is under the lock, which nobody holds while they wait. */
  int is_locked, metric_count, knob_count, mark_count, is_grid_new;
  struct ts_number metrics[TS_METRICS], knobs[TS_KNOBS];
  char marks[TS_MARKS][TS_NAME], grid[80];
};

static struct ts_state ts_own, *ts = &ts_own;

/* The number in this name changes with the layout of the state. */
#ifdef TRACESCAPE_PROBE
struct ts_state *const tracescape_probe_1 = &ts_own;
#else
__attribute__((constructor(101))) static void ts_find_probe(void) {
  struct ts_state **probe = (struct ts_state **)dlsym(dlopen(NULL, RTLD_LAZY), "tracescape_probe_1");
  if (probe) ts = *probe;
}
#endif

static void ts_lock(void) {
  while (__atomic_exchange_n(&ts->is_locked, 1, __ATOMIC_ACQUIRE)) sched_yield();
}

static void ts_unlock(void) { TS_STORE(ts->is_locked, 0); }

/* It is larger than any interval's time. */
static inline long long ts_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec + 1) * TS_SECOND + now.tv_nsec;
}

/* What the program calls */

static inline int ts_is_timed(void) { return TS_LOAD(ts->is_on) && pthread_equal(pthread_self(), ts->timed_thread); }

static inline void ts_switch_to(int next) {
  struct ts_interval *from = &ts->intervals[ts->current], *to = &ts->intervals[next];
  long long now = ts_now();
  TS_STORE(from->time, from->time + now);
  TS_STORE(to->time, to->time - now);
  ts->current = next;
}

/* The interval called `name` inside the current one, or 0 if there is no room for it. */
static int ts_callee(const char *name) {
  struct ts_interval *caller = &ts->intervals[ts->current];
  int index = caller->first_callee;
  while (index && strncmp(ts->intervals[index].name, name, TS_NAME - 1)) index = ts->intervals[index].next_callee;
  if (index || ts->interval_count == TS_INTERVALS || caller->depth == TS_DEPTH) return index;
  struct ts_interval *callee = &ts->intervals[index = ts->interval_count];
  snprintf(callee->name, TS_NAME, "%.*s", TS_NAME - 1, name);
  callee->caller = ts->current;
  callee->depth = caller->depth + 1;
  callee->next_callee = caller->first_callee;
  caller->first_callee = index;
  TS_STORE(ts->interval_count, index + 1);
  return index;
}

static inline void ts_enter(int index) {
  if (!index || ts->untimed_depth) {
    ts->untimed_depth++;
    return;
  }
  TS_STORE(ts->intervals[index].calls, ts->intervals[index].calls + 1);
  ts_switch_to(index);
}

TRACESCAPE_API void tracescape_enter(const char *name) {
  if (ts_is_timed()) ts_enter(ts_callee(name));
}

TRACESCAPE_API void tracescape_leave(void) {
  if (!ts_is_timed()) return;
  if (ts->untimed_depth)
    ts->untimed_depth--;
  else
    ts_switch_to(ts->intervals[ts->current].caller);
}

TRACESCAPE_API void tracescape_sent(int peer, unsigned long long bytes) {
  struct ts_peer *slot = &ts->peers[TS_PEERS];
  /* Neighbours on a grid lie powers of two apart, so their numbers are scattered first. */
  unsigned first = (unsigned)peer * 2654435761u >> 16;
  for (unsigned step = 0; peer >= 0 && peer < ts->ranks && step < TS_PEERS; step++) {
    struct ts_peer *tried = &ts->peers[(first + step) % TS_PEERS];
    int found = TS_LOAD(tried->rank_plus_one);
    if (!found)
      __atomic_compare_exchange_n(&tried->rank_plus_one, &found, peer + 1, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    if (!found || found == peer + 1) {
      slot = tried;
      break;
    }
  }
  __atomic_fetch_add(&slot->bytes, bytes, __ATOMIC_RELAXED);
  __atomic_fetch_add(&slot->count, 1, __ATOMIC_RELAXED);
}

/* A name that cannot end its line, nor lose spaces on its way. */
static void ts_clean(char *clean, const char *name) {
  size_t length = 0;
  for (name += strspn(name, " "); *name && length < TS_NAME - 1; name++)
    clean[length++] = (unsigned char)*name < ' ' ? '?' : *name;
  while (length && clean[length - 1] == ' ') length--;
  if (!length) clean[length++] = '?';
  clean[length] = 0;
}

/* The one called `name` among `*count`, which is added if there is `room`. */
static struct ts_number *ts_number(struct ts_number *all, int *count, int room, const char *name, double initial) {
  char clean[TS_NAME];
  ts_clean(clean, name);
  for (int index = 0; index < *count; index++)
    if (!strcmp(all[index].name, clean)) return &all[index];
  if (*count >= room) return NULL;
  struct ts_number *added = &all[(*count)++];
  strcpy(added->name, clean);
  added->value = added->wanted = initial;
  added->is_new = 1;
  return added;
}

TRACESCAPE_API void tracescape_metric(const char *name, double value) {
  if (!(value >= -TS_LARGEST && value <= TS_LARGEST)) return;
  ts_lock();
  struct ts_number *metric = ts_number(ts->metrics, &ts->metric_count, TS_METRICS, name, value);
  if (metric) metric->is_new |= metric->value != value, metric->value = value;
  ts_unlock();
}

TRACESCAPE_API double tracescape_knob(const char *name, double low, double high, double initial) {
  if (!(-TS_LARGEST <= low && low < high && high <= TS_LARGEST && low <= initial && initial <= high)) return initial;
  ts_lock();
  struct ts_number *knob = ts_number(ts->knobs, &ts->knob_count, TS_KNOBS, name, initial);
  double value = !knob ? initial : knob->wanted < low ? low : knob->wanted > high ? high : knob->wanted;
  if (knob) {
    knob->is_new |= knob->value != value || knob->low != low || knob->high != high;
    knob->value = value, knob->low = low, knob->high = high;
  }
  ts_unlock();
  return value;
}

TRACESCAPE_API void tracescape_mark(const char *text) {
  ts_lock();
  if (ts->mark_count < TS_MARKS) ts_clean(ts->marks[ts->mark_count++], text);
  ts_unlock();
}

TRACESCAPE_API void tracescape_grid(int axes, const int *sizes) {
  char text[sizeof ts->grid] = "";
  long long cells = 1;
  if (axes < 1 || axes > 6) return;
  for (int axis = 0; axis < axes; axis++) {
    if (sizes[axis] < 1 || (cells *= sizes[axis]) > ts->ranks) return;
    snprintf(text + strlen(text), sizeof text - strlen(text), axis ? "x%d" : "%d", sizes[axis]);
  }
  ts_lock();
  strcpy(ts->grid, text);
  ts->is_grid_new = 1;
  ts_unlock();
}

/* The sending thread */

static struct {
  int socket, is_refused, has_connected, tells_all;
  long long next_attempt;
  unsigned attempts;
  unsigned long long dropped;
  /* For each interval: its time and calls as they were last measured, the time for which the process was stopped in
   * it, and whether that is still to be told. */
  struct {
    long long time, calls, stopped;
    int is_new;
  } intervals[TS_INTERVALS];
  struct ts_peer told[TS_PEERS + 1];
  size_t out_start, out_end, in_end;
  /* It has room for two reports with all that the limits allow. */
  char out[1 << 19], in[2048];
} ts_sender;

__attribute__((format(printf, 1, 2))) static void ts_say(const char *format, ...) {
  size_t room = sizeof ts_sender.out - ts_sender.out_end;
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(ts_sender.out + ts_sender.out_end, room, format, arguments);
  va_end(arguments);
  if (length < room) ts_sender.out_end += length;
}

static void ts_hang_up(void) {
  if (ts_sender.socket >= 0) close(ts_sender.socket);
  ts_sender.socket = -1;
  ts_sender.out_start = ts_sender.out_end = ts_sender.in_end = 0;
}

/* Begins to connect, to each address of the host in turn. */
static void ts_connect(void) {
  struct addrinfo hints, *all, *chosen;
  memset(&hints, 0, sizeof hints);
  hints.ai_socktype = SOCK_STREAM;
  ts_sender.next_attempt = ts_now() + (ts_sender.attempts < 3 ? 0 : 2 * TS_SECOND);
  unsigned count = 0, turn = ts_sender.attempts++;
  if (getaddrinfo(ts->host, ts->port, &hints, &all)) return;
  for (chosen = all; chosen; chosen = chosen->ai_next) count++;
  for (chosen = all, turn %= count; turn; turn--) chosen = chosen->ai_next;
  int on = 1, room = 1 << 16, made = ts_sender.socket = socket(chosen->ai_family, SOCK_STREAM, 0);
  fcntl(made, F_SETFD, FD_CLOEXEC);
  fcntl(made, F_SETFL, O_NONBLOCK);
  setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(made, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  if (connect(made, chosen->ai_addr, chosen->ai_addrlen) && errno != EINPROGRESS) ts_hang_up();
  freeaddrinfo(all);
  char host[TS_NAME * 4] = "", clean[TS_NAME];
  gethostname(host, sizeof host - 1);
  ts_clean(clean, host);
  if (ts_sender.socket >= 0) ts_say("hello %s %d %d %s\n", ts->token, ts->rank, ts->ranks, clean);
  ts_sender.tells_all = 1;
}

static void ts_obey(char *line) {
  char *name = strncmp(line, "set ", 4) ? NULL : strchr(line + 4, ' '), *point = strchr(line, '.');
  if (name) {
    if (point && point < name) *point = *localeconv()->decimal_point;
    double value = strtod(line + 4, NULL);
    ts_lock();
    struct ts_number *knob = ts_number(ts->knobs, &ts->knob_count, 0, name, 0);
    if (knob && value == value) knob->wanted = value;
    ts_unlock();
  } else if (!strcmp(line, "ok")) {
    ts_sender.has_connected = 1;
  } else if (!strncmp(line, "error ", 6)) {
    /* Only a fault in a line would come again. */
    ts_sender.is_refused = !strncmp(line, "error line ", 11);
    if (ts_sender.is_refused) fprintf(stderr, "tracescape: rank %d is refused: %s\n", ts->rank, line + 6);
  }
}

/* Sends and receives what it can, with no waiting. */
static void ts_exchange(void) {
  if (ts_sender.socket < 0) return;
  char *in = ts_sender.in, *end;
  ssize_t count;
  while ((count = recv(ts_sender.socket, in + ts_sender.in_end, sizeof ts_sender.in - ts_sender.in_end, 0)) > 0) {
    for (ts_sender.in_end += (size_t)count; (end = (char *)memchr(in, '\n', ts_sender.in_end));) {
      *end++ = 0;
      ts_obey(in);
      memmove(in, end, ts_sender.in_end -= (size_t)(end - in));
    }
  }
  size_t unsent = ts_sender.out_end - ts_sender.out_start;
  if (count && (errno == EAGAIN || errno == ENOTCONN) && unsent)
    count = send(ts_sender.socket, ts_sender.out + ts_sender.out_start, unsent, MSG_NOSIGNAL);
  if (!count || (count < 0 && errno != EAGAIN && errno != ENOTCONN && errno != EINTR))
    ts_hang_up();
  else if (count > 0 && (ts_sender.out_start += (size_t)count) == ts_sender.out_end)
    ts_sender.out_start = ts_sender.out_end = 0;
}

/* Serves the socket until it or `other` has news, or the clock reaches `until`. Returns whether `other` has. */
static int ts_wait(int other, long long until) {
  short events = (short)(POLLIN | (ts_sender.out_end ? POLLOUT : 0));
  struct pollfd files[2] = {{other, POLLIN, 0}, {ts_sender.socket, events, 0}};
  long long left = until - ts_now();
  if (poll(files, 2, left > 0 ? (int)(left / 1000000 + 1) : 0) > 0 && files[1].revents) ts_exchange();
  return files[0].revents != 0;
}

static long long ts_time_in(int index, long long now) {
  long long time = TS_LOAD(ts->intervals[index].time);
  return (time < 0 ? time + now : time) - ts_sender.intervals[index].stopped;
}

/* The process has been `stopped` for so long, in the interval that has grown most. That time is nobody's. */
static void ts_measure(long long now, long long stopped) {
  int count = TS_LOAD(ts->interval_count), longest = 0;
  long long most = 0;
  for (int index = 0; stopped && index < count; index++) {
    long long gain = ts_time_in(index, now) - ts_sender.intervals[index].time;
    if (gain > most) most = gain, longest = index;
  }
  ts_sender.intervals[longest].stopped += most < stopped ? most : stopped;
  for (int index = 0; index < count; index++) {
    long long time = ts_time_in(index, now), calls = TS_LOAD(ts->intervals[index].calls);
    if (time <= ts_sender.intervals[index].time) time = ts_sender.intervals[index].time;
    ts_sender.intervals[index].is_new |= time != ts_sender.intervals[index].time;
    ts_sender.intervals[index].is_new |= calls != ts_sender.intervals[index].calls;
    ts_sender.intervals[index].time = time, ts_sender.intervals[index].calls = calls;
  }
}

static void ts_say_path(int index) {
  char clean[TS_NAME];
  if (ts->intervals[index].caller) ts_say_path(ts->intervals[index].caller), ts_say("/");
  ts_clean(clean, ts->intervals[index].name);
  for (char *slash = clean; (slash = strchr(slash, '/'));) *slash = '|';
  ts_say("%s", clean);
}

/* Only what has changed is told, except on a new connection. */
static void ts_report(long long now) {
  int all = ts_sender.tells_all;
  for (int index = 0; index < TS_INTERVALS; index++) {
    long long time = ts_sender.intervals[index].time, calls = ts_sender.intervals[index].calls;
    if (!ts_sender.intervals[index].is_new && !(all && time)) continue;
    ts_say("time %lld.%09lld %lld auto ", time / TS_SECOND, time % TS_SECOND, calls);
    ts_say_path(index);
    ts_say("\n");
    ts_sender.intervals[index].is_new = 0;
  }
  for (int index = 0; index <= TS_PEERS; index++) {
    struct ts_peer *peer = &ts->peers[index], *told = &ts_sender.told[index];
    unsigned long long count = TS_LOAD(peer->count), bytes = TS_LOAD(peer->bytes);
    if (!count || (!all && count == told->count && bytes == told->bytes)) continue;
    if (index == TS_PEERS)
      ts_say("sent - %llu %llu\n", count, bytes);
    else
      ts_say("sent %d %llu %llu\n", TS_LOAD(peer->rank_plus_one) - 1, count, bytes);
    told->count = count, told->bytes = bytes;
  }
  ts_lock();
  if (ts->grid[0] && (all || ts->is_grid_new)) ts_say("grid %s\n", ts->grid);
  for (struct ts_number *metric = ts->metrics; metric < ts->metrics + ts->metric_count; metric++->is_new = 0)
    if (all || metric->is_new) ts_say("metric %.17g %s\n", metric->value, metric->name);
  for (struct ts_number *knob = ts->knobs; knob < ts->knobs + ts->knob_count; knob++->is_new = 0)
    if (all || knob->is_new) ts_say("knob %.17g %.17g %.17g %s\n", knob->low, knob->high, knob->value, knob->name);
  for (int index = 0; index < ts->mark_count; index++) ts_say("mark %s\n", ts->marks[index]);
  ts->mark_count = ts->is_grid_new = ts_sender.tells_all = 0;
  ts_unlock();
  if (ts_sender.dropped) ts_say("dropped %llu\n", ts_sender.dropped);
  ts_say("report %lld.%09lld\n", now / TS_SECOND, now % TS_SECOND);
}

static void *ts_send(void *unused) {
  ts_sender.socket = -1;
  ts_connect();
  for (long long next = ts_now() + TS_PERIOD, now; !ts_wait(ts->link[1], next);) {
    if ((now = ts_now()) < next) continue;
    ts_measure(now, now - next > TS_SECOND ? now - next : 0);
    /* The totals go on, so a report that is dropped costs detail and no amount. */
    if (ts_sender.socket < 0 || ts_sender.out_end)
      ts_sender.dropped++;
    else
      ts_report(now), ts_exchange();
    if (ts_sender.socket < 0 && !ts_sender.is_refused && now >= ts_sender.next_attempt) ts_connect();
    if ((next += TS_PERIOD) < (now = ts_now())) next = now + TS_PERIOD;
  }
  long long now = ts_now(), deadline = now + TS_SECOND * 9 / 10;
  ts_measure(now, 0);
  if (ts_sender.socket >= 0) {
    ts_report(now);
    ts_say("bye\n");
  } else if (ts->rank == 0 && !ts_sender.is_refused) {
    const char *why = ts_sender.has_connected ? "has gone" : "could not be reached";
    fprintf(stderr, "tracescape: the viewer %s, and rank 0 dropped %llu reports\n", why, ts_sender.dropped + 1);
  }
  /* The viewer hangs up when it has read all. */
  while (ts_sender.socket >= 0 && ts_now() < deadline) ts_wait(-1, deadline);
  ts_hang_up();
  close(ts->link[1]);
  return unused;
}

static void ts_finish(void) {
  if (!__atomic_exchange_n(&ts->is_on, 0, __ATOMIC_ACQ_REL)) return;
  struct pollfd finished = {ts->link[0], POLLIN, 0};
  shutdown(ts->link[0], SHUT_WR);
  for (long long deadline = ts_now() + TS_SECOND; poll(&finished, 1, 50) <= 0 && ts_now() < deadline;) {}
  close(ts->link[0]);
}

/* A child of the process has no sending thread, which may have held the lock. */
static void ts_after_fork(void) { ts->is_on = ts->is_locked = 0; }

TRACESCAPE_API void tracescape_stop(void) {
  if (!ts->is_probed) ts_finish();
}

TRACESCAPE_API void tracescape_start(int rank, int ranks) {
  const char *address = getenv("TRACESCAPE_ADDRESS"), *token = getenv("TRACESCAPE_TOKEN");
  const char *colon = address ? strrchr(address, ':') : NULL;
  if (ts->has_started || !colon || !token || socketpair(AF_UNIX, SOCK_STREAM, 0, ts->link)) return;
  int bracket = *address == '[';
  snprintf(ts->host, sizeof ts->host, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
  snprintf(ts->port, sizeof ts->port, "%s", colon + 1);
  snprintf(ts->token, sizeof ts->token, "%s", token);
  fcntl(ts->link[0], F_SETFD, FD_CLOEXEC);
  fcntl(ts->link[1], F_SETFD, FD_CLOEXEC);
  ts->rank = rank, ts->ranks = ranks, ts->has_started = 1, ts->timed_thread = pthread_self();
  strcpy(ts->intervals[0].name, "compute");
  ts->intervals[0].time = -ts_now();
  ts->intervals[0].calls = ts->interval_count = 1;

  /* The program's signals are for its own threads. */
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int has_failed = pthread_create(&thread, NULL, ts_send, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (has_failed) return;
  pthread_detach(thread);
  TS_STORE(ts->is_on, 1);
  pthread_atfork(NULL, NULL, ts_after_fork);
  atexit(ts_finish);
}

#endif
