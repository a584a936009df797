package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// An argument is a value for a parameter or a receiver.
type argument struct {
	to *types.Var
	place
}

// A callee is a function that can be inlined: one that is declared, or a literal.
type callee struct {
	ast.Node
	body      *ast.BlockStmt
	signature *types.Signature
	captured  map[types.Object]local // the region's variables that a literal may see
}

func (callee) isPlace() {}

func (t *translator) closure(literal *ast.FuncLit, captured map[types.Object]local) callee {
	return callee{literal, literal.Body, t.typeOf(literal).(*types.Signature), captured}
}

// calleeOf returns the function that e calls, or refuses if that is not known.
func (t *translator) calleeOf(e *ast.CallExpr) (c callee) {
	switch f := typeutil.Callee(t.info, e).(type) {
	case *types.Var:
		if name, ok := ast.Unparen(e.Fun).(*ast.Ident); ok {
			c, _ = t.variable(name).(callee)
		}
	case *types.Func:
		decl, _ := t.declarations[f.Origin()].(*ast.FuncDecl)
		if decl == nil || t.errorIn(decl) != nil {
			break
		}
		if t.unit.unsettled[f.Origin()] {
			panic(refusal{t.differs(e, f)})
		}
		if why := t.unsettledIn(decl, map[types.Object]bool{}); why != nil {
			panic(refusal{why})
		}
		c = callee{Node: decl, body: decl.Body, signature: f.Origin().Signature()}
	}
	recurs := slices.ContainsFunc(t.callers, func(outer callee) bool { return outer.Node == c.Node })
	if c.body == nil || recurs || c.signature.Variadic() || len(e.Args) != c.signature.Params().Len() {
		panic(t.opaque(e))
	}
	return c
}

// inline runs translate inside a callee.
func (t *translator) inline(e *ast.CallExpr, c callee, translate func([]argument)) {
	signature := c.signature
	var args []argument
	if receiver := signature.Recv(); receiver != nil {
		args = append(args, argument{receiver, t.receiver(e, receiver)})
		t.weigh(e, args[0].place)
	}
	for i, arg := range e.Args {
		value := t.place(arg)
		t.weigh(arg, value)
		args = append(args, argument{signature.Params().At(i), value})
	}
	locals, typeArgs := t.locals, t.typeArgs
	t.suspended = append(t.suspended, locals)
	t.locals, t.typeArgs, t.callers = map[types.Object]local{}, t.typeArguments(e, signature), append(t.callers, c)
	maps.Copy(t.locals, c.captured)
	translate(args)
	t.locals, t.typeArgs, t.callers = locals, typeArgs, t.callers[:len(t.callers)-1]
	t.suspended = t.suspended[:len(t.callers)]
}

// weigh refuses a value that is too large to be substituted again.
func (t *translator) weigh(at ast.Node, p place) {
	switch p := p.(type) {
	case number:
		t.spend(at, p.Expr)
	case window:
		t.spend(at, p.offset, p.length)
	case record:
		for _, part := range p {
			t.weigh(at, part)
		}
	}
}

func (t *translator) receiver(e *ast.CallExpr, receiver *types.Var) place {
	method, _ := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	selection := t.info.Selections[method]
	if selection == nil || selection.Kind() != types.MethodVal {
		panic(t.opaque(e))
	}
	path := selection.Index()
	p, typ := t.descend(e, t.place(method.X), t.typeOf(method.X), path[:len(path)-1])
	switch {
	case !isPointer(receiver.Type()):
		p, _ = t.followAny(e, p, typ)
	case !isPointer(typ):
		p = pointer{p}
	}
	return p
}

func (t *translator) typeArguments(e *ast.CallExpr, signature *types.Signature) map[*types.TypeParam]types.Type {
	arguments := map[*types.TypeParam]types.Type{}
	maps.Copy(arguments, t.typeArgs)
	for i := range signature.RecvTypeParams().Len() {
		receiver := t.info.Selections[ast.Unparen(e.Fun).(*ast.SelectorExpr)].Obj().(*types.Func).Signature().Recv().Type()
		if to, ok := receiver.Underlying().(*types.Pointer); ok {
			receiver = to.Elem()
		}
		arguments[signature.RecvTypeParams().At(i)] = t.shape(types.Unalias(receiver).(*types.Named).TypeArgs().At(i))
	}
	for n := range ast.Preorder(e.Fun) {
		name, _ := n.(*ast.Ident)
		if instance, ok := t.info.Instances[name]; ok {
			for i := range signature.TypeParams().Len() {
				arguments[signature.TypeParams().At(i)] = t.shape(instance.TypeArgs.At(i))
			}
			break
		}
	}
	return arguments
}

