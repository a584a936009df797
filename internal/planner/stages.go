package planner

import (
	"slices"

	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A stage is one of several neighbouring nests that pass over the same rows of their arrays.
// One after the other, each fetches all the rows again. Run together, each a few rows behind
// those that feed it, they find them in the cache:
//
//	for i { B[i] = f(A[i]) }                for i { B[i] = f(A[i])
//	for i { C[i] = g(B[i], B[i+1]) }   ->           C[i-1] = g(B[i-1], B[i]) }
type stage struct {
	*group
	at  schedule.Row // the row that each instance works on
	lag int64
}

// A pipeline is a way to run stages together.
type pipeline interface {
	// rowsOf returns the stage's at, or nil if the group cannot follow the given stages.
	rowsOf(g *group, earlier []stage) schedule.Row
	// lagsFurther reports whether the least lag that keeps the order of the rows is too little.
	lagsFurther(next stage, earlier []stage) bool
	// join plans two or more stages, or reports that they have a better way.
	join(stages []stage, ctx context) bool
}

// inStages plans the runs of siblings that make a pipeline, and hands the stretches between them to others.
func (p *planner) inStages(siblings []schedule.Nest, ctx context, others func([]schedule.Nest)) {
	var way pipeline
	switch {
	case p.ambition == InnerLoopsOnly:
	case ctx.cached:
		way = jointLoop{p}
	case !ctx.blocked:
		way = slabs{p}
	}
	planned := 0
	for next := 0; way != nil && next+1 < len(siblings); next++ {
		stages := p.leadingStages(way, siblings[next:])
		if len(stages) > 1 && way.join(stages, ctx) {
			others(siblings[planned:next])
			planned = next + len(stages)
			next = planned - 1
		}
	}
	others(siblings[planned:])
}

// leadingStages returns as many of the first nests as make a pipeline.
func (p *planner) leadingStages(way pipeline, nests []schedule.Nest) (stages []stage) {
	for _, nest := range nests {
		if nest.Loop() == nil || len(wholeOf(stages).Leaves)+len(nest.Leaves) > maxFused {
			break
		}
		next := stage{group: p.group(nest, p.within(nest))}
		if next.at = way.rowsOf(next.group, stages); next.at == nil || !p.trail(&next, stages) {
			break
		}
		if way.lagsFurther(next, stages) {
			next.lag++
		}
		stages = append(stages, next)
	}
	return stages
}

// trail sets the least lag with which a stage keeps its dependences on earlier ones, if a small one will do.
func (p *planner) trail(next *stage, earlier []stage) bool {
	for _, s := range earlier {
		for _, d := range p.links(s.Nest, next.Nest) {
			least, bounded := d.Pairs.Min(d.Distance(s.rowOf(d.From), next.at[slices.Index(next.Leaves, d.To)]))
			if !bounded || -least > maxShift {
				return false
			}
			next.lag = max(next.lag, -least)
		}
	}
	return true
}

// rowOf returns the iteration of the joint loop in which a leaf of the stage runs.
func (s stage) rowOf(leaf *schedule.Leaf) presburger.Expr {
	return s.at[slices.Index(s.Leaves, leaf)].Plus(s.lag)
}

func wholeOf(stages []stage) (whole schedule.Nest) {
	for _, s := range stages {
		whole = schedule.Nest{Leaves: append(whole.Leaves, s.Leaves...), Depth: s.Depth}
	}
	return whole
}
