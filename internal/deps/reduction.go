package deps

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
)

// A Reduction is a way of folding values into a cell that gives the same result in any
// order. Floating-point operations round at every step, so they qualify only if the user says so.
type Reduction uint8

// The reductions. A Sum wraps at the width of its cell.
const (
	NotReduction Reduction = iota
	Sum
	Minimum
	Maximum
	BitAnd
	BitOr
	BitXor
)

// ReductionOf returns the operation of a statement of the form cell = cell op e, where e
// does not read the cell by the same subscripts. It may be skipped under a condition.
func ReductionOf(s *model.Statement) Reduction {
	number := slices.IndexFunc(s.Reads, s.Write.SameCell)
	if number < 0 || s.Guard != nil || s.Value.Type.IsFloat() && !s.Reassociates {
		return NotReduction
	}
	m := matcher{number: int64(number), cell: s.Value.Type}
	value := s.Value
	for m.skips(value) {
		value = value.Args[1]
	}
	if value.Op == loops.Select {
		return m.extremum(value)
	}
	for _, candidate := range []struct {
		op        loops.Op
		reduction Reduction
	}{{loops.Add, Sum}, {loops.BitAnd, BitAnd}, {loops.BitOr, BitOr}, {loops.BitXor, BitXor}} {
		if m.folds(value, candidate.op) {
			return candidate.reduction
		}
	}
	return NotReduction
}

// A matcher looks for the accumulator, which is the read with the given number.
type matcher struct {
	number int64
	cell   loops.Type
}

func (m matcher) is(e *loops.Expr) bool { return e.Op == loops.Operand && e.Int == m.number }

func (m matcher) occursIn(e *loops.Expr) bool {
	return m.is(e) || slices.ContainsFunc(e.Args, m.occursIn)
}

// skips reports whether e is c ? update : accumulator, where c does not depend on the accumulator.
func (m matcher) skips(e *loops.Expr) bool {
	return e.Op == loops.Select && m.is(e.Args[2]) && !m.occursIn(e.Args[0])
}

// folds reports whether e combines the accumulator, once, with other values by op.
// Conversions on the way do no harm as long as they keep the accumulator's bits.
func (m matcher) folds(e *loops.Expr, op loops.Op) bool {
	switch {
	case e.Type == loops.Bool || e.Type.IsFloat() != m.cell.IsFloat() || e.Type.Size() < m.cell.Size():
		return false
	case e.Op == loops.Convert:
		return m.folds(e.Args[0], op)
	case e.Op == op && !m.occursIn(e.Args[0]):
		return m.folds(e.Args[1], op)
	case e.Op == op || op == loops.Add && e.Op == loops.Sub:
		return m.folds(e.Args[0], op) && !m.occursIn(e.Args[1])
	}
	return m.is(e)
}

// extremum matches x < y ? x : y and its mirror images.
func (m matcher) extremum(e *loops.Expr) Reduction {
	test, x, y := e.Args[0], e.Args[1], e.Args[2]
	less := test.Op == loops.Less || test.Op == loops.LessEqual
	if !less && test.Op != loops.Greater && test.Op != loops.GreaterEqual {
		return NotReduction
	}
	if !test.Args[0].Same(x) {
		x, y, less = y, x, !less
	}
	foldsOnce := m.is(x) && !m.occursIn(y) || m.is(y) && !m.occursIn(x)
	switch {
	case !foldsOnce || !test.Args[0].Same(x) || !test.Args[1].Same(y):
		return NotReduction
	case less:
		return Minimum
	}
	return Maximum
}
