package harness

import (
	"slices"

	"polyloop/internal/loops"
)

// A role is what the loops do with an unknown. Of several, the last one counts.
type role int

const (
	offset   role = iota // a lower bound, a part of a subscript, a switch
	capacity             // the length of a slice
	stride
	size   // more of it makes a loop longer
	window // more of it makes a loop shorter, as for the taps of a filter
)

// assignRoles reads them from the bounds and the extents: in i < n - k, n is a size and k a window.
func (s *shape) assignRoles() {
	for _, st := range s.statements {
		counters := st.Counters()
		for _, c := range slices.Concat(st.domain.Disjuncts()...) {
			if !c.Expr.Uses(counters...) {
				continue
			}
			isUpperBound := !slices.ContainsFunc(counters, func(name string) bool { return c.Expr.Coefficient(name) > 0 })
			for _, term := range c.Expr.Terms() {
				if term.Coefficient > 0 {
					s.castNames(term.Atom().Vars(), size)
				} else if isUpperBound {
					s.castNames(term.Atom().Vars(), window)
				}
			}
		}
		for _, t := range st.touches {
			for _, length := range t.extents {
				s.castNames(length.Vars(), stride)
			}
		}
	}
}

func (s *shape) castNames(names []string, r role) {
	for _, name := range names {
		if u := s.named(name); u != nil {
			s.cast(u, r)
		}
	}
}

// cast gives an unknown a role, and passes it on to those from which it follows.
func (s *shape) cast(u *unknown, r role) {
	if r > u.role {
		u.role = r
		s.castAll(u.value, r)
	}
}

func (s *shape) castAll(e *loops.Expr, r role) {
	if e == nil {
		return
	}
	switch {
	case e.Op == loops.Load && e.Var.Rank == 0:
		s.cast(s.unknown(e.Var), r)
	case e.Op == loops.Select:
		s.castAll(e.Args[0], offset)
		s.castAll(e.Args[1], r)
		s.castAll(e.Args[2], r)
	case r == size && (e.Op == loops.Div || e.Op == loops.Sub || e.Op == loops.Shl || e.Op == loops.Shr):
		s.castAll(e.Args[0], r)
		s.castAll(e.Args[1], window)
	default:
		for _, arg := range e.Args {
			s.castAll(arg, r)
		}
	}
	if e.Op == loops.Div || e.Op == loops.Rem {
		s.orderDivision(e.Args[0], e.Args[1])
	}
}

// orderDivision has a divisor chosen before its dividend, which then has an affine quotient.
func (s *shape) orderDivision(dividend, divisor *loops.Expr) {
	depth := 0
	s.eachFree(divisor, func(u *unknown) { depth = max(depth, u.depth+1) })
	s.eachFree(dividend, func(u *unknown) { u.depth = max(u.depth, depth) })
}

func (s *shape) eachFree(e *loops.Expr, visit func(*unknown)) {
	e.Walk(func(e *loops.Expr) bool {
		if u := s.byVar[e.Var]; u != nil && u.value != nil {
			s.eachFree(u.value, visit)
		} else if u != nil {
			visit(u)
		}
		return true
	})
}
