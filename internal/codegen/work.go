package codegen

import (
	"math"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/guard"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// Thresholds for threads, in operations of the generated code; a vector operation counts as one.
const (
	// minThreadedWork pays for waking threads and for moving data between their caches.
	minThreadedWork = 2_000_000
	// minWorkPerFork pays for one fork and join of threads that are awake.
	minWorkPerFork = 60_000
)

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
		volume, w := loops.Fold(loops.Mul, spans[min(1, len(spans)-1):]...), weight(leaf)*density(leaf)
		if i := slices.IndexFunc(volumes, volume.Same); i >= 0 {
			weights[i] += w
		} else {
			volumes, weights = append(volumes, volume), append(weights, w)
		}
	}
	for i, w := range weights {
		if w != 1 {
			volumes[i] = loops.Apply(loops.Mul, number(math.Ceil(w*64)/64), volumes[i])
		}
	}
	return loops.Fold(loops.Add, volumes...)
}

// density returns about how much of its bounding box a statement fills: a half for a triangle,
// a sixth for a tetrahedron.
func density(leaf *schedule.Leaf) float64 {
	share, corners, long := 1.0, 1.0, deps.LongCounters(leaf.Source)
	isShort := func(counter string) bool { return !slices.Contains(long, counter) }
	for _, c := range leaf.Source.Domain.Hull() {
		if counters := leaf.CountersIn(c.Expr); len(counters) > 1 && corners < 3 && !slices.ContainsFunc(counters, isShort) {
			corners++
			share /= corners
		}
	}
	return share
}

// deepest returns one leaf for each of the source statements with the most loops, but for the
// borders of a body.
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
	if len(leaves) < 2 {
		return leaves
	}
	long, most := map[*schedule.Leaf]int{}, map[*model.Loop]int{}
	for _, leaf := range leaves {
		long[leaf] = len(deps.LongCounters(leaf.Source))
		most[leaf.Source.Innermost()] = max(most[leaf.Source.Innermost()], long[leaf])
	}
	return slices.DeleteFunc(leaves, func(leaf *schedule.Leaf) bool { return long[leaf] < most[leaf.Source.Innermost()] })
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
	lanes := 1
	for _, part := range g.tree.Parts(leaf.Source, schedule.Compute) {
		if n := len(part.Path); n > 0 && part.Path[n-1].Loop.Mark == schedule.Vector {
			lanes = max(lanes, lower.Lanes([]*schedule.Leaf{part}, part.Path[n-1].Loop.Size, g.VectorBytes))
		}
	}
	return size(leaf.Source)/float64(lanes) + libraryWork(leaf.Statement) + memoryWork(leaf)
}

// memoryWork returns how many operations could run while the leaf's data arrives from beyond the core.
func memoryWork(leaf *schedule.Leaf) (operations float64) {
	const perLine = 12.0
	var swept []*model.Array
	for _, a := range leaf.Accesses() {
		if leaf.Sweeps(a) && !slices.Contains(swept, a.Array) {
			swept, operations = append(swept, a.Array), operations+perLine*float64(a.Array.Var.Type.Size())/target.CacheLine
		}
	}
	return operations
}

// libraryWork returns the operations in a statement's calls, which no vector shares.
func libraryWork(s *model.Statement) (operations float64) {
	const perCall = 40
	s.Walk(func(e *loops.Expr) bool {
		if e.CallsLibrary() {
			operations += perCall
		}
		return true
	})
	return operations
}

// size counts a statement's accesses and operations.
func size(s *model.Statement) float64 {
	count := len(s.Accesses())
	s.Walk(func(e *loops.Expr) bool {
		if len(e.Args) > 0 {
			count++
		}
		return true
	})
	return float64(count)
}

func number(value float64) *loops.Expr {
	return &loops.Expr{Op: loops.Const, Type: loops.Float64, Float: value}
}
