// Package pipeline runs the stages in order:
//
//	source -> loop tree -> model -> plan -> checked schedule -> loop tree -> source
package pipeline

import (
	"errors"
	"slices"

	"polyloop/internal/codegen"
	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/extract"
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

// transform optimises the marked regions of a file or, if there are none, the nests that it finds.
// What cannot be optimised is left alone; a plan of the user's that fails is an error.
func transform(file *loops.File, opts Options) (*Result, error) {
	plans, err := plan.Parse(opts.PlanFile, opts.Plan)
	if err != nil {
		return nil, err
	}
	s, err := newSearch(file, plans, opts)
	if err != nil {
		return nil, err
	}
	result := &Result{File: file}
	for _, source := range file.Regions {
		if s.wants(source.Func) {
			result.Regions = append(result.Regions, s.marked(source))
		}
	}
	result.Nests = s.nests(slices.DeleteFunc(slices.Clone(file.Nests), func(n *loops.Nest) bool { return !s.wants(n.Func) }))
	if s.failure != nil {
		return nil, s.failure
	}
	return result, nil
}

func modelOf(source *loops.Region) (*model.Region, error) {
	region, err := extract.Region(source)
	if err == nil && !slices.ContainsFunc(region.Statements, func(s *model.Statement) bool { return len(s.Loops) > 0 }) {
		return nil, diag.At(source.Pos, "the region has no loop that does anything")
	}
	return region, err
}

func optimiseModel(region *model.Region, steps plan.Plan, planned bool, opts Options) (fast *FastPath, err error) {
	for _, s := range region.Statements {
		s.Reassociates = opts.Reassociate
	}
	err = presburger.Try(func() (err error) {
		if planned {
			fast, err = follow(region, deps.New(region), steps, opts)
		} else {
			fast, err = automatic(region, deps.New(region), opts)
		}
		return err
	})
	return fast, err
}

// follow applies a plan exactly as it is written.
func follow(region *model.Region, analysis *deps.Analysis, steps plan.Plan, opts Options) (*FastPath, error) {
	editor := &plan.Editor{Tree: schedule.New(region), Analysis: analysis}
	if err := editor.Apply(steps...); err != nil {
		return nil, err
	}
	opts.Force = true
	return generate(editor, opts)
}

// automatic tries ever simpler plans until one goes through.
func automatic(region *model.Region, analysis *deps.Analysis, opts Options) (fast *FastPath, err error) {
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
		if fast, err = generate(editor, opts); err == nil {
			fast.Kernel.NeedsThreads = !opts.Force && gain == planner.ThreadsOnly
			break
		}
	}
	return fast, err
}

// generate checks a transformed tree and makes its kernel. All plans pass through here.
func generate(editor *plan.Editor, opts Options) (*FastPath, error) {
	if err := legal.Check(editor.Tree, editor.Analysis); err != nil {
		return nil, err
	}
	region := editor.Tree.Region
	kernel := &loops.Kernel{Region: region.Source, Plan: editor.Applied.String()}
	return &FastPath{editor.Applied, editor.Tree, editor.Analysis, kernel}, presburger.Try(func() error {
		return codegen.Generate(kernel, editor.Tree, editor.Analysis, codegen.Options{Target: opts.Target, Serial: opts.Serial, Force: opts.Force})
	})
}

func diagnose(err error, region *loops.Region) *diag.Diagnostic {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return d
	}
	return diag.At(region.Pos, "the analysis gave up: %v", err)
}
