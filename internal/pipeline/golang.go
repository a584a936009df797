package pipeline

import (
	"cmp"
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
	plans, err := plan.Parse(opts.PlanFile, opts.Plan)
	if err != nil {
		return nil, err
	}
	functions := slices.DeleteFunc(slices.Clone(source.Functions), func(f *frontend.Function) bool { return !f.Answers(opts.Func) })
	outcomes, failures := make([][]goOutcome, len(functions)), make([]error, len(functions))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range functions {
		group.Go(func() error {
			outcomes[i], failures[i] = planFunction(source.File, f, targets, plans, opts)
			return nil
		})
	}
	_ = group.Wait() // it would give the error that came first in time, not in the file
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	shown := slices.IndexFunc(targets, func(t target.Target) bool { return t.ISA == opts.Target.ISA || t.ISA == target.Scalar })
	twins := backend.NewTwins(source)
	for _, outcome := range slices.Concat(outcomes...) {
		result.add(twins, outcome, targets, shown)
	}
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

// add spells the kernels of a region, and reports the outcome for one of the targets.
func (r *GoResult) add(twins *backend.Twins, outcomes goOutcome, targets []target.Target, shown int) {
	var variants []backend.Variant
	for i, o := range outcomes {
		if o.Refusal == nil {
			variants = append(variants, backend.Variant{Target: targets[i], Kernel: o.Kernel, Fuse: o.Settings.Reassociate})
		}
	}
	reported := outcomes[shown]
	if len(variants) > 0 {
		entry, err := twins.Add(variants...)
		for _, why := range entry.Dropped {
			r.Dropped = append(r.Dropped, diag.At(reported.Pos, "no kernel for %v", why))
		}
		if err != nil {
			reported.FastPath, reported.Refusal = nil, diag.At(reported.Pos, "%v", err)
		}
	}
	r.Nests = append(r.Nests, reported)
}
