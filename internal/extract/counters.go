package extract

import (
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A setting is the value that a counter has after one of its loops, or after an
// assignment outside them, as a function of the enclosing counters.
type setting struct {
	counter *loops.Var
	nest    []enclosing
	affinePiece
	pos diag.Pos
}

// entry returns the scope at the start of the region. A counter may be read before it is
// set, as in for (; i < n; i++), so the value that it comes with is a parameter.
func (x *extractor) entry() scope {
	sc := scope{domain: presburger.Where()}
	for _, v := range x.usage.vars {
		if x.usage.strays[v] && v.Source != "" {
			sc = sc.knowing(v, []affinePiece{{sc.domain, x.read(v)}})
		}
	}
	return sc
}

// counterValue evaluates what a counter is set to.
func (x *extractor) counterValue(e *loops.Expr, sc scope) ([]affinePiece, error) {
	return x.affine(e, !x.mayWrap(e.Type), sc)
}

func (x *extractor) assignCounter(a *loops.Assign, sc, after scope) (scope, error) {
	counter := a.Target.Var
	if sc.depthOf(counter) >= 0 {
		return after, counterChanged(a.Pos, counter)
	}
	value, err := x.counterValue(a.Value, sc)
	if err != nil {
		return after, err
	}
	return x.setCounter(counter, value, after)
}

func (x *extractor) setCounter(counter *loops.Var, value []affinePiece, sc scope) (scope, error) {
	if outlives(counter) {
		if sc.guard != nil {
			return sc, diag.At(x.pos, "data decides the last value of the counter %s, which may be read after the region", counter.Name).
				WithHint("declare it in the loop's header")
		}
		for _, p := range value {
			x.settings = append(x.settings, setting{counter, sc.nest, p, x.pos})
		}
	}
	return sc.knowing(counter, value), nil
}

func (x *extractor) unknownFinalValue(counter *loops.Var) error {
	return diag.At(x.pos, "the counter %s may be read after its loop, and its last value is not a simple function of the sizes", counter.Name).
		WithHint("declare it in the loop's header")
}

// keepFinalCounters ends the region with statements that give counters their last values.
func (x *extractor) keepFinalCounters() error {
	for _, counter := range x.usage.vars {
		settings := slices.DeleteFunc(slices.Clone(x.settings), func(s setting) bool { return s.counter != counter })
		if len(settings) == 0 {
			continue
		}
		x.pos = settings[len(settings)-1].pos
		pieces, ok := lastSetting(settings, 0)
		if !ok {
			return x.unknownFinalValue(counter)
		}
		for _, p := range pieces {
			sc := scope{domain: tidy(p.where)}
			if err := x.admit(p.value, sc, x.pos); err != nil {
				return err
			}
			final := &model.Statement{Domain: sc.domain, Value: x.indexValue(p.value, sc).As(counter.Type), Pos: x.pos}
			if err := x.addStatement(&statement{Statement: final, scope: sc, write: reference{array: counter, pos: x.pos}}); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastSetting returns the value of the setting that runs last, where any runs at all.
// The counters of the first depth loops have been replaced by their values. It goes
// backwards through the text, and takes each loop at the last iteration that sets anything.
func lastSetting(settings []setting, depth int) (pieces []affinePiece, ok bool) {
	var settled presburger.Set
	for len(settings) > 0 {
		start := len(settings) - 1
		found := []affinePiece{settings[start].affinePiece}
		if nest := settings[start].nest; len(nest) > depth {
			start = slices.IndexFunc(settings, func(s setting) bool { return len(s.nest) > depth && s.nest[depth].Loop == nest[depth].Loop })
			if found, ok = lastSettingInLoop(settings[start:], depth); !ok {
				return nil, false
			}
		}
		for _, p := range found {
			pieces = addPiece(pieces, affinePiece{p.where.Subtract(settled), p.value})
			settled = tidy(settled.Union(p.where))
		}
		settings = settings[:start]
	}
	return pieces, len(pieces) <= MaxPieces
}

func lastSettingInLoop(settings []setting, depth int) ([]affinePiece, bool) {
	loop := settings[0].nest[depth].Loop
	var iterations presburger.Set
	for _, s := range settings {
		iterations = iterations.Union(s.where.Eliminate(scope{nest: s.nest[depth+1:]}.counters()...))
	}
	lasts, ok := lastValue(iterations, loop)
	if !ok {
		return nil, false
	}
	var pieces []affinePiece
	for _, last := range lasts {
		values := map[string]presburger.Expr{loop.Counter: last.value}
		var fixed []setting
		for _, s := range settings {
			s.affinePiece = affinePiece{s.where.Substitute(values).Intersect(last.where).Simplify(), s.value.Substitute(values)}
			if !s.where.IsEmpty() {
				fixed = append(fixed, s)
			}
		}
		found, ok := lastSetting(fixed, depth+1)
		if pieces = append(pieces, found...); !ok || len(pieces) > MaxPieces {
			return nil, false
		}
	}
	return pieces, true
}

// lastValue returns the last value that a loop's counter has in s, as a function of the
// other names. It guesses the function from the constraints, and fails if the guesses do
// not cover s.
func lastValue(s presburger.Set, loop *model.Loop) ([]affinePiece, bool) {
	name, direction := loop.Counter, int64(1)
	if loop.Falling {
		direction = -1
	}
	s = tidy(substitute(s, name, presburger.Var(name).Scale(direction)))
	open := s.LexMaxOver(name)
	var pieces []affinePiece
	for _, constraints := range slices.Concat(s.Disjuncts(), open.Disjuncts()) {
		for _, guess := range greatestCandidates(constraints, name) {
			if where := tidy(substitute(open, name, guess)); !where.IsEmpty() {
				pieces = addPiece(pieces, affinePiece{where, guess.Scale(direction)})
				open = open.Subtract(where)
			}
		}
	}
	return pieces, open.IsEmpty() && len(pieces) <= MaxPieces
}

// greatestCandidates returns the upper bounds of a name, and each rounded down to each of its strides.
func greatestCandidates(constraints []presburger.Constraint, name string) []presburger.Expr {
	var bounds, rounded []presburger.Expr
	for _, c := range constraints {
		if coefficient, linear := linearIn(c.Expr, name); linear && (coefficient < 0 || c.Equality) {
			rest := c.Expr.Sub(presburger.Var(name).Scale(coefficient))
			if coefficient > 0 {
				rest, coefficient = rest.Neg(), -coefficient
			}
			bounds = append(bounds, rest.FloorDiv(-coefficient))
		}
	}
	for _, c := range constraints {
		sign := c.Expr.Coefficient(name)
		for _, t := range c.Expr.Terms() {
			if !c.Equality || sign*sign != 1 || t.Div == nil || !t.Div.Numerator.Uses(name) {
				continue
			}
			multiple := c.Expr.Sub(t.Atom().Scale(t.Coefficient)).Scale(sign) // of t.Coefficient
			for _, bound := range bounds {
				excess := multiple.Substitute(map[string]presburger.Expr{name: bound}).Mod(max(t.Coefficient, -t.Coefficient))
				rounded = append(rounded, bound.Sub(excess))
			}
		}
	}
	return append(rounded, bounds...)
}
