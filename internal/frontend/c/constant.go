package c

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

func (t *translator) literal(n *cc.PrimaryExpression) *loops.Expr {
	value, ok := constantOf(n, t.scalarType(n, n.Type()))
	if !ok {
		refuse(t.pos(n), "write a finite constant", "the constant %s is out of range", excerpt(n))
	}
	// cc/v4 reads a float as a double, and rounding twice may miss the nearest.
	if single, err := strconv.ParseFloat(strings.TrimRight(n.Token.SrcStr(), "fF"), 32); value.Type == loops.Float32 && err == nil {
		value.Float = single
	}
	if n.Case == cc.PrimaryExpressionChar && (value.Int < 0 || value.Int > math.MaxInt8) {
		t.pin("%s == %d", n.Token.SrcStr(), value.Int)
	}
	return value
}

func (t *translator) enumerator(n *cc.PrimaryExpression) *loops.Expr {
	name := t.plainName(n.Token)
	value, ok := constantOf(n, loops.Int64)
	if !ok || value.Int != int64(int32(value.Int)) {
		refuse(t.pos(n), "use a macro or a variable", "the enumerator %s does not fit in an int", name)
	}
	t.pin("%s == %d", name, value.Int)
	return loops.Int(loops.Int32, value.Int)
}

// constVariable returns the value of a variable such as const int step = 8, where a number
// is needed, and else nil.
func (t *translator) constVariable(n *cc.PrimaryExpression) *loops.Expr {
	d := declaratorOf(n)
	if !t.byValue || d == nil || !d.HasInitializer() || !cc.IsIntegerType(d.Type()) || !d.Type().Attributes().IsConst() {
		return nil
	}
	init := t.initialiserOf(d)
	if init == nil {
		return nil
	}
	if t.declaredInside(d) {
		if value := t.converted(n, t.value(init), d.Type()); len(loadsOf(value)) == 0 {
			return value
		}
		return nil
	}
	value, known := constantOf(init, t.scalarType(n, d.Type()))
	if !known || value.Int < 0 {
		return nil
	}
	name := t.path(n).text
	t.pinType(name, d.Type())
	t.pin("%s == %s", name, literalText(value))
	return value
}

// initialiserOf returns the expression that a variable of the function or the file starts with, or nil.
func (t *translator) initialiserOf(d *cc.Declarator) (value cc.ExpressionNode) {
	t.chargeAnalysis(1)
	search := func(n cc.Node) bool {
		if init, ok := n.(*cc.InitDeclarator); ok && init.Declarator == d && init.Initializer != nil {
			value = init.Initializer.AssignmentExpression
		}
		_, isInitializer := n.(*cc.Initializer)
		return value == nil && !isInitializer
	}
	walk(t.current().CompoundStatement, search)
	for list := t.ast.TranslationUnit; list != nil && value == nil; list = list.TranslationUnit {
		if declaration := list.ExternalDeclaration.Declaration; declaration != nil && slices.ContainsFunc(initDeclarators(declaration),
			func(init *cc.InitDeclarator) bool { return init.Declarator == d }) {
			walk(declaration, search)
		}
	}
	return value
}

func (t *translator) sizeof(n *cc.UnaryExpression) *loops.Expr {
	const hint = "store the size in a variable before the region"
	size, ok := constantOf(n, t.scalarType(n, t.ast.SizeT))
	if !ok || size.Int <= 0 {
		refuse(t.pos(n), hint, "%s is not a constant", excerpt(n))
	}
	mentions := func(matches func(*cc.Declarator) bool) bool {
		return find(n, func(e *cc.PrimaryExpression) bool { return declaratorOf(e) != nil && matches(declaratorOf(e)) })
	}
	if mentions(t.declaredInside) { // which no pin can name, but its own type is pinned
		if n.Case != cc.UnaryExpressionSizeofExpr || mentions(func(d *cc.Declarator) bool { return !t.declaredInside(d) || basicName(innermost(d.Type())) == "" }) {
			refuse(t.pos(n), "take the size of its type", "sizeof is applied to a struct or a mix of variables from inside and outside the region")
		}
		return size
	}
	var operand []cpp.Piece
	for _, token := range t.current().tokensIn(t.current().span(n)) {
		if cpp.IsIdentifier(token.SrcStr()) {
			t.plainName(token)
		}
		operand = append(operand, cpp.Piece{Text: token.SrcStr(), Spaced: len(token.Sep()) > 0})
	}
	t.pin("%s == %d", cpp.Spell(operand), size.Int)
	return size
}

