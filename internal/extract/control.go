package extract

import (
	"slices"

	"polyloop/internal/loops"
)

func (x *extractor) block(body []loops.Stmt, sc scope) error {
	if len(body) == 0 || sc.domain.IsEmpty() {
		return nil
	}
	for _, s := range body {
		var err error
		if sc, err = x.step(s, sc); err != nil {
			return err
		}
	}
	return nil
}

// step models s and returns the scope after it.
func (x *extractor) step(s loops.Stmt, sc scope) (scope, error) {
	after := sc.forgetting(writtenBy(s))
	if a := assignment(s); a != nil {
		x.pos = a.Pos
		if x.usage.counters[a.Target.Var] {
			return x.assignCounter(a, sc, after)
		}
		if _, declares := s.(*loops.Declare); declares && sc.guard != nil {
			// A new variable has no value to keep, which would tie it to the iteration before.
			a.Value, sc.guard = loops.Apply(loops.Select, sc.guard, a.Value, loops.Int(loops.Int32, 0).As(a.Value.Type)), nil
		}
		return after, x.assign(a, sc)
	}
	switch s := s.(type) {
	case *loops.For:
		x.pos = s.Pos
		return x.loop(s, sc, after)
	case *loops.If:
		x.pos = s.Pos
		return after, x.branch(s, sc)
	case *loops.Require:
		x.require(s, sc)
	case *loops.Declare:
		if s.Var == nil {
			return after.touching(s.Value), nil
		}
	}
	return after, nil
}

// branch models an if. Its affine tests narrow the domains of the two sides, and tests
// of data become guards.
func (x *extractor) branch(s *loops.If, sc scope) error {
	before := x.findings
	o := x.condition(s.Cond, sc)
	sc = sc.touching(s.Cond)
	then, otherwise := sc.within(o.holds), sc.within(o.fails)
	if o.inexact != nil {
		if merged := asSelect(s); merged != nil && !x.usage.counters[merged.Target.Var] {
			x.findings = before
			if err := x.block(requirementsIn([]loops.Stmt{s}), sc); err != nil {
				return err
			}
			return x.assign(merged, sc)
		}
		cond, err := x.lastingCondition(s, sc)
		if err != nil {
			return err
		}
		then, otherwise = then.guarded(cond), otherwise.guarded(loops.Apply(loops.Not, cond))
	}
	if err := x.block(s.Then, then); err != nil {
		return err
	}
	return x.block(s.Else, otherwise)
}

func (sc scope) guarded(cond *loops.Expr) scope {
	if sc.guard != nil {
		cond = loops.Apply(loops.And, sc.guard, cond)
	}
	sc.guard, sc.speculative = cond, true
	return sc
}

// lastingCondition returns a condition that has the outcome of the test of s for every
// statement under s. Unless there is only one, to run once, the outcome must be stored.
func (x *extractor) lastingCondition(s *loops.If, sc scope) (*loops.Expr, error) {
	if effectsOf(s) <= 1 {
		return s.Cond, nil
	}
	flag := &loops.Var{Name: "taken", Type: loops.Int32, Pos: s.Pos}
	x.usage.written[flag] = true
	store := &loops.Assign{Target: loops.Ref(flag), Value: sc.guarded(s.Cond).guard.As(flag.Type), Pos: s.Pos}
	sc.guard = nil
	return loops.Apply(loops.NotEqual, loops.Ref(flag), loops.Int(flag.Type, 0)), x.assign(store, sc)
}

// effectsOf counts the assignments and loops in s.
func effectsOf(s loops.Stmt) int {
	effects := 0
	loops.Walk([]loops.Stmt{s}, func(s loops.Stmt) {
		if _, repeats := s.(*loops.For); repeats || assignment(s) != nil {
			effects++
		}
	})
	return effects
}

// asSelect returns s as one assignment of a Select if both its sides assign the same
// cell and do nothing else. Otherwise it returns nil.
func asSelect(s *loops.If) *loops.Assign {
	then, otherwise := soleAssignment(s.Then), soleAssignment(s.Else)
	if then == nil || otherwise == nil || !then.Target.Same(otherwise.Target) {
		return nil
	}
	return &loops.Assign{Target: then.Target, Value: loops.Apply(loops.Select, s.Cond, then.Value, otherwise.Value), Pos: s.Pos}
}

func soleAssignment(body []loops.Stmt) *loops.Assign {
	body = slices.DeleteFunc(slices.Clone(body), func(s loops.Stmt) bool { return effectsOf(s) == 0 })
	if len(body) != 1 {
		return nil
	}
	if s, ok := body[0].(*loops.If); ok {
		return asSelect(s)
	}
	return assignment(body[0])
}
