#include <stdio.h>

#ifndef N
#define N 16
#endif
#ifndef REAL
#define REAL double
#endif

static REAL A[N][N], B[N][N], C[N][N];

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      A[i][j] = (REAL)(i + 2 * j) / 7, B[i][j] = (REAL)(3 * i - j) / 11;
#pragma scop
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      REAL sum = 0;
      for (int k = 0; k < N; k++)
        sum += A[i][k] * B[j][k];
      C[i][j] = sum;
    }
#pragma endscop
  for (int i = 0; i < N; i++)
    printf("%a %a\n", C[i][i], C[i][N - 1 - i]);
  return 0;
}
