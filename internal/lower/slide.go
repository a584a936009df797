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
	first := slices.IndexFunc(c.cells[x.Array], c.moved(x, -lane).same)
	second := slices.IndexFunc(c.cells[x.Array], c.moved(x, int64(x.lanes)-lane).same)
	if lane == 0 || first < 0 || second < 0 {
		return nil
	}
	a, b := c.cells[x.Array][first], c.cells[x.Array][second]
	if slices.ContainsFunc([]*cell{x, a, b}, func(y *cell) bool { return y.written || !c.isPrivate(y) }) {
		return nil
	}
	slid := loops.Apply(loops.Slide, c.load(a, nil), c.load(b, nil))
	slid.Int = lane
	return slid
}
