package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/plan"
)

// fold shares a loop among threads if nothing but reductions keeps it serial.
func (p *planner) fold(g *group, ctx context) bool {
	const short = 64
	long := filter(g.axes, func(a *axis) bool { return !a.fits(short) })
	if len(long) == 0 || !g.deservesThreads(ctx) || !g.main.Path[g.Depth].At.Equal(long[0].rising) {
		return false
	}
	folds := deps.Folds(g.Nest)
	if len(folds) == 0 || !all(g.deps, func(d deps.Dependence) bool {
		return d.StaysWithin(g.Depth) || slices.ContainsFunc(folds, func(f deps.Fold) bool { return f.Cell.Array == d.First.Array })
	}) {
		return false
	}
	if len(long) == 1 { // the accumulators stay in registers throughout a tile
		p.apply(plan.Tile{Loops: p.Name(g.main, g.Loop().Name), Sizes: []int64{4 * streamBytes}})
	}
	p.apply(plan.Parallel{Loops: p.Name(g.main, g.Loop().Name)})
	ctx.threaded, ctx.blocked = true, true
	p.inside(g.Nest, g.Depth+1, ctx)
	return true
}
