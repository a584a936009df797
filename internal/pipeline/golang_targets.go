package pipeline

import (
	"slices"

	frontend "polyloop/internal/frontend/golang"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
)

// A goOutcome says what became of one region on each target.
type goOutcome []Outcome

// planFunction finds the regions of a function for the first target, and then plans them for the others.
func planFunction(file *loops.File, f *frontend.Function, targets []target.Target, plans *plan.Document, opts Options) ([]goOutcome, error) {
	opts.Func, opts.Target = f.Label, targets[0]
	opts.Serial, opts.Reassociate = opts.Serial || f.Serial, opts.Reassociate || f.Reassociate
	s, err := newSearch(file, plans, opts)
	if err != nil {
		return nil, err
	}
	steps, settings, err := plan.ParseDirective(f.Plan.Pos, f.Plan.Plan)
	if err != nil {
		return nil, err
	}
	nests := slices.DeleteFunc(slices.Clone(file.Nests), func(n *loops.Nest) bool { return n.Func != f.Label })
	all := withInner(nests)
	for _, n := range all {
		r := s.ofNest[n]
		if r.Settings = r.With(settings); !r.planned {
			r.steps, r.planned = steps, len(steps) > 0
		}
		s.ofNest[n] = r
	}
	leaders := s.nests(nests)
	if s.failure != nil {
		return nil, s.failure
	}
	var outcomes []goOutcome
	for _, leader := range leaders {
		first := all[slices.IndexFunc(all, func(n *loops.Nest) bool { return n.Pos == leader.Pos })]
		outcomes = append(outcomes, onEachTarget(leader, s.ofNest[first].overriddenBy(plans, leader.Name), targets, opts))
	}
	return outcomes, nil
}

func withInner(nests []*loops.Nest) (all []*loops.Nest) {
	for _, n := range nests {
		all = append(append(all, n), withInner(n.Inner)...)
	}
	return all
}

// onEachTarget plans a region for the targets after the first, whose outcome is known.
//
// The user gives one plan for them all. A narrower target takes the automatic one in its place
// if that plan was evidently made for the first: it is the automatic one there, as --print-plan
// gives it, or its block of vectors fits only the wider registers.
func onEachTarget(leader Outcome, asked request, targets []target.Target, opts Options) goOutcome {
	outcomes := slices.Repeat(goOutcome{leader}, len(targets))
	if leader.Refusal != nil {
		return outcomes
	}
	opts.Force = !leader.Settings.Threshold
	automatic := request{Settings: asked.Settings}
	if asked.planned && len(targets) > 1 {
		if own, err := optimiseModel(leader.Model, automatic, opts); err == nil && own.Plan.String() == leader.Plan.String() {
			asked = automatic
		}
	}
	for i := 1; i < len(targets); i++ {
		opts.Target = targets[i]
		fast, err := optimiseModel(leader.Model, asked, opts)
		forWider := func() bool {
			return spills(fast.Tree, opts.Target) && (opts.Target.ISA == target.Scalar || !spills(leader.Tree, targets[0]))
		}
		if asked.planned && (err != nil || forWider()) {
			fast, err = optimiseModel(leader.Model, automatic, opts)
		}
		outcomes[i].FastPath = nil
		outcomes[i].record(leader.Model.Source, fast, err)
	}
	return outcomes
}

// spills reports whether the copies of a vectorised statement outnumber the registers of a target.
func spills(tree *schedule.Tree, t target.Target) bool {
	return slices.ContainsFunc(tree.Leaves, func(leaf *schedule.Leaf) bool {
		copies, lanes := int64(1), 0
		for _, level := range leaf.Path {
			if level.Loop.IsPoint() {
				copies *= level.Loop.Size
			}
			if level.Loop.Mark == schedule.Vector {
				lanes = lower.Lanes([]*schedule.Leaf{leaf}, level.Loop.Size, t.VectorBytes)
			}
		}
		return lanes > 0 && copies > int64(lanes*t.Registers)
	})
}
