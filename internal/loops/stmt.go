package loops

import "polyloop/internal/diag"

// A Stmt is an *Assign, a *Declare, a *For, an *If, a *Require or a *Rebind.
type Stmt interface{ isStmt() }

// An Assign stores Value in Target, a Load, LoadLanes or LoadWhere of the same type.
type Assign struct {
	Target, Value *Expr
	Pos           diag.Pos
}

// A Declare starts the life of Var, which lasts to the end of the enclosing statement list.
type Declare struct {
	Var    *Var
	Value  *Expr // of a scalar or vector; nil leaves it undefined
	Length int64 // of a small generated array
	Pos    diag.Pos
}

// A For sets Counter to Init, and then runs Body and adds Step for as long as Cond holds.
type For struct {
	Counter *Var
	// Declares is set if the loop declares its counter. Otherwise the counter outlives
	// the loop, and in generated code Init may be nil to go on from its present value.
	Declares bool
	Init     *Expr
	Cond     *Expr
	Step     int64
	Body     []Stmt
	Threads  *Threads // nil for a serial loop
	Pos      diag.Pos
}

// Threads says how the iterations of a generated loop are shared out. The loop declares
// its counter and has the condition Counter < bound or Counter <= bound.
type Threads struct {
	// Collapse is the number of perfectly nested loops, this one included, that are
	// shared out together. Their bounds do not depend on each other.
	Collapse int
	// Uneven is set if iterations differ in cost, so that threads should take them one by one.
	Uneven bool
	// Worthwhile, if not nil, is the condition under which more than one thread pays.
	Worthwhile *Expr
}

// An If runs Then or Else.
type If struct {
	Cond       *Expr
	Then, Else []Stmt
	Pos        diag.Pos
}

// A Require says that the source panics here unless 0 <= Ascending[0] <= Ascending[1] <= ...
// Before a[i], those are i and len(a) - 1. It never occurs in generated code.
type Require struct {
	Ascending []*Expr          // of type Index
	Why       *diag.Diagnostic // the refusal if no test before the region can make sure of it
	// Row, if not nil, is a RowLength for which Ascending has Longest, the greatest of them all.
	// The requirement holds for that row's own length too.
	Row     *Expr
	Longest *Var
}

func (*Assign) isStmt()  {}
func (*Declare) isStmt() {}
func (*For) isStmt()     {}
func (*If) isStmt()      {}
func (*Require) isStmt() {}

// Walk calls visit on every statement in body, at any depth, parents first.
func Walk(body []Stmt, visit func(Stmt)) {
	for _, s := range body {
		visit(s)
		switch s := s.(type) {
		case *For:
			Walk(s.Body, visit)
		case *If:
			Walk(s.Then, visit)
			Walk(s.Else, visit)
		}
	}
}

// HasThreads reports whether any loop in body is shared among threads.
func HasThreads(body ...Stmt) (found bool) {
	Walk(body, func(s Stmt) {
		loop, ok := s.(*For)
		found = found || ok && loop.Threads != nil
	})
	return found
}

// WalkExprs calls visit on every expression node in body, assignment targets included.
func WalkExprs(body []Stmt, visit func(*Expr)) {
	Walk(body, func(s Stmt) {
		var roots []*Expr
		switch s := s.(type) {
		case *Assign:
			roots = []*Expr{s.Target, s.Value}
		case *Declare:
			roots = []*Expr{s.Value}
		case *For:
			roots = []*Expr{s.Init, s.Cond}
			if s.Threads != nil {
				roots = append(roots, s.Threads.Worthwhile)
			}
		case *If:
			roots = []*Expr{s.Cond}
		case *Require:
			roots = append([]*Expr{s.Row}, s.Ascending...)
		}
		for _, root := range roots {
			if root != nil {
				root.Walk(func(e *Expr) bool { visit(e); return true })
			}
		}
	})
}

// RewriteExprs returns a copy of a source's statements with Expr.Rewrite applied to each expression.
func RewriteExprs(body []Stmt, replace func(*Expr) *Expr) []Stmt {
	rewrite := func(e *Expr) *Expr {
		if e == nil {
			return nil
		}
		return e.Rewrite(replace)
	}
	rewritten := make([]Stmt, len(body))
	for i, s := range body {
		switch s := s.(type) {
		case *Assign:
			rewritten[i] = &Assign{Target: rewrite(s.Target), Value: rewrite(s.Value), Pos: s.Pos}
		case *Declare:
			rewritten[i] = &Declare{Var: s.Var, Value: rewrite(s.Value), Length: s.Length, Pos: s.Pos}
		case *For:
			loop := *s
			loop.Init, loop.Cond, loop.Body = rewrite(s.Init), rewrite(s.Cond), RewriteExprs(s.Body, replace)
			rewritten[i] = &loop
		case *If:
			rewritten[i] = &If{Cond: rewrite(s.Cond), Then: RewriteExprs(s.Then, replace), Else: RewriteExprs(s.Else, replace), Pos: s.Pos}
		case *Require:
			required := &Require{Why: s.Why, Row: rewrite(s.Row), Longest: s.Longest}
			for _, e := range s.Ascending {
				required.Ascending = append(required.Ascending, rewrite(e))
			}
			rewritten[i] = required
		}
	}
	return rewritten
}

// WalkStores calls visit for each statement in body that gives a variable a value.
func WalkStores(body []Stmt, visit func(*Var, diag.Pos)) {
	Walk(body, func(s Stmt) {
		switch s := s.(type) {
		case *Assign:
			visit(s.Target.Var, s.Pos)
		case *Declare:
			visit(s.Var, s.Pos)
		case *For:
			visit(s.Counter, s.Pos)
		}
	})
}

// CountStores returns how many statements in body give each variable a value.
func CountStores(body []Stmt) map[*Var]int {
	stores := map[*Var]int{}
	WalkStores(body, func(v *Var, _ diag.Pos) { stores[v]++ })
	return stores
}
