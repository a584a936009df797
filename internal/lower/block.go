package lower

import (
	"maps"
	"slices"

	"polyloop/internal/deps"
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
	// Range holds the constraints on the drivers under which any version may run.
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

// NewBlock returns the block of the nest's leaves, whose drivers are the given number of
// loops around the nest. Context is what holds inside those. It returns nil if the leaves
// have other loops, or if none has a domain that is convex and linear in the points.
func (l *Lowerer) NewBlock(nest schedule.Nest, placed map[*schedule.Leaf]*schedule.Placed, drivers int, context presburger.Set) *Block {
	b := &Block{lowerer: l, nest: schedule.Nest{Depth: nest.Depth}, drivers: schedule.Dims(nest.Depth-drivers, nest.Depth), context: context,
		padded: map[site]bool{}, meetings: map[[2]site]bool{}}
	for _, leaf := range nest.Leaves {
		if !hasOnlyPoints(placed[leaf], nest.Depth) {
			return nil
		}
		if m := b.newMember(placed[leaf]); m != nil {
			b.members = append(b.members, m)
		} else {
			b.borders = append(b.borders, placed[leaf])
		}
	}
	if b.dropBorders(); len(b.members) == 0 {
		return nil
	}
	for _, m := range b.members {
		b.nest.Leaves, b.Range = append(b.nest.Leaves, m.Leaf), append(b.Range, m.limits...)
		b.notePadding(m)
	}
	return b
}

func hasOnlyPoints(leaf *schedule.Placed, depth int) bool {
	return !slices.ContainsFunc(leaf.Leaf.Path[depth:], func(level schedule.Level) bool {
		return !level.Loop.IsPoint() || level.Loop.Mark == schedule.Vector && !CanVectorise(leaf)
	})
}

// dropBorders keeps the members that can all fill their boxes at once, preferring those with more long loops.
func (b *Block) dropBorders() {
	var all []presburger.Constraint
	for _, m := range b.members {
		all = append(all, m.filling()...)
	}
	if len(b.members) < 2 || b.context.Meets(all...) {
		return
	}
	full, long := b.context, map[*member]int{}
	for _, m := range b.members {
		long[m] = len(deps.LongCounters(m.Leaf.Source))
	}
	for _, m := range slices.SortedStableFunc(slices.Values(b.members), func(x, y *member) int { return long[y] - long[x] }) {
		if full.Meets(m.filling()...) {
			full = full.And(m.filling()...)
		} else {
			b.borders = append(b.borders, m.Placed)
		}
	}
	b.members = slices.DeleteFunc(b.members, func(m *member) bool { return slices.Contains(b.borders, m.Placed) })
}

func (b *Block) notePadding(m *member) {
	within := b.context.Intersect(m.box)
	for number, read := range m.Reads {
		layout := b.lowerer.Layouts[read.Array]
		b.padded[site{m.Placed, 1 + number}] = layout.Packed && !slices.ContainsFunc(layout.Axes, func(a Axis) bool {
			position := read.Subscripts[a.Subscript].Sub(a.Origin)
			return !within.Implies(presburger.GE(position, presburger.Expr{})) || !within.Implies(presburger.LT(position, a.Extent))
		})
	}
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
		when = when.And(m.corners(m.edges)...)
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
