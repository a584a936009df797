package codegen

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// How long the source must take, in cycles, for a kernel to pay even on its first call.
const (
	// minCycles pays for the checks, for partial tiles, and for fetching more code.
	minCycles = 100_000
	// minStreamingCycles applies to a source that compilers vectorise well. Only threads
	// and cache tiles beat it.
	minStreamingCycles = 600_000
	// cyclesPerBuffer pays for the page faults of one scratch buffer.
	cyclesPerBuffer = 250_000
)

// sizeCheck returns the test that the region is large enough to gain.
func (g *generator) sizeCheck(analysis *deps.Analysis, buffers int) loops.Check {
	source, least := schedule.New(g.tree.Region), float64(minStreamingCycles)
	cycles := g.work(g.tree.Root(), func(leaf *schedule.Leaf) float64 {
		const perOperation, compilerLanes, leastChain = 0.25, 32, 2
		original := source.Parts(leaf.Source, schedule.Compute)[0]
		if streams(original, source, analysis) {
			return size(leaf.Source) * perOperation * float64(original.LaneSize()) / compilerLanes
		}
		least = minCycles
		return max(size(leaf.Source)*perOperation, leastChain)
	})
	tests := []*loops.Expr{loops.Apply(loops.GreaterEqual, cycles, number(max(least, float64(buffers*cyclesPerBuffer))))}
	for _, leaf := range deepest(g.tree.Root()) {
		for _, level := range leaf.Path {
			counters := leaf.CountersIn(level.At)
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

// streams reports whether a compiler will vectorise a leaf of the source as it stands: its
// innermost long loop walks along rows and carries no value.
func streams(leaf *schedule.Leaf, source *schedule.Tree, analysis *deps.Analysis) bool {
	const unrolledByCompilers = 16
	depth := len(leaf.Path) - 1
	for ; depth > 0; depth-- {
		nest := source.Around(leaf, depth)
		if _, length, fixed := nest.Range(nest.Row(depth)); !fixed || length > unrolledByCompilers {
			break
		}
	}
	crossesRows := func(a model.Access) bool {
		a.Subscripts = a.Subscripts[:max(len(a.Subscripts)-1, 0)]
		return a.Uses(leaf.Loops[depth].Counter)
	}
	carries := func(d deps.Dependence) bool {
		isTemporary := d.First.Array.Rank == 0 && d.From.Write.Array == d.First.Array && analysis.WebOf(d.From.Source).Private > depth
		return d.Kind&deps.Flow != 0 && !d.Commutes && !isTemporary && !d.Pairs.Implies(presburger.EQ(d.DistanceAt(depth), presburger.Expr{}))
	}
	return leaf.LaneSize() > 0 && !slices.ContainsFunc(leaf.Accesses(), crossesRows) &&
		!slices.ContainsFunc(analysis.Within(source, source.Around(leaf, depth)), carries)
}

// leastLength returns how long a source loop must be for the point loop made of it to pay.
func (g *generator) leastLength(leaf *schedule.Leaf, loop *schedule.Loop) float64 {
	packs := slices.ContainsFunc(leaf.Reads, func(a model.Access) bool { return g.Layouts[a.Array].Packed })
	// If its innermost loop accumulates, the source is slow enough to be beaten by mostly spare rows.
	accumulates := !leaf.Source.Write.Uses(leaf.Loops[len(leaf.Loops)-1].Counter)
	switch {
	case loop.Mark == schedule.Vector && packs:
		return 8
	case loop.Mark == schedule.Vector, loop.Mark == schedule.Unrolled && packs && !accumulates:
		return 4
	}
	return 0
}
