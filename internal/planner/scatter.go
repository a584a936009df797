package planner

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// gather turns a sum that scatters its terms into one that gathers them. The results are then
// parallel, and stay in registers:
//
//	for i, j: y[i+j] += x[i] * h[j]   ->   for m = i + j, and j falling: y[m] += x[m-j] * h[j]
//
// Each result gets its terms in the source's order, since j falls as i rises.
func (p *planner) gather(g *group, ctx context) bool {
	if len(g.Leaves) > 1 || !accumulates(g.main) || p.lanes(g) == 1 ||
		slices.ContainsFunc(operands(g.main), func(a model.Access) bool { return a.Array == g.main.Write.Array }) {
		return false
	}
	results, terms, lane := g.regroupByResult()
	if len(terms) == 0 || lane == nil || lane.fits(maxWindowSide) || !all(g.axes, func(a *axis) bool { return g.isDense(a.name) }) ||
		!all(g.main.Accesses(), func(a model.Access) bool { return strideOf(a, lane.name) <= unit }) {
		return false
	}
	var names []string
	var rows []schedule.Row
	for _, loop := range slices.Concat(results, terms) {
		names, rows = append(names, loop.name), append(rows, schedule.Row{loop.at})
	}
	outer := p.arrangeRows(g, names, rows)[:len(results)]
	if g.deservesThreads(ctx) {
		p.apply(plan.Parallel{Loops: p.Name(g.main, outer...)})
	}
	const vectors = 4
	p.apply(plan.Vectorise{Loop: p.Name(g.main, outer[len(outer)-1]), Count: vectors * p.lanes(g)})
	return true
}

// A slant is a new loop that takes the place of an axis.
type slant struct {
	*axis
	at presburger.Expr
}

// regroupByResult returns loops over the cells that the main statement sums into, and over the terms
// of one cell. Of two counters in a subscript, the longer gives way to the subscript; in the last,
// that is the lane. There are no terms unless some subscript has two counters and none has more.
func (g *group) regroupByResult() (results, terms []slant, lane *axis) {
	replacements, scatters := map[*axis]slant{}, false
	var seen []*axis
	for _, subscript := range g.main.Write.Subscripts {
		used := filter(g.axes, func(a *axis) bool { return subscript.Uses(a.name) })
		sign := func(a *axis) int64 { return subscript.Coefficient(a.name) * a.rising.Coefficient(a.name) }
		if len(used) > 2 || slices.ContainsFunc(used, func(a *axis) bool { return slices.Contains(seen, a) || sign(a)*sign(a) != 1 }) {
			return nil, nil, nil
		}
		if seen, lane = append(seen, used...), nil; len(used) == 0 {
			continue
		}
		if lane = used[0]; len(used) == 2 {
			first, second := used[0], used[1]
			term := slant{second, second.rising.Scale(-sign(first) * sign(second))}
			if first.trip < second.trip {
				lane, term = second, slant{first, first.rising}
			}
			replacements[first], scatters = term, true
		}
		var cell presburger.Expr
		for _, a := range used {
			cell = cell.Add(a.rising.Scale(sign(a)))
		}
		results = append(results, slant{lane, cell})
	}
	for _, a := range g.axes {
		if term, found := replacements[a]; found {
			terms = append(terms, term)
		} else if !slices.Contains(seen, a) {
			terms = append(terms, slant{a, a.rising})
		}
	}
	if !scatters {
		return nil, nil, nil
	}
	return results, terms, lane
}
