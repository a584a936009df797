package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// tileAndSplit tiles a group, and cuts the bulk out of its triangular accumulations.
//
// In a factorisation or a triangular solve, a result sums terms that are earlier results:
// A[i][j] -= A[i][k] * A[k][j] for k < j < i. Only the terms whose k lies in the tile of i or
// j tie the results of one tile to each other. The others, the bulk, read finished values,
// and form a plain product. What is left is thin, and is split again by smaller tiles.
func (p *planner) tileAndSplit(g *group, t tiling, ctx context) {
	names := p.tile(g, t)
	p.splitBulk(g, t)
	ctx = p.thread(g, t, names, ctx)
	ctx.blocked, ctx.waved = true, true
	p.inside(g.Nest, g.Depth+len(names), ctx)
}

func (p *planner) splitBulk(g *group, t tiling) {
	for i, leaf := range g.Leaves {
		sum := slices.IndexFunc(leaf.Counters(), func(name string) bool { return !leaf.Write.Uses(name) })
		if !accumulates(leaf) || sum < 0 {
			continue
		}
		bulk := presburger.Where()
		for j, a := range t.axes {
			if outside, ok := bulkOf(leaf, a.row()[i], leaf.Loops[sum].Counter, t.sizes[j]); ok && !a.isParallel() {
				bulk = bulk.And(outside)
			}
		}
		for _, outside := range bulk.Gist(leaf.Domain).Hull() {
			p.split(leaf, outside)
		}
	}
}

// bulkOf returns the condition that a sum's counter lies outside the tile of a row. It
// reports false unless the row is one counter, and the sum stays on one side of that.
func bulkOf(leaf *schedule.Leaf, row presburger.Expr, sum string, size int64) (presburger.Constraint, bool) {
	if len(row.Terms()) != 1 || row.Uses(sum) {
		return presburger.Constraint{}, false
	}
	term := row.Substitute(map[string]presburger.Expr{row.Terms()[0].Name: presburger.Var(sum)})
	start := row.FloorDiv(size).Scale(size)
	if leaf.Domain.Implies(presburger.LE(term, row)) {
		return presburger.LT(term, start), true
	}
	return presburger.GE(term, start.Plus(size)), leaf.Domain.Implies(presburger.GE(term, row))
}

// hasBulk reports whether tiles along an axis of the main statement's result hold independent work.
func (g *group) hasBulk(a, sum *axis) bool {
	if a.isParallel() {
		return true
	}
	_, ok := bulkOf(g.main, a.rising, sum.name, 2)
	return ok && a.isPlain()
}

// split divides a leaf by a condition, unless that is the same for all its instances. The
// leaf itself becomes the part where the condition holds; the other part is returned.
func (p *planner) split(leaf *schedule.Leaf, where presburger.Constraint) *schedule.Leaf {
	if leaf.Domain.Implies(where) || leaf.Domain.And(where).IsEmpty() {
		return nil
	}
	p.apply(plan.Split{Statement: leaf.Name, Where: presburger.Where(where)})
	return p.Tree.Leaves[slices.Index(p.Tree.Leaves, leaf)+1]
}

// splitAtHoles divides a statement whose domain has a gap across its long loops, as if (j != i) leaves.
// Only convex domains have full tiles.
func (p *planner) splitAtHoles(leaf *schedule.Leaf) {
	pieces := leaf.Domain.Disjuncts()
	if len(pieces) != 2 || leaf.Role != schedule.Compute {
		return
	}
	long := deps.LongCounters(leaf.Statement)
	for _, c := range slices.Concat(pieces...) {
		counters := leaf.CountersIn(c.Expr)
		beyond := presburger.LT(c.Expr, presburger.Expr{})
		separates := leaf.Domain.Meets(beyond) && !leaf.Domain.Meets(presburger.EQ(c.Expr, presburger.Const(-1)))
		if len(counters) == 0 || c.Equality || !c.Expr.IsAffine() || !separates || !all(counters, func(name string) bool { return slices.Contains(long, name) }) {
			continue
		}
		if last := leaf.Loops[slices.Index(leaf.Counters(), counters[len(counters)-1])]; c.Expr.Coefficient(last.Counter) > 0 != last.Falling {
			c = beyond // the part that runs first
		}
		p.split(leaf, c)
		return
	}
}

// triangle plans a triangular accumulation into one row of results: it cuts the row into
// blocks whose bulk can be summed side by side.
func (p *planner) triangle(g *group, ctx context) bool {
	const rows, threadedRows = 8, 128
	long := filter(g.axes, func(a *axis) bool { return !a.fits(rows) })
	if ctx.waved || len(long) != 2 {
		return false
	}
	result, sum := long[0], long[1]
	if g.accumulatesAlong(result) {
		result, sum = sum, result
	}
	if !g.accumulatesAlong(sum) || g.accumulatesAlong(result) || result.isParallel() || !sum.inBand() || !g.hasBulk(result, sum) {
		return false
	}
	var t tiling
	if g.deservesThreads(ctx) && !ctx.blocked && !result.fits(threadedRows) {
		t.add(result, threadedRows)
		p.tile(g, t)
		p.splitBulk(g, t)
		p.inside(g.Nest, g.Depth+1, ctx)
		return true
	}
	t.add(result, rows)
	ctx.threaded = true // a block is too small to share
	p.tileAndSplit(g, t, ctx)
	return true
}

// splitAtPivot splits the main statement where a loop is serial only because one of its
// iterations writes what the others read, as iteration j = k does in
// p[i][j] = f(p[i][j], p[i][k]). The iterations before and after it are parallel.
// (Griebl, Feautrier and Lengauer, "Index set splitting", 2000.)
func (p *planner) splitAtPivot(g *group, ctx context) bool {
	const short = 16
	if len(g.Leaves) > 1 {
		return false
	}
	for _, a := range filter(g.axes, func(a *axis) bool { return !a.fits(short) && !a.isParallel() }) {
		if pivot, ok := g.pivot(a); ok {
			counter := presburger.Var(a.name)
			if rest := p.split(g.main, presburger.LT(counter, pivot)); rest != nil {
				p.split(rest, presburger.LE(counter, pivot))
			} else if p.split(g.main, presburger.LE(counter, pivot)) == nil {
				continue
			}
			p.inside(g.Nest, g.Depth, ctx)
			return true
		}
	}
	return false
}

// pivot returns a value of the axis, fixed by the outer loops, on neither side of which it carries a dependence.
func (g *group) pivot(a *axis) (presburger.Expr, bool) {
	counter := presburger.Var(a.name)
	for _, read := range operands(g.main) {
		if read.Array != g.main.Write.Array {
			continue
		}
		for i, written := range g.main.Write.Subscripts {
			pivot := read.Subscripts[i].Sub(written.Sub(counter))
			if slices.ContainsFunc(g.axes, func(free *axis) bool { return pivot.Uses(free.name) }) {
				continue
			}
			if all(g.deps, func(d deps.Dependence) bool {
				later, same := counter.Substitute(deps.Primes(g.main.Statement)), presburger.EQ(d.Distance(counter, counter), presburger.Expr{})
				return d.Pairs.And(presburger.LT(counter, pivot), presburger.LT(later, pivot)).Implies(same) &&
					d.Pairs.And(presburger.GT(counter, pivot), presburger.GT(later, pivot)).Implies(same)
			}) {
				return pivot, true
			}
		}
	}
	return presburger.Expr{}, false
}
