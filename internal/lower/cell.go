package lower

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// An instance is one copy of a leaf in straight-line code: a scalar one, or a vector of them.
type instance struct {
	leaf        *schedule.Placed
	point       map[string]presburger.Expr // the iteration of each point loop, of lane 0 for a vector
	lane        string                     // the vector loop
	lanes       int                        // 0 for a scalar
	mask        *mask                      // nil if all lanes are active
	accumulator int64                      // from 1, if the copies of an unrolled loop keep partial results apart
	cells       []*cell                    // the write, then the reads
	partial     *loops.Expr                // stands for the accumulator, if the lanes fold into one cell
}

func (in *instance) mayBeSpare() bool { return in.mask != nil && in.mask.rowExists != nil }

// A mask selects the lanes from <= l < to.
type mask struct {
	from, to *loops.Expr
	// rowExists is nil unless the source may lack the whole row, so that even its scalars are arbitrary.
	rowExists *loops.Expr
}

func (m *mask) same(other *mask) bool {
	return m == other || m != nil && other != nil && m.from.Same(other.from) && m.to.Same(other.to)
}

// A site is an access of a leaf, by its place in Accesses.
type site struct {
	leaf   *schedule.Placed
	number int
}

func (s site) access() model.Access { return s.leaf.Accesses()[s.number] }

// A cell is the memory that one load or store moves: an element, or one for each lane.
type cell struct {
	model.Access         // of lane 0
	steps        []int64 // by which each subscript grows from lane to lane
	lanes        int
	mask         *mask
	sites        []site
	written      bool
	guarded      bool // some store to it depends on data

	register *loops.Var  // holds the cell throughout the loops around the code, if not nil
	known    *loops.Expr // the value that was last loaded or stored
	unread   *assignment // the last store, as long as no load may have seen it
	deferred bool        // its store waits for a transposition at the end
	pending  bool        // it is deferred and has been stored, so memory is out of date
}

// cellOf returns the cell that an instance touches through a site. Accesses that are
// written alike get the same cell.
func (c *code) cellOf(in *instance, at site) *cell {
	access := at.access()
	found := &cell{Access: access, steps: make([]int64, len(access.Subscripts))}
	point := in.point
	if in.mayBeSpare() && at.number > 0 && !access.Uses(in.lane) && !c.block.padded[at] {
		point = c.standIn(in)
	}
	found.Subscripts = schedule.Row(access.Subscripts).Map(func(e presburger.Expr) presburger.Expr { return e.Substitute(point) })
	isTarget := at.number == 0 && !in.gathersPartials()
	mayNotExist := access.Conditional && len(access.Subscripts) > 0
	if in.lanes > 0 && (isTarget || mayNotExist || access.Uses(in.lane)) {
		for i, e := range access.Subscripts {
			found.steps[i] = e.Coefficient(in.lane)
		}
		found.lanes = in.lanes
		if c.block == nil || !c.block.padded[at] {
			found.mask = in.mask
		}
	}
	if peer := c.find(found); peer != nil {
		found = peer
	} else {
		c.cells[access.Array] = append(c.cells[access.Array], found)
	}
	if !slices.Contains(found.sites, at) {
		found.sites = append(found.sites, at)
	}
	found.written = found.written || at.number == 0
	found.guarded = found.guarded || at.number == 0 && at.leaf.Leaf.Guard != nil
	return found
}

func (x *cell) same(y *cell) bool {
	return x.lanes == y.lanes && x.SameCell(y.Access) && x.Conditional == y.Conditional &&
		slices.Equal(x.steps, y.steps) && x.mask.same(y.mask)
}

// overlapping returns the other cells that may share memory with x, where that matters
// because one of the two is written.
func (c *code) overlapping(x *cell) []*cell {
	return slices.DeleteFunc(slices.Clone(c.cells[x.Array]), func(y *cell) bool {
		return x == y || !x.written && !y.written || apart(x, y) || c.block != nil && !c.block.mayMeet(x, y)
	})
}

