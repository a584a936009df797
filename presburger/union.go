package presburger

import (
	"slices"
	"strings"
)

// A part is a Set or a Map, as one of the parts of a union.
type part[T any] interface {
	Union(T) T
	Intersect(T) T
	Subtract(T) T
	Gist(T) T
	IsSubset(T) bool
	IsEmpty() bool
	Params() []string
	space() string
	elements() []string
	avoiding(names []string) T
}

// parts has at most one set or map for each space, sorted by space.
type parts[T part[T]] []T

func collect[T part[T]](items []T) parts[T] {
	var result parts[T]
	for _, item := range items {
		if i, found := result.search(item.space()); found {
			result[i] = result[i].Union(item)
		} else {
			result = slices.Insert(result, i, item)
		}
	}
	return result
}

func (ps parts[T]) search(space string) (int, bool) {
	return slices.BinarySearchFunc(ps, space, func(p T, space string) int { return strings.Compare(p.space(), space) })
}

func (ps parts[T]) nonEmpty() parts[T] { return slices.DeleteFunc(slices.Clone(ps), T.IsEmpty) }

// combine applies f to each part and its match among others. Parts without a match stay.
func (ps parts[T]) combine(others parts[T], f func(T, T) T) parts[T] {
	return mapSlice(ps, func(p T) T {
		if i, found := others.search(p.space()); found {
			return f(p, others[i])
		}
		return p
	})
}

func (ps parts[T]) intersect(others parts[T]) parts[T] {
	return slices.DeleteFunc(ps.combine(others, T.Intersect), func(p T) bool {
		_, found := others.search(p.space())
		return !found
	})
}

func (ps parts[T]) isSubset(others parts[T]) bool {
	return !slices.ContainsFunc(ps, func(p T) bool {
		if i, found := others.search(p.space()); found {
			return !p.IsSubset(others[i])
		}
		return !p.IsEmpty()
	})
}

func (ps parts[T]) String() string {
	ps = ps.nonEmpty()
	params := slices.Concat(mapSlice(ps, T.Params)...)
	slices.Sort(params)
	params = slices.Compact(params)
	return braces(params, slices.Concat(mapSlice(ps, func(p T) []string { return p.avoiding(params).elements() })...))
}

func mapSlice[T, U any](items []T, f func(T) U) []U {
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
