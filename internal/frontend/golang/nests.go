package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A function is what the regions of one have in common.
type function struct {
	*unit
	decl  *ast.FuncDecl
	label string
	instance
	// Each instance numbers the loops afresh, after those of the instances before it.
	before, total int

	loops     []ast.Stmt            // as they are written
	literals  []*ast.FuncLit        // likewise
	targets   map[types.Object]bool // the labels that a goto names
	addressed map[types.Object]bool // the variables that a pointer or slice may lead into
	unsettled *diag.Diagnostic      // why another build may read it differently
}

// nestsOf returns the outermost nests of a function.
func (u *unit) nestsOf(decl *ast.FuncDecl, label string) []*loops.Nest {
	f := &function{unit: u, decl: decl, label: label, targets: map[types.Object]bool{}, addressed: map[types.Object]bool{}}
	f.survey()
	f.unsettled = u.unsettledIn(decl, map[types.Object]bool{})
	var nests []*loops.Nest
	instances := u.instancesOf(decl)
	for i, in := range instances {
		g := *f
		g.instance, g.before, g.total = in, i*len(f.loops), len(instances)*len(f.loops)
		nests = append(nests, g.nestsIn(decl.Body)...)
	}
	return nests
}

func (f *function) survey() {
	for n := range ast.Preorder(f.decl.Body) {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			f.loops = append(f.loops, n.(ast.Stmt))
		case *ast.FuncLit:
			f.literals = append(f.literals, n)
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				f.targets[f.info.Uses[n.Label]] = true
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				f.noteAddress(n.X)
			}
		case *ast.SelectorExpr:
			if s := f.info.Selections[n]; s != nil && s.Kind() == types.MethodVal && isPointer(s.Obj().(*types.Func).Signature().Recv().Type()) {
				f.noteAddress(n.X)
			}
		}
	}
}

// noteAddress notes the variable that e is a part of. Arrays need no note: the overlap
// check sees them all.
func (f *function) noteAddress(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		f.addressed[f.info.Uses[e]] = true
	case *ast.SelectorExpr:
		f.noteAddress(e.X)
	}
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// nestsIn returns the outermost nests below n.
func (f *function) nestsIn(root ast.Node) []*loops.Nest {
	var nests []*loops.Nest
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			nests = append(nests, f.nestsAmong(n.List)...)
		case *ast.CaseClause:
			nests = append(nests, f.nestsAmong(n.Body)...)
		case *ast.CommClause:
			nests = append(nests, f.nestsAmong(n.Body)...)
		default:
			return true
		}
		return false
	})
	return nests
}

func (f *function) nestsAmong(list []ast.Stmt) []*loops.Nest {
	var nests []*loops.Nest
	places := map[*loops.Nest]int{}
	open := false // whether the statement before is a nest that may adjoin this one
	for i, s := range list {
		loop := f.unlabelled(s)
		directive, off := f.directiveAbove(s)
		number := slices.Index(f.loops, loop) + 1
		if off || number == 0 {
			if open = false; !off {
				nests = append(nests, f.nestsIn(s)...)
			}
			continue
		}
		nest := &loops.Nest{Pos: f.pos(loop.Pos()), Func: f.label, Number: f.before + number, Total: f.total,
			Adjoins: open && directive.Plan == "", Inner: f.nestsIn(loop), Directive: directive}
		nest.ReadThrough = func(last *loops.Nest) *loops.Region { return f.region(list[i:places[last]+1], nest.Pos) }
		nests, places[nest], open = append(nests, nest), i, directive.Plan == ""
	}
	return nests
}

// unlabelled returns s without its label, unless a goto needs that to stay in its block.
func (f *function) unlabelled(s ast.Stmt) ast.Stmt {
	if labelled, ok := s.(*ast.LabeledStmt); ok && !f.targets[f.info.Defs[labelled.Label]] {
		return labelled.Stmt
	}
	return s
}

// directiveAbove reads "//polyloop:plan STEPS" and "//polyloop:off" in the comment just above s.
func (f *function) directiveAbove(s ast.Stmt) (plan loops.Directive, off bool) {
	above := f.pos(s.Pos()).Line - 1
	for _, group := range f.file.Comments {
		if f.pos(group.End()).Line != above {
			continue
		}
		for _, c := range group.List {
			verb, rest := verbOf(c)
			switch at := f.posOfTail(c, rest); {
			case verb == "off":
				off = true
			case verb == "plan" && plan.Plan == "":
				plan = loops.Directive{Plan: rest, Pos: at}
			case verb == "plan":
				lines := at.Line - plan.Pos.Line - strings.Count(plan.Plan, "\n")
				plan.Plan += strings.Repeat("\n", lines) + strings.Repeat(" ", at.Column-1) + rest
			}
		}
	}
	return plan, off
}

// isLiveAfter reports whether anything may read what the statements from start to end leave in v.
func (f *function) isLiveAfter(v *types.Var, start, end token.Pos) bool {
	spans := func(n ast.Node, p token.Pos) bool { return n.Pos() <= p && p < n.End() }
	repeats := func(loop ast.Stmt) bool { return spans(loop, start) && loop.Pos() > v.Pos() && loop.End() > end }
	inHeader := func(loop ast.Stmt) bool { return spans(loop, v.Pos()) && !spans(bodyOf(loop), v.Pos()) }
	if v.Kind() == types.ResultVar || len(f.targets) > 0 || slices.ContainsFunc(f.loops, repeats) || slices.ContainsFunc(f.loops, inHeader) {
		return true
	}
	for n := range ast.Preorder(f.decl.Body) {
		id, ok := n.(*ast.Ident)
		if !ok || f.info.Uses[id] != v {
			continue
		}
		captures := func(literal *ast.FuncLit) bool { return spans(literal, id.Pos()) && !spans(literal, v.Pos()) }
		if id.Pos() >= end || slices.ContainsFunc(f.literals, captures) {
			return true
		}
	}
	return false
}

func bodyOf(loop ast.Stmt) *ast.BlockStmt {
	if s, ok := loop.(*ast.ForStmt); ok {
		return s.Body
	}
	return loop.(*ast.RangeStmt).Body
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
