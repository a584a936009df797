package plan

import (
	"fmt"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
)

// Hoist computes the costly parts of a statement that do not depend on one of its counters
// once, at the start of each iteration of a loop. They go into buffers, as operands do in Pack.
type Hoist struct {
	Loop    Loops // with its statement
	Counter string
}

func (s Hoist) String() string { return fmt.Sprintf("hoist(%v, %s)", s.Loop, s.Counter) }

func (s Hoist) apply(e *Editor) error {
	at, err := e.find(s.Loop)
	if err != nil {
		return err
	}
	scope, found := e.Tree.Around(at.leaf, at.depths[0]), false
	for _, user := range scope.Leaves {
		if user.Role != schedule.Compute || s.Loop.Statement != "" && user != at.leaf {
			continue
		}
		for _, part := range e.Invariants(user, s.Counter) {
			e.hoist(scope, user, part)
			found = true
		}
	}
	if !found {
		return fmt.Errorf("no statement inside %v has a call or a division that is the same for all %s", s.Loop, s.Counter)
	}
	return nil
}

// Invariants returns the largest parts of a leaf's value that hold a call or a division, are
// always evaluated, and do not depend on the counter.
func (e *Editor) Invariants(leaf *schedule.Leaf, counter string) []*loops.Expr {
	var parts []*loops.Expr
	var search func(*loops.Expr)
	search = func(part *loops.Expr) {
		changes := slices.ContainsFunc(leaf.ReadsIn(part), func(a model.Access) bool {
			buffer := e.Tree.Buffer(a.Array)
			return a.Conditional || a.SameCell(leaf.Write) || buffer != nil && buffer.Packed
		})
		switch {
		case !isCostly(part) || slices.ContainsFunc(parts, part.Same):
		case !changes && part.Type != loops.Bool && !leaf.Inputs(part).Uses(counter):
			parts = append(parts, part)
		case part.Op == loops.Select || part.Op == loops.And || part.Op == loops.Or:
			search(part.Args[0])
		default:
			for _, arg := range part.Args {
				search(arg)
			}
		}
	}
	if leaf.Guard == nil && slices.Contains(leaf.Counters(), counter) {
		search(leaf.Value)
	}
	return parts
}

// isCostly leaves out divisions of values that never change, which compilers hoist.
func isCostly(e *loops.Expr) bool {
	return e.CallsLibrary() || e.Func == "sqrt" || e.Op == loops.Div && e.Type.IsFloat() && varies(e) || slices.ContainsFunc(e.Args, isCostly)
}

func varies(e *loops.Expr) bool {
	return e.Op == loops.Operand || e.Op == loops.Counter || slices.ContainsFunc(e.Args, varies)
}

// hoist gives the user one more read, in place of the part. Its other reads keep their numbers.
func (e *Editor) hoist(scope schedule.Nest, user *schedule.Leaf, part *loops.Expr) {
	inputs := user.Place().Inputs(part)
	layout := varyingDepths(scope, user, inputs)
	cell := e.addFiller(scope, user, user.Name+"_hoist", part, layout, layout)
	user.Edit(func(changed *model.Statement) {
		changed.Value = changed.Value.Replace(part, operand(part.Type, len(changed.Reads)))
		changed.Reads = append(changed.Reads, cell)
	})
}
