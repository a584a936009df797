package explanation

import (
	"fmt"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// findObstacles says for each loop why nothing is to be gained from it.
func (x *explainer) findObstacles() error {
	for _, loop := range x.Model.Loops {
		x.Obstacles = append(x.Obstacles, fmt.Sprintf("Loop %s (line %d) %s.", loop.Name, loop.Pos.Line, x.obstacle(loop)))
	}
	return nil
}

func (x *explainer) obstacle(loop Loop) string {
	if d := x.Model.carriedBy(loop); d != nil {
		return "must keep its order: " + d.story()
	}
	if len(loop.binding) > 0 {
		return "must keep its order, because of " + some(loop.binding)
	}
	if i := slices.IndexFunc(loop.Reductions, func(r Reduction) bool { return r.Rounds }); i >= 0 && !x.model.Statements[0].Reassociates {
		fold, effect := loop.Reductions[i], "their rounding"
		if fold.Operation != "sum" {
			effect = "the result for NaNs and for zeros of either sign"
		}
		x.Advice = including([]string{"--reassociate lets floating-point reductions be regrouped, which changes " + effect}, x.Advice...)
		return fmt.Sprintf("takes a floating-point %s into %s, and another order could change the result", fold.Operation, fold.Array)
	}
	return "may run in any order, but " + x.whyIdle(loop)
}

// whyIdle says why the freedom of a loop is of no use.
func (x *explainer) whyIdle(loop Loop) string {
	const short = 16
	statements := slices.DeleteFunc(slices.Clone(x.model.Statements), func(s *model.Statement) bool { return !slices.Contains(loop.Statements, s.Name) })
	var values presburger.Set
	for _, s := range statements {
		values = values.Union(s.Domain)
	}
	source := statements[0].Loops[loop.Depth]
	if r := rangeOf(values, presburger.Var(source.Counter)); r.Min != nil && r.Max != nil && uint64(*r.Max-*r.Min) < short {
		return "it has at most " + diag.Count(int(*r.Max-*r.Min+1), "iteration")
	}
	if i := slices.IndexFunc(statements, func(s *model.Statement) bool { return s.LaneSize() == 0 }); i >= 0 {
		return fmt.Sprintf("the integer division on line %d could trap in the spare lanes of a vector", statements[i].Pos.Line)
	}
	if step := stepOf(statements[0], source); max(step, -step) > 1 {
		return "its step of " + itoa(step) + " is of no use to vectors"
	}
	return "by the planner's estimate that gains nothing"
}

// carriedBy returns a dependence that binds the loop to its order: a flow if there is one.
func (m *Model) carriedBy(loop Loop) *Dependence {
	var found *Dependence
	for i, d := range m.Dependences {
		carried := slices.Contains(loop.binding, d.Array) && slices.Index(d.Loops, d.Carry) == loop.Depth && slices.Contains(loop.Statements, d.From.Statement)
		if carried && (found == nil || found.Kinds[0] != "flow" && d.Kinds[0] == "flow") {
			found = &m.Dependences[i]
		}
	}
	return found
}

func (d *Dependence) story() string {
	verbs := map[string][2]string{"flow": {"reads", "wrote"}, "anti": {"overwrites", "read"}, "output": {"overwrites", "wrote"}}[d.Kinds[0]]
	return fmt.Sprintf("%s on line %d %s what an earlier iteration %s as %s on line %d, at the distance %s",
		d.To.Access, d.To.Pos.Line, verbs[0], verbs[1], d.From.Access, d.From.Pos.Line, d.Distance)
}
