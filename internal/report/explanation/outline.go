package explanation

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// outline writes a tree as nested loops without bounds.
func outline(tree *schedule.Tree) []string {
	return outlineOf(tree.Root(), func(*schedule.Leaf) bool { return true })
}

// outlineOf writes the nests of a body that have a leaf to show, and dots for the others.
func outlineOf(body schedule.Nest, shown func(*schedule.Leaf) bool) []string {
	var lines []string
	indent := strings.Repeat("  ", body.Depth)
	for _, nest := range body.Children() {
		switch {
		case !slices.ContainsFunc(nest.Leaves, shown):
			if len(lines) == 0 || lines[len(lines)-1] != indent+"..." {
				lines = append(lines, indent+"...")
			}
		case nest.Loop() == nil:
			lines = append(lines, indent+leafLine(nest.Leaves[0]))
		default:
			lines = append(append(lines, indent+loopLine(nest)), outlineOf(nest.Body(), shown)...)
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
