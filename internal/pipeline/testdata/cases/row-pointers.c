/* expect: optimise */
/* Row pointers: through const and a field, allocated one by one, partly null, out of order, and overwritten. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CAP 70

static double A[CAP][CAP], B[CAP][CAP];

struct matrix {
  int size;
  double **rows;
};

static void smooth(struct matrix *to, const double *const *from, int first) {
#pragma scop
  for (int i = first + 1; i < to->size - 1; i++) {
    double *row = to->rows[i];
    for (int j = 0; j < to->size; j++)
      row[j] += from[i - 1][j] + from[i + 1][j];
  }
#pragma endscop
}

static void scale(int n, int last, double **a, double **b) {
#pragma scop
  for (int i = last; i >= 0; i -= 2)
    for (int j = 0; j < n; j++)
      a[i][j] = b[last][j] > 3 ? a[i][j] : 2 * b[last][j] + 1;
#pragma endscop
}

static void copy(int n, unsigned char **bytes) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 2; i++)
      bytes[i][j] = bytes[i + 2][j];
#pragma endscop
}

static void kernel(int n) {
  double *a[CAP] = {0}, *b[CAP] = {0}, *apart[CAP] = {0};
  struct matrix m = {n, a};
  for (int i = 2; i < n; i++)
    a[i] = A[i], b[i] = B[i];
  smooth(&m, n > 4 ? (const double *const *)b : NULL, 2 + 2 * (n <= 4));
  for (int i = 0; i < n; i++)
    a[i] = A[i % 2 ? 0 : i], b[i] = B[n - 1 - i], apart[i] = calloc(n, sizeof(double));
  smooth(&m, (const double *const *)b, 0);
  scale(n, (n - 1) & ~1, a, b);
  m.rows = apart;
  smooth(&m, (const double *const *)a, 0);
  scale(n, n - 1, b, apart);
  for (int i = 0; i < n; i++)
    free(apart[i]);

  /* The second row holds the pointer to the first, and moves it by 8 bytes. */
  _Alignas(256) unsigned char *cells[32] = {0};
  unsigned char **rows = cells + 4, *bytes = (unsigned char *)cells;
  for (int i = 0; i < 4; i++)
    rows[i] = bytes + 32 * i;
  cells[12] = bytes + 8;
  bytes[65] = 7;
  copy(2, rows);
  printf("%d %d\n", bytes[1], bytes[9]);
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
