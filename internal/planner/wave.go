package planner

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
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
	if !reuses { // the tiles serve only the threads
		sizes[len(sizes)-1] = min(sizes[len(sizes)-1], streamBytes/int64(g.main.Value.Type.Size()))
		p.leanWithKernel(g, steps, space, ctx)
	}
	var tiles []string
	if reuses && !ctx.threaded {
		tiles = p.diamonds(g, steps, space, sizes)
	}
	t := parallelograms(steps, space, sizes, reuses)
	switch {
	case len(tiles) > 0:
		ctx = p.thread(g, tiling{}, tiles, ctx)
	case len(t.axes) < 2 || t.axes[0] != steps:
		return false
	default:
		tiles = p.tile(g, t)
		ctx = p.thread(g, t, tiles, ctx)
	}
	ctx.blocked, ctx.waved, ctx.cached = true, true, reuses
	p.inside(g.Nest, g.Depth+len(tiles), ctx)
	return true
}

// parallelograms tiles the steps and the skewed space axes. A wave has one tile for each
// run of steps, so the runs are short.
func parallelograms(steps *axis, space []*axis, sizes []int64, reuses bool) (t tiling) {
	switch {
	case !reuses:
		t.add(steps, 128)
	case len(space) > 2:
		t.add(steps, 4)
	default:
		t.add(steps, 8)
	}
	for i, a := range space {
		if sizes[i] > 0 {
			t.add(a, sizes[i])
		}
	}
	return t
}

// diamonds tiles along both edges of the cone of dependences, t - i and t + i. A wave then spans all
// of space, however few the steps (Bandishti, Pananilath and Bondhugula, "Tiling stencil computations
// to maximize parallelism", 2012).
//
//	t  /\  /\  /\
//	|  \/\/\/\/\/
//	+---- i
//
// It returns the loops over the tiles: none if dependences leave no second edge, as in a stencil that works in place.
func (p *planner) diamonds(g *group, steps *axis, space []*axis, sizes []int64) []string {
	search := &rowSearch{planner: p, group: g, mirror: g.loopOf(steps)}
	mirror := search.find(space[0].span, []span{steps.span}, false)
	if mirror == nil {
		return nil
	}
	var names []string
	var rows []schedule.Row
	cut := func(name string, row schedule.Row, offset, size int64) {
		names = append(names, name)
		rows = append(rows, row.Map(func(e presburger.Expr) presburger.Expr { return e.Plus(offset).FloorDiv(size) }))
	}
	// A diamond is half as wide on average. The offset keeps its edges out of a small problem.
	width := 2 * sizes[0]
	cut("mirror", mirror, width/2, width)
	cut(space[0].name+"_tile", space[0].row(), 0, width)
	for i, a := range space[1:] {
		if size := sizes[1+i]; size > 0 && !a.fits(size) {
			cut(a.name+"_tile", a.row(), 0, size)
		}
	}
	return p.arrangeRows(g, names, rows)
}

// leanWithKernel skews a space axis as the kernel will, so that no edge of a tile cuts the kernel's blocks.
func (p *planner) leanWithKernel(g *group, steps *axis, space []*axis, ctx context) {
	if !oneBody(g.Leaves) || !g.inStep() {
		return
	}
	k := p.bestKernel(g, ctx)
	if i := slices.Index(space, k.driver); i >= 0 && k.skew > 0 && k.lagging() == steps {
		leaning := *k.driver
		leaning.row = func() schedule.Row { return k.skewedRow(g) }
		space[i] = &leaning
	}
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
			sizes[last-1] = roundDown(int64(rows), min(int64(rows)/fewest, 2)*fewest)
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
