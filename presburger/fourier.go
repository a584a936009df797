package presburger

import (
	"cmp"
	"slices"
)

// Shadow returns a superset of s.Eliminate(names...) by Fourier-Motzkin elimination,
// with one disjunct for each non-empty disjunct of s and no redundant constraints.
// It makes no new division, and eliminates those that use one of the names.
func (s Set) Shadow(names ...string) Set {
	record("shadow", names, s)
	sv := takeSolver()
	defer sv.release()
	return s.transform(func(c conjunction) (conjunction, bool) {
		if !sv.feasible(c) {
			return nil, false
		}
		return sv.shadow(sv.liftDivs(c, names)), true
	})
}

func (sv *solver) shadow(c conjunction, names []string) conjunction {
	c, _ = sv.normalize(c)
	for {
		candidates := sv.candidates(c, names)
		if len(candidates) == 0 {
			c, _ = sv.simplify(c)
			return c
		}
		c = sv.prune(sv.realShadow(candidates[0]), len(c))
	}
}

// prune normalizes the non-empty c. If it has outgrown the given size, it also removes
// redundant constraints, which would otherwise multiply with each elimination.
func (sv *solver) prune(c conjunction, size int) conjunction {
	if c, _ = sv.normalize(c); len(c) > size {
		return sv.irredundant(c, nil)
	}
	return c
}

// A bound is coefficient*x >= limit or coefficient*x <= limit, with coefficient > 0.
type bound struct {
	coefficient int64
	limit       Expr
}

// An isolation is a conjunction sorted by what it says about one variable, which
// must not occur in a division.
type isolation struct {
	lower, upper []bound
	equal        *bound // the equality with the least coefficient, if there is one
	others       conjunction
}

func isolate(c conjunction, name string) isolation {
	using, others := c.partition(name)
	x := isolation{others: others}
	for _, k := range using {
		a := k.Expr.Coefficient(name)
		rest := k.Expr.addMultiple(-a, Var(name))
		b := bound{-a, rest}
		if a > 0 {
			b = bound{a, rest.Neg()}
		}
		if a > 0 || k.Equality {
			x.lower = append(x.lower, b)
		}
		if a < 0 || k.Equality {
			x.upper = append(x.upper, b)
		}
		if k.Equality && (x.equal == nil || b.coefficient < x.equal.coefficient) {
			x.equal = &b
		}
	}
	return x
}

// candidates isolates each of the names that c uses, the best to eliminate first:
// by a unit equality, then exactly, then with the fewest new constraints.
func (sv *solver) candidates(c conjunction, names []string) []isolation {
	var result []isolation
	for _, name := range names {
		sv.work.Spend(40 * len(c))
		if x := isolate(c, name); len(x.others) < len(c) {
			result = append(result, x)
		}
	}
	slices.SortStableFunc(result, func(x, y isolation) int {
		return cmp.Or(cmp.Compare(x.rank(), y.rank()), cmp.Compare(x.size(), y.size()))
	})
	return result
}

func (x isolation) rank() int {
	steep := func(b bound) bool { return b.coefficient > 1 }
	switch {
	case x.equal != nil && !steep(*x.equal):
		return 0
	case !slices.ContainsFunc(x.lower, steep) || !slices.ContainsFunc(x.upper, steep):
		return 1
	case x.equal != nil:
		return 2
	}
	return 3
}

func (x isolation) size() int { return len(x.others) + len(x.lower)*len(x.upper) }

// realShadow returns the projection of x over the rationals.
func (sv *solver) realShadow(x isolation) conjunction {
	result := append(make(conjunction, 0, len(x.others)+len(x.lower)+len(x.upper)), x.others...)
	pair := func(lower, upper []bound) {
		sv.work.Spend(200 * len(lower) * len(upper))
		for _, l := range lower {
			for _, u := range upper {
				result = append(result, Constraint{Expr: gap(l, u)})
			}
		}
	}
	if x.equal != nil {
		pair(x.lower, []bound{*x.equal})
		pair([]bound{*x.equal}, x.upper)
	} else {
		pair(x.lower, x.upper)
	}
	return result
}

// gap returns the distance from a lower bound up to an upper bound, times the least
// common multiple of their coefficients.
func gap(lower, upper bound) Expr {
	gcd := GCD(lower.coefficient, upper.coefficient)
	return upper.limit.Scale(lower.coefficient/gcd).addMultiple(-upper.coefficient/gcd, lower.limit)
}
