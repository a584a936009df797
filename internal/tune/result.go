package tune

import (
	"fmt"
	"slices"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/plan"
)

// A Result is the plan to use for a region, and how it was found.
type Result struct {
	Region   string        `json:"region"`
	Position string        `json:"position"`
	Sizes    harness.Sizes `json:"sizes"`
	Threads  int           `json:"threads"`

	Default Entry  `json:"default"`
	Best    *Entry `json:"best"` // the fastest other plan of the search, if one beat the default
	// Confirmation is the fresh comparison of the two. Only if it favours Best is that Improved.
	Confirmation *measure.Comparison `json:"confirmation"`
	Improved     bool                `json:"improved"`

	Tried     int      `json:"tried"`   // plans that were verified and timed
	Refused   int      `json:"refused"` // as illegal, or not applicable
	Wrong     []string `json:"wrong,omitempty"`
	Exhausted bool     `json:"exhausted"` // the search ran out of plans before it ran out of time
	Notes     []string `json:"notes,omitempty"`
}

// An Entry is a plan and its time.
type Entry struct {
	Plan    string           `json:"plan"`    // empty for the user's own loops
	Seconds *measure.Summary `json:"seconds"` // of one call; nil if the budget ended first

	section *plan.Section
}

// PlanFile returns a plan file with the winners, and with the given plans of regions that were not tuned.
func PlanFile(given *plan.Document, results ...*Result) string {
	var sections []plan.Section
	for _, r := range results {
		winner, how := r.Default, "the default plan; no faster one was confirmed"
		if r.Improved {
			winner, how = *r.Best, fmt.Sprintf("%.2fx the default's speed", r.Confirmation.Speedup)
		}
		if winner.section != nil {
			section := *winner.section
			section.Comment = fmt.Sprintf("tuned for %v threads=%d: %s", r.Sizes, r.Threads, how)
			sections = append(sections, section)
		}
	}
	for _, name := range given.Regions() {
		if !slices.ContainsFunc(sections, func(s plan.Section) bool { return s.Region == name }) {
			steps, _ := given.For(name)
			sections = append(sections, plan.Section{Region: name, Settings: given.Settings(name), Steps: steps})
		}
	}
	return plan.Format(sections...)
}

// confirm decides between the default and the search's best, from their times in a fresh race.
func (r *Result) confirm(defaults, bests []float64) {
	r.Default.Seconds, r.Best.Seconds = new(measure.Summarise(defaults)), new(measure.Summarise(bests))
	r.Confirmation = new(measure.Compare(defaults, bests))
	r.Improved = r.Confirmation.Differs && r.Confirmation.Speedup > 1
	if r.Default.Seconds.Unsteady() || r.Best.Seconds.Unsteady() {
		r.Notes = append(r.Notes, measure.UnsteadyNote)
	}
}
