package planner

import (
	"math"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// sizes is the planner's guess at the values of the parameters. It steers speed alone.
type sizes struct {
	likely presburger.Set // a box of values, whose far corner is the guess
	depth  int            // the most loops of symbolic length around any statement
}

// tinyHint is the largest value of a size macro that is taken to be a fixed width, as in
// #define K 3. Other values may be a test size, and must not stop the planner from tiling.
const tinyHint = 7

// guessSizes assumes a problem large enough to be worth optimising: the deeper its nests,
// the shorter each loop.
func guessSizes(region *model.Region) sizes {
	guess := sizes{likely: presburger.Where()}
	for _, s := range region.Statements {
		guess.depth = max(guess.depth, symbolicDepth(s))
	}
	usual := [...]int64{1, 1 << 20, 2048, 1000, 160, 64, 32}[min(guess.depth, 6)]
	for _, param := range region.Params {
		value := param.Var.Hint
		if value <= 0 || value > tinyHint {
			value = min(max(value, usual), 1<<24)
		}
		v := presburger.Var(param.Name)
		guess.likely = guess.likely.And(presburger.GE(v, presburger.Expr{}), presburger.LE(v, presburger.Const(value)))
	}
	return guess
}

func symbolicDepth(s *model.Statement) int {
	alone, depth := schedule.Nest{Leaves: []*schedule.Leaf{{Statement: s}}}, 0
	for _, counter := range s.Counters() {
		if _, length, fixed := alone.Range(schedule.Row{presburger.Var(counter)}); !fixed || length > maxWindowSide {
			depth++
		}
	}
	return depth
}

// An extent says how many values something takes.
type extent struct {
	trip int64 // at the likely sizes
	most int64 // at any size; math.MaxInt64 if there is no limit
}

// extent returns that of e in one iteration of the leaf's outer loops.
func (s sizes) extent(leaf *schedule.Leaf, outer int, e presburger.Expr) extent {
	self := deps.Dependence{From: leaf, To: leaf, Pairs: leaf.Domain.Intersect(leaf.Domain.Substitute(deps.Primes(leaf.Statement)))}
	pairs, distance := self.Inside(outer), self.Distance(e, e)
	likely, someLikely := pairs.Intersect(s.likely).Max(distance)
	most, bounded := pairs.Max(distance)
	switch {
	case !bounded:
		most = math.MaxInt64 - 1
	case !someLikely:
		likely = most
	}
	return extent{min(likely, math.MaxInt32) + 1, most + 1}
}

// A span is a counter that the loops around a nest leave free.
type span struct {
	name   string
	rising presburger.Expr
	extent
}

func (s sizes) spans(leaf *schedule.Leaf, outer int) []span {
	var spans []span
	alone := schedule.Nest{Leaves: []*schedule.Leaf{leaf}, Depth: outer}
	for _, loop := range leaf.Loops {
		if rising := schedule.Rising(loop); !alone.Fixes(schedule.Row{rising}) {
			spans = append(spans, span{loop.Counter, rising, s.extent(leaf, outer, rising)})
		}
	}
	return spans
}

// fits reports whether the extent is sure to fit in a tile of the given size.
func (x extent) fits(size int64) bool { return x.most <= size }

func (x extent) isOpen() bool { return x.most == math.MaxInt64 }

// filled returns the share of blocks of the given size that the extent fills. If its length
// is only a guess, the last block is taken to be half empty.
func (x extent) filled(size int64) float64 {
	share := 1.0
	if !x.isOpen() {
		share = float64(x.most) / float64((x.most+size-1)/size*size)
	}
	if x.trip < x.most {
		share *= float64(x.trip) / (float64(x.trip) + float64(size-1)/2)
	}
	return share
}

func roundDown(n, multiple int64) int64 { return max(n/multiple, 1) * multiple }
