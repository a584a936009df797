package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"polyloop/internal/loops"
)

// An argument is a value for a parameter or a receiver.
type argument struct {
	to *types.Var
	place
}

// inline runs translate inside the callee, whose declaration must be known.
func (t *translator) inline(e *ast.CallExpr, callee *types.Func, translate func(*ast.FuncDecl, []argument)) {
	callee = callee.Origin()
	decl, _ := t.declarations[callee].(*ast.FuncDecl)
	signature := callee.Signature()
	switch {
	case decl == nil || decl.Body == nil || signature.Variadic() || len(e.Args) != signature.Params().Len() ||
		slices.Contains(t.callers, decl) || t.errorIn(decl) != nil:
		panic(t.opaque(e))
	case t.unit.unsettled[callee]:
		panic(refusal{t.differs(e, callee)})
	}
	if why := t.unsettledIn(decl, map[types.Object]bool{}); why != nil {
		panic(refusal{why})
	}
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
	t.locals, t.typeArgs, t.callers = map[types.Object]local{}, t.typeArguments(e, signature), append(t.callers, decl)
	translate(decl, args)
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
func (t *translator) inlineEffects(e *ast.CallExpr, callee *types.Func) {
	if callee.Signature().Results().Len() > 0 {
		panic(t.opaque(e))
	}
	t.inline(e, callee, func(decl *ast.FuncDecl, args []argument) {
		for _, arg := range args {
			t.declare(e, arg.to, arg.place)
		}
		t.statements(decl.Body.List, token.RETURN)
	})
}

// inlineValue translates a call of a function that only computes its results. It becomes one
// expression, so that it may stand in a condition, a bound or a subscript.
func (t *translator) inlineValue(e *ast.CallExpr, callee *types.Func) (result place) {
	t.inline(e, callee, func(decl *ast.FuncDecl, args []argument) {
		for _, arg := range args {
			t.locals[arg.to] = local{place: arg.place}
		}
		results := callee.Origin().Signature().Results()
		if t.mayLeak(results, args) {
			panic(t.opaque(e))
		}
		for v := range results.Variables() {
			if v.Name() != "" && t.madeOf(v.Type()) != 0 {
				t.locals[v] = local{place: t.zero(e, v.Type())}
			}
		}
		result = evaluator{t, e, results}.run(decl.Body.List)
	})
	return result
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

// An evaluator runs a function on symbols. A variable stands for the expression last assigned
// to it, and each side of an if is followed to the end of the function.
type evaluator struct {
	*translator
	call    *ast.CallExpr
	results *types.Tuple
}

func (v evaluator) tooHard(s ast.Node) refusal {
	return v.refuse(v.call, "a function with results may only assign its own variables, branch and return",
		"%s cannot be inlined, because of the statement at %v", types.ExprString(v.call.Fun), v.pos(s.Pos()))
}

func (v evaluator) run(list []ast.Stmt) place {
	for i, s := range list {
		rest := list[i+1:]
		switch s := s.(type) {
		case *ast.ReturnStmt:
			return v.returned(s)
		case *ast.BlockStmt:
			return v.run(slices.Concat(s.List, rest))
		case *ast.IfStmt:
			v.assign(s.Init)
			return v.branch([]arm{{[]ast.Expr{s.Cond}, s.Body.List}, {body: listOf(s.Else)}}, nil, rest)
		case *ast.SwitchStmt:
			v.assign(s.Init)
			return v.branch(armsOf(s), v.tag(s), rest)
		default:
			v.assign(s)
		}
	}
	panic(v.opaque(v.call))
}

func (v evaluator) returned(s *ast.ReturnStmt) place {
	var results record
	for _, e := range s.Results {
		results = append(results, v.place(e))
	}
	for i := 0; len(s.Results) == 0 && i < v.results.Len(); i++ {
		named, ok := v.locals[v.results.At(i)]
		if !ok {
			panic(v.tooHard(s))
		}
		results = append(results, named.place)
	}
	if len(results) == 1 {
		return results[0]
	}
	return results
}

func (v evaluator) branch(arms []arm, tag *loops.Expr, rest []ast.Stmt) place {
	taken := slices.Concat(arms[0].body, rest)
	if len(arms) == 1 {
		return v.run(taken)
	}
	cond, before := v.matches(arms[0].tests, tag), maps.Clone(v.locals)
	var then, otherwise place
	v.when(cond, func() { then = v.run(taken) })
	v.locals = before
	v.when(loops.Apply(loops.Not, cond), func() { otherwise = v.branch(arms[1:], tag, rest) })
	if v.results.Len() == 1 {
		return v.merge(cond, then, otherwise, v.results.At(0).Type())
	}
	merged := record{}
	for i := range v.results.Len() {
		merged = append(merged, v.merge(cond, then.(record)[i], otherwise.(record)[i], v.results.At(i).Type()))
	}
	return merged
}

func (v evaluator) merge(cond *loops.Expr, then, otherwise place, typ types.Type) place {
	parts, ok := v.partsOf(typ)
	if !ok {
		return number{v.choose(v.call, cond, v.valueOf(v.call, then, typ), v.valueOf(v.call, otherwise, typ))}
	}
	merged := record{}
	for i, part := range parts {
		merged = append(merged, v.merge(cond, v.part(v.call, then, typ, i), v.part(v.call, otherwise, typ, i), part))
	}
	return merged
}

func isOutside(p place) bool {
	_, ok := p.(outside)
	return ok
}

// assign runs a statement, which may be nil, that sets variables of the function.
func (v evaluator) assign(s ast.Stmt) {
	if s == nil {
		return
	}
	assignments, ok := assignmentsIn(s)
	if !ok {
		panic(v.tooHard(s))
	}
	for _, a := range assignments {
		for i, value := range v.values(a) {
			name, ok := ast.Unparen(a.targets[i]).(*ast.Ident)
			object := v.info.ObjectOf(name)
			if _, own := v.locals[object]; !ok || !own && name.Name != "_" && v.info.Defs[name] == nil {
				panic(v.tooHard(s))
			}
			// A pointer to a variable would go on seeing its old value.
			if name.Name != "_" && holds[*types.Pointer](v.translator, object.Type()) && !isOutside(value) {
				panic(v.tooHard(s))
			}
			v.weigh(s, value)
			v.locals[object] = local{place: value}
		}
	}
}
