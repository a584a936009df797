package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// The most statements that are kept in one body, and that are fused into one loop, by choice.
const (
	maxGlued = 12
	maxFused = 24
)

// distribute splits a loop among the parts of its group that are better off apart, and
// plans each. It reports false if the group stays whole.
func (p *planner) distribute(g *group, ctx context) bool {
	components := g.components(ctx)
	if len(components) == 1 {
		return false
	}
	var parts []*group
	for _, leaves := range components {
		parts = append(parts, p.part(g, leaves...))
	}
	parts = coalesce(parts, func(first, second *group) (*group, bool) {
		merged := p.merge(g, first, second, ctx)
		return merged, merged != nil
	})
	if len(parts) == 1 {
		return false
	}
	step := plan.Distribute{Loop: p.Name(g.main, g.Loop().Name)}
	children := g.Body().Children()
	if !slices.EqualFunc(parts, children, func(part *group, child schedule.Nest) bool { return slices.Equal(part.Leaves, child.Leaves) }) {
		for _, part := range parts {
			var names []string
			for _, leaf := range part.Leaves {
				names = append(names, leaf.Name)
			}
			step.Groups = append(step.Groups, names)
		}
	}
	p.apply(step)
	var nests []schedule.Nest
	for _, part := range parts {
		nests = append(nests, part.Nest)
	}
	p.inStages(nests, ctx, func(apart []schedule.Nest) {
		for _, nest := range apart {
			p.nest(nest, ctx)
		}
	})
	return true
}

// fuse joins neighbouring loops whose iterations feed only each other, if the statements are
// then worth keeping together. It returns the nests that are left.
func (p *planner) fuse(siblings []schedule.Nest, ctx context) []schedule.Nest {
	return coalesce(siblings, func(first, second schedule.Nest) (schedule.Nest, bool) {
		both := adjoined(first, second)
		worthwhile := p.shouldFuse(both, first, second, ctx)
		if worthwhile {
			p.fuseLoops(first, second)
		}
		return both, worthwhile
	})
}

func adjoined(first, second schedule.Nest) schedule.Nest {
	return schedule.Nest{Leaves: slices.Concat(first.Leaves, second.Leaves), Depth: first.Depth}
}

func (p *planner) fuseLoops(first, second schedule.Nest) {
	p.apply(plan.Fuse{First: p.Name(first.Leaves[0], first.Loop().Name), Second: p.Name(second.Leaves[0], second.Loop().Name)})
}

// links returns the dependences from one nest to a later one in the same loops.
func (p *planner) links(first, second schedule.Nest) []deps.Dependence {
	return filter(p.within(adjoined(first, second)), func(d deps.Dependence) bool {
		return slices.Contains(first.Leaves, d.From) && slices.Contains(second.Leaves, d.To)
	})
}

// coalesce joins neighbours for as long as any two can be joined.
func coalesce[T any](items []T, join func(first, second T) (T, bool)) []T {
	var joined []T
	for _, item := range items {
		for len(joined) > 0 {
			both, ok := join(joined[len(joined)-1], item)
			if !ok {
				break
			}
			joined, item = joined[:len(joined)-1], both
		}
		joined = append(joined, item)
	}
	return joined
}

func (p *planner) shouldFuse(both, first, second schedule.Nest, ctx context) bool {
	if ctx.blocked || p.ambition == InnerLoopsOnly || first.Loop() == nil || second.Loop() == nil || len(both.Leaves) > maxFused {
		return false
	}
	open := p.within(both)
	if !all(open, func(d deps.Dependence) bool { return d.StaysWithin(both.Depth) }) {
		return false
	}
	g := &group{Nest: both, deps: open}
	return p.merge(g, p.part(g, first.Leaves...), p.part(g, second.Leaves...), ctx) != nil
}

// components returns the strongly connected components of the dependence graph, sources
// first and otherwise in textual order. In a tile, copies of final values wait, so as not to part a body.
func (g *group) components(ctx context) [][]*schedule.Leaf {
	leaves := g.Leaves
	if isCopy := func(leaf *schedule.Leaf) bool { return leaf.Role == schedule.CopyOut }; ctx.blocked {
		leaves = append(slices.DeleteFunc(slices.Clone(leaves), isCopy), filter(leaves, isCopy)...)
	}
	edges := map[[2]*schedule.Leaf]bool{}
	for _, d := range g.deps {
		if !d.Commutes {
			edges[[2]*schedule.Leaf{d.From, d.To}] = true
		}
	}
	return schedule.Components(leaves, func(from, to int) bool { return edges[[2]*schedule.Leaf{leaves[from], leaves[to]}] })
}

// merge returns the union of two consecutive parts of g if they should stay in one loop, or nil.
//
// Statements stay in one body if they share values there and neither loses a parallel loop.
// Outside a tile, they also stay together if one feeds the other and they have a parallel loop,
// so that the tile is still in the cache; but a product must keep its whole band. Sharing
// expanded storage, which can then be contracted, is worth it for either the band or one parallel loop.
func (p *planner) merge(g, a, b *group, ctx context) *group {
	leaves := slices.Concat(a.Leaves, b.Leaves)
	if len(leaves) > maxFused {
		return nil
	}
	links := filter(g.deps, func(d deps.Dependence) bool {
		return slices.Contains(a.Leaves, d.From) && slices.Contains(b.Leaves, d.To)
	})
	private := slices.ContainsFunc(links, func(d deps.Dependence) bool { return p.Tree.Buffer(d.First.Array) != nil })
	glued := len(leaves) <= maxGlued && oneBody(leaves) && all(leaves, func(leaf *schedule.Leaf) bool { return leaf.Domain.Equal(leaves[0].Domain) }) &&
		(a.main.LaneSize() > 0) == (b.main.LaneSize() > 0) && (private || shareReads(a, b))
	if !glued && (ctx.blocked || len(links) == 0) {
		return nil
	}
	merged := p.part(g, leaves...)
	larger := a
	if merged.main == b.main {
		larger = b
	}
	parallel := slices.ContainsFunc(merged.axes, func(x *axis) bool { return x.trip > 1 && x.isParallel() })
	switch {
	case glued && sameFreedom(merged, a) && sameFreedom(merged, b):
		return merged
	case ctx.blocked || len(links) == 0:
		return nil
	case parallel && (private || p.productOf(larger) == nil), (private || parallel) && sameFreedom(merged, larger):
		return merged
	}
	return nil
}

// oneBody reports whether the leaves come from the same innermost source loop.
func oneBody(leaves []*schedule.Leaf) bool {
	return all(leaves, func(leaf *schedule.Leaf) bool { return slices.Equal(leaf.Loops, leaves[0].Loops) })
}

// shareReads reports whether b reads a cell that a touches in the same innermost iteration.
func shareReads(a, b *group) bool {
	counters := a.main.Counters()
	for _, first := range a.Leaves {
		for _, second := range b.Leaves {
			if slices.ContainsFunc(second.Reads, func(read model.Access) bool {
				return read.Uses(counters[len(counters)-1]) && slices.ContainsFunc(first.Accesses(), read.SameCell)
			}) {
				return true
			}
		}
	}
	return false
}

// sameFreedom reports whether the axes that a part's result varies in are as free in the whole.
func sameFreedom(whole, part *group) bool {
	return slices.EqualFunc(whole.axes, part.axes, func(w, x *axis) bool {
		return w.isParallel() == x.isParallel() && (part.accumulatesAlong(x) || w.isPlain() || !x.isPlain())
	})
}
