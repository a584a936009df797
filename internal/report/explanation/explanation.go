// Package explanation turns the result of optimising a file into an account of it, in the
// user's own names: what was done and why, the model, and the instances at small sizes.
// The account is plain data, which package report shows as text, JSON or a page.
package explanation

import (
	"fmt"
	"maps"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/internal/pipeline"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Options say what to explain beyond the summary, the model and the plan.
type Options struct {
	Target  string
	Sizes   map[string]int64 // those that are missing are chosen
	Trace   bool
	Picture bool
	Brief   bool // only the summary is wanted, which seldom needs the Model

	optimised int // the number of regions that have a plan to draw
}

// Of explains a result. It fails if a size is given that no region has.
func Of(result *pipeline.Result, opts Options) (*File, error) {
	outcomes := slices.Concat(result.Regions, result.Nests)
	known := settable(outcomes)
	for _, name := range slices.Sorted(maps.Keys(opts.Sizes)) {
		switch value := opts.Sizes[name]; {
		case len(known) == 0:
			return nil, fmt.Errorf("there is no size %s: no modelled region has a size to set", name)
		case !slices.ContainsFunc(known, func(p *model.Param) bool { return slices.Contains(namesOf(p), name) }):
			return nil, fmt.Errorf("there is no size %s; the sizes are %s", name, enumerate(including(nil, mapped(known, spelling)...)))
		case value < -model.MaxParameter || value > model.MaxParameter:
			return nil, fmt.Errorf("%s is out of range: sizes go up to %d", name, int64(model.MaxParameter))
		}
	}
	opts.optimised = len(result.Optimised())
	return &File{Version, result.File.Name, opts.Target, regions(newListing(result.File), outcomes, opts)}, nil
}

func regions(file *listing, outcomes []pipeline.Outcome, opts Options) []*Region {
	return mapped(outcomes, func(outcome pipeline.Outcome) *Region {
		r := &Region{Name: outcome.Name.String(), Function: outcome.Func, Pos: Pos(outcome.Pos),
			Source: file.excerpt(outcome), Nests: regions(file, outcome.Nests, opts)}
		r.judge(outcome)
		if outcome.Refusal == nil {
			r.Output = fastPath(file.File, outcome.Kernel)
		}
		if outcome.Model != nil {
			newExplainer(r, outcome).explain(opts, outcome.NoGain)
		}
		return r
	})
}

// An explainer fills in a region that has a model.
type explainer struct {
	*Region
	model    *model.Region
	source   *schedule.Tree
	analysis *deps.Analysis
	fast     *pipeline.FastPath // nil if the region was left alone
	declared map[string]presburger.Expr
}

func newExplainer(r *Region, outcome pipeline.Outcome) *explainer {
	x := &explainer{r, outcome.Model, schedule.New(outcome.Model), deps.New(outcome.Model), outcome.FastPath, declaredExtents(outcome.Model)}
	if x.fast != nil {
		x.analysis = x.fast.Analysis
	}
	return x
}

// explain fills in what the options ask for. With noGain set, the loops are to blame for the refusal.
func (x *explainer) explain(opts Options, noGain bool) {
	x.Before = scheduleOf(x.source)
	if !opts.Brief || noGain {
		x.attempt("model", x.describeModel)
	}
	if x.fast != nil {
		x.After = scheduleOf(x.fast.Tree)
		x.attempt("steps", x.describePlan)
	} else if noGain && x.Model != nil {
		x.attempt("obstacles", x.findObstacles)
	}
	if opts.Trace {
		x.attempt("instances", func() error { return x.trace(givenSizes(x.model, opts.Sizes)) })
	}
	if opts.Picture {
		x.attempt("picture", func() error { return x.draw(givenSizes(x.model, opts.Sizes), opts.optimised) })
	}
}

// attempt lets the explanation go on without a part that is too much to compute.
func (x *explainer) attempt(part string, fill func() error) {
	if err := presburger.Try(fill); err != nil {
		x.note("The %s cannot be shown: %v.", part, err)
	}
}

func (r *Region) note(format string, args ...any) {
	r.Notes = including(r.Notes, fmt.Sprintf(format, args...))
}

func (x *explainer) describeModel() error {
	m := &Model{Parameters: x.parameters(), Arrays: mapped(x.model.Arrays, x.array), Statements: mapped(x.model.Statements, x.statement)}
	if assumed := x.model.AssumedInRange().Substitute(x.declared).Simplify(); len(assumed.Params()) > 0 {
		m.Assumes = assumed.Condition()
	}
	m.Dependences, m.Loops = x.dependences(), x.loops(m.Statements)
	x.Model = m
	return nil
}

func (p Pos) String() string { return diag.Pos(p).String() }

// All returns the regions, each followed by the nests that were tried in its place.
func (f *File) All() []*Region { return withNests(f.Regions) }

func withNests(regions []*Region) []*Region {
	var all []*Region
	for _, r := range regions {
		all = append(append(all, r), withNests(r.Nests)...)
	}
	return all
}

// mapped applies f to each item. The result is never nil, so that it is a list in JSON.
func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// including appends those of the items that the list lacks.
func including[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
