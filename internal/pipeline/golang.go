package pipeline

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	backend "polyloop/internal/backend/golang"
	"polyloop/internal/diag"
	frontend "polyloop/internal/frontend/golang"
	"polyloop/internal/plan"
	"polyloop/internal/target"
)

// A GoResult is an optimised Go file. Its Output is the first of the Files, and its Nests
// are those of the target that is most like the one asked for.
type GoResult struct {
	*Result
	Source *frontend.File
	Files  []backend.File // none if no function has a directive
	// Dropped says why a region has no kernel for some target, and runs a slower one there.
	Dropped []*diag.Diagnostic
}

// IsGo reports whether a file's name is that of Go source.
func IsGo(name string) bool { return strings.HasSuffix(name, ".go") }

// OptimiseGo generates the twins of a Go file, in memory. It reads the rest of the package from disk.
func OptimiseGo(name string, text []byte, opts Options) (*GoResult, error) {
	source, err := frontend.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return OptimiseParsedGo(source, opts)
}

// OptimiseParsedGo is OptimiseGo for a file that has been parsed, perhaps for other options before.
// The files do not depend on opts.Target, since they serve all. Functions that opts.Func
// leaves out get plain copies as their twins.
func OptimiseParsedGo(source *frontend.File, opts Options) (*GoResult, error) {
	return optimiseGo(source, goTargets(source), opts)
}

func optimiseGo(source *frontend.File, targets []target.Target, opts Options) (*GoResult, error) {
	result := &GoResult{Result: &Result{File: source.File}, Source: source}
	if len(source.Functions) == 0 {
		return result, nil
	}
	shown := len(targets) - 1
	if i := slices.IndexFunc(targets, func(t target.Target) bool { return t.ISA == opts.Target.ISA }); i >= 0 {
		shown = i
	}
	twins := backend.NewTwins(source)
	for _, attempts := range planFunctions(source, targets, opts) {
		if err := cmp.Or(attempts[0].err, attempts[shown].err); err != nil {
			return nil, err
		}
		result.Nests = append(result.Nests, attempts[shown].nests...)
		for _, leader := range Optimised(attempts[0].nests...) {
			result.addRegion(twins, leader, attempts)
		}
	}
	var err error
	if result.Files, err = twins.Files(); err != nil {
		return nil, err
	}
	result.Output = result.Files[0].Text
	return result, nil
}

// goTargets returns the best target first. It decides where the regions are.
func goTargets(source *frontend.File) []target.Target {
	var targets []target.Target
	for _, name := range []string{"x86-64-v4", "x86-64-v3"} {
		if t, err := target.Lookup(name); err == nil && backend.HoldsAssembly(source) {
			t.ScalarCompiler = true
			targets = append(targets, t)
		}
	}
	return append(targets, target.Portable())
}

// A goAttempt is what became of one function on one target.
type goAttempt struct {
	target target.Target
	nests  []Outcome
	err    error
}

// planFunctions returns, for each function, an attempt for each target.
func planFunctions(source *frontend.File, targets []target.Target, opts Options) [][]goAttempt {
	var all [][]goAttempt
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range source.Functions {
		if !f.Answers(opts.Func) {
			continue
		}
		attempts := make([]goAttempt, len(targets))
		all = append(all, attempts)
		for i, t := range targets {
			group.Go(func() error {
				result, err := transform(source.File, optionsFor(f, t, opts))
				if attempts[i] = (goAttempt{target: t, err: err}); err == nil {
					attempts[i].nests = result.Nests
				}
				return nil
			})
		}
	}
	_ = group.Wait() // the errors are in the attempts
	return all
}

// optionsFor adds a function's directive to the options. A plan on the command line wins.
func optionsFor(f *frontend.Function, t target.Target, opts Options) Options {
	opts.Func, opts.Target = f.Label, t
	opts.Serial, opts.Reassociate = opts.Serial || f.Serial, opts.Reassociate || f.Reassociate
	given, err := plan.Parse(opts.PlanFile, opts.Plan)
	if err != nil || f.Plan.Plan == "" {
		return opts
	}
	_, general := given.For(plan.RegionName{Func: f.Label})
	if !general && !slices.ContainsFunc(given.Regions(), func(name plan.RegionName) bool { return name.Func == f.Label }) {
		at := f.Plan.Pos // padding makes positions in the plan those in the source
		padding := strings.Repeat("\n", at.Line-1) + strings.Repeat(" ", at.Column-1)
		opts.PlanFile, opts.Plan = at.File, fmt.Sprintf("version(%d)%s%s", plan.Version, padding, f.Plan.Plan)
	}
	return opts
}

// addRegion spells a region for each target that has optimised the same statements.
func (r *GoResult) addRegion(twins *backend.Twins, leader Outcome, attempts []goAttempt) {
	var variants []backend.Variant
	for _, attempt := range attempts {
		for _, outcome := range Optimised(attempt.nests...) {
			if outcome.Name == leader.Name {
				variants = append(variants, backend.Variant{Target: attempt.target, Kernel: outcome.Kernel, Fuse: outcome.Settings.Reassociate})
			}
		}
	}
	entry, err := twins.Add(variants...)
	for _, why := range entry.Dropped {
		r.Dropped = append(r.Dropped, diag.At(leader.Pos, "no kernel for %v", why))
	}
	if i := slices.IndexFunc(r.Nests, func(o Outcome) bool { return o.Name == leader.Name }); err != nil && i >= 0 {
		r.Nests[i].FastPath, r.Nests[i].Refusal = nil, diag.At(leader.Pos, "%v", err)
	}
}
