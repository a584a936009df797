package presburger

import "slices"

// Subtract returns the points of s that are not in t, without empty disjuncts.
func (s Set) Subtract(t Set) Set {
	record("subtract", nil, s, t)
	s, t, match := align(s, t)
	if !match {
		t = Set{}
	}
	sv := takeSolver()
	defer sv.release()
	return s.with(sv.subtract(s.disjuncts, t.disjuncts)).transform(sv.simplify)
}

// IsSubset reports whether every point of s is in t.
func (s Set) IsSubset(t Set) bool {
	record("subset", nil, s, t)
	s, t, match := align(s, t)
	if !match {
		return s.IsEmpty()
	}
	sv := takeSolver()
	defer sv.release()
	return sv.isSubset(s.disjuncts, t.disjuncts)
}

// Equal reports whether s and t have the same points.
func (s Set) Equal(t Set) bool { return s.IsSubset(t) && t.IsSubset(s) }

func (sv *solver) subtract(cs, ds []conjunction) []conjunction {
	cs = sv.nonEmpty(cs)
	for _, d := range ds {
		var rest []conjunction
		for _, c := range cs {
			if sv.feasible(c, d...) {
				rest = append(rest, sv.outside(c, d)...)
			} else {
				rest = append(rest, c)
			}
		}
		checkDisjuncts(len(rest))
		cs = rest
	}
	return cs
}

// outside returns c minus d as disjoint, non-empty pieces: the points that violate
// the first constraint of d, those that satisfy it but violate the second, and so on.
func (sv *solver) outside(c, d conjunction) []conjunction {
	var pieces []conjunction
	for _, k := range sv.irredundant(d, c) {
		for _, negation := range k.negations() {
			if !k.Equality || sv.feasible(c, negation) {
				pieces = append(pieces, c.and(negation))
			}
		}
		c = c.and(k)
	}
	return pieces
}

func (sv *solver) isSubset(cs, ds []conjunction) bool {
	return !slices.ContainsFunc(cs, func(c conjunction) bool { return !sv.covered(c, ds) })
}

// covered reports whether c lies in the union of ds. It subtracts depth first, so as
// to stop at the first point left over.
func (sv *solver) covered(c conjunction, ds []conjunction) bool {
	if len(ds) == 1 {
		return sv.impliesAll(c, ds[0])
	}
	var meeting []conjunction
	for _, d := range ds {
		if sv.feasible(c, d...) {
			if sv.impliesAll(c, d) {
				return true
			}
			meeting = append(meeting, d)
		}
	}
	if len(meeting) == 0 {
		return !sv.feasible(c)
	}
	return len(meeting) > 1 && sv.isSubset(sv.outside(c, meeting[0]), meeting[1:])
}