// inlineEffects translates a call of a function without results, such as m.Set(i, j, v).
func (t *translator) inlineEffects(e *ast.CallExpr) {
	c := t.calleeOf(e)
	if c.signature.Results().Len() > 0 {
		panic(t.opaque(e))
	}
	t.inline(e, c, func(args []argument) {
		for _, arg := range args {
			t.declare(e, arg.to, arg.place)
		}
		t.statements(c.body.List, token.RETURN)
	})
}

// inlineValue translates a call of a function that only computes its results. Unless that takes a
// loop, it becomes one expression, so that it may stand in a condition, a bound or a subscript.
func (t *translator) inlineValue(e *ast.CallExpr) (result place) {
	c := t.calleeOf(e)
	v := evaluator{t, e, c, c.signature.Results()}
	t.inline(e, c, func(args []argument) {
		if t.mayLeak(v.results, args) {
			return
		}
		for named := range v.results.Variables() {
			if named.Name() != "" && t.madeOf(named.Type()) != 0 {
				args = append(args, argument{named, t.zero(e, named.Type())})
			}
		}
		if holdsNode(c.body, isLoop) {
			result = v.runLoops(args)
			return
		}
		for _, arg := range args {
			t.locals[arg.to] = local{place: arg.place}
		}
		result = v.run(c.body.List)
	})
	if result == nil {
		panic(t.opaque(e))
	}
	return result
}

func isLoop(s ast.Stmt) bool {
	_, isFor := s.(*ast.ForStmt)
	_, isRange := s.(*ast.RangeStmt)
	return isFor || isRange
}

// runLoops emits the body of a function such as dot(a, b) before the statement that calls it.
// That is the same as running it in the midst of that statement, as it changes nothing but its own variables.
func (v evaluator) runLoops(args []argument) place {
	if v.inCondition {
		panic(v.refuse(v.call, "assign its result to a variable first", "%s has a loop, and is called in a condition", types.ExprString(v.call.Fun)))
	}
	list, start := v.callee.body.List, len(v.out)
	last := len(list) - 1
	for _, s := range list[:last] {
		if holdsNode(s, func(*ast.ReturnStmt) bool { return true }) {
			panic(v.tooHard(s))
		}
	}
	returns, ok := list[last].(*ast.ReturnStmt)
	if !ok {
		panic(v.tooHard(list[last]))
	}
	for _, arg := range args {
		v.declare(v.call, arg.to, arg.place)
	}
	v.statements(list[:last], token.ILLEGAL)
	if changed := firstOuterStore(v.out[start:]); changed != nil {
		panic(v.refuse(v.call, "a function with results may assign only its own variables", "%s changes %s", types.ExprString(v.call.Fun), changed.Name))
	}
	return v.returned(returns)
}

// firstOuterStore returns the first variable that body assigns but does not declare, or nil.
func firstOuterStore(body []loops.Stmt) (outer *loops.Var) {
	own := map[*loops.Var]bool{}
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.Declare:
			own[s.Var] = true
		case *loops.For:
			own[s.Counter] = own[s.Counter] || s.Declares
		case *loops.Rebind:
			outer = cmp.Or(outer, s.Targets[0])
		}
	})
	loops.WalkStores(body, func(v *loops.Var, _ diag.Pos) {
		if !own[v] {
			outer = cmp.Or(outer, v)
		}
	})
	return outer
}

// mayLeak reports whether a result may lead into a parameter, which is not a copy here.
func (t *translator) mayLeak(results *types.Tuple, args []argument) bool {
	return holds[*types.Pointer](t, results) ||
		holds[*types.Slice](t, results) && slices.ContainsFunc(args, func(arg argument) bool { return holds[*types.Array](t, arg.to.Type()) })
}

// holds reports whether a value of a type is a T, or has one among its fields or elements.
func holds[T types.Type](t *translator, typ types.Type) bool {
	parts, _ := t.partsOf(typ)
	if tuple, ok := typ.(*types.Tuple); ok {
		for v := range tuple.Variables() {
			parts = append(parts, v.Type())
		}
	}
	_, is := t.shape(typ).(T)
	return is || slices.ContainsFunc(parts, func(part types.Type) bool { return holds[T](t, part) })
}
