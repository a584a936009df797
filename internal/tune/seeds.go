package tune

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/planner"
	"polyloop/internal/schedule"
)

// seeds returns plans that no small edit of the automatic one leads to. They are the planner's
// own, for machines unlike this one or after a first step that it would not have taken, and so
// differ in fusion, order and vector width. Each is made only when its turn comes.
func seeds(region *model.Region, opts planner.Options) []func() plan.Plan {
	analysis := deps.New(region)
	var all []func() plan.Plan
	replan := func(ambition planner.Ambition, change func(*planner.Options)) {
		all = append(all, func() plan.Plan {
			opts := opts
			change(&opts)
			editor, err := planner.Choose(region, analysis, ambition, opts)
			if err != nil {
				return nil
			}
			return editor.Applied
		})
	}
	for _, change := range []func(*planner.Options){
		func(*planner.Options) {}, // where the automatic plan was not worth using
		func(o *planner.Options) { o.Target.L1, o.Target.L2 = o.Target.L1*2, o.Target.L2*4 },
		func(o *planner.Options) { o.Target.L1, o.Target.L2 = o.Target.L1/2, o.Target.L2/4 },
		func(o *planner.Options) {
			o.Target.VectorBytes = max(o.Target.VectorBytes/2, min(o.Target.VectorBytes, 16))
		},
		func(o *planner.Options) { o.Target.Registers = max(o.Target.Registers/2, 8) },
		func(o *planner.Options) { o.Serial = true },
	} {
		replan(planner.Everything, change)
	}
	replan(planner.NoExpansion, func(*planner.Options) {})
	replan(planner.InnerLoopsOnly, func(*planner.Options) {})
	for _, opening := range openings(region) {
		all = append(all, func() plan.Plan { return append(opening, plan.Auto{}) })
	}
	// A recurrence that the planner can do nothing for may still gain from unrolling.
	for _, m := range neighbours(nil, schedule.New(region)) {
		all = append(all, func() plan.Plan { return m.steps })
	}
	return all
}

// openings returns first steps: each way to fuse or distribute the outer loops, and to swap
// two loops of a deepest statement.
func openings(region *model.Region) []plan.Plan {
	var all []plan.Plan
	tree := schedule.New(region)
	outer := func(n schedule.Nest) plan.Loops {
		return plan.Loops{Statement: n.Leaves[0].Name, Names: []string{n.Loop().Name}}
	}
	nests := slices.DeleteFunc(tree.Root().Children(), func(n schedule.Nest) bool { return n.Loop() == nil })
	for i, nest := range nests {
		if len(nest.Leaves) > 1 {
			all = append(all, plan.Plan{plan.Distribute{Loop: outer(nest)}})
		}
		if i > 0 {
			all = append(all, plan.Plan{plan.Fuse{First: outer(nests[i-1]), Second: outer(nest)}})
		}
	}
	for _, leaf := range deepestLeaves(tree) {
		for counters := leaf.Counters(); len(counters) > 1; counters = counters[1:] {
			all = append(all, plan.Plan{plan.Interchange{Loops: plan.Loops{Statement: leaf.Name, Names: counters[:2]}}})
		}
	}
	return all
}
