/* Each test reads under the mask of those before it, which once doubled the text at each step.
   expect: optimise */
#include <stdio.h>

#define STEP(k) a[i + k] > k ? k :

static void first(int n, const int *a, int *b) {
  for (int i = 0; i < n; i++)
    b[i] = STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10)
        STEP(11) STEP(12) STEP(13) STEP(14) STEP(15) STEP(16) STEP(17) STEP(18) STEP(19) -1;
}

int main(void) {
  static int a[200], b[200];
  for (int i = 0; i < 200; i++)
    a[i] = i % 17 ? 0 : i % 23;
  first(150, a, b);
  for (int i = 0; i < 150; i++)
    printf("%d\n", b[i]);
  return 0;
}
