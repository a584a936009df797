package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"polyloop/internal/loops"
)

// number translates a numeric or boolean expression.
func (t *translator) number(e ast.Expr) *loops.Expr { return t.valueOf(e, t.place(e), t.typeOf(e)) }

func (t *translator) valueOf(at ast.Node, p place, typ types.Type) *loops.Expr {
	n, ok := p.(number)
	switch {
	case !ok || t.storedAs(typ) == 0:
		panic(t.unsupported(at, typ))
	case t.isBool(typ) && n.Type != loops.Bool:
		return t.located(at, loops.Apply(loops.Greater, n.Expr, loops.Int(n.Type, 0)))
	}
	return n.Expr
}

func (t *translator) index(e ast.Expr) *loops.Expr { return convert(t.number(e), loops.Index) }

// convert is Expr.As, but keeps small constants constant.
func convert(e *loops.Expr, to loops.Type) *loops.Expr {
	if e.Op == loops.Const && !e.Type.IsFloat() && to.IsInteger() && e.Int >= 0 && (e.Int < 128 || to.Size() == 8) {
		return loops.Int(to, e.Int)
	}
	return e.As(to)
}

// located sets the position of a new node.
func (t *translator) located(at ast.Node, e *loops.Expr) *loops.Expr {
	e.Pos = t.pos(at.Pos())
	return e
}

func (t *translator) constant(e ast.Expr, value constant.Value) *loops.Expr {
	c := t.located(e, &loops.Expr{Op: loops.Const, Type: t.storedAs(t.typeOf(e))})
	switch {
	case c.Type == 0:
		panic(t.unsupported(e, t.typeOf(e)))
	case value.Kind() == constant.Bool:
		if c.Type = loops.Bool; constant.BoolVal(value) {
			c.Int = 1
		}
	case c.Type == loops.Float32:
		single, _ := constant.Float32Val(constant.ToFloat(value))
		c.Float = float64(single) + 0 // Go has no constant -0
	case c.Type == loops.Float64:
		c.Float, _ = constant.Float64Val(constant.ToFloat(value))
		c.Float += 0
	case c.Type == loops.Uint64:
		bits, _ := constant.Uint64Val(constant.ToInt(value))
		c.Int = int64(bits)
	default:
		c.Int, _ = constant.Int64Val(constant.ToInt(value))
	}
	return c
}

func (t *translator) unary(e *ast.UnaryExpr) *loops.Expr {
	if e.Op == token.ADD {
		return t.number(e.X)
	}
	op, ok := map[token.Token]loops.Op{token.SUB: loops.Neg, token.XOR: loops.Complement, token.NOT: loops.Not}[e.Op]
	if !ok {
		panic(t.refuse(e, "", "the loop receives from a channel"))
	}
	return t.located(e, loops.Apply(op, t.number(e.X)))
}

func (t *translator) binary(e *ast.BinaryExpr) *loops.Expr {
	if t.info.Types[e.Y].IsNil() {
		return t.nilTest(e)
	}
	x := t.number(e.X)
	var y *loops.Expr
	switch e.Op {
	case token.LAND:
		t.when(x, func() { y = t.number(e.Y) })
	case token.LOR:
		t.when(loops.Apply(loops.Not, x), func() { y = t.number(e.Y) })
	default:
		y = t.number(e.Y)
	}
	return t.operate(e, e.Op, x, y)
}

// nilTest translates p == nil or p != nil, which is decided before the region.
func (t *translator) nilTest(e *ast.BinaryExpr) *loops.Expr {
	o, ok := t.place(e.X).(outside)
	if !ok {
		panic(t.refuse(e, "test its length", "%s is compared with nil", types.ExprString(e.X)))
	}
	test, of := o.text+" "+e.Op.String()+" nil", isNil
	if e.Op == token.NEQ {
		of = isNotNil
	}
	v := t.input(loops.Var{Name: asciiName(test), Type: loops.Uint8, Source: t.helper("Bit", test), Pos: t.pos(e.Pos())}, of, o)
	return t.valueOf(e, number{loops.Ref(v)}, types.Typ[types.Bool])
}

