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

void identity(int n, int *a) {
#pragma scop
  for (int i = 0; i < n * n; i++)
    a[i] = 0;
  for (int i = 0; i < n; i++)
    a[i * n + i] = 1;
#pragma endscop
}

void sweep_of_pixels(int h, int w, int *a) {
#pragma scop
  for (int i = 0; i < h * w; i++)
    a[3 * i + 1] = i;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      a[(y * w + x) * 3] = 0;
#pragma endscop
}

void first_row(int n, int m, int ld, int *a) {
#pragma scop
  for (int j = 0; j < m; j++)
    a[j] = 0;
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * ld + j] = a[(i - 1) * ld + j];
#pragma endscop
}

void views(int n, int m, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (b[i + j])
        a[i * m + j] = b[i * m + j - 1] + b[j * n + i] + b[(i + 1) * m + j];
#pragma endscop
}

void heads(int n, int heads, int size, int c, int *a, int *b) {
#pragma scop
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < c; i++)
      a[t * c + i] = 0;
    for (int h = 0; h < heads; h++)
      for (int i = 0; i < size; i++)
        a[t * c + h * size + i] += b[t * 3 * c + h * size + i + c];
  }
#pragma endscop
}
