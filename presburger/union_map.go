package presburger

// A UnionMap holds pairs of any number of tuples, such as all the accesses of a
// program. It is immutable. The zero value is empty.
// Its other methods are those of [Parts].
type UnionMap struct{ Parts[Map, UnionMap] }

// NewUnionMap returns the union of the maps.
func NewUnionMap(maps ...Map) UnionMap { return UnionMap{}.with(collect(maps)) }

func (u UnionMap) with(sorted []Map) UnionMap {
	u.sorted = sorted
	return u
}

func (m Map) intersectParams(params Set) Map { return m.IntersectDomain(params) }

// Maps returns one map for each pair of tuples that has points, in the order of their names.
func (u UnionMap) Maps() []Map { return u.nonEmpty() }

// Inverse returns u with each pair reversed.
func (u UnionMap) Inverse() UnionMap { return NewUnionMap(mapSlice(u.sorted, Map.Inverse)...) }

// Domain returns the points that have an image.
func (u UnionMap) Domain() UnionSet { return NewUnionSet(mapSlice(u.sorted, Map.Domain)...) }

// Range returns the points that are an image.
func (u UnionMap) Range() UnionSet { return NewUnionSet(mapSlice(u.sorted, Map.Range)...) }

// Deltas unites [Map.Deltas] over the maps whose two tuples match.
func (u UnionMap) Deltas() UnionSet { return NewUnionSet(mapSlice(u.sorted, Map.Deltas)...) }

// IntersectDomain returns the pairs of u that start in s.
func (u UnionMap) IntersectDomain(s UnionSet) UnionMap {
	var result []Map
	for _, m := range u.sorted {
		from, _ := m.Tuples()
		if starts, found := find(s.sorted, from.space()); found {
			result = append(result, m.IntersectDomain(starts))
		}
	}
	return u.with(result)
}

// IntersectRange returns the pairs of u that end in s.
func (u UnionMap) IntersectRange(s UnionSet) UnionMap {
	return u.Inverse().IntersectDomain(s).Inverse()
}

// Then returns the composition that applies u first and v second.
func (u UnionMap) Then(v UnionMap) UnionMap {
	byStart := map[string][]Map{}
	for _, n := range v.sorted {
		start, _ := n.Tuples()
		byStart[start.space()] = append(byStart[start.space()], n)
	}
	var result []Map
	for _, m := range u.sorted {
		_, middle := m.Tuples()
		result = append(result, mapSlice(byStart[middle.space()], m.Then)...)
	}
	return NewUnionMap(result...)
}
