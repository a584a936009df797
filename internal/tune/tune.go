// Package tune searches for the fastest plan of a region on this machine.
//
// It starts from the plan that opt would use, and climbs (search.go) through small edits
// (moves.go) and the planner's answers to other questions (seeds.go). The best of many noisy
// timings flatters itself, so the winner must then beat the default again in a fresh race.
package tune

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/planner"
)

// Options say how to tune.
type Options struct {
	Toolchain harness.Toolchain
	Threads   int
	Budget    time.Duration // for everything, compiling and confirming included
	// LeftAlone is set if opt would not optimise the region, so that the default is the user's own code.
	LeftAlone bool
}

var errBudget = errors.New("the budget has ended")

// Region tunes a region. When the budget ends early, the result is the default plan.
func Region(ctx context.Context, subject *harness.Subject, opts Options) (*Result, error) {
	w := &workshop{subject: subject, opts: opts, Result: &Result{Region: subject.Name, Position: subject.Pos.String(), Threads: opts.Threads}}
	if fast := subject.Outcome.FastPath; fast != nil && !opts.LeftAlone {
		w.Default = w.entry(fast)
	}
	limited, cancel := context.WithTimeoutCause(ctx, opts.Budget, errBudget)
	defer cancel()
	err := w.tune(limited)
	if errors.Is(err, errBudget) || err != nil && limited.Err() != nil {
		w.Notes, err = append(w.Notes, "The budget ended before a comparison did. Give a larger --budget, or smaller sizes with -p."), nil
	}
	if w.workload != nil {
		w.workload.Discard()
	}
	return w.Result, cmp.Or(context.Cause(ctx), err)
}

// confirmations is the number of rounds of the last race.
const confirmations = 12

func (w *workshop) tune(ctx context.Context) error {
	start, turn, err := w.prepare(ctx)
	if err != nil {
		return err
	}
	// Each round is two turns, and calibrating takes a few more. The margin is wide, since a race
	// that does not finish wastes the whole search.
	end, _ := ctx.Deadline()
	rounds := min(max(int(time.Until(end)/turn/12), measure.MinRounds), confirmations)
	searching, cancel := context.WithDeadline(ctx, end.Add(-max(time.Duration(2*rounds+8)*turn*3/2, w.opts.Budget/8)))
	defer cancel()
	own := w.subject.Options
	s := &search{lab: w, width: min(runtime.GOMAXPROCS(0), 8),
		seeds: seeds(w.subject.Outcome.Model, planner.Options{Target: own.Target, Serial: own.Serial})}
	best, exhausted := s.run(searching, start)
	if w.Exhausted = exhausted; best == start && (w.Tried > 0 || exhausted) {
		return nil
	} else if best == start {
		return errBudget
	}
	w.Best = new(w.entry(best.program.FastPath))
	timings, err := measure.Race(ctx, w.workload, []measure.Rival{{Program: start.program, Threads: w.Threads}, {Program: best.program, Threads: w.Threads}}, rounds, nil)
	if err == nil {
		w.confirm(timings[0].Seconds, timings[1].Seconds)
	}
	return err
}
