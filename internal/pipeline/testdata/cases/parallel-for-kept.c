/* expect: optimise */
/* Nests under the OpenMP pragmas of the user. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CAP 70

static double A[CAP][CAP], B[CAP][CAP];

static void kernel(int n) {
  int i, j, found = 0;
  double t, sum = 0;
#pragma omp parallel for private(j, t) schedule(dynamic, 4) collapse(1)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      t = B[j][i] * 2;
      A[j][i] += t;
    }
#ifdef _OPENMP
#pragma omp parallel for default(none) shared(A, B, n) collapse(2)
#endif
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      B[x][y] += A[x][y];
#pragma omp parallel for reduction(+ : sum) reduction(| : found)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      sum += A[y][x];
      found |= A[y][x] > 20;
    }
  printf("%g %d\n", sum, found);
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
