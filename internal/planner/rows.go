package planner

import (
	"fmt"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Limits of the search for a row.
const (
	maxSkew     = 8
	maxShift    = 16
	shortLoop   = 7 // too short to be worth a search
	maxRounds   = 24
	maxLoops    = 8
	maxUnknowns = 120
)

// A rowSearch is the affine scheduler. Like Pluto's (Bondhugula, Hartono, Ramanujam and
// Sadayappan, "A practical automatic polyhedral parallelizer and locality optimizer", 2008)
// it looks for one loop at a time, c·counters + shift for each statement with small c >= 0,
// in which no dependence runs backwards, by integer programming.
//
// It differs in two ways. The caller says which counter of the main statement the loop is
// to follow, since the kernel has been chosen first. And the constraints do not come from
// Farkas' lemma but from counterexamples: solve with the constraints so far, ask each
// dependence for its worst pair of instances, and forbid that one. For
//
//	for t { for i { B[i] = A[i+1] } for i { A[i] = B[i+1] } }
//
// the first try, i for both, fails on the pair S0(t, i+1) -> S1(t, i), which shifts S1 by 1;
// the next fails across time steps, and the third, 2t + i and 2t + i + 1, holds. This is
// exact over the integers, for strides and tiles too, and the programs stay tiny.
type rowSearch struct {
	*planner
	group *group
	// witnesses are the distances of the pairs found so far, as functions of the unknowns.
	witnesses []presburger.Expr
	// mirror, if set, makes the search run all loops backwards but this one.
	mirror *model.Loop
}

func (s *rowSearch) along(loop *model.Loop) presburger.Expr {
	if s.mirror != nil && loop != s.mirror {
		return schedule.Rising(loop).Neg()
	}
	return schedule.Rising(loop)
}

func coefficientOf(leaf, depth int) string { return fmt.Sprintf("c%d_%d", leaf, depth) }

func shiftOf(leaf int) string { return coefficientOf(leaf, -1) }

// find returns a row that is the given counter for the main statement, perhaps skewed by
// some others, or nil. A parallel row must carry no dependence at all.
func (s *rowSearch) find(counter span, skewBy []span, parallel bool) schedule.Row {
	bounds, objectives, natural := s.program(counter.name, skewBy)
	hasFreedom := len(s.group.Leaves) > 1 || len(skewBy) > 0
	if !hasFreedom || len(bounds) > 2*maxUnknowns || len(s.group.main.Loops) > maxLoops || counter.fits(shortLoop) {
		row := s.rowOf(natural)
		if slices.ContainsFunc(s.group.deps, func(d deps.Dependence) bool { _, broken := s.breaks(row, d, parallel); return broken }) {
			return nil
		}
		return row
	}
	solution := natural
	for range maxRounds {
		if !s.satisfies(solution, parallel) {
			program := presburger.Where(bounds...)
			for _, w := range s.witnesses {
				// The two signs of a direction make an equality, which the solver removes outright.
				program = program.And(presburger.Constraint{Expr: w, Equality: parallel || slices.ContainsFunc(s.witnesses, w.Neg().Equal)})
			}
			s.spend(len(bounds))
			var ok bool
			if solution, ok = program.LexMinPoint(objectives...); !ok {
				return nil
			}
		}
		if row := s.rowOf(solution); !s.refute(row, parallel) {
			return row
		}
	}
	return nil
}

func (s *rowSearch) satisfies(solution map[string]int64, parallel bool) bool {
	return all(s.witnesses, func(w presburger.Expr) bool {
		distance := w.Eval(solution)
		return distance == 0 || distance > 0 && !parallel
	})
}

// program returns the bounds on the unknowns and what to minimise: the skew of the main
// statement, then how far the others are from the natural row, then the shifts. In the
// natural row, the statements inside the counter's loop follow it and the rest stand still.
// Where one must move, it had better match an axis of its result with one of the main result.
func (s *rowSearch) program(counter string, skewBy []span) (bounds []presburger.Constraint, objectives []presburger.Expr, natural map[string]int64) {
	main := s.group.main
	followed := main.Loops[slices.Index(main.Counters(), counter)]
	within := func(name string, low, high int64) presburger.Expr {
		v := presburger.Var(name)
		bounds = append(bounds, presburger.GE(v, presburger.Const(low)), presburger.LE(v, presburger.Const(high)))
		return v
	}
	var skews, deviations, shifts presburger.Expr
	natural = map[string]int64{}
	for i, leaf := range s.group.Leaves {
		shifts = shifts.Add(within(shiftOf(i), 0, maxShift))
		for depth, loop := range leaf.Loops {
			name := coefficientOf(i, depth)
			switch {
			case leaf == main && loop == followed:
				natural[name] = 1
				within(name, 1, 1)
			case leaf == main && slices.ContainsFunc(skewBy, func(other span) bool { return other.name == loop.Counter }):
				skews = skews.Add(within(name, 0, maxSkew))
			case leaf == main:
				within(name, 0, 0)
			case s.follows(leaf, loop, followed):
				natural[name] = 1
				c, missing := within(name, 0, maxSkew), within(name+"'", 0, 1)
				bounds = append(bounds, presburger.GE(c.Add(missing), presburger.Const(1)))
				deviations = deviations.Add(c).Add(missing.Scale(4))
			case leaf.Write.Uses(loop.Counter) == main.Write.Uses(counter):
				deviations = deviations.Add(within(name, 0, maxSkew).Scale(2))
			default:
				deviations = deviations.Add(within(name, 0, maxSkew).Scale(3))
			}
		}
	}
	return bounds, []presburger.Expr{skews, deviations, shifts}, natural
}

// follows reports whether a leaf's source loop runs in step with one of the main statement's:
// it is the same loop, an earlier step has fused the two, or both subscript their results alike.
func (s *rowSearch) follows(leaf *schedule.Leaf, loop, followed *model.Loop) bool {
	main := s.group.main
	for depth := s.group.Depth; depth < schedule.Shared(main, leaf); depth++ {
		if main.Path[depth].At.Equal(schedule.Rising(followed)) {
			return leaf.Path[depth].At.Sub(schedule.Rising(loop)).IsConstant()
		}
	}
	if slices.Contains(leaf.Loops, followed) {
		return loop == followed
	}
	written, mainWritten := leaf.Write.Subscripts, main.Write.Subscripts
	i := slices.IndexFunc(mainWritten, presburger.Var(followed.Counter).Equal)
	return i >= 0 && len(written) == len(mainWritten) && written[i].Equal(presburger.Var(loop.Counter)) && loop.Falling == followed.Falling
}

func (s *rowSearch) rowOf(solution map[string]int64) schedule.Row {
	row := make(schedule.Row, len(s.group.Leaves))
	base := solution[shiftOf(slices.Index(s.group.Leaves, s.group.main))]
	for i, leaf := range s.group.Leaves {
		row[i] = presburger.Const(solution[shiftOf(i)] - base)
		for depth, loop := range leaf.Loops {
			row[i] = row[i].Add(s.along(loop).Scale(solution[coefficientOf(i, depth)]))
		}
	}
	return row
}

// breaks reports whether a row breaks a dependence, and returns a distance that is then negative for some pair.
func (s *rowSearch) breaks(row schedule.Row, d deps.Dependence, parallel bool) (presburger.Expr, bool) {
	s.spend(1)
	distance := d.Distance(row[slices.Index(s.group.Leaves, d.From)], row[slices.Index(s.group.Leaves, d.To)])
	if !d.Pairs.Implies(presburger.GE(distance, presburger.Expr{})) {
		return distance, true
	}
	return distance.Neg(), parallel && !d.Pairs.Implies(presburger.LE(distance, presburger.Expr{}))
}

// refute adds witnesses from the dependences that the row breaks, and reports whether there were any.
func (s *rowSearch) refute(row schedule.Row, parallel bool) bool {
	const enough = 12
	broken := 0
	for _, d := range s.group.deps {
		distance, breaks := s.breaks(row, d, parallel)
		if !breaks {
			continue
		}
		from, to := slices.Index(s.group.Leaves, d.From), slices.Index(s.group.Leaves, d.To)
		for _, g := range worstPairs(d.Pairs, distance) {
			witness := s.position(to, d.To.Statement, g, deps.Primes(d.To.Statement)).Sub(s.position(from, d.From.Statement, g, nil))
			if !slices.ContainsFunc(s.witnesses, witness.Equal) {
				s.witnesses = append(s.witnesses, witness)
			}
		}
		if broken++; broken == enough {
			break
		}
	}
	return broken > 0
}

// worstPairs returns the directions in which the pairs extend without end, since no shift can
// make up for a negative distance along one, and the pair of least distance if there is a least.
func worstPairs(pairs presburger.Set, distance presburger.Expr) []presburger.Generator {
	var worst []presburger.Generator
	for _, constraints := range pairs.Disjuncts() {
		worst = append(worst, filter(presburger.Generators(constraints), func(g presburger.Generator) bool { return g.Denominator == 0 })...)
	}
	if point, ok := pairs.LexMinPoint(distance); ok {
		worst = append(worst, presburger.Generator{Coordinates: point, Denominator: 1})
	}
	return worst
}

// position returns where an instance runs, or how far a direction leads, as a function of a leaf's unknowns.
func (s *rowSearch) position(leaf int, statement *model.Statement, g presburger.Generator, rename map[string]presburger.Expr) presburger.Expr {
	at := presburger.Var(shiftOf(leaf)).Scale(g.Denominator)
	for depth, loop := range statement.Loops {
		at = at.Add(presburger.Var(coefficientOf(leaf, depth)).Scale(s.along(loop).Substitute(rename).Eval(g.Coordinates)))
	}
	return at
}
