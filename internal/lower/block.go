package lower

import (
	"maps"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A Block is a run of leaves under nothing but point loops, to be emitted as straight-line
// code, together with the loops directly around it: its drivers. In a matrix product the
// block is the register tile and the driver is k.
//
// Straight-line code needs the whole box of points to lie in each leaf's domain. A
// constraint holds on the whole box if it holds at the worst corner: with 0 <= i < 8,
// k < 8*ib + i holds throughout if k < 8*ib. Constraints of that kind, which involve a
// driver, limit its Range. The others, the edges, are the same in all iterations of the
// drivers: where they cut the box, lanes can be masked once and for all.
//
// A leaf that never fills the box, such as the case x = 0 of a clamped subscript, is a border.
// The block leaves it out, and has only versions that keep away from it.
type Block struct {
	// Range holds the constraints on the drivers under which either version may run.
	Range []presburger.Constraint

	lowerer  *Lowerer
	nest     schedule.Nest
	drivers  []string
	context  presburger.Set // inside the drivers
	members  []*member
	borders  []*schedule.Placed
	padded   map[site]bool // reads that stay inside a packed buffer for the whole box
	meetings map[[2]site]bool
}

type member struct {
	*schedule.Placed
	points []string
	box    presburger.Set
	copies presburger.Set // the points of its unrolled loops at which it ever runs
	edges  []presburger.Constraint
}

// NewBlock returns the block of the nest's leaves, whose drivers are the given number of
// loops around the nest. Context is what holds inside those. It returns nil if the leaves
// have other loops, or domains that are not convex and linear in the points.
func (l *Lowerer) NewBlock(nest schedule.Nest, placed map[*schedule.Leaf]*schedule.Placed, drivers int, context presburger.Set) *Block {
	b := &Block{lowerer: l, nest: nest, drivers: schedule.Dims(nest.Depth-drivers, nest.Depth), context: context,
		padded: map[site]bool{}, meetings: map[[2]site]bool{}}
	for _, leaf := range nest.Leaves {
		if !b.add(placed[leaf], len(nest.Leaves) > 1) {
			return nil
		}
	}
	if len(b.members) == 0 {
		return nil
	}
	b.nest.Leaves = slices.DeleteFunc(slices.Clone(nest.Leaves), func(leaf *schedule.Leaf) bool { return slices.Contains(b.borders, placed[leaf]) })
	return b
}

func (b *Block) add(leaf *schedule.Placed, hasCompany bool) bool {
	path := leaf.Leaf.Path
	m := &member{Placed: leaf, points: schedule.Dims(b.nest.Depth, len(path)), box: presburger.Where()}
	var copies []string
	for i, level := range path[b.nest.Depth:] {
		if !level.Loop.IsPoint() || level.Loop.Mark == schedule.Vector && !CanVectorise(leaf) {
			return false
		}
		if level.Loop.Mark == schedule.Unrolled {
			copies = append(copies, m.points[i])
		}
		point := presburger.Var(m.points[i])
		m.box = m.box.And(presburger.GE(point, presburger.Expr{}), presburger.LT(point, presburger.Const(level.Loop.Size)))
	}
	within := b.context.Intersect(m.box)
	domain := leaf.Domain.Gist(within)
	if m.copies = presburger.Where(); selectsAmong(domain, copies) {
		all := domain.Intersect(m.box)
		m.copies = all.Eliminate(slices.DeleteFunc(slices.Clone(all.Params()), func(name string) bool { return slices.Contains(copies, name) })...)
		m.box, domain = m.box.Intersect(m.copies), domain.Gist(within.Intersect(m.copies)).Coalesce()
	}
	constraints, ok := linearConjunction(domain, slices.Concat(b.drivers, m.points))
	if hasCompany && (!ok || !m.canFill(constraints, b.context)) {
		b.borders = append(b.borders, leaf)
		return true
	}
	for _, c := range constraints {
		if c.Expr.Uses(b.drivers...) {
			b.Range = append(b.Range, m.atWorst(c))
		} else {
			m.edges = append(m.edges, c)
		}
	}
	for number, read := range leaf.Reads {
		layout := b.lowerer.Layouts[read.Array]
		b.padded[site{leaf, 1 + number}] = layout.Packed && !slices.ContainsFunc(layout.Axes, func(a Axis) bool {
			position := read.Subscripts[a.Subscript].Sub(a.Origin)
			return !within.Implies(presburger.GE(position, presburger.Expr{})) || !within.Implies(presburger.LT(position, a.Extent))
		})
	}
	b.members = append(b.members, m)
	return ok
}

// selectsAmong reports whether a domain has a constraint on nothing but the given unrolled loops.
func selectsAmong(domain presburger.Set, copies []string) bool {
	return slices.ContainsFunc(slices.Concat(domain.Disjuncts()...), func(c presburger.Constraint) bool {
		return !slices.ContainsFunc(c.Expr.Vars(), func(name string) bool { return !slices.Contains(copies, name) })
	})
}

// canFill reports whether some constraints ever hold on the member's whole box.
func (m *member) canFill(constraints []presburger.Constraint, context presburger.Set) bool {
	var corners []presburger.Constraint
	for _, c := range constraints {
		corners = append(corners, m.atWorst(c))
	}
	return context.Meets(corners...)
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

// isInvariant reports whether an access names the same memory in all iterations of the drivers.
func (b *Block) isInvariant(a model.Access) bool {
	return len(b.drivers) > 0 && !a.Uses(b.drivers...) && b.lowerer.Layouts[a.Array].Scope <= b.nest.Depth-len(b.drivers)
}

// Accumulates reports whether every leaf writes the same cells in all iterations of the drivers.
func (b *Block) Accumulates() bool {
	return !slices.ContainsFunc(b.members, func(m *member) bool { return !b.isInvariant(m.Write) })
}

// mayMeet reports whether two cells may share memory during one run of the drivers.
func (b *Block) mayMeet(x, y *cell) bool {
	for _, s := range x.sites {
		for _, t := range y.sites {
			key := [2]site{s, t}
			if _, known := b.meetings[key]; !known {
				b.meetings[key] = b.meet(s, t)
			}
			if b.meetings[key] {
				return true
			}
		}
	}
	return false
}

func (b *Block) meet(s, t site) bool {
	primes := map[string]presburger.Expr{}
	for _, name := range schedule.Dims(b.nest.Depth-len(b.drivers), len(t.leaf.Leaf.Path)) {
		primes[name] = presburger.Var(name + "'")
	}
	both := s.leaf.Domain.Intersect(t.leaf.Domain.Substitute(primes))
	for i, subscript := range s.access().Subscripts {
		both = both.And(presburger.EQ(subscript, t.access().Subscripts[i].Substitute(primes)))
	}
	return !both.IsEmpty()
}

// A Version is one way to run a block.
type Version struct {
	When presburger.Set // over the loops outside the drivers
	// Before and After stand around the drivers, which must then run at least once.
	Before, Body, After []loops.Stmt
}

// Full returns the version in which every point is active.
func (b *Block) Full() Version {
	when := presburger.Where()
	for _, m := range b.members {
		for _, edge := range m.edges {
			when = when.And(m.atWorst(edge))
		}
	}
	return b.version(b.instances(), when, func(*member, *instance) *mask { return nil })
}

func (b *Block) version(instances []*instance, when presburger.Set, maskOf func(*member, *instance) *mask) Version {
	for _, in := range instances {
		in.mask = maskOf(b.member(in.leaf.Leaf), in)
	}
	if slices.ContainsFunc(b.borders, func(border *schedule.Placed) bool {
		return border.Domain.Intersect(b.context).Intersect(when).Meets(b.Range...)
	}) {
		return Version{}
	}
	c := b.lowerer.straightLine(instances, b)
	if c.strandsLanes {
		return Version{} // it never applies
	}
	return Version{when, c.before, c.body, c.after}
}

func (b *Block) member(leaf *schedule.Leaf) *member {
	return b.members[slices.Index(b.nest.Leaves, leaf)]
}

func (b *Block) instances() []*instance {
	return b.unroll(b.nest, instance{point: map[string]presburger.Expr{}})
}

// unroll lists the instances of a nest of point loops in the order in which they run.
func (b *Block) unroll(nest schedule.Nest, outer instance) []*instance {
	var instances []*instance
	for _, child := range nest.Children() {
		loop, in := child.Loop(), outer
		if loop == nil {
			if m := b.member(child.Leaves[0]); !m.copies.Substitute(in.point).IsEmpty() {
				in.leaf, instances = m.Placed, append(instances, &in)
			}
			continue
		}
		if loop.Mark == schedule.Vector {
			if lanes := Lanes(child.Leaves, loop.Size, b.lowerer.VectorBytes); lanes > 1 {
				in.lane, in.lanes = schedule.Dim(nest.Depth), lanes
			}
		}
		for at := int64(0); at < loop.Size; at += int64(max(in.lanes, 1)) {
			in.point = maps.Clone(outer.point)
			in.point[schedule.Dim(nest.Depth)] = presburger.Const(at)
			if loop.Accumulators {
				in.accumulator = outer.accumulator*loop.Size + at + 1
			}
			instances = append(instances, b.unroll(child.Body(), in)...)
		}
	}
	return instances
}
