package codegen

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// coarseTile is the side of a two-dimensional tile from which taking tiles one by one costs
// nothing, and evens out partial tiles and threads that run at different speeds.
const coarseTile = 48

// parallel generates a threaded loop. Parallel loops directly inside it join it: they get
// bounds that enclose all its iterations, and tests further in skip the empty ones.
func (g *generator) parallel(nest schedule.Nest, ctx context) []loops.Stmt {
	outer := g.header(nest, ctx)
	if outer.runsOnce() {
		outer.inside.threaded = slices.ContainsFunc(nest.Leaves, g.forksInsideBuffer)
		return g.wrap(outer, g.body(nest, outer.inside))
	}
	if folds := g.foldsOf(nest); len(folds) > 0 {
		return g.folding(nest, outer, folds, ctx)
	}
	headers, inside, inner := []header{outer}, outer.inside, nest
	for g.joins(inner) {
		inner = inner.Body()
		h := g.header(inner, ctx, schedule.Dims(nest.Depth, inner.Depth)...)
		headers, inside = append(headers, h), inside.assuming(h.bounds...).assuming(h.strideConstraint(h.stride))
	}
	inside.threaded = true
	body := g.body(inner, inside)
	var loop *loops.For
	for _, h := range slices.Backward(headers) {
		loop = g.forLoop(h, body)
		body = []loops.Stmt{loop}
	}
	loop.Threads = g.threads(nest, inner.Depth+1)
	if len(headers) == 1 && nest.Depth > 0 && !g.force {
		several := loops.Apply(loops.Less, loop.Init, g.fold(loops.Min, outer.upper))
		loop.Threads.Worthwhile = loops.Apply(loops.And, several, loop.Threads.Worthwhile)
	}
	return g.guarded(outer, body)
}

// threads says how to share out the nest's loops down to the given depth.
func (g *generator) threads(nest schedule.Nest, end int) *loops.Threads {
	threads := &loops.Threads{Collapse: end - nest.Depth, Uneven: isUneven(nest, end)}
	if !g.force {
		threads.Worthwhile = g.threadsPay(nest)
	}
	return threads
}

// forksInsideBuffer reports whether the leaf has a parallel loop inside the scope of a
// per-thread buffer. Threads that began there would each look in a part that was never filled.
func (g *generator) forksInsideBuffer(leaf *schedule.Leaf) bool {
	return slices.ContainsFunc(leaf.Accesses(), func(a model.Access) bool {
		return g.perThread[a.Array] && slices.ContainsFunc(leaf.Path[g.Layouts[a.Array].Scope:], isParallel)
	})
}

func isParallel(level schedule.Level) bool { return level.Loop.Mark == schedule.Parallel }

func (g *generator) joins(nest schedule.Nest) bool {
	next := nest.Body().Loop()
	return next != nil && next.Mark == schedule.Parallel && len(g.locals[nest.Loop()]) == 0 && len(g.foldsOf(nest.Body())) == 0
}

// isUneven reports whether the iterations of the nest's loops, down to the given depth, are
// large tiles, or differ in size because a counter in them bounds one further in. Other loops
// are dealt out in long runs, so that threads keep away from each other's cache lines.
func isUneven(nest schedule.Nest, end int) bool {
	for _, leaf := range nest.Leaves {
		coarse := 0
		for depth := nest.Depth; depth < end; depth++ {
			at := leaf.Path[depth].At
			if slices.ContainsFunc(at.Terms(), func(t presburger.Term) bool { return t.Div != nil && t.Div.Denominator >= coarseTile }) {
				coarse++
			}
			inner := slices.DeleteFunc(leaf.Counters(), func(name string) bool {
				return slices.ContainsFunc(leaf.Path[:depth+1], func(level schedule.Level) bool { return level.At.Uses(name) })
			})
			if coarse > 1 || slices.ContainsFunc(slices.Concat(leaf.Source.Domain.Disjuncts()...), func(c presburger.Constraint) bool {
				return c.Expr.Uses(leaf.CountersIn(at)...) && c.Expr.Uses(inner...)
			}) {
				return true
			}
		}
	}
	return false
}
