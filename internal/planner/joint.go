package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// jointLoop is the pipeline for the passes of a stencil over a plane in the second cache. They
// become one vector loop, which hands values on in registers and the first cache.
type jointLoop struct{ *planner }

// jointVectors is the number of vectors in one iteration of a joint loop.
const jointVectors = 4

func (s jointLoop) rowsOf(g *group, earlier []stage) schedule.Row {
	leaves := slices.Concat(wholeOf(earlier).Leaves, g.Leaves)
	if len(g.axes) != 2 || g.Perfect() != 2 || !oneBody(g.Leaves) || s.lanes(g) == 1 || jointVectors*operationsOf(leaves...).count > maxCode {
		return nil
	}
	down, along := g.axes[0], g.axes[1]
	streams := g.isDense(along.name) && !along.fits(maxWindowPoints) && all(g.Leaves, func(leaf *schedule.Leaf) bool {
		return len(leaf.Path) == g.Depth+2 && leaf.Path[g.Depth].At.Equal(down.rising) && leaf.Path[g.Depth+1].At.Equal(along.rising) &&
			leaf.LaneSize() == leaves[0].LaneSize() && haveOneShape(leaf, leaves[0]) &&
			all(leaf.Accesses(), func(a model.Access) bool { return strideOf(a, along.name) <= unit })
	})
	if !streams || !g.carriesNothing(down) || !g.carriesNothing(along) {
		return nil
	}
	return g.Row(g.Depth)
}

// haveOneShape reports whether the bounds of two statements differ only by constants, so that
// few iterations of a joint loop run one without the other.
func haveOneShape(a, b *schedule.Leaf) bool {
	slopes := func(leaf *schedule.Leaf) (slopes []string) {
		dims := map[string]presburger.Expr{}
		for depth, name := range leaf.Counters() {
			dims[name] = presburger.Var(schedule.Dim(depth))
		}
		for _, c := range slices.Concat(leaf.Domain.Disjuncts()...) {
			if c.Equality {
				slopes = append(slopes, c.Expr.String())
			} else if c.Expr.Uses(leaf.Counters()...) {
				slopes = append(slopes, c.Expr.Substitute(dims).Plus(-c.Expr.Constant()).String())
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(slopes)))
	}
	return slices.Equal(slopes(a), slopes(b))
}

func (s jointLoop) join(stages []stage, _ context) bool {
	whole := wholeOf(stages)
	for i, stage := range stages {
		for _, leaf := range stage.Leaves {
			if stage.lag > 0 {
				s.apply(plan.Shift{Loop: plan.Loops{Statement: leaf.Name, Names: []string{stage.Loop().Name}}, By: stage.lag})
			}
		}
		if i > 0 {
			s.fuseLoops(stages[0].Nest, stage.Nest)
			s.fuseLoops(stages[0].Body(), stage.Body())
		}
	}
	s.apply(plan.Vectorise{Loop: s.Name(whole.Leaves[0], whole.Body().Loop().Name), Count: jointVectors * s.lanes(stages[0].group)})
	return true
}

// lagsFurther reports whether a stage needs one more row of lag, since within a row it would depend on other columns.
func (s jointLoop) lagsFurther(next stage, earlier []stage) bool {
	crosses := func(before stage) bool {
		return slices.ContainsFunc(s.links(before.Nest, next.Nest), func(d deps.Dependence) bool {
			d.Pairs = d.Pairs.And(presburger.EQ(d.Distance(before.rowOf(d.From), next.rowOf(d.To)), presburger.Expr{}))
			return !d.StaysWithin(next.Depth + 1)
		})
	}
	return slices.ContainsFunc(earlier, crosses)
}
