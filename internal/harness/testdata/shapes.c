/* One function for each way in which a region gets at its data. */
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define N 3000
#define TAPS 3
#define AT(i, j) image[(i) * N + (j)]

extern float *image;
extern int depth;
extern void undefined_elsewhere(void);
static const float weights[TAPS] = {0.25f, 0.5f, 0.25f};
static double table[40][50];

void calls_out(void) { undefined_elsewhere(); }

static void macros(float *out) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N - TAPS; j++)
      for (int k = 0; k < TAPS; k++)
        out[i * N + j] += weights[k] * AT(i, j + k) * depth;
}

void strides(int m, int n, int p, size_t plane, size_t row, short *a, const short *restrict b) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        a[i * plane + j * row + k] += b[k];
}

typedef struct { int rows, cols; float *data; } matrix;
struct layer { const matrix *w; struct { float bias[64]; } inner; double total; };

void fields(struct layer *l, matrix out) {
  for (int i = 0; i < l->w->rows; i++)
    for (int j = 0; j < l->w->cols; j++) {
      out.data[i * out.cols + j] = l->w->data[i * l->w->cols + j] + l->inner.bias[j];
      l->total += out.data[i * out.cols + j];
    }
}

struct body { float x, y; int id; };

void records(int n, struct body *p, float dt) {
  for (int i = 0; i < n; i++)
    p[i].x += dt * p[i].y;
}

void locals(int heads, int channels, int t, float *q, const float *k) {
  typedef float real;
  enum { FIRST = 1 };
  const real scale = 0.125f;
  int width = channels / heads;
#define LAST t
  undefined_elsewhere();
  for (int h = 0; h < heads; h++)
    for (int i = FIRST; i < LAST; i++)
      for (int c = 0; c < width; c++)
        q[i * channels + h * width + c] = (real)k[i * channels + h * width + c] * scale;
#undef LAST
}

void variable_lengths(int n, int m, double a[n][m + 2], double b[][n * m]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j + 1] = sqrt(b[i][j]);
}

void integers(int n, int shift, int *a, const int *b, const bool *keep, const float *level, uint8_t *bytes) {
  for (int i = 0; i < n; i++) {
    int d = b[i];
    if (keep[i])
      a[i] = (a[i] / d) >> shift;
    bytes[i] = (uint8_t)(level[i] * 255);
  }
}

void row_pointers(int n, int m, float **a, float *const *b) {
  for (int j = 1; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i][j] = b[i - 1][j] + b[i][j - 1];
}

void sparse(int rows, const int *start, const float *values, float *y) {
  for (int r = 0; r < rows; r++) {
    undefined_elsewhere();
    for (int k = start[r]; k < start[r + 1]; k++)
      y[k] = 2 * values[k];
  }
}

void cholesky(int n, double *a) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i * n + j] -= a[i * n + k] * a[j * n + k];
      a[i * n + j] /= a[j * n + j];
    }
    for (int k = 0; k < i; k++)
      a[i * n + i] -= a[i * n + k] * a[i * n + k];
    a[i * n + i] = sqrt(a[i * n + i]);
  }
}

static float gain;
static float cell(const matrix *m, int i, int j) { return gain * m->data[i * m->cols + j]; }

void helpers(const matrix *m, const float *bias, float *out, int k) {
  for (int i = 0; i < m->rows; i++)
    for (int j = 0; j < m->cols; j++)
      out[k++] = cell(m, i, j) + (bias ? bias[j] : 0);
}

void walkers(const float *p, const float *end, float *out) {
  for (; p < end; p++)
    *out++ = *p + 1;
}

#ifndef WITHOUT_MAIN
int main(int argc, char **argv) {
  int n = 40, best = 0, counts[50];
  macros(0);
  do {
    if (argc > 1)
      for (size_t j = 0; j < sizeof counts / sizeof counts[0]; j++)
        for (int i = 0; i < n; i++) {
          table[i][j] += counts[j];
          best = counts[j] > best ? counts[j] : best;
        }
    undefined_elsewhere();
  } while (!argv);
  return best;
}
#endif