func (t *translator) operate(at ast.Node, operator token.Token, x, y *loops.Expr) *loops.Expr {
	op := map[token.Token]loops.Op{
		token.ADD: loops.Add, token.SUB: loops.Sub, token.MUL: loops.Mul, token.QUO: loops.Div, token.REM: loops.Rem,
		token.AND: loops.BitAnd, token.AND_NOT: loops.BitAnd, token.OR: loops.BitOr, token.XOR: loops.BitXor,
		token.SHL: loops.Shl, token.SHR: loops.Shr, token.LAND: loops.And, token.LOR: loops.Or,
		token.LSS: loops.Less, token.LEQ: loops.LessEqual, token.GTR: loops.Greater, token.GEQ: loops.GreaterEqual,
		token.EQL: loops.Equal, token.NEQ: loops.NotEqual,
	}[operator]
	switch {
	case op == loops.Shl || op == loops.Shr:
		return t.shift(at, op, x, y)
	case operator == token.AND_NOT:
		y = complement(y)
	case op.IsComparison() && x.Type == loops.Bool:
		x, y = convert(x, loops.Uint8), convert(y, loops.Uint8)
	case (op == loops.Div || op == loops.Rem) && y.Type.IsInteger() && !t.isNonzero(y):
		t.require(at, "the divisor may be zero", minus(convert(y, loops.Index), index(1)))
	}
	return t.located(at, loops.Apply(op, x, y))
}

func (t *translator) isNonzero(e *loops.Expr) bool {
	if e.Op == loops.Convert && e.Args[0].Type.IsInteger() && e.Args[0].Type.Size() <= e.Type.Size() {
		return t.isNonzero(e.Args[0])
	}
	return e.Op == loops.Const && e.Int != 0 || e.Op == loops.Load && slices.Contains(t.nonzero, e.Var)
}

func complement(e *loops.Expr) *loops.Expr {
	if e.Op == loops.Const && (e.Type.IsSigned() || e.Type == loops.Uint64) {
		return loops.Int(e.Type, ^e.Int)
	}
	return loops.Apply(loops.Complement, e)
}

// shift keeps the count below the width of x. Go shifts all bits out for a larger one, and
// panics for a negative one.
func (t *translator) shift(at ast.Node, op loops.Op, x, count *loops.Expr) *loops.Expr {
	last := int64(8*x.Type.Size() - 1)
	if count.Type.IsFloat() { // an untyped constant, such as 2.0
		count = index(int64(min(count.Float, 64)))
	}
	shifted := t.located(at, loops.Apply(op, x, convert(count, x.Type)))
	emptied := loops.Int(x.Type, 0)
	if op == loops.Shr && x.Type.IsSigned() {
		emptied = loops.Apply(op, x, loops.Int(x.Type, last))
	}
	greatest, bounded := greatestOf(count)
	switch {
	case bounded && greatest <= last:
		return shifted
	case bounded && count.Op == loops.Const:
		return emptied
	case t.isInvariant(count):
		t.require(at, "the shift count may be negative", convert(count, loops.Index), index(last))
		return shifted
	case count.Type.IsSigned() && !bounded:
		t.require(at, "the shift count may be negative", convert(count, loops.Index))
	}
	return t.choose(at, loops.Apply(loops.LessEqual, count, loops.Int(count.Type, last)), shifted, emptied)
}

// greatestOf returns a bound on e if that is plainly not negative, as k & 31 is.
func greatestOf(e *loops.Expr) (int64, bool) {
	switch e.Op {
	case loops.Const:
		return e.Int, e.Int >= 0
	case loops.BitAnd:
		return greatestOf(e.Args[1])
	case loops.Convert:
		if from := e.Args[0]; from.Type.IsInteger() {
			greatest, bounded := greatestOf(from)
			return greatest, bounded && greatest < 128
		}
	}
	return 0, false
}

func (t *translator) choose(at ast.Node, cond, then, otherwise *loops.Expr) *loops.Expr {
	chosen := loops.Apply(loops.Select, cond, then, otherwise)
	if then.Type == loops.Bool {
		chosen = loops.Apply(loops.Or, loops.Apply(loops.And, cond, then), loops.Apply(loops.And, loops.Apply(loops.Not, cond), otherwise))
	}
	t.spend(at, chosen)
	return t.located(at, chosen)
}
