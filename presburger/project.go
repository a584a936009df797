package presburger

import (
	"slices"

	"polyloop/presburger/internal/exact"
)

// Eliminate returns the exact integer projection of s: the points for which some
// values of the names put them in s. Names that s does not use are ignored.
func (s Set) Eliminate(names ...string) Set {
	record("eliminate", names, s)
	sv := takeSolver()
	defer sv.release()
	return s.with(sv.eliminate(s.disjuncts, names))
}

// Unfold returns the same points without the divisions that equalities name: c = floor(i/32)
// becomes 32c <= i < 32c + 32. Strides keep theirs.
func (s Set) Unfold() Set {
	sv := takeSolver()
	defer sv.release()
	var result []conjunction
	for _, c := range s.disjuncts {
		names := c.vars()
		lifted, all := sv.liftDivs(c, names)
		result = append(result, sv.eliminate([]conjunction{lifted}, all[len(names):])...)
	}
	return s.with(result)
}

func (sv *solver) eliminate(cs []conjunction, names []string) []conjunction {
	var result []conjunction
	for _, c := range sv.nonEmpty(cs) {
		result = append(result, sv.tidyUnion(sv.project(c, names))...)
	}
	return result
}

func (sv *solver) tidyUnion(cs []conjunction) []conjunction {
	return sv.coalesce(Set{disjuncts: cs}.transform(sv.tidy).disjuncts)
}

// project eliminates names from the non-empty c. It takes the steps that keep
// a single conjunction for as long as one applies, and leaves the rest to parametric
// integer programming.
func (sv *solver) project(c conjunction, names []string) []conjunction {
	c, _ = sv.normalize(c)
	for {
		using, others := c.partition(names...)
		if isSubList(using.vars(), names) {
			return []conjunction{others}
		}
		next, progress := substituteEquality(c, names)
		if !progress {
			c, names = sv.liftDivs(c, names)
			c, _ = sv.normalize(c)
			next, progress = reduceEquality(c, names)
		}
		if !progress {
			next, progress = sv.exactShadow(c, names)
		}
		if progress {
			c = sv.prune(next, len(c))
			continue
		}
		// A redundant bound or a hidden equality may be all that is in the way.
		simpler, _ := sv.simplify(c)
		if len(simpler) == len(c) {
			return sv.parametricDomain(simpler, names)
		}
		c = simpler
	}
}

func isSubList(names, all []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(all, name) })
}

// substituteEquality eliminates a name that an equality gives as an expression in the others.
func substituteEquality(c conjunction, names []string) (conjunction, bool) {
	for _, k := range c {
		for _, name := range names {
			if value, ok := k.solveFor(name); ok {
				return c.substitute(map[string]Expr{name: value}), true
			}
		}
	}
	return nil, false
}

// solveFor writes an equality as name = value, if that takes no division.
func (c Constraint) solveFor(name string) (value Expr, ok bool) {
	a := c.Expr.Coefficient(name)
	if !c.Equality || a != 1 && a != -1 {
		return Expr{}, false
	}
	value = Var(name).Sub(c.Expr.Scale(a))
	return value, !value.Uses(name)
}

// reduceEquality works on an equality in the names, in which c must be affine.
// With one name, a*x = e, it puts floor(e/a) for x, which leaves the stride of e.
// With more, it takes a step of Euclid's algorithm: putting x - 2y for x turns
// 3x + 7y into 3x + y.
func reduceEquality(c conjunction, names []string) (conjunction, bool) {
	for _, k := range c {
		if !k.Equality || !k.Expr.Uses(names...) {
			continue
		}
		terms := slices.DeleteFunc(slices.Clone(k.Expr.terms), func(t Term) bool { return !slices.Contains(names, t.Name) })
		x := slices.MinFunc(terms, func(t, u Term) int { return exact.New(t.Coefficient).Abs().Cmp(exact.New(u.Coefficient).Abs()) })
		value := Var(x.Name)
		if len(terms) == 1 {
			b := isolate(conjunction{k}, x.Name).equal
			value = reducedFloor(b.limit, b.coefficient)
		}
		for _, t := range terms {
			if t.Name != x.Name {
				value = value.Sub(t.Atom().Scale(t.Coefficient / x.Coefficient))
			}
		}
		return c.substitute(map[string]Expr{x.Name: value}), true
	}
	return nil, false
}

// exactShadow eliminates one of the names, which are in no equality, without losing
// integrality. It prefers a name that needs no new division.
func (sv *solver) exactShadow(c conjunction, names []string) (conjunction, bool) {
	var fallback conjunction
	for _, x := range sv.candidates(c, names) {
		shadow := sv.realShadow(x)
		roundings, possible := sv.roundings(x, shadow, names)
		if possible && len(roundings) == 0 {
			return shadow, true
		}
		if possible && fallback == nil {
			fallback = shadow.and(roundings...)
		}
	}
	return fallback, fallback != nil
}

// roundings returns what the real shadow of x lacks to be exact.
//
// There is an integer between the bounds a*x >= L and b*x <= U just if
// ceil(L/a) <= floor(U/b). The real shadow says so if a or b is 1, or if it implies
// Pugh's dark shadow a*U - b*L >= (a - 1)(b - 1). Otherwise one side must be rounded,
// which is possible only if that puts none of the names in a division.
func (sv *solver) roundings(x isolation, shadow conjunction, names []string) (conjunction, bool) {
	var result conjunction
	for _, l := range x.lower {
		for _, u := range x.upper {
			a, b := l.coefficient, u.coefficient
			if a == 1 || b == 1 || sv.implies(shadow, darkShadow(l, u)) {
				continue
			}
			roundLower, roundUpper := !l.limit.Uses(names...), !u.limit.Uses(names...)
			if roundLower {
				l := bound{1, reducedFloor(l.limit.Plus(a-1), a)}
				result = append(result, Constraint{Expr: gap(l, u)})
			} else if roundUpper {
				u := bound{1, reducedFloor(u.limit, b)}
				result = append(result, Constraint{Expr: gap(l, u)})
			} else {
				return nil, false
			}
		}
	}
	return result, true
}

func darkShadow(lower, upper bound) Constraint {
	a, b := exact.New(lower.coefficient), exact.New(upper.coefficient)
	slack := a.Plus(-1).Mul(b.Plus(-1)).CeilDiv(a.GCD(b))
	return GE(gap(lower, upper), Const(toInt64(slack)))
}
