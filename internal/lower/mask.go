package lower

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Masked returns a version for boxes that the edges cut, with spare lanes masked. It
// reports false unless the block is all vectors and keeps some in registers; otherwise a
// plain loop over partial vectors does as well.
//
// Spare lanes may read a padded buffer, so a block that reads nothing else needs masks
// only around its drivers, and may even have whole rows that are spare. Any other block
// runs this way only if each row has an active lane, which makes its scalar reads safe.
func (b *Block) Masked() (Version, bool) {
	instances := b.unroll(b.nest, instance{point: map[string]presburger.Expr{}})
	if slices.ContainsFunc(instances, func(in *instance) bool { return in.lanes == 0 }) ||
		!slices.ContainsFunc(b.members, b.reusesVectors) {
		return Version{}, false
	}
	when, spareRows := presburger.Where(), b.allowsSpareRows()
	for _, m := range b.members {
		active := m.box.And(m.edges...)
		if spareRows {
			when = when.Intersect(active.Eliminate(m.points...))
			continue
		}
		rows, ok := linearConjunction(active.Eliminate(m.lane()), m.points)
		if !ok {
			return Version{}, false
		}
		for _, c := range rows {
			when = when.And(m.atWorst(c))
		}
	}
	return b.version(when, func(m *member, in *instance) *mask { return b.maskOf(m, in, spareRows) }), true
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
		// A spare row has no pointer.
		if slices.ContainsFunc(m.Accesses(), func(a model.Access) bool { return a.Array.Var.Rows != nil }) {
			return false
		}
		for number, read := range m.Reads {
			inRegisters := b.isInvariant(read) && read.Uses(m.lane())
			if !b.padded[site{m.Placed, 1 + number}] && !inRegisters && read.Uses(m.points...) {
				return false
			}
		}
	}
	return true
}

// maskOf solves the edges for the lane: a*l + e >= 0 bounds l from below or above, and
// an edge without the lane switches the whole row on or off.
func (b *Block) maskOf(m *member, in *instance, spareRows bool) *mask {
	scope := b.lowerer.Scope
	var from, to []*loops.Expr
	var row []presburger.Constraint
	for _, edge := range m.edges {
		switch a, e := edge.Expr.Coefficient(in.lane), edge.Expr.Substitute(in.point); {
		case a > 0:
			from = append(from, scope.Expr(e.Neg().CeilDiv(a)))
		case a < 0:
			to = append(to, scope.Expr(e.FloorDiv(-a).Plus(1)))
		case spareRows && edge.Expr.Uses(m.points...):
			row = append(row, presburger.Constraint{Expr: e})
		}
	}
	if len(from)+len(to)+len(row) == 0 {
		return nil
	}
	zero := loops.Int(loops.Index, 0)
	lanes := &mask{from: zero, to: loops.Int(loops.Index, int64(in.lanes)), spareRow: len(row) > 0}
	if len(from) > 0 {
		lanes.from = loops.Fold(loops.Max, from...)
	}
	if len(to) > 0 {
		lanes.to = loops.Fold(loops.Min, to...)
	}
	if len(row) > 0 {
		lanes.to = loops.Apply(loops.Select, scope.All(row), lanes.to, zero)
	}
	return lanes
}
