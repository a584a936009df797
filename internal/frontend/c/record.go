package c

import (
	"fmt"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// An array of structs is read as an array of the type of the fields that the region uses.
// For struct { float x, y; int id; } p[], p[i].y is element 3*i + 1 of an array of float.

// field returns the address of e if it is a field in an array of structs, as p[i].pos.x is.
// For a field that is an array, that is the address of its first element.
func (t *translator) field(e cc.ExpressionNode) (pointer, bool) {
	p, members := t.owner(e)
	if members == nil {
		return p, false
	}
	if p.record == nil || !p.pointsToElement() {
		t.unsupported(e)
	}
	text, typ, offset := firstElement(p.array), p.record, int64(0)
	record := text
	for _, n := range members {
		text += "." + t.plainName(n.Token2)
		t.checkField(n, text, typ)
		typ, offset = n.Field().Type(), offset+n.Field().Offset()
	}
	suffix := ""
	if typ.Kind() == cc.Array {
		typ, suffix = elementOf(typ), "[]"
	}
	if basicName(typ) == "" || offset%typ.Size() != 0 || p.record.Size()%typ.Size() != 0 {
		refuse(t.pos(e), "copy it to a local variable before the region", "%s is in an array of structs, but is not a number or a row of numbers", excerpt(e))
	}
	t.pin("POLYLOOP_IS(%s, %s%s)", text, basicName(typ), suffix)
	t.pin("sizeof %s == %d", record, p.record.Size())
	t.pin("__builtin_offsetof(__typeof__(%s), %s) == %d", record, text[len(record)+1:], offset)
	fields := p.record.Size() / typ.Size()
	t.setFieldType(e, p.array, t.scalarType(e, typ), fields)

	last := len(p.subscripts) - 1
	start := loops.Apply(loops.Mul, convert(p.subscripts[last], loops.Index), loops.Int(loops.Index, fields))
	first := pointer{array: p.array, subscripts: append(p.subscripts[:last:last], start)}
	return first.moved(loops.Add, loops.Int(loops.Index, offset/typ.Size())), true
}

// owner returns the element of an array that e is a field of, and the members that lead from
// there to e. There are none if e is anything else.
func (t *translator) owner(e cc.ExpressionNode) (pointer, []*cc.PostfixExpression) {
	n, ok := unparen(e).(*cc.PostfixExpression)
	if !ok || n.Case != cc.PostfixExpressionSelect && n.Case != cc.PostfixExpressionPSelect {
		return pointer{}, nil
	}
	members := []*cc.PostfixExpression{n}
	owner, indirect := ownerOf(n)
	_, isRow := t.rows[declaratorOf(owner)]
	_, isSum := owner.(*cc.AdditiveExpression)
	switch index, _ := owner.(*cc.PostfixExpression); {
	case indirect && (isRow || isSum):
		return t.pointer(owner), members
	case indirect:
		return pointer{}, nil
	case index != nil && index.Case == cc.PostfixExpressionIndex:
		return t.sum(loops.Add, index.PostfixExpression, index.ExpressionList), members
	}
	if p, outer := t.owner(owner); outer != nil {
		return p, append(outer, n)
	}
	return pointer{}, nil
}

// ownerOf returns the s of s.f, or the p of p->f and (*p).f.
func ownerOf(n *cc.PostfixExpression) (owner cc.ExpressionNode, indirect bool) {
	owner, indirect = unparen(n.PostfixExpression), n.Case == cc.PostfixExpressionPSelect
	if deref, ok := owner.(*cc.UnaryExpression); ok && deref.Case == cc.UnaryExpressionDeref && !indirect {
		return unparen(deref.CastExpression), true
	}
	return owner, indirect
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

// checkField refuses the member n of a record unless it is plain memory, and reports
// whether it is in a union.
func (t *translator) checkField(n *cc.PostfixExpression, text string, record cc.Type) (overlaid bool) {
	const hint = "work on a plain copy"
	if n.Field().IsBitfield() {
		refuse(t.pos(n), hint, "%s is a bit-field", text)
	}
	if structure, ok := record.(*cc.StructType); ok {
		if _, _, packed := structure.PackedABILayout(); packed {
			refuse(t.pos(n), hint, "%s is in a packed struct, so it may not be aligned", text)
		}
	}
	t.checkQualifiers(n, text, n.Field().Declarator())
	for anonymous := n.Field().Parent(); anonymous != nil; anonymous = anonymous.Parent() {
		overlaid = overlaid || anonymous.Type().Kind() == cc.Union
		if anonymous.Type().Attributes().IsVolatile() {
			refuse(t.pos(n), hint, "%s is volatile, so its accesses must keep their order", text)
		}
	}
	return overlaid || record.Kind() == cc.Union
}
