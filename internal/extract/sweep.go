package extract

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A sweep is a loop over 0 <= i < length. If it runs through an array that the region also
// uses by rows, it is modelled as one loop over the rows and one within them:
//
//	for (i = 0; i < n*m; i++)    =>    for (i_row = 0; i_row < n; i_row++)
//	  a[i] = 0;                          for (i = 0; i < m; i++)
//	                                       a[i_row*m + i] = 0;
//
// The rows are known only once all subscripts are, so the region is then read again.
type sweep struct {
	loop   *loops.For
	length presburger.Expr
}

// A sweepError asks for the region to be read again, with a sweep cut into rows.
type sweepError struct {
	loop *loops.For
	row  presburger.Expr
}

func (*sweepError) Error() string { return "the loop runs over several rows" }

// bodyScope returns the scope of the body of s, which is inner unless s is cut into rows.
func (x *extractor) bodyScope(s *loops.For, outer, inner scope) (scope, error) {
	length, ok := x.sweepLength(s, outer, inner)
	if !ok {
		return inner, nil
	}
	rows := x.rows[s]
	for _, row := range slices.Backward(rows) {
		length = x.rowsIn(length, row, outer)
	}
	if len(rows) > 0 {
		if len(inner.nest)+len(rows) > MaxDepth {
			return inner, tooDeep(s.Pos)
		}
		inner = x.nestOver(slices.Concat([]presburger.Expr{length}, rows), s, outer)
	}
	inner.nest[len(outer.nest)].sweep = &sweep{s, length}
	return inner, nil
}

func (x *extractor) sweepLength(s *loops.For, outer, inner scope) (presburger.Expr, bool) {
	counter := presburger.Var(inner.nest[len(outer.nest)].Counter)
	for _, c := range constraintsOf(inner.domain) {
		length := c.Expr.Add(counter).Plus(1)
		if s.Step*s.Step == 1 && !length.IsConstant() && x.isInvariant(length) && inner.domain.Equal(outer.domain.And(upTo(counter, length)...)) {
			return length, true
		}
	}
	return presburger.Expr{}, false
}

func upTo(counter, length presburger.Expr) []presburger.Constraint {
	return []presburger.Constraint{presburger.GE(counter, presburger.Const(0)), presburger.LT(counter, length)}
}

// rowsIn returns length/row, and assumes that nothing remains.
func (x *extractor) rowsIn(length, row presburger.Expr, sc scope) presburger.Expr {
	quotient, remainder := x.multipliedOut(length).divide(row)
	if len(remainder) > 0 {
		return x.exactQuotient(length, row, sc)
	}
	x.forbid(presburger.Where(presburger.LT(row, presburger.Const(0))), sc, x.notWholeRows())
	rows, _ := x.withProducts(quotient)
	return rows
}

// nestOver returns the scope inside loops of the given lengths that together stand for s.
func (x *extractor) nestOver(lengths []presburger.Expr, s *loops.For, sc scope) scope {
	var position polynomial
	for i, length := range lengths {
		name := s.Counter.Name
		if i < len(lengths)-1 {
			name += "_row"
		}
		loop := &model.Loop{Counter: x.nameCounter(name, sc), Falling: s.Step < 0, Pos: s.Pos}
		counter := presburger.Var(loop.Counter)
		sc.nest = append(slices.Clip(sc.nest), enclosing{Loop: loop, weight: max(1, sc.weigh(length))})
		sc.domain = sc.domain.And(upTo(counter, length)...)
		position = position.mul(linear(length)).add(linear(counter))
	}
	innermost := &sc.nest[len(sc.nest)-1]
	innermost.source, innermost.position = s.Counter, position
	return sc
}

// findSweep returns a *sweepError if a counter that steps along the rows of the indices
// runs over several of them, and else nil.
func (x *extractor) findSweep(indices []flatIndex) error {
	rows := x.rowLengths(indices)
	for _, index := range indices {
		for _, l := range index.scope.nest {
			stride, _ := index.value.divide(presburger.Var(l.Counter))
			if l.sweep == nil || len(stride) == 0 || stride.degree() > 0 || stride[0].coefficient < 0 {
				continue
			}
			for _, elements := range rows {
				step := stride[0].coefficient
				if row := elements.FloorDiv(step); row.Scale(step).Equal(elements) && x.spansRows(l.sweep.length, row, indices) {
					return &sweepError{l.sweep.loop, row}
				}
			}
		}
	}
	return nil
}

// spansRows guesses whether a length is that of several rows: it is their product with a
// size, or it has nothing to do with the indices that go by rows.
func (x *extractor) spansRows(length, row presburger.Expr, indices []flatIndex) bool {
	if quotient, remainder := x.multipliedOut(length).divide(row); len(remainder) == 0 {
		return quotient.degree() > 0
	}
	if slices.ContainsFunc(x.multiples, length.Equal) {
		return true
	}
	return !length.Uses(row.Vars()...) && !slices.ContainsFunc(indices, func(index flatIndex) bool {
		return x.isStrided(index) && length.Uses(index.scope.domain.Params()...)
	})
}
