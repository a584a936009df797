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
	}
	return Chosen
}

// chooseSizes completes the given sizes. A missing one departs from the first guess only if
// that gives the loops more to show: with H = K = 4, the loop i < H - K would be empty.
func (x *explainer) chooseSizes(given point, length int64) point {
	sizes := point{}
	var open, layout []string
	for _, p := range x.model.Params {
		switch origin := x.originOf(p, given); {
		case origin == Given:
			sizes[p.Name] = given[p.Name]
		case origin == Declared:
			sizes[p.Name] = x.declared[p.Name].Constant()
		case origin == Chosen && !x.shapesLoops(p):
			layout = append(layout, p.Name)
		case origin == Chosen:
			open, sizes[p.Name] = append(open, p.Name), x.firstGuess(p, length)
		}
	}
	assumed := x.model.Assumed.Eliminate(layout...)
	best := x.merit(sizes, assumed)
	for _, name := range open {
		for _, value := range []int64{3, 2, 1, 0, 2 * length} {
			if merit := x.merit(sizes.with(name, value), assumed); merit > best {
				sizes[name], best = value, merit
			}
		}
	}
	return x.derive(sizes)
}

func (x *explainer) firstGuess(p *model.Param, length int64) int64 {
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
		for _, c := range slices.Concat(s.Domain.Disjuncts()...) {
			if c.Expr.Uses(p.Name) && c.Expr.Uses(counters[1:]...) {
				return false
			}
		}
		found = true
	}
	return found
}

func (x *explainer) derive(sizes point) point {
	for _, p := range x.model.Params {
		if isDerived(p) {
			sizes[p.Name] = evaluate(p.Value, sizes)
		}
	}
	return sizes
}

// merit counts the loops that run once and those that run twice. Meeting the assumptions outweighs them.
func (x *explainer) merit(sizes point, assumed presburger.Set) (merit int64) {
	sizes = x.derive(sizes)
	for _, s := range x.model.Statements {
		domain := sizes.fix(s.Domain)
		for _, counter := range s.Counters() {
			if r := rangeOf(domain, presburger.Var(counter)); r.Min != nil && r.Max != nil {
				merit += min(*r.Max-*r.Min+1, 2)
			}
		}
	}
	if merit > 0 && !sizes.fix(assumed).IsEmpty() {
		merit += 1 << 32
	}
	return merit
}

// settleSizes makes the rows whose length nobody gave as long as the sample needs them, and
// says where each size is from.
func (x *explainer) settleSizes(s *sample, given point) {
	s.origins = []Size{}
	for _, p := range x.model.Params {
		origin := x.originOf(p, given)
		if origin == Chosen && !x.shapesLoops(p) {
			if !x.shapesArrays(p) { // only a check uses it
				continue
			}
			s.sizes[p.Name] = s.leastExtent(x.model.Statements, p.Name)
		}
		s.origins = append(s.origins, Size{p.Name, s.sizes[p.Name], origin})
	}
	if x.fast != nil && s.sizes.fix(x.model.Assumed).IsEmpty() {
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
