/* expect: optimise */
/* Smoothing in place. Each point needs its left neighbour from this sweep and its right
   neighbour from the last, so neither loop is parallel, and they can be tiled only after a skew. */
#include <stdio.h>

static void smooth(int T, int N, double A[N]) {
#pragma scop
  for (int t = 0; t < T; t++)
    for (int i = 1; i < N - 1; i++)
      A[i] = (A[i - 1] + A[i] + A[i + 1]) / 3;
#pragma endscop
}

int main(void) {
  enum { N = 1000 };
  static double A[N];
  for (int i = 0; i < N; i++)
    A[i] = i % 7;
  smooth(100, N, A);
  for (int i = 0; i < N; i += 111)
    printf("%a\n", A[i]);
  return 0;
}
