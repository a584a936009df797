package explanation

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// shapesLoops reports whether a parameter occurs in a bound or a subscript, itself or through a derived one.
func (x *explainer) shapesLoops(p *model.Param) bool {
	return slices.ContainsFunc(x.model.Statements, func(s *model.Statement) bool {
		return slices.Contains(s.Domain.Params(), p.Name) || slices.ContainsFunc(s.Accesses(), func(a model.Access) bool { return a.Uses(p.Name) })
	}) || slices.ContainsFunc(x.model.Params, func(other *model.Param) bool {
		uses := false
		if isDerived(other) {
			other.Value.Walk(func(e *loops.Expr) bool {
				uses = uses || e.Var == p.Var
				return true
			})
		}
		return uses
	})
}

func (x *explainer) shapesArrays(p *model.Param) bool {
	return slices.ContainsFunc(x.model.Arrays, func(a *model.Array) bool {
		return slices.ContainsFunc(a.Extents, func(e presburger.Expr) bool { return e.Uses(p.Name) })
	})
}

func (x *explainer) originOf(p *model.Param, given point) Origin {
	_, isGiven := given[p.Name]
	_, isDeclared := x.declared[p.Name]
	switch {
	case isDerived(p):
		return Derived
	case isGiven:
		return Given
	case isDeclared:
		return Declared
	case !x.shapesLoops(p):
		return Fitted
	}
	return Chosen
}

// A request says what sizes a sample should have.
type request struct {
	given point
	// length is wanted of the loops whose sizes are not given, but for those that the wide sizes bound.
	length int64
	wide   []string
}

// chooseSizes completes the given sizes. They depart from the first guess only if that gives
// the loops more to show: at n = m = 4, both 2 <= i < n - 2 and 0 <= i < n - m would be empty.
func (x *explainer) chooseSizes(want request) point {
	sizes := point{}
	var open, layout []string
	for _, p := range x.model.Params {
		switch x.originOf(p, want.given) {
		case Given:
			sizes[p.Name] = want.given[p.Name]
		case Declared:
			sizes[p.Name] = x.declared[p.Name].Constant()
		case Fitted:
			layout = append(layout, p.Name)
		case Chosen:
			open, sizes[p.Name] = append(open, p.Name), x.firstGuess(p, want)
		}
	}
	assumed := x.model.Assumed.Eliminate(layout...)
	best, guess := x.merit(sizes, assumed), sizes
	try := func(candidate point) {
		if best < 0 {
			if merit := x.merit(candidate, assumed); merit > best {
				sizes, best = candidate, merit
			}
		}
	}
	for _, name := range open {
		for _, value := range []int64{3, 2, 1, 0, 2 * want.length} {
			try(sizes.with(name, value))
		}
	}
	for more := int64(2); more <= 1024; more *= 2 {
		grown := guess
		for _, name := range open {
			grown = grown.with(name, guess[name]+more)
		}
		try(grown)
	}
	return x.derive(sizes)
}

func (x *explainer) firstGuess(p *model.Param, want request) int64 {
	length := want.length
	if slices.Contains(want.wide, p.Name) {
		length = max(length, 8)
	}
	if x.countsRepeats(p) {
		length = max(length/2, 2)
	}
	if 0 < p.Var.Hint && p.Var.Hint < length {
		return p.Var.Hint
	}
	return length
}

// countsRepeats reports whether a parameter bounds only outermost loops that sweep the same
// cells again and again, as the time loop of a stencil does.
func (x *explainer) countsRepeats(p *model.Param) bool {
	found := false
	for _, s := range x.model.Statements {
		if !slices.Contains(s.Domain.Params(), p.Name) {
			continue
		}
		counters := s.Counters()
		if len(counters) < 2 || s.Write.Array.Rank == 0 || s.Write.Uses(counters[0]) {
			return false
		}
		if bounds(s, p.Name, counters[1:]) {
			return false
		}
		found = true
	}
	return found
}

// bounds reports whether a size limits any of some counters of a statement.
func bounds(s *model.Statement, size string, counters []string) bool {
	return slices.ContainsFunc(slices.Concat(s.Domain.Disjuncts()...), func(c presburger.Constraint) bool { return c.Expr.Uses(size) && c.Expr.Uses(counters...) })
}

func (x *explainer) derive(sizes point) point {
	for _, p := range x.model.Params {
		if isDerived(p) {
			sizes[p.Name] = evaluate(p.Value, sizes)
		}
	}
	return sizes
}

// merit is 0 if the assumptions hold and every loop runs at least twice, and else below it.
func (x *explainer) merit(sizes point, assumed presburger.Set) (merit int64) {
	sizes = x.derive(sizes)
	for _, s := range x.model.Statements {
		domain := sizes.fix(s.Domain)
		for _, counter := range s.Counters() {
			if r := rangeOf(domain, presburger.Var(counter)); r.Min == nil || r.Max == nil {
				merit -= 3
			} else if *r.Min == *r.Max {
				merit--
			}
		}
	}
	if sizes.fix(assumed).IsEmpty() {
		merit -= 2
	}
	return merit
}

// settleSizes makes the rows whose length nobody gave as long as the sample needs them, and
// says where each size is from.
func (x *explainer) settleSizes(s *sample, given point) {
	s.origins = []Size{}
	for _, p := range x.model.Params {
		origin := x.originOf(p, given)
		if origin == Fitted && !x.shapesArrays(p) { // only a check uses it
			continue
		}
		if origin == Fitted {
			extent := presburger.Var(p.Name)
			least := s.leastExtent(x.model.Statements, p.Name)
			needed, _ := s.sizes.fix(x.model.Assumed).And(presburger.GE(extent, presburger.Const(least))).Min(extent)
			s.sizes[p.Name] = max(least, needed)
		}
		s.origins = append(s.origins, Size{p.Name, s.sizes[p.Name], origin})
	}
	if x.fast != nil && len(s.instances) > 0 && s.sizes.fix(x.model.Assumed).IsEmpty() {
		x.note("These sizes fail a check, so the program would run its own loops, and the model may not hold.")
	}
}

// leastExtent returns the least value of a parameter at which all subscripts are within the
// extents that it is part of.
func (s *sample) leastExtent(statements []*model.Statement, name string) int64 {
	least := int64(1)
	for _, statement := range statements {
		for _, a := range statement.Accesses() {
			for d, extent := range a.Array.Extents {
				if scale := extent.Coefficient(name); scale > 0 {
					rest := extent.Sub(presburger.Var(name).Scale(scale))
					last, _ := s.sizes.fix(statement.Domain).Max(a.Subscripts[d+1].Sub(rest).Substitute(s.sizes.constants()))
					least = max(least, last/scale+1)
				}
			}
		}
	}
	return least
}
