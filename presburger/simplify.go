package presburger

import (
	"cmp"
	"slices"

	"polyloop/presburger/internal/omega"
)

// Simplify returns s without empty disjuncts and redundant constraints, and with an
// equality for each inequality that is tight at every point.
func (s Set) Simplify() Set {
	record("simplify", nil, s)
	sv := takeSolver()
	defer sv.release()
	return s.transform(sv.simplify)
}

// Gist returns a simple set that agrees with s on the points of context: each disjunct
// keeps just the constraints that the context does not supply. It is the universe if
// s contains the context.
func (s Set) Gist(context Set) Set {
	record("gist", nil, s, context)
	s, context, match := align(s, context)
	if !match {
		return s
	}
	sv := takeSolver()
	defer sv.release()
	if sv.isSubset(context.disjuncts, s.disjuncts) {
		return s.with([]conjunction{nil})
	}
	gists := s.transform(func(c conjunction) (conjunction, bool) {
		if !slices.ContainsFunc(context.disjuncts, func(d conjunction) bool { return sv.feasible(c, d...) }) {
			return nil, false
		}
		c, _ = sv.normalize(c)
		return sv.irredundant(c, context.disjuncts...), true
	}).disjuncts
	for i := len(gists) - 1; i >= 0 && len(gists) > 1; i-- {
		others := slices.Concat(gists[:i], gists[i+1:])
		within := sv.intersect(gists[i:i+1], context.disjuncts)
		if slices.ContainsFunc(others, func(d conjunction) bool { return sv.isSubset(within, []conjunction{d}) }) {
			gists = others
		}
	}
	return s.with(gists)
}

// simplify returns false if c is empty.
func (sv *solver) simplify(c conjunction) (conjunction, bool) {
	c, possible := sv.normalize(c)
	if !possible {
		return nil, false
	}
	if !sv.hasInterior(c) {
		if !sv.feasible(c) {
			return nil, false
		}
		for i, k := range c {
			if !k.Equality && !sv.reaches(c, k.Expr, omega.AtLeast(1)) {
				c[i] = Constraint{k.Expr, true}.tighten()
			}
		}
	}
	return sv.irredundant(c, nil), true
}

// hasInterior reports whether some point of c is tight in none of its inequalities.
func (sv *solver) hasInterior(c conjunction) bool {
	sv.reset()
	sv.add(c, 1)
	return sv.solvable()
}

// irredundant returns c without the constraints that follow from the others in each of
// the contexts, one of which must meet c. Of constraints that can stand in for each other, the simplest stays.
func (sv *solver) irredundant(c conjunction, contexts ...conjunction) conjunction {
	order := make([]int, len(c))
	for i := range order {
		order[i] = len(c) - 1 - i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(c[j].complexity(), c[i].complexity()) })
	dropped := make([]bool, len(c))
	kept := func(result conjunction) conjunction {
		for i, k := range c {
			if !dropped[i] {
				result = append(result, k)
			}
		}
		return result
	}
	others := sv.scratch
	defer func() { sv.scratch = others }()
	for _, i := range order {
		dropped[i] = true
		needed := slices.ContainsFunc(contexts, func(context conjunction) bool {
			others = kept(append(others[:0], context...))
			return len(contexts) == 1 && others.leavesOpen(c[i]) || !sv.implies(others, c[i])
		})
		dropped[i] = !needed
	}
	return kept(make(conjunction, 0, len(c)))
}

// leavesOpen reports whether k bounds some variable on a side where c does not. From any point
// of c that variable can then move until k fails.
func (c conjunction) leavesOpen(k Constraint) bool {
	return slices.ContainsFunc(k.Expr.terms, func(t Term) bool {
		return t.Div == nil && !k.Expr.dividesOver(t.Name) && !slices.ContainsFunc(c, func(other Constraint) bool {
			a := other.Expr.Coefficient(t.Name)
			return a != 0 && (other.Equality || a > 0 == (t.Coefficient > 0)) || other.Expr.dividesOver(t.Name)
		})
	})
}

// complexity ranks constraints: divisions weigh most, and an equality is better
// than an inequality.
func (c Constraint) complexity() int {
	weight := len(c.Expr.terms) + 1000*len(c.Expr.appendDivs(nil))
	if !c.Equality {
		weight += 100
	}
	return weight
}

// tidy is simplify for computed results: it also removes needless divisions.
func (sv *solver) tidy(c conjunction) (conjunction, bool) {
	c, possible := sv.simplify(unfoldDivs(c))
	if !possible {
		return nil, false
	}
	var divs []*Div
	for _, k := range c {
		divs = k.Expr.appendDivs(divs)
	}
	for _, div := range divs {
		if value, isConstant := sv.constantOn(c, div.expr()); isConstant && max(value, -value, div.Denominator) < 1<<30 {
			return sv.tidy(fixDiv(c, div, value))
		}
	}
	return c, true
}

func unfoldDivs(c conjunction) conjunction {
	result := make(conjunction, len(c))
	for i, k := range c {
		result[i] = k.tighten().unfoldDiv()
	}
	return result
}

// fixDiv returns the points of c where div has the given value, without using div.
func fixDiv(c conjunction, div *Div, value int64) conjunction {
	var result conjunction
	for _, k := range c {
		result = append(result, Constraint{k.Expr.replaceDiv(div, Const(value)), k.Equality})
	}
	remainder := div.Numerator.Plus(-value * div.Denominator)
	return append(result, Constraint{Expr: remainder}, LT(remainder, Const(div.Denominator)))
}

// constantOn returns the value of e on the non-empty c, if it has just one.
func (sv *solver) constantOn(c conjunction, e Expr) (int64, bool) {
	least, bounded := sv.minimum([]conjunction{c}, e)
	value, fits := least.Int64()
	return value, bounded && fits && !sv.reaches(c, e, omega.Range{Low: least.Plus(1), HasLow: true})
}
