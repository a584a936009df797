package presburger

import "slices"

// A conjunction holds where all its constraints do. Sets share conjunctions, so one
// is never changed once it is part of a set.
type conjunction []Constraint

func (c conjunction) and(more ...Constraint) conjunction { return slices.Concat(c, more) }

func (c conjunction) substitute(values map[string]Expr) conjunction {
	result := make(conjunction, len(c))
	for i, k := range c {
		result[i] = k.Substitute(values)
	}
	return result
}

func (c conjunction) hasEquality() bool {
	return slices.ContainsFunc(c, func(k Constraint) bool { return k.Equality })
}

// vars returns the sorted names that occur in c.
func (c conjunction) vars() []string {
	var names []string
	for _, k := range c {
		names = k.Expr.appendVars(names)
	}
	slices.Sort(names)
	return names
}

// partition splits c into the constraints that use any of the names and the others.
func (c conjunction) partition(names ...string) (using, others conjunction) {
	others = make(conjunction, 0, len(c))
	for _, k := range c {
		if k.Expr.Uses(names...) {
			using = append(using, k)
		} else {
			others = append(others, k)
		}
	}
	return using, others
}

// inequalities returns c with each equality written as two inequalities.
func (c conjunction) inequalities() conjunction {
	var result conjunction
	for _, k := range c {
		result = append(result, Constraint{Expr: k.Expr})
		if k.Equality {
			result = append(result, Constraint{Expr: k.Expr.Neg()})
		}
	}
	return result
}

// normalize does what needs no solving: it divides constraints by their gcd, drops
// constant ones and the weaker of parallel ones, and joins opposite inequalities into
// an equality. It returns a new conjunction, or false if a constraint cannot hold.
func (sv *solver) normalize(c conjunction) (conjunction, bool) {
	sv.work.Spend(len(c) * (20 + 3*len(c)))
	result := make(conjunction, 0, len(c))
	for _, k := range c {
		k = k.tighten()
		if k.Expr.IsConstant() {
			if k.Expr.constant < 0 {
				return nil, false
			}
			continue
		}
		if slices.ContainsFunc(result, k.followsFrom) {
			continue
		}
		if slices.ContainsFunc(result, k.opposes) {
			k = Constraint{k.Expr, true}.tighten()
		}
		result = append(slices.DeleteFunc(result, func(old Constraint) bool { return old.followsFrom(k) }), k)
	}
	return result, true
}

// liftDivs replaces each division that uses one of the names by a fresh variable,
// and adds the two inequalities that define it. It returns the names followed by the
// fresh ones, in which the result is affine.
func (sv *solver) liftDivs(c conjunction, names []string) (conjunction, []string) {
	var lifted []*Div
	var definitions conjunction
	all := slices.Clone(names)
	var lift func(Expr) Expr
	lift = func(e Expr) Expr {
		return e.mapDivs(func(div *Div) Expr {
			if !div.Numerator.Uses(names...) {
				return div.expr()
			}
			if i := slices.IndexFunc(lifted, div.equal); i >= 0 {
				return Var(all[len(names)+i])
			}
			numerator, name := lift(div.Numerator), sv.freshName()
			lifted, all = append(lifted, div), append(all, name)
			remainder := numerator.Sub(Var(name).Scale(div.Denominator))
			definitions = append(definitions, Constraint{Expr: remainder}, LT(remainder, Const(div.Denominator)))
			return Var(name)
		})
	}
	result := make(conjunction, len(c))
	for i, k := range c {
		result[i] = Constraint{lift(k.Expr), k.Equality}
	}
	return append(result, definitions...), all
}
