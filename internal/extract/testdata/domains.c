typedef unsigned long size_t;
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

void strided(int n, int *a) {
#pragma scop
  for (int i = 1; i < 10; i += 2)
    for (int j = 0; j < n && j <= i; j++)
      a[j] += i;
#pragma endscop
}

void falling(int n, int *a) {
#pragma scop
  for (int i = n - 1; i >= 0; i -= 3)
    a[i] = 0;
#pragma endscop
}

void unequal(int lo, int hi, int *a) {
#pragma scop
  for (int i = lo; i != hi; i++)
    a[i] = 0;
#pragma endscop
}

void either(int n, int m, int *a) {
#pragma scop
  for (int i = 0; i < n || i < m; i++)
    a[i] = 0;
#pragma endscop
}

void banded(int n, int m, int w, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = MAX(0, i - w); j < MIN(MIN(n, m), i + w); j++)
      a[j] += i;
#pragma endscop
}

void tiled(int n, int *a) {
#pragma scop
  for (int t = 0; t < n; t += 32) {
    int end = MIN(t + 32, n);
    for (int i = t; i < end; i++)
      a[i] = 0;
  }
#pragma endscop
}

void affine_if(int n, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (i % 2 == 0 && i > 3)
      a[i] = 0;
    else if (i < 0)
      a[i] = 1;
#pragma endscop
}

void truncating(int n, int *a) {
#pragma scop
  for (int i = -n; i < n; i++)
    a[i / 3] += a[i % 2];
#pragma endscop
}

void window(int k, int *a) {
#pragma scop
  for (int i = -k / 2; i <= k / 2; i++)
    a[i] = 0;
#pragma endscop
}

void bits(int n, int *a) {
#pragma scop
  for (int i = 0; i < (n & ~3); i++)
    a[i >> 1] += a[(i & 3) << 2];
#pragma endscop
}

void countdown(size_t n, int *a) {
#pragma scop
  for (size_t i = n; i-- > 0;)
    a[i] = 0;
#pragma endscop
}

void unsigned_difference(size_t n, int *a) {
#pragma scop
  for (size_t i = 0; i < n - 1; i++)
    a[i] = 0;
#pragma endscop
}

void unsigned_sum(unsigned n, int *a) {
#pragma scop
  for (unsigned i = 0; i + 1 < n; i++)
    a[i + 1] = 0;
#pragma endscop
}

void unsigned_last(unsigned n, int *a) {
#pragma scop
  for (unsigned i = 0; i <= n; i++)
    a[i] = 0;
#pragma endscop
}

void mixed_signs(int n, int *a) {
#pragma scop
  for (size_t i = 0; i < n; i++)
    a[i] = 0;
#pragma endscop
}

void narrow_counter(int n, int *a) {
#pragma scop
  for (unsigned char i = 0; i < n; i++)
    a[i] = 0;
#pragma endscop
}

void derived(int n, int m, int k, int *a) {
#pragma scop
  for (int i = 0; i < n * m; i++)
    for (int j = 0; j < n / k; j++)
      a[i] += j;
#pragma endscop
}

void shadowing(int n, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int n = 0; n < i; n++)
      for (int i = 0; i < n; i++)
        a[i] += n;
#pragma endscop
}

void live_counters(int n, int m, int *a, int *out) {
  int i, j = -1;
#pragma scop
  for (i = 0; i < n; i += 2)
    for (j = i; j < m; j++)
      a[j] += i;
#pragma endscop
  *out = i + j;
}

void reused_counter(int n, int m, int *a, int *out) {
  int i;
#pragma scop
  for (i = 0; i < n; i++)
    a[i] = 0;
  if (m > 0)
    for (i = m; i > 0; i--)
      a[i] = 1;
#pragma endscop
  *out = i;
}

void remainder_loop(int n, int *a) {
#pragma scop
  int i = 0;
  for (; i + 2 <= n; i += 2)
    a[i] = a[i + 1];
  for (; i < n; i++)
    a[i] = 0;
#pragma endscop
}
