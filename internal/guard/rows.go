package guard

import (
	"maps"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

const rowName = "#row"

// testRows tests that each row pointer in use points where a flat array would have that row.
// It reads only pointers that the source is sure to read, and fails if data decides on another.
func (g *guard) testRows(footprints []*footprint) {
	for _, f := range footprints {
		if f.v.Rows == nil {
			continue
		}
		row := loops.Ref(&loops.Var{Name: "row", Type: loops.Index})
		misplaced := loops.Ref(&loops.Var{Name: f.name + "_misplaced", Type: loops.Uint64})
		note := func(bits *loops.Expr) []loops.Stmt {
			return []loops.Stmt{&loops.Assign{Target: misplaced, Value: loops.Apply(loops.BitOr, misplaced, bits)}}
		}
		offset := times(row.As(loops.Uint64), convert(g.names.Expr(f.extents[0]), loops.Uint64))
		compare := note(loops.Apply(loops.BitXor, loops.Ref(f.v.Rows, row), addressIn(loops.Ref(f.v, number(loops.Index, 0)), offset)))

		names := maps.Clone(g.names)
		names[rowName] = row.Var
		certain, possible := g.rowsOf(f.array)
		test := &loops.If{Cond: names.Any(certain.Disjuncts()), Then: compare}
		if !possible.IsSubset(certain) {
			test.Else = []loops.Stmt{&loops.If{Cond: names.Any(possible.Disjuncts()), Then: note(number(loops.Uint64, 1))}}
		}
		g.check("The rows of "+f.name+" are equally spaced.", []loops.Stmt{
			&loops.Declare{Var: misplaced.Var, Value: number(loops.Uint64, 0)},
			&loops.For{Counter: row.Var, Declares: true, Init: g.low(f.sides[0]), Step: 1, Body: []loops.Stmt{test},
				Cond: loops.Apply(loops.LessEqual, row, g.high(f.sides[0], 0))},
		}, loops.Apply(loops.Equal, misplaced, number(loops.Uint64, 0)))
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
