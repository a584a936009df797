/* expect: optimise */
/* Two stores lie c apart, which may or may not be a whole number of rows. */
#include <stdio.h>

static void heads(int n, int count, int size, int c, int stride, float *d, const float *x) {
#pragma scop
  for (int t = 0; t < n; t++)
    for (int h = 0; h < count; h++)
      for (int i = 0; i < size; i++) {
        d[t * stride + h * size + i] += x[i];
        d[t * stride + h * size + i + c] *= x[h];
      }
#pragma endscop
}

int main(void) {
  static const int offsets[] = {0, 1, 19, 38, 56, 57, 114, 171};
  static float d[4000], x[19];
  for (int s = 0; s < 16; s++) {
    double sum = 0;
    for (int i = 0; i < 4000; i++)
      d[i] = i % 7, x[i % 19] = i % 19 + 1;
    heads(11, 3, 19, offsets[s / 2], 171 + s % 2, d, x);
    for (int i = 0; i < 4000; i++)
      sum += (i % 97 + 1.0) * d[i];
    printf("%a\n", sum);
  }
  return 0;
}
