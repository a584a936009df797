package harness

import (
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/pipeline"
	"polyloop/internal/plan"
)

// A Subject is a piece of code that can be run: a region, or a whole function.
type Subject struct {
	Name string
	Pos  diag.Pos
	// Outcome is what the pipeline makes of a region under Options. It has a Model.
	Outcome pipeline.Outcome
	Options pipeline.Options

	session *Session
	shape   *shape
	build   builder
}

// Regions returns the regions that have a fast path, and the marked ones that have at least a
// model. If there are none, it returns those that --force would find.
func (s *Session) Regions() ([]*Subject, error) {
	opts := s.Pipeline
	outcomes, refusal, err := s.outcomes(opts)
	if err == nil && len(outcomes) == 0 && !opts.Force {
		opts.Force = true
		outcomes, refusal, err = s.outcomes(opts)
	}
	if err != nil {
		return nil, err
	}
	if len(outcomes) == 0 {
		return nil, refusal
	}
	var subjects []*Subject
	for _, outcome := range outcomes {
		ports, build, err := s.language.region(outcome.Model.Source)
		if err != nil {
			return nil, err
		}
		subject := &Subject{Name: s.language.nameOf(outcome.Model.Source), Pos: outcome.Pos, Outcome: outcome, Options: opts, session: s, build: build}
		if subject.shape, err = newShape(ports, []*model.Region{outcome.Model}, false); err != nil {
			return nil, err
		}
		subjects = append(subjects, subject)
	}
	return subjects, s.checkSizes(subjects...)
}

// outcomes returns those that can be run, and why there are none if that is so.
func (s *Session) outcomes(opts pipeline.Options) (found []pipeline.Outcome, refusal *diag.Diagnostic, err error) {
	result, err := s.optimise(opts)
	if err != nil {
		return nil, nil, err
	}
	for _, region := range result.Regions {
		optimised := pipeline.Optimised(region)
		if len(optimised) == 0 && region.Model != nil {
			optimised = append(optimised, region)
		}
		found = append(found, optimised...)
	}
	refusal = diag.At(diag.Pos{File: s.File.Name}, "there is no loop to run")
	if opts.Func != "" && !s.language.defines(opts.Func) {
		refusal = pipeline.NoFunction(s.File, opts.Func)
	} else if opts.Func != "" {
		refusal.Cause += " in " + opts.Func
	}
	if all := slices.Concat(result.Regions, result.Nests); len(all) > 0 && all[0].Refusal != nil {
		refusal = new(*all[0].Refusal)
		refusal.Cause = "no loop has a model, so the extents of the arrays are unknown: " + refusal.Cause
	}
	found = append(found, pipeline.Optimised(result.Nests...)...)
	s.PassedOver = passedOver(result.Nests, found)
	return found, refusal, nil
}

// passedOver returns the functions that have a nest with a model, but none of the chosen ones.
func passedOver(nests, chosen []pipeline.Outcome) (functions []string) {
	for _, nest := range nests {
		if nest.Model != nil && !slices.ContainsFunc(chosen, func(o pipeline.Outcome) bool { return o.Func == nest.Func }) {
			functions = append(functions, nest.Func)
		}
	}
	return slices.Compact(functions)
}

// Function returns a subject that calls a whole function. The extents of its arrays come from the
// loops of the first of the named functions that has a model.
func (s *Session) Function(names ...string) (*Subject, error) {
	var firstRefusal error
	for _, name := range names {
		opts := s.Pipeline
		opts.Func, opts.Force, opts.Plan = name, true, ""
		outcomes, refusal, err := s.outcomes(opts)
		switch {
		case err != nil:
			return nil, err
		case len(outcomes) > 0:
			return s.function(name, outcomes)
		case firstRefusal == nil:
			firstRefusal = refusal
		}
	}
	return nil, firstRefusal
}

// SharedFunctions returns the functions, but for main, that have a loop with a model and that another file defines too.
func (s *Session) SharedFunctions(other *Session) ([]string, error) {
	opts := s.Pipeline
	opts.Force = true
	outcomes, refusal, err := s.outcomes(opts)
	if err != nil {
		return nil, err
	}
	if len(outcomes) == 0 {
		return nil, refusal
	}
	var names []string
	for _, outcome := range outcomes {
		names = append(names, outcome.Func)
	}
	shared := slices.DeleteFunc(slices.Compact(slices.Clone(names)), func(name string) bool { return name == "main" || !other.language.defines(name) })
	if len(shared) == 0 {
		return nil, diag.At(diag.Pos{File: other.File.Name}, "the file defines no function to compare with %s", strings.Join(slices.Compact(names), " or ")).
			WithHint("put the loops in a function other than main, with one name and signature in both files")
	}
	return shared, nil
}

func (s *Session) function(name string, outcomes []pipeline.Outcome) (*Subject, error) {
	var models []*model.Region
	var regions []*loops.Region
	instance := s.language.nameOf(outcomes[0].Model.Source) // of a generic function, one is called
	for _, outcome := range outcomes {
		if s.language.nameOf(outcome.Model.Source) == instance {
			models, regions = append(models, outcome.Model), append(regions, outcome.Model.Source)
		}
	}
	ports, build, err := s.language.function(name, regions)
	if err != nil {
		return nil, err
	}
	subject := &Subject{Name: name, Pos: outcomes[0].Pos, Options: s.Pipeline, session: s, build: build}
	if subject.shape, err = newShape(ports, models, true); err != nil {
		return nil, err
	}
	return subject, s.checkSizes(subject)
}

// fastPath optimises a region, and no other, under the given options.
func (s *Subject) fastPath(opts pipeline.Options) (*pipeline.FastPath, error) {
	name := s.Outcome.Name
	plans, err := plan.Parse(opts.PlanFile, opts.Plan)
	if err != nil {
		return nil, err
	}
	if steps, planned := plans.For(name); planned && len(plans.Regions()) == 0 && !s.isAlone() {
		opts.Plan, opts.PlanFile = plan.Format(plan.Section{Region: name, Settings: plans.Settings(name), Steps: steps}), ""
	}
	opts.Func = name.Func
	result, err := s.session.optimise(opts)
	if err != nil {
		return nil, err
	}
	outcomes := slices.Concat(result.Optimised(), result.Regions, result.Nests)
	i := slices.IndexFunc(outcomes, func(o pipeline.Outcome) bool { return o.Name == name })
	switch {
	case i < 0:
		return nil, diag.At(s.Pos, "with these options the loops form other regions").WithHint("mark the region with #pragma scop")
	case outcomes[i].Refusal != nil:
		return nil, outcomes[i].Refusal
	}
	return outcomes[i].FastPath, nil
}

// Replay returns the options that give the subject's fast path again, but at every size.
func (s *Subject) Replay() pipeline.Options {
	opts := s.Options
	if opts.Force = true; s.Outcome.FastPath != nil {
		settings := s.Outcome.Settings
		settings.Threshold = false
		opts.Plan, opts.PlanFile = plan.Format(plan.Section{Region: s.Outcome.Name, Settings: settings, Steps: s.Outcome.Plan}), ""
	}
	return opts
}

// isAlone reports whether the subject is the only marked region of its function.
func (s *Subject) isAlone() bool {
	regions := s.session.File.Regions
	return len(regions) > 0 && !slices.ContainsFunc(regions, func(r *loops.Region) bool { return r.Func == s.Outcome.Func && r != s.Outcome.Model.Source })
}
