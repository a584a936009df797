package pipeline_test

import (
	"strings"
	"testing"

	"polyloop/internal/pipeline"
)

// Floats cannot add 1 to 2^24, so the sum in order stays there. Partial sums do not lose the ones.
const floatSum = `#include <stdio.h>
static float x[1001];
static float sum(int n) {
  float s = 16777216;
#pragma scop
  for (int i = 0; i < n; i++)
    s += x[i];
#pragma endscop
  return s;
}
int main(void) {
  for (int i = 0; i < 1001; i++)
    x[i] = 1;
  printf("%.0f\n", sum(512) - 16777216);
}
`

func TestFloatSumIsRegroupedOnlyOnRequest(t *testing.T) {
	for _, test := range []struct {
		plan        string
		reassociate bool
		want        string
	}{
		{"", false, "0\n"},
		{"unroll(i, 4)", false, "0\n"},
		{"accumulators(i, 4)", true, "512\n"},
		{"", true, "512\n"},
	} {
		opts := pipeline.Options{Target: lookup(t, "native"), Force: true, Plan: test.plan, Reassociate: test.reassociate}
		expectFastPath(t, sanitizers().compile(t, optimise(t, "sum.c", []byte(floatSum), opts).Output).expectSame(t, test.want))
	}
	_, err := pipeline.Optimise("sum.c", []byte(floatSum), pipeline.Options{Target: lookup(t, "native"), Plan: "accumulators(i, 4)"})
	if err == nil || !strings.Contains(err.Error(), "needs --reassociate") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestIntegerSumOverAccumulators(t *testing.T) {
	name := "../../examples/sum.c"
	text := read(t, name)
	output := optimise(t, name, text, pipeline.Options{Target: lookup(t, "native"), Plan: "accumulators(i, 4)"}).Output
	if partials := strings.Count(string(output), "= 0UL;"); partials != 4 {
		t.Errorf("got %d partial sums, want 4:\n%s", partials, output)
	}
	want, _ := gcc("-O0").compile(t, text).run(t, 1)
	expectFastPath(t, sanitizers().compile(t, output).expectSame(t, want))
}
