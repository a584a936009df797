package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A kernel is a choice of innermost code: rows copies of a jammed loop, each with some
// vectors along another, all inside a driving loop. The driver may be the vector loop
// itself, which then streams; or one that carries a dependence, with values in registers.
type kernel struct {
	driver, jam, vector  *axis // the last two may be nil
	rows, vectors, lanes int64
	skew                 int64   // how far each row lags behind the one before, in iterations of the driver
	chain                float64 // the latency that one iteration of the driver cannot hide
}

// width returns the iterations of the vector loop in one block.
func (k kernel) width() int64 { return k.vectors * k.lanes }

// label returns the axis's counter, or a name that nothing uses if there is no axis.
func (a *axis) label() string {
	if a == nil {
		return ""
	}
	return a.name
}

// loops returns the group's axes from the outermost to the driver. If the driver is the
// last loop of an accumulation, the others join it inside the blocks.
func (k kernel) loops(g *group) (outer, blocks, inner []*axis) {
	for _, a := range g.axes {
		switch {
		case a == k.jam || a == k.vector || a == k.driver:
		case g.accumulatesAlong(k.driver) && g.accumulatesAlong(a):
			inner = append(inner, a)
		default:
			outer = append(outer, a)
		}
	}
	if k.driver != k.vector {
		inner = append(inner, k.driver)
	}
	return outer, filter([]*axis{k.jam, k.vector}, func(a *axis) bool { return a != nil }), inner
}

// kernel turns a group whose statements share one body into its cheapest kernel.
func (p *planner) kernel(g *group, ctx context) bool {
	if !oneBody(g.Leaves) || len(g.axes) == 0 {
		return false
	}
	k := p.bestKernel(g)
	if len(g.Leaves) > 1 && k.vector == nil && k.jam == nil && len(g.axes) > 1 {
		return false // the statements may part further in
	}
	outer, blocks, inner := k.loops(g)
	if !ctx.blocked && slices.ContainsFunc(outer, func(a *axis) bool { return a.trip > 1 }) {
		return false // once those loops are fixed, there may be more to gain
	}
	names := p.arrangeSourceLoops(g, slices.Concat(outer, blocks, inner))
	if k.skew != 0 {
		p.apply(plan.Skew{Loops: p.Name(g.main, names[k.driver], names[k.jam]), Factor: k.skew})
	}
	p.markPoints(g, k, names)
	return true
}

// arrangeSourceLoops gives a group with one body its source loops, unskewed, in the given order.
func (p *planner) arrangeSourceLoops(g *group, order []*axis) map[*axis]string {
	rows := make([]schedule.Row, len(order))
	for i, a := range order {
		rows[i] = slices.Repeat(schedule.Row{a.rising}, len(g.Leaves))
	}
	names := map[*axis]string{}
	for i, name := range p.arrangeRows(g, order, rows) {
		names[order[i]] = name
	}
	return names
}

func (p *planner) markPoints(g *group, k kernel, names map[*axis]string) {
	if k.jam != nil {
		p.apply(plan.Jam{Loop: p.Name(g.main, names[k.jam]), Count: k.rows})
	}
	if k.vector != nil {
		p.apply(plan.Vectorise{Loop: p.Name(g.main, names[k.vector]), Count: k.width()})
	}
}

// lanes returns how many instances of the group fit in a vector: 1 if it cannot use vectors.
func (p *planner) lanes(g *group) int64 {
	lanes := int64(p.Target.VectorBytes)
	for _, leaf := range g.Leaves {
		if leaf.LaneSize() == 0 {
			return 1
		}
		lanes = min(lanes, int64(p.Target.VectorBytes/leaf.LaneSize()))
	}
	return lanes
}

// bestKernel tries every legal choice of driver, jammed loop and vector loop. The source's
// own order comes first, so there is always one.
func (p *planner) bestKernel(g *group) kernel {
	model := &costModel{planner: p, group: g, ops: operationsOf(g.Leaves...), streams: streamsOf(g.Leaves)}
	directions := p.directions(g)
	dense := append(filter(g.axes, func(a *axis) bool { return a.trip > 1 && g.isDense(a.name) }), nil)
	slices.Reverse(dense)
	var best kernel
	var bestCost float64
	for _, driver := range slices.Backward(g.axes) {
		for _, vector := range dense {
			for _, jam := range dense {
				k := kernel{driver: driver, jam: jam, vector: vector, lanes: 1}
				if vector != nil {
					k.lanes = p.lanes(g)
					for k.lanes > 2 && vector.fits(k.lanes/2) {
						k.lanes /= 2
					}
				}
				if jam != nil && (jam == driver || jam == vector) || vector != nil && k.lanes == 1 || !directions.admit(&k) {
					continue
				}
				for _, k := range k.shapes(directions) {
					if cost, ok := model.cost(k); ok && (best.driver == nil || cost < 0.98*bestCost) {
						best, bestCost = k, cost
					}
				}
			}
		}
	}
	return best
}

// shapes lists the numbers of rows and vectors worth trying.
func (k kernel) shapes(d directions) []kernel {
	rows, vectors := []int64{1}, []int64{1}
	if k.jam != nil {
		rows = []int64{2, 4, 8, 16}
	}
	if k.vector != nil {
		vectors = []int64{1, 2, 4, 8}
	}
	chain, throughRows := d.chain(k)
	var shapes []kernel
	for _, k.rows = range rows {
		for _, k.vectors = range vectors {
			if k.chain = chain; throughRows {
				k.chain *= float64(k.rows)
			}
			// Sixteen rows would need more pointers than there are registers.
			if k.rows <= 8 || k.vector != nil && k.vectors == 1 && !throughRows {
				shapes = append(shapes, k)
			}
		}
	}
	return shapes
}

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
				if !dep.Pairs.And(c).IsEmpty() {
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
// to make the rows of a scalar recurrence independent of each other.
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
		if k.vector == nil && k.jam != nil && len(inner) == 1 && signs[k.jam] == forward && signs[k.driver] != forward &&
			!dep.First.SameCell(dep.Second) {
			if !k.lag(dep) {
				return false
			}
			continue
		}
		if kept, settled = follow(dep, signs, beforeLanes); !kept || !settled && k.vector != nil && signs[k.vector] != level {
			return false
		}
	}
	return true
}

// lag raises the skew until a dependence between rows runs forward along the driver.
func (k *kernel) lag(dep deps.Dependence) bool {
	for skew := max(k.skew, 1); skew <= maxSkew; skew++ {
		at := k.driver.rising.Add(k.jam.rising.Scale(skew))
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
	for i, dep := range d.group.deps {
		signs := d.signs[i]
		if _, settled := follow(dep, signs, outer); settled || dep.Kind&deps.Flow == 0 || signs[k.driver]&forward == 0 {
			continue
		}
		path := latency(dep.To.Value, func(read int) bool { return dep.To.Reads[read].SameCell(dep.Second) })
		if dep.Second.Uses(k.driver.name) {
			path += floatLatency // through memory
		}
		cycles = max(cycles, path)
		throughRows = throughRows || k.jam != nil && !dep.From.Write.Uses(k.jam.name)
	}
	return cycles, throughRows
}
