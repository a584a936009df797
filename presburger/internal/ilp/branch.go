package ilp

import (
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/simplex"
)

// A branching is a depth-first branch and bound. It need not end on an unbounded
// polyhedron and is slow on a thin, slanted one, so it visits few nodes.
type branching struct {
	tableau *simplex.Tableau
	nodes   int // left to visit; negative once the search has given up
}

// run returns an integer point, or nil if there is none or the search gave up.
func (b *branching) run() exact.Vector {
	t := b.tableau
	v := fractionalVariable(t)
	if v < 0 {
		return roundUp(t)
	}
	value, variable := t.Coordinate(v), exact.Unit(1+t.Dim(), 1+v)
	// The side towards zero comes first, as the other may lead outwards for ever.
	sides := [2]exact.Vector{atMost(variable, value.Floor()), atLeast(variable, value.Ceil())}
	if value.Num.Sign() < 0 {
		sides[0], sides[1] = sides[1], sides[0]
	}
	for _, side := range sides {
		if b.nodes--; b.nodes < 0 {
			break
		}
		if t.Push(side) {
			point := b.run()
			t.Pop()
			if point != nil {
				return point
			}
		}
	}
	return nil
}

// fractionalVariable returns a variable that is not an integer at the sample point, or -1.
func fractionalVariable(t *simplex.Tableau) int {
	for v := range t.Dim() {
		if !t.Coordinate(v).IsInteger() {
			return v
		}
	}
	return -1
}

// roundUp returns the sample point with every coordinate rounded up.
func roundUp(t *simplex.Tableau) exact.Vector {
	point := exact.Unit(1+t.Dim(), 0)
	for v := range t.Dim() {
		point[1+v] = t.Coordinate(v).Ceil()
	}
	return point
}
