package codegen

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// maxShares is the number of pieces into which a threaded reduction is cut. It does not depend
// on the number of threads, and so neither does the rounding of a floating-point one.
const maxShares = 256

// foldsOf returns the folds of a threaded loop into storage that its iterations share.
func (g *generator) foldsOf(nest schedule.Nest) []deps.Fold {
	return slices.DeleteFunc(deps.Folds(nest), func(f deps.Fold) bool { return g.Layouts[f.Cell.Array].Scope > nest.Depth })
}

// folding generates a threaded loop whose iterations fold values into some cells:
//
//	for (share = 0; share < shares; share++) {   // on threads
//	  sum_part = 0;
//	  for (i in the share) sum_part += ...;
//	  sum_parts[share] = sum_part;
//	}
//	for (share = 0; share < shares; share++) sum += sum_parts[share];
func (g *generator) folding(nest schedule.Nest, h header, folds []deps.Fold, ctx context) []loops.Stmt {
	var code, opening, closing, totals []loops.Stmt
	declare := func(name string, value *loops.Expr) *loops.Expr {
		v := &loops.Var{Name: name, Type: loops.Index}
		code = append(code, &loops.Declare{Var: v, Value: value})
		return loops.Ref(v)
	}
	apply, constant := loops.Apply, func(n int64) *loops.Expr { return loops.Int(loops.Index, n) }
	first, last := declare("first", g.fold(loops.Max, h.lower)), declare("last", g.fold(loops.Min, h.upper))
	distance := apply(loops.Max, apply(loops.Sub, last, first), constant(0))
	length := apply(loops.Add, apply(loops.FloorDiv, distance, constant(maxShares*h.stride.step)), constant(1))
	if h.stride.step > 1 {
		length = apply(loops.Mul, length, constant(h.stride.step))
	}
	length = declare("length", length)
	shares := declare("shares", apply(loops.Add, apply(loops.Div, distance, length), constant(1)))
	share := &loops.Var{Name: "share", Type: loops.Index}
	overShares := func(body []loops.Stmt) *loops.For {
		return &loops.For{Counter: share, Declares: true, Init: constant(0), Cond: apply(loops.Less, loops.Ref(share), shares), Step: 1, Body: body}
	}

	for _, f := range folds {
		array, cell, exists := f.Cell.Array, g.Element(f.Cell), g.touched(nest, f).Gist(ctx.assuming(h.guard...).known)
		part := &loops.Var{Name: array.Name + "_part", Type: cell.Type}
		parts := &loops.Var{Name: array.Name + "_parts", Type: cell.Type, Rank: 1}
		code = append(code, &loops.Declare{Var: parts, Length: maxShares})
		opening = append(opening, &loops.Declare{Var: part, Value: lower.Identity(f.Reduction, cell.Type)})
		closing = append(closing, &loops.Assign{Target: loops.Ref(parts, loops.Ref(share)), Value: loops.Ref(part)})
		total := &loops.Assign{Target: cell, Value: lower.Combine(f.Reduction, cell, loops.Ref(parts, loops.Ref(share)))}
		totals = append(totals, g.when(exists, []loops.Stmt{overShares([]loops.Stmt{total})}, nil)...)

		defer func(shared *lower.Layout) { g.Layouts[array] = shared }(g.Layouts[array])
		g.Layouts[array] = &lower.Layout{Var: part}
	}

	h.inside.threaded = true
	piece := g.forLoop(h, g.body(nest, h.inside))
	piece.Init = apply(loops.Add, first, apply(loops.Mul, loops.Ref(share), length))
	piece.Cond = apply(loops.Less, loops.Ref(h.counter), apply(loops.Min, apply(loops.Add, piece.Init, length), apply(loops.Add, last, constant(1))))
	threaded := overShares(slices.Concat(opening, []loops.Stmt{piece}, closing))
	threaded.Threads = g.threads(nest, nest.Depth+1)
	return g.guarded(h, slices.Concat(code, []loops.Stmt{threaded}, totals))
}

// touched returns the iterations of the outer loops in which the nest folds anything into a cell.
func (g *generator) touched(nest schedule.Nest, f deps.Fold) presburger.Set {
	var iterations presburger.Set
	for _, leaf := range nest.Leaves {
		if leaf.Write.Array == f.Cell.Array {
			iterations = iterations.Union(g.placed[leaf].Domain.Eliminate(schedule.Dims(nest.Depth, len(leaf.Path))...))
		}
	}
	return iterations
}
