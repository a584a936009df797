package pipeline

import (
	"testing"

	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/plan"
)

// AcceptedSteps offers steps one by one for the only region of a text, and returns the plan
// of the first few that are accepted. It parses the text just once.
func AcceptedSteps(t *testing.T, text []byte, opts Options, offers []string) string {
	t.Helper()
	file, err := frontend.Parse("offers.c", text, frontend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	region, err := modelOf(file.Regions[0])
	if err != nil {
		t.Fatal(err)
	}
	const enough = 6
	var accepted plan.Plan
	for _, offer := range offers {
		document, err := plan.Parse("", offer)
		if err != nil {
			t.Fatal(err)
		}
		step, _ := document.For(plan.RegionName{})
		if _, err := optimiseModel(region, append(accepted, step...), true, opts); err == nil && len(accepted) < enough {
			accepted = append(accepted, step...)
		}
	}
	return accepted.String()
}
