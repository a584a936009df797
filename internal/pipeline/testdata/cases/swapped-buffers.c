/* expect: optimise */
/* Time loops that swap or rotate pointers, for odd, even and no steps, apart and overlapping. */
#include <stdio.h>

#define CAP 40
#define SWAP(x, y) do { void *held = x; x = y; y = held; } while (0)

struct field { int n; double *now, *next; };

static double A[CAP * CAP], B[CAP * CAP], C[CAP * CAP];

static double *flat(int steps, int n, double *a, double *b) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      const double *row = a + i * n;
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = 0.25 * (row[j - n] + row[j + n] + row[j - 1] + row[j + 1]) + t;
    }
    double *tmp = a;
    a = b;
    b = tmp;
  }
#pragma endscop
  return a;
}

static double *rotated(int steps, int n, double *old, double *now, double *next) {
  double *tmp;
  int t, i;
#pragma scop
  for (t = 2 * steps; t >= 1; t -= 2) {
    tmp = old, old = now, now = next, next = tmp;
    for (i = 1; i < n - 1; i++)
      next[i] = now[i - 1] + now[i + 1] - old[i];
  }
#pragma endscop
  return now + t;
}

static void fields(int steps, struct field *f) {
#pragma scop
  while (steps-- > 0) {
    for (int i = 1; i < f->n; i++)
      f->next[i] = f->now[i - 1] - f->now[i];
    SWAP(f->now, f->next);
  }
#pragma endscop
}

/* The row keeps its buffer through the swap, so only the inner loops are optimised. */
static void kept(int steps, int n, double *a, double *b) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    double *row = a + 1;
    SWAP(a, b);
    for (int i = 0; i < n; i++)
      a[i] = row[i] * 0.5;
  }
#pragma endscop
}

static void show(const double *result) {
  double sum = 0;
  for (int x = 0; x < CAP * CAP; x++) {
    sum += (x + 1) * (A[x] + 3 * B[x] + 7 * C[x]);
    A[x] = x % 7, B[x] = x % 5, C[x] = x % 3;
  }
  printf("%a %d %d\n", sum, result == A, result == B);
}

int main(void) {
  for (int steps = -1; steps <= 7; steps++)
    for (int overlap = 0; overlap <= 1; overlap++) {
      double *other = overlap ? A + 3 : B;
      struct field f = {333, A, other};
      show(flat(steps, 37, A, other));
      show(rotated(steps < 0 ? 0 : steps, 333, A, other, C));
      fields(steps, &f);
      show(f.now);
      kept(steps, 333, A, other);
      show(A);
    }
  return 0;
}
