// Package pipeline runs the stages in order:
//
//	source -> loop tree -> model -> plan -> checked schedule -> loop tree -> source
package pipeline

import (
	"errors"
	"slices"

	backend "polyloop/internal/backend/c"
	"polyloop/internal/codegen"
	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/extract"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/guard"
	"polyloop/internal/legal"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/planner"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// Options are the settings that all commands share.
type Options struct {
	Includes, Defines []string
	Func              string // if not empty, only regions in this function are optimised
	Target            target.Target
	Serial, Force     bool
	Reassociate       bool   // floating-point reductions may be regrouped
	Plan              string // the text of the user's plan, if any
	PlanFile          string // the file that Plan came from, if any
}

// A Result is an optimised file.
type Result struct {
	Output  []byte
	Regions []Outcome // of the marked regions
	Nests   []Outcome // of the nests that were tried, if no region is marked
}

// An Outcome says what became of one region.
type Outcome struct {
	Pos     diag.Pos
	Name    plan.RegionName
	Func    string
	Plan    string           // as a plan file would state it
	Refusal *diag.Diagnostic // why the region was not optimised as a whole; nil if it was
	Nests   []Outcome        // of the nests that were tried in its place, if it is marked
	// Divided is set if the refusal only says that the nests are taken one by one, as asked.
	Divided bool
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

// Optimise rewrites the marked regions of a file or, if there are none, the nests that it finds.
// What cannot be optimised is left alone; an unreadable file, or a plan of the user's that
// fails, is an error.
func Optimise(name string, text []byte, opts Options) (*Result, error) {
	plans, err := plan.Parse(opts.PlanFile, opts.Plan)
	if err != nil {
		return nil, err
	}
	file, err := frontend.Parse(name, text, frontend.Options{Includes: opts.Includes, Defines: opts.Defines, UnsignedChar: opts.Target.ISA == target.NEON})
	if err != nil {
		return nil, err
	}
	s, err := newSearch(file, plans, opts)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	for _, source := range file.Regions {
		if s.wants(source.Func) {
			result.Regions = append(result.Regions, s.marked(source))
		}
	}
	result.Nests = s.nests(slices.DeleteFunc(file.Nests, func(n *loops.Nest) bool { return !s.wants(n.Func) }))
	if s.failure != nil {
		return nil, s.failure
	}
	result.Output = backend.Emit(file, s.kernels, opts.Target)
	return result, nil
}

func optimiseRegion(source *loops.Region, steps plan.Plan, planned bool, opts Options) (*loops.Kernel, error) {
	region, err := modelOf(source)
	if err != nil {
		return nil, err
	}
	return optimiseModel(region, steps, planned, opts)
}

func modelOf(source *loops.Region) (*model.Region, error) {
	region, err := extract.Region(source)
	if err == nil && !slices.ContainsFunc(region.Statements, func(s *model.Statement) bool { return len(s.Loops) > 0 }) {
		return nil, diag.At(source.Pos, "the region has no loop that does anything")
	}
	return region, err
}

func optimiseModel(region *model.Region, steps plan.Plan, planned bool, opts Options) (kernel *loops.Kernel, err error) {
	for _, s := range region.Statements {
		s.Reassociates = opts.Reassociate
	}
	err = presburger.Try(func() (err error) {
		if planned {
			kernel, err = follow(region, deps.New(region), steps, opts)
		} else {
			kernel, err = automatic(region, deps.New(region), opts)
		}
		return err
	})
	return kernel, err
}

// follow applies a plan exactly as it is written.
func follow(region *model.Region, analysis *deps.Analysis, steps plan.Plan, opts Options) (*loops.Kernel, error) {
	editor := &plan.Editor{Tree: schedule.New(region), Analysis: analysis}
	if err := editor.Apply(steps...); err != nil {
		return nil, err
	}
	opts.Force = true
	return generate(editor, opts)
}

// automatic tries ever simpler plans until one goes through.
func automatic(region *model.Region, analysis *deps.Analysis, opts Options) (kernel *loops.Kernel, err error) {
	for _, ambition := range []planner.Ambition{planner.Everything, planner.NoExpansion, planner.InnerLoopsOnly} {
		var editor *plan.Editor
		if editor, err = planner.Choose(region, analysis, ambition, planner.Options{Target: opts.Target, Serial: opts.Serial}); err != nil {
			continue
		}
		gain := planner.GainOf(editor.Applied)
		if !opts.Force && gain == planner.NoGain {
			return nil, diag.At(region.Source.Pos, "no gain is expected: dependences allow no better order, vectors or threads").
				WithHint("--force rewrites it all the same")
		}
		if kernel, err = generate(editor, opts); err == nil {
			kernel.NeedsThreads = !opts.Force && gain == planner.ThreadsOnly
			break
		}
	}
	return kernel, err
}

// generate checks a transformed tree and makes its kernel. All plans pass through here.
func generate(editor *plan.Editor, opts Options) (*loops.Kernel, error) {
	if err := legal.Check(editor.Tree, editor.Analysis); err != nil {
		return nil, err
	}
	region := editor.Tree.Region
	kernel := &loops.Kernel{Region: region.Source, Plan: editor.Applied.String(), Entry: guard.Checks(region)}
	return kernel, presburger.Try(func() error {
		return codegen.Generate(kernel, editor.Tree, editor.Analysis, codegen.Options{Target: opts.Target, Serial: opts.Serial, Force: opts.Force})
	})
}

func diagnose(err error, region *loops.Region) *diag.Diagnostic {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return d
	}
	return diag.At(region.Pos, "the analysis gave up: %v", err)
}
