/* Data and checksums for the programs beside this file. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(a) (sizeof(a) / sizeof *(a))
#define FILL(a) \
  for (size_t at = 0; at < COUNT(a); at++) (a)[at] = (int)(draw() % 199 - 99) / 1.5
#define SHOW(a) show(#a, &(a), sizeof(a))

static inline unsigned draw(void) {
  static uint32_t state = 12345;
  state = state * 1664525u + 1013904223u;
  return state >> 16;
}

static inline void show(const char *name, const void *data, size_t size) {
  uint64_t hash = 14695981039346656037ull;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ull;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}
