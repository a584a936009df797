/* Runs a stub on the blocks of memory in a file. It decides nothing: see run.go for the formats.
   usage: driver INPUT OUTPUT WARMUPS SAMPLES CALLS KEEP */
#undef _GNU_SOURCE
#define _GNU_SOURCE
#undef main
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { RUN, COPY_IN, COPY_OUT };
enum { GUARD = 1 << 24 };

int polyloop_enter(int phase, void **port, const long *bytes);

static struct block { int64_t size, host, address, used, writable, rows; } *blocks;
static int64_t count;
static char **bases;

static void driver_need(int ok, const char *what) {
  if (!ok) {
    perror(what);
    exit(1);
  }
}

/* Names the block that a bad address is near. The signal then comes again, and is fatal. */
static void driver_fault(int signal, siginfo_t *info, void *context) {
  int64_t i;
  for (i = 0; i < count; i++) {
    int64_t offset = (intptr_t)info->si_addr - (intptr_t)bases[i];
    if (-GUARD <= offset && offset < blocks[i].size + GUARD)
      dprintf(2, "\npolyloop-fault %d %lld\n", (int)i, (long long)offset);
  }
}

static void driver_load(FILE *input, int first) {
  int64_t i, j;
  off_t at = sizeof count + count * sizeof *blocks;
  for (i = 0; i < count; at += blocks[i++].size) {
    if (!first && !blocks[i].writable)
      continue;
    driver_need(!fseeko(input, at, SEEK_SET) && fread(bases[i], blocks[i].size, 1, input), "input");
    for (j = 0; blocks[i].rows >= 0 && j < blocks[i].size / 8; j++)
      ((int64_t *)bases[i])[j] += (intptr_t)bases[blocks[i].rows];
    if (!blocks[i].writable)
      mprotect(bases[i], blocks[i].size, PROT_READ);
  }
}

/* Switches perf's events on or off, if perf is listening. */
static void driver_tell(const char *order) {
  const char *pipes = getenv("POLYLOOP_PERF");
  int orders, answers;
  char answer[16];
  if (pipes && sscanf(pipes, "%d,%d", &orders, &answers) == 2)
    driver_need(write(orders, order, strlen(order)) > 0 && read(answers, answer, sizeof answer) > 0, "perf");
}

static int64_t driver_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * (int64_t)1000000000 + now.tv_nsec;
}

int main(int argc, char **argv) {
  FILE *input = fopen(argv[1], "rb"), *output = fopen(argv[2], "wb");
  long warmups = atol(argv[3]), samples = atol(argv[4]), calls = atol(argv[5]), keep = atol(argv[6]);
  long i, call, *bytes;
  int64_t own = 0;
  void **ports;
  struct sigaction action;

  driver_need(input && output && fread(&count, sizeof count, 1, input), "files");
  blocks = calloc(count, sizeof *blocks), bases = calloc(count, sizeof *bases);
  ports = calloc(count, sizeof *ports), bytes = calloc(count, sizeof *bytes);
  driver_need(fread(blocks, sizeof *blocks, count, input) == count, "input");
  for (i = 0; i < count; i++) {
    char *reserved = mmap(0, blocks[i].size + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    driver_need(reserved != MAP_FAILED && !mprotect(reserved + GUARD, blocks[i].size, PROT_READ | PROT_WRITE), "memory");
    bases[i] = reserved + GUARD;
  }
  for (i = 0; i < count; i++)
    ports[i] = bases[blocks[i].host] + blocks[i].address, bytes[i] = blocks[i].used;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = driver_fault, action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGSEGV, &action, 0), sigaction(SIGBUS, &action, 0);

  for (i = -warmups; i < samples; i++) {
    int64_t elapsed;
    driver_load(input, i == -warmups);
    polyloop_enter(COPY_IN, ports, bytes);
    if (i >= 0)
      driver_tell("enable\n");
    elapsed = -driver_now();
    for (call = 0; call < calls; call++)
      own |= polyloop_enter(RUN, ports, bytes);
    elapsed += driver_now();
    if (i >= 0) {
      driver_tell("disable\n");
      fwrite(&elapsed, sizeof elapsed, 1, output);
    }
  }
  polyloop_enter(COPY_OUT, ports, bytes);
  fwrite(&own, sizeof own, 1, output);
  for (i = 0; i < count; i++)
    if (keep && blocks[i].writable)
      fwrite(bases[i], blocks[i].size, 1, output);
  driver_need(!ferror(output) && !fclose(output), "output");
  _exit(0); /* without the handlers of the user or of a sanitizer */
}
