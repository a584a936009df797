package harness

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"polyloop/internal/diag"
)

// UsualTrials is how many make a thorough verification.
const UsualTrials = 40

// The budgets of a verification.
const (
	maxTestSize      = 5000   // of a loop whose sums may be regrouped
	longTestSize     = 70_001 // of one that is longer than any tile
	maxTestInstances = 2e7    // of one trial, if its sizes can shrink
	maxTestBytes     = 16 << 20
	maxAllInstances  = 1e10 // of all trials, if they cannot
)

// A Verification says how to compare a program with the original.
type Verification struct {
	Seed     uint64
	Trials   int
	Threads  []int // each trial runs on the first count, and on one of the others
	Timeout  time.Duration
	Progress func() // after each of the Trials, or nil
}

// A Verdict sums up trials that found no difference.
type Verdict struct {
	Name        string  `json:"name"`
	Position    string  `json:"position"`
	Tolerance   float64 `json:"tolerance"` // 0 if the bits were compared
	Trials      int     `json:"trials"`
	Optimised   int     `json:"fastPath"`    // how many of them took the fast path
	Overlapping int     `json:"overlapping"` // further trials, in which arrays shared memory
	Threads     []int   `json:"threads"`     // the counts that were used
	Largest     Sizes   `json:"largest"`     // of the trial with the most work
	Skipped     int     `json:"skipped"`     // trials that could not be made
	// Warnings say what makes the trials weaker evidence than usual.
	Warnings []*diag.Diagnostic `json:"-"`
}

// A Failure is a trial in which the program went wrong. Its error is a *Mismatch or a *Fault.
type Failure struct {
	error
	Threads int
	Seed    uint64
	Overlap string // how the arrays shared memory, if they did
}

func (f *Failure) Error() string {
	text := fmt.Sprintf("%v\n  on %s, with --seed %d", f.error, diag.Count(f.Threads, "thread"), f.Seed)
	if f.Overlap != "" {
		text += ", where " + f.Overlap
	}
	return text
}

func (f *Failure) Unwrap() error { return f.error }

type verifier struct {
	*Verdict
	opts              Verification
	subject           *Subject
	original, program *Program
	most, spent       float64 // instances: of the largest trial, and of all
	obstacle          error   // to the last trial that was skipped
	ordinary          bool    // some trial had only ordinary numbers as results
}

