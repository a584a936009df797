/* expect: optimise */
/* Bounds and subscripts that an inner nest reads from arrays, and one that it changes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CAP 70

static double A[CAP][CAP], B[CAP][CAP];

static void rows(int n, int m, const int *start, const int *column, int *out) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int k = start[i]; k < start[i + 1]; k++)
      out[k] += i + 1;
    for (int k = start[i]; k < start[i + 1]; k++)
      for (int j = 0; j < m; j++)
        A[i][j] += B[column[k]][j];
  }
#pragma endscop
}

static void kernel(int n) {
  int start[CAP], column[3 * CAP], out[3 * CAP] = {0};
  for (int i = 0; i < CAP; i++)
    start[i] = 2 * i + i % 3;
  for (int k = 0; k < 3 * CAP; k++)
    column[k] = k * 7 % CAP;
  rows(n, n, start, column, out);
  rows(n, 0, start, NULL, out);
  rows(n > 0, n, start, column, start);
  printf("%d %d %d %d\n", out[0], out[n], start[1], start[2]);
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
