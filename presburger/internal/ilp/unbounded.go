package ilp

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/simplex"
)

// pointOfPolyhedron returns an integer point of t, or nil if there is none.
//
// Some inequalities are bounded above on t, and a change of variables makes them
// a polytope in the leading variables. Whatever values these take, there is a ray in
// the other variables along which all the remaining inequalities grow. So the polytope
// alone decides whether there is a point. In 1 <= 3x - 3y + z <= 2, 0 <= z <= 1, x >= 7
// it lies in x - y and z, and x is chosen last.
//
// See Verdoolaege, "isl: An Integer Set Library for the Polyhedral Model" (2010).
func pointOfPolyhedron(t *simplex.Tableau, work *budget.Budget) exact.Vector {
	var bounded, growing []exact.Vector
	for _, form := range exact.CloneAll(t.Inequalities()) {
		if _, isBounded := t.Max(form); isBounded {
			bounded = append(bounded, form)
		} else {
			growing = append(growing, form)
		}
	}
	origin := identity(t.Dim(), work)
	forms := slices.Concat(bounded, growing, origin)
	rank := 0
	for _, form := range bounded {
		if gather(form, rank+1, forms, work) {
			rank++
		}
	}
	for i, form := range bounded {
		bounded[i] = form[:1+rank]
	}
	leading := pointOfPolytope(rank, bounded, work)
	if leading == nil {
		return nil
	}
	for c := 1; c <= rank; c++ {
		fix(growing, c, leading[c])
	}
	dropVariables(growing, rank)
	return apply(origin, append(leading, pointOfCone(t.Dim()-rank, growing, work)[1:]...))
}

// pointOfCone returns an integer point of a polyhedron that holds arbitrarily large
// cubes. It moves each face inwards until rounding up cannot cross the original.
func pointOfCone(dim int, inequalities []exact.Vector, work *budget.Budget) exact.Vector {
	for _, form := range inequalities {
		for _, coefficient := range form[1:] {
			if coefficient.Sign() < 0 {
				form[0] = form[0].Add(coefficient)
			}
		}
	}
	return roundUp(simplex.New(dim, inequalities, work))
}
