// Package profile finds what limits a loop nest on this machine: it guesses, experiments and confirms.
//
// It gathers evidence (samples, counters, a prediction for the core, the machine's ceilings, and
// runs with one possible cause taken away), judges it, and then tries the plan step that should
// help. Every source of evidence may be missing, and the verdict makes do with the rest.
package profile

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"time"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
	"polyloop/internal/measure/asm"
	"polyloop/internal/measure/mca"
	"polyloop/internal/measure/perf"
	"polyloop/internal/measure/roofline"
	"polyloop/internal/model"
)

// Options say what to profile, and how.
type Options struct {
	Toolchain harness.Toolchain
	Optimised bool // the fast path, and not the user's own loops
	Threads   int
	Event     string      // to sample on; by default cycles, or else the clock
	Counts    perf.Counts // if not nil, recorded ones that stand in for this machine's
	Dir       string      // for temporary files
	Progress  func()      // is called Stages times
}

// A Profile is the evidence about one region, and what follows from it.
type Profile struct {
	Region   string        `json:"region"`
	Position string        `json:"position"`
	Plan     string        `json:"plan,omitempty"` // empty for the user's own loops
	Build    string        `json:"build"`
	Sizes    harness.Sizes `json:"sizes"`
	CPU      perf.CPU      `json:"cpu"`
	Evidence
	Counts   perf.Counts `json:"counts"`
	Recorded bool        `json:"recordedCounts,omitempty"` // Counts are the user's, and not of one call
	Roofline *Place      `json:"roofline"`
	Gaps     Gaps        `json:"notAvailable"`
	Verdict  Verdict     `json:"verdict"`
	Trials   []Trial     `json:"trials"`
	Advice   []string    `json:"advice,omitempty"`
}

// A Gap is evidence that could not be had.
type Gap struct {
	What   string `json:"what"`
	Why    string `json:"why"`
	Remedy string `json:"remedy,omitempty"`
}

// Gaps are those of one profile.
type Gaps []Gap

// note records that a source of evidence has failed, and reports whether it has.
func (g *Gaps) note(what string, err error) bool {
	if d, found := errors.AsType[*diag.Diagnostic](err); found {
		*g = append(*g, Gap{what, d.Cause, d.Hint})
	} else if err != nil {
		*g = append(*g, Gap{What: what, Why: err.Error()})
	}
	return err != nil
}

// Stages is the number of steps of progress in a profile.
const Stages = 9

// How long the region runs for one timing or count, and for sampling.
const (
	briefly  = 100 * time.Millisecond
	sampling = 600 * time.Millisecond
)

type profiler struct {
	*Profile
	opts              Options
	subject           *harness.Subject
	perf              *perf.Perf
	clock             *perf.Counter
	original, program *harness.Program
	workload          *harness.Workload
	run               harness.Run // of program on workload, briefly
	busy              bool        // other programs were seen to take the CPU away
	hot               *model.Statement
}

// Take profiles a region.
func Take(ctx context.Context, subject *harness.Subject, opts Options) (*Profile, error) {
	p := &profiler{Profile: &Profile{Region: subject.Name, Position: subject.Pos.String(), Gaps: Gaps{}, Trials: []Trial{}},
		opts: opts, subject: subject, perf: perf.Open(ctx)}
	for _, stage := range [Stages]func(context.Context) error{
		p.build, p.load, p.count, p.sample, p.probe, p.predict, p.experiment, p.judge, p.tryRemedies,
	} {
		if err := stage(ctx); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, err
		}
		opts.Progress()
	}
	p.workload.Discard()
	return p.Profile, nil
}

func (p *profiler) build(ctx context.Context) (err error) {
	if p.original, err = p.subject.Build(ctx, harness.Variant{}, p.opts.Toolchain); err != nil {
		return err
	}
	if p.program = p.original; p.opts.Optimised {
		forced := p.subject.Options
		forced.Force = true // or small sizes would run the user's loops after all
		if p.program, err = p.subject.Build(ctx, harness.Variant{Name: "the optimised code", Options: &forced}, p.opts.Toolchain); err != nil {
			return err
		}
		p.Plan = cmp.Or(p.program.Plan.String(), "no steps")
	}
	p.Build, p.CPU, p.Threads, p.L2 = strings.Join(p.program.Command, " "), p.perf.CPU, p.opts.Threads, float64(p.subject.Options.Target.L2)
	return nil
}

func (p *profiler) load(ctx context.Context) (err error) {
	if p.workload, err = p.subject.Workload(ctx, p.original, harness.Request{}); err != nil {
		return err
	}
	work := p.workload.Work
	p.Sizes, p.Iterations, p.Flops, p.Bytes = p.workload.Sizes, work.Iterations, work.Flops, work.Bytes
	if p.opts.Optimised {
		if err := p.program.Check(ctx, p.workload, p.Threads); err != nil {
			return err
		}
	}
	if p.workload.Decayed {
		p.Advice = append(p.Advice, "On generated data some results are NaN, infinite or subnormal, which can change the speed.")
	}
	if p.run, err = p.program.Calibrate(ctx, p.workload, p.Threads, briefly); err != nil {
		return err
	}
	p.clock = p.perf.Counter(ctx, []string{perf.TaskClock})
	p.Seconds, err = p.time(ctx, p.workload, p.run)
	return err
}

func (p *profiler) probe(ctx context.Context) error {
	compiler, err := p.opts.Toolchain.Compiler()
	if err == nil {
		p.Machine, err = roofline.Measure(ctx, compiler, p.opts.Dir, p.Bytes, p.Threads)
	}
	p.Gaps.note("the roofline", err)
	return nil
}

func (p *profiler) predict(ctx context.Context) (err error) {
	if p.Loop == nil {
		return nil
	}
	p.Prediction, err = mca.Predict(ctx, p.Loop.trip, "native")
	p.Gaps.note("the prediction", err)
	throughput, _ := p.throughput()
	latencies := asm.UsualLatencies()
	if p.Machine != nil {
		latencies = p.Machine.Latencies
	}
	if runtime.GOARCH == "amd64" {
		p.Loop.findChain(latencies, throughput)
	} else if p.Prediction != nil { // whatever it predicts beyond the throughput is waiting
		p.Loop.Chain.Cycles = p.Prediction.Cycles
	}
	return nil
}

func (p *profiler) judge(context.Context) error {
	p.Roofline, p.Verdict = p.Place(), Judge(&p.Evidence)
	return nil
}
