package presburger

import (
	"slices"

	"polyloop/presburger/internal/omega"
)

// Coalesce returns the same points in fewer disjuncts, where it can replace a pair
// of them by one.
func (s Set) Coalesce() Set {
	record("coalesce", nil, s)
	sv := takeSolver()
	defer sv.release()
	return s.with(sv.coalesce(s.transform(sv.simplify).disjuncts))
}

// Hull returns a conjunction that contains s. It consists of the constraints of the
// disjuncts, each with its constant relaxed until it holds on all of s.
func (s Set) Hull() []Constraint {
	record("hull", nil, s)
	sv := takeSolver()
	defer sv.release()
	disjuncts := s.transform(sv.simplify).disjuncts
	switch len(disjuncts) {
	case 0:
		return []Constraint{never()}
	case 1:
		return disjuncts[0]
	}
	var tried, hull conjunction
	for _, k := range slices.Concat(disjuncts...).inequalities() {
		direction := Constraint{Expr: Expr{terms: k.Expr.terms}}
		if slices.ContainsFunc(tried, direction.followsFrom) {
			continue
		}
		tried = append(tried, direction)
		least, bounded := sv.minimum(disjuncts, direction.Expr)
		if value, fits := least.Int64(); bounded && fits {
			hull = append(hull, GE(direction.Expr, Const(value)))
		}
	}
	hull, _ = sv.normalize(hull)
	return hull
}

// coalesce merges pairs of the simplified conjunctions until no pair merges.
func (sv *solver) coalesce(cs []conjunction) []conjunction {
	var result []conjunction
	for _, c := range cs {
		place := len(result)
		for i := len(result) - 1; i >= 0; i-- {
			if merged, ok := sv.merge(result[i], c); ok {
				c, result, place = merged, slices.Delete(result, i, i+1), min(i, place)
				i = len(result)
			}
		}
		result = slices.Insert(result, min(place, len(result)), c)
	}
	return result
}

// merge returns a conjunction equal to the union of a and b, if it finds one.
//
// The candidate has the constraints of each that hold on the other. If one lies in
// a hyperplane next to the other, its remaining constraints are tilted to take the other
// in: { i = 0 and j = 0 } next to { 1 <= i < 9 and 0 <= j <= i } turns j <= 0 into
// j <= i. The candidate contains the union, and one subset test shows whether it is more.
//
// See Verdoolaege, "Integer set coalescing" (2015).
func (sv *solver) merge(a, b conjunction) (conjunction, bool) {
	ofA, near := sv.classify(a, b)
	if !near {
		return nil, false
	}
	if len(ofA.violated) == 0 {
		return a, true
	}
	ofB, near := sv.classify(b, a)
	if !near {
		return nil, false
	}
	if len(ofB.violated) == 0 {
		return b, true
	}
	candidate := slices.Concat(ofA.valid, ofB.valid)
	if !sv.covered(candidate, []conjunction{a, b}) {
		wrapped := slices.Concat(sv.wrap(a, ofA.adjacent, ofB.violated), sv.wrap(b, ofB.adjacent, ofA.violated))
		candidate = append(candidate, wrapped...)
		if len(wrapped) == 0 || !sv.covered(candidate, []conjunction{a, b}) {
			return nil, false
		}
	}
	return sv.simplify(candidate)
}

// A classification sorts the inequalities of one conjunction by their values on another.
type classification struct {
	valid, violated conjunction
	adjacent        []Expr // of the violated ones, those that are -1 throughout
}

// classify returns false if a constraint of c shows a gap between it and other.
// Where there is an equality, such as a stride, a gap may hold no point and shows nothing.
func (sv *solver) classify(c, other conjunction) (classification, bool) {
	var result classification
	dense := !c.hasEquality() && !other.hasEquality()
	for _, k := range c.inequalities() {
		if sv.implies(other, k) {
			result.valid = append(result.valid, k)
			continue
		}
		result.violated = append(result.violated, k)
		if sv.reaches(other, k.Expr, omega.AtLeast(0)) {
			continue
		}
		if !sv.reaches(other, k.Expr, omega.AtMost(-2)) {
			result.adjacent = append(result.adjacent, k.Expr)
		} else if dense && !sv.reaches(other, k.Expr, omega.AtLeast(-1)) {
			return result, false
		}
	}
	return result, true
}

// wrap returns inequalities that hold on both c and a neighbour that lies where
// the faces of c are -1. Adding a multiple of face + 1 to a constraint of the neighbour
// changes nothing there; the multiple is the least that suits the points of c on the face.
func (sv *solver) wrap(c conjunction, faces []Expr, constraints conjunction) conjunction {
	const maxMagnitude = 1 << 20
	var wrapped conjunction
	for _, face := range faces {
		if face.magnitude() > maxMagnitude {
			continue
		}
		wrapped = append(wrapped, Constraint{Expr: face.Plus(1)})
		onFace := []conjunction{c.and(Constraint{face, true})}
		for _, k := range constraints {
			least, bounded := sv.minimum(onFace, k.Expr)
			value, _ := least.Int64()
			if !bounded || max(value, -value, k.Expr.magnitude()) > maxMagnitude {
				continue
			}
			if tilted := GE(k.Expr, face.Plus(1).Scale(value)); sv.implies(c, tilted) {
				wrapped = append(wrapped, tilted)
			}
		}
	}
	return wrapped
}
