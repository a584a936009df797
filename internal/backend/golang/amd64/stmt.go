package amd64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"

	"polyloop/internal/backend/poly"
	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

func (f *function) statements(body []loops.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			if v := f.expr(s.Value); f.isInMemory(s.Target) {
				f.storeTo(s.Target, v)
			} else {
				f.assign(s.Target.Var, v)
			}
		case *loops.Declare:
			f.declaration(s)
		case *loops.For:
			f.loop(s)
		case *loops.If:
			f.branch(s)
		}
	}
}

func (f *function) declaration(s *loops.Declare) {
	switch {
	case s.Length > 0:
		f.scope().variables[s.Var] = f.pointerTo(f.reserve(int(s.Length) * s.Var.Type.Size()))
	case s.Value == nil:
		f.declare(s.Var, f.number(shape{s.Var.Type, s.Var.Lanes}, 0))
	default:
		f.declare(s.Var, f.expr(s.Value))
		f.scope().starts[s.Var] = s.Value
	}
}

// declare binds a variable. One that never changes is only a name for its value.
func (f *function) declare(v *loops.Var, initial *value) {
	if f.mutable[v] || initial.mutable {
		initial = f.copyOf(initial)
		initial.mutable = f.mutable[v]
	}
	f.scope().variables[v] = initial
}

func (f *function) copyOf(v *value) *value {
	other := f.newValue(v.shape)
	f.move(v, other)
	return other
}

func (f *function) move(from, to *value) { f.emit(moveOpcode(to.register.Kind()), from, to) }

// owner returns the scope that declares a variable, or nil.
func (f *function) owner(v *loops.Var) *scope {
	for _, s := range slices.Backward(f.scopes) {
		if s.variables[v] != nil {
			return s
		}
	}
	return nil
}

func (f *function) variable(v *loops.Var) *value { return f.owner(v).variables[v] }

// isInMemory reports whether a load, or a target, is more than a variable in a register.
func (f *function) isInMemory(e *loops.Expr) bool {
	return len(e.Args) > 0 || slices.ContainsFunc(f.Params, func(p Param) bool { return p.Var == e.Var && p.ByAddress })
}

func (f *function) assign(v *loops.Var, to *value) {
	f.move(to, f.variable(v))
	f.changed(v)
}

// changed makes a variable a new value, which is known only from here on.
func (f *function) changed(v *loops.Var) {
	if owner := f.owner(v); owner != nil && owner.variables[v].mutable {
		changed := *owner.variables[v]
		f.serial++
		changed.serial, changed.level = f.serial, f.level()
		owner.variables[v] = &changed
	}
	if v.Lanes == 0 {
		f.epoch++ // it may be part of an address
	}
}

// mayHaveRun notes that a statement may have changed its variables.
func (f *function) mayHaveRun(s loops.Stmt) {
	for _, u := range uses.Free([]loops.Stmt{s}) {
		if u.Written {
			f.changed(u.Var)
		}
	}
}

func (f *function) newLabel(name string) string {
	f.serial++
	return fmt.Sprintf("%s_%d", name, f.serial)
}

func (f *function) place(label string) { f.append(&instruction{label: label}) }

// loop tests its condition before the first iteration and after each. Invariants that
// may trap go between that first test and the body.
func (f *function) loop(s *loops.For) {
	if s.Declares {
		f.declare(s.Counter, f.expr(s.Init))
	} else if s.Init != nil {
		f.assign(s.Counter, f.expr(s.Init))
	}
	top, end := f.newLabel("for_"+s.Counter.Name), f.newLabel("end_"+s.Counter.Name)
	entry := f.conditions(s.Cond)
	f.open()
	f.jumpUnless(entry, end)

	body := f.open()
	body.loop, body.sure = f.level(), f.level()-1
	inner := countLoops(s.Body)
	if inner > 1 {
		body.floor = f.level() // or the invariants of one loop would crowd the others
	}
	empty := *s
	empty.Body = nil
	header, _, _ := strings.Cut(loops.Format([]loops.Stmt{&empty}), " {\n")
	f.append(&instruction{label: top, innermost: inner == 0, comment: header})
	if f.work(s) > maxWork {
		f.append(&instruction{callee: yield})
	}
	f.mayHaveRun(s)
	f.changed(s.Counter)
	f.statements(s.Body)
	counter := f.variable(s.Counter)
	f.assign(s.Counter, f.binary(loops.Add, counter, f.number(counter.shape, s.Step)))
	again := f.conditions(s.Cond)
	f.jumpUnless(again[1:], end)
	f.jumpUnless([]condition{again[0].negated()}, top)
	body.code[len(body.code)-1].onlyExit = len(again) == 1
	f.close()

	f.close()
	f.place(end)
	f.mayHaveRun(s)
	f.changed(s.Counter)
}

