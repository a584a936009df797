package guard

import (
	"maps"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

const rowName = "#row"

// testRows is testOverlap for a region with row pointers. Rows may lie anywhere, so the back
// end sorts them, together with all other footprints.
func (g *guard) testRows(footprints []*footprint) {
	check := loops.Check{Purpose: "No row that is written overlaps anything else that the loops use."}
	var tests []*loops.Expr
	for _, f := range footprints {
		if f.v.Rows == nil {
			check.Setup = append(check.Setup, g.declareAddresses(f)...)
			tests = append(tests, g.doesNotWrap(f)...)
			check.Apart = append(check.Apart, loops.Span{Begin: loops.Ref(f.begin), End: loops.Ref(f.end), Written: f.written})
			continue
		}
		certain, possible := g.rowsOf(f.array)
		first, last, setup := g.rowRange(f, certain, "")
		if check.Setup = append(check.Setup, setup...); !possible.IsSubset(certain) {
			// Only between rows that the source is sure to touch is the table known to exist.
			lowest, highest, setup := g.rowRange(f, possible, "_possible")
			check.Setup = append(check.Setup, setup...)
			tests = append(tests, loops.Apply(loops.LessEqual, first, lowest), loops.Apply(loops.LessEqual, highest, last))
		}
		bytes := func(column *loops.Expr) *loops.Expr {
			return times(convert(column, loops.Uint64), number(loops.Uint64, int64(f.v.Type.Size())))
		}
		check.Apart = append(check.Apart, loops.Span{Rows: f.v, First: first, Last: last, Written: f.written,
			Begin: bytes(g.low(f.sides[1])), End: bytes(g.high(f.sides[1], 1))})
	}
	if len(tests) > 0 {
		check.Holds = loops.Fold(loops.And, tests...)
	}
	g.checks = append(g.checks, check)
}

// rowRange returns code that finds the first and the last of some rows of a footprint.
// If there are none, the last comes before the first.
func (g *guard) rowRange(f *footprint, rows presburger.Set, suffix string) (first, last *loops.Expr, setup []loops.Stmt) {
	variable := func(name string) *loops.Expr { return loops.Ref(&loops.Var{Name: name, Type: loops.Index}) }
	row, first, last := variable("row"), variable(f.name+"_first"+suffix), variable(f.name+"_last"+suffix)
	names := maps.Clone(g.names)
	names[rowName] = row.Var
	note := &loops.If{Cond: names.Any(rows.Disjuncts()), Then: []loops.Stmt{
		&loops.Assign{Target: first, Value: loops.Apply(loops.Min, first, row)},
		&loops.Assign{Target: last, Value: row},
	}}
	return first, last, []loops.Stmt{
		&loops.Declare{Var: first.Var, Value: number(loops.Index, maxOffset)},
		&loops.Declare{Var: last.Var, Value: number(loops.Index, -maxOffset)},
		&loops.For{Counter: row.Var, Declares: true, Init: g.low(f.sides[0]), Step: 1, Body: []loops.Stmt{note},
			Cond: loops.Apply(loops.LessEqual, row, g.high(f.sides[0], 0))},
	}
}

// rowsOf returns the rows of an array that the source touches whatever the data, and those that it may.
func (g *guard) rowsOf(array *model.Array) (certain, possible presburger.Set) {
	certain = presburger.Where(presburger.GT(presburger.Const(0), presburger.Const(0)))
	possible = certain
	for _, s := range g.region.Statements {
		for _, access := range s.Accesses() {
			if access.Array != array {
				continue
			}
			rows := s.Domain.And(presburger.EQ(presburger.Var(rowName), access.Subscripts[0])).Eliminate(s.Counters()...)
			if possible = including(possible, rows); !access.Conditional {
				certain = including(certain, rows)
			}
		}
	}
	return certain.Simplify(), possible.Simplify()
}

// including returns the union of two sets, with no more disjuncts than s if that is enough.
func including(s, more presburger.Set) presburger.Set {
	if more.IsSubset(s) {
		return s
	}
	return s.Union(more)
}
