package planner

import "slices"

// interleaved plans a group that writes interleaved results, such as the channels of a pixel or
// the parts of a complex number, without a long recurrence to hide. Our vectors would have to
// scatter them, whereas compilers vectorise across the channels. So it adds threads and no more.
func (p *planner) interleaved(g *group, ctx context) bool {
	const channels = 4
	long := g.axes[:g.lastLongAxis()+1]
	if p.Target.ScalarCompiler || len(long) == 0 || !all(long, g.carriesNothing) {
		return false
	}
	innermost := long[len(long)-1]
	hasChannels := slices.ContainsFunc(g.axes[len(long):], func(a *axis) bool {
		return a.fits(channels) && strideOf(g.main.Write, a.name) == unit
	})
	if p.byStride(g, long)[len(long)-1] != innermost || !hasChannels && strideOf(g.main.Write, innermost.name) != near {
		return false
	}
	if !ctx.threaded {
		var t tiling
		if outer := long[0]; outer != innermost {
			t.add(outer, 1)
		} else {
			t.add(outer, streamBytes/int64(g.main.Value.Type.Size()))
		}
		if len(t.axes) > 0 {
			p.thread(g, t, p.tile(g, t), ctx)
		}
	}
	return true
}