// countLoops returns how many of the statements are loops or hold some.
func countLoops(body []loops.Stmt) (count int) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.For:
			count++
		case *loops.If:
			count += min(countLoops(s.Then)+countLoops(s.Else), 1)
		}
	}
	return count
}

func (f *function) branch(s *loops.If) {
	side := func(body []loops.Stmt) func() {
		if len(body) == 0 {
			return nil
		}
		return func() {
			if countLoops(body) > 0 {
				f.scope().floor = f.level()
			}
			f.statements(body)
		}
	}
	f.either(s.Cond, side(s.Then), side(s.Else), func() { f.mayHaveRun(s) })
}

// either runs the code that one of two functions writes. Those may be nil. It calls
// rejoin where each side has ended.
func (f *function) either(test *loops.Expr, then, otherwise, rejoin func()) {
	side := func(write func()) {
		if write != nil {
			f.open()
			write()
			f.close()
			rejoin()
		}
	}
	conditions, end := f.conditions(test), f.newLabel("else")
	f.open() // what moves out of a side must stand before the jumps
	f.jumpUnless(conditions, end)
	if side(then); otherwise != nil {
		other := end
		end = f.newLabel("endif")
		f.emit("JMP", operand.LabelRef(end))
		f.place(other)
		side(otherwise)
	}
	f.place(end)
	f.close()
	rejoin()
}

func (f *function) jumpUnless(conditions []condition, label string) {
	for _, c := range conditions {
		f.emit(c.test.opcode, c.test.operands...)
		f.emit("J"+c.negated().code, operand.LabelRef(label))
	}
}

// maxWork is how many operations may run, in some tens of microseconds, without a look at
// whether the runtime wants the goroutine to stop.
const maxWork = 1 << 17

// work returns a bound on the operations of a loop, or more than maxWork if it finds none.
func (f *function) work(s *loops.For) int64 {
	var each int64
	loops.WalkExprs(s.Body, func(*loops.Expr) { each++ })
	loops.Walk(s.Body, func(inner loops.Stmt) {
		if inner, ok := inner.(*loops.For); ok {
			each += f.work(inner)
		}
	})
	return min(f.trips(s)*max(each, 1), maxWork+1)
}

// trips returns a bound on the iterations of a loop, or more than maxWork. It finds one if an
// upper and a lower bound differ by a constant, as a tile's do.
func (f *function) trips(s *loops.For) int64 {
	start, trips := s.Init, int64(maxWork+1)
	if owner := f.owner(s.Counter); start == nil && owner != nil {
		start = owner.starts[s.Counter]
	}
	if start == nil || s.Step < 0 {
		return trips
	}
	for _, test := range operandsOf(loops.And, s.Cond) {
		if test.Op != loops.Less && test.Op != loops.LessEqual || !test.Args[0].Same(loops.Ref(s.Counter)) {
			continue
		}
		for _, upper := range operandsOf(loops.Min, test.Args[1]) {
			for _, lower := range operandsOf(loops.Max, start) {
				if span := poly.Of(upper).Minus(poly.Of(lower)); len(span.Terms) == 0 {
					trips = min(trips, max(span.Constant, 0)/s.Step+1)
				}
			}
		}
	}
	return trips
}

// operandsOf returns the leaves of a tree of one operation.
func operandsOf(op loops.Op, e *loops.Expr) []*loops.Expr {
	if e.Op != op {
		return []*loops.Expr{e}
	}
	return append(operandsOf(op, e.Args[0]), operandsOf(op, e.Args[1])...)
}
