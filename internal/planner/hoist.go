package planner

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// hoistedRows is the length of a tile along an axis that costly values do not depend on. Each is
// then computed once for so many uses.
const hoistedRows = 128

// hoist takes calls and divisions out of the loops in which they do not change, as far as
// their results stay in the cache.
func (p *planner) hoist(leaf *schedule.Leaf) {
	// A part that has been hoisted can no longer be hoisted with those around it, so large ones go first.
	saved := func(counter string) (nodes int) {
		for _, part := range p.Invariants(leaf, counter) {
			part.Walk(func(*loops.Expr) bool { nodes++; return true })
		}
		return nodes
	}
	for _, counter := range slices.SortedStableFunc(slices.Values(leaf.Counters()), func(a, b string) int { return saved(b) - saved(a) }) {
		parts, scope := p.Invariants(leaf, counter), 0
		for _, part := range parts {
			depth, ok := p.scopeFor(leaf, part)
			if scope = max(scope, depth); !ok {
				scope = len(leaf.Path)
			}
		}
		const worthwhile = 3
		if len(parts) > 0 && slices.ContainsFunc(p.spans(leaf, scope), func(s span) bool { return s.name == counter && s.trip >= worthwhile }) {
			p.apply(plan.Hoist{Loop: scopeName(leaf, scope), Counter: counter})
		}
	}
}

func scopeName(leaf *schedule.Leaf, scope int) plan.Loops {
	return plan.Loops{Statement: leaf.Name, Names: []string{leaf.Path[scope-1].Loop.Name}}
}

// repeatsAlong reports whether the main statement computes something costly again in each iteration of the axis.
func (p *planner) repeatsAlong(g *group, a *axis) bool {
	return len(p.Invariants(g.main, a.name)) > 0
}

// factors returns the operands of a group's accumulations as they will be after hoisting along the axes.
func (p *planner) factors(g *group, axes ...*axis) (factors []schedule.Row) {
	for _, leaf := range g.accumulations() {
		rest := leaf.Value
		for _, a := range axes {
			for _, part := range p.Invariants(leaf, a.name) {
				factors, rest = append(factors, leaf.Inputs(part)), rest.Replace(part, &loops.Expr{Op: loops.Const})
			}
		}
		for _, read := range operands(leaf) {
			if isRead(leaf, read, rest) {
				factors = append(factors, read.Subscripts)
			}
		}
	}
	return factors
}

// isRead reports whether a read of a leaf occurs in its guard or the given value.
func isRead(leaf *schedule.Leaf, read model.Access, value *loops.Expr) bool {
	return leaf.Guard != nil || slices.ContainsFunc(leaf.ReadsIn(value), read.SameCell)
}
