package golang

import (
	"go/ast"
	"slices"
	"strings"

	"polyloop/internal/loops"
)

// nestsOf returns the outermost nests of a function.
func (u *unit) nestsOf(decl *ast.FuncDecl, label string) []*loops.Nest {
	f := u.survey(decl, label)
	var nests []*loops.Nest
	instances := u.instancesOf(decl)
	for i, in := range instances {
		g := *f
		g.instance, g.before, g.total = in, i*len(f.loops), len(instances)*len(f.loops)
		nests = append(nests, g.nestsIn(decl.Body)...)
	}
	return nests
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
