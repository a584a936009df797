package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A product is an accumulation in which every operand is used again along one of two axes
// of the result, whatever its operations are. A block of results in registers then needs
// few loads for each update, and the operands are worth packing. The tiles are those of
// Goto and van de Geijn, "Anatomy of high-performance matrix multiplication", 2008: a strip
// of the row operands stays in the first cache, a panel of the column operands in the second.
type product struct {
	kernel         // its driver is the first loop of the accumulation
	depth  int64   // iterations of the driver in a tile
	height int64   // rows in a tile
	length int64   // iterations of the vector loop in a tile
	batch  []*axis // the other axes of the result
	// narrow is set if the row operands are read where they are. That overlaps with the arithmetic
	// and costs nothing to repeat, so tiles can be narrow, and tall enough to repay packing the panel.
	narrow bool
}

// productOf returns the best register tile for the group's main statement, or nil if it is no product.
func (p *planner) productOf(g *group) *product {
	long := filter(g.axes, func(a *axis) bool { return a.trip > 1 })
	sums := filter(long, g.accumulatesAlong)
	results := filter(long, func(a *axis) bool { return !g.accumulatesAlong(a) })
	lanes := p.lanes(p.part(g, g.accumulations()...))
	if len(sums) == 0 || lanes == 1 && !p.Target.ScalarCompiler {
		return nil
	}
	terms := int64(1)
	for _, a := range sums {
		terms *= a.trip
	}
	const fewTerms = 8
	if terms < fewTerms {
		return nil
	}
	var best *product
	bestScore := 0.0
	for _, v := range slices.Backward(results) {
		for _, u := range slices.Backward(results) {
			if u == v || !g.isDense(u.name) || !g.isDense(v.name) {
				continue
			}
			if k, score := p.registerTile(g, kernel{driver: sums[0], jam: u, vector: v, lanes: lanes}); score > bestScore {
				best, bestScore = &product{kernel: k, batch: filter(results, func(a *axis) bool { return a != u && a != v })}, score
			}
		}
	}
	return best
}

// streamsRows reports whether a product's row operands are fit to be used in place: they run
// along the sum, and there is nothing to compute from them beforehand.
func (p *planner) streamsRows(g *group, k kernel) bool {
	for _, leaf := range g.accumulations() {
		for number, read := range leaf.Reads {
			if read.Uses(k.jam.name) && !read.SameCell(leaf.Write) &&
				(strideOf(read, k.driver.name) == far || plan.Foldable(leaf.Statement, number).Op != loops.Operand) {
				return false
			}
		}
	}
	return true
}

// sides counts the operands that vary along the rows and along the vectors of a kernel. It
// reports false if one varies along both.
func (p *planner) sides(g *group, k kernel) (rows, columns int64, ok bool) {
	for _, a := range p.factors(g, k.jam, k.vector) {
		switch inRows, inColumns := a.Uses(k.jam.name), a.Uses(k.vector.name); {
		case inRows && inColumns:
			return 0, 0, false
		case inRows:
			rows++
		case inColumns:
			columns++
		}
	}
	return rows, columns, rows > 0 && columns > 0
}

// registerTile picks the shape that does the most useful updates for each load.
func (p *planner) registerTile(g *group, k kernel) (best kernel, bestScore float64) {
	rowOperands, columnOperands, ok := p.sides(g, k)
	if !ok {
		return k, 0
	}
	temporaries := min(int64(operationsOf(g.main).count)/2, 4)
	for k.rows = 2; k.rows <= 8; k.rows++ {
		for k.vectors = max(2/k.lanes, 1); k.vectors <= 4; k.vectors++ {
			updates := k.rows * k.vectors * int64(len(g.accumulations()))
			if updates+k.vectors*columnOperands+rowOperands+temporaries > int64(p.Target.Registers) {
				continue
			}
			// A vector comes from the second cache, and costs more than a scalar from the first.
			loads := float64(k.rows*rowOperands) + 1.5*float64(k.vectors*columnOperands)
			score := float64(updates) / (float64(updates) + 0.5*loads) * k.jam.filled(k.rows) * k.vector.filled(k.width())
			if k.vector.isOpen() && k.vectors == 3 { // real lengths are often multiples of a power of two
				score *= 0.94 * k.vector.filled(4*k.lanes) / k.vector.filled(k.width())
			}
			if strideOf(g.main.Write, k.vector.name) != unit {
				score /= 2
			}
			if score > bestScore {
				best, bestScore = k, score
			}
		}
	}
	return best, bestScore
}

// cacheTile sets a product's tile sizes.
func (p *planner) cacheTile(g *group, pr *product) {
	terms := int64(1) // that each iteration of the driver adds
	for _, a := range filter(g.axes, func(a *axis) bool { return a != pr.driver && g.accumulatesAlong(a) }) {
		terms *= a.trip
	}
	rowOperands, columnOperands, _ := p.sides(g, pr.kernel)
	size := int64(g.main.LaneSize())
	depth := roundDown(int64(p.Target.L1)/3/(max(pr.rows, 8)*rowOperands*size), 32)
	pr.length = roundDown(min(int64(p.Target.L2)/2/(depth*columnOperands*size), 512), pr.width())
	pr.height = 256
	room := int64(p.Target.L2) / 4 // for results in a buffer
	if pr.narrow {
		pr.length, pr.height, room = roundDown(128, pr.width()), 512+pr.rows, 2*room
		depth = roundDown(min(int64(p.Target.L1)/2/(pr.rows*rowOperands), int64(p.Target.L2)*3/8/(pr.length*columnOperands))/size, 32)
	}
	if p.Tree.Buffer(g.main.Write.Array) != nil {
		pr.height = min(room/(pr.length*size), pr.height)
	}
	pr.depth, pr.height = max(depth/terms, 1), roundDown(pr.height, pr.rows)
}

