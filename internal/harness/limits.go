package harness

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// findPreferred narrows the assumptions down by each wish that leaves some sizes.
func (s *shape) findPreferred() {
	const maxCases = 8
	s.preferred = s.assumed.And(s.definitions(nil)...)
	prefer := func(narrowed presburger.Set) bool {
		narrowed = narrowed.Simplify()
		cases := len(narrowed.Disjuncts())
		if 0 < cases && cases <= max(maxCases, len(s.preferred.Disjuncts())) {
			s.preferred = narrowed
		}
		return cases > 0
	}
	for _, st := range s.statements {
		if runs := st.domain.Shadow(st.Counters()...); len(runs.Disjuncts()) == 1 && !s.isSpecial(runs) {
			prefer(s.preferred.Intersect(runs))
		}
	}
	for _, st := range s.statements {
		for _, t := range st.touches {
			for d := range t.port.Lengths {
				broken, known := s.overrun(st, t, d)
				if known && (s.preferred.Intersect(broken).IsEmpty() || prefer(s.preferred.Subtract(broken))) && (d > 0 || t.port.Bounded) {
					s.limits = append(s.limits, limit{broken, t.port})
				}
			}
		}
	}
}

// isSpecial reports whether a statement needs more than long enough loops to run: some value
// of a switch, or a small size. Other values should be tried too.
func (s *shape) isSpecial(runs presburger.Set) bool {
	helps := func(term presburger.Term) bool {
		return term.Coefficient > 0 && slices.ContainsFunc(term.Atom().Vars(), func(name string) bool { return s.named(name).role != offset })
	}
	return slices.ContainsFunc(runs.Disjuncts()[0], func(c presburger.Constraint) bool {
		return c.Equality || !slices.ContainsFunc(c.Expr.Terms(), helps)
	})
}

// overrun returns the sizes at which an access leaves a dimension that has a declared length.
func (s *shape) overrun(st *statement, t touch, dimension int) (presburger.Set, bool) {
	hidden := len(t.subscripts) - t.port.Rank // dimensions within the first subscript
	length := scaledLength(t.port, dimension)
	if length == nil || dimension == 0 && (hidden > 0 || !isConstant(length)) {
		return presburger.Set{}, false
	}
	end, ok := s.linear(length, nil)
	subscript := t.subscripts[hidden+dimension]
	outside := st.domain.And(presburger.GE(subscript, end)).Union(st.domain.And(presburger.LT(subscript, presburger.Const(0))))
	return outside.Eliminate(st.Counters()...), ok
}

func isConstant(e *loops.Expr) bool {
	return e.Op == loops.Const || e.Op != loops.Load && !slices.ContainsFunc(e.Args, func(arg *loops.Expr) bool { return !isConstant(arg) })
}
