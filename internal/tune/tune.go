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
	"fmt"
	"runtime"
	"slices"
	"time"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/plan"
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

// A Result is the plan to use for a region, and how it was found.
type Result struct {
	Region   string        `json:"region"`
	Position string        `json:"position"`
	Sizes    harness.Sizes `json:"sizes"`
	Threads  int           `json:"threads"`

	Default Entry  `json:"default"`
	Best    *Entry `json:"best"` // the fastest other plan of the search, if one beat the default
	// Confirmation is the fresh comparison of the two. Only if it favours Best is that Improved.
	Confirmation *measure.Comparison `json:"confirmation"`
	Improved     bool                `json:"improved"`

	Tried     int      `json:"tried"`   // plans that were verified and timed
	Refused   int      `json:"refused"` // as illegal, or not applicable
	Wrong     []string `json:"wrong,omitempty"`
	Exhausted bool     `json:"exhausted"` // the search ran out of plans before it ran out of time
	Notes     []string `json:"notes,omitempty"`
}

// An Entry is a plan and its time.
type Entry struct {
	Plan    string           `json:"plan"`    // empty for the user's own loops
	Seconds *measure.Summary `json:"seconds"` // of one call; nil if the budget ended first

	section *plan.Section
}

// PlanFile returns a plan file with the winners, and with the given plans of regions that were not tuned.
func PlanFile(given *plan.Document, results ...*Result) string {
	var sections []plan.Section
	for _, r := range results {
		winner, how := r.Default, "the default plan; no faster one was confirmed"
		if r.Improved {
			winner, how = *r.Best, fmt.Sprintf("%.2fx the default's speed", r.Confirmation.Speedup)
		}
		if winner.section != nil {
			section := *winner.section
			section.Comment = fmt.Sprintf("tuned for %v threads=%d: %s", r.Sizes, r.Threads, how)
			sections = append(sections, section)
		}
	}
	for _, name := range given.Regions() {
		if !slices.ContainsFunc(sections, func(s plan.Section) bool { return s.Region == name }) {
			steps, _ := given.For(name)
			sections = append(sections, plan.Section{Region: name, Settings: given.Settings(name), Steps: steps})
		}
	}
	return plan.Format(sections...)
}

var errBudget = errors.New("the budget has ended")

// Region tunes a region. When the budget ends early, the result is the default plan.
func Region(ctx context.Context, subject *harness.Subject, opts Options) (*Result, error) {
	b := &bench{subject: subject, opts: opts, Result: &Result{Region: subject.Name, Position: subject.Pos.String(), Threads: opts.Threads}}
	if fast := subject.Outcome.FastPath; fast != nil && !opts.LeftAlone {
		b.Default = b.entry(fast)
	}
	limited, cancel := context.WithTimeoutCause(ctx, opts.Budget, errBudget)
	defer cancel()
	err := b.tune(limited)
	if errors.Is(err, errBudget) || err != nil && limited.Err() != nil {
		b.Notes, err = append(b.Notes, "The budget ended before a comparison did. Give a larger --budget, or smaller sizes with -p."), nil
	}
	if b.workload != nil {
		b.workload.Discard()
	}
	return b.Result, cmp.Or(context.Cause(ctx), err)
}

// confirmations is the number of rounds of the last race.
const confirmations = 12

func (b *bench) tune(ctx context.Context) error {
	start, turn, err := b.prepare(ctx)
	if err != nil {
		return err
	}
	// Each round is two turns, and calibrating takes a few more. The margin is wide, since a race
	// that does not finish wastes the whole search.
	end, _ := ctx.Deadline()
	rounds := min(max(int(time.Until(end)/turn/12), measure.MinRounds), confirmations)
	searching, cancel := context.WithDeadline(ctx, end.Add(-max(time.Duration(2*rounds+8)*turn*3/2, b.opts.Budget/8)))
	defer cancel()
	own := b.subject.Options
	s := &search{lab: b, width: min(runtime.GOMAXPROCS(0), 8),
		seeds: seeds(b.subject.Outcome.Model, planner.Options{Target: own.Target, Serial: own.Serial})}
	best, exhausted := s.run(searching, start)
	if b.Exhausted = exhausted; best == start && (b.Tried > 0 || exhausted) {
		return nil
	} else if best == start {
		return errBudget
	}
	b.Best = new(b.entry(best.program.FastPath))
	timings, err := measure.Race(ctx, b.workload, []measure.Rival{{Program: start.program, Threads: b.Threads}, {Program: best.program, Threads: b.Threads}}, rounds, nil)
	if err == nil {
		b.confirm(timings[0].Seconds, timings[1].Seconds)
	}
	return err
}

// confirm decides between the default and the search's best, from their times in a fresh race.
func (r *Result) confirm(defaults, bests []float64) {
	r.Default.Seconds, r.Best.Seconds = new(measure.Summarise(defaults)), new(measure.Summarise(bests))
	r.Confirmation = new(measure.Compare(defaults, bests))
	r.Improved = r.Confirmation.Differs && r.Confirmation.Speedup > 1
}
