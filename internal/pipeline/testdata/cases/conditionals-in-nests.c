/* The fast path holds for one choice of each #if. expect: optimise; also built with -DBIAS=2, -DBIAS=5 and -DREVERSE */
#include <stdio.h>

static float a[50][50], b[50][50];

static void scale(int n) {
#ifndef BIAS
  float factor = n;
#endif
  for (int i = 0; i < n; i++) {
#ifdef REVERSE
    for (int j = n - 1; j > 0; j--) {
#else
    for (int j = 1; j < n; j++) {
#endif
#ifdef BIAS
#if BIAS > 3
      b[j][i] = a[j][i] + BIAS;
#elif BIAS == 2
      printf("%d\n", j);
#endif
#else
      b[j][i] = a[j][i] * factor + b[j - 1][i];
#endif
    }
  }
}

int main(void) {
#pragma polyloop off
  for (int i = 0; i < 2500; i++)
    a[i / 50][i % 50] = i % 13;
  scale(47);
  printf("%g %g %g\n", a[1][1], b[20][3], b[46][46]);
  return 0;
}
