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

// element translates a[i] or *p, of arithmetic type.
func (t *translator) element(e cc.ExpressionNode) *loops.Expr {
	p, _ := t.address(e)
	return t.load(e, p)
}

// load returns the value of e, whose address is p.
func (t *translator) load(e cc.ExpressionNode, p pointer) *loops.Expr {
	if !p.pointsToElement() {
		refuse(t.pos(e), "use pointers and arrays only to reach their elements", "the row %s is used as a value", excerpt(e))
	}
	t.scalarType(e, e.Type())
	return loops.Ref(p.array, p.subscripts...)
}

// address returns the address of e, if e is a[i], *p or a field of those.
func (t *translator) address(e cc.ExpressionNode) (pointer, bool) {
	switch n := unparen(e).(type) {
	case *cc.PostfixExpression:
		if n.Case == cc.PostfixExpressionIndex {
			return t.sum(loops.Add, n.PostfixExpression, n.ExpressionList), true
		}
	case *cc.UnaryExpression:
		if n.Case == cc.UnaryExpressionDeref {
			return t.pointer(n.CastExpression), true
		}
	}
	return t.field(e)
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
		t.startWalk(e, d, t.array(e)).first = loops.Int(loops.Index, 0)
	}
	if row, ok := t.rows[d]; ok {
		return row
	}
	if p, ok := t.field(e); ok {
		return p
	}
	if p, ok := t.address(e); ok && !p.pointsToElement() {
		p.subscripts = slices.Concat(p.subscripts, startOf(p.array).subscripts)
		return p
	}
	switch n := e.(type) {
	case *cc.AdditiveExpression:
		return t.sum(binaryOp(n.Token.SrcStr()), n.AdditiveExpression, n.MultiplicativeExpression)
	case *cc.UnaryExpression:
		if n.Case == cc.UnaryExpressionAddrof {
			if p, ok := t.address(n.CastExpression); ok {
				return p
			}
		}
	case *cc.CastExpression:
		record := t.pinSpecifiers(n.TypeName)
		if writtenQualifier(n.TypeName) != "" || typeQualifier(n.TypeName.Type(), nil) != "" {
			refuse(t.pos(n), "work on a plain copy", "the cast makes accesses volatile or atomic, so they must keep their order")
		}
		return t.retyped(n, t.pointer(n.CastExpression), n.TypeName.Type(), record)
	}
	return t.array(e)
}

// retyped returns p as a pointer of type typ, which must point to the same kind of element.
// If that is a struct, record is its name in typ.
func (t *translator) retyped(at cc.Node, p pointer, typ cc.Type, record string) pointer {
	element := elementOf(typ)
	switch {
	case element != nil && p.pointsToElement() && p.record == nil && basicName(element) != "" && t.scalarType(at, element) == p.array.Type:
	case element != nil && p.pointsToElement() && p.record != nil && element.Kind() == cc.Struct && element.Size() == p.record.Size():
		t.pin("POLYLOOP_IS(%s, %s)", firstElement(p.array), record)
	default:
		refuse(t.pos(at), "make such a pointer before the region", "%s does not point to single elements of %s", excerpt(at), p.array.Name)
	}
	return p
}

// rowPointer translates a declaration such as float *row = a + i*n. The subscripts are kept in
// scalars, and row[j] becomes a[row + j].
func (t *translator) rowPointer(init *cc.InitDeclarator, record string) []loops.Stmt {
	d := init.Declarator
	switch swapped, walks := t.swapped[pointerName{d, d.Name()}], t.walkers[d] != nil; {
	case (swapped || walks) && init.Initializer == nil:
		return nil
	case swapped:
		return []loops.Stmt{t.hold(d, d, init.Initializer.AssignmentExpression)}
	case walks:
		return []loops.Stmt{t.pointTo(d, d, init.Initializer.AssignmentExpression)}
	case init.Initializer == nil:
		refuse(t.pos(d), "give it its only value where it is declared", "the pointer %s has no initialiser", d.Name())
	}
	row := t.retyped(d, t.pointer(init.Initializer.AssignmentExpression), d.Type(), record)
	row.subscripts = slices.Clone(row.subscripts)
	var body []loops.Stmt
	for i, subscript := range row.subscripts {
		if subscript.Op == loops.Const {
			continue
		}
		v := &loops.Var{Name: asciiName(d.Name()) + "_at", Type: loops.Index, Pos: t.pos(d)}
		if i > 0 {
			v.Name += fmt.Sprint(i)
		}
		body = append(body, &loops.Declare{Var: v, Value: convert(subscript, loops.Index), Pos: v.Pos})
		row.subscripts[i] = loops.Ref(v)
	}
	t.rows[d] = row
	return body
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
	if _, moves := t.walkers[declaratorOf(e)]; moves || t.isSwapped(e) {
		refuse(t.pos(e), walkHint, "the pointer %s is both moved and tested", excerpt(e))
	}
	p := t.path(e)
	if p.typ.Kind() != cc.Ptr {
		return t.isNonZero(e, loops.Int(loops.Int32, 1))
	}
	t.notePointer(e, p)
	return t.isNonZero(e, loops.Ref(t.input("(("+p.text+") != (void *)0)", func() *loops.Var {
		return &loops.Var{Name: "has_" + asciiName(p.text), Type: loops.Int32, Pos: t.pos(e)}
	})))
}
