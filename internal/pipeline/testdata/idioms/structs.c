/* Small structs as values. */
#include "check.h"

typedef struct { float re, im; } pair;
struct vector { double x, y, z; };
typedef struct { struct vector place, speed; double mass; } body;
typedef struct { uint8_t r, g, b; } colour;
typedef struct { double score; int index; } best;

static pair times(pair a, pair b) { return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
static pair plus(pair a, pair b) { a.re += b.re; a.im += b.im; return a; }
static void turn(pair *to, pair from) { to->re = -from.im; to->im = from.re; }

static struct vector minus(struct vector a, const struct vector *b) {
  struct vector d = {.z = a.z - b->z, .x = a.x - b->x};
  d.y = a.y - b->y;
  return d;
}

static void push(struct vector *v, struct vector by, double scale) {
  v->x += scale * by.x, v->y += scale * by.y, v->z += scale * by.z;
}

static void multiply(int n, const pair *a, const pair *b, pair *c, pair twist) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      pair sum = {0};
      for (int k = 0; k < n; k++) sum = plus(sum, times(a[i * n + k], b[k * n + j]));
      sum = times(sum, twist);
      c[i * n + j] = sum.re > 0 ? sum : (pair){.im = sum.re};
    }
#pragma endscop
#pragma scop
  for (pair *p = c; p < c + n * n; p++) {
    *p = times(*p, twist);
    turn(p, *p);
  }
#pragma endscop
}

static void attract(int n, const body *from, body *to) {
#pragma scop
  for (int i = 0; i < n; i++) {
    body next = {from[i].place, {1, 2, 3}, from[i].mass};
    const struct vector *own = &from[i].place;
    for (int j = 0; j < n; j++) push(&next.speed, minus(from[j].place, own), from[j].mass);
    to[i] = next;
    push(&to[i].place, next.speed, 0.5);
  }
#pragma endscop
}

static void rotate(int w, int h, const colour *in, colour *out, int *brightest) {
#pragma scop
  for (int y = 0; y < h; y++) {
    best top = {-1, 0};
    for (int x = 0; x < w; x++) {
      colour c = in[y * w + x];
      out[x * h + y] = (colour){c.b, c.g + 200, c.r};
      if (c.g > top.score) top = (best){c.g, x};
    }
    brightest[y] = top.index;
  }
#pragma endscop
}

int main(void) {
  static union { float numbers[2 * 23 * 23]; pair all[23 * 23]; } a, b, c;
  static union { double numbers[7 * 29]; body all[29]; } from, to;
  static union { int8_t numbers[3 * 35 * 21]; colour all[35 * 21]; } in, out;
  static int brightest[21];
  FILL(a.numbers);
  FILL(b.numbers);
  FILL(from.numbers);
  FILL(in.numbers);
  multiply(23, a.all, b.all, c.all, (pair){0.6f, 0.8f});
  attract(29, from.all, to.all);
  rotate(35, 21, in.all, out.all, brightest);
  SHOW(c), SHOW(to), SHOW(out), SHOW(brightest);
}
