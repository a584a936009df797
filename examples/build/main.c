/* Multiplies two matrices and prints a checksum. Usage: demo [SIZE] */
#include <stdio.h>
#include <stdlib.h>

#include "matrix.h"

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  if (n < 1 || n > 20000) {
    fputs("the size must be from 1 to 20000\n", stderr);
    return 2;
  }
  double *a = calloc(3 * (size_t)n * n, sizeof *a);
  if (!a) {
    perror("calloc");
    return 1;
  }
  double *b = a + n * n, *c = b + n * n, sum = 0;
  for (int i = 0; i < 2 * n * n; i++)
    a[i] = 1.0 / (1 + i % 17);
  multiply(n, a, b, c);
  for (int i = 0; i < n * n; i++)
    sum += c[i];
  printf("%a\n", sum);
  free(a);
  return 0;
}
