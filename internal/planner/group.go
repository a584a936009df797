package planner

import (
	"cmp"
	"slices"
	"sync"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A group is a nest as the planner sees it: the dependences that its outer loops leave
// open, and the statement that does most of its work.
type group struct {
	schedule.Nest
	deps []deps.Dependence
	main *schedule.Leaf
	axes []*axis // the free counters of main, in the source's order
	work float64 // the operations in one execution of the nest
}

// An axis is a counter of the main statement, with a loop for the whole group that follows it.
type axis struct {
	span
	// parallelRow carries no dependence. It is nil if there is no such loop.
	parallelRow func() schedule.Row
	// plainRow is parallelRow, or else a loop in which no dependence runs backwards, or nil.
	plainRow func() schedule.Row
	// row is plainRow, or else such a loop that is skewed by outer axes, or nil. The rows
	// of a group form a permutable band: they can be tiled, in any order.
	row func() schedule.Row
}

func (a *axis) isParallel() bool { return a.parallelRow() != nil }

func (a *axis) inBand() bool { return a.row() != nil }

// isPlain reports whether the axis is in the band without a skew.
func (a *axis) isPlain() bool { return a.plainRow() != nil }

// group analyses some leaves of a nest, given the open dependences of all.
func (p *planner) group(nest schedule.Nest, open []deps.Dependence) *group {
	g := &group{Nest: nest, deps: filter(open, func(d deps.Dependence) bool {
		return slices.Contains(nest.Leaves, d.From) && slices.Contains(nest.Leaves, d.To)
	})}
	var mainSpans []span
	var mainWork float64
	for _, leaf := range nest.Leaves {
		spans, work := p.spans(leaf, nest.Depth), 1+operationsOf(leaf).count
		for _, s := range spans {
			work *= float64(s.trip)
		}
		if g.work += work; work > mainWork {
			g.main, mainSpans, mainWork = leaf, spans, work
		}
	}
	search := &rowSearch{planner: p, group: g}
	for i, s := range mainSpans {
		a := &axis{span: s}
		a.parallelRow = sync.OnceValue(func() schedule.Row { return search.find(s, nil, true) })
		a.plainRow = orElse(a.parallelRow, func() schedule.Row { return search.find(s, nil, false) })
		a.row = orElse(a.plainRow, func() schedule.Row { return search.find(s, mainSpans[:i], false) })
		g.axes = append(g.axes, a)
	}
	return g
}

// orElse returns a function that searches once: the first way and, if that finds nothing, the second.
func orElse(first, second func() schedule.Row) func() schedule.Row {
	return sync.OnceValue(func() schedule.Row {
		if row := first(); row != nil {
			return row
		}
		return second()
	})
}

// part returns the group formed by some of g's leaves.
func (p *planner) part(g *group, leaves ...*schedule.Leaf) *group {
	ordered := filter(g.Leaves, func(leaf *schedule.Leaf) bool { return slices.Contains(leaves, leaf) })
	return p.group(schedule.Nest{Leaves: ordered, Depth: g.Depth}, g.deps)
}

// spans remembers sizes.spans for as long as a leaf and its outer loops stay the same.
func (p *planner) spans(leaf *schedule.Leaf, outer int) []span {
	key := spanKey{statement: leaf.Statement}
	for _, level := range leaf.Path[:outer] {
		key.outer += level.At.String() + ";"
	}
	if _, known := p.knownSpans[key]; !known {
		p.spend(4 * len(leaf.Loops))
		p.knownSpans[key] = p.sizes.spans(leaf, outer)
	}
	return p.knownSpans[key]
}

type spanKey struct {
	statement *model.Statement
	outer     string
}

// loopOf returns the source loop that an axis follows.
func (g *group) loopOf(a *axis) *model.Loop {
	return g.main.Loops[slices.Index(g.main.Counters(), a.name)]
}

// loopNames returns the names of the first loops of the group around its main statement.
func (g *group) loopNames(count int) []string {
	var names []string
	for _, level := range g.main.Path[g.Depth : g.Depth+count] {
		names = append(names, level.Loop.Name)
	}
	return names
}

// inStep reports whether the outer loops treat all leaves alike, so that they have the same counters left.
func (g *group) inStep() bool {
	return all(g.Leaves, func(leaf *schedule.Leaf) bool {
		return slices.EqualFunc(leaf.Path[:g.Depth], g.main.Path[:g.Depth], func(a, b schedule.Level) bool { return a.At.Equal(b.At) })
	})
}

func accumulates(leaf *schedule.Leaf) bool {
	return slices.ContainsFunc(leaf.Reads, leaf.Write.SameCell)
}

// accumulatesAlong reports whether the main statement updates the same cell in each iteration of the axis.
func (g *group) accumulatesAlong(a *axis) bool {
	return accumulates(g.main) && !g.main.Write.Uses(a.name)
}

// operands returns the leaf's reads of other cells than it writes.
func operands(leaf *schedule.Leaf) []model.Access {
	return filter(leaf.Reads, func(a model.Access) bool { return !a.SameCell(leaf.Write) })
}

// isDense reports whether every leaf has all values of the counter between its bounds, and
// uses it linearly. Only such a counter is worth a vector or a jam.
func (g *group) isDense(name string) bool {
	linear := func(e presburger.Expr) bool {
		return !e.Sub(presburger.Var(name).Scale(e.Coefficient(name))).Uses(name)
	}
	return all(g.Leaves, func(leaf *schedule.Leaf) bool {
		return all(slices.Concat(leaf.Source.Domain.Disjuncts()...), func(c presburger.Constraint) bool { return !c.Equality || linear(c.Expr) }) &&
			all(leaf.Accesses(), func(a model.Access) bool { return all(a.Subscripts, linear) })
	})
}

// byStride sorts axes so that those which move furthest in the main statement's arrays come first.
func (p *planner) byStride(g *group, axes []*axis) []*axis {
	distance := func(a *axis) (sum int) {
		for _, access := range g.main.Accesses() {
			if i := slices.IndexFunc(access.Subscripts, func(e presburger.Expr) bool { return e.Uses(a.name) }); i >= 0 && p.Tree.Buffer(access.Array) == nil {
				sum += len(access.Subscripts) - 1 - i
			}
		}
		return sum
	}
	return slices.SortedStableFunc(slices.Values(axes), func(a, b *axis) int { return cmp.Compare(distance(b), distance(a)) })
}
