package ilp

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

// identity returns the forms 1, x1, ..., xdim. Carried through changes of variables,
// they give the old coordinates in terms of the new.
func identity(dim int, work *budget.Budget) []exact.Vector {
	work.Spend(4 * dim * dim)
	forms := make([]exact.Vector, 1+dim)
	for i := range forms {
		forms[i] = exact.Unit(1+dim, i)
	}
	return forms
}

// apply returns the values of the forms at a point.
func apply(forms []exact.Vector, point exact.Vector) exact.Vector {
	image := make(exact.Vector, len(forms))
	for i, form := range forms {
		image[i] = form.Dot(point)
	}
	return image
}

// solveEqualities rewrites the inequalities of p and the other forms over variables
// that range freely over the integer solutions of the equalities. For 2x = 3y that is
// one variable z, with x = 3z and y = 2z. It returns the number of these variables,
// or false if there is no solution.
func solveEqualities(p Problem, work *budget.Budget, others ...[]exact.Vector) (int, bool) {
	groups := append(others, p.Inequalities)
	forms := append(slices.Concat(groups...), p.Equalities...)
	fixed := 0
	for _, equality := range p.Equalities {
		if c := fixed + 1; gather(equality, c, forms, work) {
			fix(forms, c, equality[0].Neg().FloorDiv(equality[c]))
			fixed++
		}
		if !equality[0].IsZero() {
			return 0, false
		}
	}
	for _, group := range groups {
		dropVariables(group, fixed)
	}
	return p.Dim - fixed, true
}

// gather changes the variables from c on, unimodularly and in all the forms, until
// target (one of them) has a positive coefficient at c and none after it. This is
// Euclid's algorithm on columns, one step towards a Hermite normal form. It returns
// false if target does not use these variables.
func gather(target exact.Vector, c int, forms []exact.Vector, work *budget.Budget) bool {
	if target[c:].IsZero() {
		return false
	}
	for done := false; !done; done = target[c+1:].IsZero() {
		smallest := c + smallestEntry(target[c:])
		negate := target[smallest].Sign() < 0
		for _, form := range forms {
			form[c], form[smallest] = form[smallest], form[c]
			if negate {
				form[c] = form[c].Neg()
			}
		}
		quotients := make(exact.Vector, len(target)-c-1)
		for i, x := range target[c+1:] {
			quotients[i] = x.RoundDiv(target[c]).Neg()
		}
		work.Spend(2*len(forms) + 10*len(quotients))
		for _, form := range forms {
			if !form[c].IsZero() {
				work.Spend(form[c+1:].Combine(exact.New(1), form[c], quotients))
			}
		}
	}
	return true
}

// smallestEntry returns the index of the non-zero entry of least magnitude.
func smallestEntry(v exact.Vector) int {
	best := -1
	for i, x := range v {
		if !x.IsZero() && (best < 0 || x.Abs().Cmp(v[best].Abs()) < 0) {
			best = i
		}
	}
	return best
}

// fix substitutes a value for the variable at index c.
func fix(forms []exact.Vector, c int, value exact.Int) {
	for _, form := range forms {
		if !form[c].IsZero() {
			form[0], form[c] = form[0].Add(form[c].Mul(value)), exact.Int{}
		}
	}
}

// dropVariables removes the first count variables from the forms.
func dropVariables(forms []exact.Vector, count int) {
	for i, form := range forms {
		form[count] = form[0]
		forms[i] = form[count:]
	}
}
