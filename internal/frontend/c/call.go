package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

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

// libraryFunction returns the family of a pure function, the type of its arguments and
// result, and the number of its arguments, which is 0 if the function is unknown.
func (t *translator) libraryFunction(name string) (family string, typ cc.Type, arity int) {
	if typ, ok := map[string]cc.Type{"abs": t.ast.Int, "labs": t.ast.Long, "llabs": t.ast.LongLong}[name]; ok {
		return "abs", typ, 1
	}
	if arity := mathArity(name); arity > 0 {
		return name, t.ast.Double, arity
	}
	family = strings.TrimSuffix(name, "f")
	return family, t.ast.Float, mathArity(family)
}

func (t *translator) call(n *cc.PostfixExpression) *loops.Expr {
	const hint = "call only <math.h> and static functions that just compute a value, or write the computation in place"
	callee, ok := unparen(n.PostfixExpression).(*cc.PrimaryExpression)
	if !ok || callee.Case != cc.PrimaryExpressionIdent {
		refuse(t.pos(n), hint, "a call through a pointer has unknown effects")
	}
	var args []cc.ExpressionNode
	for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		args = append(args, list.AssignmentExpression)
	}
	name := callee.Token.SrcStr()
	if definition := t.staticFunction(callee); definition != nil {
		return t.inline(n, definition, args)
	}
	plain, builtin := strings.CutPrefix(name, "__builtin_")
	family, typ, arity := t.libraryFunction(plain)
	if arity == 0 || arity != len(args) {
		refuse(t.pos(n), hint, "the call to %s has unknown effects", name)
	}
	if !builtin && !t.isLibrary(callee, typ, arity) {
		refuse(t.pos(n), "include its header, and give your own function another name", "%s is not the C library's function", name)
	}
	t.pinPlain(&macro{name: name, function: true, params: make([]string, arity)})
	call := &loops.Expr{Op: loops.Call, Type: t.scalarType(n, typ), Func: family}
	for _, arg := range args {
		translate := func() *loops.Expr { return convert(t.value(arg), call.Type) }
		// A compiler folds sin(PI) or pow(x, TWO), perhaps to other bits than the library returns.
		if isRounded(family) && arg.Value() != cc.Unknown {
			call.Args = append(call.Args, with(&t.byValue, translate))
		} else {
			call.Args = append(call.Args, translate())
		}
	}
	return call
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
func (t *translator) isLibrary(callee *cc.PrimaryExpression, typ cc.Type, arity int) bool {
	d := declaratorOf(callee)
	if d == nil || d.IsParam() || d.IsFuncDef() {
		return false
	}
	signature, ok := d.Type().(*cc.FunctionType)
	if !ok || signature.Result().Kind() != typ.Kind() || len(signature.Parameters()) != arity ||
		slices.ContainsFunc(signature.Parameters(), func(p *cc.Parameter) bool { return p.Type().Kind() != typ.Kind() }) {
		return false
	}
	return !slices.ContainsFunc(t.ast.Scope.Nodes[callee.Token.SrcStr()], func(n cc.Node) bool {
		d, ok := n.(*cc.Declarator)
		return ok && (d.IsFuncDef() || d.IsStatic())
	})
}
