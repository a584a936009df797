package c

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/loops"
)

// memoryHead gives each access a page between two that trap. An access is tried with
// its first lane in use at one end of the page, and with its last at the other.
const memoryHead = `#define _DEFAULT_SOURCE
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
enum { PAGE = 1 << 16 };
typedef void access_fn(int fast, void *page, long at, long stride, long from, long to, void *vector);
static unsigned char *pages[2];

static void try(const char *name, access_fn *access, long size, long lanes, long stride, long from, long to) {
  long first = from < 0 ? 0 : from > lanes ? lanes : from, last = (to < 0 ? 0 : to > lanes ? lanes : to) - 1;
  long low = (stride > 0 ? first : last) * stride, high = (stride > 0 ? last : first) * stride;
  for (int end = 0; end < 2; end++) {
    long window = end ? PAGE - 1024 : 0, at = end ? PAGE / size - 1 - high : -low;
    unsigned long vectors[2][16];
    for (int fast = 0; fast < 2; fast++) {
      for (int k = 0; k < 1024; k++) pages[fast][window + k] = k % 101;
      for (int k = 0; k < 16; k++) vectors[fast][k] = 0x0102030405060708 * (k + 1UL) & 0x3f3f3f3f3f3f3f3f;
      access(fast, pages[fast], at, stride, from, to, vectors[fast]);
    }
    if (memcmp(pages[0] + window, pages[1] + window, 1024) || memcmp(vectors[0], vectors[1], sizeof vectors[0]))
      printf("%s from %ld to %ld\n", name, from, to);
  }
}

static void try_ranges(const char *name, access_fn *access, long size, long lanes, long stride) {
  const long ends[] = {LONG_MIN, -(1L << 32) + 1, -1, 0, 1, lanes / 2, lanes - 1, lanes, lanes + 1, 65, (1L << 32) + 1, LONG_MAX};
  for (int f = 0; f < 12; f++)
    for (int t = 0; t < 12; t++) try(name, access, size, lanes, stride, ends[f], ends[t]);
}

static void map_pages(void) {
  for (int k = 0; k < 2; k++) {
    pages[k] = (unsigned char *)mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
    mprotect(pages[k], PAGE, PROT_READ | PROT_WRITE);
  }
}
`

// accessFunction adds a function that loads the given lanes into the first half of
// vector and then stores the second half in their place.
func accessFunction(p *program, name string, s shape, args ...*loops.Expr) {
	page, vector := array("page", s.lane), array("vector", s.lane)
	lanes := lanesOf(page, s.lanes, append([]*loops.Expr{loops.Ref(scalar("at", loops.Index))}, args...)...)
	p.function(name, fmt.Sprintf(`static void %s(int fast, void *page, long at, long stride, long from, long to, void *vector) {
  «if (fast) puts("the kernel did not run");
  else plain(page, at, stride, from, to, vector, %d, %d);»
}
`, name, s.lane.Size(), s.lanes), &loops.Kernel{Entry: whenFast(), Body: []loops.Stmt{
		assign(lanesOf(vector, s.lanes, index(0), index(1)), lanes),
		assign(lanes, lanesOf(vector, s.lanes, index(s.lanes), index(1))),
	}})
}

const plainAccess = `__attribute__((noinline))
static void plain(char *page, long at, long stride, long from, long to, char *vector, long size, long lanes) {
  memset(vector, 0, lanes * size);
  for (long l = 0; l < lanes; l++)
    if (from <= l && l < to) {
      memcpy(vector + l * size, page + (at + l * stride) * size, size);
      memcpy(page + (at + l * stride) * size, vector + (lanes + l) * size, size);
    }
}
`

func TestLoadsAndStores(t *testing.T) {
	forEachBuild(t, func(t *testing.T, b build, shapes []shape) {
		p := newProgram(memoryHead + plainAccess)
		var main strings.Builder
		try := func(how string, s shape, values string, args ...*loops.Expr) {
			name := fmt.Sprintf("access%d", len(p.kernels))
			accessFunction(p, name, s, args...)
			fmt.Fprintf(&main, "  %s(\"%s, stride %s\", %s, %d, %d, %[3]s);\n", how, s, values, name, s.lane.Size(), s.lanes)
		}
		stride, from, to := loops.Ref(scalar("stride", loops.Index)), loops.Ref(scalar("from", loops.Index)), loops.Ref(scalar("to", loops.Index))
		for _, s := range shapes {
			if s.lanes == 0 {
				continue
			}
			for _, step := range []int{1, -1, 2, 3, 4} {
				try("try", s, fmt.Sprintf("%d, 0, 64", step), index(step))
			}
			try("try", s, "-5, 0, 64", stride)
			try("try", s, "1, 1, 64", index(1), index(1), index(64))
			try("try", s, "1, 0, 1", index(1), index(0), index(1))
			try("try_ranges", s, "1", index(1), from, to)
			try("try_ranges", s, "-1", index(-1), from, to)
			try("try_ranges", s, "3", stride, from, to)
		}
		p.add("int main(void) {\n  map_pages();\n%s}\n", &main)
		if wrong := b.run(t, p.emit(t, b.target)); wrong != "" {
			t.Errorf("the kernel differs from plain C:\n%.2000s", wrong)
		}
	})
}
