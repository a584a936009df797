package harness

import (
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// linear returns e as an affine expression of the unknowns that have no value, if it is one.
func (s *shape) linear(e *loops.Expr, at point) (presburger.Expr, bool) {
	switch e.Op {
	case loops.Const:
		return presburger.Const(e.Int), true
	case loops.Load:
		if u := s.byVar[e.Var]; u != nil {
			return presburger.Var(u.name).Substitute(at), true
		}
		return presburger.Expr{}, false
	case loops.Convert:
		return s.linear(e.Args[0], at)
	case loops.Select:
		// While the condition is open, it is a test that the model assumes to hold.
		if holds, ok := s.linear(e.Args[0], at); ok && holds.Equal(presburger.Const(0)) {
			return s.linear(e.Args[2], at)
		}
		return s.linear(e.Args[1], at)
	}
	a, okA := s.linear(e.Args[0], at)
	b, okB := s.linear(e.Args[len(e.Args)-1], at)
	switch {
	case !okA || !okB:
	case a.IsConstant() && b.IsConstant():
		value, ok := operate(e.Op, a.Constant(), b.Constant())
		return presburger.Const(value), ok
	case e.Op == loops.Neg:
		return a.Neg(), true
	case e.Op == loops.Add:
		return a.Add(b), true
	case e.Op == loops.Sub:
		return a.Sub(b), true
	case e.Op == loops.Mul && a.IsConstant():
		return b.Scale(a.Constant()), true
	case e.Op == loops.Mul && b.IsConstant():
		return a.Scale(b.Constant()), true
	case (e.Op == loops.Div || e.Op == loops.FloorDiv) && b.IsConstant() && b.Constant() > 0:
		return a.FloorDiv(b.Constant()), true
	case e.Op == loops.Rem && b.IsConstant() && b.Constant() > 0:
		return a.Mod(b.Constant()), true
	}
	return presburger.Expr{}, false
}

func operate(op loops.Op, a, b int64) (int64, bool) {
	switch {
	case (op == loops.Div || op == loops.Rem) && b != 0:
		return map[loops.Op]int64{loops.Div: a / b, loops.Rem: a % b}[op], true
	case op == loops.FloorDiv && b > 0:
		return presburger.Const(a).FloorDiv(b).Constant(), true
	case (op == loops.Shl || op == loops.Shr) && b >= 0:
		return map[loops.Op]int64{loops.Shl: a << b, loops.Shr: a >> b}[op], true
	}
	value, ok := map[loops.Op]int64{
		loops.Neg: -a, loops.Complement: ^a, loops.Add: a + b, loops.Sub: a - b, loops.Mul: a * b,
		loops.BitAnd: a & b, loops.BitOr: a | b, loops.BitXor: a ^ b, loops.Min: min(a, b), loops.Max: max(a, b),
		loops.Less: bit(a < b), loops.LessEqual: bit(a <= b), loops.Greater: bit(a > b), loops.GreaterEqual: bit(a >= b),
		loops.Equal: bit(a == b), loops.NotEqual: bit(a != b), loops.Not: bit(a == 0), loops.And: a & b, loops.Or: a | b,
	}[op]
	return value, ok
}
