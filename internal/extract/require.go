package extract

import (
	"cmp"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// A margin is a polynomial, such as len(a) - 1 - (i*n + j), that the source panics if it is negative.
type margin struct {
	flatIndex
	why *diag.Diagnostic
}

// require records the differences between the neighbours of an ascending list. They are
// right only modulo 2^64, but if none is negative they add up to its last element without
// wrapping, and so are exact.
func (x *extractor) require(r *loops.Require, sc scope) {
	x.pos = r.Why.Pos
	previous := loops.Int(loops.Index, 0)
	for _, e := range r.Ascending {
		difference := loops.Apply(loops.Sub, e, previous)
		pieces, err := x.integer(difference, sc)
		if err != nil {
			// If this is a subscript, its access will give a better reason.
			x.unmet = cmp.Or(x.unmet, r.Why)
			return
		}
		for _, p := range pieces {
			x.requireOfRow(r, p.value, sc.within(p.where))
			x.addMargin(margin{flatIndex{p.value, difference, sc.within(p.where), x.pos}, r.Why})
		}
		previous = e
	}
}

func (x *extractor) addMargin(m margin) {
	if !isNaturalConstant(m.value) && !slices.ContainsFunc(x.margins, m.followsFrom) {
		implied := func(n margin) bool { return n.followsFrom(m) }
		x.margins = append(slices.DeleteFunc(slices.Clone(x.margins), implied), m)
	}
}

func (m margin) followsFrom(n margin) bool {
	return isNaturalConstant(m.value.sub(n.value)) && m.scope.domain.IsSubset(n.scope.domain)
}

func isNaturalConstant(p polynomial) bool {
	return len(p) == 0 || p.degree() == 0 && p[0].coefficient > 0
}

// requirementsIn returns body without its effects.
func requirementsIn(body []loops.Stmt) []loops.Stmt {
	var kept []loops.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Require:
			kept = append(kept, s)
		case *loops.If:
			if then, otherwise := requirementsIn(s.Then), requirementsIn(s.Else); then != nil || otherwise != nil {
				kept = append(kept, &loops.If{Cond: s.Cond, Then: then, Else: otherwise, Pos: s.Pos})
			}
		}
	}
	return kept
}

// shapeMargins writes those that are not affine as offsets, which a guard can bound.
func (x *extractor) shapeMargins() error {
	if x.unmet != nil {
		return x.unmet
	}
	x.region.ShortRows = x.shortRows
	for _, m := range x.margins {
		if e, ok := x.withProducts(m.value); ok {
			x.hazards = append(x.hazards, obligation{presburger.Where(presburger.LT(e, presburger.Const(0))), m.scope, m.why})
			continue
		}
		offset, err := x.offsetOf(m.flatIndex, "the terms of this index")
		if err != nil {
			return err
		}
		x.region.Margins = append(x.region.Margins, offset)
	}
	return nil
}

// avoidPanics finds the conditions on the parameters under which no affine margin is negative.
// They stay apart from the assumption, since the model is exact without them.
func (x *extractor) avoidPanics() error {
	given := x.region.Assumed.Intersect(x.given())
	safe := given
	var compound []exclusion
	for _, o := range x.hazards {
		x.pos = o.why.Pos
		for _, e := range x.exclusions(o, safe) {
			rest := exclude(safe, e)
			switch {
			case !x.isUseful(rest):
				return o.why
			case e.isSimple():
				safe = rest
			default:
				compound = append(compound, e)
			}
		}
	}
	conditions := []presburger.Set{tidy(safe.Gist(given))}
	for _, e := range compound {
		if excluded := presburger.Where(e.constraints...); !safe.Intersect(excluded).IsEmpty() {
			conditions = append(conditions, presburger.Where().Subtract(excluded))
		}
	}
	for _, condition := range conditions {
		if err := x.admitAll(condition); err != nil {
			return err
		}
		if !presburger.Where().IsSubset(condition) {
			x.region.Safe = append(x.region.Safe, condition)
		}
	}
	return nil
}
