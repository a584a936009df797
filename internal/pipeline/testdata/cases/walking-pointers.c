/* Pointers and subscripts that step along with the loops, and counted while loops.
   expect: optimise */
#include <stdio.h>

enum { SIZE = 4000 };

static void product(int n, int m, int l, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      const float *p = a + i * l, *q = b + j;
      float sum = 0;
      for (int k = 0; k < l; k++, q += m)
        sum += *p++ * *q;
      *c++ = sum;
    }
}

static void copy_rows(int h, int w, int gap, const float *from, float *to) {
  while (h--) {
    int x = w;
    while (x-- > 0)
      *to++ = 2 * *from++;
    to += gap;
  }
}

static void until_end(const float *p, const float *end, float *out) {
  while (p < end) {
    *out = *p + 1;
    p += 2;
    out++;
  }
}

static void backwards(int n, float *a, const float *b) {
  float *p;
  for (p = a + n; p > a; p--)
    p[-1] += *++b;
}

static int packed(int n, int m, const float *a, float *b, int k) {
  int i = 0, j;
  while (i < n) {
    j = 0;
    while (j < m) {
      b[k++] = a[j * n + i];
      j++;
    }
    i++;
  }
  return 100 * k + i;
}

static unsigned strided(unsigned n, const float *a, float *b) {
  unsigned char k = 250;
  for (unsigned i = 3; i <= n; i += 4)
    b[k++] += a[i];
  return k;
}

static void filtered(int n, const float *a, float *b) {
  for (int i = 0; i < n; i++)
    if (a[i] > 3)
      *b++ = a[i];
}

static long kept(int n, float *a) {
  float *p = a;
  for (int i = 0; i < n; i++)
    *p++ += 1;
  return p - a;
}

static void triangle(int n, float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      *a++ += j;
}

static void skipping(int n, float *a) {
  int i = 0;
  while (i < n) {
    if (a[i] < 5) {
      a[i] += 1;
      continue;
    }
    i++;
  }
}

static void two_runs(int n, int m, const float *a, float *b) {
  int k = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      b[k++] = a[j];
    for (int j = 0; j < n; j++)
      b[k++] += 1;
  }
}

static void ramps(int n, int m, const float *a, float *b) {
  for (int i = 0; i < n; i++) {
    int x = a[i];
    for (int j = 0; j < m; j++, x += 3)
      b[i * m + j] += x;
  }
}

int main(void) {
  static float a[SIZE], b[SIZE], c[SIZE];
  static const int sizes[] = {-2, 0, 1, 7, 19, 33};
  for (int s = 0; s < 36; s++) {
    int n = sizes[s / 6], m = sizes[s % 6], some = n > 0 ? n : 0, any = m > 0 ? m : 0;
    for (int i = 0; i < SIZE; i++)
      a[i] = (i * 7 + s) % 11, b[i] = i % 5, c[i] = 0;
    product(n, m, 9, a, b, c);
    product(n, 5, m, a + 100, b, c + 1200);
    product(n, m, 9, a, b, a + 3);
    copy_rows(some, m, 2, a, b);
    copy_rows(some, m, -1, b, c + 2000);
    copy_rows(some, m, 0, c, c + 1);
    until_end(b, b + some * any, c + 500);
    backwards(some * any, c, b);
    filtered(n * m, b, c);
    triangle(n, c + 50);
    skipping(n, b);
    two_runs(n, m, a, c);
    ramps(n, m, a, c);
    printf("%d", packed(n, m, b, c, 5));
    printf(" %u", strided(some * 2, b, c));
    printf(" %ld", kept(n, c));
    double sum = 0;
    for (int i = 0; i < SIZE; i++)
      sum += (i % 97 + 1) * ((double)a[i] + 2 * b[i] + 3 * c[i]);
    printf(" %a\n", sum);
  }
  return 0;
}
