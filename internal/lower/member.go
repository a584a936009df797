package lower

import (
	"slices"

	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A member is a leaf of a block, with its domain sorted into what the block tests where.
type member struct {
	*schedule.Placed
	points []string
	copies presburger.Set          // the points of its unrolled loops at which it ever runs
	box    presburger.Set          // all its points in those copies
	limits []presburger.Constraint // on the drivers, at the worst corner
	edges  []presburger.Constraint
}

// newMember returns nil unless the leaf's domain is convex and linear, in the copies that it has.
func (b *Block) newMember(leaf *schedule.Placed) *member {
	path := leaf.Leaf.Path
	m := &member{Placed: leaf, points: schedule.Dims(b.nest.Depth, len(path)), box: presburger.Where(), copies: presburger.Where()}
	var unrolled []string
	for i, level := range path[b.nest.Depth:] {
		point := presburger.Var(m.points[i])
		m.box = m.box.And(presburger.GE(point, presburger.Expr{}), presburger.LT(point, presburger.Const(level.Loop.Size)))
		if level.Loop.Mark == schedule.Unrolled {
			unrolled = append(unrolled, m.points[i])
		}
	}
	domain := leaf.Domain.Gist(b.context.Intersect(m.box))
	if slices.ContainsFunc(slices.Concat(domain.Disjuncts()...), func(c presburger.Constraint) bool { return len(without(c.Expr.Vars(), unrolled)) == 0 }) {
		domain = domain.Intersect(m.box)
		m.copies = domain.Eliminate(without(domain.Params(), unrolled)...)
		m.box = m.box.Intersect(m.copies)
		domain = convexWithin(domain, b.context.Intersect(m.box))
	}
	constraints, ok := linearConjunction(domain, slices.Concat(b.drivers, m.points))
	if !ok {
		return nil
	}
	for _, c := range constraints {
		if c.Expr.Uses(b.drivers...) {
			m.limits = append(m.limits, m.atWorst(c))
		} else {
			m.edges = append(m.edges, c)
		}
	}
	return m
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// convexWithin simplifies a set for use within a context, to one conjunction if some of its constraints will do.
func convexWithin(set, context presburger.Set) presburger.Set {
	exact := set.Intersect(context)
	common := slices.DeleteFunc(Inequalities(slices.Concat(set.Disjuncts()...)), func(c presburger.Constraint) bool { return !exact.Implies(c) })
	if context.And(common...).IsSubset(set) {
		return presburger.Where(slices.DeleteFunc(common, context.Implies)...).Simplify()
	}
	return set.Gist(context)
}

// filling returns the constraints under which the member's whole box is active.
func (m *member) filling() []presburger.Constraint { return append(m.corners(m.edges), m.limits...) }

func (m *member) corners(constraints []presburger.Constraint) []presburger.Constraint {
	corners := make([]presburger.Constraint, len(constraints))
	for i, c := range constraints {
		corners[i] = m.atWorst(c)
	}
	return corners
}

// linearConjunction returns a set as inequalities, if it is convex and linear in the names.
func linearConjunction(set presburger.Set, names []string) ([]presburger.Constraint, bool) {
	disjuncts := set.Disjuncts()
	if len(disjuncts) != 1 {
		return nil, false
	}
	inequalities := Inequalities(disjuncts[0])
	return inequalities, !slices.ContainsFunc(inequalities, func(c presburger.Constraint) bool { return !linearIn(names, c.Expr) })
}

// Inequalities returns the constraints with each equality written as two inequalities.
func Inequalities(constraints []presburger.Constraint) []presburger.Constraint {
	var inequalities []presburger.Constraint
	for _, c := range constraints {
		inequalities = append(inequalities, presburger.Constraint{Expr: c.Expr})
		if c.Equality {
			inequalities = append(inequalities, presburger.Constraint{Expr: c.Expr.Neg()})
		}
	}
	return inequalities
}

// atWorst returns the inequality at the corner of the box where it is nearest to failing.
func (m *member) atWorst(c presburger.Constraint) presburger.Constraint {
	corner := map[string]presburger.Expr{}
	for i, level := range m.Leaf.Path[len(m.Leaf.Path)-len(m.points):] {
		corner[m.points[i]] = presburger.Expr{}
		if c.Expr.Coefficient(m.points[i]) < 0 {
			corner[m.points[i]] = presburger.Const(level.Loop.Size - 1)
		}
	}
	return c.Substitute(corner)
}
