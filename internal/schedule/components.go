package schedule

import "slices"

// Components divides items into groups that can run one after the other: the strongly connected
// components of a graph, sources first and otherwise in the given order. An edge from one index to
// another says that the second item must not run wholly before the first.
func Components[T any](items []T, hasEdge func(from, to int) bool) [][]T {
	reaches := closure(len(items), hasEdge)
	left := make([]int, len(items))
	for i := range left {
		left[i] = i
	}
	var components [][]T
	for len(left) > 0 {
		source := left[slices.IndexFunc(left, func(i int) bool {
			return !slices.ContainsFunc(left, func(j int) bool { return reaches[j][i] && !reaches[i][j] })
		})]
		var component []T
		for _, i := range left {
			if reaches[i][source] {
				component = append(component, items[i])
			}
		}
		components, left = append(components, component), slices.DeleteFunc(left, func(i int) bool { return reaches[i][source] })
	}
	return components
}

// closure returns which of n nodes have a path to which, by Warshall's algorithm.
func closure(n int, hasEdge func(from, to int) bool) [][]bool {
	reaches := make([][]bool, n)
	for from := range reaches {
		reaches[from] = make([]bool, n)
		for to := range n {
			reaches[from][to] = from == to || hasEdge(from, to)
		}
	}
	for via, onwards := range reaches {
		for _, row := range reaches {
			for to := 0; row[via] && to < n; to++ {
				row[to] = row[to] || onwards[to]
			}
		}
	}
	return reaches
}
