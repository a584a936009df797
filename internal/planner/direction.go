package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A direction is the set of signs that a dependence's distance may have along an axis.
type direction uint8

const (
	backward direction = 1 << iota
	level
	forward
)

// directions summarises a group's dependences, for trying many orders quickly.
type directions struct {
	group *group
	signs []map[*axis]direction // for each of group.deps
}

func (p *planner) directions(g *group) directions {
	d := directions{group: g}
	zero := presburger.Expr{}
	for _, dep := range g.deps {
		signs := map[*axis]direction{}
		for _, a := range g.axes {
			distance := dep.Distance(a.rising, a.rising)
			for i, c := range []presburger.Constraint{presburger.LT(distance, zero), presburger.EQ(distance, zero), presburger.GT(distance, zero)} {
				if dep.Pairs.Meets(c) {
					signs[a] |= 1 << i
				}
			}
		}
		p.spend(3 * len(g.axes))
		d.signs = append(d.signs, signs)
	}
	return d
}

// follow walks a dependence down some loops. It reports whether they keep its order, and
// whether they settle all its pairs.
func follow(dep deps.Dependence, signs map[*axis]direction, axes []*axis) (kept, settled bool) {
	for _, a := range axes {
		if signs[a]&backward != 0 && !dep.Commutes {
			return false, false
		}
		if signs[a]&level == 0 {
			return true, true
		}
	}
	return true, false
}

// admit reports whether a kernel keeps all dependences. It sets the skew, if one is needed
// to make the rows of a recurrence independent of each other.
func (d directions) admit(k *kernel) bool {
	outer, blocks, inner := k.loops(d.group)
	beforeLanes := inner
	if k.jam != nil {
		beforeLanes = append(slices.Clip(inner), k.jam)
	}
	for i, dep := range d.group.deps {
		signs := d.signs[i]
		kept, settled := follow(dep, signs, outer)
		if !kept {
			return false
		}
		if settled {
			continue
		}
		if !dep.Commutes && slices.ContainsFunc(blocks, func(a *axis) bool { return signs[a]&backward != 0 }) {
			return false
		}
		if (k.vector == nil || k.jam == k.driver) && len(blocks) == 1 && len(inner) == 1 && signs[k.lagging()] == forward &&
			signs[k.driver] != forward && !dep.First.SameCell(*dep.Second) {
			if !k.lag(dep) {
				return false
			}
			continue
		}
		if kept, settled = follow(dep, signs, beforeLanes); !kept {
			return false
		}
		// The lanes of a streaming reduction may gather partial results.
		if !settled && k.vector != nil && signs[k.vector] != level && (!dep.Commutes || k.driver != k.vector) {
			return false
		}
	}
	return true
}

// lag raises the skew until a dependence between rows runs forward along the driver.
func (k *kernel) lag(dep deps.Dependence) bool {
	for skew := max(k.skew, 1); skew <= maxSkew; skew++ {
		at := k.driver.rising.Add(k.lagging().rising.Scale(skew))
		if dep.Pairs.Implies(presburger.GT(dep.Distance(at, at), presburger.Expr{})) {
			k.skew = skew
			return true
		}
	}
	return false
}

// chain returns the latency of the recurrences along a kernel's driver, and whether they
// also pass through its rows one after the other.
func (d directions) chain(k kernel) (cycles float64, throughRows bool) {
	outer, _, _ := k.loops(d.group)
	through := map[*schedule.Leaf]float64{}
	for i, dep := range d.group.deps {
		signs := d.signs[i]
		if _, settled := follow(dep, signs, outer); settled || dep.Kind&deps.Flow == 0 || signs[k.driver]&forward == 0 {
			continue
		}
		carried := func(read int) bool { return dep.To.Reads[read].SameCell(*dep.Second) }
		path := latency(dep.To.Value, carried)
		if dep.To.Guard != nil {
			path = max(path, latency(dep.To.Guard, carried)) + 1
		}
		if dep.Second.Uses(k.driver.name) && k.jam != k.driver {
			path += memoryLatency
		}
		if k.skew > 0 && k.vector != nil {
			path += shuffleLatency
		}
		cycles, through[dep.To] = max(cycles, path), max(through[dep.To], path)
		throughRows = throughRows || k.jam != nil && (k.jam == k.driver || !dep.From.Write.Uses(k.jam.name))
	}
	// A recurrence may pass through several statements; take it to pass through half.
	total := 0.0
	for _, leaf := range d.group.Leaves {
		total += through[leaf]
	}
	return max(cycles, total/2), throughRows
}
