package pipeline

import (
	"testing"

	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/plan"
)

// AcceptedSteps offers steps one by one for the only region of a text. It returns the plan of
// the first few that are accepted, and the number of counter-examples, each of which it has checked.
func AcceptedSteps(t *testing.T, text []byte, opts Options, offers []string) (steps string, refuted int) {
	t.Helper()
	file, err := frontend.Read("offers.c", text, frontend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	region, err := modelOf(file.Regions[0])
	if err != nil {
		t.Fatal(err)
	}
	const enough = 6
	p := newProblem(region, opts)
	var accepted plan.Plan
	for _, offer := range offers {
		document, err := plan.Parse("", offer)
		if err != nil {
			t.Fatal(err)
		}
		step, _ := document.For(plan.RegionName{})
		editor, err := p.edit(append(accepted, step...))
		if err != nil {
			continue
		}
		_, err = p.follow(editor.Applied, false)
		if refusal := conflictIn(err); refusal != nil {
			if flaw := flawOf(refusal.Conflict, editor.Tree); flaw != "" {
				t.Errorf("%s: %v: %s in\n%v", file.Regions[0].Func, editor.Applied, flaw, refusal)
			}
			refuted++
		} else if err != nil && len(editor.Tree.Buffers) == 0 {
			t.Errorf("%s: %v: refused without a counter-example: %v", file.Regions[0].Func, editor.Applied, err)
		} else if err == nil && len(accepted) < enough {
			accepted = append(accepted, step...)
		}
	}
	return accepted.String(), refuted
}
