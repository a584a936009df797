package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// Resume finishes a plan that the user has begun. The loops that the user has made, moved or
// marked stay where they are, and may get threads; the planner works inside them.
func Resume(editor *plan.Editor, ambition Ambition, opts Options) error {
	p := newPlanner(editor, ambition, opts)
	return p.complete(p.resume)
}

func (p *planner) resume(nest schedule.Nest, ctx context) {
	for _, child := range nest.Children() {
		switch loop := child.Loop(); {
		case loop == nil || loop.IsPoint():
		case all(child.Leaves, func(leaf *schedule.Leaf) bool { return isUntouched(leaf, child.Depth) }):
			p.loop(child, ctx)
		default:
			p.resume(child.Body(), p.keep(child, ctx))
		}
	}
}

// isUntouched reports whether a leaf's loops from the given depth on are still the innermost
// ones of the source, in its order, though perhaps skewed or shifted. A last loop has no order to lose.
func isUntouched(leaf *schedule.Leaf, depth int) bool {
	inner := leaf.Path[depth:]
	if leaf.Role == schedule.Pack || len(inner) > len(leaf.Loops) {
		return false
	}
	counters := leaf.Counters()
	for i, level := range inner {
		source := len(counters) - len(inner) + i
		inPlace := !level.At.Sub(schedule.Rising(leaf.Loops[source])).Uses(counters[source:]...)
		isLast := len(inner) == 1 && slices.ContainsFunc(leaf.Source.Loops, func(l *model.Loop) bool { return level.At.Equal(schedule.Rising(l)) })
		if level.Loop.Mark != schedule.Serial || !inPlace && !isLast {
			return false
		}
	}
	return true
}

// keep shares a loop of the user's among threads if that is free and pays, and returns the context inside it.
func (p *planner) keep(nest schedule.Nest, ctx context) context {
	if !nest.Row(nest.Depth)[0].IsAffine() {
		ctx.blocked, ctx.waved, ctx.cached = true, true, true
	}
	ctx.threaded = ctx.threaded || slices.ContainsFunc(nest.Leaves, func(leaf *schedule.Leaf) bool {
		return slices.ContainsFunc(leaf.Path, func(level schedule.Level) bool { return level.Loop.Mark == schedule.Parallel })
	})
	if ctx.threaded {
		return ctx
	}
	g := p.group(nest, p.within(nest))
	if g.work >= minThreadedWork && all(g.deps, func(d deps.Dependence) bool { return d.StaysWithin(nest.Depth) }) {
		p.apply(plan.Parallel{Loops: p.Name(g.main, nest.Loop().Name)})
		ctx.threaded = true
	}
	return ctx
}
