/* Rows that lie in no order. Only the calls marked so may take the original loops. */
#include <stdio.h>
#include <stdlib.h>

static void product(int n, double **a, double **b, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

static void times_vector(int n, double **a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
}

static void transpose(int n, double **from, double **to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[j][i] = from[i][j];
}

static void relax(int n, double **a) {
  for (int t = 0; t < 5; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i + 1][j + 1]) / 3;
}

static void clip(int n, double **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      if (a[i][j] > 9)
        a[i][j] = 9;
}

static double **matrix(int n) {
  double **rows = malloc(n * sizeof *rows);
  for (int made = 0; made < n; made++) {
    double *row = rows[made * 10 % n] = malloc((n + made % 3) * sizeof *row);
    for (int left = n; left;)
      row[--left] = rand() % 100 / 7.0;
  }
  return rows;
}

static void show(int n, double **rows) {
  for (int at = 0; at < n * n; at++)
    printf("%a\n", rows[at / n][at % n]);
}

int main(void) {
  enum { n = 67 };
  static double **a, **b, **c;
  a = matrix(n), b = matrix(n), c = matrix(n);
  product(n, a, b, c);
  product(n, a, a, c);
  times_vector(n, c, b[0], b[1]);
  transpose(n, c, a);
  relax(n, a);
  clip(n, b);
  show(n, a), show(n, b);

  times_vector(n, c, b[0], c[40]); /* original */
  double *kept = a[50];
  a[50] = a[3];
  relax(n, a); /* original */
  transpose(n, a, b);
  a[50] = c[9];
  product(n, a, b, c); /* original */
  a[50] = kept;
  show(n, a), show(n, b), show(n, c);
  return 0;
}
