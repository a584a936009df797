package golang

import (
	"fmt"
	"go/token"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/loops"
)

// A spelling is the text of an expression, and the precedence of its outermost operator.
type spelling struct {
	text  string
	binds int
}

func (s spelling) within(least int) string {
	if s.binds < least {
		return "(" + s.text + ")"
	}
	return s.text
}

func primary(text string) spelling { return spelling{text, token.HighestPrec} }

func callOf(function string, args ...string) spelling {
	return primary(function + "(" + strings.Join(args, ", ") + ")")
}

func prefix(operator string, operand spelling) spelling {
	return spelling{operator + operand.within(token.HighestPrec), token.UnaryPrec}
}

func infix(op loops.Op, left, right spelling) spelling {
	const longLine = 60
	operator := [...]token.Token{
		loops.Add: token.ADD, loops.Sub: token.SUB, loops.Mul: token.MUL, loops.Div: token.QUO, loops.Rem: token.REM,
		loops.BitAnd: token.AND, loops.BitOr: token.OR, loops.BitXor: token.XOR, loops.Shl: token.SHL, loops.Shr: token.SHR,
		loops.Less: token.LSS, loops.LessEqual: token.LEQ, loops.Greater: token.GTR, loops.GreaterEqual: token.GEQ,
		loops.Equal: token.EQL, loops.NotEqual: token.NEQ, loops.And: token.LAND, loops.Or: token.LOR,
	}[op]
	binds, space := operator.Precedence(), " "
	if lastLine := left.text[strings.LastIndexByte(left.text, '\n')+1:]; binds <= token.LAND.Precedence() && len(lastLine) > longLine {
		space = "\n"
	}
	return spelling{left.within(binds) + " " + operator.String() + space + right.within(binds+1), binds}
}

// expr spells a scalar. A constant may come out untyped.
func (f *function) expr(e *loops.Expr) spelling {
	switch e.Op {
	case loops.Const:
		return constant(e)
	case loops.Load:
		return f.load(e)
	case loops.Address:
		return f.address(e.Args[0])
	case loops.RowLength:
		return callOf(f.helper("RowLength"), f.name(e.Var), f.expr(e.Args[0]).text)
	case loops.Convert:
		if e.Args[0].Type == loops.Bool {
			return f.expr(loops.Apply(loops.Select, e.Args[0], number(e.Type, 1), number(e.Type, 0)))
		}
		return callOf(e.Type.String(), f.variable(e.Args[0]).text)
	case loops.Neg:
		return prefix("-", f.variable(e.Args[0]))
	case loops.Complement:
		return prefix("^", f.variable(e.Args[0]))
	case loops.Not:
		return prefix("!", f.expr(e.Args[0]))
	case loops.Select:
		return f.selection(e)
	case loops.Min, loops.Max, loops.Minimum, loops.Maximum:
		return f.extremum(e)
	case loops.FloorDiv:
		if divisor := uint64(e.Args[1].Int); bits.OnesCount64(divisor) == 1 {
			return infix(loops.Shr, f.variable(e.Args[0]), primary(strconv.Itoa(bits.TrailingZeros64(divisor))))
		}
		return callOf(f.helper("FloorDiv"), f.arguments(e.Args)...)
	case loops.Call:
		return f.call(e)
	case loops.Shl, loops.Shr:
		return f.shift(e)
	}
	return f.binary(e)
}

func number(t loops.Type, value int64) *loops.Expr {
	return &loops.Expr{Op: loops.Const, Type: t, Int: value, Float: float64(value)}
}

// typed spells e so that it shows its type.
func (f *function) typed(e *loops.Expr) spelling {
	if e.Op == loops.Const && e.Type != loops.Bool {
		return callOf(e.Type.String(), constant(e).text)
	}
	return f.expr(e)
}

// variable spells e so that it is no constant. Go computes with those exactly, and refuses overflow.
func (f *function) variable(e *loops.Expr) spelling {
	if e.Op == loops.Const {
		return callOf(f.helper("Variable"), f.typed(e).text)
	}
	return f.expr(e)
}

func (f *function) arguments(args []*loops.Expr) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = f.expr(arg).text
	}
	return texts
}

// operands spells two operands, of which one at most is a constant.
func (f *function) operands(e *loops.Expr) (left, right spelling) {
	a, b := e.Args[0], e.Args[1]
	switch {
	case b.Op != loops.Const:
		return f.expr(a), f.expr(b)
	case (e.Op == loops.Div || e.Op == loops.Rem) && constant(b).text == "0":
		return f.expr(a), f.variable(b)
	}
	return f.variable(a), f.expr(b)
}

func (f *function) binary(e *loops.Expr) spelling {
	if e.Op == loops.And || e.Op == loops.Or {
		return f.junction(e)
	}
	left, right := f.operands(e)
	result := infix(e.Op, left, right)
	if (e.Op == loops.Mul || e.Op == loops.Div) && e.Type.IsFloat() && !f.kernel.variant.Fuse {
		// The conversion forbids fusing with an addition. A division may become a product.
		return callOf(e.Type.String(), result.text)
	}
	return result
}

// junction spells a chain of && or of ||. An operand stands in it once, or go vet complains.
func (f *function) junction(e *loops.Expr) spelling {
	var operands []*loops.Expr
	e.Walk(func(part *loops.Expr) bool {
		if part.Op != e.Op && !slices.ContainsFunc(operands, part.Same) {
			operands = append(operands, part)
		}
		return part.Op == e.Op
	})
	result := f.expr(operands[0])
	for _, operand := range operands[1:] {
		result = infix(e.Op, result, f.expr(operand))
	}
	return result
}

