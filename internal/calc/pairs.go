package calc

import (
	"errors"
	"slices"

	"polyloop/presburger"
)

// An order compares two coordinates.
type order func(a, b presburger.Expr) presburger.Constraint

// lexOrder relates the points of two sets in lexicographic order, or those of the
// domains of two maps in the order of their images.
func lexOrder(before order, orEqual bool) operator {
	return operator{
		binary(func(a, b set) relation { return ordered(a, b, before, orEqual) }),
		binary(func(a, b relation) relation {
			return a.Then(ordered(universe(a.Range()), universe(b.Range()), before, orEqual)).Then(b.Inverse())
		}),
	}
}

// ordered returns the pairs of like tuples whose first difference is in the given order, which may be nil.
func ordered(a, b set, before order, orEqual bool) relation {
	var maps []presburger.Map
	for _, part := range a.Sets() {
		tuple, _ := part.Tuple()
		from, to := tuple, primed(tuple, tuple)
		tied, pairs := presburger.Where(), presburger.Set{}
		for i := range from.Dims {
			x, y := presburger.Var(from.Dims[i]), presburger.Var(to.Dims[i])
			if before != nil {
				pairs = pairs.Union(tied.And(before(x, y)))
			}
			tied = tied.And(presburger.EQ(x, y))
		}
		if orEqual {
			pairs = pairs.Union(tied)
		}
		maps = append(maps, presburger.NewMap(from, to, pairs))
	}
	return presburger.NewUnionMap(maps...).IntersectDomain(a).IntersectRange(b)
}

// product returns all pairs of a point of a and one of b.
func product(a, b set) relation {
	var maps []presburger.Map
	for _, first := range a.Sets() {
		for _, second := range b.Sets() {
			from, _ := first.Tuple()
			to, _ := second.Tuple()
			maps = append(maps, presburger.NewMap(from, primed(to, from), presburger.Where()))
		}
	}
	return presburger.NewUnionMap(maps...).IntersectDomain(a).IntersectRange(b)
}

// universe returns all points that have the tuples of s.
func universe(s set) set {
	var parts []presburger.Set
	for _, part := range s.Sets() {
		tuple, _ := part.Tuple()
		parts = append(parts, presburger.NewSet(tuple, presburger.Where()))
	}
	return presburger.NewUnionSet(parts...)
}

// primed renames the coordinates of a tuple that another has too.
func primed(tuple, other presburger.Tuple) presburger.Tuple {
	renamed := presburger.Tuple{Name: tuple.Name}
	for _, name := range tuple.Dims {
		for slices.Contains(other.Dims, name) || slices.Contains(renamed.Dims, name) {
			name += "'"
		}
		renamed.Dims = append(renamed.Dims, name)
	}
	return renamed
}

// power composes a map with itself, by repeated squaring. A negative exponent inverts it.
func power(r relation, exponent int) (relation, error) {
	switch {
	case exponent == 0:
		return r, errors.New("the exponent must not be 0")
	case exponent < 0:
		return power(r.Inverse(), -exponent)
	case exponent == 1:
		return r, nil
	}
	result, err := power(r.Then(r).Coalesce(), exponent/2)
	if exponent%2 == 1 {
		result = result.Then(r)
	}
	return result, err
}
