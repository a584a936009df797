/* expect: optimise */
/* A while loop with a pointer swap, a call and an early exit, around a stencil. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CAP 70

static double A[CAP][CAP], B[CAP][CAP];

static void kernel(int n) {
  double (*from)[CAP] = A, (*to)[CAP] = B;
  int t = 0, i = 0, j = 0;
#pragma scop
  while (t < 5) {
    for (i = 1; i < n; i++)
      for (j = 1; j < n; j++)
        to[i][j] = from[i - 1][j] + from[i][j - 1] + t;
    double (*old)[CAP] = from;
    from = to;
    to = old;
    printf("%d %d\n", i, j);
    if (from[1][1] > 30)
      break;
    t++;
  }
#pragma endscop
}

static unsigned draw(void) {
  static uint32_t state = 12345;
  state = state * 1664525u + 1013904223u;
  return state >> 16;
}

static void fill(double *v, int len) {
  for (int x = 0; x < len; x++)
    v[x] = draw() % 8;
}

static void show(int n, const void *data, size_t len) {
  const unsigned char *bytes = data;
  uint64_t hash = 14695981039346656037ull;
  while (len--)
    hash = (hash ^ *bytes++) * 1099511628211ull;
  printf("n=%d %016llx\n", n, (unsigned long long)hash);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 7, 33, 67};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    fill((double *)A, CAP * CAP);
    fill((double *)B, CAP * CAP);
    kernel(sizes[s]);
    show(sizes[s], A, sizeof A);
    show(sizes[s], B, sizeof B);
  }
  return 0;
}
