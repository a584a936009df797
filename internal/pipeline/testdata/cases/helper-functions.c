/* Calls of small static functions, optional arguments and const sizes.
   expect: optimise; also built with -DWIDTH=41 and -DREAL=double */
#include <stddef.h>
#include <stdio.h>

#ifndef WIDTH
#define WIDTH 40
#endif
#ifndef REAL
#define REAL float
#endif

typedef REAL real;
typedef struct { int rows, columns; float *cells; } matrix;

static float gain = 0.5f;
static int calls;

static inline int at(int i, int j) { return i * WIDTH + j; }
static inline real square(real x) { return x * x; }
static float get(const matrix *m, int i, int j) { return m->cells[i * m->columns + j]; }
static float scaled(float x) { return gain * x; }
static float counted(float x) { calls++; return x; }
static unsigned char narrow(unsigned char c) { return c + 200; }

static float padded(const float *row, int n, int j) {
  const int last = n - 1;
  if (j < 0 || j > last) return 0;
  else if (row[j] > 7) { return square(row[j] / 3); }
  return row[j];
}

static void blur(int n, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      b[at(i, j)] = scaled(padded(a + at(i, 0), n, j - 1) + padded(a + at(i, 0), n, j + 1)) + narrow(i * 9);
}

static void shadowed(int n, float *b) {
  float gain = 3;
  for (int i = 0; i < n; i++)
    b[i] = scaled(b[i]) + gain;
  for (int i = 0; i < n; i++)
    b[i] += counted(i);
}

static void affine(const matrix *m, const float *x, const float *bias, float *y, float *total) {
  const int lanes = 4;
  for (int first = 0; first < m->rows; first += lanes) {
    float sums[lanes];
    for (int i = 0; i < lanes; i++)
      sums[i] = bias != NULL ? bias[first + i] : 0;
    for (int j = 0; j < m->columns; j++)
      for (int i = 0; i < lanes; i++)
        sums[i] += get(m, first + i, j) * x[j];
    for (int i = 0; i < lanes; i++) {
      y[first + i] = sums[i];
      if (total) total[first + i] += sums[i];
    }
  }
}

int main(void) {
  static float a[2000], b[2000], y[200];
  matrix m = {36, 37, b};
  for (int i = 0; i < 2000; i++)
    a[i] = i * 7 % 13 / 1.1f;
  blur(37, a, b);
  shadowed(300, b);
  affine(&m, a, NULL, y, NULL);
  affine(&m, a, y, y + 50, y + 100);
  for (int i = 0; i < 200; i++)
    printf("%a %a %d\n", y[i], b[i * 7], calls);
  return 0;
}
