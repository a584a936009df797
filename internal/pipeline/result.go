package pipeline

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// A Result is an optimised file.
type Result struct {
	File    *loops.File
	Output  []byte
	Regions []Outcome // of the marked regions
	Nests   []Outcome // of the nests that were tried, if no region is marked
}

// An Outcome says what became of one region. It has either a FastPath or a Refusal.
type Outcome struct {
	Pos   diag.Pos
	Name  plan.RegionName
	Func  string
	Model *model.Region // nil if the region has none

	*FastPath
	Refusal *diag.Diagnostic // why the region was not optimised as a whole
	Nests   []Outcome        // of the nests that were tried in its place, if it is marked
	// Divided is set if the refusal only says that the nests are taken one by one, as asked.
	Divided bool
	// NoGain is set if the refusal says that no plan was better than the source.
	NoGain bool
}

// A FastPath is the optimised form of a region, and how it came about.
type FastPath struct {
	Plan     plan.Plan
	Tree     *schedule.Tree // after the plan
	Analysis *deps.Analysis
	Kernel   *loops.Kernel
	Settings plan.Settings // that Plan needs to give the same kernel again
}

// Optimised returns the outcomes that have a fast path.
func (r *Result) Optimised() []Outcome { return Optimised(slices.Concat(r.Regions, r.Nests)...) }

// PlanFile returns the text of a plan file that gives the same output again, on the same target.
func (r *Result) PlanFile() string {
	var sections []plan.Section
	for _, o := range r.Optimised() {
		sections = append(sections, plan.Section{Region: o.Name, Comment: o.Pos.String(), Settings: o.Settings, Steps: o.Plan})
	}
	return plan.Format(sections...)
}

// Optimised returns those of the outcomes, and of their nests, that have a fast path.
func Optimised(outcomes ...Outcome) []Outcome {
	var optimised []Outcome
	for _, outcome := range outcomes {
		if outcome.Refusal == nil {
			optimised = append(optimised, outcome)
		}
		optimised = append(optimised, Optimised(outcome.Nests...)...)
	}
	return optimised
}
