package measure

import (
	"context"
	"math/rand/v2"
	"time"

	"polyloop/internal/harness"
)

// A Rival is a program on some number of threads.
type Rival struct {
	Program *harness.Program
	Threads int
}

// A Timing is how a rival did in a race.
type Timing struct {
	Seconds   []float64 // of one call, in each round
	Optimised bool      // the fast path ran
	Run       harness.Run
}

const (
	turnTime   = 30 * time.Millisecond // of one rival in one round, if its calls are shorter
	maxSamples = 25                    // in a turn; restoring the data for each takes time too
)

// Race times the rivals in rounds, and calls progress, if not nil, after each turn.
//
// A turn is a new process, which gets other pages and addresses, so that luck in placement is
// noise and not a bias. Each round has a new random order, so that the machine's drift and what
// ran before favour nobody. The number of rounds is fixed beforehand.
func Race(ctx context.Context, w *harness.Workload, rivals []Rival, rounds int, progress func()) ([]Timing, error) {
	timings, err := calibrate(ctx, w, rivals)
	if err != nil {
		return nil, err
	}
	for range rounds {
		for _, i := range rand.Perm(len(rivals)) {
			result, err := rivals[i].Program.Run(ctx, w, timings[i].Run)
			if err != nil {
				return nil, err
			}
			timings[i].Seconds = append(timings[i].Seconds, Summarise(result.Seconds).Median)
			timings[i].Optimised = result.Optimised
			if progress != nil {
				progress()
			}
		}
	}
	return timings, nil
}

// calibrate gives all rivals the same calls in a sample and the same warm-up, since the first
// call after the data is restored finds other things in the caches than later ones.
func calibrate(ctx context.Context, w *harness.Workload, rivals []Rival) ([]Timing, error) {
	timings := make([]Timing, len(rivals))
	var calls, warmups int
	for i, rival := range rivals {
		run, err := rival.Program.Calibrate(ctx, w, rival.Threads, turnTime)
		if err != nil {
			return nil, err
		}
		if timings[i].Run = run; i == 0 || run.Calls < calls {
			calls = run.Calls
		}
		warmups = max(warmups, run.Warmups)
	}
	for i := range timings {
		run := &timings[i].Run
		run.Samples, run.Calls = min(run.Samples*run.Calls/calls, maxSamples), calls
		if w.Elapsed < time.Second {
			run.Warmups = warmups
		}
	}
	return timings, nil
}
