#define N 100

void leading_dimension(int n, int m, int p, int ld, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        a[(i * m + j) * ld + k] = 0;
#pragma endscop
}

void expanded(int n, int m, int p, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        a[i * m * p + j * p + k] = 0;
#pragma endscop
}

void padded(int n, int m, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * (m + 8) + j + 4] = 0;
#pragma endscop
}

void stencil(int n, int m, int *a) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] = a[(i - 1) * m + j + 1] + a[i * m + j - m - 1];
#pragma endscop
}

void mirrored(int n, int m, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + m - 1 - j] = a[(n - 1 - i) * m + j];
#pragma endscop
}

void macro(int *a) {
#pragma scop
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i * N + j] = a[j * N + i];
#pragma endscop
}

void diagonal(int n, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    a[i * n + i] = 1;
#pragma endscop
}

void triangle(int n, int ld, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      a[i * ld + j] -= a[i * ld + i];
#pragma endscop
}

void interleaved(int n, int m, int ld, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[(i * ld + j) * 3] = a[(i * ld + j) * 3 + 2];
#pragma endscop
}

void offset(int n, int m, int off, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[off + i * m + j] = 0;
#pragma endscop
}

void layer(int n, int m, int l, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[l * n * m + i * m + j] = 0;
#pragma endscop
}

void plane(int n, int h, int w, int *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int k = 0; k < h * w; k++)
      a[i * h * w + k] = 0;
#pragma endscop
}

void halved(int n, int m, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[(i / 2) * (m / 2) + j / 2];
#pragma endscop
}

void flat_then_declared(int n, int m, int a[][3]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j][2] = 0;
#pragma endscop
}

void padded_window(int n, int m, int pad, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < 3; k++) {
        int x = j + k - pad;
        if (x >= 0 && x < m)
          b[i * m + j] += a[i * m + x];
      }
#pragma endscop
}
