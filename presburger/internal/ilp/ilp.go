// Package ilp solves integer linear programs, bounded or not.
//
// Equalities are removed by a change of variables (lattice.go). A short run of branch
// and bound then settles most problems (branch.go). The rest are reduced to a
// polytope (unbounded.go), which is sliced along its thin directions (polytope.go).
package ilp

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/simplex"
)

// A Problem constrains Dim integer variables by affine forms that must be zero
// or non-negative.
type Problem struct {
	Dim                      int
	Equalities, Inequalities []exact.Vector
}

// A Solution is an integer point and the values of the objectives there. If an
// objective is unbounded, Minima stops before it.
type Solution struct {
	Point  exact.Vector
	Minima exact.Vector
}

// LexMin minimises the objectives, the first one foremost, and returns false if
// there is no integer point. It overwrites the forms of p and the objectives.
func LexMin(p Problem, objectives []exact.Vector, work *budget.Budget) (Solution, bool) {
	origin := identity(p.Dim, work)
	dim, solvable := solveEqualities(p, work, objectives, origin)
	if !solvable {
		return Solution{}, false
	}
	t := relax(dim, p.Inequalities, work)
	if t == nil {
		return Solution{}, false
	}
	point := findPoint(t, work)
	if point == nil {
		return Solution{}, false
	}
	var minima exact.Vector
	for _, objective := range objectives {
		relaxed, bounded := t.Min(objective)
		if !bounded {
			break
		}
		point = minimize(t, objective, relaxed.Ceil(), point, work)
		minima = append(minima, objective.Dot(point))
		t.Push(atMost(objective, objective.Dot(point)))
	}
	return Solution{Point: apply(origin, point), Minima: minima}, true
}

// relax tightens and reorders the inequalities, and returns their tableau or nil.
func relax(dim int, inequalities []exact.Vector, work *budget.Budget) *simplex.Tableau {
	for _, form := range inequalities {
		form.Tighten()
	}
	// Bounds on single variables make cheap pivots, and a good start for the others.
	slices.SortStableFunc(inequalities, func(a, b exact.Vector) int { return variablesIn(a) - variablesIn(b) })
	return simplex.New(dim, inequalities, work)
}

// minimize bisects between a lower bound on the objective and its value at the best
// point known. The bound comes from the relaxation and is often attained, so it is
// tried first.
func minimize(t *simplex.Tableau, objective exact.Vector, low exact.Int, best exact.Vector, work *budget.Budget) exact.Vector {
	for probe := low; low.Cmp(objective.Dot(best)) < 0; probe = midpoint(low, objective.Dot(best)) {
		var point exact.Vector
		if t.Push(atMost(objective, probe)) {
			point = findPoint(t, work)
			t.Pop()
		}
		if point != nil {
			best = point
		} else {
			low = probe.Plus(1)
		}
	}
	return best
}

// findPoint returns an integer point of t, or nil if there is none.
func findPoint(t *simplex.Tableau, work *budget.Budget) exact.Vector {
	search := branching{tableau: t, nodes: 16 + t.Dim()*t.Dim()/2}
	if point := search.run(); point != nil || search.nodes >= 0 {
		return point
	}
	return pointOfPolyhedron(t, work)
}

func midpoint(low, high exact.Int) exact.Int { return low.Add(high).FloorDiv(exact.New(2)) }

// atLeast returns the inequality form >= bound.
func atLeast(form exact.Vector, bound exact.Int) exact.Vector {
	inequality := slices.Clone(form)
	inequality[0] = form[0].Sub(bound)
	inequality.Tighten()
	return inequality
}

// atMost returns the inequality form <= bound.
func atMost(form exact.Vector, bound exact.Int) exact.Vector { return atLeast(form.Neg(), bound.Neg()) }

// variablesIn counts the variables of a form, up to 2.
func variablesIn(form exact.Vector) int {
	count := 0
	for i := 1; i < len(form) && count < 2; i++ {
		if !form[i].IsZero() {
			count++
		}
	}
	return count
}
