package pipeline

import (
	"cmp"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// An event is one instance of a leaf.
type event struct {
	*schedule.Leaf
	point map[string]int64
}

// flawOf says what is wrong with a counter-example, if anything. It only computes with
// the numbers given, and solves nothing.
func flawOf(c *diag.Conflict, tree *schedule.Tree) string {
	var a, b event
	a.Leaf, a.point = locate(tree, c.First, c.Sizes)
	b.Leaf, b.point = locate(tree, c.Second, c.Sizes)
	switch {
	case a.Leaf == nil || b.Leaf == nil || !a.exists() || !b.exists():
		return "an instance does not exist"
	case !a.touches(c, c.First) || !b.touches(c, c.Second) || !c.First.Writes && !c.Second.Writes:
		return "the instances do not conflict on the cell"
	case compareInSource(tree.Region, a, b) >= 0:
		return "the source has another order"
	case !suffer(c, tree, a, b):
		return "the plan keeps their order"
	}
	return ""
}

func (e event) exists() bool {
	violated := func(c presburger.Constraint) bool {
		value := c.Expr.Eval(e.point)
		return value < 0 || c.Equality && value > 0
	}
	return slices.ContainsFunc(e.Domain.Disjuncts(), func(cs []presburger.Constraint) bool { return !slices.ContainsFunc(cs, violated) })
}

func (e event) touches(c *diag.Conflict, claim diag.Instance) bool {
	accesses := e.Reads
	if claim.Writes {
		accesses = []model.Access{e.Write}
	}
	return slices.ContainsFunc(accesses, func(a model.Access) bool {
		return a.Array.Name == c.Array &&
			slices.EqualFunc(a.Subscripts, c.Cell, func(subscript presburger.Expr, at int64) bool { return subscript.Eval(e.point) == at })
	})
}

func compareInSource(region *model.Region, a, b event) int {
	for depth := 0; depth < min(len(a.Loops), len(b.Loops)) && a.Loops[depth] == b.Loops[depth]; depth++ {
		at := schedule.Rising(a.Loops[depth])
		if order := cmp.Compare(at.Eval(a.point), at.Eval(b.point)); order != 0 {
			return order
		}
	}
	return cmp.Or(slices.Index(region.Statements, a.Source)-slices.Index(region.Statements, b.Source), cmp.Compare(a.Role, b.Role))
}

// suffer reports whether the tree does to the two events what the conflict says.
func suffer(c *diag.Conflict, tree *schedule.Tree, a, b event) bool {
	for depth := range schedule.Shared(a.Leaf, b.Leaf) {
		loop, order := a.Path[depth].Loop, cmp.Compare(a.Path[depth].At.Eval(a.point), b.Path[depth].At.Eval(b.point))
		if order != 0 {
			concurrent := loop.Mark == schedule.Parallel || loop.Mark == schedule.Vector
			return loop.Name == c.Loop && [...]bool{diag.Swapped: order > 0, diag.SideBySide: concurrent, diag.Separated: true}[c.Fault]
		}
	}
	return c.Fault == diag.Swapped && slices.Index(tree.Leaves, a.Leaf) >= slices.Index(tree.Leaves, b.Leaf)
}
