package legal

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

func (c checker) storage() error {
	for _, buffer := range c.tree.Buffers {
		user := c.tree.Users(buffer.Array)[0]
		if depth, ok := c.tree.ScopeDepth(buffer); !ok || depth > 0 && user.Path[depth-1].Loop.IsPoint() {
			return diag.At(user.Pos, "%s is no longer an ordinary loop around all uses of %s", buffer.Scope, buffer.Array.Name)
		}
	}
	var moved []*model.Array
	for _, leaf := range c.tree.Leaves {
		if leaf.Role != schedule.Compute {
			continue
		}
		if err := c.sameOperations(leaf); err != nil {
			return err
		}
		for i, access := range c.accesses(leaf) {
			source := leaf.Source.Accesses()[i]
			if access.SameCell(source) {
				continue
			}
			// If a buffer's cells refine the user's, no write can come between a value and its use.
			extra := len(access.Subscripts) - len(source.Subscripts)
			if c.tree.Buffer(access.Array) == nil || extra < 0 || !schedule.Row(access.Subscripts[extra:]).Equal(source.Subscripts) {
				return diag.At(source.Pos, "%s would touch another cell than the source does", leaf.Name)
			}
			if !slices.Contains(moved, source.Array) {
				moved = append(moved, source.Array)
			}
		}
	}
	for _, array := range moved {
		if err := c.sameDataflow(array); err != nil {
			return err
		}
	}
	return nil
}

// filler returns the leaf that fills a packed buffer, or nil for any other array.
func (c checker) filler(array *model.Array) *schedule.Leaf {
	for _, leaf := range c.tree.Leaves {
		if leaf.Role == schedule.Pack && leaf.Write.Array == array {
			return leaf
		}
	}
	return nil
}

// accesses returns a leaf's write and its source's reads, looking through packed buffers.
func (c checker) accesses(leaf *schedule.Leaf) []model.Access {
	all := leaf.Accesses()[:1+len(leaf.Source.Reads)]
	for i, access := range all {
		if filler := c.filler(access.Array); filler != nil {
			all[i] = filler.Reads[0]
		}
	}
	return all
}

// sameOperations checks that the leaf, with the work of its fillers put back in, is the source statement.
func (c checker) sameOperations(leaf *schedule.Leaf) error {
	for _, read := range leaf.Reads {
		if filler := c.filler(read.Array); filler != nil && !c.fills(filler, leaf, read) {
			return diag.At(read.Pos, "%s would not hold what %s reads from it", read.Array.Name, leaf.Name)
		}
	}
	whole := leaf.Value.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Op != loops.Operand || c.filler(leaf.Reads[e.Int].Array) == nil {
			return nil
		}
		filler := c.filler(leaf.Reads[e.Int].Array)
		return schedule.Renumber(filler.Value, filler.Reads, c.accesses(leaf)[1:])
	})
	if !whole.Same(leaf.Source.Value) || leaf.Guard != leaf.Source.Guard {
		return diag.At(leaf.Pos, "%s would compute another value than the source does", leaf.Name)
	}
	return nil
}

// fills reports whether each instance of user finds its own operand in the buffer. The same
// instance of the filler puts it there earlier in the same iteration of the buffer's scope,
// and any other instance that shares the cell, or the turn, copies the same thing.
func (c checker) fills(filler, user *schedule.Leaf, read model.Access) bool {
	scope, _ := c.tree.ScopeDepth(c.tree.Buffer(read.Array))
	if schedule.Shared(filler, user) != scope || !positions(filler, scope).Equal(positions(user, scope)) ||
		slices.Index(c.tree.Leaves, filler) > slices.Index(c.tree.Leaves, user) ||
		filler.Source != user.Source || !filler.Write.SameCell(read) || !user.Domain.IsSubset(filler.Domain) {
		return false
	}
	cell := slices.Concat(positions(filler, scope), read.Subscripts)
	turn := positions(filler, len(filler.Path))
	return determines(filler, cell, filler.Inputs(filler.Value)) && determines(filler, turn, read.Subscripts) && determines(filler, cell, turn)
}

func positions(leaf *schedule.Leaf, depth int) schedule.Row {
	var row schedule.Row
	for _, level := range leaf.Path[:depth] {
		row = append(row, level.At)
	}
	return row
}

// determines reports whether two instances that agree on the given expressions agree on the wanted ones.
func determines(leaf *schedule.Leaf, given, wanted []presburger.Expr) bool {
	primes := deps.Primes(leaf.Statement)
	pairs := leaf.Domain.Intersect(leaf.Domain.Substitute(primes))
	for _, e := range given {
		pairs = pairs.And(presburger.EQ(e, e.Substitute(primes)))
	}
	return agree(pairs, wanted, wanted, primes)
}

func agree(pairs presburger.Set, first, second []presburger.Expr, primes map[string]presburger.Expr) bool {
	return slices.EqualFunc(first, second, func(a, b presburger.Expr) bool {
		return pairs.Implies(presburger.EQ(a, b.Substitute(primes)))
	})
}

// sameDataflow checks an array of which some accesses have moved to buffers: each value is
// read where it is written, values from outside are read in place, and final ones are put back.
func (c checker) sameDataflow(array *model.Array) error {
	dataflow := c.analysis.Dataflow(array)
	for _, flow := range dataflow.Flows {
		for _, writer := range c.tree.Parts(flow.Writer, schedule.Compute) {
			for _, reader := range c.tree.Parts(flow.Reader.Statement, schedule.Compute) {
				read := c.accesses(reader)[1+flow.Reader.Number]
				if read.Array != writer.Write.Array || !agree(flow.Pairs, writer.Write.Subscripts, read.Subscripts, deps.Primes(reader.Statement)) {
					return diag.At(read.Pos, "%s would not see the %s that %s writes", reader.Name, array.Name, writer.Name)
				}
			}
		}
	}
	for _, read := range dataflow.LiveIn {
		for _, reader := range c.tree.Parts(read.Statement, schedule.Compute) {
			if c.accesses(reader)[1+read.Number].Array != array {
				return diag.At(read.Access().Pos, "%s would not see the %s from before the region", reader.Name, array.Name)
			}
		}
	}
	for _, source := range c.tree.Region.Statements {
		if source.Write.Array == array && !dataflow.Final[source].IsSubset(c.stored(source)) {
			return diag.At(source.Pos, "the final value of %s would be lost", array.Name)
		}
	}
	return nil
}

// stored returns the instances of a source statement whose value reaches the user's array.
func (c checker) stored(source *model.Statement) presburger.Set {
	var instances presburger.Set
	for _, leaf := range c.tree.Parts(source, schedule.Compute) {
		if leaf.Write.SameCell(source.Write) {
			instances = instances.Union(leaf.Domain)
		}
		for _, out := range c.tree.Parts(source, schedule.CopyOut) {
			if out.Write.SameCell(source.Write) && out.Reads[0].SameCell(leaf.Write) {
				instances = instances.Union(out.Domain.Intersect(leaf.Domain))
			}
		}
	}
	return instances
}
