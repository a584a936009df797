package codegen

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A header is a loop without its body.
type header struct {
	dim     string
	counter *loops.Var
	guard   []presburger.Constraint // what all leaves need of the outer loops
	bounds  []presburger.Constraint // what all leaves need of this one
	stride  stride
	// The loop runs from the largest of lower to the smallest of upper, both included.
	lower, upper []bound
	inside       context
}

// A bound is affine, unless the leaves differ and it is the loosest of theirs.
type bound struct {
	affine presburger.Expr
	mixed  *loops.Expr
}

// A stride says that a counter equals offset modulo step.
type stride struct {
	step   int64
	offset presburger.Expr
}

// A piece is a convex part of the iterations that one leaf needs.
type piece []presburger.Constraint

// header finds the bounds of the nest's loop, and binds its counter. They do not mention
// the loops named in ignored.
func (g *generator) header(nest schedule.Nest, ctx context, ignored ...string) header {
	h := header{dim: schedule.Dim(nest.Depth), counter: g.counter(nest)}
	var pieces []piece
	var all presburger.Set
	for _, leaf := range nest.Leaves {
		needed := g.shadows[leaf][nest.Depth+1]
		if len(ignored) > 0 {
			needed = needed.Shadow(ignored...)
		}
		for _, constraints := range needed.Disjuncts() {
			if part := presburger.Where(constraints...); !part.Intersect(ctx.known).IsEmpty() {
				all = all.Union(part.Intersect(ctx.known))
				pieces = append(pieces, h.explicit(part.Gist(ctx.known)))
			}
		}
	}
	h.stride = h.commonStride(pieces, all)

	var common []presburger.Constraint
	for _, c := range slices.Concat(pieces...) {
		if !slices.ContainsFunc(common, func(d presburger.Constraint) bool { return c.Expr.Equal(d.Expr) }) && (len(pieces) == 1 || all.Implies(c)) {
			common = append(common, c)
		}
	}
	if len(pieces) > 1 {
		common = h.explicit(presburger.Where(common...).Gist(ctx.known))
	}
	for _, c := range common {
		if !c.Expr.Uses(h.dim) {
			h.guard = append(h.guard, c)
		} else if h.side(c) != 0 {
			h.bounds = append(h.bounds, c)
		}
	}
	h.inside = ctx.assuming(h.guard...).assuming(h.bounds...).assuming(h.strideConstraint(h.stride))
	h.lower, h.upper = g.limits(h, pieces, +1), g.limits(h, pieces, -1)
	return h
}

// explicit returns a convex set as inequalities. If the counter occurs in divisions, it adds
// the plain bounds that follow, as floor(i/2) < n gives i < 2n.
func (h header) explicit(set presburger.Set) piece {
	constraints := lower.Inequalities(set.Hull())
	if slices.ContainsFunc(constraints, func(c presburger.Constraint) bool { return c.Expr.Uses(h.dim) && h.side(c) == 0 }) {
		counter, twin := presburger.Var(h.dim), h.dim+"'"
		relaxed := set.And(presburger.EQ(counter, presburger.Var(twin))).Shadow(h.dim).Substitute(map[string]presburger.Expr{twin: counter})
		plain := presburger.Where(slices.DeleteFunc(slices.Clone(constraints), func(c presburger.Constraint) bool { return h.side(c) == 0 })...)
		for _, c := range lower.Inequalities(relaxed.Hull()) {
			if side := h.side(c); side != 0 && len(h.onSide(plain.Hull(), side)) == 0 {
				constraints = append(constraints, c)
			}
		}
	}
	return constraints
}

// side returns +1 for a lower bound on the counter, -1 for an upper one, and 0 for any other inequality.
func (h header) side(c presburger.Constraint) int64 {
	a := c.Expr.Coefficient(h.dim)
	if a == 0 || c.Expr.Sub(presburger.Var(h.dim).Scale(a)).Uses(h.dim) {
		return 0
	}
	return max(min(a, 1), -1)
}

func (h header) onSide(constraints []presburger.Constraint, side int64) []presburger.Constraint {
	return slices.DeleteFunc(lower.Inequalities(constraints), func(c presburger.Constraint) bool { return h.side(c) != side })
}

// solve returns the first or last iteration that an inequality allows.
func (h header) solve(c presburger.Constraint) presburger.Expr {
	a := c.Expr.Coefficient(h.dim)
	rest := c.Expr.Sub(presburger.Var(h.dim).Scale(a))
	if a < 0 {
		return rest.FloorDiv(-a)
	}
	first := rest.Neg().CeilDiv(a)
	return first.Add(h.stride.offset.Sub(first).Mod(h.stride.step))
}

