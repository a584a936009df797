package profile

import (
	"context"
	"fmt"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/measure/perf"
	"polyloop/internal/measure/topdown"
)

// time returns the best time of one call, since disturbances only ever slow it down. On a busy
// machine no long call runs undisturbed, so for one thread the time on the CPU counts as well.
func (p *profiler) time(ctx context.Context, w *harness.Workload, run harness.Run) (float64, error) {
	result, counts, err := measure.Count(ctx, p.clock, p.program, w, run)
	if err != nil {
		return 0, err
	}
	if p.opts.Optimised && !result.Optimised {
		return 0, diag.At(p.subject.Pos, "with %v a run-time check fails, so the optimised code does not run", w.Sizes)
	}
	seconds := slices.Min(result.Seconds)
	// A count far below the clock's is not of this run: perf may be a stand-in that replays a recording.
	if milliseconds, counted := counts.Value(perf.TaskClock); counted && p.Threads == 1 && milliseconds/1e3 > seconds/8 {
		p.busy = p.busy || measure.Summarise(result.Seconds).Median > 1.3*milliseconds/1e3
		seconds = min(seconds, milliseconds/1e3)
	}
	return seconds, nil
}

func (p *profiler) count(ctx context.Context) error {
	if p.Counts, p.Recorded = p.opts.Counts, p.opts.Counts != nil; !p.Recorded {
		if err := p.countEvents(ctx); err != nil {
			return err
		}
		if p.perf.Problem != nil {
			p.Gaps.note("hardware counters and top-down analysis", p.perf.Problem)
			return nil
		}
	}
	switch p.TopDown = topdown.Narrow(p.CPU.Core, p.Counts); {
	case p.CPU.Core == perf.UnknownCore:
		p.Gaps.note("top-down analysis", fmt.Errorf("there is no table of events for the CPU %s", p.CPU.ID))
	case p.TopDown == nil:
		p.Gaps.note("top-down analysis", diag.At(diag.Pos{}, "the events that it needs on %s were not counted", p.CPU.Core).
			WithHint("for counts from another CPU, set PERF_CPUID to its identity, as in GenuineIntel-6-2A-7"))
	}
	return nil
}

// countEvents takes the events in small groups, a run for each, so that none is multiplexed.
func (p *profiler) countEvents(ctx context.Context) error {
	const freeCounters = 3 // of the four that any core has, the kernel's watchdog may hold one
	groups := [][]string{{perf.TaskClock, perf.PageFaults}}
	if !p.perf.Usable() {
		return nil
	} else if p.perf.Problem == nil {
		groups[0] = append(groups[0], perf.Instructions, perf.BranchMisses, perf.CacheMisses)
		events := append([]string{perf.Cycles}, topdown.Events(p.CPU)...)
		groups = slices.AppendSeq(groups, slices.Chunk(slices.Compact(events), freeCounters))
	}
	for _, group := range groups {
		_, counts, err := measure.Count(ctx, p.perf.Counter(ctx, group), p.program, p.workload, p.run)
		if err != nil {
			return err
		}
		for _, count := range counts {
			if _, known := p.Counts.Find(count.Event); !known {
				p.Counts = append(p.Counts, count)
			}
		}
	}
	return nil
}

func (p *profiler) sample(ctx context.Context) error {
	run := p.run
	run.Samples = max(run.Samples, min(int(sampling.Seconds()/p.Seconds)/run.Calls, run.Samples*int(sampling/briefly)))
	var err error
	p.Loop, p.Sampling, err = sampler{p.perf, p.program, p.workload, run}.findLoop(ctx, p.opts.Event, &p.Gaps)
	if !p.Gaps.note("the hot loop", err) {
		p.Loop.quoteSource(p.program)
	}
	if p.hot = hotStatement(p.subject.Outcome.Model, p.loop()); !p.opts.Optimised {
		p.Strided = strided(p.hot, p.hot.Loops[len(p.hot.Loops)-1].Counter)
	}
	return nil
}
