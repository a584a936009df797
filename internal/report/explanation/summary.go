package explanation

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
	"polyloop/presburger"
)

// judge gives the verdict, with the guards or the refusal.
func (r *Region) judge(outcome pipeline.Outcome) {
	if outcome.Refusal == nil {
		r.Verdict, r.Guards = Optimised, guards(outcome.Kernel)
		return
	}
	r.Verdict, r.Refusal = LeftAlone, &Refusal{Pos(outcome.Refusal.Pos), outcome.Refusal.Cause}
	if r.Refusal.Pos.Line == 0 {
		r.Refusal.Pos = r.Pos
	}
	if len(pipeline.Optimised(outcome)) > 0 {
		r.Verdict = InParts
	}
	if outcome.Refusal.Hint != "" {
		r.Advice = append(r.Advice, outcome.Refusal.Hint)
	}
}

func guards(kernel *loops.Kernel) []string {
	var all []string
	switch pinned := len(kernel.Region.Pins) > 0; {
	case pinned && pipeline.IsGo(kernel.Region.Pos.File):
		all = append(all, "The pointers and elements that lead to the data are there.")
	case pinned:
		all = append(all, "Types and macros are as they were when polyloop read them.")
	}
	if grids := kernel.Region.Grids; len(grids) > 0 {
		all = append(all, "The rows of "+some(grids)+" do not vary in length.")
	}
	if kernel.NeedsThreads {
		all = append(all, "More than one thread is to be had.")
	}
	for _, check := range kernel.Entry {
		if check.Purpose != "" && (check.Holds != nil || len(check.Apart) > 0) {
			all = including(all, check.Purpose)
		}
	}
	if len(kernel.Scratch) > 0 {
		all = append(all, "There is memory for the buffers.")
	}
	return all
}

// noteIfTooSmall says so if constant bounds keep the loops far below the size at which the fast path starts.
func (x *explainer) noteIfTooSmall() {
	const few = 1000
	var instances float64
	for _, s := range x.model.Statements {
		box := 1.0
		for _, counter := range s.Counters() {
			r := rangeOf(s.Domain, presburger.Var(counter))
			if r.Min == nil || r.Max == nil {
				return
			}
			box *= float64(*r.Max) - float64(*r.Min) + 1
		}
		instances += box
	}
	if instances <= few && slices.ContainsFunc(x.fast.Kernel.Entry, func(c loops.Check) bool { return c.Threshold }) {
		x.note("The loops are too short ever to pass the check of size; --force drops it.")
	}
}
