package planner

import (
	"cmp"
	"slices"

	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// A kernel is a choice of innermost code: rows copies of a jammed loop, each with some
// vectors along another, all inside a driving loop. The driver may be the vector loop
// itself, which then streams; or one that carries a dependence, with values in registers.
type kernel struct {
	driver, jam, vector  *axis // the last two may be nil
	rows, vectors, lanes int64
	skew                 int64   // how far each row, or lane, lags behind the one before, in iterations of the driver
	chain                float64 // the latency that one iteration of the driver cannot hide
}

// width returns the iterations of the vector loop in one block.
func (k kernel) width() int64 { return k.vectors * k.lanes }

// lagging returns the axis by which the driver is skewed.
func (k kernel) lagging() *axis { return cmp.Or(k.vector, k.jam) }

func (k kernel) skewedRow(g *group) schedule.Row {
	return slices.Repeat(schedule.Row{k.driver.rising.Add(k.lagging().rising.Scale(k.skew))}, len(g.Leaves))
}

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
		case k.driver != k.vector && g.accumulatesAlong(k.driver) && g.accumulatesAlong(a):
			inner = append(inner, a)
		default:
			outer = append(outer, a)
		}
	}
	if k.driver != k.vector {
		inner = append(inner, k.driver)
	}
	return outer, filter([]*axis{k.jam, k.vector}, func(a *axis) bool { return a != nil && (a != k.jam || a != k.driver) }), inner
}

// kernel turns a group whose statements share one body into its cheapest kernel.
func (p *planner) kernel(g *group, ctx context) bool {
	if !oneBody(g.Leaves) || !g.inStep() || len(g.axes) == 0 {
		return false
	}
	k := p.bestKernel(g, ctx)
	if len(g.Leaves) > 1 && k.vector == nil && k.jam == nil && len(g.axes) > 1 {
		return false // the statements may part further in
	}
	outer, blocks, inner := k.loops(g)
	if !ctx.blocked && slices.ContainsFunc(outer, func(a *axis) bool { return a.trip > 1 }) {
		return false // once those loops are fixed, there may be more to gain
	}
	names := p.arrangeSourceLoops(g, slices.Concat(outer, blocks, inner), k)
	if k.skew != 0 && !g.Row(g.main.Depth(names[k.driver])).Equal(k.skewedRow(g)) {
		p.apply(plan.Skew{Loops: p.Name(g.main, names[k.driver], names[k.lagging()]), Factor: k.skew})
	}
	p.markPoints(g, k, names)
	return true
}

// arrangeSourceLoops gives a group with one body its source loops, in the given order. A loop
// that is skewed only by loops outside the kernel stays so, which keeps its blocks aligned
// with its tiles. A vector loop along rows is aligned with memory instead.
func (p *planner) arrangeSourceLoops(g *group, order []*axis, k kernel) map[*axis]string {
	outer, _, _ := k.loops(g)
	rows := make([]schedule.Row, len(order))
	for i, a := range order {
		rows[i] = slices.Repeat(schedule.Row{a.rising}, len(g.Leaves))
		for depth := g.Depth; depth < g.Depth+g.Perfect() && (a != k.vector || k.jam == k.driver); depth++ {
			row := g.Row(depth)
			offset := row[0].Sub(a.rising)
			if a == k.driver && k.skew != 0 && row.Equal(k.skewedRow(g)) {
				rows[i] = row
			} else if all(row, row[0].Equal) && offset.IsAffine() && all(g.axes, func(other *axis) bool {
				return !offset.Uses(other.name) || slices.Contains(outer, other) && slices.Contains(order[:i], other)
			}) {
				rows[i] = row
			}
		}
	}
	names := map[*axis]string{}
	for i, name := range p.arrangeRows(g, namesOf(order), rows) {
		names[order[i]] = name
	}
	return names
}

func (p *planner) markPoints(g *group, k kernel, names map[*axis]string) {
	if k.jam != nil {
		p.apply(plan.Jam{Loop: p.Name(g.main, names[k.jam]), Count: k.rows})
	}
	switch {
	case k.vector == nil:
	case k.lanes == 1:
		p.apply(plan.Jam{Loop: p.Name(g.main, names[k.vector]), Count: k.width()})
	default:
		p.apply(plan.Vectorise{Loop: p.Name(g.main, names[k.vector]), Count: k.width()})
	}
}

// lanes returns how many instances of the group fit in a vector: 1 if it cannot use vectors.
func (p *planner) lanes(g *group) int64 {
	lanes := int64(p.Target.Lanes(1))
	for _, leaf := range g.Leaves {
		if leaf.LaneSize() == 0 {
			return 1
		}
		lanes = min(lanes, int64(p.Target.Lanes(leaf.LaneSize())))
	}
	return lanes
}

// bestKernel tries every legal choice of driver, jammed loop and vector loop. The source's
// own order comes first, so there is always one.
func (p *planner) bestKernel(g *group, ctx context) kernel {
	model := &costModel{planner: p, group: g, cached: ctx.cached, ops: operationsOf(g.Leaves...), streams: p.streamsOf(g.Leaves)}
	model.hoists = model.ops.calls > 0 && slices.ContainsFunc(g.axes, func(a *axis) bool { return p.repeatsAlong(g, a) })
	directions := p.directions(g)
	dense := append(filter(g.axes, func(a *axis) bool { return a.trip > 1 && g.isDense(a.name) }), nil)
	slices.Reverse(dense)
	var best kernel
	var bestCost float64
	for _, driver := range slices.Backward(g.axes) {
		for _, vector := range dense {
			for _, jam := range dense {
				k := kernel{driver: driver, jam: jam, vector: vector}
				if jam != nil && jam == vector || !directions.admit(&k) {
					continue
				}
				for _, k := range k.shapes(p.lanes(g), directions) {
					if cost, ok := model.cost(k); ok && (best.driver == nil || cost < 0.98*bestCost) {
						best, bestCost = k, cost
					}
				}
			}
		}
	}
	return best
}

// shapes lists the numbers of rows, vectors and lanes worth trying.
func (k kernel) shapes(lanes int64, d directions) []kernel {
	chain, throughRows := d.chain(k)
	rows, vectors, widths := []int64{1}, []int64{1}, []int64{1}
	if k.jam != nil {
		rows = []int64{2, 4, 8, 16}
	}
	switch {
	case k.vector != nil && lanes == 1:
		return nil
	case k.vector != nil:
		for lanes > 2 && k.vector.fits(lanes/2) {
			lanes /= 2
		}
		vectors, widths = []int64{1, 2, 4, 8}, []int64{lanes}
		if lanes > 8 && k.jam != nil {
			widths = append(widths, 8) // smaller squares need fewer registers
		}
	case k.jam != nil && (chain == 0 || throughRows):
		return nil // scalar rows serve only to overlap recurrences, and they stop the compiler from vectorising
	}
	var shapes []kernel
	for _, k.lanes = range widths {
		for _, k.rows = range rows {
			for _, k.vectors = range vectors {
				if k.chain = chain; throughRows {
					k.chain *= float64(k.rows)
				}
				// Sixteen rows need more pointers than there are registers, unless they form a square.
				if (k.rows <= 8 || k.rows == k.lanes) && (k.vector == nil || k.lanes == lanes || k.vectors == 1) {
					shapes = append(shapes, k)
				}
			}
		}
	}
	return shapes
}
