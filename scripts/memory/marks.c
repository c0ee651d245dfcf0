/* Preloaded into a program under valgrind, this writes into the log what lackey cannot see: locks, barriers, who
   wakes whom, heap blocks, and where the program lies. A mark is a word, an address, a size and the caller. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <valgrind/valgrind.h>

/* One byte back is still the line of the call. */
#define CALLER ((char *)__builtin_return_address(0) - 1)
#define MARK(word, address, size) \
  VALGRIND_PRINTF("tracescape " word " %lx %lx %lx\n", (unsigned long)(address), (unsigned long)(size), (unsigned long)CALLER)
/* The function that `name` hides. */
#define REAL(name) ({                           \
    static __typeof__(name) *real;              \
    if (!real) real = dlsym(RTLD_NEXT, #name);  \
    real;                                       \
  })

static int mark_base(struct dl_phdr_info *program, size_t size, void *unused) {
  MARK("base", program->dlpi_addr, 0);
  return 1;
}

/* The linker's names for the two ends of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));

__attribute__((constructor)) static void begin(void) {
  MARK("recorder", __ehdr_start, __etext - __ehdr_start);
  dl_iterate_phdr(mark_base, NULL);
}

/* Heap blocks. dlsym itself allocates, so glibc's own names are used. */

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

#define ALLOCATES(name, parameters, call, size) \
  void *name parameters {                       \
    void *block = call;                         \
    if (block) MARK("allocate", block, size);   \
    return block;                               \
  }
ALLOCATES(malloc, (size_t size), __libc_malloc(size), size)
ALLOCATES(calloc, (size_t count, size_t size), __libc_calloc(count, size), count * size)
ALLOCATES(realloc, (void *old, size_t size), __libc_realloc(old, size), size)
ALLOCATES(aligned_alloc, (size_t alignment, size_t size), REAL(aligned_alloc)(alignment, size), size)
/* The four forms of new in C++. */
ALLOCATES(_Znwm, (size_t size), REAL(_Znwm)(size), size)
ALLOCATES(_Znam, (size_t size), REAL(_Znam)(size), size)
ALLOCATES(_ZnwmSt11align_val_t, (size_t size, size_t to), REAL(_ZnwmSt11align_val_t)(size, to), size)
ALLOCATES(_ZnamSt11align_val_t, (size_t size, size_t to), REAL(_ZnamSt11align_val_t)(size, to), size)

int posix_memalign(void **block, size_t alignment, size_t size) {
  int error = REAL(posix_memalign)(block, alignment, size);
  if (!error) MARK("allocate", *block, size);
  return error;
}

/* Locks. The wait for one is worked out when the threads are interleaved again. */

#define ACQUIRES(name, type)                   \
  int name(type *lock) {                       \
    int error = REAL(name)(lock);              \
    if (!error) MARK("lock_acquire", lock, 0); \
    return error;                              \
  }
#define MARKS_FIRST(name, type, word) \
  int name(type *object) {            \
    MARK(word, object, 0);            \
    return REAL(name)(object);        \
  }
ACQUIRES(pthread_mutex_lock, pthread_mutex_t)
ACQUIRES(pthread_mutex_trylock, pthread_mutex_t)
ACQUIRES(pthread_spin_lock, pthread_spinlock_t)
ACQUIRES(pthread_spin_trylock, pthread_spinlock_t)
MARKS_FIRST(pthread_mutex_unlock, pthread_mutex_t, "lock_release")
MARKS_FIRST(pthread_spin_unlock, pthread_spinlock_t, "lock_release")
MARKS_FIRST(pthread_cond_signal, pthread_cond_t, "signal")
MARKS_FIRST(pthread_cond_broadcast, pthread_cond_t, "signal")

#define WAITS(name, parameters, ...)                       \
  int name parameters {                                    \
    MARK("lock_release", lock, 0);                         \
    int error = REAL(name)(condition, lock, ##__VA_ARGS__); \
    if (!error) MARK("woken", condition, 0);               \
    MARK("lock_acquire", lock, 0);                         \
    return error;                                          \
  }
WAITS(pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *lock))
WAITS(pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *end), end)
WAITS(pthread_cond_clockwait,
      (pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock, const struct timespec *end), clock, end)

int pthread_barrier_wait(pthread_barrier_t *barrier) {
  MARK("barrier_enter", barrier, 0);
  int status = REAL(pthread_barrier_wait)(barrier);
  MARK("barrier_leave", barrier, 0);
  return status;
}

/* A thread signals its own handle when it ends, however it does. */

typedef struct { void *(*function)(void *), *argument; } task;

static void end_thread(void *unused) { MARK("signal", pthread_self(), 0); }

static void *run_thread(void *given) {
  task own = *(task *)given;
  void *result;
  free(given);
  pthread_cleanup_push(end_thread, NULL);
  result = own.function(own.argument);
  pthread_cleanup_pop(1);
  return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
  task *given = __libc_malloc(sizeof *given);
  if (!given) return EAGAIN;
  *given = (task){function, argument};
  int error = REAL(pthread_create)(thread, attributes, run_thread, given);
  if (error) free(given);
  return error;
}

int pthread_join(pthread_t thread, void **result) {
  int error = REAL(pthread_join)(thread, result);
  if (!error) MARK("woken", thread, 0);
  return error;
}

/* GCC's OpenMP. A parallel region's barriers are named after its function. */

typedef struct { void (*function)(void *); void *argument; } team;

static __thread void *region __attribute__((tls_model("initial-exec")));

#define MEETS(name)                                \
  void name(void) {                                \
    if (region) MARK("barrier_enter", region, 0);  \
    REAL(name)();                                  \
    if (region) MARK("barrier_leave", region, 0);  \
  }
MEETS(GOMP_barrier)
MEETS(GOMP_loop_end)
MEETS(GOMP_sections_end)

static void run_member(void *given) {
  team *own = given;
  void *outer = region;
  MARK("woken", own, 0);
  region = own->function;
  own->function(own->argument);
  /* libgomp's own barrier follows, where it cannot be marked. */
  GOMP_barrier();
  region = outer;
}

void GOMP_parallel(void (*function)(void *), void *argument, unsigned threads, unsigned flags) {
  team own = {function, argument};
  MARK("signal", &own, 0);
  REAL(GOMP_parallel)(run_member, &own, threads, flags);
}

#define GUARDS(enter, leave, parameters, arguments, lock) \
  void enter parameters {                                 \
    REAL(enter) arguments;                                \
    MARK("lock_acquire", lock, 0);                        \
  }                                                       \
  void leave parameters {                                 \
    MARK("lock_release", lock, 0);                        \
    REAL(leave) arguments;                                \
  }
GUARDS(omp_set_lock, omp_unset_lock, (void *lock), (lock), lock)
GUARDS(GOMP_critical_name_start, GOMP_critical_name_end, (void **name), (name), name)
GUARDS(GOMP_critical_start, GOMP_critical_end, (void), (), GOMP_critical_start)

int omp_test_lock(void *lock) {
  int is_taken = REAL(omp_test_lock)(lock);
  if (is_taken) MARK("lock_acquire", lock, 0);
  return is_taken;
}
