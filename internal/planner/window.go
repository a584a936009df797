package planner

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// Limits on a window.
const (
	maxWindowSide   = 16
	maxWindowPoints = 64
)

// windowKernel returns a streaming kernel if the group slides a window: all its statements
// stand in the same long, parallel loops, and any other loops are short and fixed, like the
// taps of a small filter. With those unrolled the statements form one body, and what they
// hand to each other stays in registers.
func (p *planner) windowKernel(g *group) (kernel, bool) {
	long := g.axes[:g.lastLongAxis()+1]
	if len(long) == 0 || len(long) == len(g.axes) || p.lanes(g) == 1 || !g.inStep() {
		return kernel{}, false
	}
	last := slices.Index(g.main.Counters(), long[len(long)-1].name)
	taps := int64(1)
	for _, leaf := range g.Leaves {
		if len(leaf.Loops) <= last || leaf.Loops[last] != g.main.Loops[last] {
			return kernel{}, false
		}
		points := int64(1)
		for _, s := range p.spans(leaf, g.Depth) {
			if slices.Index(leaf.Counters(), s.name) <= last {
				continue
			}
			_, length, fixed := schedule.Nest{Leaves: []*schedule.Leaf{leaf}}.Range(schedule.Row{s.rising})
			if !fixed || length > maxWindowSide {
				return kernel{}, false
			}
			points *= length
		}
		if taps = max(taps, points); taps > maxWindowPoints {
			return kernel{}, false
		}
	}
	if taps == 1 || !all(long, g.carriesNothing) {
		return kernel{}, false
	}
	along := p.byStride(g, long)[len(long)-1]
	contiguous := all(g.main.Accesses(), func(a model.Access) bool { return strideOf(a, along.name) != far })
	k := kernel{driver: along, vector: along, rows: 1, vectors: 1, lanes: p.lanes(g)}
	// In a long row, several vectors share the taps' loads and hide each other's latency.
	const vectors, longRow = 4, 24
	if along.trip >= longRow*vectors*k.lanes && float64(vectors*taps)*operationsOf(g.main).count <= maxCode {
		k.vectors = vectors
	}
	return k, contiguous && g.isDense(along.name) && !along.fits(maxWindowSide)
}

// lastLongAxis returns the place of the innermost axis that is too long for a window, or -1.
func (g *group) lastLongAxis() int {
	last := len(g.axes) - 1
	for last >= 0 && g.axes[last].fits(maxWindowSide) {
		last--
	}
	return last
}

// carriesNothing reports whether an axis is parallel as it stands in the source.
func (g *group) carriesNothing(a *axis) bool {
	return a.isParallel() && slices.Repeat(schedule.Row{a.rising}, len(g.Leaves)).Equal(a.row())
}

// window unrolls the short loops of a group that slides a window, and vectorises it whole.
func (p *planner) window(g *group, ctx context) bool {
	k, ok := p.windowKernel(g)
	if !ok {
		return false
	}
	long := g.axes[:g.lastLongAxis()+1]
	if !ctx.blocked {
		p.blockFor(g, k, long, nil, ctx)
		return true
	}
	outer := filter(long, func(a *axis) bool { return a != k.vector })
	names := p.arrangeSourceLoops(g, append(outer, k.vector), k)
	for _, leaf := range g.Leaves {
		for depth := g.Depth + len(names); depth < len(leaf.Path); depth++ {
			if loop := leaf.Path[depth].Loop; !loop.IsPoint() {
				taps := p.Tree.Around(leaf, depth)
				_, length, _ := taps.Range(taps.Row(depth))
				p.apply(plan.Unroll{Loop: p.Name(leaf, loop.Name), Count: max(length, 1)})
			}
		}
	}
	p.markPoints(g, k, names)
	return true
}
