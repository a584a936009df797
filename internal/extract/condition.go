package extract

import (
	"math"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// conditionBudget bounds the work on the conditions of one region. Conditions nest in the
// cases of others, so that their number can grow exponentially, and each compares the
// disjuncts of its domain in pairs.
const conditionBudget = 10_000

// An outcome says where in a scope's domain a condition may hold and where it may fail.
type outcome struct {
	holds, fails presburger.Set
	// inexact is nil if the two sets are disjoint. Otherwise data decides where they
	// overlap, and it says why that part of the condition is not affine.
	inexact error
}

func (x *extractor) condition(e *loops.Expr, sc scope) outcome {
	disjuncts := len(sc.domain.Disjuncts())
	if x.spent += disjuncts * disjuncts; x.spent > conditionBudget {
		return outcome{sc.domain, sc.domain, x.refuse(e, "the region has too many conditions").WithHint("split it into smaller regions")}
	}
	before := x.findings
	o, err := x.splitDomain(e, sc)
	if err == nil {
		err = x.checkPieces(max(len(o.holds.Disjuncts()), len(o.fails.Disjuncts())), e)
	}
	if err != nil {
		x.findings = before
		return outcome{sc.domain, sc.domain, err}
	}
	return o
}

func (x *extractor) splitDomain(e *loops.Expr, sc scope) (outcome, error) {
	switch {
	case e.Op == loops.Const && e.Int != 0:
		return outcome{holds: sc.domain}, nil
	case e.Op == loops.Const:
		return outcome{fails: sc.domain}, nil
	case e.Op == loops.Not:
		return x.condition(e.Args[0], sc).negated(), nil
	case e.Op == loops.And:
		return x.conjunction(e.Args[0], e.Args[1], sc), nil
	case e.Op == loops.Or:
		return x.conjunction(loops.Apply(loops.Not, e.Args[0]), loops.Apply(loops.Not, e.Args[1]), sc).negated(), nil
	case x.isRangeTest(e):
		return x.rangeTest(e, sc)
	case e.Op.IsComparison():
		return x.comparison(e, sc)
	}
	return outcome{}, x.notAffine(e)
}

func (o outcome) negated() outcome { return outcome{o.fails, o.holds, o.inexact} }

func (x *extractor) conjunction(a, b *loops.Expr, sc scope) outcome {
	left := x.condition(a, sc)
	if left.holds.IsEmpty() {
		return left
	}
	o := x.condition(b, sc.within(left.holds))
	o.fails = tidy(left.fails.Union(o.fails))
	if left.inexact != nil {
		o.inexact = left.inexact
	}
	return o
}

// isRangeTest reports whether e is like (unsigned)(i - pad) < n, which tests both ends of a range.
func (x *extractor) isRangeTest(e *loops.Expr) bool {
	if e.Op != loops.Less && e.Op != loops.GreaterEqual || e.Args[0].Op != loops.Convert {
		return false
	}
	to, index := e.Args[0].Type, e.Args[0].Args[0]
	return (to == loops.Uint32 || to == loops.Uint64) && index.Type.IsSigned() && index.Type.Size() <= to.Size() &&
		index.Op != loops.Load && x.usage.counters.mentionedBy(index)
}

// rangeTest takes a negative index, once it is unsigned, to exceed the limit.
func (x *extractor) rangeTest(e *loops.Expr, sc scope) (outcome, error) {
	index := e.Args[0].Args[0]
	sign := x.condition(loops.Apply(loops.GreaterEqual, index, loops.Int(index.Type, 0)), sc)
	if sign.inexact != nil || sign.fails.IsEmpty() {
		return x.comparison(e, sc)
	}
	limits, err := x.affine(e.Args[1], true, sc.within(sign.fails))
	if err != nil {
		return outcome{}, err
	}
	for _, limit := range limits {
		x.forbid(presburger.Where(presburger.GT(limit.value, presburger.Const(math.MaxInt32))), sc.within(limit.where), x.wrapsAround(e.Args[0]))
	}
	o, err := x.comparison(rewritten(e, loops.Less, e.Args...), sc.within(sign.holds))
	if o.fails = tidy(o.fails.Union(sign.fails)); e.Op == loops.GreaterEqual {
		o = o.negated()
	}
	return o, err
}

func (x *extractor) comparison(e *loops.Expr, sc scope) (outcome, error) {
	var o outcome
	t := e.Args[0].Type
	ordered := e.Op != loops.Equal && e.Op != loops.NotEqual
	modular := !ordered && t.Unsigned() == t && t != loops.Bool
	pairs := 0
	err := x.forOperands(e, !modular, sc, func(a, b presburger.Expr, sc scope) error {
		if modular && t.Size() < 8 {
			// Congruent numbers that differ by less than the modulus are equal.
			_, high := t.Range()
			x.forbid(outside(a.Sub(b), presburger.Const(-high), presburger.Const(high)), sc, x.wrapsAround(e.Args[0]))
		}
		x.noteSwitches(a.Sub(b))
		holds, fails := compare(e.Op, a, b)
		o.holds, o.fails = o.holds.Union(sc.domain.Intersect(holds)), o.fails.Union(sc.domain.Intersect(fails))
		pairs++
		return x.checkPieces(pairs, e)
	})
	if err != nil {
		return o, err
	}
	return outcome{holds: tidy(o.holds), fails: tidy(o.fails)}, nil
}

func compare(op loops.Op, a, b presburger.Expr) (holds, fails presburger.Set) {
	switch op {
	case loops.Less:
		return presburger.Where(presburger.LT(a, b)), presburger.Where(presburger.GE(a, b))
	case loops.LessEqual:
		return compare(loops.Less, a, b.Plus(1))
	case loops.Greater:
		return compare(loops.Less, b, a)
	case loops.GreaterEqual:
		return compare(loops.Less, b, a.Plus(1))
	case loops.Equal:
		return presburger.Where(presburger.EQ(a, b)), outside(a, b, b)
	}
	return outside(a, b, b), presburger.Where(presburger.EQ(a, b))
}
