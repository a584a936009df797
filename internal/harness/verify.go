package harness

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"polyloop/internal/diag"
)

// The budgets of a verification.
const (
	maxTestSize      = 5000
	maxTestInstances = 2e7 // of one trial, if its sizes can shrink
	maxTestBytes     = 16 << 20
	maxAllInstances  = 1e10 // of all trials, if they cannot
)

// A Verification says how to compare a program with the original.
type Verification struct {
	Seed     uint64
	Trials   int
	Threads  []int // each trial runs on the first count, and on one of the others
	Timeout  time.Duration
	Progress func() // after each trial, or nil
}

// A Verdict sums up trials that found no difference.
type Verdict struct {
	Trials    int
	Optimised int   // how many of them took the fast path
	Threads   []int // the counts that were used
	Largest   Sizes // of the trial with the most work
	// Skipped counts the trials that could not be made, and Obstacle says why for the last.
	Skipped  int
	Obstacle error
	Decayed  bool // no trial had only ordinary numbers as results
	Idle     bool // in no trial did the loops run
}

// A Failure is a trial in which the program went wrong. Its error is a *Mismatch or a *Fault.
type Failure struct {
	error
	Threads int
}

func (f *Failure) Unwrap() error { return f.error }

// Verify runs both programs on generated data of many sizes, from small to large, and compares their results.
func (s *Subject) Verify(ctx context.Context, original, program *Program, v Verification) (*Verdict, error) {
	verdict := &Verdict{Decayed: true}
	var most, spent float64
	for i := 0; i < v.Trials && spent < maxAllInstances; i++ {
		w, err := s.draw(ctx, original, v, i)
		if v.Progress != nil {
			v.Progress()
		}
		fault, faulted := errors.AsType[*Fault](err)
		if _, unfit := errors.AsType[*diag.Diagnostic](err); unfit || faulted && !fault.hung || errors.Is(err, errNoSizes) {
			verdict.Skipped, verdict.Obstacle = verdict.Skipped+1, err // such as a division by a size of 0
			continue
		}
		if err == nil {
			err = verdict.try(ctx, program, w, v, i)
			w.Discard()
		}
		if err != nil {
			return nil, err
		}
		if spent += w.instances; w.instances >= most {
			most, verdict.Largest = w.instances, w.Sizes
		}
	}
	if verdict.Trials == 0 {
		return nil, verdict.Obstacle
	}
	if program.FastPath != nil && verdict.Optimised == 0 {
		return nil, diag.At(s.Pos, "the fast path never ran, so nothing was verified%s", with(verdict.Largest)).
			WithHint("a check that it makes at run time fails at these sizes, or the flags do not allow its --target")
	}
	verdict.Idle = most == 0
	slices.Sort(verdict.Threads)
	return verdict, nil
}

func (verdict *Verdict) try(ctx context.Context, program *Program, w *Workload, v Verification, ordinal int) error {
	counts := v.Threads[:1]
	if others := v.Threads[1:]; len(others) > 0 && !program.Serial {
		counts = []int{counts[0], others[ordinal%len(others)]}
	}
	optimised := false
	for _, threads := range counts {
		result, err := program.check(ctx, w, Run{Threads: threads, Timeout: v.Timeout})
		if err != nil && ctx.Err() == nil {
			err = &Failure{err, threads}
		}
		if err != nil {
			return err
		}
		if optimised = optimised || result.Optimised; !slices.Contains(verdict.Threads, threads) {
			verdict.Threads = append(verdict.Threads, threads)
		}
	}
	verdict.Trials++
	verdict.Optimised += int(bit(optimised))
	verdict.Decayed = verdict.Decayed && w.Decayed
	return nil
}

// draw makes the workload of one trial.
func (s *Subject) draw(ctx context.Context, original *Program, v Verification, ordinal int) (*Workload, error) {
	random := rand.New(rand.NewPCG(v.Seed, uint64(ordinal)))
	l, err := s.shape.awkward(s.session.Sizes, float64(ordinal+1)/float64(v.Trials), random)
	if err != nil {
		return nil, s.shape.blameSizes(err, s.session.Sizes)
	}
	recipes := []recipe{mixed, wide, positive, few, dominant, damped}
	first := []recipe{mixed, wide, positive, mixed, few}[ordinal%5]
	recipes = slices.Insert(slices.DeleteFunc(recipes, func(r recipe) bool { return r == first || r == wide }), 0, first)
	where := []placement{atEnd, atEnd, atStart}[ordinal%3]
	return s.prepare(ctx, original, trial{l, s.session.Sizes, where, recipes, random.Uint64(), v.Timeout})
}

// awkward chooses sizes around the lengths of vectors and tiles. They grow with progress, from 0 to 1.
func (s *shape) awkward(given Sizes, progress float64, random *rand.Rand) (*layout, error) {
	lengths := []int64{0, 1, 2, 3, 4, 5, 7, 8, 9, 13, 15, 16, 17, 23, 31, 32, 33, 47, 49, 63, 64, 65, 97, 127, 128, 129,
		193, 255, 257, 385, 511, 513, 769, 1024, 1031, 2053, 4099}
	reach := min(len(lengths), 3+int(progress*1.2*float64(len(lengths))))
	wishes, largest := map[*unknown]int64{}, int64(0)
	var sizes []*unknown
	for _, u := range s.unknowns {
		switch {
		case u.role == size || u.role == window && random.IntN(4) == 0:
			wishes[u] = lengths[max(random.IntN(reach), random.IntN(reach))]
			largest = max(largest, wishes[u])
			sizes = append(sizes, u)
		case u.role == window:
			wishes[u] = 1 + random.Int64N(9)
		default:
			wishes[u] = max(0, random.Int64N(6)-2)
		}
	}
	want := func(u *unknown) int64 {
		if u.isHidden() {
			return largest
		}
		return wishes[u]
	}
	for {
		// Early trials may have empty loops.
		at, err := point(nil), errNoSizes
		if progress <= 0.15 {
			at, err = s.choose(s.assumed, given, want)
		}
		if err != nil {
			at, err = s.chooseBest(given, want)
		}
		var l *layout
		if err == nil {
			l, err = s.measure(at)
		}
		sizes = slices.DeleteFunc(sizes, func(u *unknown) bool { return wishes[u] <= 3 })
		if len(sizes) == 0 || err == nil && l.instances <= maxTestInstances && l.bytes <= maxTestBytes {
			return l, err
		}
		// Shrinking one at a time leaves some long enough to span several tiles.
		u := sizes[random.IntN(len(sizes))]
		wishes[u], largest = wishes[u]/3|1, largest*2/3
	}
}