// shift masks the count, which saves the compiler its tests for a large or negative one.
func (f *function) shift(e *loops.Expr) spelling {
	highest := int64(8*e.Type.Size() - 1)
	count := primary(fmt.Sprint(e.Args[1].Int & highest))
	if e.Args[1].Op != loops.Const {
		count = infix(loops.BitAnd, f.expr(e.Args[1]), primary(fmt.Sprint(highest)))
	}
	return infix(e.Op, f.variable(e.Args[0]), count)
}

func (f *function) selection(e *loops.Expr) spelling {
	test, yes, no := f.expr(e.Args[0]).text, f.typed(e.Args[1]).text, f.expr(e.Args[2]).text
	if e.Args[1].MayTrap() || e.Args[2].MayTrap() {
		return primary(fmt.Sprintf("func() %s {\nif %s {\nreturn %s\n}\nreturn %s\n}()", e.Type, test, yes, no))
	}
	return callOf(f.helper("Choose"), test, yes, no)
}

func (f *function) extremum(e *loops.Expr) spelling {
	builtin, conditional := "min", "Least"
	if e.Op == loops.Max || e.Op == loops.Maximum {
		builtin, conditional = "max", "Greatest"
	}
	left, right := f.operands(e)
	if e.Type.IsFloat() && (e.Op == loops.Min || e.Op == loops.Max) {
		return callOf(f.helper(conditional), left.text, right.text)
	}
	return callOf(builtin, left.text, right.text)
}

// call spells a function of package math, which all take and return float64.
func (f *function) call(e *loops.Expr) spelling {
	name, known := map[string]string{
		"sqrt": "math.Sqrt", "fabs": "math.Abs", "floor": "math.Floor", "ceil": "math.Ceil",
		"trunc": "math.Trunc", "nearbyint": "math.RoundToEven", "copysign": "math.Copysign", "fma": "math.FMA",
	}[e.Func]
	switch {
	case e.Func == "abs":
		return f.expr(loops.Apply(loops.Max, e.Args[0], loops.Apply(loops.Neg, e.Args[0])))
	case strings.HasPrefix(e.Func, "math."):
		name = e.Func
	case !known || e.Func == "fma" && e.Type != loops.Float64:
		f.kernel.failure = fmt.Errorf("the function %s has no equal in Go", e.Func)
	}
	var args []string
	for _, arg := range e.Args {
		args = append(args, f.expr(arg.As(loops.Float64)).text)
	}
	if e.Type == loops.Float32 {
		return callOf("float32", callOf(name, args...).text)
	}
	return callOf(name, args...)
}

func (f *function) load(e *loops.Expr) spelling {
	switch {
	case len(e.Args) > 0:
		return prefix("*", callOf("(*"+e.Type.String()+")", f.pointer(e)))
	case f.scope.lookup(e.Var).indirect:
		return prefix("*", primary(f.name(e.Var)))
	}
	return primary(f.name(e.Var))
}

// pointer spells the unsafe.Pointer to an element.
func (f *function) pointer(e *loops.Expr) string {
	start := f.name(e.Var)
	row, column := rowAndColumn(e)
	if e.Args[0].Op == loops.InRow {
		start = callOf(f.helper("Row"), start, f.expr(row).text).text
	}
	return callOf("unsafe.Add", start, f.offset(e.Type, column).text).text
}

// offset spells a subscript in bytes.
func (f *function) offset(element loops.Type, subscript *loops.Expr) spelling {
	switch size := int64(element.Size()); {
	case subscript.Op == loops.Const:
		return f.typed(loops.Int(loops.Index, size*subscript.Int))
	case size > 1:
		return infix(loops.Mul, primary(fmt.Sprint(size)), f.expr(subscript))
	}
	return f.expr(subscript)
}

// address computes in integers, as the element may lie outside any object.
func (f *function) address(e *loops.Expr) spelling {
	pointer := f.scope.lookup(e.Var).address
	if pointer == "" {
		pointer = f.name(e.Var)
	}
	base := primary("uint64(uintptr(" + pointer + "))")
	if len(e.Args) == 0 || e.Args[0].Op == loops.Const && e.Args[0].Int == 0 {
		return base
	}
	return infix(loops.Add, base, infix(loops.Mul, primary(fmt.Sprint(e.Type.Size())), f.expr(e.Args[0].As(loops.Uint64))))
}

func constant(e *loops.Expr) spelling {
	var text string
	switch unused := 64 - 8*e.Type.Size(); {
	case e.Type == loops.Bool:
		text = strconv.FormatBool(e.Int != 0)
	case e.Type.IsSigned():
		text = strconv.FormatInt(e.Int<<unused>>unused, 10)
	case e.Type.IsInteger():
		text = strconv.FormatUint(uint64(e.Int)<<unused>>unused, 10)
	default:
		text = floatLiteral(e)
	}
	if text[0] == '-' {
		return spelling{text, token.UnaryPrec}
	}
	return primary(text)
}

// floatLiteral spells by its bits a number that is no constant to Go: -0, an infinity or NaN.
func floatLiteral(e *loops.Expr) string {
	value, pattern := e.Float, math.Float64bits(e.Float)
	if e.Type == loops.Float32 {
		value, pattern = float64(float32(value)), uint64(math.Float32bits(float32(value)))
	}
	if math.IsNaN(value) || math.IsInf(value, 0) || value == 0 && math.Signbit(value) {
		return fmt.Sprintf("math.Float%dfrombits(%#x)", 8*e.Type.Size(), pattern)
	}
	return strconv.FormatFloat(value, 'g', -1, 8*e.Type.Size())
}
