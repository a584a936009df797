/* An assert that fails must still stop the program, after the same stores.
   expect: optimise; also built with -DNDEBUG */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static int a[200];

static void bump(int *p, int size, int i) {
  assert(i < size);
  p[i] += i + size;
}

static void kernel(int n, int size) {
  for (int i = 0; i < n; i++)
    bump(a, size, i);
}

static void show(int cause) {
  printf("%d %d %d\n", cause, a[49], a[50]);
  fflush(stdout);
  _Exit(0);
}

int main(void) {
  signal(SIGABRT, show);
  kernel(100, 100);
  kernel(100, 50);
  show(0);
}
