package profile

import (
	"context"
	"math"

	"polyloop/internal/harness"
)

// experiment takes away the branches' randomness, and then the distance to the data. One that
// cannot be run, as when uniform data divides by zero, is left out.
func (p *profiler) experiment(ctx context.Context) error {
	base, uniform := p.workload, false
	if p.loop().Forks {
		if w, err := p.subject.Workload(ctx, p.original, harness.Request{Uniform: true}); err == nil {
			defer w.Discard()
			p.Uniform = p.contrast(ctx, base, w)
			// A small array's branches can be learnt, which would pass for a gain from the cache.
			if uniform = p.Uniform != nil && p.Uniform.Speedup >= clearGain; uniform {
				base = w
			}
		}
	}
	// Loops over data that fits L1 may be too short to run well, so L2 gets a turn too.
	cpu := p.subject.Options.Target
	for _, bytes := range []int{cpu.L2 / 2 * p.Threads, cpu.L1 * 3 / 4 * p.Threads} {
		if float64(2*bytes) > p.Bytes {
			continue
		}
		w, err := p.subject.Workload(ctx, p.original, harness.Request{Bytes: int64(bytes), Uniform: uniform})
		if err != nil {
			continue
		}
		if 2*w.Work.Bytes <= p.Bytes && w.Work.Bytes <= float64(2*bytes) && w.Work.Iterations > 0 {
			if result := p.contrast(ctx, base, w); result != nil && (p.Cached == nil || result.Speedup > p.Cached.Speedup) {
				p.Cached = result
			}
		}
		w.Discard()
	}
	return nil
}

// contrast times an iteration on two workloads, in turns. It returns nil if a run fails.
func (p *profiler) contrast(ctx context.Context, base, other *harness.Workload) *Experiment {
	workloads, runs, best := []*harness.Workload{base, other}, []harness.Run{p.run, {}}, []float64{math.Inf(1), math.Inf(1)}
	var err error
	if runs[1], err = p.program.Calibrate(ctx, other, p.Threads, briefly); err != nil {
		return nil
	}
	for range p.rounds(2) {
		for i, w := range workloads {
			seconds, err := p.time(ctx, w, runs[i])
			if err != nil {
				return nil
			}
			best[i] = min(best[i], seconds/w.Work.Iterations)
		}
	}
	if base == p.workload {
		p.Seconds = min(p.Seconds, best[0]*p.Iterations)
		best[0] = p.Seconds / p.Iterations
	}
	return &Experiment{other.Work.Bytes, best[0] / best[1]}
}

// rounds returns the usual number of repetitions, or 1 if a single call is long enough to trust.
func (p *profiler) rounds(usual int) int {
	if p.Seconds > 0.5 {
		return 1
	}
	return usual
}
