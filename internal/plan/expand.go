package plan

import (
	"fmt"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Expand gives a variable separate storage for each iteration of a source loop and of the
// loops around it. It moves one web: the first write of the variable in the loop (or the
// named statement's) and every access that exchanges values with it. The new array is
// sum_j for sum and j. Values that outlive the region are copied back by new statements.
type Expand struct {
	Array string
	Loop  Loops
}

func (s Expand) String() string { return fmt.Sprintf("expand(%s, %v)", s.Array, s.Loop) }

func (s Expand) apply(e *Editor) error {
	counter := s.Loop.Names[0]
	i := slices.IndexFunc(e.Tree.Leaves, func(leaf *schedule.Leaf) bool {
		return leaf.Role == schedule.Compute && leaf.Write.Array == leaf.Source.Write.Array && leaf.Write.Array.Name == s.Array &&
			slices.Contains(leaf.Counters(), counter) && (s.Loop.Statement == "" || s.Loop.Statement == leaf.Name)
	})
	if i < 0 {
		return fmt.Errorf("no statement inside the source loop %v writes %s", s.Loop, s.Array)
	}
	writer := e.Tree.Leaves[i].Source
	web, counters := e.Analysis.WebOf(writer), writer.Counters()
	depth := slices.Index(counters, counter) + 1
	if web.LiveIn {
		return fmt.Errorf("%s is read before the region has written it", s.Array)
	}
	if depth > web.Private {
		return fmt.Errorf("%s carries a value into or out of an iteration of %s", s.Array, counters[web.Private])
	}

	old := writer.Write.Array
	array := e.addBuffer(old.Name+"_"+counter, old.Var.Type, depth+old.Rank).Array
	var iteration []presburger.Expr
	for _, name := range counters[:depth] {
		iteration = append(iteration, presburger.Var(name))
	}
	relocate := func(a *model.Access) { a.Array, a.Subscripts = array, slices.Concat(iteration, a.Subscripts) }
	for _, read := range web.Readers {
		for _, leaf := range e.Tree.Parts(read.Statement, schedule.Compute) {
			if leaf.Reads[read.Number].Array != old {
				return fmt.Errorf("%s reads a packed copy of %s; expand first", leaf.Name, s.Array)
			}
			leaf.Edit(func(changed *model.Statement) { relocate(&changed.Reads[read.Number]) })
		}
	}
	for _, source := range web.Writers {
		for _, leaf := range e.Tree.Parts(source, schedule.Compute) {
			leaf.Edit(func(changed *model.Statement) { relocate(&changed.Write) })
			e.copyOut(leaf, e.Analysis.Dataflow(old).Final[source].Intersect(leaf.Domain).Simplify())
		}
	}
	return nil
}

// copyOut adds a statement that stores the given instances' values where the source did.
func (e *Editor) copyOut(leaf *schedule.Leaf, final presburger.Set) {
	if final.IsEmpty() {
		return
	}
	cell := leaf.Write
	cell.Conditional = false
	out := &schedule.Leaf{Source: leaf.Source, Role: schedule.CopyOut, Path: slices.Clone(leaf.Path)}
	out.Statement = &model.Statement{Name: leaf.Name + "out", Loops: leaf.Loops, Domain: final, Pos: leaf.Pos,
		Write: leaf.Source.Write, Reads: []model.Access{cell}, Value: &loops.Expr{Op: loops.Operand, Type: leaf.Value.Type}}
	e.Tree.Replace([]*schedule.Leaf{leaf}, leaf, out)
}

func (e *Editor) addBuffer(name string, element loops.Type, rank int) *schedule.Buffer {
	name = schedule.Unused(name, func(candidate string) bool {
		return e.buffer(candidate) != nil ||
			slices.ContainsFunc(e.Tree.Region.Arrays, func(a *model.Array) bool { return a.Name == candidate })
	})
	buffer := &schedule.Buffer{Array: &model.Array{Name: name, Rank: rank, Var: &loops.Var{Name: name, Type: element, Rank: 1}}}
	e.Tree.Buffers = append(e.Tree.Buffers, buffer)
	return buffer
}

func (e *Editor) buffer(name string) *schedule.Buffer {
	for _, b := range e.Tree.Buffers {
		if b.Array.Name == name {
			return b
		}
	}
	return nil
}

// Contract keeps only the part of an expanded array that one iteration of a loop uses.
// Each thread then has its own.
type Contract struct {
	Array string
	Loop  string // a loop around all uses of the array
}

func (s Contract) String() string { return fmt.Sprintf("contract(%s, %s)", s.Array, s.Loop) }

func (s Contract) apply(e *Editor) error {
	buffer := e.buffer(s.Array)
	if buffer == nil || buffer.Packed {
		return fmt.Errorf("%s is not an array that expand made", s.Array)
	}
	buffer.Scope = s.Loop
	if _, ok := e.Tree.ScopeDepth(buffer); !ok {
		return fmt.Errorf("%s does not enclose all uses of %s", s.Loop, s.Array)
	}
	return nil
}
