package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"polyloop/internal/diag"
)

// A function is what the regions of one have in common.
type function struct {
	*unit
	decl  *ast.FuncDecl
	label string
	instance
	// Each instance numbers the loops afresh, after those of the instances before it.
	before, total int

	loops     []ast.Stmt                    // as they are written
	literals  []*ast.FuncLit                // likewise
	closures  map[types.Object]*ast.FuncLit // the variables that always hold one literal
	targets   map[types.Object]bool         // the labels that a goto names
	addressed map[types.Object]bool         // the variables that a pointer may lead into
	unsettled *diag.Diagnostic              // why another build may read it differently
}

func (u *unit) survey(decl *ast.FuncDecl, label string) *function {
	f := &function{unit: u, decl: decl, label: label, closures: map[types.Object]*ast.FuncLit{}, targets: map[types.Object]bool{},
		addressed: u.addressedIn(decl.Body), unsettled: u.unsettledIn(decl, map[types.Object]bool{})}
	for n := range ast.Preorder(decl.Body) {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			f.loops = append(f.loops, n.(ast.Stmt))
		case *ast.FuncLit:
			f.literals = append(f.literals, n)
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				f.targets[u.info.Uses[n.Label]] = true
			}
		}
	}
	for v, value := range f.steadyVariables() {
		// One in the header of a loop would go on seeing the variables of the first iteration.
		if literal, ok := ast.Unparen(value).(*ast.FuncLit); ok && !f.inHeader(v.Pos()) {
			f.closures[v] = literal
		}
	}
	return f
}

// steadyVariables returns the local variables that nothing but their declaration assigns, with its expression.
func (f *function) steadyVariables() map[types.Object]ast.Expr {
	values, changed := map[types.Object]ast.Expr{}, maps.Clone(f.addressed)
	for n := range ast.Preorder(f.decl.Body) {
		s, _ := n.(ast.Stmt)
		assignments, _ := assignmentsIn(s)
		if loop, ok := s.(*ast.RangeStmt); ok {
			assignments = []assignment{{targets: []ast.Expr{loop.Key, loop.Value}}}
		}
		for _, a := range assignments {
			for i, target := range a.targets {
				name, _ := ast.Unparen(target).(*ast.Ident)
				if v := f.info.Defs[name]; v != nil && len(a.sources) == len(a.targets) {
					values[v] = a.sources[i]
				}
				changed[f.info.Uses[name]] = true
			}
		}
	}
	maps.DeleteFunc(values, func(v types.Object, _ ast.Expr) bool { return changed[v] })
	return values
}

// addressedIn returns the variables whose address, or that of a field, is taken in a body.
// Arrays that are sliced need no note: the overlap check sees them all.
func (u *unit) addressedIn(body *ast.BlockStmt) map[types.Object]bool {
	addressed := map[types.Object]bool{}
	var note func(ast.Expr)
	note = func(e ast.Expr) {
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident:
			addressed[u.info.Uses[e]] = true
		case *ast.SelectorExpr:
			note(e.X)
		}
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				note(n.X)
			}
		case *ast.SelectorExpr:
			if s := u.info.Selections[n]; s != nil && s.Kind() == types.MethodVal && isPointer(s.Obj().(*types.Func).Signature().Recv().Type()) {
				note(n.X)
			}
		}
	}
	return addressed
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// isLiveAfter reports whether anything may read what the statements from start to end leave in v.
func (f *function) isLiveAfter(v *types.Var, start, end token.Pos) bool {
	repeats := func(loop ast.Stmt) bool { return spans(loop, start) && loop.Pos() > v.Pos() && loop.End() > end }
	if v.Kind() == types.ResultVar || len(f.targets) > 0 || slices.ContainsFunc(f.loops, repeats) || f.inHeader(v.Pos()) {
		return true
	}
	return holdsNode(f.decl.Body, func(id *ast.Ident) bool {
		captures := func(literal *ast.FuncLit) bool { return spans(literal, id.Pos()) && !spans(literal, v.Pos()) }
		return f.info.Uses[id] == v && (id.Pos() >= end || slices.ContainsFunc(f.literals, captures))
	})
}

// inHeader reports whether a place is in a loop, but not in its body.
func (f *function) inHeader(p token.Pos) bool {
	return slices.ContainsFunc(f.loops, func(loop ast.Stmt) bool { return spans(loop, p) && !spans(bodyOf(loop), p) })
}

func bodyOf(loop ast.Stmt) *ast.BlockStmt {
	if s, ok := loop.(*ast.ForStmt); ok {
		return s.Body
	}
	return loop.(*ast.RangeStmt).Body
}

func spans(n ast.Node, p token.Pos) bool { return n.Pos() <= p && p < n.End() }

// holdsNode reports whether root is or holds a node of type N that matches.
func holdsNode[N ast.Node](root ast.Node, match func(N) bool) bool {
	for n := range ast.Preorder(root) {
		if n, ok := n.(N); ok && match(n) {
			return true
		}
	}
	return false
}

// unsettledIn finds a constant, type or variable that n depends on and that another build may
// declare differently. The same twin serves all builds.
func (u *unit) unsettledIn(n ast.Node, seen map[types.Object]bool) *diag.Diagnostic {
	for n := range ast.Preorder(n) {
		id, _ := n.(*ast.Ident)
		object := u.info.Uses[id]
		if _, isFunc := object.(*types.Func); isFunc || u.declarations[object] == nil || seen[object] {
			continue
		}
		if seen[object] = true; u.unsettled[object] {
			return u.differs(id, object)
		}
		if found := u.unsettledIn(u.declarations[object], seen); found != nil {
			return found
		}
	}
	return nil
}

func (u *unit) differs(use ast.Node, object types.Object) *diag.Diagnostic {
	return diag.At(u.pos(use.Pos()), "%s is declared under a build constraint, at %v, and may differ in another build", object.Name(), u.pos(object.Pos())).
		WithHint("pass it as an argument, or give this file the same constraint")
}
