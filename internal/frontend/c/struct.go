package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// maxCells bounds the numbers in a struct that is used as a whole.
const maxCells = 16

const structHint = "use its fields one by one"

// A cell is one of the numbers that a value consists of. A struct has several.
type cell struct {
	typ     cc.Type
	fields  []*cc.Field // that lead to it
	members string      // their names, as in .pos.x
	offset  int64
}

// cellsOf returns the cells of a type, or nil unless it is a number or a small struct of such types.
func cellsOf(typ cc.Type) []cell {
	record, ok := typ.(*cc.StructType)
	if !ok && basicName(typ) != "" {
		return []cell{{typ: typ}}
	}
	var cells []cell
	for i := 0; ok && i < record.NumFields(); i++ {
		f := record.FieldByIndex(i)
		inner := cellsOf(f.Type())
		if inner == nil || f.Name() == "" || f.IsBitfield() || len(cells)+len(inner) > maxCells {
			return nil
		}
		for _, c := range inner {
			cells = append(cells, cell{c.typ, slices.Concat([]*cc.Field{f}, c.fields), "." + f.Name() + c.members, f.Offset() + c.offset})
		}
	}
	return cells
}

// isDense reports whether the cells of a type fill it. Padding could hold another field in another build.
func isDense(typ cc.Type) bool {
	size := int64(0)
	for _, c := range cellsOf(typ) {
		size += c.typ.Size()
	}
	return size == typ.Size()
}

// cells returns those of a type, and pins them.
func (t *translator) cells(at cc.Node, typ cc.Type) []cell {
	cells := cellsOf(typ)
	if typ.Kind() != cc.Struct {
		t.scalarType(at, typ)
		return cells
	}
	if cells == nil || recordName(typ) == "" {
		refuse(t.pos(at), structHint, "%s is used as a whole, but is not a named struct of at most %d numbers", excerpt(at), maxCells)
	}
	for _, c := range cells {
		t.pinField("(*("+t.plain(at, recordName(typ))+" *)0)", typ, c.members, basicName(c.typ), c.offset)
	}
	return cells
}

// numbers returns the value of each cell of an object.
func (t *translator) numbers(at cc.Node, o object) []*loops.Expr {
	cells := t.cells(at, o.Type())
	if _, isHeld := o.(held); !isHeld && !isDense(o.Type()) {
		refuse(t.pos(at), structHint, "%s is copied as a whole, with its padding", excerpt(at))
	}
	var numbers []*loops.Expr
	for _, c := range cells {
		part := o
		for _, f := range c.fields {
			part = t.member(at, part, f)
		}
		numbers = append(numbers, t.number(at, part))
	}
	return numbers
}

// holding returns the object of a type whose cells have the given values.
func holding(typ cc.Type, numbers []*loops.Expr) held {
	o := held{typ: typ, numbers: map[int64]*loops.Expr{}}
	for i, c := range cellsOf(typ) {
		o.numbers[c.offset] = numbers[i]
	}
	return o
}

// valuesAs returns the cells of e, converted to a type as by an assignment.
func (t *translator) valuesAs(e cc.ExpressionNode, typ cc.Type) []*loops.Expr {
	if typ.Kind() != cc.Struct {
		return []*loops.Expr{t.converted(e, t.value(e), typ)}
	}
	if !sameType(e.Type(), typ) {
		t.unsupported(e)
	}
	return t.numbers(e, t.object(e))
}

// newLocal returns a variable for each cell of a type, and their declarations. The values may be nil.
func (t *translator) newLocal(at cc.Node, name string, typ cc.Type, values []*loops.Expr) (loads []*loops.Expr, declarations []loops.Stmt) {
	for i, c := range t.cells(at, typ) {
		declare := &loops.Declare{Var: &loops.Var{Name: asciiName(name + c.members), Type: t.scalarType(at, c.typ), Pos: t.pos(at)}, Pos: t.pos(at)}
		if values != nil {
			declare.Value = values[i]
		}
		loads, declarations = append(loads, loops.Ref(declare.Var)), append(declarations, declare)
	}
	return loads, declarations
}

// structValue translates a struct that is only a value: a call, a compound literal or a choice.
func (t *translator) structValue(e cc.ExpressionNode) held {
	typ := e.Type()
	if typ.Kind() != cc.Struct {
		t.unsupported(e)
	}
	switch n := e.(type) {
	case *cc.PostfixExpression:
		if n.Case == cc.PostfixExpressionCall {
			return holding(typ, t.inlineValue(n).results)
		}
		t.pinSpecifiers(n.TypeName)
		return holding(typ, t.braced(n, typ, n.InitializerList))
	case *cc.ConditionalExpression:
		cond := t.sequenced(t.condition, n.LogicalOrExpression)
		arm := func(e cc.ExpressionNode) (numbers []*loops.Expr) {
			t.optionally(func(e cc.ExpressionNode) *loops.Expr { numbers = t.valuesAs(e, typ); return nil }, e)
			return numbers
		}
		numbers := arm(n.ExpressionList)
		for i, other := range arm(n.ConditionalExpression) {
			numbers[i] = loops.Apply(loops.Select, cond, numbers[i], other)
		}
		return holding(typ, numbers)
	}
	t.unsupported(e)
	return held{}
}

// braced returns the cells of a struct with the given initialisers.
func (t *translator) braced(at cc.Node, typ cc.Type, list *cc.InitializerList) []*loops.Expr {
	cells := t.cells(at, typ)
	numbers := make([]*loops.Expr, len(cells))
	for i, c := range cells {
		numbers[i] = convert(loops.Int(loops.Int32, 0), t.scalarType(at, c.typ))
	}
	for _, leaf := range leaves(list) {
		e := leaf.AssignmentExpression
		i := slices.IndexFunc(cells, func(c cell) bool { return c.offset == leaf.Offset() })
		if i < 0 || (e.Type().Kind() == cc.Struct) != (leaf.Type().Kind() == cc.Struct) {
			refuse(t.pos(leaf), "assign the fields one by one", "this kind of initialiser is not supported")
		}
		copy(numbers[i:], t.valuesAs(e, leaf.Type()))
	}
	return numbers
}

// copyStruct translates the assignment of a whole struct, which may read it too, as in z = square(z).
func (t *translator) copyStruct(n *cc.AssignmentExpression) []loops.Stmt {
	values := t.valuesAs(n.AssignmentExpression, n.Type())
	return loops.AssignAll(t.numbers(n.UnaryExpression, t.object(n.UnaryExpression)), values, t.pos(n))
}
