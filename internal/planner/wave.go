package planner

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// wave tiles a band whose loops all carry dependences, such as the time and space loops of
// a stencil, and runs the tiles in a wavefront. A tile takes many steps of the first loop
// over a piece of the arrays that fits in the second cache. Rows stay whole if they can, so
// that the kernels inside stream (Wolf and Lam, "A data locality optimizing algorithm", 1991).
func (p *planner) wave(g *group, ctx context) bool {
	const short = 64
	long := filter(g.axes, func(a *axis) bool { return !a.fits(short) })
	if len(long) < 2 || !long[0].inBand() || long[0].isParallel() {
		return false
	}
	steps, space := long[0], filter(long[1:], (*axis).inBand)
	if all(space, (*axis).isParallel) {
		return false
	}
	reuses := slices.ContainsFunc(g.main.Accesses(), func(a model.Access) bool {
		isLarge := a.Array.Rank >= max(len(g.axes)-1, 2) || a.Array == g.main.Write.Array
		return isLarge && a.Uses(space[0].name) && planes(a, steps.name) > 0
	})
	if ctx.threaded && !reuses {
		return false
	}

	space = p.byStride(g, space)
	sizes := p.pieceSizes(g, steps, space)
	var t tiling
	switch {
	case !reuses: // the tiles serve only the threads
		t.add(steps, 128)
		sizes[len(sizes)-1] = min(sizes[len(sizes)-1], streamBytes/int64(g.main.Value.Type.Size()))
	case len(space) > 2: // more steps would leave few tiles in each wave
		t.add(steps, 4)
	default:
		t.add(steps, min(max(sizes[0], 16), 32))
	}
	for i, a := range space {
		if sizes[i] > 0 {
			t.add(a, sizes[i])
		}
	}
	if len(t.axes) < 2 || t.axes[0] != steps {
		return false
	}
	names := p.tile(g, t)
	ctx = p.thread(g, t, names, ctx)
	ctx.blocked, ctx.waved, ctx.cached = true, true, reuses
	p.inside(g.Nest, g.Depth+len(names), ctx)
	return true
}

// pieceSizes returns a tile size for each of the space axes, the contiguous one last, or 0
// to leave one whole.
func (p *planner) pieceSizes(g *group, steps *axis, space []*axis) []int64 {
	const fewest, lineUp = 8, 64
	last := len(space) - 1
	points := float64(p.Target.L2) / 2 / p.bytesPerPoint(g, steps, space)
	sizes := make([]int64, len(space))
	for i := range last - 1 {
		sizes[i] = fewest
		points /= fewest
	}
	if last > 0 {
		if rows := points / float64(space[last].trip); rows >= fewest {
			sizes[last-1] = roundDown(int64(rows), fewest/2)
			return sizes
		}
		sizes[last-1] = fewest
		points /= fewest
	}
	sizes[last] = roundDown(min(int64(points), 4*streamBytes/int64(g.main.Value.Type.Size())), lineUp)
	return sizes
}

// bytesPerPoint returns the memory that the group touches for each point of the space axes.
func (p *planner) bytesPerPoint(g *group, steps *axis, space []*axis) float64 {
	others := 1.0
	for _, a := range g.axes {
		if a != steps && !slices.Contains(space, a) {
			others *= float64(a.trip)
		}
	}
	counted := map[*model.Array]bool{}
	bytes := 0.0
	for _, leaf := range g.Leaves {
		for _, a := range leaf.Accesses() {
			if a.Array.Rank >= len(g.axes)-1 && planes(a, steps.name) > 0 && !counted[a.Array] {
				counted[a.Array] = true
				bytes += float64(a.Array.Var.Type.Size()) * planes(a, steps.name)
			}
		}
	}
	return max(bytes, 1) * others
}

// planes returns how many copies of its data an access cycles through as a counter runs:
// 1 if it does not use the counter, 2 for t mod 2, and 0 if it never comes back.
func planes(a model.Access, counter string) float64 {
	const most = 8
	for period := range int64(most) {
		later := map[string]presburger.Expr{counter: presburger.Var(counter).Plus(period + 1)}
		if all(a.Subscripts, func(e presburger.Expr) bool { return e.Substitute(later).Equal(e) }) {
			return float64(period + 1)
		}
	}
	return 0
}
