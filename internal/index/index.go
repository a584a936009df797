// Package index writes quasi-affine expressions and sets as expressions of the loop tree.
package index

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// A Scope gives the variable, of type loops.Index, that each name stands for.
type Scope map[string]*loops.Var

// Expr returns e as a person would write it: added terms first, then subtracted ones.
func (s Scope) Expr(e presburger.Expr) *loops.Expr {
	if e.IsConstant() {
		return loops.Int(loops.Index, e.Constant())
	}
	added, subtracted := bySign(e)
	plus, minus := s.summands(added), s.summands(subtracted)
	if len(plus)+len(minus) == 0 { // two divisions have cancelled
		return loops.Int(loops.Index, 0)
	}
	if len(plus) == 0 {
		plus, minus = []*loops.Expr{loops.Apply(loops.Neg, minus[0])}, minus[1:]
	}
	return loops.Fold(loops.Sub, append([]*loops.Expr{loops.Fold(loops.Add, plus...)}, minus...)...)
}

// Plus returns first + e.
func (s Scope) Plus(first *loops.Expr, e presburger.Expr) *loops.Expr {
	added, subtracted := bySign(e)
	sum := loops.Fold(loops.Add, append([]*loops.Expr{first}, s.summands(added)...)...)
	return loops.Fold(loops.Sub, append([]*loops.Expr{sum}, s.summands(subtracted)...)...)
}

// bySign splits e into added - subtracted, neither with a negative coefficient.
func bySign(e presburger.Expr) (added, subtracted presburger.Expr) {
	e = withRisingDivisions(e)
	added = presburger.Const(max(e.Constant(), 0))
	for _, t := range e.Terms() {
		added = added.Add(t.Atom().Scale(max(t.Coefficient, 0)))
	}
	return added, added.Sub(e)
}

// withRisingDivisions writes floor(-x/d) as -ceil(x/d), where that saves a negation.
func withRisingDivisions(e presburger.Expr) presburger.Expr {
	for _, t := range e.Terms() {
		if t.Div != nil && !slices.ContainsFunc(t.Div.Numerator.Terms(), func(t presburger.Term) bool { return t.Coefficient > 0 }) {
			e = e.Sub(t.Atom().Add(t.Div.Numerator.Neg().CeilDiv(t.Div.Denominator)).Scale(t.Coefficient))
		}
	}
	return e
}

func (s Scope) summands(e presburger.Expr) []*loops.Expr {
	var summands []*loops.Expr
	for _, t := range e.Terms() {
		var atom *loops.Expr
		if t.Div != nil {
			atom = loops.Apply(loops.FloorDiv, s.Expr(t.Div.Numerator), loops.Int(loops.Index, t.Div.Denominator))
		} else {
			atom = loops.Ref(s[t.Name])
		}
		if t.Coefficient != 1 {
			atom = loops.Apply(loops.Mul, loops.Int(loops.Index, t.Coefficient), atom)
		}
		summands = append(summands, atom)
	}
	if e.Constant() != 0 {
		summands = append(summands, loops.Int(loops.Index, e.Constant()))
	}
	return summands
}

// Constraint returns c as a comparison without negative terms.
func (s Scope) Constraint(c presburger.Constraint) *loops.Expr {
	large, small := bySign(c.Expr)
	switch {
	case c.Equality && large.IsConstant():
		return loops.Apply(loops.Equal, s.Expr(small), s.Expr(large))
	case c.Equality:
		return loops.Apply(loops.Equal, s.Expr(large), s.Expr(small))
	case small.IsConstant():
		return loops.Apply(loops.GreaterEqual, s.Expr(large), s.Expr(small))
	case small.Constant() == 1:
		return loops.Apply(loops.Less, s.Expr(small.Plus(-1)), s.Expr(large))
	}
	return loops.Apply(loops.LessEqual, s.Expr(small), s.Expr(large))
}

// All returns the conjunction of the constraints.
func (s Scope) All(constraints []presburger.Constraint) *loops.Expr {
	if len(constraints) == 0 {
		return loops.Int(loops.Bool, 1)
	}
	tests := make([]*loops.Expr, len(constraints))
	for i, c := range constraints {
		tests[i] = s.Constraint(c)
	}
	return loops.Fold(loops.And, tests...)
}

// Any returns the disjunction of the conjunctions, as Set.Disjuncts lists them.
func (s Scope) Any(disjuncts [][]presburger.Constraint) *loops.Expr {
	if len(disjuncts) == 0 {
		return loops.Int(loops.Bool, 0)
	}
	tests := make([]*loops.Expr, len(disjuncts))
	for i, constraints := range disjuncts {
		tests[i] = s.All(constraints)
	}
	return loops.Fold(loops.Or, tests...)
}
