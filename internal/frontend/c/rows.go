package c

import (
	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

const rowsHint = "use one block of memory, as a[i*n + j] or through double (*a)[n]"

// rowTable translates a variable or field that is, or points to, an array of pointers.
func (t *translator) rowTable(e cc.ExpressionNode, p path) pointer {
	row := elementOf(p.typ)
	if row.Kind() != cc.Ptr || basicName(elementOf(row)) == "" {
		refuse(t.pos(e), rowsHint, "%s is an array of pointers, but not a list of rows of numbers", p.text)
	}
	return startOf(t.input(p.text, func() *loops.Var {
		t.notePointer(e, p)
		name := asciiName(p.text)
		v := &loops.Var{Name: name, Type: t.scalarType(e, elementOf(row)), Rank: 2, Pos: t.pos(e),
			Rows: &loops.Var{Name: name + "_rows", Source: p.text, Type: loops.Uint64, Rank: 1, Pos: t.pos(e), LiveOut: true}}
		t.pinType(p.text+"[0][0]", elementOf(row))
		t.pin("POLYLOOP_IS(%[1]s[0], __typeof__(%[1]s[0][0]) *)", p.text)
		t.outside = append(t.outside, outsider{v, p})
		return v
	}))
}
