package presburger

// A UnionSet holds points of any number of tuples, such as the instances of all the
// statements of a program. A parameter set in it counts as one more kind of tuple.
// It is immutable. The zero value is empty. Most of its methods are those of [Parts].
type UnionSet struct{ Parts[Set, UnionSet] }

// NewUnionSet returns the union of the sets.
func NewUnionSet(sets ...Set) UnionSet { return UnionSet{}.with(collect(sets)) }

func (u UnionSet) with(sorted []Set) UnionSet {
	u.sorted = sorted
	return u
}

func (s Set) intersectParams(params Set) Set { return s.Intersect(params) }

// Sets returns one set for each tuple that has points, in the order of their names.
func (u UnionSet) Sets() []Set { return u.nonEmpty() }

// Apply returns the images under m of the points of u.
func (u UnionSet) Apply(m UnionMap) UnionSet { return m.IntersectDomain(u).Range() }
