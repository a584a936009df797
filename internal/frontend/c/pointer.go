package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// A pointer is an address within an array, as leading subscripts. Pointer arithmetic moves the
// last one. For double A[n][m]: A is {0}, A + i is {i}, A[i] is {i, 0} and &A[i][j] is {i, j}.
type pointer struct {
	array      *loops.Var
	subscripts []*loops.Expr
	record     cc.Type // of the elements, if they are structs
}

func startOf(array *loops.Var) pointer {
	return pointer{array: array, subscripts: []*loops.Expr{loops.Int(loops.Int32, 0)}}
}

// firstElement returns the text of the first element of an array from outside the region.
func firstElement(array *loops.Var) string { return array.Source + strings.Repeat("[0]", array.Rank) }

func (p pointer) pointsToElement() bool { return len(p.subscripts) == p.array.Rank }

// moved returns p + offset or p - offset.
func (p pointer) moved(op loops.Op, offset *loops.Expr) pointer {
	p.subscripts = slices.Clone(p.subscripts)
	last := &p.subscripts[len(p.subscripts)-1]
	if op == loops.Add && (*last).Op == loops.Const && (*last).Int == 0 {
		*last = offset
	} else {
		*last = loops.Apply(op, convert(*last, loops.Index), convert(offset, loops.Index))
	}
	return p
}

// sum translates the sum of a pointer and an integer, in either order, or their difference.
func (t *translator) sum(op loops.Op, base, offset cc.ExpressionNode) pointer {
	if elementOf(offset.Type()) != nil && op == loops.Add {
		base, offset = offset, base
	}
	p, distance := t.pointer(base), t.value(offset)
	if !distance.Type.IsInteger() {
		refuse(t.pos(offset), "convert it to an integer", "the subscript is a floating-point number")
	}
	return p.moved(op, distance)
}

// pointer translates an expression of pointer or array type.
func (t *translator) pointer(e cc.ExpressionNode) pointer {
	e = unparen(e)
	if operand := t.stepped(e); operand != nil {
		return t.pointer(operand)
	}
	d := declaratorOf(e)
	if _, met := t.rows[d]; !met && t.walkers[d] != nil && !t.declaredInside(d) {
		t.startWalk(e, d, t.array(e, t.path(e))).first = loops.Int(loops.Index, 0)
	}
	if row, ok := t.rows[d]; ok {
		return row
	}
	if call := asCall(e); call != nil {
		return t.inlineValue(call).pointer(t)
	}
	if operand := operandOf(cc.UnaryExpressionAddrof, e); operand != nil {
		if o, ok := t.object(operand).(stored); ok {
			return t.addressOf(operand, o)
		}
	}
	switch n := e.(type) {
	case *cc.AdditiveExpression:
		return t.sum(binaryOp(n.Token.SrcStr()), n.AdditiveExpression, n.MultiplicativeExpression)
	case *cc.CastExpression:
		t.pinSpecifiers(n.TypeName)
		if writtenQualifier(n.TypeName) != "" || typeQualifier(n.TypeName.Type(), nil) != "" {
			refuse(t.pos(n), "work on a plain copy", "the cast makes accesses volatile or atomic, so they must keep their order")
		}
		return t.retyped(n, t.pointer(n.CastExpression), n.TypeName.Type())
	}
	return t.decayed(e, t.object(e))
}

// decayed returns the value of a pointer, or the address of the first element of an array.
func (t *translator) decayed(e cc.ExpressionNode, o object) pointer {
	switch o, ok := o.(stored); {
	case ok && o.members != "":
		return t.addressOf(e, o)
	case ok && !o.element.pointsToElement():
		o.element.subscripts = slices.Concat(o.element.subscripts, startOf(o.element.array).subscripts)
		return o.element
	}
	return t.array(e, t.pathOf(e, o))
}

// retyped returns p as a pointer of type typ, which must point to the same kind of element.
func (t *translator) retyped(at cc.Node, p pointer, typ cc.Type) pointer {
	element := elementOf(typ)
	switch {
	case element != nil && p.pointsToElement() && p.record == nil && basicName(element) != "" && t.scalarType(at, element) == p.array.Type:
	case element != nil && p.pointsToElement() && p.record != nil && recordName(element) != "" && element.Size() == p.record.Size():
		t.pin("POLYLOOP_IS(%s, %s)", firstElement(p.array), recordName(element))
	default:
		refuse(t.pos(at), "make such a pointer before the region", "%s does not point to single elements of %s", excerpt(at), p.array.Name)
	}
	return p
}

// kept returns p with its subscripts in new scalars, and the declarations of those.
func (t *translator) kept(d *cc.Declarator, p pointer) (pointer, []loops.Stmt) {
	p.subscripts = slices.Clone(p.subscripts)
	var declarations []loops.Stmt
	for i, subscript := range p.subscripts {
		if subscript.Op != loops.Const {
			v := t.newSubscript(d, i)
			declarations = append(declarations, &loops.Declare{Var: v, Value: convert(subscript, loops.Index), Pos: v.Pos})
			p.subscripts[i] = loops.Ref(v)
		}
	}
	return p, declarations
}

func (t *translator) newSubscript(d *cc.Declarator, dimension int) *loops.Var {
	v := &loops.Var{Name: asciiName(d.Name()) + "_at", Type: loops.Index, Pos: t.pos(d)}
	if dimension > 0 {
		v.Name += fmt.Sprint(dimension)
	}
	return v
}

// isNull reports whether e, which is compared with other, is a null pointer.
func isNull(e, other cc.ExpressionNode) bool {
	for cast, ok := unparen(e).(*cc.CastExpression); ok; cast, ok = unparen(e).(*cc.CastExpression) {
		e = cast.CastExpression
	}
	return other.Type().Kind() == cc.Ptr && cc.NodeSource(unparen(e)) == "0"
}

// isNotNull translates the test of a pointer from outside the region, such as an optional argument.
func (t *translator) isNotNull(e cc.ExpressionNode) *loops.Expr {
	p := t.path(e)
	if t.walkers[p.root] != nil || t.swapped[pointerName{p.root, p.text}] {
		refuse(t.pos(e), walkHint, "the pointer %s is both moved and tested", p.text)
	}
	if p.typ.Kind() != cc.Ptr {
		return t.isNonZero(e, loops.Int(loops.Int32, 1))
	}
	t.notePointer(e, p)
	source := "((" + p.text + ") != (void *)0)"
	t.origins[source] = origin{nullTest: true}
	return t.isNonZero(e, loops.Ref(t.input(source, func() *loops.Var {
		return &loops.Var{Name: "has_" + asciiName(p.text), Type: loops.Int32, Pos: t.pos(e)}
	})))
}
