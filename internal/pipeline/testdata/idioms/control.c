/* Jumps, variable steps, periodic indices and calls of the C library. */
#include "check.h"

static void choose(int n, int kind, const int *tag, float *x) {
#pragma scop
  for (int i = 0; i < n; i++) {
    switch (kind) {
    case 0: x[i] += 1; /* falls through */
    default: x[i] *= 3; break;
    case 2: case 3: if (x[i] < 0) break; x[i] -= 5;
    }
    switch (tag[i] & 3) {
    case 1: continue;
    case 2: if (x[i] > 9) { if (i & 1) continue; x[i] = 9; }
    }
    x[i] += 0.5f;
  }
#pragma endscop
}

static int convolve(int n, int m, const float *x, const float *h, float *y) {
  int k = -1;
#pragma scop
  for (int i = 0; i < n; i++)
#pragma GCC unroll 2
    for (k = 0; k < m; k++) {
      if (k > i) break;
      y[i] += h[k] * x[i - k];
    }
#pragma endscop
  return k;
}

static int decimate(int n, int taps, int step, const float *x, float *y) {
  int i, used = 0;
#pragma scop
  for (i = 3; i + taps <= n; i += step) {
    float sums[2];
    memset(sums, 0, sizeof sums);
    for (int k = 0; k < taps; k++) sums[k % 2] += x[i + k];
    y[used++] = sums[0] - sums[1] + i;
  }
#pragma endscop
  return i * 1000 + used;
}

static void torus(size_t w, int h, const float *a, float *b) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (size_t x = 0; x < w; x++)
      b[y * w + x] = a[((y - 1) % h + h) % h * w + x] - a[y * w + (x + w + 1) % w] * a[y * w + (x + w - 1) % w];
#pragma endscop
}

static void smooth(int steps, int n, float *u, float *v, uint8_t *marks) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    memset(v, 0, n * sizeof *v);
    for (int i = 1; i < n - 1; i++) v[i] += (u[i - 1] + u[i + 1]) / 2;
    memcpy(u + 1, &v[1], sizeof(float) * (n - 2));
    memset(marks + 4 * t, t + 250, 3);
  }
#pragma endscop
}

static void classify(int n, const float *x, int *kind) {
#pragma scop
  for (int i = 0; i < n; i++)
    kind[i] = isfinite(x[i]) ? lrintf(x[i]) * 3 + lround(x[i]) : !!isnan(x[i]) + 2 * !!isinf(x[i]);
#pragma endscop
}

int main(void) {
  static float x[700], h[700], y[700];
  static int tag[700];
  static uint8_t marks[40];
  FILL(x);
  FILL(h);
  FILL(tag);
  for (int kind = 0; kind < 4; kind++) choose(333, kind, tag, x);
  printf("%d\n", convolve(77, 9, x, h, y) + 100 * convolve(5, 9, x, h, y));
  SHOW(x), SHOW(y);
  for (int step = 1; step < 9; step += 3) printf("%d %d\n", decimate(601, 7, step, x, y), decimate(9, 7, step, x, y));
  SHOW(y);
  torus(37, 18, x, y);
  SHOW(y);
  smooth(9, 500, x, y, marks);
  h[0] = NAN, h[1] = INFINITY, h[2] = -INFINITY, h[3] = 2.5f;
  classify(99, h, tag);
  SHOW(x), SHOW(y), SHOW(marks), SHOW(tag);
}
