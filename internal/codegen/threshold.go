package codegen

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// How long the source must take, in cycles, for a kernel to pay for its checks and partial tiles.
// The more it gains on each instance, the sooner that is.
const (
	// minStalledCycles applies to a source that waits for each floating-point result in turn, that
	// loads and computes again what the kernel keeps in a buffer, or that its compiler never vectorises.
	minStalledCycles = 6_000
	minCycles        = 100_000
	// minStreamingCycles applies to a source that compilers vectorise well. Only threads
	// and cache tiles beat it.
	minStreamingCycles = 1_000_000
)

// What the checks of one row behind a pointer cost. Those that are written are sorted too.
const cyclesPerRow, cyclesPerWrittenRow = 25, 150

// What a first call costs besides, in cycles.
const (
	coldCycles = 100_000
	// cyclesPerOperation pays for fetching the code of a vector operation, and the scalar code around it.
	cyclesPerOperation = 750
	// cyclesPerBuffer pays for the page faults of one scratch buffer.
	cyclesPerBuffer = 250_000
	// repeats is how many calls share these costs, if the region is entered again and again.
	repeats = 16
)

// sizeCheck returns the test that the region is large enough to gain.
func (g *generator) sizeCheck(analysis *deps.Analysis, kernel *loops.Kernel, t target.Target) loops.Check {
	source, least := baseline{schedule.New(g.tree.Region), analysis, map[*schedule.Loop]bool{}}, float64(minStreamingCycles)
	calls := false
	cycles := g.work(g.tree.Root(), func(leaf *schedule.Leaf) float64 {
		const perOperation, compilerLanes, leastChain = 0.25, 32, 2
		streams := !t.ScalarCompiler && source.streams(leaf.Source)
		switch calls = calls || libraryWork(leaf.Statement) > 0; {
		case t.ScalarCompiler || g.packs(leaf) || leaf.Value.Type.IsFloat() && source.waits(leaf.Source):
			least = minStalledCycles
		case !streams:
			least = min(least, minCycles)
		}
		if streams {
			return size(leaf.Source)*perOperation*float64(leaf.Source.LaneSize())/compilerLanes + memoryWork(leaf)*perOperation
		}
		return max((size(leaf.Source)+libraryWork(leaf.Source))*perOperation, leastChain)
	})
	if calls { // they hide the waiting, and run no faster in the kernel
		least = max(least, minCycles)
	}
	least = max(least, g.startingCycles(kernel))
	tests := []*loops.Expr{loops.Apply(loops.GreaterEqual, g.lessRowChecks(cycles), number(least))}
	for _, leaf := range deepest(g.tree.Root()) {
		for _, level := range leaf.Path {
			if test := g.lengthCheck(leaf, level); test != nil && !slices.ContainsFunc(tests, test.Same) {
				tests = append(tests, test)
			}
		}
	}
	return loops.Check{Purpose: "Small or thin sizes gain nothing.", Threshold: true, Holds: loops.Fold(loops.And, tests...)}
}

// startingCycles returns the share of a first call's costs that each call must earn.
func (g *generator) startingCycles(kernel *loops.Kernel) float64 {
	code := 0
	loops.WalkExprs(kernel.Body, func(e *loops.Expr) {
		if e.Lanes > 0 && len(e.Args) > 0 {
			code++
		}
	})
	cycles := max(coldCycles, code*cyclesPerOperation+len(kernel.Scratch)*cyclesPerBuffer)
	if g.tree.Region.Source.Repeated {
		cycles /= repeats
	}
	return float64(cycles)
}

// packs reports whether any part of the leaf's statement reads a packed or hoisted buffer.
func (g *generator) packs(leaf *schedule.Leaf) bool {
	return slices.ContainsFunc(g.tree.Parts(leaf.Source, schedule.Compute), func(part *schedule.Leaf) bool {
		return slices.ContainsFunc(part.Reads, func(a model.Access) bool { return g.Layouts[a.Array].Packed })
	})
}

// A baseline is the source as a compiler sees it.
type baseline struct {
	tree     *schedule.Tree
	analysis *deps.Analysis
	serial   map[*schedule.Loop]bool
}

