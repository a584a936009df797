package explanation

import (
	"slices"

	"polyloop/internal/schedule"
	"polyloop/presburger"
)

func scheduleOf(tree *schedule.Tree) *Schedule {
	s := &Schedule{Outline: outline(tree)}
	for i, time := range times(tree.Leaves) {
		leaf := tree.Leaves[i]
		s.Statements = append(s.Statements, Placement{leaf.Name, function(tuple(leaf.Statement), "", time), mapped(leaf.Path, levelOf)})
	}
	return s
}

func levelOf(level schedule.Level) Level {
	return Level{level.Loop.Name, iteration(level.At), markOf(level.Loop)}
}

func markOf(loop *schedule.Loop) string {
	return [...]string{schedule.Parallel: "parallel", schedule.Unrolled: "unrolled", schedule.Vector: "vector"}[loop.Mark]
}

// times returns for each leaf the vector whose lexicographic order is that of the tree. Before
// each loop's iteration comes its place in the body around it, unless no leaf needs that.
func times(leaves []*schedule.Leaf) [][]presburger.Expr {
	times := make([][]presburger.Expr, len(leaves))
	deepest := slices.Max(mapped(leaves, func(leaf *schedule.Leaf) int { return len(leaf.Path) }))
	for depth := 0; depth <= deepest; depth++ {
		places := make([]int64, len(leaves))
		for i := 1; i < len(leaves); i++ {
			if shared := schedule.Shared(leaves[i-1], leaves[i]); shared == depth {
				places[i] = places[i-1] + 1
			} else if shared > depth {
				places[i] = places[i-1]
			}
		}
		for i, leaf := range leaves {
			if slices.Max(places) > 0 {
				times[i] = append(times[i], presburger.Const(places[i]))
			}
			if depth < len(leaf.Path) {
				times[i] = append(times[i], leaf.Path[depth].At)
			} else if depth < deepest {
				times[i] = append(times[i], presburger.Expr{})
			}
		}
	}
	return times
}
