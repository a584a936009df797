package guard

import (
	"math"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// maxBound exceeds the magnitude of any index of a model, and leaves room for sums.
const maxBound = 1 << 56

// Extent returns bounds, both included, on the values of e over set, as expressions of
// the region's parameters. All other names in set are counters. The bounds hold, and do
// not overflow, once the region's checks have passed. They are exact for a box, may be
// loose otherwise, and mean nothing where set is empty.
func Extent(r *model.Region, set presburger.Set, e presburger.Expr) (low, high *loops.Expr) {
	g := newGuard(r)
	i := g.interval([]values{{set, e}})
	return g.low(i), g.high(i, 0)
}

// values are those that an expression takes over a set.
type values struct {
	set presburger.Set
	e   presburger.Expr
}

// A ceiling is an upper bound on some values: the least of its limits.
type ceiling struct {
	limits []presburger.Expr
	covers []values
}

// An interval reaches up to the greatest of its ceilings, and down to the negation of
// the greatest of its negatedFloors.
type interval struct{ ceilings, negatedFloors []ceiling }

func (g *guard) interval(all []values) interval {
	var i interval
	for _, v := range all {
		for _, disjunct := range v.set.Disjuncts() {
			set := presburger.Where(disjunct...)
			i.ceilings = g.raise(i.ceilings, values{set, v.e})
			i.negatedFloors = g.raise(i.negatedFloors, values{set, v.e.Neg()})
		}
	}
	return i
}

// raise returns ceilings that cover v too, without one that another makes redundant.
// A ceiling is evaluated even if its own sets are empty, which can only loosen the bound.
func (g *guard) raise(ceilings []ceiling, v values) []ceiling {
	for i, c := range ceilings {
		if !g.exceeds(v, c.limits) {
			ceilings[i].covers = append(c.covers, v)
			return ceilings
		}
	}
	raised := ceiling{g.limits(v), []values{v}}
	ceilings = slices.DeleteFunc(ceilings, func(c ceiling) bool {
		if slices.ContainsFunc(c.covers, func(v values) bool { return g.exceeds(v, raised.limits) }) {
			return false
		}
		raised.covers = append(raised.covers, c.covers...)
		return true
	})
	return append(ceilings, raised)
}

func (g *guard) exceeds(v values, limits []presburger.Expr) bool {
	return slices.ContainsFunc(limits, func(limit presburger.Expr) bool {
		return !v.set.And(presburger.GT(v.e, limit)).Intersect(g.region.Assumed).IsEmpty()
	})
}

// limits returns upper bounds of v, whose set is one conjunction.
func (g *guard) limits(v values) []presburger.Expr {
	const name = "#value"
	value := presburger.Var(name)
	reached := v.set.And(presburger.LE(value, v.e))
	counters := slices.DeleteFunc(slices.Clone(reached.Params()), func(n string) bool { return n == name || g.names[n] != nil })
	var limits []presburger.Expr
	for _, c := range slices.Concat(reached.Shadow(counters...).Disjuncts()...) {
		coefficient := c.Expr.Coefficient(name)
		if rest := c.Expr.Sub(value.Scale(coefficient)); coefficient < 0 && !rest.Uses(name) && g.magnitude(rest) < maxBound {
			limits = append(limits, rest.FloorDiv(-coefficient))
		}
	}
	if limits == nil {
		return []presburger.Expr{presburger.Const(maxBound)}
	}
	return limits
}

// magnitude bounds e, and every step of computing it, for parameters that are in range.
func (g *guard) magnitude(e presburger.Expr) float64 {
	total := math.Abs(float64(e.Constant()))
	for _, t := range e.Terms() {
		if t.Div != nil {
			total += math.Abs(float64(t.Coefficient)) * g.magnitude(t.Div.Numerator)
		} else {
			total += math.Abs(float64(t.Coefficient)) * g.parameterMagnitude(t.Name)
		}
	}
	return total
}

func (g *guard) parameterMagnitude(name string) float64 {
	p := g.region.Params[slices.IndexFunc(g.region.Params, func(p *model.Param) bool { return p.Name == name })]
	if len(p.Range) == 0 {
		return math.MaxUint32
	}
	greatest := 0.0
	for _, c := range p.Range {
		greatest = max(greatest, math.Abs(float64(c.Expr.Constant())))
	}
	return greatest
}

// high returns the upper end of an interval, plus a constant.
func (g *guard) high(i interval, plus int64) *loops.Expr {
	return g.extreme(i.ceilings, loops.Max, loops.Min, func(limit presburger.Expr) presburger.Expr { return limit.Plus(plus) })
}

func (g *guard) low(i interval) *loops.Expr {
	return g.extreme(i.negatedFloors, loops.Min, loops.Max, presburger.Expr.Neg)
}

func (g *guard) extreme(ceilings []ceiling, loosest, tightest loops.Op, adjust func(presburger.Expr) presburger.Expr) *loops.Expr {
	if len(ceilings) == 0 {
		return loops.Int(loops.Index, 0)
	}
	var bounds []*loops.Expr
	for _, c := range ceilings {
		var limits []*loops.Expr
		for _, limit := range c.limits {
			limits = append(limits, g.names.Expr(adjust(limit)))
		}
		bounds = append(bounds, loops.Fold(tightest, limits...))
	}
	return loops.Fold(loosest, bounds...)
}

// isNonNegative reports whether the lower end of an interval is 0 or more wherever it is evaluated.
func (g *guard) isNonNegative(i interval) bool {
	return !slices.ContainsFunc(i.negatedFloors, func(c ceiling) bool {
		return !slices.ContainsFunc(c.limits, func(limit presburger.Expr) bool { return g.neverNegative(limit.Neg()) })
	})
}

func (g *guard) neverNegative(e presburger.Expr) bool {
	return g.region.Assumed.Implies(presburger.GE(e, presburger.Const(0)))
}
