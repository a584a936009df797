package codegen

import (
	"slices"

	"polyloop/internal/guard"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Thresholds, in operations of the generated code; a vector operation counts as one.
const (
	// minKernelInstances is the number of statement instances below which checks, set-up
	// and partial tiles eat the gain.
	minKernelInstances = 20_000
	// minThreadedWork pays for waking threads and for moving data between their caches.
	minThreadedWork = 2_000_000
	// minWorkPerFork pays for one fork and join of threads that are awake.
	minWorkPerFork = 60_000
)

// sizeCheck returns the test that the region is large enough to gain.
func (g *generator) sizeCheck() loops.Check {
	instances := g.work(g.tree.Root(), func(*schedule.Leaf) float64 { return 1 })
	tests := []*loops.Expr{loops.Apply(loops.GreaterEqual, instances, number(minKernelInstances))}
	for _, leaf := range deepest(g.tree.Root()) {
		for _, level := range leaf.Path {
			counters := countersIn(leaf, level.At)
			if least := g.leastLength(leaf, level.Loop); least > 0 && len(counters) == 1 {
				test := loops.Apply(loops.GreaterEqual, g.span(leaf, presburger.Var(counters[0])), number(least))
				if test.Args[0].Args[0].Op != loops.Const && !slices.ContainsFunc(tests, test.Same) {
					tests = append(tests, test)
				}
			}
		}
	}
	return loops.Check{Purpose: "Small or thin sizes gain nothing.", Holds: loops.Fold(loops.And, tests...)}
}

// leastLength returns how long a source loop must be for the point loop made of it to pay.
func (g *generator) leastLength(leaf *schedule.Leaf, loop *schedule.Loop) float64 {
	packs := slices.ContainsFunc(leaf.Reads, func(a model.Access) bool { return g.Layouts[a.Array].Packed })
	// If its innermost loop accumulates, the source is slow enough to be beaten by mostly spare rows.
	streams := leaf.Source.Write.Uses(leaf.Loops[len(leaf.Loops)-1].Counter)
	switch {
	case loop.Mark == schedule.Vector && packs:
		return 8
	case loop.Mark == schedule.Vector, loop.Mark == schedule.Unrolled && packs && streams:
		return 4
	}
	return 0
}

// threadsPay returns the test that a parallel loop has enough work, in all and each time it is entered.
func (g *generator) threadsPay(nest schedule.Nest) *loops.Expr {
	work := g.work(nest, g.operations)
	pays := loops.Apply(loops.GreaterEqual, work, number(minThreadedWork))
	if nest.Depth == 0 {
		return pays
	}
	leaf := deepest(nest)[0]
	forks := number(minWorkPerFork)
	for _, level := range leaf.Path[:nest.Depth] {
		forks = loops.Apply(loops.Mul, forks, g.span(leaf, level.At))
	}
	return loops.Apply(loops.And, pays, loops.Apply(loops.GreaterEqual, work, forks))
}

// work estimates, from the sizes at run time, the weighted number of instances of a nest's
// deepest statements. It computes in floating point, which cannot overflow.
func (g *generator) work(nest schedule.Nest, weight func(*schedule.Leaf) float64) *loops.Expr {
	var volumes []*loops.Expr
	var weights []float64
	for _, leaf := range deepest(nest) {
		spans := []*loops.Expr{number(1)}
		for _, counter := range leaf.Counters() {
			spans = append(spans, g.span(leaf, presburger.Var(counter)))
		}
		volume := loops.Fold(loops.Mul, spans[min(1, len(spans)-1):]...)
		if i := slices.IndexFunc(volumes, volume.Same); i >= 0 {
			weights[i] += weight(leaf)
		} else {
			volumes, weights = append(volumes, volume), append(weights, weight(leaf))
		}
	}
	for i, w := range weights {
		if w != 1 {
			volumes[i] = loops.Apply(loops.Mul, number(w), volumes[i])
		}
	}
	return loops.Fold(loops.Add, volumes...)
}

// deepest returns one leaf for each of the source statements with the most loops.
func deepest(nest schedule.Nest) []*schedule.Leaf {
	var leaves []*schedule.Leaf
	for _, leaf := range nest.Leaves {
		switch {
		case leaf.Role == schedule.Pack && len(nest.Leaves) > 1:
		case len(leaves) == 0 || len(leaf.Loops) > len(leaves[0].Loops):
			leaves = []*schedule.Leaf{leaf}
		case len(leaf.Loops) < len(leaves[0].Loops):
		case !slices.ContainsFunc(leaves, func(other *schedule.Leaf) bool { return other.Source == leaf.Source }):
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// span returns about how many values e takes over the leaf's source statement.
func (g *generator) span(leaf *schedule.Leaf, e presburger.Expr) *loops.Expr {
	low, _ := guard.Extent(g.tree.Region, leaf.Source.Domain, e)
	if low.Op == loops.Const {
		_, count := guard.Extent(g.tree.Region, leaf.Source.Domain, e.Plus(1-low.Int))
		return count.As(loops.Float64)
	}
	_, end := guard.Extent(g.tree.Region, leaf.Source.Domain, e.Plus(1))
	return loops.Apply(loops.Sub, end, low).As(loops.Float64)
}

// operations returns the cost of one instance of the leaf's source statement.
func (g *generator) operations(leaf *schedule.Leaf) float64 {
	count, lanes := len(leaf.Source.Accesses()), 1
	leaf.Source.Walk(func(e *loops.Expr) bool {
		if len(e.Args) > 0 {
			count++
		}
		return true
	})
	for _, part := range g.tree.Parts(leaf.Source, schedule.Compute) {
		if n := len(part.Path); n > 0 && part.Path[n-1].Loop.Mark == schedule.Vector {
			lanes = max(lanes, lower.Lanes([]*schedule.Leaf{part}, part.Path[n-1].Loop.Size, g.VectorBytes))
		}
	}
	return float64(count) / float64(lanes)
}

func number(value float64) *loops.Expr {
	return &loops.Expr{Op: loops.Const, Type: loops.Float64, Float: value}
}
