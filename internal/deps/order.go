package deps

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A rank says what puts one instance before another in the source; the higher it is, the closer
// they are. With 2d + 1, it is an earlier iteration of the loop at depth d. With 2d, it is
// the text, within one iteration of the d loops that enclose both.
type rank int

// An order says how two statements stand to each other in the source.
type order struct {
	shared  int  // the number of loops around both
	textual bool // within one iteration of them, the first comes first
}

// orderOf compares two source statements. With orSame set, an instance precedes itself.
func (a *Analysis) orderOf(s, t *model.Statement, orSame bool) order {
	return order{sharedLoops(s, t), s == t && orSame || a.positions[s] < a.positions[t]}
}

func sharedLoops(s, t *model.Statement) int {
	depth := 0
	for depth < min(len(s.Loops), len(t.Loops)) && s.Loops[depth] == t.Loops[depth] {
		depth++
	}
	return depth
}

// A way is the condition on a pair of instances for the first to precede the second at one rank.
type way struct {
	rank  rank
	holds []presburger.Constraint
}

// ways returns all ways to precede an instance of the second statement, outermost loop first.
func (o order) ways(second *model.Statement) []way {
	var ways []way
	var same []presburger.Constraint
	primes := Primes(second)
	for depth, loop := range second.Loops[:o.shared] {
		at := schedule.Rising(loop)
		later := at.Substitute(primes)
		ways = append(ways, way{rank(2*depth + 1), append(slices.Clone(same), presburger.LT(at, later))})
		same = append(same, presburger.EQ(at, later))
	}
	if o.textual {
		ways = append(ways, way{rank(2 * o.shared), same})
	}
	return ways
}
