package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"polyloop/internal/harness"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// A candidate is a plan that has been built.
type candidate struct {
	steps   plan.Plan      // written out in full
	tree    *schedule.Tree // nil for the user's own loops
	program *harness.Program

	cost     float64 // its time, as a multiple of the default's
	explored bool    // all its neighbours have been tried
}

// A lab makes and measures candidates.
type lab interface {
	// build returns nil if the plan is refused. It may be called on several goroutines.
	build(ctx context.Context, steps plan.Plan) *candidate
	// verify reports whether the candidate gives the results of the original.
	verify(ctx context.Context, c *candidate) bool
	// time returns the seconds of one call, or +Inf.
	time(ctx context.Context, c *candidate) float64
}

// A search climbs from plan to faster plan. It tries the seeds and the neighbours of the best
// so far, and when these run out those of the runners-up.
type search struct {
	lab
	width int // how many plans to build at once

	seeds  []func() plan.Plan
	ranked []*candidate // the best first
	seen   map[string]bool
	// failures counts how often each move has not helped. Those with the fewest come first, so
	// that a better plan does not send the search back to the start of its list.
	failures map[string]int
}

const (
	worthwhile = 0.97 // a candidate must be this much faster to displace the best
	runnersUp  = 1.15 // and at most this much slower to have its neighbours tried
)

// run searches until ctx ends or nothing is left to try. It returns the best plan, and which of the two it was.
func (s *search) run(ctx context.Context, start *candidate) (best *candidate, exhausted bool) {
	start.cost = 1
	s.ranked, s.seen, s.failures = []*candidate{start}, map[string]bool{start.steps.String(): true}, map[string]int{}
	for ctx.Err() == nil {
		moves := s.next()
		if len(moves) == 0 {
			return s.ranked[0], true
		}
		// Compilers would disturb the timing, so the two take turns.
		built := make([]*candidate, len(moves))
		var builders sync.WaitGroup
		for i, m := range moves {
			builders.Go(func() { built[i] = s.build(ctx, m.steps) })
		}
		builders.Wait()
		for i, c := range built {
			if c == nil || !s.isNew(c.steps, moves[i].steps) || !s.verify(ctx, c) || !s.enter(ctx, c) {
				s.failures[moves[i].name]++
			}
		}
	}
	return s.ranked[0], false
}

// isNew notes a plan's full form, which may be one that another move has led to.
func (s *search) isNew(full, asked plan.Plan) bool {
	known := s.seen[full.String()] && full.String() != asked.String()
	s.seen[full.String()] = true
	return !known
}

// next returns the moves to try now. Seeds and neighbours alternate, so that a short budget gets some of each.
func (s *search) next() []move {
	var moves []move
	take := func(m move) bool {
		fresh := len(m.steps) > 0 && !s.seen[m.steps.String()]
		if s.seen[m.steps.String()] = true; fresh {
			moves = append(moves, m)
		}
		return fresh
	}
	for progress := true; progress && len(moves) < s.width; {
		before := len(moves)
		for ; len(s.seeds) > 0 && len(moves) == before; s.seeds = s.seeds[1:] {
			take(move{"seed", s.seeds[0]()})
		}
		for _, c := range s.ranked {
			if c.tree == nil || c.explored || c.cost > runnersUp*s.ranked[0].cost {
				continue
			}
			near := neighbours(c.steps, c.tree)
			slices.SortStableFunc(near, func(a, b move) int { return s.failures[a.name] - s.failures[b.name] })
			if c.explored = !slices.ContainsFunc(near, take); !c.explored {
				break
			}
		}
		progress = len(moves) > before
	}
	return moves
}

// enter times a candidate in turns with the best, since the machine's speed drifts, and ranks it.
// It reports whether the candidate is the new best.
func (s *search) enter(ctx context.Context, c *candidate) bool {
	best, mine, theirs := s.ranked[0], math.Inf(1), math.Inf(1)
	// After each round, a candidate that is slower than this has lost.
	for _, hopeless := range []float64{1.3, 1.05, worthwhile, worthwhile, worthwhile} {
		mine, theirs = min(mine, s.time(ctx, c)), min(theirs, s.time(ctx, best))
		if ctx.Err() != nil || math.IsInf(mine+theirs, 1) {
			return false
		}
		if mine > hopeless*theirs {
			break
		}
	}
	wins := mine <= worthwhile*theirs
	if c.cost = best.cost * mine / theirs; !wins {
		c.cost = max(c.cost, best.cost)
	}
	s.ranked = append(s.ranked, c)
	slices.SortStableFunc(s.ranked, func(a, b *candidate) int { return cmp.Compare(a.cost, b.cost) })
	return wins
}
