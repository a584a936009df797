/* expect: optimise */
/* A matrix product as the textbook has it. Prints a checksum, and the time on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void matmul(int n, const double *a, const double *b, double *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
#pragma endscop
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 300;
  size_t cells = (size_t)n * n;
  double *a = malloc(3 * cells * sizeof *a);
  if (n < 1 || !a)
    return 1;
  for (size_t i = 0; i < 3 * cells; i++)
    a[i] = (double)(i % 101) / 7;

  double start = seconds();
  matmul(n, a, a + cells, a + 2 * cells);
  fprintf(stderr, "%.4f s\n", seconds() - start);

  double checksum = 0;
  for (size_t i = 0; i < cells; i++)
    checksum += a[2 * cells + i];
  printf("checksum %a\n", checksum);
  free(a);
  return 0;
}
