/* expect: optimise */
/* Costly values that repeat along a loop, and reductions that threads share. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { CAP = 300 };
static float a[CAP * CAP], b[CAP * CAP], x[CAP];
static int v[CAP * CAP];

static void transform(int m, int n) {
  for (int r = 0; r < m; r++)
    for (int u = 0; u < n; u++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[r * n + k] * cosf((2 * k + 1) * u / (2.0f * n));
      b[r * n + u] = sum;
    }
}

static void weigh(int m, int n) {
  for (int i = 0; i < m; i++)
    for (int j = i % 2; j < n; j++)
      a[i * n + j] += expf(-x[i]) * x[j] / sqrtf(1 + x[j]);
}

/* The root changes from row to row, because the row before writes it. */
static void feed(int m, int n) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] = sqrtf(x[j]) + sqrtf(x[0]);
      x[j] += 1;
    }
}

static void survey(int m, int n, const int *data, int *least, uint8_t *bits) {
  long count = 7;
  for (int i = m - 1; i >= 0; i -= 3)
    for (int j = 0; j < n; j++) {
      if (data[i * n + j] > 500)
        count++;
      *least = data[i * n + j] < *least ? data[i * n + j] : *least;
      *bits &= data[i * n + j] | 0x51;
    }
  printf("%ld ", count);
}

static int largest(int n) {
  int best = -5000;
  for (int i = 0; i < n; i++)
    if (-v[i] > best)
      best = -v[i];
  return best;
}

int main(void) {
  static const int sizes[][2] = {{0, 5}, {5, 0}, {1, 1}, {37, 50}, {CAP, 131}};
  for (int s = 0; s < 5; s++) {
    int m = sizes[s][0], n = sizes[s][1], least = 900;
    uint8_t bits = 0xf7;
    for (unsigned i = 0, state = 1; i < CAP * CAP; i++)
      state = state * 1664525u + 1013904223u, x[i % CAP] = a[i] = (v[i] = 3 + (state >> 22)) / 512.0f;
    transform(m, n);
    weigh(m, n);
    survey(m, n, v, m && n ? &least : NULL, m && n ? &bits : NULL);
    feed(m / 2, n);
    uint32_t hash = 0;
    for (const unsigned char *p = (void *)a, *q = (void *)b; p < (unsigned char *)a + sizeof a;)
      hash = hash * 31 + *p++, hash = hash * 31 + *q++;
    printf("%d %d %d %x\n", least, bits, largest(m * n), (unsigned)hash);
  }
  return 0;
}