// Verify runs both programs on generated data of many sizes, from small to large, and compares their
// results. A fast path then gets up to a quarter as many again, with arrays that overlap.
func (s *Subject) Verify(ctx context.Context, original, program *Program, opts Verification) (*Verdict, error) {
	v := &verifier{Verdict: &Verdict{Name: s.Name, Position: s.Pos.String(), Tolerance: program.Tolerance()},
		opts: opts, subject: s, original: original, program: program}
	err := v.run(ctx)
	if _, placed := errors.AsType[*diag.Diagnostic](err); err != nil && !placed { // put the region's place and name in front
		err = fmt.Errorf("%w: %w", diag.At(s.Pos, "%s", s.Name), err)
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(v.Threads)
	v.addWarnings()
	return v.Verdict, nil
}

func (v *verifier) run(ctx context.Context) error {
	switch err := v.apart(ctx); {
	case err != nil:
		return err
	case v.Trials == 0:
		return v.obstacle
	case v.program.FastPath != nil && v.Optimised == 0:
		return diag.At(v.subject.Pos, "the fast path never ran, so nothing was verified%s", with(v.Largest)).
			WithHint("a check that it makes at run time fails at these sizes, or the flags do not allow its --target")
	}
	return v.overlapping(ctx)
}

func (v *verifier) addWarnings() {
	pos := v.subject.Pos
	if v.most == 0 {
		v.Warnings = append(v.Warnings, diag.At(pos, "warning: the loops did nothing in any trial"))
	}
	if !v.ordinary {
		v.Warnings = append(v.Warnings, diag.At(pos, "warning: on all data some results are NaN, infinite or subnormal, which may hide a fault"))
	}
	if v.Skipped > v.Trials/4 {
		v.Warnings = append(v.Warnings, diag.At(pos, "warning: %s skipped; in the last, %v", diag.Count(v.Skipped, "trial"), v.obstacle))
	}
	if v.program.Serial {
		v.Warnings = append(v.Warnings, diag.At(pos, "warning: %s builds no OpenMP, so only one thread was tried", v.program.Command[0]).WithHint(OpenMPHint))
	}
}

// apart makes the trials in which each array has its own memory.
func (v *verifier) apart(ctx context.Context) error {
	for i := 0; i < v.opts.Trials && v.spent < maxAllInstances; i++ {
		var w *Workload
		t, err := v.draw(i, float64(i+1)/float64(v.opts.Trials))
		if err == nil {
			w, err = v.subject.prepare(ctx, v.original, t)
		}
		if v.opts.Progress != nil {
			v.opts.Progress()
		}
		if isObstacle(err) {
			v.Skipped, v.obstacle = v.Skipped+1, err
			continue
		} else if err != nil {
			return err
		}
		optimised, err := v.try(ctx, w, i)
		if err != nil {
			return err
		}
		v.Trials, v.Optimised, v.ordinary = v.Trials+1, v.Optimised+int(bit(optimised)), v.ordinary || !w.Decayed
		if w.instances >= v.most {
			v.most, v.Largest = w.instances, w.Sizes
		}
	}
	return nil
}

// overlapping makes the trials of the overlap check, each with another overlap. Code by hand has no such check.
func (v *verifier) overlapping(ctx context.Context) error {
	const smallish = 0.4
	for i := 0; v.program.FastPath != nil && i < v.opts.Trials/4 && v.spent < maxAllInstances; i++ {
		t, err := v.draw(v.opts.Trials+i, smallish)
		if err != nil {
			continue
		}
		overlaps := t.overlaps()
		if i >= len(overlaps) {
			break
		}
		t.overlap = &overlaps[rand.New(rand.NewPCG(v.opts.Seed, 0)).Perm(len(overlaps))[i]]
		w, err := v.subject.prepare(ctx, v.original, t)
		if isObstacle(err) {
			continue
		} else if err == nil {
			_, err = v.try(ctx, w, i)
		}
		if err != nil {
			return err
		}
		v.Overlapping++
	}
	return nil
}

// isObstacle reports whether an error only rules out one trial, as a division by a size of 0 does.
func isObstacle(err error) bool {
	fault, faulted := errors.AsType[*Fault](err)
	_, unfit := errors.AsType[*diag.Diagnostic](err)
	return unfit || faulted && !fault.hung || errors.Is(err, errNoSizes)
}

// try checks the program on a workload, which it uses up, and reports whether the fast path ran.
func (v *verifier) try(ctx context.Context, w *Workload, ordinal int) (optimised bool, err error) {
	defer w.Discard()
	v.spent += w.instances
	counts := v.opts.Threads[:1]
	if others := v.opts.Threads[1:]; len(others) > 0 && !v.program.Serial {
		counts = []int{counts[0], others[ordinal%len(others)]}
	}
	for _, threads := range counts {
		result, err := v.program.check(ctx, w, Run{Threads: threads, Timeout: v.opts.Timeout})
		if err != nil && ctx.Err() == nil {
			err = &Failure{err, threads, v.opts.Seed, w.overlap.describe(w.blocks)}
		}
		if err != nil {
			return false, err
		}
		if optimised = optimised || result.Optimised && v.program.FastPath != nil; !slices.Contains(v.Threads, threads) {
			v.Threads = append(v.Threads, threads)
		}
	}
	return optimised, nil
}

// draw chooses the sizes and the data of one trial.
func (v *verifier) draw(ordinal int, progress float64) (trial, error) {
	shape, given := v.subject.shape, v.subject.session.Sizes
	random, most := rand.New(rand.NewPCG(v.opts.Seed, uint64(ordinal))), reach{longTestSize, maxTestInstances}
	if !v.program.Exact {
		most.size = maxTestSize - 1
	}
	if (ordinal+1)%UsualTrials == 0 { // so that a nest of three equal loops leaves its first tile too
		most.instances *= 10
	}
	l, err := shape.awkward(given, progress, most, random)
	recipes := []recipe{mixed, wide, positive, few, dominant, damped}
	first := []recipe{mixed, wide, positive, mixed, few}[ordinal%5]
	recipes = slices.Insert(slices.DeleteFunc(recipes, func(r recipe) bool { return r == first || r == wide }), 0, first)
	where := []placement{atEnd, atEnd, atStart}[ordinal%3]
	return trial{layout: l, given: given, where: where, recipes: recipes, seed: random.Uint64(), timeout: v.opts.Timeout}, shape.blameSizes(err, given)
}
