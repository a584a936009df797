package c

import (
	"math"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// mathArity returns the number of arguments of a pure function of <math.h> whose arguments and
// result are all double, and 0 for any other name.
func mathArity(name string) int {
	switch name {
	case "sqrt", "cbrt", "fabs", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p",
		"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
		"erf", "erfc", "tgamma", "floor", "ceil", "trunc", "round", "rint", "nearbyint":
		return 1
	case "fmin", "fmax", "fdim", "fmod", "remainder", "pow", "atan2", "hypot", "copysign":
		return 2
	case "fma":
		return 3
	}
	return 0
}

// A libraryFunction is a pure function of the C library.
type libraryFunction struct {
	family          string // its loops.Expr.Func
	operand, result cc.Type
	arity           int // 0 if the function is unknown
}

func (u *unit) libraryFunction(name string) libraryFunction {
	if typ, ok := map[string]cc.Type{"abs": u.ast.Int, "labs": u.ast.Long, "llabs": u.ast.LongLong}[name]; ok {
		return libraryFunction{"abs", typ, typ, 1}
	}
	typ := u.ast.Double
	if family, single := strings.CutSuffix(name, "f"); single && mathArity(name) == 0 {
		name, typ = family, u.ast.Float
	}
	switch name {
	case "lrint", "lround":
		return libraryFunction{name[1:], typ, u.ast.Long, 1}
	case "llrint", "llround":
		return libraryFunction{name[2:], typ, u.ast.LongLong, 1}
	}
	return libraryFunction{name, typ, typ, mathArity(name)}
}

// classification translates the built-ins behind isnan, isinf and isfinite. It returns nil for any other call.
func (t *translator) classification(name string, args []cc.ExpressionNode) *loops.Expr {
	if !slices.Contains([]string{"__builtin_isnan", "__builtin_isinf_sign", "__builtin_isfinite"}, name) || len(args) != 1 || !cc.IsFloatingPointType(args[0].Type()) {
		return nil
	}
	x := t.value(args[0])
	greatest := &loops.Expr{Op: loops.Const, Type: x.Type, Float: math.MaxFloat64}
	if x.Type == loops.Float32 {
		greatest.Float = math.MaxFloat32
	}
	switch name {
	case "__builtin_isnan":
		return loops.Apply(loops.NotEqual, x, x)
	case "__builtin_isfinite":
		return loops.Apply(loops.LessEqual, &loops.Expr{Op: loops.Call, Type: x.Type, Func: "fabs", Args: []*loops.Expr{x}}, greatest)
	}
	above, below := loops.Apply(loops.Greater, x, greatest), loops.Apply(loops.Less, x, negate(greatest))
	return loops.Apply(loops.Sub, above.As(loops.Int32), below.As(loops.Int32))
}

// callStatement translates a call whose value is not used.
func (t *translator) callStatement(n *cc.PostfixExpression) []loops.Stmt {
	if t.definitionOf(n) != nil {
		return t.inline(n).body
	}
	if loop := t.bulkCall(n); loop != nil {
		return []loops.Stmt{loop}
	}
	t.call(n)
	return nil
}

func (t *translator) refuseCall(n *cc.PostfixExpression) {
	const hint = "call only <math.h> and functions that the file or its headers define, or write the computation in place"
	if d := declaratorOf(n.PostfixExpression); d == nil || d.Type().Kind() != cc.Function {
		refuse(t.pos(n), hint, "a call through a pointer has unknown effects")
	}
	refuse(t.pos(n), hint, "the call to %s has unknown effects", excerpt(n.PostfixExpression))
}

// call translates a call whose value is a number.
func (t *translator) call(n *cc.PostfixExpression) *loops.Expr {
	if t.definitionOf(n) != nil {
		t.scalarType(n, n.Type())
		return t.inlineValue(n).results[0]
	}
	callee, ok := unparen(n.PostfixExpression).(*cc.PrimaryExpression)
	if !ok || callee.Case != cc.PrimaryExpressionIdent {
		t.refuseCall(n)
	}
	name, args := callee.Token.SrcStr(), argumentsOf(n)
	if test := t.classification(name, args); test != nil {
		return test
	}
	plain, builtin := strings.CutPrefix(name, "__builtin_")
	f := t.libraryFunction(plain)
	if f.arity == 0 || f.arity != len(args) {
		t.refuseCall(n)
	}
	if !builtin && !t.isLibrary(callee, f) {
		refuse(t.pos(n), "include its header, and give your own function another name", "%s is not the C library's function", name)
	}
	t.pinPlain(&cpp.Macro{Name: name, Function: true, Params: make([]string, f.arity)})
	call := &loops.Expr{Op: loops.Call, Type: t.scalarType(n, f.operand), Func: f.family}
	for _, arg := range args {
		translate := func() *loops.Expr { return convert(t.value(arg), call.Type) }
		// A compiler folds sin(PI) or pow(x, TWO), perhaps to other bits than the library returns.
		if isRounded(f.family) && arg.Value() != cc.Unknown {
			call.Args = append(call.Args, with(&t.byValue, translate))
		} else {
			call.Args = append(call.Args, translate())
		}
	}
	return call.As(t.scalarType(n, f.result))
}

// isRounded reports whether implementations of a function may differ in the last bit.
func isRounded(family string) bool {
	switch family {
	case "abs", "sqrt", "fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint",
		"fmin", "fmax", "fdim", "fmod", "remainder", "copysign", "fma":
		return false
	}
	return true
}

// isLibrary reports whether callee is an external function that has the library's prototype
// and that the file does not define.
func (t *translator) isLibrary(callee *cc.PrimaryExpression, f libraryFunction) bool {
	d := declaratorOf(callee)
	if d == nil || d.IsParam() || d.IsFuncDef() {
		return false
	}
	signature, ok := d.Type().(*cc.FunctionType)
	if !ok || signature.Result().Kind() != f.result.Kind() || len(signature.Parameters()) != f.arity ||
		slices.ContainsFunc(signature.Parameters(), func(p *cc.Parameter) bool { return p.Type().Kind() != f.operand.Kind() }) {
		return false
	}
	return !slices.ContainsFunc(t.ast.Scope.Nodes[callee.Token.SrcStr()], func(n cc.Node) bool {
		d, ok := n.(*cc.Declarator)
		return ok && (d.IsFuncDef() || d.IsStatic())
	})
}
