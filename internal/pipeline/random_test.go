package pipeline_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
)

var (
	nests     = flag.Uint64("nests", 30, "how many random nests to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random nest")
)

// batch is the number of nests in one program.
const batch = 10

func randomProgram(first, count uint64) []byte {
	functions, calls := harness, ""
	for seed := first; seed < first+count; seed++ {
		function, call := randomNest(seed)
		functions, calls = functions+function, calls+call
	}
	return []byte(functions + "int main(void) {\n" + calls + "}\n")
}

// forEachBatch runs a check on each batch of nests, taking turns between this CPU and a narrower one.
func forEachBatch(t *testing.T, check func(t *testing.T, first, count uint64, opts pipeline.Options)) {
	for first, end := *firstSeed, *firstSeed+*nests; first < end; first += batch {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			cpu := lookup(t, "native")
			if first/batch%3 == 2 && runtime.GOARCH == "amd64" && cpu.VectorBytes > 32 {
				cpu = lookup(t, "x86-64-v3")
			}
			check(t, first, min(batch, end-first), pipeline.Options{Target: withTinyCaches(cpu), Force: true})
		})
	}
}

func expectSameUnderSanitizers(t *testing.T, source []byte, result *pipeline.Result) {
	t.Helper()
	want, _ := gcc("-O0").compile(t, source).run(t, 1)
	trace := sanitizers().compile(t, result.Output).expectSame(t, want)
	ran := 0
	for _, region := range result.Regions {
		if strings.Contains(trace, fmt.Sprintf(":%d: optimised", region.Pos.Line)) {
			ran++
		}
	}
	if t.Logf("%d of %d nests took the fast path", ran, len(result.Regions)); 2*ran < len(result.Regions) {
		t.Error("too few nests were tried")
	}
}

func TestRandomNests(t *testing.T) {
	forEachBatch(t, func(t *testing.T, first, count uint64, opts pipeline.Options) {
		source := randomProgram(first, count)
		result := optimise(t, "random.c", source, opts)
		expectSameUnderSanitizers(t, source, result)
		expectReplay(t, "random.c", source, result, opts)
	})
}

func expectReplay(t *testing.T, name string, source []byte, result *pipeline.Result, opts pipeline.Options) {
	t.Helper()
	opts.PlanFile, opts.Plan = "printed.plan", result.PlanFile()
	if replayed := optimise(t, name, source, opts); !bytes.Equal(replayed.Output, result.Output) {
		t.Errorf("replaying the plans gives other code: %s", firstDifference(string(replayed.Output), string(result.Output)))
	}
}

// TestRandomPlans tests the legality check: it refuses a plan with a real counter-example, or
// else the plan gives the same results. The planner finishes every third one.
func TestRandomPlans(t *testing.T) {
	forEachBatch(t, func(t *testing.T, first, count uint64, opts pipeline.Options) {
		plans, refuted := "", 0
		for seed := first; seed < first+count; seed++ {
			offers, ending := randomSteps(seed), ""
			if seed%3 == 0 {
				offers, ending = offers[:10], "auto"
			}
			steps, refusals := pipeline.AcceptedSteps(t, randomProgram(seed, 1), opts, offers)
			plans, refuted = plans+fmt.Sprintf("region(f%d); %s; %s\n", seed, steps, ending), refuted+refusals
		}
		if t.Logf("%d counter-examples; accepted:\n%s", refuted, plans); refuted == 0 && count == batch {
			t.Error("no plan was refused")
		}
		opts.Plan = plans
		source := randomProgram(first, count)
		result := optimise(t, "random.c", source, opts)
		expectSameUnderSanitizers(t, source, result)
		expectReplay(t, "random.c", source, result, opts)
	})
}

func randomSteps(seed uint64) []string {
	r := rand.New(rand.NewPCG(seed, 2))
	steps := make([]string, 50)
	for i := range steps {
		steps[i] = randomStep(r)
	}
	return steps
}
