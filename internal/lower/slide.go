package lower

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// slide returns a cell's value as a shuffle of the two vectors that it straddles, or nil.
// A vector as long as a cache line costs two loads unless it is aligned, so of a stencil's
// neighbours at 0, 1, 7, 8 and 9 only those at 0, 8 and 9 are loaded.
func (c *code) slide(x *cell) *loops.Expr {
	if !target.Slides(x.lanes, x.Array.Var.Type.Size()) || x.mask != nil || x.Conditional || x.steps[c.contiguous(x)] != 1 || c.crossesRows(x) {
		return nil
	}
	lane := x.Subscripts[c.contiguous(x)].Constant() & int64(x.lanes-1)
	a, b := c.find(c.moved(x, -lane)), c.find(c.moved(x, int64(x.lanes)-lane))
	if lane == 0 || a == nil || b == nil {
		return nil
	}
	if slices.ContainsFunc([]*cell{x, a, b}, func(y *cell) bool { return y.written || !c.isPrivate(y) }) {
		return nil
	}
	slid := loops.Apply(loops.Slide, c.load(a, nil), c.load(b, nil))
	slid.Int = lane
	return slid
}
