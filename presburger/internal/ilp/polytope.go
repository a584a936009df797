package ilp

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/simplex"
)

// pointOfPolytope returns an integer point of a bounded polyhedron, or nil if there
// is none. It overwrites the inequalities.
//
// A polytope without integer points is thin in some integer direction, though maybe
// not along an axis: 1 <= 1000001x - 1000000y <= 2 with 9 <= x <= 999 has a thousand
// slices along x but none along x - y. So the search changes variables to make the
// first one nearly the thinnest, and recurs on each slice.
//
// See Lenstra, "Integer programming with a fixed number of variables" (1983).
func pointOfPolytope(dim int, inequalities []exact.Vector, work *budget.Budget) exact.Vector {
	t := relax(dim, inequalities, work)
	if t == nil {
		return nil
	}
	if fractionalVariable(t) < 0 {
		return roundUp(t)
	}
	origin := identity(dim, work)
	makeFirstThin(t, inequalities, slices.Concat(inequalities, origin), work)
	t = simplex.New(dim, inequalities, work)
	least, _ := t.Min(exact.Unit(1+dim, 1))
	greatest, _ := t.Max(exact.Unit(1+dim, 1))
	low, high := least.Ceil(), greatest.Floor()
	// Middle slices are the largest, so they come first.
	for offset := int64(0); ; offset = outwards(offset) {
		value := midpoint(low, high).Plus(offset)
		if value.Cmp(low) < 0 || value.Cmp(high) > 0 {
			return nil
		}
		slice := exact.CloneAll(inequalities)
		fix(slice, 1, value)
		dropVariables(slice, 1)
		if point := pointOfPolytope(dim-1, slice, work); point != nil {
			return apply(origin, slices.Insert(point, 1, value))
		}
	}
}

// outwards returns the number after offset in 0, 1, -1, 2, -2, ...
func outwards(offset int64) int64 {
	if offset > 0 {
		return -offset
	}
	return 1 - offset
}

// makeFirstThin changes the variables of the forms, which include the inequalities
// of t, so that the first variable takes few values.
//
// With each inequality scaled to range from 0 to 1, the length of the vector of their
// values is a norm in which the polytope is roughly a ball. A basis that is reduced in
// that norm has its last vector far from the span of the others.
func makeFirstThin(t *simplex.Tableau, inequalities, forms []exact.Vector, work *budget.Budget) {
	widths := make(exact.Vector, len(inequalities))
	for i, form := range inequalities {
		greatest, _ := t.Max(form)
		if widths[i] = greatest.Floor().Plus(1); widths[i].Cmp(exact.New(2)) <= 0 && gather(form, 1, forms, work) {
			return
		}
	}
	scale := slices.MaxFunc(widths, exact.Int.Cmp).Mul(exact.New(2))
	columns := make([]exact.Vector, 1+t.Dim())
	for c := range columns {
		for i, form := range inequalities {
			columns[c] = append(columns[c], form[c].Mul(scale.FloorDiv(widths[i])))
		}
	}
	newBasis(columns, forms, work).reduce()
	for _, form := range forms {
		slices.Reverse(form[1:])
	}
}
