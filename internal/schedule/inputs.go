package schedule

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// ReadsIn returns the reads that a part of the leaf's value uses.
func (l *Leaf) ReadsIn(part *loops.Expr) []model.Access {
	var reads []model.Access
	part.Walk(func(e *loops.Expr) bool {
		if e.Op == loops.Operand && !slices.ContainsFunc(reads, l.Reads[e.Int].SameCell) {
			reads = append(reads, l.Reads[e.Int])
		}
		return true
	})
	return reads
}

// Inputs returns the subscripts and the counters that decide a part of the leaf's value.
func (l *Leaf) Inputs(part *loops.Expr) Row {
	var counters Row
	for _, name := range l.Counters() {
		counters = append(counters, presburger.Var(name))
	}
	return inputs(part, l.Reads, counters)
}

// Inputs is Leaf.Inputs in terms of the loops around the leaf.
func (p *Placed) Inputs(part *loops.Expr) Row { return inputs(part, p.Reads, p.Counters) }

func inputs(part *loops.Expr, reads []model.Access, counters Row) (row Row) {
	part.Walk(func(e *loops.Expr) bool {
		switch e.Op {
		case loops.Operand:
			row = append(row, reads[e.Int].Subscripts...)
		case loops.Counter:
			row = append(row, counters[e.Int])
		}
		return true
	})
	return row
}

// Renumber returns a value whose operands stand for some reads, as one whose operands stand for the
// same cells among others. The number of a cell that is not among them is -1.
func Renumber(value *loops.Expr, from, to []model.Access) *loops.Expr {
	return value.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Op != loops.Operand {
			return nil
		}
		return &loops.Expr{Op: loops.Operand, Type: e.Type, Int: int64(slices.IndexFunc(to, from[e.Int].SameCell))}
	})
}

// Uses reports whether any expression of the row mentions one of the names.
func (r Row) Uses(names ...string) bool {
	return slices.ContainsFunc(r, func(e presburger.Expr) bool { return e.Uses(names...) })
}
