package c

import (
	"fmt"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// An object is a variable, an element or a field, of any type. It is named, stored or held.
type object interface{ Type() cc.Type }

// A named object comes from outside the region. If pointee is set, it is the struct that its path points to.
type named struct {
	path
	pointee bool
}

// A stored object is an element of an array, or a field of one.
type stored struct {
	typ     cc.Type
	element pointer
	members string // that lead from the element to the object, as in .pos.x
	offset  int64  // in bytes
}

// A held object has no address: it is declared in the region, or is the value of an expression.
// A struct falls apart into its numbers, so that struct { float re, im; } z is z_re and z_im.
type held struct {
	typ     cc.Type
	numbers map[int64]*loops.Expr // by their offsets in the outermost struct
	offset  int64
}

func (o stored) Type() cc.Type { return o.typ }
func (o held) Type() cc.Type   { return o.typ }

func (o named) Type() cc.Type {
	if o.pointee {
		return elementOf(o.typ)
	}
	return o.typ
}

func (t *translator) object(e cc.ExpressionNode) object {
	e = unparen(e)
	if d := declaratorOf(e); t.objects[d] != nil {
		return t.objects[d]
	} else if d != nil {
		return named{path: t.variable(e, d)}
	}
	if pointer := operandOf(cc.UnaryExpressionDeref, e); pointer != nil {
		return t.pointee(pointer)
	}
	if variable := operandOf(cc.UnaryExpressionAddrof, e); variable != nil {
		refuse(t.pos(e), "use the variable itself", "the region takes the address of %s", excerpt(variable))
	}
	if n, ok := e.(*cc.PostfixExpression); ok {
		switch n.Case {
		case cc.PostfixExpressionSelect:
			return t.member(n, t.object(n.PostfixExpression), n.Field())
		case cc.PostfixExpressionPSelect:
			return t.member(n, t.pointee(n.PostfixExpression), n.Field())
		case cc.PostfixExpressionIndex:
			return stored{typ: n.Type(), element: t.sum(loops.Add, n.PostfixExpression, n.ExpressionList)}
		}
	}
	return t.structValue(e)
}

// pointee translates *e.
func (t *translator) pointee(e cc.ExpressionNode) object {
	if o := t.pointees[declaratorOf(e)]; o != nil {
		return o
	}
	if variable := operandOf(cc.UnaryExpressionAddrof, e); variable != nil {
		return t.object(variable)
	}
	typ := elementOf(e.Type())
	if typ == nil {
		t.unsupported(e)
	}
	if isRecord(typ) && (t.isSteadyPath(e) || isSelection(e)) {
		return named{t.path(e), true}
	}
	return stored{typ: typ, element: t.pointer(e)}
}

func (t *translator) member(at cc.Node, owner object, f *cc.Field) object {
	name := t.plain(at, f.Name())
	switch o := owner.(type) {
	case named:
		return t.namedMember(at, o, f)
	case stored:
		if o.element.record == nil || !o.element.pointsToElement() {
			t.unsupported(at)
		}
		inner := stored{f.Type(), o.element, o.members + "." + name, o.offset + f.Offset()}
		t.checkField(at, firstElement(o.element.array)+inner.members, o.typ, f)
		return inner
	}
	o := owner.(held)
	return held{f.Type(), o.numbers, o.offset + f.Offset()}
}

// number returns the value of an object of arithmetic type. Unless it is a mere value, that is a Load.
func (t *translator) number(at cc.Node, o object) *loops.Expr {
	if o, ok := o.(stored); ok {
		p := t.addressOf(at, o)
		if !p.pointsToElement() {
			refuse(t.pos(at), "use pointers and arrays only to reach their elements", "the row %s is used as a value", excerpt(at))
		}
		t.scalarType(at, o.typ)
		return loops.Ref(p.array, p.subscripts...)
	}
	t.scalarType(at, o.Type())
	if o, ok := o.(held); ok {
		return o.numbers[o.offset].With(o.numbers[o.offset].Args...) // each use has its own position
	}
	return t.scalar(at, o.(named).path)
}

// addressOf returns the address of an object or, if that is an array in a struct, of its first element.
//
// An array of structs is read as an array of the type of the fields that the region uses.
// For struct { float x, y; int id; } p[], p[i].y is element 3*i + 1 of an array of float.
func (t *translator) addressOf(at cc.Node, o stored) pointer {
	p, typ, suffix := o.element, o.typ, ""
	if o.members == "" {
		return p
	}
	if typ.Kind() == cc.Array {
		typ, suffix = elementOf(typ), "[]"
	}
	if basicName(typ) == "" || o.offset%typ.Size() != 0 || p.record.Size()%typ.Size() != 0 {
		refuse(t.pos(at), "copy it to a local variable before the region", "%s is in an array of structs, but is not a number or a row of numbers", excerpt(at))
	}
	t.pinField(firstElement(p.array), p.record, o.members, basicName(typ)+suffix, o.offset)
	fields := p.record.Size() / typ.Size()
	t.setFieldType(at, p.array, t.scalarType(at, typ), fields)

	last := len(p.subscripts) - 1
	start := loops.Apply(loops.Mul, convert(p.subscripts[last], loops.Index), loops.Int(loops.Index, fields))
	first := pointer{array: p.array, subscripts: append(p.subscripts[:last:last], start)}
	return first.moved(loops.Add, loops.Int(loops.Index, o.offset/typ.Size()))
}

// pinField pins the type and place of a field, and the size of its struct, which the text record denotes.
func (t *translator) pinField(record string, typ cc.Type, members, fieldType string, offset int64) {
	t.pin("POLYLOOP_IS(%s%s, %s)", record, members, fieldType)
	t.pin("sizeof %s == %d", record, typ.Size())
	t.pin("__builtin_offsetof(__typeof__(%s), %s) == %d", record, members[1:], offset)
}

// setFieldType makes an array of structs one of typ, of which each struct holds count.
func (t *translator) setFieldType(at cc.Node, array *loops.Var, typ loops.Type, count int64) {
	if array.Type == typ {
		return
	}
	if array.Type != 0 {
		refuse(t.pos(at), "keep the fields of each type in an array of their own", "the region uses fields of %s that have different types", array.Source)
	}
	array.Type = typ
	if array.Rank > 1 {
		row := array.Extents[array.Rank-2]
		row.Source, row.Hint = fmt.Sprintf("%s * %d", row.Source, count), row.Hint*count
	}
}

// checkField refuses the field f of a record unless it is plain memory, and reports
// whether it is in a union.
func (t *translator) checkField(at cc.Node, text string, record cc.Type, f *cc.Field) (overlaid bool) {
	const hint = "work on a plain copy"
	if f.IsBitfield() {
		refuse(t.pos(at), hint, "%s is a bit-field", text)
	}
	if structure, ok := record.(*cc.StructType); ok {
		if _, _, packed := structure.PackedABILayout(); packed {
			refuse(t.pos(at), hint, "%s is in a packed struct, so it may not be aligned", text)
		}
	}
	t.checkQualifiers(at, text, f.Declarator())
	for anonymous := f.Parent(); anonymous != nil; anonymous = anonymous.Parent() {
		overlaid = overlaid || anonymous.Type().Kind() == cc.Union
		if anonymous.Type().Attributes().IsVolatile() {
			refuse(t.pos(at), hint, "%s is volatile, so its accesses must keep their order", text)
		}
	}
	return overlaid || record.Kind() == cc.Union
}
