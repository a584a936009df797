/* Touches 500 new pages on each of two threads in its region, and more before and after.
   With an argument it then spins, in the region and after it. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *touch(void *unused) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(0, 500 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, 500 * page, MADV_NOHUGEPAGE);
  for (int i = 0; i < 500; i++)
    pages[i * page] = 1;
  return unused;
}

static void tell(const char *order) {
  int orders, answers;
  char answer[16];
  if (sscanf(getenv("POLYLOOP_PERF"), "%d,%d", &orders, &answers) != 2 ||
      write(orders, order, strlen(order)) < 0 || read(answers, answer, sizeof answer) < 0)
    exit(1);
}

volatile double x = 1;
__attribute__((noinline)) void inside(void) { for (int i = 0; i < 10000000; i++) x += 1; }
__attribute__((noinline)) void outside(void) { for (int i = 0; i < 10000000; i++) x -= 1; }

int main(int argc, char **argv) {
  pthread_t thread;
  touch(0);
  tell("enable\n");
  pthread_create(&thread, 0, touch, 0);
  touch(0);
  pthread_join(thread, 0);
  if (argc > 1)
    inside();
  tell("disable\n");
  touch(0);
  if (argc > 1)
    outside();
}
