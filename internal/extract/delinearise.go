package extract

import (
	"cmp"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// ordinarySize is a value that the sizes of a nest worth optimising are likely to reach.
const ordinarySize = 16

// A flatIndex is a polynomial in its scope.
type flatIndex struct {
	value    polynomial
	spelling *loops.Expr
	scope    scope
	pos      diag.Pos
}

// delinearise finds dimensions, outermost first, in which all indices have affine subscripts.
//
// It takes off one dimension at a time, from the inside. An extent is guessed from the
// strides of the counters, and each index is divided by it: (y + k)*(w + 8) + x has the
// stride w + 8, which leaves the subscript x and the quotient y + k. Any guess that leaves
// affine remainders gives the right offsets, and a right model if the remainders stay in
// their rows. That is assumed, and tested at run time; here it only ranks the guesses.
// Unless the indices are those of a written array, only the offsets matter.
//
// After Grosser, Ramanujam, Pouchet, Sadayappan and Pop, "Optimistic Delinearization of
// Parametrically Sized Arrays", ICS 2015.
func (x *extractor) delinearise(indices []flatIndex, written bool, what string) ([]dimension, error) {
	for _, index := range indices {
		if slices.ContainsFunc(index.value, func(m monomial) bool { return len(x.varying(m)) > 1 }) {
			return nil, diag.At(index.pos, "%s multiply two loop counters", what).WithHint("use rows of one length")
		}
	}
	var inner []dimension
	for nestings := 0; ; {
		i := slices.IndexFunc(indices, x.isStrided)
		if i < 0 {
			break
		}
		if written {
			if err := x.findSweep(indices); err != nil {
				return nil, err
			}
		}
		if d, quotients := x.innermostDimension(indices, written); quotients != nil {
			inner, indices = slices.Insert(inner, 0, d), quotients
		} else if nested := x.nestStrides(indices); nested != nil && nestings < maxDegree {
			indices, nestings = nested, nestings+1
		} else {
			return nil, diag.At(indices[i].pos, "%s do not fit rows of one length", what).
				WithHint("write each as row*length + column, with the same length and 0 <= column < length")
		}
	}
	var outermost dimension
	for _, index := range indices {
		subscript, _ := x.withProducts(index.value)
		outermost.subscripts = append(outermost.subscripts, subscript)
	}
	return slices.Insert(inner, 0, outermost), nil
}

func (x *extractor) isStrided(index flatIndex) bool {
	return slices.ContainsFunc(index.value, x.hasVariableStride)
}

// A fitTest reports whether a subscript has no point in the set where it overflows its row.
type fitTest func(overflows presburger.Set, sc scope) bool

// innermostDimension returns the best dimension and what remains of the indices, or nil.
func (x *extractor) innermostDimension(indices []flatIndex, mustFit bool) (dimension, []flatIndex) {
	spellings := [][]flatIndex{indices}
	if collapsed := x.withStrideAsParameter(indices); collapsed != nil {
		spellings = append(spellings, collapsed)
	}
	standards := [][]fitTest{{alwaysFits}, {alwaysFits, x.mayFit}}
	if !mustFit {
		standards[1] = []fitTest{func(presburger.Set, scope) bool { return true }}
	}
	for i, tests := range standards {
		if i > 0 && mustFit {
			if d, quotients := x.withOffsetInRows(indices); quotients != nil {
				return d, quotients
			}
		}
		for _, spelling := range spellings {
			for _, extent := range x.extentCandidates(spelling) {
				if d, quotients := x.divideAll(spelling, extent, tests); quotients != nil {
					return d, quotients
				}
			}
		}
	}
	return dimension{}, nil
}

// strides returns, for each counter of each index, the polynomial that multiplies it,
// if that is not a constant.
func (x *extractor) strides(indices []flatIndex) []polynomial {
	var strides []polynomial
	for _, index := range indices {
		for _, m := range index.value {
			if x.hasVariableStride(m) {
				stride, _ := index.value.divide(x.varying(m)[0])
				strides = append(strides, stride)
			}
		}
	}
	return strides
}

// rowLengths returns the likely lengths of rows, one for each affine stride. The factors of
// the source correct them: a[(n - i)*m] has the stride -m, and a[i*n + i] the stride n + 1.
func (x *extractor) rowLengths(indices []flatIndex) []presburger.Expr {
	var multiples, others []presburger.Expr
	for _, stride := range x.strides(indices) {
		e, ok := stride.affine()
		if !ok {
			continue
		}
		if i := slices.IndexFunc(x.factors, func(factor presburger.Expr) bool { return ratio(e, factor) != 0 }); i >= 0 {
			multiples = append(multiples, e.Scale(int64(cmp.Compare(ratio(e, x.factors[i]), 0))))
		} else if i := slices.IndexFunc(x.factors, func(factor presburger.Expr) bool { return e.Sub(factor).IsConstant() }); i >= 0 {
			others = append(others, x.factors[i])
		} else {
			others = append(others, e)
		}
	}
	return append(multiples, others...)
}

// ratio returns e/factor if that is an integer, and else 0.
func ratio(e, factor presburger.Expr) int64 {
	if quotient, remainder := linear(e).divide(factor); quotient.degree() == 0 && len(remainder) == 0 {
		return quotient[0].coefficient
	}
	return 0
}

// extentCandidates returns the guesses at an extent, likeliest first.
func (x *extractor) extentCandidates(indices []flatIndex) []presburger.Expr {
	guesses := slices.Concat(x.rowLengths(indices), x.factors)
	for _, stride := range x.strides(indices) {
		if e, ok := stride.affine(); ok {
			guesses = append(guesses, e, e.Neg())
		}
	}
	var candidates []presburger.Expr
	for _, e := range guesses {
		if !slices.ContainsFunc(candidates, e.Equal) {
			candidates = append(candidates, e)
		}
	}
	return candidates
}

// withStrideAsParameter makes the shortest stride a parameter if it is a product, for
// the likes of a[b*n*m + k] with k < n*m. Otherwise it returns nil.
func (x *extractor) withStrideAsParameter(indices []flatIndex) []flatIndex {
	shortest := slices.MinFunc(x.strides(indices), func(p, q polynomial) int { return p.degree() - q.degree() })
	if len(shortest) != 1 || shortest.degree() < 2 {
		return nil
	}
	factors := shortest[0].atoms
	return replacingIn(indices, linear(x.productOf(factors)), factors...)
}

// divideAll divides the indices by an extent. It returns no quotients unless every
// remainder is affine and passes one of the tests.
func (x *extractor) divideAll(indices []flatIndex, extent presburger.Expr, tests []fitTest) (dimension, []flatIndex) {
	d := dimension{extent: extent}
	quotients := slices.Clone(indices)
	for i, index := range indices {
		quotient, remainder := index.value.divide(extent)
		subscript, ok := x.withProducts(remainder)
		if !ok {
			return d, nil
		}
		quotients[i].value, d.subscripts = quotient, append(d.subscripts, subscript)
	}
	d.origin = x.commonOffset(d, indices)
	for i, index := range indices {
		rows, ok := rowsToBorrow(d, d.subscripts[i], index.scope, tests)
		if !ok {
			return d, nil
		}
		quotients[i].value, d.subscripts[i] = quotients[i].value.sub(constant(rows)), d.subscripts[i].Add(extent.Scale(rows))
	}
	return d, quotients
}

// rowsToBorrow returns how many rows to move from the quotient to a subscript so that it
// fits. Dividing i*n + n - 1 - j by n leaves -1 - j, which has to take one back.
func rowsToBorrow(d dimension, subscript presburger.Expr, sc scope, tests []fitTest) (int64, bool) {
	for _, fits := range tests {
		for _, rows := range []int64{0, 1, -1} {
			if fits(d.overflows(subscript.Add(d.extent.Scale(rows))), sc) {
				return rows, true
			}
		}
	}
	return 0, false
}

// commonOffset returns the invariant terms that all subscripts share and that have nothing
// to do with the loops, such as off in a[off + i*n + j]. Rows may as well start there.
func (x *extractor) commonOffset(d dimension, indices []flatIndex) presburger.Expr {
	related := d.extent.Vars()
	for _, index := range indices {
		related = append(related, index.scope.domain.Params()...)
	}
	var offset presburger.Expr
	for _, t := range d.subscripts[0].Terms() {
		term := t.Atom().Scale(t.Coefficient)
		differs := func(subscript presburger.Expr) bool { return subscript.Sub(term).Uses(term.Vars()...) }
		if x.isInvariant(term) && !term.Uses(related...) && !slices.ContainsFunc(d.subscripts, differs) {
			offset = offset.Add(term)
		}
	}
	return offset
}

func alwaysFits(overflows presburger.Set, sc scope) bool {
	return sc.domain.Intersect(overflows).IsEmpty()
}

// mayFit reports whether there are ordinary sizes for which a subscript fits.
func (x *extractor) mayFit(overflows presburger.Set, sc scope) bool {
	sizes := sc.domain.Shadow(sc.counters()...)
	mentioned := slices.Concat(sizes.Params(), overflows.Params())
	for _, p := range x.params {
		if !slices.Contains(mentioned, p.Name) {
			continue
		}
		for _, least := range append([]presburger.Expr{presburger.Const(ordinarySize)}, p.product...) {
			if larger := sizes.And(presburger.GT(presburger.Var(p.Name), least)); !larger.IsEmpty() {
				sizes = larger
			}
		}
	}
	for _, e := range x.exclusions(obligation{violated: overflows, scope: sc}, sizes) {
		sizes = exclude(sizes, e)
	}
	return !sizes.IsEmpty()
}
