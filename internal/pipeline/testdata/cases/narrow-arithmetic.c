/* expect: optimise */
/* Values that are stored in 8 or 16 bits. Some can be computed in 16; others only seem to. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 65536, ROWS = 10 };
static uint8_t a[N], b[N], bytes[ROWS][N];
static int8_t s[N];
static int16_t h[N], halves[ROWS][N];

static void kernel(int n, int bias) {
#pragma scop
  for (int i = 0; i < n; i++) {
    bytes[0][i] = (a[i] + 2 * b[i] + 1) >> 2;
    bytes[1][i] = (77 * a[i] + 150 * b[i]) >> 8;
    bytes[2][i] = (300 * a[i] + 150 * b[i]) >> 9;
    bytes[3][i] = a[i] + b[i] > 255 ? 255 : a[i] + b[i];
    bytes[4][i] = abs(a[i] - b[i]) + abs(s[i] * 256);
    bytes[5][i] = (a[i] - b[i]) / 9 + (s[i] - b[i]) % 7;
    bytes[6][i] = (unsigned)(a[i] - b[i]) >> 12;
    bytes[7][i] = a[i] * b[i] > 200 * s[i] || b[i] == 3;
    bytes[8][i] = a[i] + bias > b[i];
    bytes[9][i] = (uint8_t)(a[i] + bias + i) / 3;
    halves[0][i] = (h[i] * a[i]) >> 4;
    halves[1][i] = (h[i] >> 3) + (a[i] << 9) - ~b[i];
    halves[2][i] = (s[i] * b[i]) >> 5;
    halves[3][i] = abs(h[i]) / 2;
    halves[4][i] = ((h[i] + bias) & 1023) / 5;
  }
#pragma endscop
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = (uint8_t)i, b[i] = (uint8_t)(i >> 8), s[i] = (int8_t)(i * 7), h[i] = (int16_t)(i - 32768);
  kernel(N, 65536);
  for (int row = 0; row < ROWS; row++) {
    uint64_t hash = 0;
    for (int i = 0; i < N; i++)
      hash = (hash ^ hash >> 31 ^ bytes[row][i] ^ (uint64_t)halves[row][i] << 8) * 1099511628211u;
    printf("%d %llx\n", row, (unsigned long long)hash);
  }
  return 0;
}
