/* Passes that run together, and sums that scatter. The sizes span several slabs and tiles. */
#include "check.h"

void both_ways(int n, int m, double a[n][m], double *x, double *y, double *u, double *v) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] += u[i] * v[j];
  for (int j = 0; j < m; j++)
    for (int i = 3; i < n; i++) y[j] += a[i - 3][j] * u[i];
  for (int i = 0; i < n - 2; i++)
    for (int j = 0; j < m; j++) x[i] += a[i + 2][j] * v[j];
#pragma endscop
}

void fields(int steps, int n, int m, double a[n][m], double b[n][m]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < m - 1; j++) b[i][j] = 0.3 * (a[i - 1][j] + a[i + 1][j] + a[i][j + 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) a[i][j] = 0.5 * (b[i + 1][j - 1] - b[i][j + 1]);
  }
#pragma endscop
}

void lines(int steps, int n, int m, double a[n][m], double p[n][m]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++) a[0][j] += 0.1 * a[n - 1][j];
    for (int i = 0; i < n; i++) {
      p[i][0] = 0;
      for (int j = 1; j < m; j++) p[i][j] = a[i][j] / (90 + p[i][j - 1]);
      for (int j = m - 2; j >= 0; j--) a[i][j] += p[i][j] * 0.1 * a[i][j + 1];
    }
  }
#pragma endscop
}

void scatters(int n, int m, const double *x, const double *h, double *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) y[i + j] += x[i] * h[j];
  for (int i = n - 1; i >= 0; i--)
    for (int j = 0; j < m; j++) y[i - j + m] = 0.5 * y[i - j + m] + x[i] * h[j];
  for (int j = 4; j >= 0; j--)
    for (int i = 0; i < n; i++) y[n + j - i] -= x[i] * h[j];
#pragma endscop
}

void splat(int n, int m, int r, double a[n][m], const double *h, double b[n][m]) {
#pragma scop
  for (int y = 0; y < n - r; y++)
    for (int x = 0; x < m - r; x++)
      for (int p = 0; p < r; p++)
        for (int q = 0; q < r; q++) b[y + p][x + q] += a[y][x] * h[p * r + q];
#pragma endscop
}

static int clamp(int v, int last) { return v < 0 ? 0 : v > last ? last : v; }

void borders(int n, int m, double a[n][m], double b[n][m]) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      double sum = 0;
      for (int p = -1; p <= 1; p++)
        for (int q = -1; q <= 1; q++)
          if (p || q) sum += a[clamp(y + p, n - 1)][(x + q + m) % m];
      b[y][x] -= sum;
    }
#pragma endscop
}

void integral(int n, int m, double a[n][m], double b[n][m]) {
#pragma scop
  for (int y = 0; y < n; y++) {
    double row = 0;
    for (int x = 0; x < m; x++) {
      row += a[y][x];
      b[y][x] += row + (y ? 0.5 * b[y - 1][x] : 0);
    }
  }
#pragma endscop
}

void solve(int n, const double *a, double *x) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) x[i] -= a[i * n + j] * x[j];
    x[i] /= 9000 + a[i * n + i];
  }
#pragma endscop
}

void gram(int n, int m, const double *a, double *g) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) g[i * m + j] += a[k * m + i] * a[k * m + j];
#pragma endscop
}

void others(int n, const double *u, double *x, double *y) {
#pragma scop
  double least = 0;
  for (int i = 0; i < n; i++)
    for (int j = n - 1; j >= 0; j--)
      if (j != i) x[i] += u[j] / (300 + u[i]);
  for (int i = 0; i < n; i++)
    if (x[i] < least) least = x[i];
  for (int i = 0; i < n; i++) y[i] += x[i / 2] - least;
#pragma endscop
}

/* No bound of its own says that a row beyond the last is spare. */
void upper(int n, int m, double a[n][m], double b[m][n], double c[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < m; k++) c[i][j] += a[i][k] * b[k][j];
#pragma endscop
}

int main(void) {
  enum { N = 611, M = 141 };
  static double a[N * M], b[N * M], x[N], y[N + M], u[N], v[M];
  FILL(a);
  FILL(u);
  FILL(v);
  both_ways(N, M, (void *)a, x, y, u, v);
  fields(19, N, M, (void *)a, (void *)b);
  lines(3, N, M, (void *)a, (void *)b);
  SHOW(b);
  scatters(N, M, u, v, y);
  splat(N, M, 3, (void *)a, v, (void *)b);
  borders(N, M, (void *)a, (void *)b);
  integral(N, M, (void *)a, (void *)b);
  others(N, u, x, y);
  solve(277, a, x);
  for (int m = 1; m < 42; m += 4) gram(N / 3, m, a, b);
  static double rows[7 * 3];
  FILL(rows);
  upper(7, 3, (void *)rows, (void *)a, (void *)b);
  SHOW(a), SHOW(b), SHOW(x), SHOW(y);
}
