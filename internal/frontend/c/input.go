package c

import (
	"fmt"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// An outsider is a variable of the kernel that a path denotes.
type outsider struct {
	*loops.Var
	path path
}

// An origin says what an input stands for, so that a stub can supply it. At most one part is set.
type origin struct {
	path     *path
	macro    bool      // a constant one
	nullTest bool      // whether a pointer is not null
	distance [2]string // in elements, from the second of two pointers to the first
}

// input returns the variable that source denotes, which create makes the first time.
func (t *translator) input(source string, create func() *loops.Var) *loops.Var {
	if t.inputs[source] == nil {
		if len(t.inputs) == maxInputs {
			refuse(t.where, "split it into several regions", "the region uses more than %d variables", maxInputs)
		}
		t.inputs[source] = create()
		t.inputs[source].Source = source
	}
	return t.inputs[source]
}

// scalar translates a variable or field of arithmetic type.
func (t *translator) scalar(at cc.Node, p path) *loops.Expr {
	typ := t.scalarType(at, p.typ)
	return loops.Ref(t.input(p.text, func() *loops.Var {
		t.pinType(p.text, p.typ)
		v := &loops.Var{Name: asciiName(p.text), Type: typ, Pos: t.pos(at)}
		t.outside = append(t.outside, outsider{v, p})
		return v
	}))
}

// array translates a variable or field of array or pointer type.
func (t *translator) array(e cc.ExpressionNode, p path) pointer {
	t.checkNotHolder(e)
	element := elementOf(p.typ)
	if element == nil {
		t.unsupported(e)
	}
	var rows []*cc.ArrayType
	for ; element.Kind() == cc.Array; element = elementOf(element) {
		rows = append(rows, element.(*cc.ArrayType))
	}
	if element.Kind() == cc.Ptr {
		return t.rowTable(e, p)
	}
	start := startOf(t.input(p.text, func() *loops.Var {
		t.notePointer(e, p)
		v := &loops.Var{Name: asciiName(p.text), Rank: 1 + len(rows), Pos: t.pos(e)}
		if declared, ok := p.typ.Undecay().(*cc.ArrayType); ok {
			v.Hint = max(0, declared.Len())
		}
		text := p.text + "[0]"
		for _, row := range rows {
			v.Extents, text = append(v.Extents, t.extent(v, text, row)), text+"[0]"
		}
		if element.Kind() != cc.Struct {
			v.Type = t.scalarType(e, element)
			t.pinType(text, element)
		}
		t.outside = append(t.outside, outsider{v, p})
		return v
	}))
	if element.Kind() == cc.Struct {
		start.record = element
	}
	return start
}

// extent returns the length of row, the text of a row of array, as the compiler will work it out.
func (t *translator) extent(array *loops.Var, row string, typ *cc.ArrayType) *loops.Var {
	t.pin("POLYLOOP_IS(%s, __typeof__(%s[0])[])", row, row)
	source := fmt.Sprintf("sizeof %s / sizeof %s[0]", row, row)
	if inner, ok := typ.Elem().(*cc.ArrayType); ok && inner.IsVLA() { // and perhaps empty
		source = fmt.Sprintf("(sizeof %s[0] ? %s : 1)", row, source)
	}
	return newExtent(array, source, typ)
}

// newExtent returns the next of the Extents of array.
func newExtent(array *loops.Var, source string, row *cc.ArrayType) *loops.Var {
	return &loops.Var{Name: fmt.Sprintf("%s_dim%d", array.Name, len(array.Extents)+1), Type: loops.Index,
		Source: source, Hint: max(0, row.Len()), Pos: array.Pos}
}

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
