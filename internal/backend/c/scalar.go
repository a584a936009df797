package c

import (
	"fmt"
	"math/bits"

	"polyloop/internal/loops"
)

// expr spells e with its own type, or as an int if that type is narrower.
func (f *function) expr(e *loops.Expr) code {
	switch {
	case e.Op == loops.Load:
		return f.load(e)
	case e.Lanes > 0:
		return f.vector(e)
	}
	switch e.Op {
	case loops.Const:
		return constant(e)
	case loops.Convert:
		if e.Type == loops.Int32 && isImplicit(e) {
			return f.expr(e.Args[0])
		}
		return cast(typeName(e.Type), f.converted(e.Args[0]))
	case loops.Neg:
		return wrapped(e.Type, prefix("-", f.expr(e.Args[0])))
	case loops.Complement:
		return wrapped(e.Type, prefix("~", f.expr(e.Args[0])))
	case loops.Not:
		return prefix("!", f.expr(e.Args[0]))
	case loops.Select:
		yes, no := f.operands(e.Args[1], e.Args[2])
		return code{f.expr(e.Args[0]).within(logicalOr) + " ? " + yes.within(logicalOr) + " : " + no.text, conditional}
	case loops.Call:
		return wrapped(e.Type, callOf(libraryFunction(e), f.arguments(e.Args)...))
	case loops.Min, loops.Max:
		return callOf(f.extremum(e.Op, e.Type), f.arguments(e.Args)...)
	case loops.FloorDiv:
		return f.floorDiv(e.Args[0], e.Args[1].Int)
	case loops.FirstLane:
		return code{f.expr(e.Args[0]).within(postfix) + "[0]", postfix}
	case loops.Address:
		return f.address(e.Args[0])
	}
	return f.binary(e)
}

// converted spells e for a place where C converts to e's type by itself.
func (f *function) converted(e *loops.Expr) code {
	switch {
	case !isImplicit(e):
		return f.expr(e)
	case e.Op == loops.Const:
		return signedLiteral(e.Int, "")
	}
	return f.converted(e.Args[0])
}

// isImplicit reports whether e has a shorter spelling with the same value in a type that
// C widens to e's: a long constant as an int, or a widening conversion as its operand.
func isImplicit(e *loops.Expr) bool {
	if e.Lanes > 0 || e.Op != loops.Convert {
		return e.Lanes == 0 && e.Op == loops.Const && e.Type == loops.Int64
	}
	from := e.Args[0].Type
	return from.Size() < e.Type.Size() && (from.IsInteger() && e.Type.IsSigned() || from.IsFloat() && e.Type.IsFloat())
}

func (f *function) arguments(args []*loops.Expr) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = f.converted(arg).text
	}
	return texts
}

// operands spells two operands of one type. One of them must show that type.
func (f *function) operands(a, b *loops.Expr) (left, right code) {
	if isImplicit(a) && (!isImplicit(b) || a.Op == loops.Const && b.Op != loops.Const) {
		return f.converted(a), f.expr(b)
	}
	return f.expr(a), f.converted(b)
}

func (f *function) binary(e *loops.Expr) code {
	var left, right code
	if isShift(e.Op) {
		left, right = f.expr(e.Args[0]), f.converted(e.Args[1])
	} else {
		left, right = f.operands(e.Args[0], e.Args[1])
	}
	if isNarrow(e.Type) && (e.Op == loops.Mul || e.Op == loops.Shl) {
		left = cast("unsigned", left) // the int that C would compute in can overflow
	}
	return wrapped(e.Type, infix(e.Op, left, right))
}

// isNarrow reports whether C promotes t to int before any arithmetic.
func isNarrow(t loops.Type) bool { return t.IsInteger() && t.Size() < 4 }

// wrapped brings the result of promoted arithmetic back to its type.
func wrapped(t loops.Type, result code) code {
	if isNarrow(t) {
		return cast(typeName(t), result)
	}
	return result
}

func (f *function) load(e *loops.Expr) code {
	b := f.scope.lookup(e.Var)
	switch {
	case len(e.Args) > 0:
		array, subscript := f.element(e)
		return code{array + "[" + subscript + "]", postfix}
	case b.indirect:
		return code{"*" + b.name, unary}
	}
	return code{b.name, postfix}
}

// element spells the array and the subscript of a load, or of its first lane.
func (f *function) element(e *loops.Expr) (array, subscript string) {
	array, at := f.scope.lookup(e.Var).name, e.Args[0]
	if at.Op == loops.InRow {
		array, at = array+"["+f.converted(at.Args[0]).text+"]", at.Args[1]
	}
	return array, f.converted(at).text
}

// elementAnd spells the array and the subscript of a load as arguments, and then some more.
func (f *function) elementAnd(e *loops.Expr, more []*loops.Expr) []string {
	array, subscript := f.element(e)
	return append([]string{array, subscript}, f.arguments(more)...)
}

// address computes in integers, as the element may lie outside any object.
func (f *function) address(e *loops.Expr) code {
	b := f.scope.lookup(e.Var)
	base := code{b.name, postfix}
	if len(e.Args) == 0 && !b.indirect {
		base = prefix("&", base)
	}
	base = cast("unsigned long", base)
	if len(e.Args) == 0 || isConstant(e.Args[0], 0) {
		return base
	}
	size := number(fmt.Sprintf("%dUL", e.Type.Size()))
	return infix(loops.Add, base, infix(loops.Mul, size, f.converted(e.Args[0])))
}

func isConstant(e *loops.Expr, value int64) bool { return e.Op == loops.Const && e.Int == value }

// libraryFunction returns the built-in that computes a Call on scalars. It needs no
// header, and no name of the user's can hide it.
func libraryFunction(e *loops.Expr) string {
	switch t := e.Args[0].Type; {
	case e.Func == "abs" && t.Size() == 8:
		return "__builtin_labs"
	case t == loops.Float32 && !isTypeGeneric(e.Func):
		return "__builtin_" + e.Func + "f"
	}
	return "__builtin_" + e.Func
}

func isTypeGeneric(function string) bool {
	switch function {
	case "isfinite", "isinf", "isnan", "isnormal", "signbit":
		return true
	}
	return false
}

// extremum returns the helper for the Min or Max of two scalars.
func (l *library) extremum(op loops.Op, t loops.Type) string {
	key, order := "min", "<"
	if op == loops.Max {
		key, order = "max", ">"
	}
	if t != loops.Index {
		key += "_" + typeTag(t)
	}
	return l.helper(scalarSection, typeName(t), key, fmt.Sprintf("%s $a, %[1]s $b", typeName(t)),
		"return $a "+order+" $b ? $a : $b;")
}

func (f *function) floorDiv(numerator *loops.Expr, divisor int64) code {
	if divisor&(divisor-1) == 0 {
		// GNU C shifts a negative number arithmetically.
		return infix(loops.Shr, f.expr(numerator), number(fmt.Sprint(bits.TrailingZeros64(uint64(divisor)))))
	}
	return callOf(f.floorDivHelper(), f.converted(numerator).text, fmt.Sprint(divisor))
}

func (l *library) floorDivHelper() string {
	return l.helper(scalarSection, "long", "floor_div", "long $a, long $b", "return $a / $b - ($a % $b < 0);")
}
