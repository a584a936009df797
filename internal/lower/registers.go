package lower

import (
	"strings"

	"polyloop/internal/loops"
	"polyloop/internal/model"
)

// code is straight-line code under construction. It touches memory as seldom as it can
// (scalar replacement: Callahan, Carr and Kennedy, "Improving register allocation for
// subscripted variables", 1990). A cell is loaded once; a stored value is passed on to
// later reads; a store that another overwrites unseen is dropped; and a cell that is the
// same in every iteration of the loops around the code stays in a register across them.
//
// C compilers do some of this, but only where they can tell rows of a symbolic length apart.
type code struct {
	*Lowerer
	block       *Block // nil for a lone instance
	cells       map[*model.Array][]*cell
	values      valueTable
	assignments []*assignment
	partials    map[partialKey]*loops.Var
	standIns    []*loops.Declare
	trails      []*trail
	// strandsLanes is set if a vector reaches across row pointers, which makes the code useless.
	strandsLanes bool
	// The stores of overlapping columns wait for a transposition, unless the code is cautious.
	// If a load then finds memory out of date, the code is stale and must be made again.
	cautious, stale bool

	before, body, after []loops.Stmt
}

// An assignment is a store of the finished code. Its target is nil if the store was dropped.
type assignment struct{ guard, target, value *loops.Expr }

func (l *Lowerer) straightLine(instances []*instance, block *Block) *code {
	c := &code{Lowerer: l, block: block}
	if c.build(instances); c.stale {
		c = &code{Lowerer: l, block: block, cautious: true}
		c.build(instances)
	}
	return c
}

func (c *code) build(instances []*instance) {
	c.cells, c.values, c.partials = map[*model.Array][]*cell{}, valueTable{}, map[partialKey]*loops.Var{}
	for _, in := range instances {
		in.cells = nil
		for number := range 1 + len(in.leaf.Reads) {
			in.cells = append(in.cells, c.cellOf(in, site{in.leaf, number}))
		}
	}
	for _, in := range instances {
		for _, x := range in.cells {
			c.promote(x)
		}
	}
	squares := c.transposeLoads(instances)
	for _, in := range instances {
		if in.gathersPartials() {
			c.reduce(in)
		} else {
			c.run(in)
		}
	}
	c.transposeStores(squares)
	c.body = share(c.assignments, c.values)
}

// isPrivate reports whether a cell surely exists, and nothing else in the code can touch it.
func (c *code) isPrivate(x *cell) bool { return !x.Conditional && len(c.overlapping(x)) == 0 }

// promote moves a cell to a register, if it is invariant and private.
func (c *code) promote(x *cell) {
	if c.block == nil || x.register != nil || x.guarded && x.lanes == 0 || !c.block.isInvariant(x.Access) || !c.isPrivate(x) {
		return
	}
	x.register = &loops.Var{Name: registerName(x.Array.Var), Type: x.Array.Var.Type, Lanes: x.lanes}
	c.before = append(c.before, &loops.Declare{Var: x.register, Value: c.memory(x)})
	target, value := c.memory(x), loops.Ref(x.register)
	if x.guarded { // the source may never write it, so write only what has changed
		target = c.memoryWhere(x, loops.Apply(loops.Differs, value, target))
	}
	if x.written {
		c.after = append(c.after, &loops.Assign{Target: target, Value: value})
	}
}

func registerName(array *loops.Var) string {
	return strings.ToLower(strings.TrimSuffix(array.Name, "_pack")) + "_r"
}

func (c *code) run(in *instance) {
	x := in.cells[0]
	if in.leaf.Leaf.Guard == nil {
		c.store(x, c.valueOf(in, nil))
		return
	}
	guard := c.widen(c.translate(in, in.leaf.Leaf.Guard, nil), in.lanes)
	value := c.valueOf(in, guard)
	switch {
	case x.register != nil:
		c.store(x, loops.Apply(loops.Select, guard, value, c.load(x, nil)))
		return
	case in.lanes > 0:
		c.assignments = append(c.assignments, &assignment{target: c.memoryWhere(x, guard), value: value})
	default:
		c.assignments = append(c.assignments, &assignment{guard, c.memory(x), value})
	}
	for _, y := range append(c.overlapping(x), x) {
		y.known = nil
	}
}

func (c *code) store(x *cell, value *loops.Expr) {
	step := &assignment{value: value}
	c.assignments = append(c.assignments, step)
	if x.register != nil {
		step.target = loops.Ref(x.register)
		return
	}
	if x.pending = x.deferred; !x.deferred {
		step.target = c.memory(x)
	}
	if x.unread != nil {
		x.unread.target = nil
	}
	x.known, x.unread = value, step
	for _, y := range c.overlapping(x) {
		y.known = nil
	}
}

// load returns the value of a cell, which the source reads if the given condition holds.
func (c *code) load(x *cell, when *loops.Expr) *loops.Expr {
	switch {
	case x.register != nil && x.written:
		return loops.Ref(x.register) // a new node each time, because the value changes
	case x.register != nil:
		return c.values.intern(loops.Ref(x.register))
	case x.known != nil:
		return x.known
	}
	if x.known = c.slide(x); x.known != nil {
		return x.known
	}
	if x.known = c.shiftDown(x); x.known != nil {
		return x.known
	}
	for _, y := range append(c.overlapping(x), x) {
		y.unread, c.stale = nil, c.stale || y.pending
	}
	switch {
	case x.Array.Var.Rows != nil && c.isColumn(x):
		x.known = c.gather(x)
		return x.known
	case !x.Conditional:
		x.known = c.memory(x)
		return x.known
	case x.lanes > 0 && when != nil:
		return c.memoryWhere(x, when)
	}
	return c.memory(x)
}
