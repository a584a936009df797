package ilp

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/simplex"
)

// pointOfPolytope returns an integer point of the bounded t, or nil if there is none.
//
// A polytope without integer points is thin in some integer direction, though maybe
// not along an axis: 1 <= 1000001x - 1000000y <= 2 with 9 <= x <= 999 has a thousand
// slices along x but none along x - y. So the scan slices along a basis whose first
// direction is nearly the thinnest.
//
// See Cook, Rutherford, Scarf and Shallcross, "An implementation of the generalized
// basis reduction algorithm for integer programming" (1993).
func pointOfPolytope(t *simplex.Tableau, work *budget.Budget) exact.Vector {
	return scan(t, identity(t.Dim(), work)[1:], work)
}

// scan searches t, where only the directions of basis are not yet fixed to integers.
func scan(t *simplex.Tableau, basis []exact.Vector, work *budget.Budget) exact.Vector {
	if fractionalVariable(t) < 0 {
		return roundUp(t)
	}
	low, high := integerRange(t, basis[0])
	if len(basis) > 1 && high.Sub(low).Cmp(exact.New(1)) > 0 {
		reduce(basis, newWidths(t, work))
		low, high = integerRange(t, basis[0])
	}
	// Middle slices are the largest, so they come first.
	middle := midpoint(low, high)
	for offset := int64(0); ; offset = outwards(offset) {
		value := middle.Plus(offset)
		if value.Cmp(low) < 0 || value.Cmp(high) > 0 {
			return nil
		}
		pushZero(t, basis[0].Plus(value.Neg()))
		point := scan(t, basis[1:], work)
		popZero(t)
		if point != nil {
			return point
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

func integerRange(t *simplex.Tableau, direction exact.Vector) (low, high exact.Int) {
	least, _ := t.Min(direction)
	greatest, _ := t.Max(direction)
	return least.Ceil(), greatest.Floor()
}

// pushZero adds form = 0, which must have a rational solution in t.
func pushZero(t *simplex.Tableau, form exact.Vector) {
	t.Push(form)
	t.Push(form.Neg())
}

func popZero(t *simplex.Tableau) {
	t.Pop()
	t.Pop()
}

// reduce is the basis reduction of Lovász and Scarf: LLL with widths for lengths.
// At step i, widths are those of slices along the directions before i.
func reduce(basis []exact.Vector, w widths) {
	for i := 0; i < len(basis)-1; {
		next, width := w.thinnest(basis[i+1], basis[i])
		basis[i+1] = next
		fourThirds := exact.Fraction{Num: width.Num.Mul(exact.New(4)), Den: width.Den.Mul(exact.New(3))}
		if fourThirds.Cmp(w.along(basis[i])) >= 0 {
			pushZero(w.pairs, difference(basis[i]))
			i++
			continue
		}
		basis[i], basis[i+1] = basis[i+1], basis[i]
		if i > 0 {
			popZero(w.pairs)
			i--
		}
	}
}

// widths measures a polytope by linear programs over pairs (x, y) of its points.
type widths struct{ pairs *simplex.Tableau }

func newWidths(t *simplex.Tableau, work *budget.Budget) widths {
	var inequalities []exact.Vector
	zeros := make(exact.Vector, t.Dim())
	for _, form := range t.Inequalities() {
		inequalities = append(inequalities, slices.Concat(form, zeros), slices.Concat(form[:1], zeros, form[1:]))
	}
	return widths{simplex.New(2*t.Dim(), inequalities, work)}
}

// difference returns the form direction(x) - direction(y).
func difference(direction exact.Vector) exact.Vector {
	return slices.Concat(direction, direction[1:].Neg())
}

func (w widths) along(direction exact.Vector) exact.Fraction {
	width, _ := w.pairs.Max(difference(direction))
	return width
}

// thinnest returns the direction start + k*step of least width, and that width.
// The width is convex in k, so doubling and halving the stride finds it.
func (w widths) thinnest(start, step exact.Vector) (exact.Vector, exact.Fraction) {
	best, least := start, w.along(start)
	improves := func(stride exact.Int) bool {
		candidate := slices.Clone(best)
		candidate.Combine(exact.New(1), stride, step)
		width := w.along(candidate)
		if width.Cmp(least) >= 0 {
			return false
		}
		best, least = candidate, width
		return true
	}
	for stride := exact.New(1); !stride.IsZero(); {
		if improves(stride) || improves(stride.Neg()) {
			stride = stride.Add(stride)
		} else {
			stride = stride.FloorDiv(exact.New(2))
		}
	}
	return best, least
}
