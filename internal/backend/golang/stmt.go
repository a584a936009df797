package golang

import (
	"fmt"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

func (f *function) statements(body []loops.Stmt) {
	for len(body) > 0 {
		if length := assemblyRun(body); length > 0 {
			f.callAssembly(body[:length])
			body = body[length:]
			continue
		}
		f.statement(body[0])
		body = body[1:]
	}
}

func (f *function) statement(s loops.Stmt) {
	switch s := s.(type) {
	case *loops.Assign:
		if !s.Target.Same(s.Value) {
			f.line("%s", f.assignment(s.Target, s.Value))
		}
	case *loops.Declare:
		f.declare(s)
	case *loops.For:
		if s.Threads != nil && f.team != "" {
			f.threadedLoop(s)
		} else {
			f.hoistedLoop(s)
		}
	case *loops.If:
		f.branch(s)
	}
}

func (f *function) block(body []loops.Stmt) { f.scoped(func() { f.statements(body) }) }

func (f *function) assignment(to, value *loops.Expr) string {
	b := f.scope.lookup(to.Var)
	unread, place := b.unread && len(to.Args) == 0, f.expr(to).text
	b.unread = unread
	return place + " = " + f.expr(value).text
}

func (f *function) declare(s *loops.Declare) {
	switch {
	case s.Length > 0:
		memory := f.newName(s.Var.Name + "_memory")
		for outer := f.scope; outer != nil; outer = outer.outer {
			outer.names[memory] = true
		}
		f.buffers += fmt.Sprintf("var %s [%d]%s\n", memory, s.Length+int64(target.CacheLine/s.Var.Type.Size()), s.Var.Type)
		f.line("%s := %s(unsafe.Pointer(&%s))", f.local(s.Var).name, f.helper("Aligned"), memory)
	case s.Value == nil:
		f.line("var %s %s", f.local(s.Var).name, s.Var.Type)
	default:
		value := f.typed(s.Value).text
		f.line("%s := %s", f.local(s.Var).name, value)
	}
}

func (f *function) loop(s *loops.For) {
	f.scoped(func() {
		start := ""
		switch {
		case s.Declares:
			first := f.typed(s.Init).text
			start = f.bind(s.Counter).name + " := " + first
		case s.Init != nil:
			start = f.assignment(loops.Ref(s.Counter), s.Init)
		}
		f.line("for %s; %s; %s {", start, f.expr(s.Cond).text, advance(f.expr(loops.Ref(s.Counter)).text, s.Step))
		f.block(s.Body)
		f.line("}")
	})
}

func advance(counter string, step int64) string {
	switch {
	case step == 1:
		return counter + "++"
	case step < 0:
		return fmt.Sprintf("%s -= %d", counter, -step)
	}
	return fmt.Sprintf("%s += %d", counter, step)
}

func (f *function) branch(s *loops.If) {
	f.line("if %s {", f.expr(s.Cond).text)
	f.block(s.Then)
	if len(s.Else) > 0 {
		f.line("} else {")
		f.block(s.Else)
	}
	f.line("}")
}

func hasVectors(body ...loops.Stmt) (found bool) {
	loops.WalkExprs(body, func(e *loops.Expr) { found = found || e.Lanes > 0 })
	return found
}
