// Package guard turns what a model takes for granted into tests that run before its kernel.
package guard

import (
	"slices"

	"polyloop/internal/index"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// Checks returns the Entry of a kernel for r. If they pass, the model is exact, the source
// does not panic, every parameter is declared, and the flat offset of every access fits in an Index.
// Each check is free of overflow and traps once those before it have passed.
// Like any operation on sets, it may panic with a *presburger.LimitError.
// The early checks, which may use the parameters, come as soon as those are declared.
func Checks(r *model.Region, early ...loops.Check) []loops.Check {
	g := newGuard(r)
	g.declareParameters()
	g.checks = append(g.checks, early...)
	g.testAssumed()
	g.testPanics()
	footprints := g.footprints()
	g.testOffsets(footprints)
	g.testOverlap(footprints)
	return g.checks
}

type guard struct {
	region *model.Region
	names  index.Scope
	checks []loops.Check
}

func newGuard(r *model.Region) *guard {
	g := &guard{region: r, names: index.Scope{}}
	for _, p := range r.Params {
		g.names[p.Name] = p.Var
	}
	return g
}

// check adds a check that all tests hold, unless it would be empty.
func (g *guard) check(purpose string, setup []loops.Stmt, tests ...*loops.Expr) {
	var distinct []*loops.Expr
	for _, test := range tests {
		if !slices.ContainsFunc(distinct, test.Same) {
			distinct = append(distinct, test)
		}
	}
	switch {
	case len(distinct) > 0:
		g.checks = append(g.checks, loops.Check{Purpose: purpose, Setup: setup, Holds: loops.Fold(loops.And, distinct...)})
	case len(setup) > 0:
		g.checks = append(g.checks, loops.Check{Purpose: "The sizes that the loops use.", Setup: setup})
	}
}

// declareParameters tests the range of each parameter before another is computed from it.
func (g *guard) declareParameters() {
	var setup []loops.Stmt
	var ranges []*loops.Expr
	flush := func() {
		g.check("The sizes are small enough that no index overflows.", setup, ranges...)
		setup, ranges = nil, nil
	}
	for _, p := range g.region.Params {
		if p.Value != nil {
			if len(ranges) > 0 && len(sharedScalars(p.Value)) == 0 {
				flush()
			}
			setup = append(setup, &loops.Declare{Var: p.Var, Value: p.Value})
		}
		for _, c := range p.Range {
			ranges = append(ranges, g.rangeTest(c))
		}
	}
	flush()
}

// rangeTest compares a parameter with a constant, doing no arithmetic on it.
func (g *guard) rangeTest(c presburger.Constraint) *loops.Expr {
	t := c.Expr.Terms()[0]
	if t.Coefficient > 0 {
		return loops.Apply(loops.GreaterEqual, loops.Ref(g.names[t.Name]), loops.Int(loops.Index, -c.Expr.Constant()))
	}
	return loops.Apply(loops.LessEqual, loops.Ref(g.names[t.Name]), loops.Int(loops.Index, c.Expr.Constant()))
}

func (g *guard) testAssumed() {
	if rest := g.region.AssumedInRange(); !presburger.Where().IsSubset(rest) {
		g.check("Subscripts stay within their rows, and no index wraps around.", nil, g.names.Any(rest.Disjuncts()))
	}
}

// sharedScalars returns the scalars in e that a pointer may reach.
func sharedScalars(e *loops.Expr) []*loops.Var {
	var shared []*loops.Var
	if e != nil {
		e.Walk(func(e *loops.Expr) bool {
			if e.Op == loops.Load && e.Var.Shared {
				shared = append(shared, e.Var)
			}
			return true
		})
	}
	return shared
}
