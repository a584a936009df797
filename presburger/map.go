package presburger

import (
	"fmt"
	"slices"
)

// A Map is a relation between the points of two tuples, such as
// [n] -> { S[i] -> A[j] : i <= j < n }. It is immutable. The zero value is not a map;
// make one with [NewMap] or [ParseMap].
//
// As with sets, points of tuples that do not match are never equal.
type Map struct {
	from, to string // the names of the tuples
	inputs   int
	pairs    Set // over the coordinates of both tuples, and named after both
}

// NewMap returns the map between the tuples that satisfy a condition on their
// coordinates, whose names must all differ.
func NewMap(from, to Tuple, condition Set) Map {
	both := Tuple{fmt.Sprintf("%q -> %q", from.space(), to.space()), slices.Concat(from.Dims, to.Dims)}
	return Map{from.Name, to.Name, len(from.Dims), NewSet(both, condition)}
}

// Tuples returns the tuples of the domain and of the range.
func (m Map) Tuples() (from, to Tuple) {
	dims := m.pairs.tuple.dims()
	return Tuple{m.from, slices.Clone(dims[:m.inputs])}, Tuple{m.to, slices.Clone(dims[m.inputs:])}
}

// Formula returns the parameter set in which the coordinates of m are parameters too.
func (m Map) Formula() Set { return m.pairs.Formula() }

// Params returns the sorted names of the parameters that some constraint uses.
func (m Map) Params() []string { return m.pairs.Params() }

// String returns m in isl's notation, as [ParseMap] reads it.
func (m Map) String() string { return braces(m.Params(), m.elements()) }

func (m Map) elements() []string {
	from, to := m.Tuples()
	return formatElements(m.pairs.normalized(), from, to)
}

func (m Map) space() string { return m.pairs.space() }

func (m Map) with(pairs Set) Map {
	m.pairs = pairs
	return m
}

// Intersect returns the pairs in both m and n.
func (m Map) Intersect(n Map) Map { return m.with(m.pairs.Intersect(n.pairs)) }

// Union returns the pairs in m or n. It panics if their tuples do not match;
// a [UnionMap] holds such pairs.
func (m Map) Union(n Map) Map { return m.with(m.pairs.Union(n.pairs)) }

// Subtract returns the pairs of m that are not in n.
func (m Map) Subtract(n Map) Map { return m.with(m.pairs.Subtract(n.pairs)) }

// IsEmpty reports whether m has no pair, for any value of the parameters.
func (m Map) IsEmpty() bool { return m.pairs.IsEmpty() }

// IsSubset reports whether every pair of m is in n.
func (m Map) IsSubset(n Map) bool { return m.pairs.IsSubset(n.pairs) }

// Equal reports whether m and n have the same pairs.
func (m Map) Equal(n Map) bool { return m.pairs.Equal(n.pairs) }

// Simplify is [Set.Simplify] for maps.
func (m Map) Simplify() Map { return m.with(m.pairs.Simplify()) }

// Coalesce is [Set.Coalesce] for maps.
func (m Map) Coalesce() Map { return m.with(m.pairs.Coalesce()) }

// Gist is [Set.Gist] for maps.
func (m Map) Gist(context Map) Map { return m.with(m.pairs.Gist(context.pairs)) }

// Sample returns values of the coordinates and parameters that make a pair of m,
// or false if m is empty.
func (m Map) Sample() (map[string]int64, bool) { return m.pairs.Sample() }

// LexMin maps each point to the lexicographically least of its images, if there is one.
func (m Map) LexMin() Map { return m.with(m.pairs.LexMinOver(m.pairs.tuple.Dims[m.inputs:]...)) }

// LexMax maps each point to the lexicographically greatest of its images, if there is one.
func (m Map) LexMax() Map { return m.with(m.pairs.LexMaxOver(m.pairs.tuple.Dims[m.inputs:]...)) }

// Inverse returns m with each pair reversed.
func (m Map) Inverse() Map {
	from, to := m.Tuples()
	return NewMap(to, from, m.pairs)
}

// Domain returns the points that have an image.
func (m Map) Domain() Set {
	from, to := m.Tuples()
	return NewSet(from, m.pairs.Eliminate(to.Dims...))
}

// Range returns the points that are an image.
func (m Map) Range() Set { return m.Inverse().Domain() }

// IntersectDomain returns the pairs of m that start in s.
func (m Map) IntersectDomain(s Set) Map {
	m = m.avoiding(s.Params())
	from, _ := m.Tuples()
	if s.tuple != nil && s.space() != from.space() {
		return m.with(m.pairs.with(nil))
	}
	return m.with(m.pairs.with(m.Formula().Intersect(s.withDims(from.Dims).Formula()).disjuncts))
}

// IntersectRange returns the pairs of m that end in s.
func (m Map) IntersectRange(s Set) Map { return m.Inverse().IntersectDomain(s).Inverse() }

func (m Map) avoiding(names []string) Map { return m.with(m.pairs.avoiding(names)) }

// Apply returns the images under m of the points of s.
func (s Set) Apply(m Map) Set { return m.IntersectDomain(s).Range() }

// Then returns the composition that applies m first and n second.
func (m Map) Then(n Map) Map {
	_, wanted := n.Tuples()
	m = m.avoiding(n.Params())
	n = n.avoiding(append(m.Params(), m.pairs.tuple.Dims...))
	from, middle := m.Tuples()
	start, to := n.Tuples()
	if middle.space() != start.space() {
		return NewMap(from, to, Set{})
	}
	second := n.pairs.withDims(slices.Concat(middle.Dims, to.Dims))
	both := NewMap(from, to, m.Formula().Intersect(second.Formula()).Eliminate(middle.Dims...))
	// With the middle gone, the images may have their own names back.
	return both.with(both.pairs.withDims(distinctNames(slices.Concat(from.Dims, wanted.Dims), both.Params())))
}

// Deltas returns the differences between each image and its source, such as the
// distances of a dependence. It is empty unless the two tuples match.
func (m Map) Deltas() Set {
	from, to := m.Tuples()
	if !m.isEndomorphism() {
		return NewSet(from, Set{})
	}
	// The names of the domain come to stand for the differences.
	sources := make(map[string]Expr)
	for i, name := range from.Dims {
		sources[name] = Var(to.Dims[i]).Sub(Var(name))
	}
	return NewSet(from, m.pairs.Substitute(sources).Eliminate(to.Dims...))
}

func (m Map) isEndomorphism() bool { return m.from == m.to && 2*m.inputs == len(m.pairs.tuple.Dims) }

// Image returns the coordinates of the image as expressions in those of the source, if m is
// written as such a function and has no other constraint, like { S[i, j] -> [j, i + j] }.
func (m Map) Image() ([]Expr, bool) {
	_, to := m.Tuples()
	if len(m.pairs.disjuncts) != 1 {
		return nil, false
	}
	c, values := m.pairs.disjuncts[0], map[string]Expr{}
	var image []Expr
	for i, name := range to.Dims {
		for _, k := range c {
			if value, ok := k.solveFor(name); ok && !value.Uses(to.Dims[i:]...) {
				values[name] = value
			}
		}
		if _, found := values[name]; !found {
			return nil, false
		}
		c, image = c.substitute(values), append(image, values[name])
	}
	rest := Where(c...).normalized()
	return image, len(rest) == 1 && len(rest[0]) == 0
}
