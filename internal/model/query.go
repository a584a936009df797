package model

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// SameCell reports whether two accesses of one instance are written alike.
func (a Access) SameCell(b Access) bool {
	return a.Array == b.Array && slices.EqualFunc(a.Subscripts, b.Subscripts, presburger.Expr.Equal)
}

// Uses reports whether any of the names occurs in a subscript.
func (a Access) Uses(names ...string) bool {
	return slices.ContainsFunc(a.Subscripts, func(e presburger.Expr) bool { return e.Uses(names...) })
}

// CrossesRows reports whether the name occurs in any subscript but the last.
func (a Access) CrossesRows(name string) bool {
	a.Subscripts = a.Subscripts[:max(len(a.Subscripts)-1, 0)]
	return a.Uses(name)
}

// CountersIn returns the statement's counters that e uses, outermost first.
func (s *Statement) CountersIn(e presburger.Expr) []string {
	return slices.DeleteFunc(s.Counters(), func(name string) bool { return !e.Uses(name) })
}

// Sweeps reports whether every loop of the statement moves an access, through an array of the user's.
func (s *Statement) Sweeps(a Access) bool {
	counters := s.Counters()
	return a.Array.Var.Source != "" && len(counters) > 0 && !slices.ContainsFunc(counters, func(name string) bool { return !a.Uses(name) })
}

// Walk visits the statement's guard, if it has one, and its value, as loops.Expr.Walk does.
func (s *Statement) Walk(visit func(*loops.Expr) bool) {
	if s.Guard != nil {
		s.Guard.Walk(visit)
	}
	s.Value.Walk(visit)
}

// LaneSize returns the size in bytes of the widest value that the statement computes, which
// limits the lanes of its vectors. It returns 0 if the statement cannot run in vectors,
// where all operations run on all lanes, because a division may trap.
func (s *Statement) LaneSize() int {
	size, safe := 0, true
	s.Walk(func(e *loops.Expr) bool {
		size = max(size, e.Type.Size())
		if (e.Op == loops.Div || e.Op == loops.Rem) && e.Type.IsInteger() {
			divisor := e.Args[1]
			if divisor.Op == loops.Convert && divisor.Args[0].Type.IsInteger() && divisor.Type.Size() >= divisor.Args[0].Type.Size() {
				divisor = divisor.Args[0]
			}
			safe = safe && divisor.Op == loops.Const && divisor.Int > 0
		}
		// A converted counter or invariant is converted before it enters a vector.
		return e.Op != loops.Convert || e.Args[0].Op != loops.Counter && e.Args[0].Op != loops.Load
	})
	if !safe {
		return 0
	}
	return size
}
