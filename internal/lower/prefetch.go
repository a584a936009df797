package lower

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// A trail is a row that the driver walks along, and how much of one step's worth has been prefetched.
type trail struct {
	first *cell
	bytes int64
}

// lookAhead returns how far beyond itself a move of the cell should prefetch, or 0. The moves
// in one row share out the cache lines of one step of the driver, so that each is asked for once.
func (c *code) lookAhead(x *cell) int64 {
	if c.block == nil || len(c.block.drivers) == 0 || x.mask != nil || x.Conditional || x.Array.Var.Source == "" || c.crossesRows(x) {
		return 0
	}
	depth, size := c.block.nest.Depth-1, int64(x.Array.Var.Type.Size())
	distance, driver := c.block.nest.Leaves[0].Path[depth].Loop.Prefetch, schedule.Dim(depth)
	column := x.Subscripts[c.contiguous(x)]
	step := column.Coefficient(driver) * size
	if distance == 0 || step == 0 || x.CrossesRows(driver) {
		return 0
	}
	i := slices.IndexFunc(c.trails, func(t *trail) bool { return inOneRow(t.first.Access, x.Access) })
	if i < 0 {
		i, c.trails = len(c.trails), append(c.trails, &trail{first: x})
	}
	t := c.trails[i]
	if t.bytes >= max(step, -step) {
		return 0
	}
	ahead := distance + t.bytes
	if t.bytes += target.CacheLine; step < 0 {
		ahead = -ahead
	}
	return ahead - column.Sub(t.first.Subscripts[c.contiguous(x)]).Constant()*size
}

// inOneRow reports whether two accesses differ at most by a constant in their last subscript.
func inOneRow(a, b model.Access) bool {
	last := len(a.Subscripts) - 1
	return a.Array == b.Array && slices.EqualFunc(a.Subscripts[:last], b.Subscripts[:last], presburger.Expr.Equal) &&
		a.Subscripts[last].Sub(b.Subscripts[last]).IsConstant()
}
