package c

import (
	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// value translates an arithmetic expression. The result is never a Bool.
func (t *translator) value(e cc.ExpressionNode) *loops.Expr {
	result := t.expression(e)
	if result.Type == loops.Bool {
		return result.As(loops.Int32)
	}
	return result
}

// condition translates an expression that is tested for being other than zero.
func (t *translator) condition(e cc.ExpressionNode) *loops.Expr {
	if e.Type().Kind() == cc.Ptr {
		return t.isNotNull(e)
	}
	return t.isNonZero(e, t.expression(e))
}

func (t *translator) isNonZero(at cc.Node, e *loops.Expr) *loops.Expr {
	if e.Type == loops.Bool {
		return e
	}
	return t.arithmetic(at, loops.NotEqual, e, loops.Int(loops.Int32, 0))
}

// converted returns e converted as by an assignment. A _Bool is a byte that holds 0 or 1.
func (t *translator) converted(at cc.Node, e *loops.Expr, typ cc.Type) *loops.Expr {
	if typ.Kind() == cc.Bool {
		e = t.isNonZero(at, e)
	}
	return convert(e, t.scalarType(at, typ))
}

func (t *translator) optionally(translate func(cc.ExpressionNode) *loops.Expr, e cc.ExpressionNode) *loops.Expr {
	return with(&t.optional, func() *loops.Expr { return t.sequenced(translate, e) })
}

// expression works out types by C's rules, from those of the variables and constants alone.
func (t *translator) expression(e cc.ExpressionNode) *loops.Expr {
	result := t.operation(e)
	if result.Pos.Line == 0 {
		result.Pos = t.pos(e)
	}
	return result
}

func (t *translator) operation(e cc.ExpressionNode) *loops.Expr {
	if left, symbol, right := binaryParts(e); left != nil {
		return t.binary(left, symbol, right)
	}
	if operand := t.stepped(e); operand != nil {
		return t.value(operand)
	}
	switch n := e.(type) {
	case *cc.PrimaryExpression:
		return t.primary(n)
	case *cc.PostfixExpression:
		switch n.Case {
		case cc.PostfixExpressionIndex, cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
			return t.number(n, t.object(n))
		case cc.PostfixExpressionCall:
			return t.call(n)
		}
	case *cc.UnaryExpression:
		return t.unary(n)
	case *cc.ConstantExpression:
		return t.expression(n.ConditionalExpression)
	case *cc.CastExpression:
		t.pinSpecifiers(n.TypeName)
		return t.converted(n, t.value(n.CastExpression), n.TypeName.Type())
	case *cc.ConditionalExpression:
		if n.ExpressionList != nil {
			cond := t.sequenced(t.condition, n.LogicalOrExpression)
			then, otherwise := t.optionally(t.value, n.ExpressionList), t.optionally(t.value, n.ConditionalExpression)
			common := commonType(then.Type, otherwise.Type)
			return loops.Apply(loops.Select, cond, convert(then, common), convert(otherwise, common))
		}
	}
	return t.unsupported(e)
}

func (t *translator) unsupported(at cc.Node) *loops.Expr {
	e, _ := at.(cc.ExpressionNode)
	_, assigns := e.(*cc.AssignmentExpression)
	if operand, _, _ := increment(e); assigns || operand != nil {
		refuse(t.pos(e), "make it a statement of its own", "%s is a side effect inside an expression", excerpt(e))
	}
	refuse(t.pos(at), "use arithmetic on numbers and array elements", "the expression %s is not supported", excerpt(at))
	return nil
}

// excerpt returns the preprocessed text of n, shortened for a message.
func excerpt(n cc.Node) string {
	const length = 40
	text := []rune(cc.NodeSource(n))
	if len(text) > length {
		return string(text[:length]) + "..."
	}
	return string(text)
}

func (t *translator) primary(n *cc.PrimaryExpression) *loops.Expr {
	if constant := t.constantMacro(n, n.Token); constant != nil {
		return constant
	}
	switch n.Case {
	case cc.PrimaryExpressionExpr:
		return t.expression(n.ExpressionList)
	case cc.PrimaryExpressionInt, cc.PrimaryExpressionFloat, cc.PrimaryExpressionChar:
		return t.literal(n)
	case cc.PrimaryExpressionIdent:
		if _, ok := n.ResolvedTo().(*cc.Enumerator); ok {
			return t.enumerator(n)
		}
		if value := t.constVariable(n); value != nil {
			return value
		}
		return t.number(n, t.object(n))
	}
	return t.unsupported(n)
}

func (t *translator) unary(n *cc.UnaryExpression) *loops.Expr {
	if constant := t.constantMacro(n, n.Token); constant != nil {
		return constant
	}
	promoted := func() *loops.Expr {
		operand := t.value(n.CastExpression)
		return convert(operand, promote(operand.Type))
	}
	switch n.Case {
	case cc.UnaryExpressionPlus:
		return promoted()
	case cc.UnaryExpressionMinus:
		return negate(promoted())
	case cc.UnaryExpressionCpl:
		if operand := promoted(); operand.Type.IsInteger() {
			return loops.Apply(loops.Complement, operand)
		}
	case cc.UnaryExpressionNot:
		return loops.Apply(loops.Not, t.condition(n.CastExpression))
	case cc.UnaryExpressionDeref:
		return t.number(n, t.object(n))
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType:
		return t.sizeof(n)
	}
	return t.unsupported(n)
}

func (t *translator) binary(left cc.ExpressionNode, symbol cc.Token, right cc.ExpressionNode) *loops.Expr {
	op := binaryOp(symbol.SrcStr())
	if op == loops.And || op == loops.Or {
		return loops.Apply(op, t.sequenced(t.condition, left), t.optionally(t.condition, right))
	}
	if isNull(left, right) {
		left, right = right, left
	}
	if isNull(right, left) && op == loops.NotEqual {
		return t.isNotNull(left)
	} else if isNull(right, left) && op == loops.Equal {
		return loops.Apply(loops.Not, t.isNotNull(left))
	}
	if elementOf(left.Type()) != nil && elementOf(right.Type()) != nil && op.IsComparison() {
		return t.comparePointers(symbol, op, t.pointer(left), t.pointer(right))
	}
	x := t.value(left)
	// Index arithmetic is affine only if it divides and shifts by numbers.
	scales := op == loops.Div || op == loops.Rem || op == loops.Shl || op == loops.Shr
	if scales && x.Type.IsInteger() && cc.IsIntegerType(right.Type()) && x.Op != loops.Const && !readsArray(x) {
		return t.arithmetic(symbol, op, x, with(&t.byValue, func() *loops.Expr { return t.value(right) }))
	}
	return t.arithmetic(symbol, op, x, t.value(right))
}

// arithmetic applies op to two numbers after the usual arithmetic conversions.
func (t *translator) arithmetic(at cc.Node, op loops.Op, x, y *loops.Expr) *loops.Expr {
	common := commonType(x.Type, y.Type)
	switch op {
	case loops.Rem, loops.BitAnd, loops.BitOr, loops.BitXor, loops.Shl, loops.Shr:
		if common.IsFloat() {
			refuse(t.pos(at), "convert the operands to integers", "the operator does not apply to floating-point numbers")
		}
	}
	if op == loops.Shl || op == loops.Shr {
		return loops.Apply(op, convert(x, promote(x.Type)), convert(y, promote(y.Type)))
	}
	return loops.Apply(op, convert(x, common), convert(y, common))
}

// binaryParts takes a binary expression apart. For any other, left is nil.
func binaryParts(e cc.ExpressionNode) (left cc.ExpressionNode, symbol cc.Token, right cc.ExpressionNode) {
	switch n := e.(type) {
	case *cc.MultiplicativeExpression:
		return n.MultiplicativeExpression, n.Token, n.CastExpression
	case *cc.AdditiveExpression:
		return n.AdditiveExpression, n.Token, n.MultiplicativeExpression
	case *cc.ShiftExpression:
		return n.ShiftExpression, n.Token, n.AdditiveExpression
	case *cc.RelationalExpression:
		return n.RelationalExpression, n.Token, n.ShiftExpression
	case *cc.EqualityExpression:
		return n.EqualityExpression, n.Token, n.RelationalExpression
	case *cc.AndExpression:
		return n.AndExpression, n.Token, n.EqualityExpression
	case *cc.ExclusiveOrExpression:
		return n.ExclusiveOrExpression, n.Token, n.AndExpression
	case *cc.InclusiveOrExpression:
		return n.InclusiveOrExpression, n.Token, n.ExclusiveOrExpression
	case *cc.LogicalAndExpression:
		return n.LogicalAndExpression, n.Token, n.InclusiveOrExpression
	case *cc.LogicalOrExpression:
		return n.LogicalOrExpression, n.Token, n.LogicalAndExpression
	}
	return nil, cc.Token{}, nil
}

func binaryOp(symbol string) loops.Op {
	return map[string]loops.Op{
		"+": loops.Add, "-": loops.Sub, "*": loops.Mul, "/": loops.Div, "%": loops.Rem,
		"&": loops.BitAnd, "|": loops.BitOr, "^": loops.BitXor, "<<": loops.Shl, ">>": loops.Shr,
		"<": loops.Less, "<=": loops.LessEqual, ">": loops.Greater, ">=": loops.GreaterEqual,
		"==": loops.Equal, "!=": loops.NotEqual, "&&": loops.And, "||": loops.Or,
	}[symbol]
}
