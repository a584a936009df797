package planner

import (
	"slices"

	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// How far ahead to prefetch, in bytes. The more rows share the lines in flight, the less each gets.
const (
	bytesInFlight                   = 8192
	nearestPrefetch, widestPrefetch = 512, 2048
)

// prefetch helps a kernel that streams through memory. The processor's own prefetcher stops at
// each page, and falls behind if there is much to compute for each line.
func (p *planner) prefetch(leaf *schedule.Leaf) {
	depth := leaf.Driver()
	if len(leaf.Loops) < max(p.sizes.depth, 1) || depth < 0 || leaf.Path[depth].At.IsAffine() || leaf.Path[depth].Loop.Prefetch > 0 {
		return
	}
	nest, rows := p.Tree.Around(leaf, depth), 0.0
	if !all(nest.Leaves, func(leaf *schedule.Leaf) bool {
		return leaf.Driver() == depth && leaf.Path[len(leaf.Path)-1].Loop.Mark == schedule.Vector
	}) {
		return
	}
	along, lane := leaf.CountersIn(leaf.Path[depth].At), leaf.CountersIn(leaf.Path[len(leaf.Path)-1].At)
	for _, s := range p.streamsOf([]*schedule.Leaf{leaf}) {
		access := s.members[0]
		scatters := s.written && len(s.members) == 1 && slices.ContainsFunc(lane, access.CrossesRows)
		if stride := strideOf(access, along[len(along)-1]); !leaf.Sweeps(access) || stride != unit && stride != near || scatters {
			continue
		}
		copies := s.rows("", 1)
		for _, level := range leaf.Path[depth+1:] {
			if slices.ContainsFunc(leaf.CountersIn(level.At), access.CrossesRows) {
				copies *= float64(level.Loop.Size)
			}
		}
		rows += copies
	}
	const mostRows = 16
	if 0 < rows && rows <= mostRows {
		distance := min(max(roundDown(int64(bytesInFlight/rows), nearestPrefetch), nearestPrefetch), widestPrefetch)
		p.apply(plan.Prefetch{Loop: p.Name(leaf, nest.Loop().Name), Bytes: distance})
	}
}
