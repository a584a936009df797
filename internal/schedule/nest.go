package schedule

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/presburger"
)

// A Nest is a run of leaves that share their first Depth loops, seen from inside one
// iteration of those loops.
type Nest struct {
	Leaves []*Leaf
	Depth  int
}

// Loop returns the loop that encloses the whole nest, or nil if there is none.
func (n Nest) Loop() *Loop {
	if n.Perfect() == 0 {
		return nil
	}
	return n.Leaves[0].Path[n.Depth].Loop
}

// Perfect returns the number of loops in the nest that enclose all of its leaves.
func (n Nest) Perfect() int { return Shared(n.Leaves[0], n.Leaves[len(n.Leaves)-1]) - n.Depth }

// Body returns the inside of the nest's loop.
func (n Nest) Body() Nest { return Nest{n.Leaves, n.Depth + 1} }

// Children returns the loops and lone leaves that make up the nest, in order.
func (n Nest) Children() []Nest {
	var children []Nest
	for rest := n.Leaves; len(rest) > 0; {
		end := 1
		for end < len(rest) && Shared(rest[0], rest[end]) > n.Depth {
			end++
		}
		children, rest = append(children, Nest{rest[:end:end], n.Depth}), rest[end:]
	}
	return children
}

// Row returns each leaf's iteration of the loop at the given depth.
func (n Nest) Row(depth int) Row {
	row := make(Row, len(n.Leaves))
	for i, leaf := range n.Leaves {
		row[i] = leaf.Path[depth].At
	}
	return row
}

// Range returns the least value that a row ever takes and the length of its range, if
// these are constants.
func (n Nest) Range(row Row) (first, length int64, fixed bool) {
	var values presburger.Set
	value := presburger.Var("#value")
	for i, leaf := range n.Leaves {
		values = values.Union(leaf.Domain.And(presburger.EQ(value, row[i])))
	}
	first, hasFirst := values.Min(value)
	last, hasLast := values.Max(value)
	return first, presburger.Const(last).Plus(-first).Plus(1).Constant(), hasFirst && hasLast
}

// Insert puts a new loop around all leaves at the given depth.
func (n Nest) Insert(depth int, loop *Loop, row Row) {
	for i, leaf := range n.Leaves {
		leaf.Path = slices.Insert(leaf.Path, depth, Level{loop, row[i]})
	}
}

// UnusedName returns a name like the given one that no loop around or in the nest has.
func (n Nest) UnusedName(name string) string {
	return Unused(name, func(candidate string) bool {
		return slices.ContainsFunc(n.Leaves, func(leaf *Leaf) bool { return leaf.Depth(candidate) >= 0 })
	})
}

// Detach gives the nest loops of its own, in place of those it shares with other leaves.
func (n Nest) Detach() {
	copies := map[*Loop]*Loop{}
	for _, leaf := range n.Leaves {
		leaf.Path = slices.Clone(leaf.Path)
		for depth := n.Depth; depth < len(leaf.Path); depth++ {
			loop := leaf.Path[depth].Loop
			if copies[loop] == nil {
				copies[loop] = new(*loop)
			}
			leaf.Path[depth].Loop = copies[loop]
		}
	}
}

// Prune removes the serial loops that order nothing, because the loops around them
// already fix their iteration.
func (n Nest) Prune() {
	for _, child := range n.Children() {
		switch loop := child.Loop(); {
		case loop == nil:
		case loop.Mark == Serial && child.Fixes(child.Row(n.Depth)):
			for _, leaf := range child.Leaves {
				leaf.Path = slices.Delete(leaf.Path, n.Depth, n.Depth+1)
			}
			child.Prune()
		default:
			child.Body().Prune()
		}
	}
}

// Fixes reports whether the row has one value throughout an iteration of the loops around
// the nest, because it is a linear combination of their rows, the parameters and a constant.
func (n Nest) Fixes(row Row) bool {
	var fixed basis
	fixed.add(slices.Repeat(Row{presburger.Const(1)}, len(row)))
	for _, at := range row {
		for _, name := range at.Vars() {
			if n.isParam(name) {
				fixed.add(slices.Repeat(Row{presburger.Var(name)}, len(row)))
			}
		}
	}
	for depth := range n.Depth {
		fixed.add(n.Row(depth))
	}
	return !fixed.add(row)
}

func (n Nest) isParam(name string) bool {
	return !slices.ContainsFunc(n.Leaves, func(leaf *Leaf) bool { return slices.Contains(leaf.Counters(), name) })
}

// String returns the nest as an indented outline.
func (n Nest) String() string {
	var text strings.Builder
	n.outline(&text, "")
	return text.String()
}

func (n Nest) outline(text *strings.Builder, indent string) {
	for _, child := range n.Children() {
		loop := child.Loop()
		if loop == nil {
			fmt.Fprintf(text, "%s%s\n", indent, child.Leaves[0].Name)
			continue
		}
		var positions []string
		for i, at := range child.Row(n.Depth) {
			positions = append(positions, fmt.Sprintf("%s at %v", child.Leaves[i].Name, at))
		}
		mark := [...]string{Parallel: " parallel", Unrolled: " unrolled", Vector: " vector"}[loop.Mark]
		fmt.Fprintf(text, "%s%s%s: %s\n", indent, loop.Name, mark, strings.Join(positions, ", "))
		child.Body().outline(text, indent+"  ")
	}
}
