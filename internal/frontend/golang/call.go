package golang

import (
	"go/ast"
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"polyloop/internal/loops"
)

func (t *translator) call(e *ast.CallExpr) place {
	if t.info.Types[e.Fun].IsType() {
		return t.conversion(e)
	}
	switch callee := typeutil.Callee(t.info, e).(type) {
	case *types.Builtin:
		switch callee.Name() {
		case "len":
			return number{t.length(e, t.place(e.Args[0]), t.typeOf(e.Args[0]))}
		case "min", "max":
			return number{t.extremum(e, callee.Name() == "min", t.numbers(e.Args))}
		case "make", "new", "append":
			panic(t.refuse(e, "allocate before the loops", "the loop allocates with %s", callee.Name()))
		}
	case *types.Func:
		if callee.Pkg() != nil && callee.Pkg().Path() == "math" {
			return number{t.math(e, callee)}
		}
	}
	return t.inlineValue(e)
}

func (t *translator) opaque(e *ast.CallExpr) refusal {
	return t.refuse(e, "only math, len, min, max and simple functions of this module may be called",
		"the loop calls %s", types.ExprString(e.Fun))
}

func (t *translator) numbers(list []ast.Expr) []*loops.Expr {
	var numbers []*loops.Expr
	for _, e := range list {
		numbers = append(numbers, t.number(e))
	}
	return numbers
}

func (t *translator) conversion(e *ast.CallExpr) place {
	from, to := t.typeOf(e.Args[0]), t.typeOf(e)
	if types.Identical(t.shape(from), t.shape(to)) {
		if _, isStruct := t.shape(to).(*types.Struct); !isStruct {
			return t.place(e.Args[0])
		}
	}
	if t.storedAs(to) == 0 {
		panic(t.unsupported(e, to))
	}
	x := t.number(e.Args[0])
	// Rounding these to 64 bits first changes nothing, and 32 bits have twice the lanes.
	if (x.Func == "sqrt" || x.Func == "fabs") && t.storedAs(to) == loops.Float32 {
		if arg := x.Args[0]; arg.Op == loops.Convert && arg.Args[0].Type == loops.Float32 {
			return number{t.pure(e, x.Func, arg.Args[0])}
		}
	}
	return number{convert(x, t.storedAs(to))}
}

// extremum translates the built-in min or max.
func (t *translator) extremum(at ast.Node, least bool, operands []*loops.Expr) *loops.Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	// Halving keeps the tree small, and leaves the accumulator of m = min(m, x, y) on its own.
	half := len(operands) / 2
	a, b := t.extremum(at, least, operands[:half]), t.extremum(at, least, operands[half:])
	ofFloats, test := loops.Maximum, loops.Greater
	if least {
		ofFloats, test = loops.Minimum, loops.Less
	}
	if a.Type.IsFloat() {
		return t.located(at, loops.Apply(ofFloats, a, b))
	}
	return t.choose(at, loops.Apply(test, a, b), a, b)
}

// math translates a function of the package math.
func (t *translator) math(e *ast.CallExpr, callee *types.Func) *loops.Expr {
	name, signature := callee.Name(), callee.Signature()
	if len(e.Args) != signature.Params().Len() {
		panic(t.opaque(e))
	}
	args := t.numbers(e.Args)
	switch name {
	case "Sqrt", "Floor", "Ceil", "Trunc", "Copysign", "FMA": // IEEE 754 fixes their results
		return t.pure(e, strings.ToLower(name), args...)
	case "Round": // the sum reaches the next integer just if the fraction is at least a half
		return t.pure(e, "trunc", loops.Apply(loops.Add, args[0], t.pure(e, "copysign", float(math.Nextafter(0.5, 0)), args[0])))
	case "RoundToEven":
		return t.pure(e, "nearbyint", args...)
	case "Abs":
		return t.pure(e, "fabs", args...)
	case "IsNaN":
		return t.located(e, loops.Apply(loops.NotEqual, args[0], args[0]))
	case "Signbit":
		return t.located(e, loops.Apply(loops.Less, t.pure(e, "copysign", float(1), args[0]), float(0)))
	case "NaN":
		return float(math.NaN())
	case "Inf":
		if args[0].Op == loops.Const {
			return float(math.Inf(int(args[0].Int)))
		}
	case "Min", "Max":
		return t.mathExtremum(e, name == "Min", args)
	}
	isOther := func(v *types.Var) bool { return v.Type() != types.Typ[types.Float64] }
	if signature.Results().Len() != 1 || len(args) == 0 ||
		slices.ContainsFunc(slices.AppendSeq(slices.Collect(signature.Params().Variables()), signature.Results().Variables()), isOther) {
		panic(t.refuse(e, "only those from float64s to a float64 are known", "the loop calls math.%s", name))
	}
	return t.pure(e, "math."+name, args...)
}

// mathExtremum translates math.Min or math.Max, in which an infinity beats even a NaN.
func (t *translator) mathExtremum(at ast.Node, least bool, args []*loops.Expr) *loops.Expr {
	beyond, largest := loops.Greater, math.MaxFloat64
	if least {
		beyond, largest = loops.Less, -math.MaxFloat64
	}
	result := t.extremum(at, least, args)
	for i, arg := range args {
		if other := args[1-i]; arg.Op != loops.Const && other.Op != loops.Const || math.IsInf(arg.Float, 0) {
			result = t.choose(at, loops.Apply(beyond, arg, float(largest)), arg, result)
		}
	}
	return result
}

func (t *translator) pure(at ast.Node, name string, args ...*loops.Expr) *loops.Expr {
	return t.located(at, &loops.Expr{Op: loops.Call, Type: args[0].Type, Func: name, Args: args})
}

func float(value float64) *loops.Expr {
	return &loops.Expr{Op: loops.Const, Type: loops.Float64, Float: value}
}

// callStatement translates a call whose results, if any, are dropped.
func (t *translator) callStatement(e *ast.CallExpr) {
	if name := t.builtin(e); name == "clear" || name == "copy" {
		t.fill(e)
	} else {
		t.inlineEffects(e)
	}
}

// builtin returns the name of the built-in function that e calls, or "".
func (t *translator) builtin(e ast.Expr) string {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if callee, ok := typeutil.Callee(t.info, call).(*types.Builtin); ok {
			return callee.Name()
		}
	}
	return ""
}

// fill translates clear(to) and copy(to, from) as loops.
func (t *translator) fill(e *ast.CallExpr) {
	typ := t.typeOf(e.Args[0])
	if t.elementOf(typ) == nil {
		panic(t.unsupported(e, typ))
	}
	var windows []window
	var lengths []*loops.Expr
	for _, arg := range e.Args {
		w := t.copyOf(arg, "slice", t.window(arg, t.place(arg), t.typeOf(arg)), typ).(window)
		windows, lengths = append(windows, w), append(lengths, t.lengthOf(arg, w))
	}
	if len(windows) == 2 && windows[0].array == windows[1].array {
		panic(t.refuse(e, "write it as a loop", "copy moves elements within %s", windows[0].array.Name))
	}
	t.repeat(t.countTo(e, "element", t.extremum(e, true, lengths)), func(i *loops.Expr) {
		element := t.elementOf(typ)
		value := t.zero(e, element)
		if len(windows) == 2 {
			value = t.element(e, windows[1], typ, i)
		}
		t.store(e, t.element(e, windows[0], typ, i), value, element)
	})
}
