/* expect: optimise */
/* No pragmas. Nests stand in odd places, and some code differs with -DOTHER. */
/* A nest that must be left alone has a comment. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CAP 70

static double A[CAP][CAP], B[CAP][CAP];

#define TWICE(statement) statement statement
#define EACH(i) for (int i = 0; i < n; i++)
#define BOTH(i) A[i][0] += 1; B[0][0] += 2

static void kernel(int n) {
  int i = -1, j = -1;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      A[j][i] += B[j][i];
  for (int k = 0; k < n; k++) B[1][k] += A[2][k];for (int k = 0; k < n; k++) B[2][k] *= 2; // one line
  printf("%d %d\n", i, j);
  if (n > 2)
    for (i = 0; i < n; i++) A[3][i] += 1;
  else
    for (i = 0; i < n; i++) A[4][i] += 1;
  for (i = 0; i < n; i++) A[5][i] += A[4][i];
  switch (n) {
  case 7:
    for (i = 0; i < n; i++) B[6][i] += 3;
    /* fall through */
  default:
    for (i = 0; i < n; i++) B[7][i] += B[6][i];
  }
#ifdef OTHER
  if (n > 7)
#endif
    for (i = 0; i < n; i++) A[8][i] += 1;
  for (i = 0; i < n; i++) A[9][i] += 1;
  EACH(y)
    for (int x = 0; x < n; x++) A[y][x] *= 2;
  TWICE(for (i = 0; i < n; i++) A[10][i] += 1;) /* in a macro's argument */
  for (i = 0; i < n; i++) BOTH(i); /* ends inside a macro */
#pragma polyloop off
  for (i = 0; i < n; i++) /* opted out */
    for (j = 0; j < n; j++) B[i][j] += 1;
#pragma omp simd
  for (int y = 0; y < n; y++) /* needs its loop */
    for (int x = 0; x < n; x++) B[y][x] += 1;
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
