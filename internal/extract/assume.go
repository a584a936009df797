package extract

import (
	"slices"

	"polyloop/internal/diag"
	"polyloop/presburger"
)

const (
	// maxAlternatives bounds the disjuncts of the assumption, each of which is tested at run time.
	maxAlternatives = 8
	// maxExactNumber bounds the numbers in a set that is projected exactly.
	maxExactNumber = 1 << 12
)

// An obligation is a set of points that the model is right only if the scope has none of.
type obligation struct {
	violated presburger.Set
	scope    scope
	why      *diag.Diagnostic // the refusal if it cannot be met
}

func (x *extractor) forbid(violated presburger.Set, sc scope, why *diag.Diagnostic) {
	x.obligations = append(x.obligations, obligation{violated, sc, why})
}

// An exclusion is a conjunction over the parameters that the assumption rules out.
type exclusion struct {
	constraints []presburger.Constraint
	why         *diag.Diagnostic
}

// isSimple reports whether one inequality says all that e rules out.
func (e exclusion) isSimple() bool { return len(e.constraints) == 1 && !e.constraints[0].Equality }

// assume finds the assumption that meets all obligations, and drops the statements that
// never run under it. Exclusions of one constraint come first: they keep the assumption
// a conjunction, and make most of the others redundant.
func (x *extractor) assume() error {
	given := x.given()
	assumed := given
	var simple, compound []exclusion
	for _, o := range x.obligations {
		x.pos = o.why.Pos
		for _, e := range x.exclusions(o, assumed) {
			if e.isSimple() {
				simple = append(simple, e)
				assumed = assumed.And(presburger.LT(e.constraints[0].Expr, presburger.Const(0)))
				if !e.constraints[0].Expr.IsAffine() {
					// Each copy in an unrolled loop has a division that makes the last one's redundant.
					assumed = assumed.Simplify()
				}
			} else {
				compound = append(compound, e)
			}
		}
	}
	for _, e := range compound {
		assumed = exclude(assumed, e)
	}
	if !x.isUseful(assumed) {
		return x.blame(given, slices.Concat(simple, compound))
	}
	x.statements = slices.DeleteFunc(x.statements, func(s *statement) bool { return s.Domain.Intersect(assumed).IsEmpty() })
	x.region.Assumed = tidy(assumed.Gist(given))
	return x.admitAll(x.region.Assumed)
}

// given returns what the types and roles of the parameters say about them.
func (x *extractor) given() presburger.Set {
	var types []presburger.Constraint
	natural := presburger.Where()
	for _, p := range x.params {
		types = append(types, p.typeRange()...)
		if p.isNatural {
			natural = natural.And(presburger.GE(presburger.Var(p.Name), presburger.Const(0)))
		}
	}
	return natural.And(types...)
}

// admitAll makes room for testing a condition on the parameters.
func (x *extractor) admitAll(condition presburger.Set) error {
	for _, c := range constraintsOf(condition) {
		if err := x.admit(c.Expr, scope{}, x.region.Source.Pos); err != nil {
			return err
		}
	}
	return nil
}

// exclusions returns conjunctions that cover the values of the parameters for which an
// obligation is violated. Those that cannot occur in context may be missing.
//
// The subscript of a[i*ld + j], for 0 <= i < n and 0 <= j < m, leaves its row if
// n > 0, m > 0 and m > ld. Only the last is kept: it does no harm to assume m <= ld when
// the loops do not run. What the source itself tests, as in "if (transposed)", is kept too.
func (x *extractor) exclusions(o obligation, context presburger.Set) []exclusion {
	var found []exclusion
	counters := o.scope.counters()
	for _, disjunct := range o.scope.domain.Disjuncts() {
		for _, violation := range o.violated.Disjuncts() {
			points := presburger.Where(disjunct...).And(violation...)
			if points.Intersect(context).IsEmpty() {
				continue
			}
			runs := presburger.Where(slices.DeleteFunc(slices.Clone(disjunct), x.isSwitch)...).Shadow(counters...)
			violating := project(points, counters)
			if !runs.IsSubset(violating) {
				violating = violating.Gist(runs)
			}
			for _, constraints := range violating.Disjuncts() {
				found = append(found, exclusion{slices.DeleteFunc(slices.Clone(constraints), isTooHeavy), o.why})
			}
		}
	}
	return found
}

func (x *extractor) isSwitch(c presburger.Constraint) bool {
	return x.isInvariant(c.Expr) && c.Expr.Uses(x.switches...)
}

func isTooHeavy(c presburger.Constraint) bool { return scope{}.weigh(c.Expr) > maxWeight }

// project eliminates the counters from s, or returns a superset where that is simpler.
// Exactness matters for strides: a[i*n + j + 3], with j < n a multiple of 4, stays in its
// row just when 4 divides n.
func project(s presburger.Set, counters []string) presburger.Set {
	shadow := s.Shadow(counters...)
	isLarge := func(n int64) bool { return max(n, -n) > maxExactNumber }
	strided := false
	for _, c := range constraintsOf(s) {
		for _, t := range c.Expr.Terms() {
			if isLarge(t.Coefficient) || isLarge(c.Expr.Constant()) {
				return shadow
			}
			strided = strided || t.Div != nil || max(t.Coefficient, -t.Coefficient) > 1
		}
	}
	if !strided {
		return shadow
	}
	if exact := tidy(s.Eliminate(counters...)); len(exact.Disjuncts()) <= maxAlternatives/2 && !shadow.IsSubset(exact) {
		return exact
	}
	return shadow
}

// exclude returns assumed without the points of e, and without more if it gets too long.
func exclude(assumed presburger.Set, e exclusion) presburger.Set {
	excluded := presburger.Where(e.constraints...)
	if assumed.Intersect(excluded).IsEmpty() {
		return assumed
	}
	alternatives := tidy(assumed.Subtract(excluded)).Disjuncts()
	var kept presburger.Set
	for _, constraints := range alternatives[:min(len(alternatives), maxAlternatives)] {
		kept = kept.Union(presburger.Where(constraints...))
	}
	return kept
}

// isUseful reports whether one of the deepest statements can run under an assumption.
func (x *extractor) isUseful(assumed presburger.Set) bool {
	depth := 0
	for _, s := range x.statements {
		depth = max(depth, len(s.Loops))
	}
	return slices.ContainsFunc(x.statements, func(s *statement) bool {
		return len(s.Loops) == depth && !s.Domain.Intersect(assumed).IsEmpty()
	})
}

// blame returns the reason for the first exclusion that leaves nothing useful.
func (x *extractor) blame(assumed presburger.Set, exclusions []exclusion) error {
	why := diag.At(x.region.Source.Pos, "the loops never run a statement").WithHint("check their bounds")
	for _, e := range exclusions {
		if !x.isUseful(assumed) {
			break
		}
		assumed, why = exclude(assumed, e), e.why
	}
	return why
}
