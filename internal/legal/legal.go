// Package legal proves that a transformed schedule computes what the source does. It
// trusts neither the planner nor the steps, and looks only at the final tree.
//
// The proof has three parts:
//
//  1. Instances: every instance of the source runs once, with the same operations.
//  2. Storage: run in the source's order, the leaves see the same values as the source,
//     and leave the same values behind, although some live in buffers.
//  3. Order: any two instances that touch one cell, one of them writing it, run in the
//     source's order, and never side by side in a parallel or vector loop.
//
// The one relaxation is that updates of a reduction may swap, or gather in the
// lanes of a vector or in threads.
package legal

import (
	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Check returns nil if the tree is proved to compute what its region does.
func Check(tree *schedule.Tree, analysis *deps.Analysis) error {
	c := checker{tree, analysis}
	return presburger.Try(func() error {
		for _, part := range []func() error{c.instances, c.storage, c.order} {
			if err := part(); err != nil {
				return err
			}
		}
		return nil
	})
}

type checker struct {
	tree     *schedule.Tree
	analysis *deps.Analysis
}

// instances checks that each statement's leaves partition its domain.
func (c checker) instances() error {
	for _, source := range c.tree.Region.Statements {
		left := source.Domain
		for _, leaf := range c.tree.Parts(source, schedule.Compute) {
			if !leaf.Domain.IsSubset(left) {
				return diag.At(source.Pos, "%s would run instances twice, or ones that the source lacks", leaf.Name)
			}
			left = left.Subtract(leaf.Domain)
		}
		if !left.IsEmpty() {
			return diag.At(source.Pos, "some instances of %s would not run", source.Name)
		}
	}
	return nil
}

func (c checker) order() error {
	for i, from := range c.tree.Leaves {
		for j, to := range c.tree.Leaves {
			for _, d := range c.analysis.Between(c.tree, from, to) {
				if err := c.keeps(d, i < j); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// foldsInto reports whether the loop at the given depth does nothing to the dependence's array
// but fold values into one cell, so that each thread can keep a partial result.
func (c checker) foldsInto(d deps.Dependence, depth int) bool {
	if !d.Commutes {
		return false
	}
	_, ok := deps.FoldInto(d.First.Array, c.tree.Around(d.From, depth))
	return ok
}

// keeps follows a dependence down the loops that enclose both its ends. Pairs that one
// loop puts in the right order are settled; those that it ties go on to the next.
func (c checker) keeps(d deps.Dependence, inTextualOrder bool) error {
	scope := 0
	if buffer := c.tree.Buffer(d.First.Array); buffer != nil {
		scope, _ = c.tree.ScopeDepth(buffer)
	}
	tied := d.Pairs
	for depth := range schedule.Shared(d.From, d.To) {
		loop, distance := d.From.Path[depth].Loop, d.DistanceAt(depth)
		backward, forward := tied.And(presburger.LT(distance, presburger.Expr{})), tied.And(presburger.GT(distance, presburger.Expr{}))
		var err error
		switch {
		case depth < scope:
			err = c.violation(d, backward.Union(forward), diag.Separated, loop.Name)
		case loop.Mark == schedule.Parallel && !c.foldsInto(d, depth) || loop.Mark == schedule.Vector && !d.Commutes:
			err = c.violation(d, backward.Union(forward), diag.SideBySide, loop.Name)
		case !d.Commutes:
			err = c.violation(d, backward, diag.Swapped, loop.Name)
		}
		if tied = tied.And(presburger.EQ(distance, presburger.Expr{})); err != nil || tied.IsEmpty() {
			return err
		}
	}
	if inTextualOrder || d.Commutes && d.From != d.To {
		return nil
	}
	return c.violation(d, tied, diag.Swapped, "")
}
