package golang

import (
	"go/ast"
	"go/types"

	"polyloop/internal/loops"
)

// A short array that the region declares is one variable for each element, so its indices must be
// constants. They become so when the loops that count through them are unrolled:
//
//	var sum [3]float64          sum_0, sum_1, sum_2 := 0, 0, 0
//	for c := range sum {   =>   sum_0 += p[0]
//		sum[c] += p[c]          sum_1 += p[1] ...

// indexesLocalArray reports whether body has a counter, which may be nil, in an index of such an array.
func (t *translator) indexesLocalArray(body *ast.BlockStmt, counter ast.Expr) bool {
	name, _ := counter.(*ast.Ident)
	isCounter := func(id *ast.Ident) bool { return t.info.Uses[id] == t.info.ObjectOf(name) }
	return name != nil && holdsNode(body, func(e *ast.IndexExpr) bool { return t.isLocalArray(e.X) && holdsNode(e.Index, isCounter) })
}

// isLocalArray reports whether e is an array within a variable of the region or of an inlined function.
func (t *translator) isLocalArray(e ast.Expr) bool {
	if _, isArray := t.shape(t.typeOf(e)).(*types.Array); !isArray {
		return false
	}
	for {
		switch part := ast.Unparen(e).(type) {
		case *ast.IndexExpr:
			e = part.X
		case *ast.SelectorExpr:
			e = part.X
		case *ast.Ident:
			v := t.info.Uses[part]
			if known, ok := t.locals[v]; ok {
				return isRecord(known.place)
			}
			_, hasParts := t.partsOf(v.Type())
			return hasParts && v.Parent() != v.Pkg().Scope() && (len(t.callers) > 0 || v.Pos() >= t.start) // it is yet to be declared
		default:
			return false
		}
	}
}

func isRecord(p place) bool {
	if to, ok := p.(pointer); ok {
		p = to.to
	}
	_, ok := p.(record)
	return ok
}

// unroll emits a body for each value of a loop's counter, and reports whether those are few and known.
func (t *translator) unroll(loop *loops.For, body func(counter *loops.Expr)) bool {
	if !loop.Declares || loop.Counter.Type != loops.Index || max(loop.Step, -loop.Step) != 1 || loop.Trips() == nil {
		return false
	}
	first, hasFirst := constantValue(loop.Init)
	trips, hasTrips := constantValue(loop.Trips())
	if !hasFirst || !hasTrips || trips < 0 || trips > maxShortArray || first < -maxShortArray || first > maxShortArray || !loop.Cond.Args[0].Same(loops.Ref(loop.Counter)) {
		return false
	}
	for trip := range trips {
		t.out = append(t.out, t.nested(func() { body(index(first + trip*loop.Step)) })...)
	}
	return true
}
