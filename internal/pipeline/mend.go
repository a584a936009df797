package pipeline

import (
	"errors"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/legal"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Bounds on the search for a legal plan. A dependence whose distance grows with the sizes
// yields ever new counter-examples.
const (
	maxMends     = 12
	maxStepsBack = 24
)

// check applies the user's steps and proves them legal. If they are not, but would be with
// some distributions, expansions, skews or shifts, the refusal shows that plan.
func (p *problem) check(steps plan.Plan) (*plan.Editor, error) {
	editor, err := p.tryOut(steps)
	refusal, refused := errors.AsType[*diag.Diagnostic](err)
	if !refused {
		return editor, err
	}
	var applied plan.Plan
	if editor == nil {
		applied = p.separate(steps)
	} else if refusal.Conflict != nil {
		applied = editor.Applied
	}
	// Copies of an array cost memory, so they are the last resort.
	for _, expandArrays := range []bool{false, true} {
		if mended := p.mend(applied, expandArrays); mended != nil {
			refusal.Hint = "this plan is legal: " + mended.String()
			break
		}
	}
	return editor, err
}

// separate returns a plan that can be applied, or nil. Before the step that cannot, it distributes
// the loops around the deepest statement, from the inside out.
func (p *problem) separate(steps plan.Plan) plan.Plan {
	editor, _ := p.edit(nil)
	done := 0
	for done < len(steps) && editor.Apply(steps[done]) == nil {
		done++
	}
	editor, _ = p.edit(steps[:done]) // the step that failed may have left the tree half changed
	if len(editor.Tree.Leaves) == 0 {
		return nil
	}
	deepest := slices.MaxFunc(editor.Tree.Leaves, func(a, b *schedule.Leaf) int { return len(a.Path) - len(b.Path) })
	for depth := len(deepest.Path) - 2; depth >= 0; depth = min(depth-1, len(deepest.Path)-2) { // a loop of one iteration vanishes
		if len(editor.Tree.Around(deepest, depth).Leaves) == len(editor.Tree.Around(deepest, len(deepest.Path)-1).Leaves) {
			continue
		}
		if editor.Apply(plan.Distribute{Loop: editor.Name(deepest, deepest.Path[depth].Loop.Name)}) != nil {
			return nil
		}
		if whole, err := p.edit(slices.Concat(editor.Applied, steps[done:])); err == nil {
			return whole.Applied
		}
	}
	return nil
}

func (p *problem) tryOut(steps plan.Plan) (*plan.Editor, error) {
	editor, err := p.edit(steps)
	if err != nil {
		return nil, err
	}
	return editor, legal.Check(editor.Tree, editor.Analysis)
}

// conflictIn returns err if it is a refusal with a counter-example, or else nil.
func conflictIn(err error) *diag.Diagnostic {
	if d, found := errors.AsType[*diag.Diagnostic](err); found && d.Conflict != nil {
		return d
	}
	return nil
}

// mend adds steps to an illegal plan until it passes the check, or returns nil. Each goes where
// the plan is legal for the last time, and answers the counter-example to the next step: the
// distance (1, -2) in the loops (t, i), for example, asks for skew(i, t, 2). A conflict on a
// temporary asks for its expansion, which goes first.
func (p *problem) mend(steps plan.Plan, expandArrays bool) plan.Plan {
	for mends := 0; len(steps) > 0 && mends < maxMends; mends++ {
		editor, conflict := p.lastLegal(steps)
		if editor != nil && len(editor.Applied) == len(steps) {
			return steps
		}
		if conflict == nil {
			return nil
		}
		if expandArrays || len(conflict.Cell) == 0 {
			if expansion := p.expansion(conflict.Array); expansion != nil {
				steps = slices.Concat(expansion, steps)
				continue
			}
		}
		var step plan.Step
		if presburger.Try(func() error { step = remedy(editor, conflict); return nil }) != nil || step == nil {
			return nil
		}
		steps = slices.Concat(editor.Applied.Absorb(step), steps[len(editor.Applied):])
	}
	return nil
}

// expansion returns the steps that expand(array) stands for, or nil if that is no temporary.
func (p *problem) expansion(array string) plan.Plan {
	short, _, err := plan.ParseDirective(diag.Pos{}, "expand("+array+")")
	if err != nil {
		return nil
	}
	editor, err := p.edit(short)
	if err != nil {
		return nil
	}
	return editor.Applied
}

// lastLegal applies the longest beginning of a plan that is legal, and returns the counter-example to one more step.
func (p *problem) lastLegal(steps plan.Plan) (*plan.Editor, *diag.Conflict) {
	var next *diag.Conflict
	for end := len(steps); end >= max(len(steps)-maxStepsBack, 0); end-- {
		editor, err := p.tryOut(steps[:end])
		if err == nil {
			return editor, next
		}
		if next = nil; conflictIn(err) != nil {
			next = conflictIn(err).Conflict
		}
	}
	return nil, nil
}

// remedy returns the step that takes a counter-example away, or nil.
func remedy(editor *plan.Editor, c *diag.Conflict) plan.Step {
	from, first := locate(editor.Tree, c.First, c.Sizes)
	to, second := locate(editor.Tree, c.Second, c.Sizes)
	if from == nil || to == nil {
		return nil
	}
	name := func(depth int) string { return to.Path[depth].Loop.Name }
	distance := func(depth int) int64 { return to.Path[depth].At.Eval(second) - from.Path[depth].At.Eval(first) }
	shared, carrier := schedule.Shared(from, to), 0
	for carrier < shared && distance(carrier) == 0 {
		carrier++
	}
	for depth := carrier + 1; depth < shared; depth++ {
		if distance(carrier) > 0 && distance(depth) < 0 {
			factor := (distance(carrier) - 1 - distance(depth)) / distance(carrier)
			return plan.Skew{Loops: editor.Name(to, name(depth), name(carrier)), Factor: factor}
		}
	}
	switch {
	case carrier == shared && shared < min(len(from.Path), len(to.Path)) && distance(shared) < 0: // in loops about to be fused
		return plan.Shift{Loop: plan.Loops{Statement: to.Name, Names: []string{name(shared)}}, By: -distance(shared)}
	case c.Fault == diag.SideBySide && 0 < carrier && carrier < shared: // the loop outside can carry it, in a wavefront
		return plan.Skew{Loops: editor.Name(to, name(carrier-1), name(carrier)), Factor: 1}
	}
	return nil
}

// locate returns the leaf that runs an instance, if the tree has it yet, and the values of its names.
func locate(tree *schedule.Tree, instance diag.Instance, sizes diag.Values) (*schedule.Leaf, map[string]int64) {
	i := slices.IndexFunc(tree.Leaves, func(leaf *schedule.Leaf) bool { return leaf.Name == instance.Statement })
	if i < 0 {
		return nil, nil
	}
	point := map[string]int64{}
	for _, v := range slices.Concat(sizes, instance.Counters) {
		point[v.Name] = v.Value
	}
	return tree.Leaves[i], point
}
