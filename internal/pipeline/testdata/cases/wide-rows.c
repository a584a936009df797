/* expect: optimise */
/* Rows long enough for the widest kernels, and exactly as long as their allocations:
   shuffled neighbours, transposed squares, strided loads, masked stores and lane-wise sums. */
#include <stdio.h>
#include <stdlib.h>

static int kernel(int h, int w, float in[h][w], float smooth[h][w], float sums[h][w], float half[h][w / 2], int hits[h][w]) {
  int total = 0;
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 2; x < w - 2; x++)
      smooth[y][x] = in[y][x - 2] - in[y][x - 1] + 3 * in[y][x] - in[y][x + 1] + in[y][x + 2];
  for (int y = 0; y < h; y++)
    for (int x = w - 2; x >= 0; x--)
      sums[y][x] = 0.5f * sums[y][x + 1] + in[y][x];
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w / 2; x++)
      half[y][x] = in[y][2 * x] - in[y][2 * x + 1];
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      if (in[y][x] > 5)
        hits[y][x] += x;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      total += hits[y][x];
#pragma endscop
  return total;
}

static void *fresh(int cells) {
  float *p = malloc(cells * sizeof *p);
  for (int i = 0; i < cells; i++)
    p[i] = (float)(i * 37 % 101) / 9;
  return p;
}

static void show(void *p, int cells) {
  unsigned long long hash = 0;
  for (size_t i = 0; i < cells * sizeof(float); i++)
    hash = (hash ^ ((unsigned char *)p)[i]) * 1099511628211u;
  printf(" %llx", hash);
  free(p);
}

int main(void) {
  for (int h = 3; h < 70; h += 16)
    for (int w = 126; w < 200; w += 3) {
      void *in = fresh(h * w), *smooth = fresh(h * w), *sums = fresh(h * w), *half = fresh(h * (w / 2));
      void *hits = calloc(h * w, sizeof(int));
      printf("%d", kernel(h, w, in, smooth, sums, half, hits));
      show(in, h * w), show(smooth, h * w), show(sums, h * w), show(half, h * (w / 2)), show(hits, h * w);
      printf("\n");
    }
  return 0;
}
