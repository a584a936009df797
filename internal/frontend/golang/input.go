package golang

import (
	"go/ast"
	"go/types"

	"polyloop/internal/loops"
)

// An input is a variable that a region takes from the code around it. Its Source is Go for the
// twin to pass; its form and its object say what that text means.
type input struct {
	*loops.Var
	form   form
	object outside
}

// A form is what an input tells of its object.
type form uint8

const (
	content    form = iota // a number, or the elements of an array, a slice or a string
	length                 // of a slice or a string
	longestRow             // the greatest length of a row of a slice of slices
	isNil
	isNotNil
	literal // a constant, which has no object
)

// input returns the variable with the Source of v, which is v if there is none yet.
func (t *translator) input(v loops.Var, of form, object outside) *loops.Var {
	if t.inputs[v.Source].Var == nil {
		if v.Name == "" {
			v.Name = asciiName(v.Source)
		}
		t.inputs[v.Source] = input{&v, of, object}
	}
	return t.inputs[v.Source].Var
}

// settle makes an input of something outside that is a number.
func (t *translator) settle(at ast.Node, o outside, typ types.Type) place {
	stored := t.storedAs(typ)
	if stored == 0 {
		return o
	}
	v := loops.Var{Name: asciiName(o.text), Type: stored, Source: o.text, Shared: o.shared, Pos: t.pos(at.Pos())}
	switch {
	case !t.isBool(typ) && t.inputs[v.Source].Var == nil:
		v.LiveOut = t.outlives(o)
	case t.isBool(typ) && (o.shared || t.written == nil || t.written[o.text]):
		v.LiveOut = true // so that it goes by address, as a byte
	case t.isBool(typ):
		v.Source = t.helper("Bit", o.text)
	}
	return number{t.located(at, loops.Ref(t.input(v, content, o)))}
}

// outlives reports whether anything may read what the region leaves in o.
func (t *translator) outlives(o outside) bool {
	return o.shared || t.isLiveAfter(o.root, t.start, t.end)
}

// helper spells a call of one of the functions that File.Prefix lists.
func (u *unit) helper(name, argument string) string { return u.prefix + name + "(" + argument + ")" }

// array makes an input of the elements of an array, a slice or a string.
func (t *translator) array(at ast.Node, o outside, typ types.Type) *loops.Var {
	element := t.elementOf(typ)
	v := loops.Var{Name: asciiName(o.text), Type: t.madeOf(element), Rank: 1, Source: t.sliceOf(o, typ), LiveOut: true, Pos: t.pos(at.Pos())}
	if t.isGrid(typ) {
		table := v
		table.Name, table.Type = v.Name+"_rows", loops.Uint64
		v.Type, v.Rank, v.Rows = t.madeOf(t.elementOf(element)), 2, &table
		addOnce(&t.region.Pins, "len("+v.Source+") > 0")
		if t.even[v.Source] {
			addOnce(&t.region.Grids, v.Source)
		}
	}
	if v.Type == 0 {
		panic(t.unsupported(at, typ))
	}
	return t.input(v, content, o)
}

// sliceOf spells an array, a slice or a string as a slice.
func (t *translator) sliceOf(o outside, typ types.Type) string {
	if _, isArray := t.shape(typ).(*types.Array); isArray {
		return o.text + "[:]"
	}
	if t.isString(typ) {
		return t.helper("Text", o.text)
	}
	return o.text
}

// size makes an input of the length of a slice or a string.
func (t *translator) size(o outside) *loops.Expr {
	return loops.Ref(t.input(loops.Var{Type: loops.Index, Source: "len(" + o.text + ")"}, length, o))
}
