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
	Plan              string // the text of the user's plan, if any
	PlanFile          string // the file that Plan came from, if any
}

// A Result is an optimised file.
type Result struct {
	Output  []byte
	Regions []Outcome
}

// An Outcome says what became of one region.
type Outcome struct {
	Pos     diag.Pos
	Func    string
	Plan    string           // as a plan file would state it
	Refusal *diag.Diagnostic // why the region was left alone; nil if it was optimised
}

// Optimise rewrites the marked regions of a file. A region that cannot be optimised is left
// alone; an unreadable file, or a plan of the user's that fails, is an error.
func Optimise(name string, text []byte, opts Options) (*Result, error) {
	plans, err := plan.Parse(opts.PlanFile, opts.Plan)
	if err != nil {
		return nil, err
	}
	file, err := frontend.Parse(name, text, frontend.Options{Includes: opts.Includes, Defines: opts.Defines, UnsignedChar: opts.Target.ISA == target.NEON})
	if err != nil {
		return nil, err
	}
	names := regionNames(file)
	for _, wanted := range plans.Regions() {
		if !slices.Contains(names, wanted) {
			return nil, diag.At(diag.Pos{File: name}, "the plan is for %v, which this file does not have", wanted)
		}
	}

	result := &Result{}
	var kernels []*loops.Kernel
	for i, source := range file.Regions {
		if opts.Func != "" && source.Func != opts.Func {
			continue
		}
		steps, planned := plans.For(names[i])
		outcome := Outcome{Pos: source.Pos, Func: source.Func}
		kernel, err := optimiseRegion(source, steps, planned, opts)
		switch {
		case err == nil:
			kernels, outcome.Plan = append(kernels, kernel), kernel.Plan
		case planned:
			return nil, diagnose(err, source)
		default:
			outcome.Refusal = diagnose(err, source)
		}
		result.Regions = append(result.Regions, outcome)
	}
	result.Output = backend.Emit(file, kernels, opts.Target)
	return result, nil
}

func regionNames(file *loops.File) []plan.RegionName {
	var names []plan.RegionName
	seen := map[string]int{}
	for _, region := range file.Regions {
		seen[region.Func]++
		names = append(names, plan.RegionName{Func: region.Func, Ordinal: seen[region.Func]})
	}
	return names
}

func optimiseRegion(source *loops.Region, steps plan.Plan, planned bool, opts Options) (kernel *loops.Kernel, err error) {
	if source.Refusal != nil {
		return nil, source.Refusal
	}
	err = presburger.Try(func() error {
		region, err := extract.Region(source)
		switch {
		case err != nil:
			return err
		case !slices.ContainsFunc(region.Statements, func(s *model.Statement) bool { return len(s.Loops) > 0 }):
			return diag.At(source.Pos, "the region has no loop that does anything")
		case planned:
			kernel, err = follow(region, deps.New(region), steps, opts)
		default:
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
		if !opts.Force && !planner.Gains(editor.Applied) {
			return nil, diag.At(region.Source.Pos, "no gain is expected: dependences allow no better order, vectors or threads").
				WithHint("--force rewrites it all the same")
		}
		if kernel, err = generate(editor, opts); err == nil {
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
		return codegen.Generate(kernel, editor.Tree, editor.Analysis, codegen.Options{Target: opts.Target, Force: opts.Force})
	})
}

func diagnose(err error, region *loops.Region) *diag.Diagnostic {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return d
	}
	return diag.At(region.Pos, "the analysis gave up: %v", err)
}
