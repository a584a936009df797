package lower

import (
	"maps"
	"slices"
	"strconv"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Masked returns a version for boxes that the edges cut, with spare lanes masked. It
// reports false unless the block is all vectors and keeps some in registers; otherwise a
// plain loop over partial vectors does as well.
//
// Spare lanes may read a padded buffer, and spare rows the first row's scalars. A block that reads
// nothing else needs masks only around its drivers, and may have whole rows that are spare. Any other block
// runs this way only if each row has an active lane, which makes its scalar reads safe.
func (b *Block) Masked() (Version, bool) { return b.masked(func(*instance) bool { return true }) }

// Narrow is like Masked, for boxes whose active lanes all lie in the first of several vectors.
func (b *Block) Narrow() (Version, bool) {
	const several = 3
	m := b.members[0]
	if len(b.members) > 1 || !b.Accumulates() || len(m.points) == 0 || m.Leaf.LaneSize() == 0 {
		return Version{}, false
	}
	size := m.Leaf.Path[len(m.Leaf.Path)-1].Loop.Size
	lanes := int64(Lanes(b.nest.Leaves, size, b.lowerer.VectorBytes))
	if size < several*lanes {
		return Version{}, false
	}
	v, ok := b.masked(func(in *instance) bool { return in.point[in.lane].Constant() == 0 })
	beyond := m.box.And(m.edges...).And(presburger.GE(presburger.Var(m.lane()), presburger.Const(lanes)))
	v.When = v.When.Subtract(beyond.Eliminate(m.points...))
	return v, ok
}

func (b *Block) masked(keep func(*instance) bool) (Version, bool) {
	instances := b.instances()
	if slices.ContainsFunc(instances, func(in *instance) bool { return in.lanes == 0 }) ||
		!slices.ContainsFunc(b.members, b.reusesVectors) {
		return Version{}, false
	}
	when, spareRows := presburger.Where(), b.allowsSpareRows()
	rowTests := map[*member][]presburger.Constraint{}
	for _, m := range b.members {
		active := m.box.And(m.edges...)
		// A row exists if it has an active lane. No one edge need say so: i <= j < n leaves out i < n.
		rows, ok := linearConjunction(active.Eliminate(m.lane()), m.points)
		switch {
		case !ok:
			return Version{}, false
		case spareRows:
			when = when.Intersect(active.Eliminate(m.points...))
			rowTests[m] = slices.DeleteFunc(rows, func(c presburger.Constraint) bool { return !c.Expr.Uses(m.points...) || m.box.Implies(c) })
		default:
			when = when.And(m.corners(rows)...)
		}
	}
	instances = slices.DeleteFunc(instances, func(in *instance) bool { return !keep(in) })
	return b.version(instances, when, func(m *member, in *instance) *mask { return b.maskOf(m, in, rowTests[m]) }), true
}

// reusesVectors reports whether a leaf writes the same cells in several iterations of a driver
// or a jammed loop, or gathers the same ones in all iterations of the drivers.
func (b *Block) reusesVectors(m *member) bool {
	return b.isInvariant(m.Write) || slices.ContainsFunc(m.points[:len(m.points)-1], func(point string) bool { return !m.Write.Uses(point) }) ||
		slices.ContainsFunc(m.Reads, func(read model.Access) bool {
			return b.isInvariant(read) && len(read.Subscripts) > 1 && read.Subscripts[0].Uses(m.lane())
		})
}

func (m *member) lane() string { return schedule.Dim(len(m.Leaf.Path) - 1) }

func (b *Block) allowsSpareRows() bool {
	for _, m := range b.members {
		if !presburger.Where().IsSubset(m.copies) { // the first row may be no copy at all
			return false
		}
		for number, access := range m.Accesses() {
			switch {
			case b.padded[site{m.Placed, number}] || !access.Uses(m.points...):
			case number > 0 && !access.Uses(m.lane()):
				if access.SameCell(m.Write) || !b.startsActive(m) {
					return false
				}
			case access.Array.Var.Rows != nil: // a spare row has no pointer
				return false
			case number > 0 && !b.isInvariant(access):
				return false
			}
		}
	}
	return true
}

// startsActive reports whether the first row of a leaf is active whenever any is.
func (b *Block) startsActive(m *member) bool {
	first := map[string]presburger.Expr{}
	for _, point := range m.points[:len(m.points)-1] {
		first[point] = presburger.Expr{}
	}
	return b.context.Intersect(m.box).And(m.edges...).IsSubset(presburger.Where(m.edges...).Substitute(first))
}

// standIn returns the point at which an instance reads scalars: its own, or the first if its row is spare.
func (c *code) standIn(in *instance) map[string]presburger.Expr {
	point := maps.Clone(in.point)
	for _, name := range slices.Sorted(maps.Keys(point)) {
		if at := point[name].Constant(); name != in.lane && at != 0 {
			row := loops.Apply(loops.Select, in.mask.rowExists, loops.Int(loops.Index, at), loops.Int(loops.Index, 0))
			i := slices.IndexFunc(c.standIns, func(d *loops.Declare) bool { return d.Value.Same(row) })
			if i < 0 {
				i, c.standIns = len(c.standIns), append(c.standIns, &loops.Declare{Var: &loops.Var{Name: "row", Type: loops.Index}, Value: row})
				c.before = append(c.before, c.standIns[i])
			}
			variable := "#row" + strconv.Itoa(i)
			c.Scope[variable], point[name] = c.standIns[i].Var, presburger.Var(variable)
		}
	}
	return point
}

// maskOf solves the edges for the lane: a*l + e >= 0 bounds l from below or above.
// The tests switch the whole row on or off.
func (b *Block) maskOf(m *member, in *instance, rowTests []presburger.Constraint) *mask {
	scope := b.lowerer.Scope
	var from, to []*loops.Expr
	var row []presburger.Constraint
	for _, edge := range m.edges {
		switch a, e := edge.Expr.Coefficient(in.lane), edge.Expr.Substitute(in.point); {
		case a > 0:
			from = append(from, scope.Expr(e.Neg().CeilDiv(a)))
		case a < 0:
			to = append(to, scope.Expr(e.FloorDiv(-a).Plus(1)))
		}
	}
	for _, test := range rowTests {
		row = append(row, test.Substitute(in.point))
	}
	if len(from)+len(to)+len(row) == 0 {
		return nil
	}
	zero := loops.Int(loops.Index, 0)
	lanes := &mask{from: zero, to: loops.Int(loops.Index, int64(in.lanes))}
	if len(from) > 0 {
		lanes.from = loops.Fold(loops.Max, from...)
	}
	if len(to) > 0 {
		lanes.to = loops.Fold(loops.Min, to...)
	}
	if len(row) > 0 {
		lanes.rowExists = scope.All(row)
		lanes.to = loops.Apply(loops.Select, lanes.rowExists, lanes.to, zero)
	}
	return lanes
}
