int global;

void row(int n, int m, int *a) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int row = i * m;
    for (int j = 0; j < m; j++)
      a[row + j] = 0;
  }
#pragma endscop
}

void redefined(int n, int *a, int *b) {
  int t;
#pragma scop
  for (int i = 0; i < n; i++) {
    t = a[i];
    t += 1;
    b[i] = t * t;
  }
#pragma endscop
}

void overwritten(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int t = a[i];
    a[i] = b[i];
    b[i] = t;
  }
#pragma endscop
}

void used_deeper(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int t = a[i];
    for (int j = 0; j < n; j++)
      b[j] += t;
  }
#pragma endscop
}

void carried(int n, int *a, int *b) {
#pragma scop
  int t = 0;
  for (int i = 0; i < n; i++) {
    b[i] = t;
    t = a[i];
  }
#pragma endscop
}

void live_size(int n, int *a, int *out) {
  int last;
#pragma scop
  last = n - 1;
  for (int i = 0; i < last; i++)
    a[i] = 0;
#pragma endscop
  *out = last;
}

void read_early(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int t = a[i];
    b[i] = b[i] > 0 ? t : a[i + 1];
  }
#pragma endscop
}

void minimum(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    a[i] = a[i] < b[i] + 1 ? a[i] : b[i] + 1;
#pragma endscop
}

void edge(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    a[i] = i > 0 ? b[i - 1] : 0;
#pragma endscop
}

void edge_and_data(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    a[i] = i > 0 && b[i - 1] > 0 ? b[i] : 0;
#pragma endscop
}

void guarded(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (b[i] > 0)
      a[i] = b[i + 1];
#pragma endscop
}

void clamped(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      a[i] = 0;
#pragma endscop
}

void guarded_global(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      global += 1;
#pragma endscop
}

void maximum(int n, int *a, int *b) {
#pragma scop
  int best = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > best)
      best = a[i];
  b[0] = best;
#pragma endscop
}

void same_cell(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (b[i] > 0)
      a[i] = 1;
    else if (b[i] < 0)
      a[i] = -1;
    else
      a[i] = 0;
#pragma endscop
}

void nested(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (a[i] > 0) {
      a[i] = 0;
      if (b[i] > 0)
        b[i] = 0;
    }
#pragma endscop
}

void guarded_loop(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (a[i] != 0)
      for (int j = 0; j < n; j++)
        b[j] += a[i];
#pragma endscop
}

void not_affine(int n, int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (i * i < n)
      a[i] = 0;
#pragma endscop
}
