package lower

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// valueOf returns what an instance stores, if the given condition holds.
func (c *code) valueOf(in *instance, when *loops.Expr) *loops.Expr {
	statement := in.leaf.Leaf.Statement
	value := statement.Value
	if in.lanes == 0 && value.Type.IsInteger() && deps.ReductionOf(statement) == deps.Sum {
		value = wrapping(value, int64(slices.IndexFunc(statement.Reads, statement.Write.SameCell)))
	}
	return c.widen(c.translate(in, value, when), in.lanes)
}

// wrapping makes the additions to an accumulator unsigned. In a new order its partial
// sums may overflow, although the source's did not.
func wrapping(e *loops.Expr, accumulator int64) *loops.Expr {
	holds := false
	e.Walk(func(node *loops.Expr) bool {
		holds = holds || node.Op == loops.Operand && node.Int == accumulator
		return !holds
	})
	switch {
	case !holds || e.Op == loops.Operand:
		return e
	case e.Op == loops.Select:
		return e.With(e.Args[0], wrapping(e.Args[1], accumulator), e.Args[2])
	case e.Op == loops.Convert:
		return wrapping(e.Args[0], accumulator).As(e.Type)
	}
	unsigned := e.Type.Unsigned()
	return loops.Apply(e.Op, wrapping(e.Args[0], accumulator).As(unsigned), wrapping(e.Args[1], accumulator).As(unsigned)).As(e.Type)
}

// translate returns a part of a statement for an instance. The result is a scalar where it
// is the same in all lanes. If when is not nil, it selects the lanes in which the source
// evaluates this part. A vector evaluates it in all, so it must neither read nor overflow in the others.
func (c *code) translate(in *instance, e, when *loops.Expr) *loops.Expr {
	switch {
	case e.Op == loops.Operand && in.partial != nil && in.leaf.Leaf.Reads[e.Int].SameCell(in.leaf.Leaf.Write):
		return in.partial
	case e.Op == loops.Operand:
		return c.load(in.cells[1+e.Int], when)
	case e.Op == loops.Counter:
		return c.counter(in, in.leaf.Counters[e.Int], e.Type)
	case e.Op == loops.Convert && e.Args[0].Op == loops.Counter && e.Type.IsInteger():
		return c.counter(in, in.leaf.Counters[e.Args[0].Int], e.Type)
	}
	args, lanes := make([]*loops.Expr, len(e.Args)), 0
	for i, arg := range e.Args {
		inner := when
		if in.lanes > 0 && i > 0 && (e.Op == loops.Select || e.Op == loops.And || e.Op == loops.Or) {
			test := c.widen(args[0], in.lanes)
			if e.Op == loops.Or || i == 2 {
				test = loops.Apply(loops.Not, test)
			}
			inner = both(when, test)
		}
		args[i] = c.translate(in, arg, inner)
		lanes = max(lanes, args[i].Lanes)
	}
	speculative := when != nil || in.mayBeSpare()
	if speculative && e.Type.IsInteger() && len(args) > 0 && e.Op != loops.Convert {
		lanes = in.lanes // vectors wrap
	}
	for i := range args {
		args[i] = c.widen(args[i], lanes)
	}
	translated := e.With(args...)
	translated.Lanes = lanes
	return c.values.intern(translated)
}

// widen returns e in every one of the given lanes.
func (c *code) widen(e *loops.Expr, lanes int) *loops.Expr {
	switch {
	case e.Lanes == lanes:
		return e
	case e.Type == loops.Bool:
		return loops.Apply(loops.NotEqual, c.widen(e.As(loops.Int8), lanes), c.widen(loops.Int(loops.Int8, 0), lanes))
	}
	return c.values.intern(&loops.Expr{Op: loops.Splat, Type: e.Type, Lanes: lanes, Args: []*loops.Expr{e}})
}

// counter returns the value of a source counter.
func (c *code) counter(in *instance, counter presburger.Expr, t loops.Type) *loops.Expr {
	first := c.Scope.Expr(counter.Substitute(in.point)).As(t)
	step := counter.Coefficient(in.lane)
	if step == 0 {
		return first
	}
	ramp := &loops.Expr{Op: loops.Iota, Type: t, Lanes: in.lanes}
	if step != 1 {
		ramp = loops.Apply(loops.Mul, c.widen(loops.Int(loops.Index, step).As(t), in.lanes), ramp)
	}
	return loops.Apply(loops.Add, c.widen(first, in.lanes), ramp)
}
