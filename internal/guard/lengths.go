package guard

import (
	"maps"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// testRowLengths tests that each row of a slice of slices is long enough for what the source
// does with it. The counters are projected out, so that a triangle t[i][j], j <= i < n, takes
//
//	for row := 0; row < n; row++ { if length(t[row]) <= row { short = 1 } }
func (g *guard) testRowLengths() {
	for rest := g.region.ShortRows; len(rest) > 0; {
		array := rest[0].Array
		isOther := func(s model.ShortRow) bool { return s.Array != array }
		g.testLengthsOf(slices.DeleteFunc(slices.Clone(rest), isOther))
		rest = slices.DeleteFunc(slices.Clone(rest), func(s model.ShortRow) bool { return !isOther(s) })
	}
}

// testLengthsOf does so for one array. It looks only at rows that earlier checks have found to exist.
func (g *guard) testLengthsOf(all []model.ShortRow) {
	var taken, tooShort presburger.Set
	var numbers []values
	for _, s := range all {
		here := s.Domain.And(presburger.EQ(presburger.Var(rowName), s.Row))
		taken = including(taken, here.Eliminate(s.Counters...))
		tooShort = including(tooShort, here.And(presburger.LT(s.Margin, presburger.Const(0))).Eliminate(s.Counters...))
		numbers = append(numbers, values{s.Domain, s.Row})
	}
	array, names, rows := all[0].Array, maps.Clone(g.names), g.interval(numbers)
	row, length := &loops.Var{Name: "row", Type: loops.Index}, &loops.Var{Name: "length", Type: loops.Index}
	names[rowName], names[all[0].Length] = row, length
	short := loops.Ref(&loops.Var{Name: array.Name + "_short", Type: loops.Index})
	test := &loops.If{Cond: names.Any(taken.Simplify().Disjuncts()), Then: []loops.Stmt{
		&loops.Declare{Var: length, Value: &loops.Expr{Op: loops.RowLength, Type: loops.Index, Var: array, Args: []*loops.Expr{loops.Ref(row)}}},
		&loops.If{Cond: names.Any(tooShort.Gist(taken).Disjuncts()), Then: []loops.Stmt{&loops.Assign{Target: short, Value: loops.Int(loops.Index, 1)}}},
	}}
	g.check("Each row of "+array.Name+" is long enough.", []loops.Stmt{
		&loops.Declare{Var: short.Var, Value: loops.Int(loops.Index, 0)},
		&loops.For{Counter: row, Declares: true, Init: g.low(rows), Step: 1, Body: []loops.Stmt{test},
			Cond: loops.Apply(loops.LessEqual, loops.Ref(row), g.high(rows, 0))},
	}, loops.Apply(loops.Equal, short, loops.Int(loops.Index, 0)))
}
