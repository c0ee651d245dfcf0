/* Four threads each add up a quarter of an array, and then hand in their sum under a lock. Their running sums lie side
   by side in one cache line, unless the program is built with -DPADDED.
   usage: sums [ROUNDS] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, EACH = 1000, LINE = 64 };

struct {
  volatile long sum;
#ifdef PADDED
  char padding[LINE - sizeof(long)];
#endif
} sums[THREADS] __attribute__((aligned(LINE)));

pthread_mutex_t total_lock __attribute__((aligned(LINE))) = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t round_end __attribute__((aligned(LINE)));
long total, rounds = 10;
int *numbers;

static void *add_up(void *argument) {
  long thread = (long)argument;
  for (long round = 0; round < rounds; round++) {
    sums[thread].sum = 0;
    for (int i = 0; i < EACH; i++) sums[thread].sum += numbers[thread * EACH + i];
    pthread_mutex_lock(&total_lock);
    total += sums[thread].sum;
    pthread_mutex_unlock(&total_lock);
    pthread_barrier_wait(&round_end);
  }
  return NULL;
}

int main(int count, char **arguments) {
  pthread_t threads[THREADS];
  if (count > 1) rounds = atol(arguments[1]);
  numbers = malloc(THREADS * EACH * sizeof *numbers);
  for (int i = 0; i < THREADS * EACH; i++) numbers[i] = i;
  pthread_barrier_init(&round_end, NULL, THREADS);
  for (long thread = 0; thread < THREADS; thread++) pthread_create(&threads[thread], NULL, add_up, (void *)thread);
  for (long thread = 0; thread < THREADS; thread++) pthread_join(threads[thread], NULL);
  printf("%ld\n", total);
  return 0;
}
