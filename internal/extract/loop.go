package extract

import (
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// loop models s, which starts in the scope sc, and adds its counter's last value to after.
func (x *extractor) loop(s *loops.For, sc, after scope) (scope, error) {
	inner, err := x.enter(s, after)
	if err != nil {
		return after, err
	}
	starts, err := x.counterValue(s.Init, sc)
	if err != nil {
		return after, err
	}
	loop := &inner.nest[len(sc.nest)]
	counter := stepper{loop.Counter, s.Step}
	first, progression := counter.from(starts)

	// What the test assumes matters only where it is made, which is not known yet.
	before := x.findings
	test := x.condition(s.Cond, inner.within(progression))
	if test.inexact != nil {
		return after, test.inexact
	}
	x.findings = before
	if inner.domain, err = x.iterations(s, counter, test, sc); err != nil {
		return after, err
	}
	loop.weight = inner.counterWeight()
	tested := first.Union(counter.next(inner.domain))
	if again := x.condition(s.Cond, inner.within(tested)); again.inexact != nil {
		return after, again.inexact
	}

	body, err := x.bodyScope(s, after, inner)
	if err != nil {
		return after, err
	}
	if err := x.block(s.Body, body); err != nil {
		return after, err
	}
	if s.Declares || !outlives(s.Counter) && !x.usage.strays[s.Counter] {
		return after, nil
	}
	x.pos = s.Pos
	final, ok := lastValue(tested.Intersect(test.fails), loop.Loop)
	if !ok {
		return after, x.unknownFinalValue(s.Counter)
	}
	return x.setCounter(s.Counter, final, after)
}

// enter returns the scope inside s, but for its domain.
func (x *extractor) enter(s *loops.For, sc scope) (scope, error) {
	switch {
	case len(sc.nest) == MaxDepth:
		return sc, tooDeep(s.Pos)
	case sc.depthOf(s.Counter) >= 0:
		return sc, counterChanged(s.Pos, s.Counter)
	case s.Step == 0 || max(s.Step, -s.Step) > maxWeight:
		return sc, diag.At(s.Pos, "the loop has a step of %d", s.Step).WithHint("use a step between 1 and %d", maxWeight)
	}
	loop := &model.Loop{Counter: x.nameCounter(s.Counter.Name, sc), Falling: s.Step < 0, Pos: s.Pos}
	sc.nest = append(slices.Clip(sc.nest), enclosing{Loop: loop, source: s.Counter})
	return sc, nil
}

func tooDeep(pos diag.Pos) error {
	return diag.At(pos, "the loops are nested more than %d deep", MaxDepth).WithHint("mark an inner part of the nest")
}

func counterChanged(pos diag.Pos, counter *loops.Var) error {
	return diag.At(pos, "the counter %s is changed inside its loop", counter.Name).WithHint("change it only in the loop's header")
}

// iterations returns the values of the counter before the first that fails the test.
// Mostly those are all that pass it. But i != n, say, holds again beyond n, and never
// fails if i starts there.
func (x *extractor) iterations(s *loops.For, counter stepper, test outcome, sc scope) (presburger.Set, error) {
	if counter.isBoundedIn(test.holds) && counter.next(test.fails).Intersect(test.holds).IsEmpty() {
		return test.holds.Simplify(), nil
	}
	ends := test.fails.Eliminate(counter.name)
	if ends.IsEmpty() {
		return ends, diag.At(s.Pos, "the loop ends only if its counter %s wraps around", s.Counter.Name).
			WithHint("compare the counter with a bound that it moves towards")
	}
	x.forbid(sc.domain.Subtract(ends), sc, diag.At(s.Pos, "the counter %s may step past the end of its loop", s.Counter.Name).
		WithHint("test it with < or >"))
	earlier := counter.name + "'"
	stopped := substitute(test.fails, counter.name, presburger.Var(earlier)).
		And(counter.notBefore(presburger.Var(earlier))).Eliminate(earlier)
	return tidy(test.holds.Subtract(stopped).Intersect(ends)), nil
}

// A stepper is a counter with its step.
type stepper struct {
	name string
	step int64
}

// from returns the first value of the counter and all that follow from it.
func (c stepper) from(starts []affinePiece) (first, progression presburger.Set) {
	for _, start := range starts {
		distance := presburger.Var(c.name).Sub(start.value)
		onStride := presburger.EQ(distance.Mod(max(c.step, -c.step)), presburger.Const(0))
		first = first.Union(start.where.And(presburger.EQ(distance, presburger.Const(0))))
		progression = progression.Union(start.where.And(c.notBefore(start.value), onStride))
	}
	return first, tidy(progression)
}

func (c stepper) notBefore(e presburger.Expr) presburger.Constraint {
	if c.step < 0 {
		return presburger.LE(presburger.Var(c.name), e)
	}
	return presburger.GE(presburger.Var(c.name), e)
}

// next moves the points of s on by one step.
func (c stepper) next(s presburger.Set) presburger.Set {
	return substitute(s, c.name, presburger.Var(c.name).Plus(-c.step))
}

// isBoundedIn reports whether an affine constraint stops the counter in each disjunct of s.
func (c stepper) isBoundedIn(s presburger.Set) bool {
	stops := func(k presburger.Constraint) bool {
		coefficient, linear := linearIn(k.Expr, c.name)
		return linear && (k.Equality || coefficient > 0 != (c.step > 0))
	}
	return !slices.ContainsFunc(s.Disjuncts(), func(cs []presburger.Constraint) bool { return !slices.ContainsFunc(cs, stops) })
}