// innermost returns the innermost loop of a statement that compilers will not unroll whole.
func (b baseline) innermost(s *model.Statement) schedule.Nest {
	const unrolledByCompilers = 16
	leaf := b.tree.Parts(s, schedule.Compute)[0]
	depth := len(leaf.Path) - 1
	for ; depth > 0; depth-- {
		alone := schedule.Nest{Leaves: []*schedule.Leaf{leaf}}
		if _, length, fixed := alone.Range(alone.Row(depth)); !fixed || length > unrolledByCompilers {
			break
		}
	}
	return b.tree.Around(leaf, depth)
}

// streams reports whether a compiler will vectorise a statement as it stands: its innermost
// loop walks along rows and carries no value.
func (b baseline) streams(s *model.Statement) bool {
	counter := s.Loops[b.innermost(s).Depth].Counter
	crossesRows := slices.ContainsFunc(s.Accesses(), func(a model.Access) bool { return a.CrossesRows(counter) })
	return s.LaneSize() > 0 && libraryWork(s) == 0 && !crossesRows && !b.waits(s)
}

// waits reports whether a statement's innermost loop carries a value.
func (b baseline) waits(s *model.Statement) bool {
	nest := b.innermost(s)
	if _, known := b.serial[nest.Loop()]; !known {
		b.serial[nest.Loop()] = slices.ContainsFunc(b.analysis.Within(b.tree, nest), func(d deps.Dependence) bool {
			return d.Kind&deps.Flow != 0 && !d.Commutes && !d.StaysWithin(nest.Depth) &&
				(d.First.Array.Rank > 0 || b.analysis.WebOf(d.From.Source).Private <= nest.Depth)
		})
	}
	return b.serial[nest.Loop()]
}

// lengthCheck returns the test that a point loop is not mostly spare, or nil.
func (g *generator) lengthCheck(leaf *schedule.Leaf, level schedule.Level) *loops.Expr {
	var spans []*loops.Expr
	counters := leaf.CountersIn(level.At)
	for _, counter := range counters {
		spans = append(spans, g.span(leaf, presburger.Var(counter)))
	}
	switch least := g.leastLength(leaf, level.Loop); {
	case least == 0:
	case len(counters) == 1 && spans[0].Args[0].Op != loops.Const:
		return loops.Apply(loops.GreaterEqual, spans[0], number(least))
	case len(counters) == 2 && level.Loop.Mark == schedule.Vector && slices.ContainsFunc(leaf.Path, isAlong(counters[1])):
		// The lanes take the first counter, while the source streams along the second.
		return loops.Apply(loops.GreaterEqual, spans[0], loops.Apply(loops.Min, spans[1], number(float64(2*level.Loop.Size))))
	}
	return nil
}

func isAlong(counter string) func(schedule.Level) bool {
	return func(level schedule.Level) bool { return slices.Equal(level.At.Vars(), []string{counter}) }
}

// leastLength returns how long a source loop must be for the point loop made of it to pay.
func (g *generator) leastLength(leaf *schedule.Leaf, loop *schedule.Loop) float64 {
	packs := g.packs(leaf)
	// If its innermost loop accumulates, the source is slow enough to be beaten by mostly spare rows.
	accumulates := !leaf.Source.Write.Uses(leaf.Loops[len(leaf.Loops)-1].Counter)
	switch {
	case loop.Mark == schedule.Vector && packs && !accumulates:
		return 8
	case loop.Mark == schedule.Vector, loop.Mark == schedule.Unrolled && packs && !accumulates:
		return 4
	}
	return 0
}

// lessRowChecks takes from some cycles what it costs to check row pointers, which a table of
// short rows, such as points in space, never earns back.
func (g *generator) lessRowChecks(cycles *loops.Expr) *loops.Expr {
	for _, array := range g.tree.Region.Arrays {
		users := g.tree.Users(array)
		if array.Var.Rows == nil || len(users) == 0 {
			continue
		}
		user, cost := users[0], float64(cyclesPerRow)
		if i := slices.IndexFunc(users, func(leaf *schedule.Leaf) bool { return leaf.Write.Array == array }); i >= 0 {
			user, cost = users[i], cyclesPerWrittenRow
		}
		accesses := user.Accesses()
		row := accesses[slices.IndexFunc(accesses, func(a model.Access) bool { return a.Array == array })].Subscripts[0]
		cycles = loops.Apply(loops.Sub, cycles, loops.Apply(loops.Mul, number(cost), g.span(user, row)))
	}
	return cycles
}
