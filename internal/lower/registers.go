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
	block *Block // nil for a lone instance
	cells map[*model.Array][]*cell
	// literal is set if data decides which cells are touched. All accesses then stay where they are.
	literal     bool
	values      valueTable
	assignments []*assignment

	before, body, after []loops.Stmt
}

// An assignment is a store of the finished code. Its target is nil if the store was dropped.
type assignment struct{ guard, target, value *loops.Expr }

func (l *Lowerer) straightLine(instances []*instance, block *Block) *code {
	c := &code{Lowerer: l, block: block, cells: map[*model.Array][]*cell{}, values: valueTable{}}
	for _, in := range instances {
		c.literal = c.literal || in.leaf.Leaf.IsConditional()
		for number := range 1 + len(in.leaf.Reads) {
			in.cells = append(in.cells, c.cellOf(in, site{in.leaf, number}))
		}
	}
	for _, in := range instances {
		for _, x := range in.cells {
			c.promote(x)
		}
	}
	for _, in := range instances {
		c.run(in)
	}
	c.body = share(c.assignments, c.values, c.literal)
	return c
}

// promote moves a cell to a register, if it is invariant and nothing else can touch it.
func (c *code) promote(x *cell) {
	if c.literal || c.block == nil || x.register != nil || !c.block.isInvariant(x.Access) || len(c.overlapping(x)) > 0 {
		return
	}
	x.register = &loops.Var{Name: registerName(x.Array.Var), Type: x.Array.Var.Type, Lanes: x.lanes}
	c.before = append(c.before, &loops.Declare{Var: x.register, Value: c.memory(x)})
	if x.written {
		c.after = append(c.after, &loops.Assign{Target: c.memory(x), Value: loops.Ref(x.register)})
	}
}

func registerName(array *loops.Var) string {
	return strings.ToLower(strings.TrimSuffix(array.Name, "_pack")) + "_r"
}

func (c *code) run(in *instance) {
	step := &assignment{value: c.valueOf(in)}
	if guard := in.leaf.Leaf.Guard; guard != nil {
		step.guard = c.translate(in, guard, false)
	}
	c.assignments = append(c.assignments, step)

	x := in.cells[0]
	if x.register != nil {
		step.target = loops.Ref(x.register)
		return
	}
	step.target = c.memory(x)
	if c.literal {
		return
	}
	if x.unread != nil {
		x.unread.target = nil
	}
	x.known, x.unread = step.value, step
	for _, y := range c.overlapping(x) {
		y.known = nil
	}
}

func (c *code) load(x *cell) *loops.Expr {
	switch {
	case c.literal:
		return c.memory(x)
	case x.register != nil && x.written:
		return loops.Ref(x.register) // a new node each time, because the value changes
	case x.known != nil:
	case x.register != nil:
		x.known = c.values.intern(loops.Ref(x.register))
	default:
		x.known = c.memory(x)
		for _, y := range c.overlapping(x) {
			y.unread = nil
		}
		x.unread = nil
	}
	return x.known
}
