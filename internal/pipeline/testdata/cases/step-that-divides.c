/* The amount that a loop adds is not computed if the loop is empty, and here it would trap. */
#include <stdio.h>

static void kernel(int n, int k, int scale, int *out) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int total = i;
    for (int j = 0; j < k; j++)
      total += scale / k;
    out[i] = total;
  }
#pragma endscop
}

int main(void) {
  int out[40];
  for (volatile int k = 0; k < 3; k++) {
    kernel(40, k, 7, out);
    printf("%d %d\n", out[0], out[39]);
  }
  return 0;
}
