package golang

import (
	"go/ast"
	"go/types"

	"polyloop/internal/loops"
)

// The length of g[i] is no affine function of i. A region copes with that in the first of three ways that fits:
//
//   - If it takes only fixed rows of g, each is a slice of its own (see fixedElement).
//   - If it only checks indices against the lengths, they may differ. The model then speaks of
//     the longest row, and the guard repeats the checks for each row.
//   - If it computes with a length, as "for j := range g[i]" does, the twin tests that all rows are even.

// isGrid reports whether typ is a slice or an array of slices of numbers.
func (t *translator) isGrid(typ types.Type) bool {
	row, ok := t.shape(t.elementOf(typ)).(*types.Slice)
	return ok && t.madeOf(row.Elem()) != 0
}

// row returns a row of a window into a slice of slices.
func (t *translator) row(w window, typ types.Type, i *loops.Expr) window {
	if t.storedAs(t.elementOf(t.elementOf(typ))) == 0 {
		t.measured[w.array.Source] = true // a kernel sees the numbers in a row of structs, and could not tell where it ends
	}
	row, rows := stored{w.array, plus(w.offset, i), index(0)}, t.inputs[w.array.Source].object
	if t.even[w.array.Source] || row.row.Same(index(0)) {
		return window{stored: row, length: t.size(rows.element("0"))}
	}
	longest := loops.Var{Name: "longest_" + w.array.Name, Type: loops.Index, Source: t.helper("Longest", w.array.Source)}
	v := t.input(longest, longestRow, rows)
	return window{stored: row, length: loops.Ref(v), longest: v}
}

// lengthOf returns the length of a window, for use as a value.
func (t *translator) lengthOf(at ast.Node, w window) *loops.Expr {
	if w.longest != nil {
		if t.even != nil { // it is too late for that fact
			panic(t.refuse(at, "take it before the loops", "the length of a row of %s is not known", w.array.Source))
		}
		t.measured[w.array.Source] = true
	}
	return w.length
}

// requireWithin is require for a list that ends near the length of a window.
func (t *translator) requireWithin(at ast.Node, danger string, w window, ascending ...*loops.Expr) {
	if r := t.require(at, danger, ascending...); r != nil && w.longest != nil {
		r.Row = &loops.Expr{Op: loops.RowLength, Type: loops.Index, Var: w.array, Args: []*loops.Expr{w.row}}
		r.Longest = w.longest
	}
}
