package lower

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// alongLanes returns the cell that begins at another lane of x, which may lie outside it.
func alongLanes(x *cell, lane int) *cell {
	steps := make(schedule.Row, len(x.steps))
	for i, step := range x.steps {
		steps[i] = presburger.Const(step)
	}
	moved := *x
	moved.Subscripts = schedule.Row(x.Subscripts).Combine(1, steps, int64(lane))
	return &moved
}

// find returns the code's cell that is the same as x, or nil.
func (c *code) find(x *cell) *cell {
	if i := slices.IndexFunc(c.cells[x.Array], x.same); i >= 0 {
		return c.cells[x.Array][i]
	}
	return nil
}

// shiftDown returns a column's value from the column that begins one lane further on, or nil.
// On a diagonal of a recurrence, each lane thus gets the result of the row above from its neighbour:
//
//	. . . x      x is lane 0 from memory, and then all but the last lane of y
//	. . y .
//	. y . .
//	y . . .
func (c *code) shiftDown(x *cell) *loops.Expr {
	if !c.isColumn(x) {
		return nil
	}
	rest, before := c.find(alongLanes(x, 1)), c.find(alongLanes(x, 1-x.lanes))
	if rest == nil || rest.known == nil && rest.written || !c.isColumn(rest) {
		return nil
	}
	for _, y := range c.overlapping(x) {
		if y.pending && y != rest && y != before {
			return nil
		}
		y.unread = nil
	}
	first := c.widen(c.Element(x.Access), x.lanes)
	if before != nil && before.known != nil {
		first = before.known
	}
	shifted := loops.Apply(loops.Slide, first, c.load(rest, nil))
	shifted.Int = int64(x.lanes - 1)
	return shifted
}

// gather builds a vector from single elements: pairs of them, then pairs of pairs, and so on.
func (c *code) gather(x *cell) *loops.Expr {
	parts := make([]*loops.Expr, x.lanes)
	for lane := range parts {
		parts[lane] = c.widen(c.Element(alongLanes(x, lane).Access), x.lanes)
	}
	for size := 1; size < len(parts); size *= 2 {
		for lane := 0; lane < len(parts); lane += 2 * size {
			parts[lane] = blocks(loops.EvenBlocks, parts[lane], parts[lane+size], size)
		}
	}
	return parts[0]
}
