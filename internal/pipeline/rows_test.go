package pipeline_test

import (
	"bytes"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

func TestScatteredRows(t *testing.T) {
	name := "testdata/scattered-rows.c"
	text := read(t, name)
	want, _ := gcc("-O1").compile(t, text).run(t, 1)
	for cpu, b := range map[target.Target]build{
		lookup(t, "native"):                 sanitizers(),
		withTinyCaches(lookup(t, "native")): clang("-O2 -fopenmp " + native()),
		withTinyCaches(target.Portable()):   gcc("-O2 -fopenmp"),
	} {
		result := optimise(t, name, text, pipeline.Options{Target: cpu, Force: true})
		trace := b.compile(t, result.Output, strings.Fields(strictly)...).expectSame(t, want)
		if got, want := strings.Count(trace, ": original"), bytes.Count(text, []byte("/* original */")); got != want || strings.Count(trace, ": optimised") < 7 {
			t.Errorf("%s: the original loops ran %d times, not %d:\n%s", b.flags, got, want, trace)
		}
	}
}
