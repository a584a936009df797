/* Functions with assignments, loops, early returns and effects. */
#include <assert.h>

#include "check.h"

typedef struct { int w, h; float *data; } image;
static float gain = 1.25f;
static int calls;

static int clamp(int v, int low, int high) {
  if (v < low) v = low;
  if (v > high) v = high;
  return v;
}

static float dot(const float *a, const float *b, int n) {
  float sum = 0;
  while (n--) sum += *a++ * *b++;
  return sum;
}

static void axpy(int n, float a, const float *x, float *y) {
  if (a == 0) return;
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

static void order(float *a, float *b) {
  if (*a > *b) { float t = *a; *a = *b; *b = t; }
}

static float get(image m, int x, int y) { return m.data[clamp(y, 0, m.h - 1) * m.w + clamp(x, 0, m.w - 1)]; }
static float biased(float x, const float *bias, int i) { if (bias) x += bias[i]; return x * gain; }
static void count(void) { calls++; }
float leaky(float x) { return x > 0 ? x : x * 7.038531e-26f; }

static float *at(image *m, int x, int y) {
  assert(0 <= x && x < m->w && y < m->h);
  return &m->data[y * m->w + x];
}

static float weigh(int k, float x) {
  static const float weights[] = {0.25f, 0.5f, 0.25f};
  return weights[k + 1] * x;
}

static void sweep(int n, const float *from, float *to) {
  for (int i = 1; i < n - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / 2;
}

static void products(int n, const float *a, const float *b, float *c, const float *bias) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] = leaky(biased(dot(a + i * n, &b[j * n], n) - dot(b + i * n, a, n), bias, j));
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      axpy(n, a[i * n + k], b + k * n, c + i * n);
      if (dot(a + k * n, b, n) > 0) count();
    }
#pragma endscop
}

static void filter(image in, image *out) {
#pragma scop
  for (int y = 0; y < in.h; y++)
    for (int x = 0; x < in.w; x++) {
      float a = get(in, x - 1, y), b = get(in, x, y), c = 0;
      for (int k = -1; k <= 1; k++) c += weigh(k, get(in, x, y + k));
      order(&a, &b);
      order(&b, &c);
      *at(out, x, y) = a - b + clamp(clamp(x, 2, 9), clamp(y, 0, 5), 7);
    }
#pragma endscop
}

#define ORDER(a, b) if (a > b) { int8_t t = a; a = b; b = t; }

static void median(int n, const int8_t *in, int8_t *out) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int8_t a = in[i], b = in[i + 1], c = in[i + 2];
    ORDER(a, b) ORDER(b, c) ORDER(a, b)
    out[i] = b;
  }
#pragma endscop
}

static void relax(int steps, int n, float *u, float *v) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    sweep(n, u, v);
    float *swap = u; u = v; v = swap;
  }
#pragma endscop
#pragma scop
  for (int i = 0; i < n; i++) order(&u[i], v + i);
#pragma endscop
}

int main(void) {
  static float a[37 * 37], b[37 * 37], c[37 * 37];
  FILL(a);
  FILL(b);
  products(37, a, b, c, NULL);
  SHOW(c);
  products(19, a, b, c, b);
  SHOW(c);
  filter((image){41, 9, a}, &(image){43, 9, c});
  median(999, (int8_t *)a, (int8_t *)c + 2000);
  relax(7, 300, a, b);
  SHOW(a), SHOW(b), SHOW(c), SHOW(calls);
}
