package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

const (
	// minThreadedWork is the number of operations that a loop inside others needs for threads to pay.
	minThreadedWork = 100_000
	// streamBytes is the length of the pieces into which a row is cut: long enough for the
	// prefetcher, and short enough for several to stay in the first cache.
	streamBytes = 4096
)

// A tiling says how a group's outer loops are formed. A size of 1 moves an axis outwards whole.
type tiling struct {
	axes  []*axis
	sizes []int64
	// columnsFirst swaps the loops over the tiles of the last two axes. Threads take tiles in turn,
	// and those above each other share no cache line.
	columnsFirst bool
}

// add puts an axis next, unless it is sure to fit in one tile.
func (t *tiling) add(a *axis, size int64) {
	if !a.fits(size) {
		t.axes, t.sizes = append(t.axes, a), append(t.sizes, size)
	}
}

// tile makes the tiling's loops the group's outermost, and returns their names.
func (p *planner) tile(g *group, t tiling) []string {
	names := p.arrange(g, t.axes...)
	step := plan.Tile{}
	var cut []string
	for i, size := range t.sizes {
		if size > 1 {
			cut, step.Sizes = append(cut, names[i]), append(step.Sizes, size)
		}
	}
	if len(cut) == 0 {
		return names
	}
	step.Loops = p.Name(g.main, cut...)
	first := g.main.Depth(cut[0]) - g.Depth
	p.apply(step)
	tiles := g.loopNames(first + len(cut))[first:]
	for i, size := range t.sizes {
		if size > 1 {
			names[i], tiles = tiles[0], tiles[1:]
		}
	}
	if t.columnsFirst {
		slices.Reverse(names[len(names)-2:])
	}
	p.reorder(g, names)
	return names
}

func (g *group) deservesThreads(ctx context) bool {
	open := g.Depth == 0 && slices.ContainsFunc(g.axes, func(a *axis) bool { return a.isOpen() })
	return !ctx.threaded && (g.work >= minThreadedWork || open)
}

// thread shares the tiling's loops among threads: the leading parallel ones if there are
// such, or else a wavefront of the first two.
func (p *planner) thread(g *group, t tiling, names []string, ctx context) context {
	if !g.deservesThreads(ctx) {
		return ctx
	}
	parallel := 0
	for parallel < len(t.axes) && t.axes[parallel].isParallel() {
		parallel++
	}
	switch {
	case parallel > 0:
		p.apply(plan.Parallel{Loops: p.Name(g.main, names[:parallel]...)})
	case len(names) > 1:
		p.apply(plan.Wavefront{Loops: p.Name(g.main, names[:2]...)})
	default:
		return ctx
	}
	ctx.threaded = true
	return ctx
}

// block moves a group's parallel loops outermost, in tiles that hold a kernel of each of its
// heavy bodies. Threads share them, and all statements finish with a tile while it is in the cache.
func (p *planner) block(g *group, ctx context) bool {
	if !slices.ContainsFunc(g.axes, func(a *axis) bool { return a.trip > 1 && a.isParallel() }) {
		return false
	}
	var main kernel
	sizes := map[*axis]int64{}
	for i, leaf := range g.Leaves {
		body := filter(g.Leaves, func(other *schedule.Leaf) bool {
			return other == leaf || other.Role == schedule.Compute && leaf.Role == schedule.Compute && slices.Equal(other.Loops, leaf.Loops)
		})
		if body[0] != leaf || len(leaf.Loops) < len(g.main.Loops) {
			continue
		}
		part := p.alone(g, body)
		if len(part.axes) == 0 {
			continue
		}
		k := p.bestKernel(part, ctx)
		if slices.Contains(body, g.main) {
			main = k
		}
		for _, a := range filter(g.axes, (*axis).isParallel) {
			sizes[a] = max(sizes[a], k.blockAlong(a.row()[i]))
		}
	}
	p.blockFor(g, main, g.axes, sizes, ctx)
	return true
}

// alone returns the group that one body will be once the serial loops that it shares with
// other statements are fixed.
func (p *planner) alone(g *group, body []*schedule.Leaf) *group {
	part := p.part(g, body...)
	part.axes = filter(part.axes, func(a *axis) bool {
		loop := part.loopOf(a)
		isShared := slices.ContainsFunc(g.deps, func(d deps.Dependence) bool {
			return d.From == part.main && !slices.Contains(body, d.To) && slices.Contains(d.To.Loops, loop) &&
				!d.Pairs.Implies(presburger.EQ(d.Distance(a.rising, a.rising), presburger.Expr{}))
		})
		if isShared {
			for i, d := range part.deps {
				part.deps[i].Pairs = d.Pairs.And(presburger.EQ(d.Distance(a.rising, a.rising), presburger.Expr{}))
			}
		}
		return !isShared
	})
	part.deps = filter(part.deps, func(d deps.Dependence) bool { return !d.Pairs.IsEmpty() })
	return part
}

// blockAlong returns how many iterations of a loop one block of the kernel covers.
func (k kernel) blockAlong(at presburger.Expr) int64 {
	switch {
	case at.Uses(k.vector.label()):
		return k.width()
	case at.Uses(k.jam.label()):
		return k.rows
	}
	return 1
}

// blockFor blocks the parallel ones among some axes of a group, whose main statement gets the given kernel.
func (p *planner) blockFor(g *group, k kernel, axes []*axis, sizes map[*axis]int64, ctx context) {
	parallel := filter(axes, func(a *axis) bool { return a.trip > 1 && a.isParallel() })
	var t tiling
	var streaming *axis
	hoists := false
	for _, a := range p.byStride(g, parallel) {
		if a.name == k.driver.label() {
			streaming = a
		} else if p.repeatsAlong(g, a) {
			hoists = true
			t.add(a, roundDown(hoistedRows, max(sizes[a], 1)))
		} else {
			t.add(a, max(sizes[a], 1))
		}
	}
	// A streaming loop is cut only if threads have nothing else, or if the pieces are used again.
	if streaming != nil && (len(t.axes) == 0 || hoists || len(parallel) < len(axes) || len(axes) == len(g.axes) && p.usesBuffers(g)) {
		t.add(streaming, roundDown(streamBytes/int64(g.main.Value.Type.Size()), max(sizes[streaming], 1)))
	}
	ctx.blocked = true
	if len(t.axes) == 0 {
		p.loop(g.Nest, ctx)
		return
	}
	names := p.tile(g, t)
	p.inside(g.Nest, g.Depth+len(names), p.thread(g, t, names, ctx))
}

func (p *planner) usesBuffers(g *group) bool {
	return slices.ContainsFunc(g.Leaves, func(leaf *schedule.Leaf) bool { return p.Tree.Buffer(leaf.Write.Array) != nil })
}
