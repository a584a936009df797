// Package pipeline runs the stages in order:
//
//	source -> loop tree -> model -> plan -> checked schedule -> loop tree -> source
package pipeline

import (
	"errors"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/extract"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/target"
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
	if s.failure == nil {
		return result, nil
	}
	if _, general := plans.For(plan.RegionName{}); general && len(plans.Regions()) == 0 && opts.Func == "" && hasSeveralFunctions(file) {
		const hint, separator = "the plan is for all functions, unless --func NAME or region(NAME) picks one", "\n  hint: "
		s.failure.Hint = strings.TrimPrefix(s.failure.Hint+separator+hint, separator)
	}
	return nil, s.failure
}

// hasSeveralFunctions reports whether the regions or nests of a file are in more than one.
func hasSeveralFunctions(file *loops.File) bool {
	return slices.ContainsFunc(file.Regions, func(r *loops.Region) bool { return r.Func != file.Regions[0].Func }) ||
		slices.ContainsFunc(file.Nests, func(n *loops.Nest) bool { return n.Func != file.Nests[0].Func })
}

func modelOf(source *loops.Region) (*model.Region, error) {
	region, err := extract.Region(source)
	if err == nil && !slices.ContainsFunc(region.Statements, func(s *model.Statement) bool { return len(s.Loops) > 0 }) {
		return nil, diag.At(source.Pos, "the region has no loop that does anything")
	}
	return region, err
}

func diagnose(err error, region *loops.Region) *diag.Diagnostic {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return d
	}
	return diag.At(region.Pos, "the analysis gave up: %v", err)
}
