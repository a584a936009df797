package explanation

import (
	"fmt"
	"slices"
	"strings"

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

// outline writes a tree as nested loops without bounds.
func outline(tree *schedule.Tree) []string { return outlineOf(tree.Root()) }

func outlineOf(body schedule.Nest) []string {
	var lines []string
	indent := strings.Repeat("  ", body.Depth)
	for _, nest := range body.Children() {
		if nest.Loop() == nil {
			lines = append(lines, indent+leafLine(nest.Leaves[0]))
		} else {
			lines = append(append(lines, indent+loopLine(nest)), outlineOf(nest.Body())...)
		}
	}
	return lines
}

func leafLine(leaf *schedule.Leaf) string {
	switch {
	case leaf.Role == schedule.Pack:
		_, value, _ := strings.Cut(assignment(leaf.Statement), " = ")
		return leaf.Name + ": store " + value
	case leaf.Role == schedule.CopyOut:
		return leaf.Name + ": copy back " + spelled(leaf.Write)
	case leaf.Name != leaf.Source.Name:
		return leaf.Name + " where " + leaf.Domain.Gist(leaf.Source.Domain).Condition()
	}
	return leaf.Name
}

// loopLine writes a loop with its iteration, for each group of statements that agree on it.
func loopLine(nest schedule.Nest) string {
	loop, row := nest.Loop(), mapped(nest.Row(nest.Depth), iteration)
	line := strings.TrimSpace(markOf(loop) + " for " + loop.Name)
	values := including(nil, row...)
	if len(values) > 1 {
		values = mapped(values, func(value string) string {
			var names []string
			for i, leaf := range nest.Leaves {
				if row[i] == value {
					names = append(names, leaf.Name)
				}
			}
			return fmt.Sprintf("%s in %s", value, some(names))
		})
	}
	switch values[0] {
	case loop.Name:
		return line
	case "-" + loop.Name:
		return line + " downwards"
	}
	return line + " = " + strings.Join(values, "; ")
}

// iteration writes an expression, with j mod 8 for the place in a block, j - 8*floor(j/8).
func iteration(e presburger.Expr) string {
	for _, t := range e.Terms() {
		if t.Div != nil && e.Equal(t.Div.Numerator.Mod(t.Div.Denominator)) {
			return fmt.Sprintf("%s mod %d", factor(t.Div.Numerator), t.Div.Denominator)
		}
	}
	return e.String()
}
