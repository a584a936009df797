package presburger

import "slices"

// A UnionSet holds points of any number of tuples, such as the instances of all the
// statements of a program. A parameter set in it counts as one more kind of tuple.
// It is immutable. The zero value is empty.
type UnionSet struct{ parts parts[Set] }

// NewUnionSet returns the union of the sets.
func NewUnionSet(sets ...Set) UnionSet { return UnionSet{collect(sets)} }

// Sets returns one set for each tuple that has points, in the order of their names.
func (u UnionSet) Sets() []Set { return u.parts.nonEmpty() }

// String returns u in isl's notation, as [ParseUnionSet] reads it.
func (u UnionSet) String() string { return u.parts.String() }

// Union returns the points in u or v.
func (u UnionSet) Union(v UnionSet) UnionSet { return NewUnionSet(slices.Concat(u.parts, v.parts)...) }

// Intersect returns the points in both u and v.
func (u UnionSet) Intersect(v UnionSet) UnionSet { return UnionSet{u.parts.intersect(v.parts)} }

// IntersectParams restricts u to the values of the parameters that are in a parameter set.
func (u UnionSet) IntersectParams(params Set) UnionSet {
	return UnionSet{mapSlice(u.parts, func(s Set) Set { return s.Intersect(params) })}
}

// Subtract returns the points of u that are not in v.
func (u UnionSet) Subtract(v UnionSet) UnionSet {
	return UnionSet{u.parts.combine(v.parts, Set.Subtract)}
}

// IsEmpty reports whether u has no point, for any value of the parameters.
func (u UnionSet) IsEmpty() bool { return u.parts.isSubset(nil) }

// IsSubset reports whether every point of u is in v.
func (u UnionSet) IsSubset(v UnionSet) bool { return u.parts.isSubset(v.parts) }

// Equal reports whether u and v have the same points.
func (u UnionSet) Equal(v UnionSet) bool { return u.IsSubset(v) && v.IsSubset(u) }

// Simplify applies [Set.Simplify] to each tuple.
func (u UnionSet) Simplify() UnionSet { return UnionSet{mapSlice(u.parts, Set.Simplify)} }

// Coalesce applies [Set.Coalesce] to each tuple.
func (u UnionSet) Coalesce() UnionSet { return UnionSet{mapSlice(u.parts, Set.Coalesce)} }

// Gist applies [Set.Gist] to each tuple that the context has.
func (u UnionSet) Gist(context UnionSet) UnionSet {
	return UnionSet{u.parts.combine(context.parts, Set.Gist)}
}

// LexMin applies [Set.LexMin] to each tuple.
func (u UnionSet) LexMin() UnionSet { return UnionSet{mapSlice(u.parts, Set.LexMin)} }

// LexMax applies [Set.LexMax] to each tuple.
func (u UnionSet) LexMax() UnionSet { return UnionSet{mapSlice(u.parts, Set.LexMax)} }

// Apply returns the images under m of the points of u.
func (u UnionSet) Apply(m UnionMap) UnionSet { return m.IntersectDomain(u).Range() }
