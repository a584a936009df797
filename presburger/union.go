package presburger

import (
	"maps"
	"slices"
	"strings"
)

// A part is a Set or a Map, as one of the parts of a union.
type part[T any] interface {
	Union(T) T
	Intersect(T) T
	Subtract(T) T
	Gist(T) T
	Simplify() T
	Coalesce() T
	LexMin() T
	LexMax() T
	IsSubset(T) bool
	IsEmpty() bool
	Params() []string
	intersectParams(Set) T
	space() string
	elements() []string
	avoiding(names []string) T
}

// A union is a UnionSet or a UnionMap.
type union[T, U any] interface {
	list() []T
	with([]T) U
}

// Parts has the methods that are common to [UnionSet] and [UnionMap], which embed it.
// For the first, T is Set and U is UnionSet; for the second, Map and UnionMap.
type Parts[T part[T], U union[T, U]] struct {
	sorted []T // by space, with at most one for each
}

func (ps Parts[T, U]) list() []T { return ps.sorted }

// of returns the union that has the given sorted parts.
func (Parts[T, U]) of(sorted []T) U {
	var u U
	return u.with(sorted)
}

// collect unites the items of each space, and sorts the results.
func collect[T part[T]](items []T) []T {
	bySpace := map[string]T{}
	for _, item := range items {
		space := item.space()
		if earlier, found := bySpace[space]; found {
			item = earlier.Union(item)
		}
		bySpace[space] = item
	}
	return mapSlice(slices.Sorted(maps.Keys(bySpace)), func(space string) T { return bySpace[space] })
}

// find returns the one of some sorted parts that is in a space.
func find[T part[T]](sorted []T, space string) (match T, found bool) {
	i, found := slices.BinarySearchFunc(sorted, space, func(p T, space string) int { return strings.Compare(p.space(), space) })
	if found {
		match = sorted[i]
	}
	return match, found
}

func (ps Parts[T, U]) nonEmpty() []T { return slices.DeleteFunc(slices.Clone(ps.sorted), T.IsEmpty) }

func (ps Parts[T, U]) each(f func(T) T) U { return ps.of(mapSlice(ps.sorted, f)) }

// combine applies f to each part and its match in v. Parts without a match stay.
func (ps Parts[T, U]) combine(v U, f func(T, T) T) U {
	return ps.each(func(p T) T {
		if match, found := find(v.list(), p.space()); found {
			return f(p, match)
		}
		return p
	})
}

// Union returns the points in either union.
func (ps Parts[T, U]) Union(v U) U { return ps.of(collect(slices.Concat(ps.sorted, v.list()))) }

// Intersect returns the points that are in v too.
func (ps Parts[T, U]) Intersect(v U) U {
	var both []T
	for _, p := range ps.sorted {
		if match, found := find(v.list(), p.space()); found {
			both = append(both, p.Intersect(match))
		}
	}
	return ps.of(both)
}

// IntersectParams keeps the values of the parameters that are in a parameter set.
func (ps Parts[T, U]) IntersectParams(params Set) U {
	return ps.each(func(p T) T { return p.intersectParams(params) })
}

// Subtract returns the points that are not in v.
func (ps Parts[T, U]) Subtract(v U) U { return ps.combine(v, T.Subtract) }

// IsEmpty reports whether there is no point, for any value of the parameters.
func (ps Parts[T, U]) IsEmpty() bool { return ps.IsSubset(ps.of(nil)) }

// IsSubset reports whether every point is in v.
func (ps Parts[T, U]) IsSubset(v U) bool {
	return !slices.ContainsFunc(ps.sorted, func(p T) bool {
		if match, found := find(v.list(), p.space()); found {
			return !p.IsSubset(match)
		}
		return !p.IsEmpty()
	})
}

// Equal reports whether v has the same points.
func (ps Parts[T, U]) Equal(v U) bool {
	return ps.IsSubset(v) && Parts[T, U]{v.list()}.IsSubset(ps.of(ps.sorted))
}

// Simplify applies [Set.Simplify] or [Map.Simplify] to each part.
func (ps Parts[T, U]) Simplify() U { return ps.each(T.Simplify) }

// Coalesce applies [Set.Coalesce] or [Map.Coalesce] to each part.
func (ps Parts[T, U]) Coalesce() U { return ps.each(T.Coalesce) }

// Gist applies [Set.Gist] or [Map.Gist] to each part whose tuples the context has.
func (ps Parts[T, U]) Gist(context U) U { return ps.combine(context, T.Gist) }

// LexMin applies [Set.LexMin] or [Map.LexMin] to each part.
func (ps Parts[T, U]) LexMin() U { return ps.each(T.LexMin) }

// LexMax applies [Set.LexMax] or [Map.LexMax] to each part.
func (ps Parts[T, U]) LexMax() U { return ps.each(T.LexMax) }

// String returns the union in isl's notation, as [ParseUnionSet] or [ParseUnionMap] reads it.
func (ps Parts[T, U]) String() string {
	parts := ps.nonEmpty()
	params := slices.Concat(mapSlice(parts, T.Params)...)
	slices.Sort(params)
	params = slices.Compact(params)
	return braces(params, slices.Concat(mapSlice(parts, func(p T) []string { return p.avoiding(params).elements() })...))
}

func mapSlice[T, U any](items []T, f func(T) U) []U {
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