// apart reports whether some subscript of two cells differs by a constant that their lanes cannot bridge.
// Cells that run in one direction are also apart if the gap points elsewhere.
func apart(x, y *cell) bool {
	if slices.Equal(x.steps, y.steps) && !isAlong(x.steps, schedule.Row(x.Subscripts).Combine(1, y.Subscripts, -1)) {
		return true
	}
	for i := range x.Subscripts {
		gap := x.Subscripts[i].Sub(y.Subscripts[i])
		reachX, reachY := x.steps[i]*int64(max(x.lanes-1, 0)), y.steps[i]*int64(max(y.lanes-1, 0))
		if gap.IsConstant() && (gap.Constant()+min(reachX, 0) > max(reachY, 0) || gap.Constant()+max(reachX, 0) < min(reachY, 0)) {
			return true
		}
	}
	return false
}

// isAlong reports whether a gap may be a multiple of the steps.
func isAlong(steps []int64, gap schedule.Row) bool {
	for i, a := range gap {
		for j, b := range gap[:i] {
			if cross := a.Scale(steps[j]).Sub(b.Scale(steps[i])); cross.IsConstant() && cross.Constant() != 0 {
				return false
			}
		}
	}
	return true
}

// memory returns the load of a cell, which is also the target of a store to it.
func (c *code) memory(x *cell) *loops.Expr {
	layout, first := c.Layouts[x.Array], c.Element(x.Access)
	if x.lanes == 0 || len(layout.Axes) == 0 {
		return first
	}
	stride := c.offset(layout, func(a Axis) presburger.Expr { return presburger.Const(x.steps[a.Subscript]) })
	if layout.Var.Rows != nil {
		stride, c.strandsLanes = stride.Args[1], c.strandsLanes || c.crossesRows(x)
	}
	load := &loops.Expr{Op: loops.LoadLanes, Type: layout.Var.Type, Lanes: x.lanes, Var: layout.Var, Args: []*loops.Expr{first.Args[0], stride}}
	if load.Int = c.lookAhead(x); x.mask != nil {
		load.Args = append(load.Args, x.mask.from, x.mask.to)
	}
	return load
}

// memoryWhere is memory for a vector whose lanes are touched only where a condition holds.
func (c *code) memoryWhere(x *cell, condition *loops.Expr) *loops.Expr {
	load := c.memory(x)
	load.Op, load.Args = loops.LoadWhere, append(load.Args[:2], both(c.activeLanes(x.mask, x.lanes), c.widen(condition, x.lanes)))
	return load
}

// activeLanes returns a mask as a vector of Bool, or nil if there is no mask.
func (c *code) activeLanes(m *mask, lanes int) *loops.Expr {
	if m == nil {
		return nil
	}
	// The narrowest type that can number the lanes fits a vector whatever the statement computes in.
	number := &loops.Expr{Op: loops.Iota, Type: loops.Int8, Lanes: lanes}
	compare := func(op loops.Op, limit *loops.Expr) *loops.Expr {
		clamped := loops.Apply(loops.Min, loops.Apply(loops.Max, limit, loops.Int(loops.Index, 0)), loops.Int(loops.Index, int64(lanes)))
		return loops.Apply(op, number, c.widen(clamped.As(loops.Int8), lanes))
	}
	if m.from.Op == loops.Const && m.from.Int <= 0 {
		return compare(loops.Less, m.to)
	}
	return both(compare(loops.GreaterEqual, m.from), compare(loops.Less, m.to))
}

// both returns the conjunction of two conditions, of which the first may be nil.
func both(a, b *loops.Expr) *loops.Expr {
	if a == nil {
		return b
	}
	return loops.Apply(loops.And, a, b)
}

// contiguous returns the number of the subscript along which a cell's array is laid out.
func (c *code) contiguous(x *cell) int {
	axes := c.Layouts[x.Array].Axes
	return axes[len(axes)-1].Subscript
}

// crossesRows reports whether the lanes of a cell lie in different rows.
func (c *code) crossesRows(x *cell) bool {
	return slices.ContainsFunc(slices.Delete(slices.Clone(x.steps), c.contiguous(x), c.contiguous(x)+1), func(step int64) bool { return step != 0 })
}

// moved returns the cell that lies some elements further along its row.
func (c *code) moved(x *cell, by int64) *cell {
	moved := *x
	moved.Subscripts = slices.Clone(x.Subscripts)
	moved.Subscripts[c.contiguous(x)] = x.Subscripts[c.contiguous(x)].Plus(by)
	return &moved
}
