package lower

import (
	"cmp"
	"slices"

	"polyloop/internal/loops"
)

// A square is as many strided vectors as each has lanes, side by side in memory. Moving its
// rows whole and transposing them in registers takes n log n shuffles for n² elements,
// where a gather or scatter takes a step for each.
type square []*cell

// transposeLoads loads by rows every square of cells that the code reads before it writes
// them. It returns the squares that the code writes, whose stores must now wait.
func (c *code) transposeLoads(instances []*instance) []square {
	var read, written []*cell
	note := func(list *[]*cell, x *cell) {
		if c.isColumn(x) && c.mayReorder(x) && !slices.Contains(*list, x) {
			*list = append(*list, x)
		}
	}
	for _, in := range instances {
		for _, x := range in.cells[1:] {
			if !slices.ContainsFunc(written, func(y *cell) bool { return y.Array == x.Array && !apart(x, y) }) {
				note(&read, x)
			}
		}
		note(&written, in.cells[0])
	}
	for _, s := range c.squares(read) {
		rows := make([]*loops.Expr, len(s))
		for i := range rows {
			rows[i] = c.row(s, i)
		}
		for i, column := range transpose(rows) {
			s[i].known = column
		}
	}
	squares := c.squares(written)
	for _, x := range slices.Concat(squares...) {
		x.deferred = true
	}
	return squares
}

func (c *code) transposeStores(squares []square) {
	for _, s := range squares {
		columns := make([]*loops.Expr, len(s))
		for i, x := range s {
			columns[i] = x.known
		}
		for i, row := range transpose(columns) {
			c.assignments = append(c.assignments, &assignment{target: c.row(s, i), value: row})
		}
	}
}

// mayReorder reports whether a cell's load may come first and its store last.
func (c *code) mayReorder(x *cell) bool {
	return !slices.ContainsFunc(c.overlapping(x), func(y *cell) bool { return c.cautious || y.register != nil || x.written && y.written })
}

// isColumn reports whether a cell is a whole vector across rows, in memory.
func (c *code) isColumn(x *cell) bool {
	return x.lanes > 0 && x.mask == nil && x.register == nil && !x.guarded && !x.Conditional && c.crossesRows(x)
}

// squares finds disjoint squares among some columns.
func (c *code) squares(columns []*cell) []square {
	columns = slices.SortedStableFunc(slices.Values(columns), func(x, y *cell) int {
		return cmp.Compare(x.Subscripts[c.contiguous(x)].Constant(), y.Subscripts[c.contiguous(y)].Constant())
	})
	var found []square
	for len(columns) > 0 {
		s := square{columns[0]}
		for _, x := range columns[1:] {
			if len(s) < s[0].lanes && x.same(c.moved(s[len(s)-1], 1)) {
				s = append(s, x)
			}
		}
		if len(s) < s[0].lanes {
			columns = columns[1:]
			continue
		}
		found, columns = append(found, s), slices.DeleteFunc(columns, func(x *cell) bool { return slices.Contains(s, x) })
	}
	return found
}

// row returns the memory that holds one lane of all cells of a square.
func (c *code) row(s square, lane int) *loops.Expr {
	row := &cell{Access: alongLanes(s[0], lane).Access, steps: make([]int64, len(s[0].steps)), lanes: len(s)}
	row.steps[c.contiguous(row)] = 1
	return c.memory(row)
}

// transpose swaps the off-diagonal halves of every 2x2 block, then of every 4x4 block, and so on.
func transpose(vectors []*loops.Expr) []*loops.Expr {
	for size := 1; size < len(vectors); size *= 2 {
		for i, a := range slices.Clone(vectors) {
			if i&size == 0 {
				b := vectors[i+size]
				vectors[i], vectors[i+size] = blocks(loops.EvenBlocks, a, b, size), blocks(loops.OddBlocks, a, b, size)
			}
		}
	}
	return vectors
}

func blocks(op loops.Op, a, b *loops.Expr, size int) *loops.Expr {
	e := loops.Apply(op, a, b)
	e.Int = int64(size)
	return e
}