func (h header) solveAll(constraints []presburger.Constraint, side int64) []bound {
	var bounds []bound
	for _, c := range h.onSide(constraints, side) {
		bounds = append(bounds, bound{affine: h.solve(c)})
	}
	return bounds
}

// limits returns the bounds on one side: those that all pieces share and, if each piece has
// more of its own, the loosest of those.
func (g *generator) limits(h header, pieces []piece, side int64) []bound {
	shared := h.solveAll(h.bounds, side)
	tightest, loosest := loops.Max, loops.Min
	if side < 0 {
		tightest, loosest = loosest, tightest
	}
	var own []*loops.Expr
	for _, p := range pieces {
		extra := slices.DeleteFunc(h.onSide(p, side), h.inside.known.Implies)
		if len(extra) == 0 {
			return shared
		}
		if limit := g.fold(tightest, h.solveAll(extra, side)); !slices.ContainsFunc(own, limit.Same) {
			own = append(own, limit)
		}
	}
	if len(own) == 0 {
		return shared
	}
	return append(shared, bound{mixed: loops.Fold(loosest, own...)})
}

func (g *generator) fold(op loops.Op, bounds []bound) *loops.Expr {
	exprs := make([]*loops.Expr, len(bounds))
	for i, b := range bounds {
		if exprs[i] = b.mixed; b.mixed == nil {
			exprs[i] = g.Scope.Expr(b.affine)
		}
	}
	return loops.Fold(op, exprs...)
}

// commonStride looks for a congruence on the counter that holds for all iterations. The
// candidates are the constraints of the form ±counter + e - m*floor(...) >= 0.
func (h header) commonStride(pieces []piece, all presburger.Set) stride {
	best := stride{step: 1}
	for _, c := range slices.Concat(pieces...) {
		sign := c.Expr.Coefficient(h.dim)
		for _, t := range c.Expr.Terms() {
			if t.Div == nil || !t.Div.Numerator.Uses(h.dim) || sign*sign != 1 {
				continue
			}
			rest := c.Expr.Sub(t.Atom().Scale(t.Coefficient)).Sub(presburger.Var(h.dim).Scale(sign))
			candidate := stride{max(t.Coefficient, -t.Coefficient), rest.Scale(-sign)}
			if candidate.step > best.step && !rest.Uses(h.dim) && all.Implies(h.strideConstraint(candidate)) {
				best = candidate
			}
		}
	}
	return best
}

func (h header) strideConstraint(s stride) presburger.Constraint {
	return presburger.EQ(presburger.Var(h.dim).Sub(s.offset).Mod(s.step), presburger.Expr{})
}

// runsOnce reports whether the loop has exactly one iteration.
func (h header) runsOnce() bool {
	return len(h.lower) == 1 && len(h.upper) == 1 && h.lower[0].mixed == nil && h.upper[0].mixed == nil &&
		h.lower[0].affine.Equal(h.upper[0].affine)
}

// upTo returns the condition that the counter has not passed any of the bounds, as i < n
// where i <= n - 1 would be longer.
func (g *generator) upTo(h header, upper []bound) *loops.Expr {
	op := loops.LessEqual
	if !slices.ContainsFunc(upper, func(b bound) bool { return b.mixed != nil }) &&
		slices.ContainsFunc(upper, func(b bound) bool { return b.affine.Constant() < 0 }) {
		op, upper = loops.Less, slices.Clone(upper)
		for i := range upper {
			upper[i].affine = upper[i].affine.Plus(1)
		}
	}
	return loops.Apply(op, loops.Ref(h.counter), g.fold(loops.Min, upper))
}

func (g *generator) forLoop(h header, body []loops.Stmt) *loops.For {
	return &loops.For{Counter: h.counter, Declares: true, Init: g.fold(loops.Max, h.lower), Cond: g.upTo(h, h.upper), Step: h.stride.step, Body: body}
}

// wrap returns the loop around a body, under its guard.
func (g *generator) wrap(h header, body []loops.Stmt) []loops.Stmt {
	switch {
	case len(body) == 0:
		return nil
	case h.runsOnce():
		body = append([]loops.Stmt{&loops.Declare{Var: h.counter, Value: g.fold(loops.Max, h.lower)}}, body...)
	default:
		body = []loops.Stmt{g.forLoop(h, body)}
	}
	return g.guarded(h, body)
}

func (g *generator) guarded(h header, body []loops.Stmt) []loops.Stmt {
	return g.when(presburger.Where(h.guard...).Simplify(), body, nil)
}
