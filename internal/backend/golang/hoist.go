package golang

import (
	"slices"

	"polyloop/internal/backend/poly"
	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A hoister moves the invariants of a loop's bounds and addresses before it, which Go's
// compiler never does:
//
//	end := min(n, 64*t + 64)
//	if start := 64*t; start < end {
//		a_at := &a[i*n + start]
//		for j := start; j < end; j++ {
//			step := j - start
//			... a_at[step] + a_at[step + 1] ...
//
// A pointer is always to an element that the first iteration touches, so it is one that the
// garbage collector can follow.
type hoister struct {
	loop        loops.For
	changing    map[*loops.Var]bool
	start, step *loops.Expr
	pointers    []*loops.Declare // each Value is an Address
}

// hoistedLoop writes a serial loop.
func (f *function) hoistedLoop(s *loops.For) {
	if depth(s) > 1 || s.Counter.Type != loops.Index {
		f.loop(s)
		return
	}
	h := &hoister{loop: *s, changing: map[*loops.Var]bool{s.Counter: true}, start: loops.Ref(indexVar("start")), step: loops.Ref(indexVar("step"))}
	loops.WalkStores(s.Body, func(v *loops.Var, _ diag.Pos) { h.changing[v] = true })
	f.statements(h.bounds())
	if h.findPointers(); len(h.pointers) == 0 {
		f.loop(&h.loop)
		return
	}
	f.scoped(func() {
		first := loops.Ref(s.Counter)
		if s.Declares {
			first, h.loop.Init = s.Init, h.start
		} else if h.loop.Init = nil; s.Init != nil {
			f.statement(&loops.Assign{Target: first, Value: s.Init})
		}
		value := f.typed(first).text
		f.line("if %s := %s; %s {", f.bind(h.start.Var).name, value, f.expr(h.at(h.start, h.loop.Cond)).text)
		f.scoped(func() {
			for _, p := range h.pointers {
				f.line("%s := %s", f.local(p.Var).name, f.pointer(p.Value.Args[0]))
			}
			step := &loops.Declare{Var: h.step.Var, Value: loops.Apply(loops.Sub, loops.Ref(s.Counter), h.start)}
			h.loop.Body = append([]loops.Stmt{step}, loops.RewriteExprs(s.Body, h.relative)...)
			f.loop(&h.loop)
		})
		f.line("}")
	})
}

func (h *hoister) isInvariant(e *loops.Expr) bool {
	invariant := !e.MayTrap()
	e.Walk(func(e *loops.Expr) bool {
		invariant = invariant && !h.changing[e.Var]
		return invariant
	})
	return invariant
}

// bounds names the bounds in the loop's condition.
func (h *hoister) bounds() (declarations []loops.Stmt) {
	h.loop.Cond = h.loop.Cond.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Type != loops.Index || len(e.Args) == 0 || !h.isInvariant(e) {
			return nil
		}
		bound := indexVar("bound")
		declarations = append(declarations, &loops.Declare{Var: bound, Value: e})
		return loops.Ref(bound)
	})
	return declarations
}

// at returns e for another value of the counter.
func (h *hoister) at(value, e *loops.Expr) *loops.Expr {
	return e.Replace(loops.Ref(h.loop.Counter), value)
}

// findPointers makes one for each row of elements that every iteration is sure to touch.
func (h *hoister) findPointers() {
	var visit func(e *loops.Expr) bool
	visit = func(e *loops.Expr) bool {
		if e.Op == loops.Select || e.Op == loops.And || e.Op == loops.Or {
			e.Args[0].Walk(visit)
			return false
		}
		if e.Op == loops.Load && len(e.Args) > 0 && h.relative(e) == nil {
			first := h.at(h.start, e)
			h.pointers = append(h.pointers, &loops.Declare{Var: &loops.Var{Name: e.Var.Name + "_at", Type: e.Type}, Value: loops.Apply(loops.Address, first)})
			if h.relative(e) == nil {
				h.pointers = h.pointers[:len(h.pointers)-1]
			}
		}
		return e.Op != loops.Address
	}
	for _, s := range h.loop.Body {
		switch s := s.(type) {
		case *loops.Assign:
			s.Target.Walk(visit)
			s.Value.Walk(visit)
		case *loops.Declare:
			if s.Value != nil {
				s.Value.Walk(visit)
			}
		case *loops.If:
			s.Cond.Walk(visit)
		}
	}
}

// relative returns an element in terms of a pointer and the step, or nil.
func (h *hoister) relative(e *loops.Expr) *loops.Expr {
	if e.Op != loops.Load || len(e.Args) == 0 || h.isDeclaredInside(e.Var) {
		return nil
	}
	row, column := rowAndColumn(e)
	if !h.isInvariant(row) || !h.isInvariant(h.at(h.start, column)) {
		return nil
	}
	for _, p := range h.pointers {
		first := p.Value.Args[0]
		firstRow, firstColumn := rowAndColumn(first)
		distance := poly.Of(h.at(loops.Apply(loops.Add, h.start, h.step), column)).Minus(poly.Of(firstColumn))
		if first.Var == e.Var && row.Same(firstRow) && !slices.ContainsFunc(distance.Terms, func(t poly.Term) bool {
			return !slices.ContainsFunc(t.Factors, h.step.Same)
		}) {
			return loops.Ref(p.Var, distance.Expr())
		}
	}
	return nil
}

func (h *hoister) isDeclaredInside(v *loops.Var) (declared bool) {
	loops.Walk(h.loop.Body, func(s loops.Stmt) {
		d, ok := s.(*loops.Declare)
		declared = declared || ok && d.Var == v
	})
	return declared
}

// rowAndColumn splits an element's subscript. A flat array has one row.
func rowAndColumn(e *loops.Expr) (row, column *loops.Expr) {
	if subscript := e.Args[0]; subscript.Op == loops.InRow {
		return subscript.Args[0], subscript.Args[1]
	}
	return loops.Int(loops.Index, 0), e.Args[0]
}
