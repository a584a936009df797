package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
)

// Two outputs meet in one translation unit in a unity build, or if one is a header.
func TestOutputsShareATranslationUnit(t *testing.T) {
	const part = `static void %s(int n, float *a, float **rows) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i * n + j] += rows[i][j] * %d;
}
`
	const main = `#include <stdio.h>
int main(void) {
  static float a[99 * 99], row[99] = {1, 2, 3}, *rows[99];
  for (int i = 0; i < 99; i++) rows[i] = row;
  first(99, a, rows);
  second(99, a, rows);
  printf("%g\n", a[101]);
}
`
	var unit []byte
	for i, name := range []string{"first", "second"} {
		text := fmt.Appendf(nil, part, name, i+2)
		unit = append(unit, optimise(t, name+".c", text, pipeline.Options{Target: lookup(t, "native"), Force: true}).Output...)
	}
	for _, b := range []build{gcc("-O1 -fopenmp " + native() + strictly), clang("-O1 " + native() + strictly)} {
		if trace := b.compile(t, append(unit, main...)).expectSame(t, "15\n"); strings.Count(trace, ": optimised") != 2 {
			t.Errorf("got the trace %q, want two fast paths", trace)
		}
	}
}
