package c

import (
	"strings"

	"polyloop/internal/loops"
)

// iterations returns how many times a loop runs, or nil. Where it can, it assumes that the
// loop's ends are in order, which keeps the count linear.
func (in *induction) iterations(loop *loops.For) *loops.Expr {
	test := loop.Cond
	if !test.Op.IsComparison() || !in.isStable(test.Args[1]) || !test.Args[0].Type.IsInteger() {
		return nil
	}
	tested := test.Args[0]
	if tested.Op == loops.Convert && tested.Args[0].Type.IsSigned() == tested.Type.IsSigned() && tested.Args[0].Type.Size() <= tested.Type.Size() {
		tested = tested.Args[0]
	}
	first := convert(loop.Init, loops.Index)
	if start, known := evaluate(loop.Init); tested.Op == loops.Convert && known && start >= 0 && loop.Step > 0 && tested.Args[0].Type.Size() <= tested.Type.Size() {
		tested = tested.Args[0] // int i against size_t n
	}
	distance, stride := minus(convert(test.Args[1], loops.Index), first), max(loop.Step, -loop.Step)
	if loop.Step < 0 {
		distance = minus(first, convert(test.Args[1], loops.Index))
	}
	switch rises := loop.Step > 0; {
	case tested.Var != loop.Counter:
		return nil
	case test.Op == loops.LessEqual && rises, test.Op == loops.GreaterEqual && !rises:
		distance = plus(distance, loops.Int(loops.Index, 1))
	case test.Op == loops.Less && rises, test.Op == loops.Greater && !rises, test.Op == loops.NotEqual:
	default:
		return nil
	}
	zero := loops.Int(loops.Index, 0)
	ordered := loops.Apply(loops.GreaterEqual, distance, zero)
	pin, spelt := in.spell(ordered, true)
	switch holds, known := decide(ordered); {
	case known && holds:
	case !known && spelt && !strings.ContainsAny(pin, "/%"):
		in.assumed = append(in.assumed, pin)
	default:
		distance = loops.Apply(loops.Select, ordered, distance, zero)
	}
	return over(plus(distance, loops.Int(loops.Index, stride-1)), stride)
}

func equals(e *loops.Expr, value int64) bool {
	actual, known := evaluate(e)
	return known && actual == value
}

func plus(x, y *loops.Expr) *loops.Expr {
	switch {
	case equals(x, 0):
		return y
	case equals(y, 0):
		return x
	}
	return loops.Apply(loops.Add, x, y)
}

func minus(x, y *loops.Expr) *loops.Expr {
	if equals(y, 0) {
		return x
	}
	return loops.Apply(loops.Sub, x, y)
}

func times(x, y *loops.Expr) *loops.Expr {
	if equals(y, 1) {
		return x
	}
	return loops.Apply(loops.Mul, x, y)
}

// over divides x, which is a multiple of the divisor or not negative.
func over(x *loops.Expr, divisor int64) *loops.Expr {
	switch divisor {
	case 1:
		return x
	case -1:
		return minus(loops.Int(loops.Index, 0), x)
	}
	return loops.Apply(loops.Div, x, loops.Int(loops.Index, divisor))
}
