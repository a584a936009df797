package extract

import (
	"math"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// nestStrides relates two strides that one index treats as independent, as a[i*s0 + j*s1]
// does. It assumes that the one written first is a multiple of the other, which gives
// a[(i*q + j)*s1] with q = s0/s1. It returns nil if no index has such a pair.
func (x *extractor) nestStrides(indices []flatIndex) []flatIndex {
	for _, index := range indices {
		outer, inner, ok := x.independentStrides(index)
		if !ok {
			continue
		}
		product := linear(x.exactQuotient(outer, inner, scope{domain: presburger.Where()})).mul(linear(inner))
		x.multiples = append(x.multiples, outer)
		return replacingIn(indices, product, outer)
	}
	return nil
}

// withOffsetInRows finds a dimension whose rows the indices fill but for an offset that some of them have,
// as a[h*n + i] and a[h*n + i + c] do for i < n. Those fit only if n divides c, which it assumes.
// It returns no quotients if there is no such dimension.
func (x *extractor) withOffsetInRows(indices []flatIndex) (dimension, []flatIndex) {
	for _, extent := range x.extentCandidates(indices) {
		for _, p := range x.params {
			offset := presburger.Var(p.Name)
			related := func(index flatIndex) bool { return slices.Contains(index.scope.domain.Params(), p.Name) }
			scaled := func(index flatIndex) bool {
				factor, _ := index.value.divide(offset)
				return factor.degree() > 0
			}
			if extent.Uses(p.Name) || slices.ContainsFunc(indices, related) || slices.ContainsFunc(indices, scaled) {
				continue
			}
			d, quotients := x.divideAll(replacingIn(indices, nil, offset), extent, []fitTest{alwaysFits})
			if quotients == nil || alwaysFits(d.overflows(d.subscripts[0].Plus(1)), indices[0].scope) {
				continue
			}
			rows := x.exactQuotient(offset, extent, scope{domain: presburger.Where()})
			return x.divideAll(replacingIn(indices, linear(rows).mul(linear(extent)), offset), extent, []fitTest{alwaysFits})
		}
	}
	return dimension{}, nil
}

// replacingIn returns the indices with value in the place of the product of the atoms.
func replacingIn(indices []flatIndex, value polynomial, atoms ...presburger.Expr) []flatIndex {
	indices = slices.Clone(indices)
	for i := range indices {
		indices[i].value = indices[i].value.replacing(value, atoms...)
	}
	return indices
}

// independentStrides returns the first two parameters, in the order of the source, by which
// alone the strides of two counters differ.
func (x *extractor) independentStrides(index flatIndex) (outer, inner presburger.Expr, ok bool) {
	params := x.asSpelled(index.spelling)
	strides := x.strides([]flatIndex{index})
	for i, outer := range params {
		for _, inner := range params[i+1:] {
			for _, long := range strides {
				if slices.ContainsFunc(strides, func(short polynomial) bool { return differBy(long, short, outer, inner) }) {
					return outer, inner, true
				}
			}
		}
	}
	return outer, inner, false
}

// differBy reports whether p/a and q/b are the same product, constants aside.
func differBy(p, q polynomial, a, b presburger.Expr) bool {
	if len(p) != 1 || len(q) != 1 {
		return false
	}
	m, hasA := p[0].without(a)
	n, hasB := q[0].without(b)
	return hasA && hasB && compareAtoms(m, n) == 0
}

// asSpelled returns the parameters in the order in which e last multiplies by them. Those that
// are multiples of others already come first, and derived ones, such as C/heads, last.
func (x *extractor) asSpelled(e *loops.Expr) []presburger.Expr {
	places, place := map[*loops.Var]int{nil: math.MaxInt32}, 0
	e.Walk(func(product *loops.Expr) bool {
		if product.Op == loops.Mul {
			product.Walk(func(e *loops.Expr) bool {
				if place++; e.Op == loops.Load {
					places[e.Var] = place
				}
				return true
			})
		}
		return product.Op != loops.Mul
	})
	rank := func(p *parameter) int {
		if i := slices.IndexFunc(x.multiples, presburger.Var(p.Name).Equal); i >= 0 {
			return i - len(x.multiples)
		}
		return places[p.source]
	}
	mentioned := slices.SortedStableFunc(slices.Values(x.params), func(p, q *parameter) int { return rank(p) - rank(q) })
	var params []presburger.Expr
	for _, p := range mentioned {
		params = append(params, presburger.Var(p.Name))
	}
	return params
}

// exactQuotient returns a/b, and assumes that b is positive and divides a.
func (x *extractor) exactQuotient(a, b presburger.Expr, sc scope) presburger.Expr {
	zero := presburger.Const(0)
	x.forbid(outside(x.invariantOperation(&loops.Expr{Op: loops.Rem}, a, b, sc), zero, zero), sc, x.notWholeRows())
	return x.invariantOperation(&loops.Expr{Op: loops.Div}, a, b, sc)
}

func (x *extractor) notWholeRows() *diag.Diagnostic {
	return diag.At(x.pos, "a length or stride is not a whole number of rows").WithHint("write each subscript as row*length + column")
}
