package planner

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// interleaved plans a group that writes interleaved results, such as the channels of a pixel or
// the parts of a complex number, without a long recurrence to hide. Our vectors would have to
// scatter them, whereas compilers vectorise across the channels. So it adds threads and,
// where the loops go across rows, tiles. Subscripts such as x/2 make channels once x is unrolled.
func (p *planner) interleaved(g *group, ctx context) bool {
	const channels, transposedSide = 4, 32
	long := g.axes[:g.lastLongAxis()+1]
	if p.Target.ScalarCompiler || len(long) == 0 || !all(long, g.carriesNothing) {
		return false
	}
	innermost := long[len(long)-1]
	hasChannels := slices.ContainsFunc(g.axes[len(long):], func(a *axis) bool {
		return a.fits(channels) && strideOf(g.main.Write, a.name) == unit
	})
	period := periodAlong(g.main, innermost.name)
	if !hasChannels && (period == 1 || period > channels) && !slices.ContainsFunc(long, func(a *axis) bool { return strideOf(g.main.Write, a.name) == near }) {
		return false
	}
	var t tiling
	switch outer := long[0]; {
	case slices.ContainsFunc(g.main.Accesses(), func(a model.Access) bool { return isTransposed(a, innermost, long[:len(long)-1]) }):
		if ctx.blocked {
			return false
		}
		t.add(innermost, transposedSide)
		t.add(long[len(long)-2], transposedSide)
	case ctx.threaded:
	case outer != innermost:
		t.add(outer, 1)
	default:
		t.add(outer, streamBytes/int64(g.main.Value.Type.Size()))
	}
	if len(t.axes) > 0 {
		p.thread(g, t, p.tile(g, t), ctx)
	}
	if last := g.main.Path[len(g.main.Path)-1]; 1 < period && period <= channels && last.At.Equal(innermost.rising) {
		p.apply(plan.Unroll{Loop: p.Name(g.main, last.Loop.Name), Count: period})
	}
	return true
}

// isTransposed reports whether an access has one of the outer axes in a later subscript than the innermost.
func isTransposed(a model.Access, innermost *axis, outer []*axis) bool {
	i := slices.IndexFunc(a.Subscripts, func(e presburger.Expr) bool { return e.Uses(innermost.name) })
	return i >= 0 && schedule.Row(a.Subscripts[i+1:]).Uses(namesOf(outer)...)
}

// periodAlong returns the largest number that a subscript divides a counter by, or 1.
func periodAlong(leaf *schedule.Leaf, counter string) int64 {
	period := int64(1)
	for _, a := range leaf.Accesses() {
		for _, subscript := range a.Subscripts {
			for _, t := range subscript.Terms() {
				if t.Div != nil && t.Div.Numerator.Uses(counter) {
					period = max(period, t.Div.Denominator)
				}
			}
		}
	}
	return period
}
