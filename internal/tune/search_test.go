package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"polyloop/internal/legal"
	"polyloop/internal/measure"
	"polyloop/internal/plan"
	"polyloop/internal/planner"
	"polyloop/internal/target"
	"polyloop/internal/testregion"
)

const product = "for i in 0..n for j in 0..n for k in 0..n C[i][j] += A[i][k] * B[k][j];"

// A landscape is a lab whose plans are real, and whose times are a formula.
type landscape struct {
	t       *testing.T
	seconds func(plan.Plan) float64
	wrong   func(plan.Plan) bool

	lock  sync.Mutex
	built []string
}

func (l *landscape) build(_ context.Context, steps plan.Plan) *candidate {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.built = append(l.built, steps.String())
	e, err := testregion.Try(l.t, product, steps.String())
	if err != nil {
		return nil
	}
	return &candidate{steps: e.Applied, tree: e.Tree}
}

func (l *landscape) verify(_ context.Context, c *candidate) bool  { return !l.wrong(c.steps) }
func (l *landscape) time(_ context.Context, c *candidate) float64 { return l.seconds(c.steps) }

func TestSearch(t *testing.T) {
	const start = "tile(i, j, 16, 16); parallel(i_tile)"
	size := func(steps plan.Plan, loop string) float64 {
		tile := steps[0].(plan.Tile)
		return float64(tile.Sizes[slices.Index(tile.Loops.Names, loop)])
	}
	valley := func(steps plan.Plan) float64 {
		return float64(len(steps)) + math.Abs(math.Log2(size(steps, "i")/128)) + math.Abs(math.Log2(size(steps, "j")/4))
	}
	never := func(plan.Plan) bool { return false }
	for _, test := range []struct {
		name string
		lab  *landscape
		want string
	}{
		{"it climbs over several steps", &landscape{seconds: valley, wrong: never}, "tile(i, j, 128, 4)"},
		{"a wrong plan never wins", &landscape{seconds: valley, wrong: func(p plan.Plan) bool { return size(p, "i") > 32 }}, "tile(i, j, 32, 4)"},
		{"a slight gain does not count", &landscape{wrong: never, seconds: func(p plan.Plan) float64 {
			return cmp.Or(map[string]float64{start: 1, "tile(i, j, 32, 16); parallel(i_tile)": 0.99}[p.String()], 2)
		}}, start},
	} {
		test.lab.t = t
		e := testregion.Apply(t, product, start)
		best, exhausted := (&search{lab: test.lab, width: 2}).run(t.Context(), &candidate{steps: e.Applied, tree: e.Tree})
		if best.steps.String() != test.want || !exhausted {
			t.Errorf("%s: got %v, %v", test.name, best.steps, exhausted)
		}
		if built := slices.Sorted(slices.Values(test.lab.built)); len(slices.Compact(built)) < len(test.lab.built) {
			t.Errorf("%s: a plan was built twice", test.name)
		}
	}
}

func TestSearchEndsWithItsBudget(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// The timing that the end cuts short looks wonderful.
	lab := &landscape{t: t, wrong: func(plan.Plan) bool { return false }, seconds: func(p plan.Plan) float64 { cancel(); return float64(len(p)) }}
	e := testregion.Apply(t, product, "parallel(i)")
	start := &candidate{steps: e.Applied, tree: e.Tree}
	if best, exhausted := (&search{lab: lab, width: 1}).run(ctx, start); best != start || exhausted || len(lab.built) != 1 {
		t.Errorf("got %v, %v after %q", best.steps, exhausted, lab.built)
	}
}

// Between them, the edits and seeds of the automatic plan must legally change each kind of decision.
func TestCandidatesCoverEachDecision(t *testing.T) {
	cpu, _ := target.Lookup("x86-64-v3")
	all := seeds(testregion.Model(t, product), planner.Options{Target: cpu})
	automatic := testregion.Apply(t, product, all[0]().String())
	var moves []move
	for _, seed := range all {
		moves = append(moves, move{steps: seed()})
	}
	changed := map[string]bool{}
	for _, m := range append(moves, neighbours(automatic.Applied, automatic.Tree)...) {
		e, err := testregion.Try(t, product, m.steps.String())
		if err != nil || legal.Check(e.Tree, e.Analysis) != nil {
			continue
		}
		for _, step := range automatic.Applied {
			if kind, _, _ := strings.Cut(step.String(), "("); !strings.Contains(m.steps.String(), step.String()) {
				changed[kind] = true
			}
		}
	}
	for _, kind := range []string{"tile", "permute", "jam", "vectorise", "pack", "parallel"} {
		if !changed[kind] {
			t.Errorf("no candidate changes a %s of %v", kind, automatic.Applied)
		}
	}
}

func TestTilesHoldWholeBlocks(t *testing.T) {
	steps := testregion.Apply(t, product, "tile(i, j, 80, 100); jam(i, 6); vectorise(j, 24)").Applied
	testregion.Expect(t, aligned(steps).String(), "tile(i, j, 78, 96); jam(i, 6); vectorise(j, 24)")
}

func TestOnlyAConfirmedWinnerIsWritten(t *testing.T) {
	defaults := []float64{10, 10.2, 9.9, 10.1, 10.3, 9.8}
	entry := func(steps string) Entry {
		return Entry{section: &plan.Section{Region: plan.RegionName{Func: "f", Ordinal: 1}, Steps: testregion.Apply(t, product, steps).Applied}}
	}
	for _, test := range []struct {
		times []float64
		want  string
	}{
		{[]float64{8, 8.1, 7.9, 8.2, 8, 8.3}, "parallel(j)"},
		{[]float64{8, 11, 7.9, 10.4, 9, 9.5}, "parallel(i)"},
		{[]float64{12, 12.1, 11.9, 12.2, 12, 12.3}, "parallel(i)"},
	} {
		r := &Result{Default: entry("parallel(i)"), Best: new(entry("parallel(j)"))}
		r.confirm(defaults[:measure.MinRounds], test.times)
		if got := PlanFile(&plan.Document{}, r); !strings.HasSuffix(got, "\n"+test.want+"\n") {
			t.Errorf("with times %v:\n%s", test.times, got)
		}
	}
}
