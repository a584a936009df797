package presburger

import "slices"

// A UnionMap holds pairs of any number of tuples, such as all the accesses of a
// program. It is immutable. The zero value is empty.
type UnionMap struct{ parts parts[Map] }

// NewUnionMap returns the union of the maps.
func NewUnionMap(maps ...Map) UnionMap { return UnionMap{collect(maps)} }

// Maps returns one map for each pair of tuples that has points, in the order of their names.
func (u UnionMap) Maps() []Map { return u.parts.nonEmpty() }

// String returns u in isl's notation, as [ParseUnionMap] reads it.
func (u UnionMap) String() string { return u.parts.String() }

// Union returns the pairs in u or v.
func (u UnionMap) Union(v UnionMap) UnionMap { return NewUnionMap(slices.Concat(u.parts, v.parts)...) }

// Intersect returns the pairs in both u and v.
func (u UnionMap) Intersect(v UnionMap) UnionMap { return UnionMap{u.parts.intersect(v.parts)} }

// IntersectParams restricts u to the values of the parameters that are in a parameter set.
func (u UnionMap) IntersectParams(params Set) UnionMap {
	return UnionMap{mapSlice(u.parts, func(m Map) Map { return m.IntersectDomain(params) })}
}

// Subtract returns the pairs of u that are not in v.
func (u UnionMap) Subtract(v UnionMap) UnionMap {
	return UnionMap{u.parts.combine(v.parts, Map.Subtract)}
}

// IsEmpty reports whether u has no pair, for any value of the parameters.
func (u UnionMap) IsEmpty() bool { return u.parts.isSubset(nil) }

// IsSubset reports whether every pair of u is in v.
func (u UnionMap) IsSubset(v UnionMap) bool { return u.parts.isSubset(v.parts) }

// Equal reports whether u and v have the same pairs.
func (u UnionMap) Equal(v UnionMap) bool { return u.IsSubset(v) && v.IsSubset(u) }

// Simplify applies [Map.Simplify] to each pair of tuples.
func (u UnionMap) Simplify() UnionMap { return UnionMap{mapSlice(u.parts, Map.Simplify)} }

// Coalesce applies [Map.Coalesce] to each pair of tuples.
func (u UnionMap) Coalesce() UnionMap { return UnionMap{mapSlice(u.parts, Map.Coalesce)} }

// Gist applies [Map.Gist] to each pair of tuples that the context has.
func (u UnionMap) Gist(context UnionMap) UnionMap {
	return UnionMap{u.parts.combine(context.parts, Map.Gist)}
}

// LexMin applies [Map.LexMin] to each pair of tuples.
func (u UnionMap) LexMin() UnionMap { return UnionMap{mapSlice(u.parts, Map.LexMin)} }

// LexMax applies [Map.LexMax] to each pair of tuples.
func (u UnionMap) LexMax() UnionMap { return UnionMap{mapSlice(u.parts, Map.LexMax)} }

// Inverse returns u with each pair reversed.
func (u UnionMap) Inverse() UnionMap { return NewUnionMap(mapSlice(u.parts, Map.Inverse)...) }

// Domain returns the points that have an image.
func (u UnionMap) Domain() UnionSet { return NewUnionSet(mapSlice(u.parts, Map.Domain)...) }

// Range returns the points that are an image.
func (u UnionMap) Range() UnionSet { return NewUnionSet(mapSlice(u.parts, Map.Range)...) }

// Deltas unites [Map.Deltas] over the maps whose two tuples match.
func (u UnionMap) Deltas() UnionSet { return NewUnionSet(mapSlice(u.parts, Map.Deltas)...) }

// IntersectDomain returns the pairs of u that start in s.
func (u UnionMap) IntersectDomain(s UnionSet) UnionMap {
	var result parts[Map]
	for _, m := range u.parts {
		from, _ := m.Tuples()
		if i, found := s.parts.search(from.space()); found {
			result = append(result, m.IntersectDomain(s.parts[i]))
		}
	}
	return UnionMap{result}
}

// IntersectRange returns the pairs of u that end in s.
func (u UnionMap) IntersectRange(s UnionSet) UnionMap {
	return u.Inverse().IntersectDomain(s).Inverse()
}

// Then returns the composition that applies u first and v second.
func (u UnionMap) Then(v UnionMap) UnionMap {
	var result []Map
	for _, m := range u.parts {
		_, middle := m.Tuples()
		for _, n := range v.parts {
			if start, _ := n.Tuples(); start.space() == middle.space() {
				result = append(result, m.Then(n))
			}
		}
	}
	return NewUnionMap(result...)
}
