package golang

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"polyloop/internal/loops"
)

// An evaluator runs a function on symbols. A variable stands for the expression last assigned
// to it, and each side of an if is followed to the end of the function. The result of
// a side that panics is nil.
type evaluator struct {
	*translator
	call    *ast.CallExpr
	callee  callee
	results *types.Tuple
}

func (v evaluator) tooHard(s ast.Node) refusal {
	return v.refuse(v.call, "a function with results may assign only its own variables, and return after a loop only at its end",
		"%s cannot be inlined, because of the statement at %v", types.ExprString(v.call.Fun), v.pos(s.Pos()))
}

func (v evaluator) run(list []ast.Stmt) place {
	for i, s := range list {
		rest := list[i+1:]
		if v.panics(list[i:]) {
			return nil
		}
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
	if v.locals = before; then == nil {
		return v.branch(arms[1:], tag, rest)
	}
	if v.when(loops.Apply(loops.Not, cond), func() { otherwise = v.branch(arms[1:], tag, rest) }); otherwise == nil {
		return then
	}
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
			if !ok || name.Name != "_" && !spans(v.callee, object.Pos()) {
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
