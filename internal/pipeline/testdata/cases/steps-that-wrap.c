/* Variable steps and periodic indices that a fast path must leave to the original.
   expect: optimise */
#include <stdio.h>

static int a[300], b[300];

static unsigned narrow(unsigned char end, unsigned char step) {
  unsigned char i;
#pragma scop
  for (i = 0; i < end; i += step)
    a[i] += i + 1;
#pragma endscop
  return i;
}

static void backwards(unsigned first, unsigned end, unsigned step) {
#pragma scop
  for (unsigned i = first; i < end; i += step)
    a[i] += 3;
#pragma endscop
}

static void offset(int end, int step, const int *start) {
#pragma scop
  for (int i = 0; i < end; i += step)
    a[start[0] + i]++;
#pragma endscop
}

static void rotate(int n, int by) {
#pragma scop
  for (int i = 0; i < n; i++)
    b[i] += a[150 + (i + by) % n];
#pragma endscop
}

int main(void) {
  printf("%u %u\n", narrow(200, 7), narrow(250, 100));
  backwards(5, 200, 3);
  backwards(100, 200, -7u);
  backwards(9, 9, 0);
  offset(99, 2, b);
  offset(0, 0, NULL);
  for (int by = -400; by < 400; by += 37)
    rotate(100, by), rotate(1, by), rotate(0, by);
  for (int i = 0; i < 300; i++)
    printf("%d %d\n", a[i], b[i]);
  return 0;
}
