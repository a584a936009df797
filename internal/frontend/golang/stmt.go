package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"polyloop/internal/loops"
)

// statements translates a list. If exit is CONTINUE or RETURN, then that statement means the
// same as reaching the end of the list, so "if c { continue }; rest" is "if !c { rest }".
func (t *translator) statements(list []ast.Stmt, exit token.Token) {
	for i, s := range list {
		rest := list[i+1:]
		if isExit(s, exit) || t.panics(list[i:]) {
			return
		}
		if branch, ok := s.(*ast.IfStmt); ok && branch.Else == nil && endsIn(branch.Body.List, exit) {
			t.statement(branch.Init, exit)
			t.arms(s, []arm{{[]ast.Expr{branch.Cond}, branch.Body.List}, {body: rest}}, nil, exit)
			return
		}
		if len(rest) > 0 {
			t.statement(s, token.ILLEGAL)
		} else {
			t.statement(s, exit)
		}
	}
}

// panics reports whether a list is sure to call panic, and if so requires that it is not reached.
// So the bounds check in a method such as At joins the tests before the loops.
func (t *translator) panics(list []ast.Stmt) bool {
	i := slices.IndexFunc(list, func(s ast.Stmt) bool {
		call, ok := s.(*ast.ExprStmt)
		return ok && t.builtin(call.X) == "panic"
	})
	if i < 0 || holdsNode(&ast.BlockStmt{List: list[:i]}, isJump) {
		return false
	}
	t.require(list[i], "the loop may call panic", index(-1))
	return true
}

func isJump(s ast.Stmt) bool {
	_, branches := s.(*ast.BranchStmt)
	_, returns := s.(*ast.ReturnStmt)
	return branches || returns
}

func isExit(s ast.Stmt, exit token.Token) bool {
	if jump, ok := s.(*ast.BranchStmt); ok {
		return jump.Tok == exit && jump.Label == nil
	}
	_, returns := s.(*ast.ReturnStmt)
	return returns && exit == token.RETURN
}

func endsIn(list []ast.Stmt, exit token.Token) bool {
	return len(list) > 0 && isExit(list[len(list)-1], exit)
}

func (t *translator) statement(s ast.Stmt, exit token.Token) {
	if assignments, ok := assignmentsIn(s); ok {
		for _, a := range assignments {
			t.assign(a)
		}
		return
	}
	switch s := s.(type) {
	case nil:
	case *ast.BlockStmt:
		t.statements(s.List, exit)
	case *ast.LabeledStmt:
		t.statement(s.Stmt, exit)
	case *ast.IfStmt:
		t.statement(s.Init, exit)
		t.arms(s, []arm{{[]ast.Expr{s.Cond}, s.Body.List}, {body: listOf(s.Else)}}, nil, exit)
	case *ast.SwitchStmt:
		t.statement(s.Init, exit)
		t.arms(s, armsOf(s), t.tag(s), exit)
	case *ast.ForStmt:
		t.nonzero = nil // a later statement may run first
		t.forLoop(s)
	case *ast.RangeStmt:
		t.nonzero = nil
		t.rangeLoop(s)
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		if !ok {
			panic(t.refuse(s, "", "the loop receives from a channel"))
		}
		t.callStatement(call)
	case *ast.BranchStmt:
		panic(t.refuse(s, "let the bounds of the loops, and ifs, decide what runs", "%v jumps out of the normal order of the loop", s.Tok))
	case *ast.ReturnStmt:
		panic(t.refuse(s, "note the result in a variable, and return it after the loops", "return may end the loop early"))
	default:
		panic(t.refuse(s, "", "only assignments, ifs, switches and loops can be optimised"))
	}
}

// An arm is one branch of an if or a switch. The last of a list has no tests.
type arm struct {
	tests []ast.Expr
	body  []ast.Stmt
}

func listOf(s ast.Stmt) []ast.Stmt {
	if s == nil {
		return nil
	}
	return []ast.Stmt{s}
}

func armsOf(s *ast.SwitchStmt) []arm {
	var arms []arm
	var otherwise arm
	for _, clause := range s.Body.List {
		if c := clause.(*ast.CaseClause); c.List == nil {
			otherwise.body = c.Body
		} else {
			arms = append(arms, arm{c.List, c.Body})
		}
	}
	return append(arms, otherwise)
}

// tag returns what a switch compares its cases with, or nil.
func (t *translator) tag(s *ast.SwitchStmt) *loops.Expr {
	if s.Tag == nil {
		return nil
	}
	return t.number(s.Tag)
}

// matches returns whether any test equals the tag, or holds if that is nil.
func (t *translator) matches(tests []ast.Expr, tag *loops.Expr) *loops.Expr {
	cond := t.number(tests[0])
	if tag != nil {
		cond = t.operate(tests[0], token.EQL, tag, cond)
	}
	if len(tests) > 1 {
		t.when(loops.Apply(loops.Not, cond), func() { cond = loops.Apply(loops.Or, cond, t.matches(tests[1:], tag)) })
	}
	return cond
}

func (t *translator) arms(at ast.Node, arms []arm, tag *loops.Expr, exit token.Token) {
	if len(arms) == 1 {
		t.statements(arms[0].body, exit)
		return
	}
	s := &loops.If{Cond: t.matches(arms[0].tests, tag), Pos: t.pos(at.Pos())}
	known := slices.Clip(t.nonzero)
	t.nonzero = append(known, comparedWithZero(s.Cond, loops.NotEqual, loops.Greater, loops.Less))
	s.Then = t.nested(func() { t.statements(arms[0].body, exit) })
	t.nonzero = append(known, comparedWithZero(s.Cond, loops.Equal, loops.LessEqual, loops.GreaterEqual))
	s.Else = t.nested(func() { t.arms(at, arms[1:], tag, exit) })
	t.nonzero = nil // either side may have assigned them
	t.emit(s)
}

// comparedWithZero returns x if cond is x op 0 for a scalar x and one of the ops, and else nil.
func comparedWithZero(cond *loops.Expr, ops ...loops.Op) *loops.Var {
	if slices.Contains(ops, cond.Op) && len(cond.Args[0].Args) == 0 && cond.Args[1].Same(loops.Int(cond.Args[1].Type, 0)) {
		return cond.Args[0].Var
	}
	return nil
}
