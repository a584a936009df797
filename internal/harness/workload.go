package harness

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"sync"
	"time"

	"polyloop/internal/diag"
)

// A Workload is data of some sizes, with the results that the original gets from it.
type Workload struct {
	Sizes   Sizes
	Work    Work
	Elapsed time.Duration // by the original's first call
	// Decayed is set if, on every kind of data, some results are NaN, infinite or subnormal.
	Decayed bool

	*layout
	given     Sizes
	overlap   *overlap
	blocks    []*block
	path      string // of the driver's input
	want      *Result
	shortened func(context.Context) (*Workload, error)
}

// A Request says how a workload differs from the usual one.
type Request struct {
	// Bytes, if not 0, is the most that the arrays should take. The user's sizes then do not count.
	Bytes   int64
	Uniform bool // all data is 1
}

// The sizes that the user leaves open grow until one of these is reached.
const (
	usualInstances = 3e8
	usualBytes     = 128 << 20
)

// slowInstances is the work from which one call of plain loops takes many seconds.
const slowInstances = 2e10

// Workload makes data for timing, and runs the original on it.
func (s *Subject) Workload(ctx context.Context, original *Program, request Request) (*Workload, error) {
	given := s.session.Sizes
	if request.Bytes > 0 {
		given = nil
	}
	recipes := []recipe{positive, dominant, damped, mixed, few}
	if s.shape.branches() {
		recipes = []recipe{mixed, positive, dominant, damped, few}
	}
	if request.Uniform {
		recipes = []recipe{uniform}
	}
	l, err := s.shape.largest(given, math.MaxInt32, cmp.Or(request.Bytes, usualBytes))
	if err != nil {
		return nil, s.shape.blameSizes(err, given)
	}
	work, err := l.work()
	if err != nil {
		return nil, err
	}
	if work.Iterations == 0 {
		return nil, diag.At(s.Pos, "the loops do nothing%s", with(given)).WithHint("give other sizes with -p")
	}
	w, err := s.prepare(ctx, original, trial{layout: l, given: given, where: staggered, recipes: recipes})
	if err != nil {
		return nil, err
	}
	w.Work, w.shortened = work, s.shortener(original, given, recipes)
	return w, nil
}

// shortener returns a function that makes, once, a workload with short loops.
// The user's sizes keep their remainders, on which code by hand may rely.
func (s *Subject) shortener(original *Program, given Sizes, recipes []recipe) func(context.Context) (*Workload, error) {
	short := Sizes{}
	for name, value := range given {
		short[name] = min(value, 4096+value%512)
	}
	var once sync.Once
	var w *Workload
	var err error
	return func(ctx context.Context) (*Workload, error) {
		once.Do(func() {
			var l *layout
			if l, err = s.shape.largest(short, maxTestSize, usualBytes); err == nil {
				w, err = s.prepare(ctx, original, trial{layout: l, given: short, where: staggered, recipes: recipes})
			}
		})
		return w, err
	}
}

// A trial is a workload yet to be made.
type trial struct {
	*layout
	given   Sizes
	where   placement
	overlap *overlap // nil if the arrays lie apart
	recipes []recipe // to try, in order
	seed    uint64
	timeout time.Duration
}

// prepare makes a workload from the first recipe on which the original runs and its results do not
// decay, or else from the one on which the fewest do.
func (s *Subject) prepare(ctx context.Context, original *Program, t trial) (*Workload, error) {
	if t.instances > slowInstances {
		s.session.warn(diag.At(s.Pos, "warning: each call runs up to %.1e statements%s, so this may take long", t.instances, with(s.shape.labelled(t.at))).
			WithHint("choose smaller sizes with -p"))
	}
	w, err := s.tryRecipes(ctx, original, t, false)
	if _, faulted := errors.AsType[*Fault](err); faulted && t.mayFallShort() {
		return s.tryRecipes(ctx, original, t, true)
	}
	return w, err
}

func (s *Subject) tryRecipes(ctx context.Context, original *Program, t trial, roomy bool) (best *Workload, err error) {
	fewest := math.MaxInt
	for _, r := range t.recipes {
		w, failure := s.cook(ctx, original, t, r, roomy)
		if fault, faulted := errors.AsType[*Fault](failure); faulted && !fault.hung {
			err = cmp.Or(err, failure)
			continue
		} else if failure != nil {
			return nil, failure
		}
		if decayed := w.decayed(w.want); decayed < fewest {
			w.Decayed, fewest = decayed > 0, decayed
			best, w = w, best
		}
		if w != nil {
			w.Discard()
		}
		if fewest == 0 {
			break
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

func (s *Subject) cook(ctx context.Context, original *Program, t trial, r recipe, roomy bool) (*Workload, error) {
	file, err := os.CreateTemp(s.session.Dir, "data")
	if err != nil {
		return nil, err
	}
	w := &Workload{Sizes: s.shape.labelled(t.at), layout: t.layout, given: t.given, overlap: t.overlap, blocks: t.arrange(t.where, roomy, t.overlap), path: file.Name()}
	for _, macro := range s.session.macros {
		w.Sizes[macro] = s.session.Sizes[macro]
	}
	for _, port := range s.shape.ports {
		if value, given := t.given[port.Label]; given {
			w.Sizes[port.Label] = value
		}
	}
	if err = errors.Join(file.Close(), w.save(w.fill(r, t.seed))); err == nil {
		w.want, err = original.Run(ctx, w, Run{Threads: 1, Timeout: t.timeout, keep: true})
	}
	if err != nil {
		w.Discard()
		return nil, err
	}
	w.Elapsed = duration(w.want.Seconds[0])
	return w, nil
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// Discard frees the workload's file before the session ends.
func (w *Workload) Discard() { discard(w.path) }
