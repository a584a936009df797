/* Functions below the region that use names which it cannot see.
   expect: either; also built with -DSCALE=5 */
#include <stdio.h>

static float scaled(float x), shifted(float x);

static void kernel(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] = scaled(a[i] + i);
  a[0]++;
  for (int i = 0; i < n; i++)
    a[i] = shifted(a[i]);
}

#ifndef SCALE
#define SCALE 3
#endif
static float shift = 2;

static float scaled(float x) { return x * SCALE; }
static float shifted(float x) { return x + shift; }

int main(void) {
  static float a[100];
  kernel(100, a);
  printf("%g %g\n", a[1], a[99]);
  return 0;
}
