package pipeline

import (
	"polyloop/internal/codegen"
	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/legal"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/planner"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A problem is a region with the options that hold for it.
type problem struct {
	Options
	region   *model.Region
	analysis *deps.Analysis
}

func newProblem(region *model.Region, opts Options) *problem {
	for _, s := range region.Statements {
		s.Reassociates = opts.Reassociate
	}
	return &problem{opts, region, deps.New(region)}
}

// optimiseModel takes one region through the stages from model to kernel.
func optimiseModel(region *model.Region, r request, opts Options) (fast *FastPath, err error) {
	opts.Serial, opts.Reassociate = opts.Serial || r.Serial, opts.Reassociate || r.Reassociate
	opts.Force = opts.Force || r.planned && !r.Threshold
	p := newProblem(region, opts)
	err = presburger.Try(func() (err error) {
		if steps, auto := r.steps.CutAuto(); r.planned && (len(steps) > 0 || !auto) {
			fast, err = p.follow(steps, auto)
		} else {
			fast, err = p.automatic(r.planned)
		}
		return err
	})
	return fast, err
}

// edit applies steps to the order of the source.
func (p *problem) edit(steps plan.Plan) (*plan.Editor, error) {
	editor := &plan.Editor{Tree: schedule.New(p.region), Analysis: p.analysis, VectorBytes: p.Target.VectorBytes}
	return editor, editor.Apply(steps...)
}

// follow applies a plan exactly as it is written. With auto set, the planner adds what it can.
func (p *problem) follow(steps plan.Plan, auto bool) (*FastPath, error) {
	editor, err := p.check(steps)
	if err != nil {
		return nil, err
	}
	if !auto {
		return p.generate(editor)
	}
	for _, ambition := range ambitions() {
		finished, err := p.edit(steps)
		if err != nil || planner.Resume(finished, ambition, p.forPlanner()) != nil {
			continue
		}
		if fast, err := p.checkAndGenerate(finished); err == nil {
			return fast, nil
		}
	}
	return p.generate(editor)
}

// automatic tries ever simpler plans until one goes through. Unless it is asked for, it must gain something.
func (p *problem) automatic(asked bool) (*FastPath, error) {
	var failure error
	for _, ambition := range ambitions() {
		editor, err := planner.Choose(p.region, p.analysis, ambition, p.forPlanner())
		if err != nil {
			failure = err
			continue
		}
		if !asked && !p.Force && planner.GainOf(editor.Applied) == planner.NoGain {
			return nil, p.withoutGain(failure)
		}
		var fast *FastPath
		if fast, failure = p.checkAndGenerate(editor); failure == nil {
			return fast, nil
		}
	}
	return nil, failure
}

// A noGain refuses a region because the best plan for it is no better than the source.
type noGain struct{ error }

func (e noGain) Unwrap() error { return e.error }

// withoutGain says why a plan that gains nothing is all there is. A more ambitious one may have failed.
func (p *problem) withoutGain(failure error) error {
	cause := "no better order, and no use for vectors or threads, was found"
	if failure != nil {
		cause = "only a simple plan went through (" + diagnose(failure, p.region.Source).Cause + ")"
	} else if p.Serial {
		cause = "no better order or use for vectors was found, and threads are off"
	}
	return noGain{diag.At(p.region.Source.Pos, "no gain is expected: %s", cause).WithHint("--force rewrites it all the same")}
}

func ambitions() []planner.Ambition {
	return []planner.Ambition{planner.Everything, planner.NoExpansion, planner.InnerLoopsOnly}
}

func (p *problem) forPlanner() planner.Options {
	return planner.Options{Target: p.Target, Serial: p.Serial}
}

func (p *problem) checkAndGenerate(editor *plan.Editor) (*FastPath, error) {
	if err := legal.Check(editor.Tree, p.analysis); err != nil {
		return nil, err
	}
	return p.generate(editor)
}

// generate makes the kernel of a tree that has passed the legality check.
func (p *problem) generate(editor *plan.Editor) (*FastPath, error) {
	kernel := &loops.Kernel{Region: p.region.Source, Plan: editor.Applied.String(),
		NeedsThreads: !p.Force && planner.GainOf(editor.Applied) == planner.ThreadsOnly}
	settings := plan.Settings{Serial: p.Serial, Reassociate: p.Reassociate, Threshold: !p.Force}
	return &FastPath{editor.Applied, editor.Tree, p.analysis, kernel, settings}, presburger.Try(func() error {
		return codegen.Generate(kernel, editor.Tree, p.analysis, codegen.Options{Target: p.Target, Serial: p.Serial, Force: p.Force})
	})
}