// product plans a group whose main statement is a product, one level of tiles at a time.
func (p *planner) product(g *group, ctx context) bool {
	pr := p.productOf(g)
	if pr == nil {
		return false
	}
	u, v := pr.jam, pr.vector
	if !ctx.blocked {
		ctx.narrow = u.isParallel() && v.isParallel() && p.streamsRows(g, pr.kernel)
	}
	pr.narrow = ctx.narrow && p.streamsRows(g, pr.kernel)
	p.cacheTile(g, pr)
	t := p.batchTiling(g, pr, ctx)
	switch tileable := g.hasBulk(u, pr.driver) && g.hasBulk(v, pr.driver); {
	case !tileable && ctx.blocked:
		return false
	case ctx.blocked && u.fits(2*pr.height) && v.fits(2*pr.length): // tiled for another statement
	case !tileable || u.isParallel() && v.isParallel():
		if u.isParallel() {
			t.add(u, pr.height)
		}
		if v.isParallel() {
			t.add(v, pr.length)
		}
		t.columnsFirst = slices.Contains(t.axes, u) && slices.Contains(t.axes, v)
	case u.isParallel(): // the only loop for threads gets smaller tiles
		t.add(u, roundDown(pr.height/2, pr.rows))
		t.add(v, pr.length)
	case v.isParallel():
		t.add(v, roundDown(pr.length/3, pr.width()))
		t.add(u, pr.height)
	default: // square tiles keep the diagonal to one tile in each row
		side := roundDown(min(pr.height, pr.length), pr.rows*pr.width()/presburger.GCD(pr.rows, pr.width()))
		t.add(u, side)
		t.add(v, side)
	}
	if len(t.axes) == 0 && g.onlyAccumulates() {
		p.productKernel(g, pr)
		return true
	}
	if len(t.axes) == 0 && ctx.blocked && !ctx.tight {
		ctx.tight = true
		t.add(v, pr.width())
		t.add(u, pr.rows)
	}
	if len(t.axes) == 0 {
		return false
	}
	p.tileAndSplit(g, t, ctx)
	return true
}

// extends reports whether an axis of the result gives more of the same as the rows or the
// vectors do: the operands on the other side are the same all along it.
func (p *planner) extends(g *group, a, side *axis) bool {
	return all(p.factors(g, side), func(factor schedule.Row) bool { return factor.Uses(side.name) || !factor.Uses(a.name) })
}

// batchTiling moves a product's other axes outwards. Where its rows or vectors are too short
// to repay packing, a piece of an axis that extends them stays inside.
func (p *planner) batchTiling(g *group, pr *product, ctx context) tiling {
	var t tiling
	moreRows, moreColumns := pr.height/pr.jam.trip, pr.length/pr.vector.trip
	sizes := map[*axis]int64{}
	batch := p.byStride(g, filter(pr.batch, (*axis).isParallel))
	for _, a := range slices.Backward(batch) {
		switch rows, columns := p.extends(g, a, pr.jam), p.extends(g, a, pr.vector); {
		case ctx.blocked && !a.isOpen() && (rows || columns):
			sizes[a] = a.most
		case rows && moreRows > 1:
			sizes[a], moreRows = moreRows, 1
		case columns && moreColumns > 1:
			sizes[a], moreColumns = moreColumns, 1
		}
	}
	for _, a := range batch {
		t.add(a, max(sizes[a], 1))
	}
	return t
}

// accumulations returns the main statement, and those beside it that sum along the same loops, as
// the two parts of a complex product do.
func (g *group) accumulations() []*schedule.Leaf {
	return filter(g.Leaves, func(leaf *schedule.Leaf) bool {
		return leaf == g.main || leaf.Source != g.main.Source && accumulates(leaf) && slices.Equal(leaf.Loops, g.main.Loops) &&
			all(g.axes, func(a *axis) bool { return leaf.Write.Uses(a.name) == g.main.Write.Uses(a.name) }) && leaf.Domain.Equal(g.main.Domain)
	})
}

// onlyAccumulates reports whether the group is one body whose statements depend only on their own accumulators.
func (g *group) onlyAccumulates() bool {
	return len(g.accumulations()) == len(g.Leaves) && g.inStep() && all(g.deps, func(d deps.Dependence) bool {
		return d.From == d.To && d.First.SameCell(d.From.Write) && d.Second.SameCell(d.From.Write)
	}) && all(g.axes, func(a *axis) bool { return a.trip == 1 || g.accumulatesAlong(a) || a.isParallel() })
}

// productKernel turns a cache tile of accumulations into register tiles with packed operands.
func (p *planner) productKernel(g *group, pr *product) {
	outer, _, inner := pr.loops(g)
	inner = filter(g.axes, func(a *axis) bool { return slices.Contains(inner, a) })
	columns := filter(outer, func(a *axis) bool { return p.extends(g, a, pr.vector) })
	rows := filter(outer, func(a *axis) bool { return !slices.Contains(columns, a) })
	names := p.arrangeSourceLoops(g, slices.Concat(rows, []*axis{pr.jam}, columns, []*axis{pr.vector}, inner), pr.kernel)
	if first := inner[0]; !first.fits(pr.depth) {
		depth := g.main.Depth(names[first])
		if pr.depth > 1 {
			p.apply(plan.Tile{Loops: p.Name(g.main, names[first]), Sizes: []int64{pr.depth}})
		}
		p.reorder(g, []string{g.main.Path[depth].Loop.Name})
	}
	p.markPoints(g, pr.kernel, names)
	for _, leaf := range g.Leaves {
		p.hoist(leaf)
		p.pack(leaf, func(read model.Access) bool { return !pr.narrow || !read.Uses(pr.jam.name) })
	}
}
