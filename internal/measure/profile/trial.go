package profile

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/pipeline"
	"polyloop/internal/plan"
	"polyloop/internal/planner"
	"polyloop/internal/schedule"
)

// A Trial is a plan that should help, and what it did.
type Trial struct {
	Plan     string `json:"plan"` // "auto" for the automatic one
	Why      string `json:"why"`
	Regroups bool   `json:"reassociates,omitempty"` // it needs --reassociate
	Threads  int    `json:"threads"`

	Speedup float64 `json:"speedup,omitempty"` // over the code that was profiled
	Noise   bool    `json:"withinNoise,omitempty"`
	Failure string  `json:"failure,omitempty"`

	program *harness.Program
}

// Flags returns the options of `polyloop opt` that apply the trial's plan.
func (t Trial) Flags() string {
	flags := "--plan '" + t.Plan + "'"
	if t.Regroups {
		flags = "--reassociate " + flags
	}
	return flags
}

// tryRemedies measures the first legal step against the verdict's cause, and the automatic plan.
func (p *profiler) tryRemedies(ctx context.Context) error {
	if !p.opts.Optimised {
		p.tryStep(ctx)
	}
	if !p.opts.Optimised || p.subject.Options.Plan != "" {
		p.tryAutomatic(ctx, Trial{Why: "it is what `polyloop opt` would do"})
	}
	if p.Verdict.Cause == Chain && !p.subject.Options.Reassociate && !slices.ContainsFunc(p.Trials, func(t Trial) bool { return t.Speedup > 2 && !t.Regroups }) {
		p.tryAutomatic(ctx, Trial{Why: "the planner may then cut the chain", Regroups: true})
	}
	p.advise()
	if p.busy && len(p.Trials) > 0 {
		p.Advice = append(p.Advice, "Other programs were using the cores, which hurts threads most. Measure again on a quiet machine.")
	}
	return nil
}

func (p *profiler) tryStep(ctx context.Context) {
	region := p.subject.Outcome.Model
	for _, r := range remedies(p.Verdict.Cause, p.hot, len(region.Statements) == 1, p.subject.Options.Target) {
		if _, vectors := r.step.(plan.Vectorise); vectors && p.loop().Mix.VectorBytes >= p.subject.Options.Target.VectorBytes {
			continue // the compiler has done so already
		}
		for _, steps := range r.plans(region, p.hot) {
			t := Trial{Plan: steps, Why: r.why, Regroups: r.reassociate}
			if p.prepare(ctx, &t) && (!threaded(t.program.FastPath) || p.cores() > 1) {
				p.measure(ctx, t)
				return
			}
		}
	}
}

func (p *profiler) tryAutomatic(ctx context.Context, t Trial) {
	t.Plan = "auto"
	if !p.prepare(ctx, &t) || planner.GainOf(t.program.Plan) == planner.NoGain {
		return
	}
	steps := t.program.Plan.String()
	if steps != p.Plan && !slices.ContainsFunc(p.Trials, func(tried Trial) bool { return tried.program.Plan.String() == steps }) {
		p.measure(ctx, t)
	}
}

// prepare builds a trial's program, and reports whether its plan is legal.
func (p *profiler) prepare(ctx context.Context, t *Trial) bool {
	opts := p.subject.Options
	opts.Plan, opts.PlanFile, opts.Reassociate = fmt.Sprint(p.subject.Outcome.Name, "; ", t.Plan), "", opts.Reassociate || t.Regroups
	program, err := p.subject.Build(ctx, harness.Variant{Name: t.Plan, Options: &opts}, p.opts.Toolchain)
	t.program = program
	return err == nil
}

// cores returns the threads that a plan with a parallel loop may have.
func (p *profiler) cores() int {
	if p.subject.Options.Serial || p.original.Serial {
		return 1
	} else if p.Threads > 1 {
		return p.Threads
	}
	return runtime.GOMAXPROCS(0)
}

func threaded(fast *pipeline.FastPath) bool {
	return slices.ContainsFunc(fast.Tree.Leaves, func(leaf *schedule.Leaf) bool {
		return slices.ContainsFunc(leaf.Path, func(level schedule.Level) bool { return level.Loop.Mark == schedule.Parallel })
	})
}

func (p *profiler) measure(ctx context.Context, t Trial) {
	if t.Threads = 1; threaded(t.program.FastPath) {
		t.Threads = p.cores()
	}
	err := t.program.Check(ctx, p.workload, t.Threads)
	if err == nil {
		err = p.race(ctx, &t)
	}
	if err != nil {
		t.Failure = err.Error()
	}
	p.Trials = append(p.Trials, t)
}

func (p *profiler) race(ctx context.Context, t *Trial) error {
	rivals := []measure.Rival{{Program: p.program, Threads: p.Threads}, {Program: t.program, Threads: t.Threads}}
	rounds := p.rounds(measure.MinRounds)
	timings, err := measure.Race(ctx, p.workload, rivals, rounds, nil)
	if err != nil {
		return err
	}
	if !timings[1].Optimised {
		return fmt.Errorf("with %v a run-time check fails, so your own loops ran", p.Sizes)
	}
	comparison := measure.Compare(timings[0].Seconds, timings[1].Seconds)
	t.Speedup, t.Noise = comparison.Speedup, rounds >= measure.MinRounds && !comparison.Differs
	return nil
}

func (p *profiler) advise() {
	advice := map[Cause]string{
		NearPeak:  "Only more threads, a narrower type or less arithmetic can gain much.",
		Bandwidth: "No order of this loop moves less data. Use a narrower type, or fuse it with the loops that make or use the data.",
		Divider:   "If a divisor repeats, multiply by its reciprocal in the source; that changes the rounding.",
		Calls:     "No plan step makes a call cheaper. Move it out of the loop, inline it, or use a vector library.",
	}[p.Verdict.Cause]
	switch {
	case advice != "":
	case p.opts.Optimised:
		advice = "`polyloop tune` searches for a faster plan on this machine."
	case len(p.Trials) == 0:
		advice = "The dependences allow no plan step that would help; `polyloop explain` shows them."
	default:
		return
	}
	p.Advice = append(p.Advice, advice)
}
