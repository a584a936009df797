package profile

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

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
			p.lacks("hardware counters and top-down analysis", p.perf.Problem)
			return nil
		}
	}
	switch p.TopDown = topdown.Narrow(p.CPU.Core, p.Counts); {
	case p.CPU.Core == perf.UnknownCore:
		p.lacks("top-down analysis", fmt.Errorf("there is no table of events for the CPU %s", p.CPU.ID))
	case p.TopDown == nil:
		p.lacks("top-down analysis", diag.At(diag.Pos{}, "the events that it needs on %s were not counted", p.CPU.Core).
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
	if !p.lacks("the hot loop", p.findLoop(ctx, run)) {
		p.Loop.quoteSource(p.program)
	}
	if p.hot = hotStatement(p.subject.Outcome.Model, p.loop()); !p.opts.Optimised {
		p.Strided = strided(p.hot, p.hot.Loops[len(p.hot.Loops)-1].Counter)
	}
	return nil
}

// findLoop samples on the first event that works: the user's, cycles, the clock. Failing all, it guesses.
func (p *profiler) findLoop(ctx context.Context, run harness.Run) (err error) {
	events := []string{p.opts.Event, "", perf.Clock + ":u"}
	if p.perf.Problem == nil {
		events[1] = perf.Cycles + ":u"
	}
	for _, event := range slices.DeleteFunc(events, func(event string) bool { return event == "" }) {
		if samples, err := p.samples(ctx, run, event); !p.lacks("samples on "+event, err) {
			p.Sampling = tally(event, p.program.Binary, samples)
			p.Loop, err = sampledLoop(ctx, p.program.Binary, p.Sampling)
			return err
		}
	}
	p.Loop, err = guessedLoop(ctx, p.program.Binary, p.isMine)
	return err
}

func (p *profiler) samples(ctx context.Context, run harness.Run, event string) (samples []perf.Sample, err error) {
	run.Through = func(cmd *exec.Cmd) (err error) {
		samples, err = p.perf.Sample(ctx, cmd, event)
		return err
	}
	if _, err = p.program.Run(ctx, p.workload, run); err == nil && len(samples) == 0 {
		err = errors.New("the event did not occur in the region")
	}
	return samples, err
}

// isMine reports whether a function holds the code that is profiled.
func (p *profiler) isMine(function string) bool {
	name := strings.ToLower(function)
	return strings.Contains(name, "polyloop") && strings.Contains(name, "region") != p.opts.Optimised
}
