// Package measure times programs against each other, and says which differences are more than noise.
// The packages beneath it count events, read machine code and find bottlenecks.
package measure

import (
	"context"
	"math"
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

// The bounds of a turn.
const (
	TurnTime   = 30 * time.Millisecond // of one rival in one round, if its calls are shorter
	MaxSamples = 25                    // in a turn; restoring the data for each takes time too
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

func calibrate(ctx context.Context, w *harness.Workload, rivals []Rival) ([]Timing, error) {
	timings := make([]Timing, len(rivals))
	for i, rival := range rivals {
		var err error
		if timings[i].Run, err = rival.Program.Calibrate(ctx, w, rival.Threads, TurnTime); err != nil {
			return nil, err
		}
	}
	level(timings)
	return timings, nil
}

// level gives all rivals the same calls in a sample, since the first call after the data is restored
// finds other things in the caches than later ones. For the same reason a call that is too long to
// need warming up gets it if a close rival does.
func level(timings []Timing) {
	calls, longestWarm := math.MaxInt, time.Duration(0)
	for _, t := range timings {
		if calls = min(calls, t.Run.Calls); t.Run.Warmups > 0 {
			longestWarm = max(longestWarm, t.Run.Lasts)
		}
	}
	for i := range timings {
		run := &timings[i].Run
		run.Samples, run.Calls = min(run.Samples*run.Calls/calls, MaxSamples), calls
		if run.Lasts < 2*longestWarm {
			run.Warmups = 1
		}
	}
}
