package pipeline_test

import (
	"strings"
	"testing"

	"polyloop/internal/pipeline"
)

// TestIdioms runs C as working programmers write it. Each region must take its fast path each time.
func TestIdioms(t *testing.T) {
	const idioms = "testdata/idioms"
	forEachFile(t, func(t *testing.T, name string, text []byte) {
		result := optimise(t, name, text, pipeline.Options{Target: lookup(t, "native"), Force: true})
		for _, region := range result.Regions {
			if region.Refusal != nil {
				t.Error(region.Refusal)
			}
		}
		want, _ := gcc("-O0").compile(t, text, "-I", idioms).run(t, 1)
		for _, b := range []build{gcc("-O1 -fopenmp -fsanitize=address " + native() + strictly), clang("-O1 " + native() + strictly)} {
			if trace := b.compile(t, result.Output, "-I", idioms).expectSame(t, want); strings.Contains(trace, ": original") {
				t.Errorf("a region ran as it was:\n%s", trace)
			}
		}
	}, idioms+"/*.c")
}
