package extract

import (
	"math"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// narrowTotals keeps in 16 bits the local sums that cannot leave them, so that shrink can do
// the same for their arithmetic. The sum of a 5x5 window of bytes lies in [0, 25*255].
func narrowTotals(r *model.Region) {
	for _, array := range r.Arrays {
		if v := array.Var; array.Rank > 0 || v.Source != "" || !v.Type.IsInteger() || v.Type.Size() <= 2 {
			continue
		}
		s := shrinker{possible: true}
		values, known := rangeOfTotal(r, array)
		if narrow := s.typeFor(values); known && s.possible {
			retype(r, array, narrow)
		}
	}
}

// rangeOfTotal returns the values of a scalar that one statement sets, and that later ones add to
// in loops of fixed length.
func rangeOfTotal(r *model.Region, array *model.Array) (values interval, known bool) {
	writers := slices.DeleteFunc(slices.Clone(r.Statements), func(s *model.Statement) bool { return s.Write.Array != array })
	if len(writers) < 2 || slices.ContainsFunc(writers[0].Reads, writers[0].Write.SameCell) {
		return values, false
	}
	first := writers[0]
	values = intervalOf(first.Value)
	for _, s := range writers[1:] {
		depth := len(first.Loops)
		if deps.ReductionOf(s) != deps.Sum || len(s.Loops) < depth || !slices.Equal(s.Loops[:depth], first.Loops) || !s.Domain.IsSubset(first.Domain) {
			return values, false
		}
		total := &loops.Expr{Op: loops.Operand, Type: array.Var.Type, Int: int64(slices.IndexFunc(s.Reads, s.Write.SameCell))}
		term, count := intervalOf(s.Value.Replace(total, loops.Int(total.Type, 0))).union(interval{}), int64(1)
		for _, counter := range s.Counters()[depth:] {
			highest, hasHighest := s.Domain.Max(presburger.Var(counter))
			lowest, hasLowest := s.Domain.Max(presburger.Var(counter).Neg())
			if count *= highest + lowest + 1; !hasHighest || !hasLowest || max(highest, lowest, count) > math.MaxUint16 {
				return values, false
			}
		}
		values = interval{values.low + count*term.low, values.high + count*term.high}
	}
	return values, true
}

// retype gives a scalar a type that holds all its values.
func retype(r *model.Region, array *model.Array, t loops.Type) {
	narrow := *array.Var
	narrow.Type = t
	array.Var = &narrow
	for _, s := range r.Statements {
		widened := func(e *loops.Expr) *loops.Expr {
			if e.Op != loops.Operand || s.Reads[e.Int].Array != array {
				return nil
			}
			return (&loops.Expr{Op: loops.Operand, Type: t, Int: e.Int, Pos: e.Pos}).As(e.Type)
		}
		if s.Value = s.Value.Rewrite(widened); s.Write.Array == array {
			s.Value = s.Value.As(t)
		}
		if s.Guard != nil {
			s.Guard = s.Guard.Rewrite(widened)
		}
	}
}
