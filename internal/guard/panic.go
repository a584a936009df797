package guard

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// testPanics tests that the source would not panic. All elements that it uses then exist.
func (g *guard) testPanics() {
	var tests []*loops.Expr
	for _, condition := range g.region.Safe {
		tests = append(tests, g.names.Any(condition.Disjuncts()))
	}
	for _, margin := range g.region.Margins {
		b := g.boxOf(margin)
		own := g.fits(b)
		if !g.startsAtZeroOrLater(b) {
			own = append(own, loops.Apply(loops.GreaterEqual, g.firstOffset(b, loops.Float64), number(loops.Float64, 0)))
		}
		if reached := g.switchesOf(margin); len(reached) > 0 && len(own) > 0 {
			own = []*loops.Expr{loops.Apply(loops.Or, loops.Apply(loops.Not, g.names.All(reached)), loops.Fold(loops.And, own...))}
		}
		tests = append(tests, own...)
	}
	g.check("No index is out of range, and nothing else panics.", nil, tests...)
	g.testRowLengths()
}

// switchesOf returns conditions on the parameters without which an offset is never computed,
// as when the source tests whether an optional slice is empty.
func (g *guard) switchesOf(o model.Offset) []presburger.Constraint {
	isCounter := func(name string) bool { return g.names[name] == nil }
	return slices.DeleteFunc(slices.Clone(o.Domain.Hull()), func(c presburger.Constraint) bool {
		return slices.ContainsFunc(c.Expr.Vars(), isCounter) || g.magnitude(c.Expr) >= maxBound
	})
}
