/* expect: optimise */
/* Sums of bytes that just fit in 16 bits, that just do not, and that go on from row to row. */
#include <stdio.h>

enum { SIDE = 90 };
static unsigned char in[SIDE][SIDE], out[SIDE][SIDE];
static int wide[SIDE][SIDE];

static void windows(int n) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int fits = 255, passes = 256, signs = 0;
      for (int dy = 0; dy < 16; dy++)
        for (int dx = -8; dx < 8; dx++) {
          fits += in[y + dy][x + dx + 8];
          passes += in[y + dy][x + dx + 8];
        }
      for (int d = 0; d < 3; d++)
        signs -= 40 * in[y][x + d] - in[y + d][x];
      out[y][x] = fits / 257 + signs / 7;
      wide[y][x] = fits + passes + signs;
    }
}

static void running(int n) {
  for (int y = 0; y < n; y++) {
    int total;
    for (int x = 0; x < n; x++) {
      if (x == 0)
        total = 0;
      for (int d = 0; d < 9; d++)
        total += in[y][x + d];
      wide[y][x] += total;
    }
  }
}

int main(void) {
  for (int at = 0; at != SIDE * SIDE; at++)
    in[at / SIDE][at % SIDE] = at % SIDE < 50 ? 255 : at * 37 % 256;
  windows(SIDE - 16);
  running(SIDE - 16);
  for (int at = 0; at < SIDE * SIDE; at++)
    printf("%d %d\n", out[at / SIDE][at % SIDE], wide[at / SIDE][at % SIDE]);
  return 0;
}
