package extract

import (
	"slices"

	"polyloop/presburger"
)

// tidy returns s in few disjuncts and constraints. The cases of a minimum, as in
// (a < b and i < a) or (a >= b and i < b), become the single i < a and i < b.
func tidy(s presburger.Set) presburger.Set {
	s = s.Simplify()
	if len(s.Disjuncts()) <= 1 {
		return s
	}
	if hull := presburger.Where(s.Hull()...); hull.IsSubset(s) {
		return hull.Simplify()
	}
	return s.Coalesce()
}

func substitute(s presburger.Set, name string, value presburger.Expr) presburger.Set {
	return s.Substitute(map[string]presburger.Expr{name: value})
}

func constraintsOf(s presburger.Set) []presburger.Constraint { return slices.Concat(s.Disjuncts()...) }

// linearIn returns the coefficient of name in e, and whether it occurs, but in no division.
func linearIn(e presburger.Expr, name string) (int64, bool) {
	coefficient := e.Coefficient(name)
	return coefficient, coefficient != 0 && !e.Sub(presburger.Var(name).Scale(coefficient)).Uses(name)
}

// outside returns the points at which e is not between low and high, both included.
func outside(e, low, high presburger.Expr) presburger.Set {
	return presburger.Where(presburger.LT(e, low)).Union(presburger.Where(presburger.GT(e, high)))
}

// An affinePiece is the value of a piecewise affine function on part of its domain.
type affinePiece struct {
	where presburger.Set
	value presburger.Expr
}

// addPiece adds p to pieces, joining it with one of the same value.
func addPiece(pieces []affinePiece, p affinePiece) []affinePiece {
	if p.where.IsEmpty() {
		return pieces
	}
	i := slices.IndexFunc(pieces, func(q affinePiece) bool { return q.value.Equal(p.value) })
	if i < 0 {
		return append(pieces, p)
	}
	pieces[i].where = tidy(pieces[i].where.Union(p.where))
	return pieces
}
