package lower

import (
	"math"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
)

// gathersPartials reports whether the instance updates partial results in place of its cell:
// it is part of a reduction, and has an accumulator of its own or lanes that share the cell.
func (in *instance) gathersPartials() bool {
	isShared := in.lanes > 0 || in.accumulator > 0
	return isShared && !in.leaf.Write.Uses(in.lane) && deps.ReductionOf(in.leaf.Leaf.Statement) != deps.NotReduction
}

// A partialKey names the partial results of one cell in one of a block's vectors or accumulators.
type partialKey struct {
	cell               *cell
	first, accumulator int64
}

// reduce updates partial results, and folds them into the cell: after the
// drivers if the cell is this leaf's alone and stays in a register, and otherwise at once.
func (c *code) reduce(in *instance) {
	x, reduction := in.cells[0], deps.ReductionOf(in.leaf.Leaf.Statement)
	identity := c.widen(Identity(reduction, x.Array.Var.Type), in.lanes)
	update := func() *loops.Expr {
		value := c.valueOf(in, nil)
		if in.mask != nil {
			value = loops.Apply(loops.Select, c.activeLanes(in.mask, in.lanes), value, in.partial)
		}
		return value
	}
	const ownSites = 2 // the write and the read
	if x.register == nil || len(x.sites) > ownSites {
		in.partial = identity
		c.store(x, Combine(reduction, c.load(x, nil), foldLanes(reduction, update())))
		return
	}
	key := partialKey{x, in.point[in.lane].Constant(), in.accumulator}
	if c.partials[key] == nil {
		partial := &loops.Var{Name: x.register.Name, Type: x.register.Type, Lanes: in.lanes}
		c.partials[key] = partial
		c.before = append(c.before, &loops.Declare{Var: partial, Value: identity})
		total := &assignment{target: loops.Ref(x.register), value: Combine(reduction, loops.Ref(x.register), foldLanes(reduction, loops.Ref(partial)))}
		c.after = append(share([]*assignment{total}, c.values), c.after...)
	}
	in.partial = loops.Ref(c.partials[key])
	c.assignments = append(c.assignments, &assignment{target: loops.Ref(c.partials[key]), value: update()})
}

// foldLanes combines the lanes of a vector pairwise, then the pairs, and so on.
func foldLanes(reduction deps.Reduction, v *loops.Expr) *loops.Expr {
	if v.Lanes == 0 {
		return v
	}
	for size := v.Lanes / 2; size > 0; size /= 2 {
		v = Combine(reduction, v, blocks(loops.OddBlocks, v, v, size))
	}
	return loops.Apply(loops.FirstLane, v)
}

// Identity returns the value that a reduction can fold in to no effect.
func Identity(reduction deps.Reduction, t loops.Type) *loops.Expr {
	highest := int64(uint64(math.MaxUint64) >> (64 - 8*t.Size()))
	allBits, lowest := highest, int64(0)
	if t.IsSigned() {
		highest = int64(uint64(highest) >> 1)
		allBits, lowest = -1, -highest-1
	}
	whole, float := int64(0), math.Copysign(0, -1) // -0.0 + 0.0 is 0.0
	switch reduction {
	case deps.Minimum:
		whole, float = highest, math.Inf(1)
	case deps.Maximum:
		whole, float = lowest, math.Inf(-1)
	case deps.BitAnd:
		whole = allBits
	}
	if t.IsFloat() {
		return &loops.Expr{Op: loops.Const, Type: t, Float: float}
	}
	return loops.Int(t, whole)
}

// Combine folds two partial results into one.
func Combine(reduction deps.Reduction, a, b *loops.Expr) *loops.Expr {
	op := [...]loops.Op{deps.Sum: loops.Add, deps.Minimum: loops.Min, deps.Maximum: loops.Max,
		deps.BitAnd: loops.BitAnd, deps.BitOr: loops.BitOr, deps.BitXor: loops.BitXor}[reduction]
	if op == loops.Add && a.Lanes == 0 {
		return loops.Apply(op, a.As(a.Type.Unsigned()), b.As(a.Type.Unsigned())).As(a.Type)
	}
	return loops.Apply(op, a, b)
}
