package codegen

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// block generates a nest as straight-line code for full tiles, beside loops for the
// partial ones. It reports false unless the nest is a block with its drivers.
func (g *generator) block(nest schedule.Nest, ctx context) ([]loops.Stmt, bool) {
	inner := nest
	for inner.Loop() != nil && !inner.Loop().IsPoint() {
		inner = inner.Body()
	}
	if !g.canDrive(nest, inner) {
		return nil, false
	}
	var drivers []header
	inside := ctx
	for depth := nest.Depth; depth < inner.Depth; depth++ {
		h := g.header(schedule.Nest{Leaves: nest.Leaves, Depth: depth}, inside)
		drivers, inside = append(drivers, h), h.inside
	}
	block := g.NewBlock(inner, g.placed, len(drivers), inside.known)
	switch {
	case block == nil || len(drivers) > 1 && (len(block.Range) > 0 || !block.Accumulates()):
		return nil, false
	case len(drivers) == 1 && !drivers[0].runsOnce():
		return g.splitDriver(nest, drivers[0], block, ctx), true
	}
	versions, covered := g.versions(block, inside.known.And(block.Range...), schedule.Dims(nest.Depth, inner.Depth), ctx)
	for i, v := range versions {
		versions[i].Body = slices.Concat(g.innermostLocals(nest, inner), v.Body)
		for _, h := range slices.Backward(drivers) {
			versions[i].Body = g.wrap(h, versions[i].Body)
		}
	}
	var partial []loops.Stmt
	if !covered || len(block.Range) > 0 {
		ctx.partial = true
		partial = g.loop(nest, ctx)
	}
	return g.choose(versions, partial), true
}

// canDrive reports whether the loops from nest down to inner have only point loops inside
// them. Outer drivers must be there for an accumulator's sake.
func (g *generator) canDrive(nest, inner schedule.Nest) bool {
	drivers := schedule.Dims(nest.Depth, inner.Depth)
	for _, leaf := range nest.Leaves {
		for depth := nest.Depth; depth < len(leaf.Path); depth++ {
			loop := leaf.Path[depth].Loop
			isOuterDriver := depth < inner.Depth-1
			if loop.IsPoint() != (depth >= inner.Depth) || loop.Mark == schedule.Parallel ||
				isOuterDriver && (len(g.locals[loop]) > 0 || g.placed[leaf].Write.Uses(drivers...)) {
				return false
			}
		}
	}
	return true
}

func (g *generator) innermostLocals(nest, inner schedule.Nest) []loops.Stmt {
	if inner.Depth == nest.Depth {
		return nil
	}
	return g.locals[nest.Leaves[0].Path[inner.Depth-1].Loop]
}

// versions returns the ways to run a block, best first, each with the whole condition for
// entering it. It also reports whether they leave out nothing but what lies outside their Range.
func (g *generator) versions(block *lower.Block, iterations presburger.Set, drivers []string, ctx context) (versions []lower.Version, covered bool) {
	runs := iterations.Eliminate(drivers...)
	add := func(v lower.Version) {
		covered = isUniverse(v.When.Gist(runs))
		// The drivers test for themselves whether they run, but registers must not be loaded if they do not.
		if len(v.Before) > 0 || len(block.Range) > 0 {
			v.When = v.When.Intersect(runs)
		} else {
			v.When = v.When.Gist(runs)
		}
		if !v.When.Intersect(runs).IsEmpty() {
			v.When = v.When.Gist(ctx.known)
			versions = append(versions, v)
		}
	}
	if runs.IsEmpty() {
		return nil, false
	}
	if add(block.Full()); !covered {
		if narrow, ok := block.Narrow(); ok {
			add(narrow)
		}
		if masked, ok := block.Masked(); ok && !covered {
			add(masked)
		}
	}
	return versions, covered
}

func (g *generator) choose(versions []lower.Version, otherwise []loops.Stmt) []loops.Stmt {
	for _, v := range slices.Backward(versions) {
		otherwise = g.when(v.When, slices.Concat(v.Before, v.Body, v.After), otherwise)
	}
	return otherwise
}

// splitDriver runs one loop in up to three stretches, which share its counter:
//
//	long k = first;
//	for (; k < first full; k++) partial tile
//	if (a version applies) { load; for (; k <= last full; k++) straight-line code; store; }
//	for (; k <= last; k++) partial tile
func (g *generator) splitDriver(nest schedule.Nest, h header, block *lower.Block, ctx context) []loops.Stmt {
	versions, covered := g.versions(block, h.inside.known.And(block.Range...), []string{h.dim}, ctx.assuming(h.guard...))
	var limits []presburger.Constraint
	if len(versions) > 0 {
		limits = presburger.Where(block.Range...).Gist(h.inside.known).Hull()
	}
	starts := h.solveAll(limits, +1)
	hasHead, hasTail := len(starts) > 0, !covered || len(starts) < len(lower.Inequalities(limits))
	stretch := func(cond *loops.Expr, body []loops.Stmt) []loops.Stmt {
		loop := g.forLoop(h, body)
		if loop.Cond = cond; hasHead || hasTail {
			loop.Declares, loop.Init = false, nil
		}
		return []loops.Stmt{loop}
	}

	var code []loops.Stmt
	if hasHead || hasTail {
		code = append(code, &loops.Declare{Var: h.counter, Value: g.fold(loops.Max, h.lower)})
	}
	if hasHead {
		early := loops.Apply(loops.Less, loops.Ref(h.counter), g.fold(loops.Max, starts))
		code = append(code, stretch(loops.Apply(loops.And, early, g.upTo(h, h.upper)), g.partialTile(nest, h.inside, false))...)
	}
	for i, v := range versions {
		versions[i].Body = stretch(g.upTo(h, g.tightest(h, limits)), slices.Concat(g.locals[nest.Loop()], v.Body))
	}
	code = append(code, g.choose(versions, nil)...)
	if hasTail {
		code = append(code, stretch(g.upTo(h, h.upper), g.partialTile(nest, h.inside, true))...)
	}
	return g.guarded(h, code)
}

// partialTile returns the body of a driver for a tile that is cut. If the driver streams, every
// run of it ends in such a tile, which is then worth straight-line code with masks.
func (g *generator) partialTile(nest schedule.Nest, ctx context, isLast bool) []loops.Stmt {
	var versions []lower.Version
	covered := false
	leaf := g.placed[nest.Leaves[0]]
	if block := g.NewBlock(nest.Body(), g.placed, 0, ctx.known); isLast && block != nil && leaf.Write.Uses(schedule.Dim(nest.Depth)) {
		if masked, ok := block.Masked(); ok {
			masked.When = masked.When.Gist(ctx.known)
			versions, covered = []lower.Version{masked}, isUniverse(masked.When)
		}
	}
	var plain []loops.Stmt
	if !covered {
		ctx.partial = true
		plain = g.nest(nest.Body(), ctx)
	}
	return slices.Concat(g.locals[nest.Loop()], g.choose(versions, plain))
}

// tightest returns the loop's upper bounds with further limits, less those that the limits imply.
func (g *generator) tightest(h header, limits []presburger.Constraint) []bound {
	ends := h.onSide(limits, -1)
	if len(ends) == 0 {
		return h.upper
	}
	return h.solveAll(append(ends, slices.DeleteFunc(h.onSide(h.bounds, -1), presburger.Where(ends...).Implies)...), -1)
}
