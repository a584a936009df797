package extract

import (
	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A span is the distance between the ends of a loop. A closed form takes it not to be negative, to stay polynomial.
type span struct {
	length *loops.Expr
	pos    diag.Pos
}

// trips returns how many times a loop runs, or nil. It notes the loop's span if only inputs decide that.
func (in *induction) trips(loop *loops.For) *loops.Expr {
	trips := loop.Trips()
	if trips == nil || !in.isStable(trips) {
		return nil
	}
	isInput := func(e *loops.Expr) bool { return e.Op == loops.Load && in.stores[e.Var] == 0 }
	isLocal := func(e *loops.Expr) bool { return e.Op == loops.Load && !isInput(e) }
	if contains(trips, isLocal) || !contains(trips, isInput) {
		zero := loops.Int(loops.Index, 0)
		return loops.Apply(loops.Select, loops.Apply(loops.GreaterEqual, trips, zero), trips, zero)
	}
	length := trips
	if max(loop.Step, -loop.Step) > 1 {
		length = trips.Args[0]
	}
	in.spans = append(in.spans, span{length, loop.Pos})
	return trips
}

// assumeSpans makes it an obligation that no span is negative.
func (x *extractor) assumeSpans() error {
	for _, s := range x.spans {
		x.pos = s.pos
		ordered := x.condition(loops.Apply(loops.GreaterEqual, s.length, loops.Int(loops.Index, 0)), x.entry())
		if ordered.inexact != nil {
			return ordered.inexact
		}
		x.forbid(ordered.fails, x.entry(), diag.At(s.pos, "the loop steps a variable, and its ends may be out of order"))
	}
	return nil
}
