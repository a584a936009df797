package harness

import (
	"context"
	"time"
)

// Calibrate returns a run whose samples take about the given time in all. A short region is called
// many times in a sample, but not so often that it wears its data down to NaN or subnormal numbers.
func (p *Program) Calibrate(ctx context.Context, w *Workload, threads int, total time.Duration) (Run, error) {
	const (
		shortest = 2 * time.Millisecond   // of a sample, beside which the clock and perf cost nothing
		longWarm = 200 * time.Millisecond // a call so long needs no warming up
	)
	run := Run{Threads: threads, Samples: 1, Calls: 1}
	if w.Elapsed < longWarm {
		run.Warmups = 1
	}
	result, err := p.Run(ctx, w, run)
	if err != nil {
		return run, err
	}
	each := duration(result.Seconds[0])
	if each < longWarm {
		run.Warmups = 1
	}
	for run.Calls = max(1, int(shortest/max(each, 20*time.Nanosecond))); run.Calls > 1; run.Calls = max(1, run.Calls/4) {
		probe := run
		probe.keep = true
		if result, err = p.Run(ctx, w, probe); ctx.Err() != nil {
			return run, err
		}
		if err == nil && (w.Decayed || w.decayed(result) == 0) {
			each = duration(result.Seconds[0])
			break
		}
	}
	run.Lasts, run.Samples = each, min(max(1, int(total/max(each*time.Duration(run.Calls), shortest/20))), 100_000)
	return run, nil
}
