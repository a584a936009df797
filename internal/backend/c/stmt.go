package c

import (
	"fmt"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

func (f *function) statements(body []loops.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			f.line("%s;", f.assignment(s.Target, s.Value))
		case *loops.Declare:
			f.declare(s)
		case *loops.For:
			if s.Threads != nil {
				f.threadedLoop(s)
			} else {
				f.loop(s)
			}
		case *loops.If:
			f.branch("if", s)
		}
	}
}

// block writes statements one level deeper, in a scope of their own.
func (f *function) block(body []loops.Stmt) {
	f.scoped(func() { f.indented(func() { f.statements(body) }) })
}

func (f *function) assignment(to, value *loops.Expr) string {
	switch to.Op {
	case loops.LoadLanes:
		return f.storeLanes(to, f.expr(value).text).text
	case loops.LoadWhere:
		return callOf(f.storeWhere(shapeOf(to), isConstant(to.Args[1], 1)), append(f.whereArguments(to), f.expr(value).text)...).text
	}
	if f.forks && to.Lanes == 0 && to.Type.IsFloat() && len(to.Args) == 0 && value.Op == loops.Load && len(value.Args) == 0 && value.Var.Source == "" && f.loops == 0 {
		return f.expr(to).text + " = " + callOf(f.detached(to.Type), f.expr(value).text).text
	}
	if isCompound(to, value) {
		operator, _ := operatorOf(value.Op)
		return fmt.Sprintf("%s %s= %s", f.expr(to).text, operator, f.converted(value.Args[1]).text)
	}
	return f.expr(to).text + " = " + f.converted(value).text
}

// detached returns a helper that copies a number through memory. A result that must outlive calls of
// OpenMP would otherwise take the variable of its loop with it into an integer register.
func (l *library) detached(t loops.Type) string {
	return l.helper(scalarSection, typeName(t), "detached_"+typeTag(t), typeName(t)+" $x", "volatile "+typeName(t)+" $stored = $x;", "return $stored;")
}

// isCompound reports whether assigning value to a target can be spelled with op=.
func isCompound(to, value *loops.Expr) bool {
	if value.Op < loops.Add || value.Op > loops.Shr || !value.Args[0].Same(to) {
		return false
	}
	if value.Lanes > 0 {
		return !value.Type.IsSigned() && !isShift(value.Op)
	}
	return !isNarrow(value.Type)
}

func (f *function) declare(s *loops.Declare) {
	typeName := f.valueType(s.Var)
	// A variable always gets a value: it may be passed to a task that never reads it.
	value := "0"
	switch {
	case s.Length > 0:
		// Where all its values pass through registers, the array is only written.
		f.line("%s %s[%d] __attribute__((__aligned__(%d), __unused__));", typeName, f.bind(s.Var), s.Length, target.CacheLine)
		return
	case s.Value != nil:
		value = f.converted(s.Value).text
	case s.Var.Lanes > 0:
		value = "{0}"
	}
	f.line("%s %s = %s;", typeName, f.bind(s.Var), value)
}

func (f *function) loop(s *loops.For) {
	f.loops++
	defer func() { f.loops-- }()
	f.scoped(func() {
		header := f.header(s)
		if standsAlone(s.Body) {
			f.line("%s", header)
			f.block(s.Body)
			return
		}
		f.line("%s {", header)
		f.block(s.Body)
		f.line("}")
	})
}

// standsAlone reports whether body is one C statement, which needs no braces.
func standsAlone(body []loops.Stmt) bool {
	if len(body) != 1 {
		return false
	}
	switch s := body[0].(type) {
	case *loops.Declare:
		return false
	case *loops.For:
		return s.Threads == nil
	}
	return true
}

// header spells "for (...)", and binds a counter that it declares in the present scope.
func (f *function) header(s *loops.For) string {
	start := ""
	switch {
	case s.Declares:
		first := f.converted(s.Init).text
		start = fmt.Sprintf("%s %s = %s", typeName(s.Counter.Type), f.bind(s.Counter), first)
	case s.Init != nil:
		start = f.assignment(loops.Ref(s.Counter), s.Init)
	}
	return fmt.Sprintf("for (%s; %s; %s)", start, f.expr(s.Cond).text, advance(f.expr(loops.Ref(s.Counter)), s.Step))
}

func advance(counter code, step int64) string {
	switch {
	case step == 1:
		return counter.within(postfix) + "++"
	case step == -1:
		return counter.within(postfix) + "--"
	case step < 0:
		return fmt.Sprintf("%s -= %d", counter.text, -step)
	}
	return fmt.Sprintf("%s += %d", counter.text, step)
}

// branch writes an if after the given opening, which chains it to an else.
func (f *function) branch(opening string, s *loops.If) {
	f.line("%s (%s) {", opening, f.expr(s.Cond).text)
	f.block(s.Then)
	if len(s.Else) == 1 {
		if next, chained := s.Else[0].(*loops.If); chained {
			f.branch("} else if", next)
			return
		}
	}
	if len(s.Else) > 0 {
		f.line("} else {")
		f.block(s.Else)
	}
	f.line("}")
}