// constantOf returns the value of e as a constant of type typ, if it is known and finite.
func constantOf(e cc.ExpressionNode, typ loops.Type) (*loops.Expr, bool) {
	switch value := e.Value().(type) {
	case cc.Int64Value:
		return loops.Int(typ, int64(value)), typ.IsInteger()
	case cc.UInt64Value:
		return loops.Int(typ, int64(value)), typ.IsInteger()
	case cc.Float64Value:
		number := float64(value)
		if typ == loops.Float32 {
			number = float64(float32(number))
		}
		return &loops.Expr{Op: loops.Const, Type: typ, Float: number}, typ.IsFloat() && !math.IsInf(number, 0) && !math.IsNaN(number)
	}
	return nil, false
}

// literalText spells a constant exactly, in C.
func literalText(e *loops.Expr) string {
	switch {
	case e.Type.IsFloat():
		return strconv.FormatFloat(e.Float, 'x', -1, 64)
	case e.Type.IsSigned():
		return strconv.FormatInt(e.Int, 10)
	}
	return strconv.FormatUint(uint64(e.Int), 10) + "u"
}

// convert returns e as a typ. An integer constant stays a constant if typ holds it exactly.
func convert(e *loops.Expr, typ loops.Type) *loops.Expr {
	const exactInFloat32 = 1 << 24
	if e.Op != loops.Const || !e.Type.IsInteger() || e.Type == loops.Uint64 && e.Int < 0 {
		return e.As(typ)
	}
	switch {
	case typ.IsFloat() && -exactInFloat32 <= e.Int && e.Int <= exactInFloat32:
		return &loops.Expr{Op: loops.Const, Type: typ, Float: float64(e.Int), Pos: e.Pos}
	case typ.IsInteger() && wrap(e.Int, typ.Size(), typ.IsSigned()) == e.Int && (typ.IsSigned() || e.Int >= 0):
		return &loops.Expr{Op: loops.Const, Type: typ, Int: e.Int, Pos: e.Pos}
	}
	return e.As(typ)
}

func negate(e *loops.Expr) *loops.Expr {
	switch {
	case e.Op == loops.Const && e.Type.IsFloat():
		return &loops.Expr{Op: loops.Const, Type: e.Type, Float: -e.Float}
	case e.Op == loops.Const && e.Type.IsSigned() && e.Int >= 0:
		return loops.Int(e.Type, -e.Int)
	}
	return loops.Apply(loops.Neg, e)
}

// wrap reduces value to an integer of size bytes.
func wrap(value int64, size int, signed bool) int64 {
	spare := 64 - 8*size
	if signed {
		return value << spare >> spare
	}
	return int64(uint64(value) << spare >> spare)
}

// evaluate returns the value of simple integer arithmetic on constants.
func evaluate(e *loops.Expr) (int64, bool) {
	if !e.Type.IsInteger() || len(e.Args) > 2 {
		return 0, false
	}
	var x [2]int64
	for i, arg := range e.Args {
		var ok bool
		if x[i], ok = evaluate(arg); !ok {
			return 0, false
		}
	}
	var value int64
	switch natural := x[0] >= 0 && x[1] > 0; {
	case e.Op == loops.Const:
		value = e.Int
	case e.Op == loops.Convert:
		value = x[0]
	case e.Op == loops.Neg:
		value = -x[0]
	case e.Op == loops.Add:
		value = x[0] + x[1]
	case e.Op == loops.Sub:
		value = x[0] - x[1]
	case e.Op == loops.Mul:
		value = x[0] * x[1]
	case e.Op == loops.Div && natural:
		value = x[0] / x[1]
	case e.Op == loops.Shl && x[1] >= 0:
		value = x[0] << x[1]
	default:
		return 0, false
	}
	return wrap(value, e.Type.Size(), e.Type.IsSigned()), true
}
