package schedule

import (
	"slices"

	"polyloop/presburger"
)

// A Row is one dimension of a schedule: an expression for each leaf of a nest.
type Row []presburger.Expr

// Map returns the row with f applied to each expression.
func (r Row) Map(f func(presburger.Expr) presburger.Expr) Row {
	mapped := make(Row, len(r))
	for i, e := range r {
		mapped[i] = f(e)
	}
	return mapped
}

// Combine returns a*r + b*other.
func (r Row) Combine(a int64, other Row, b int64) Row {
	sum := make(Row, len(r))
	for i := range r {
		sum[i] = r[i].Scale(a).Add(other[i].Scale(b))
	}
	return sum
}

// Equal reports whether the rows are the same.
func (r Row) Equal(other Row) bool { return slices.EqualFunc(r, other, presburger.Expr.Equal) }

// A basis holds linearly independent rows in echelon form. A floor division counts
// as a variable of its own.
type basis []Row

// add extends the basis by a row, and reports whether the row was independent of it.
func (b *basis) add(row Row) bool {
	for _, known := range *b {
		leaf, atom := pivot(known)
		if have := coefficient(row[leaf], atom); have != 0 {
			need := coefficient(known[leaf], atom)
			common := presburger.GCD(have, need)
			row = row.Combine(need/common, known, -have/common)
		}
	}
	leaf, _ := pivot(row)
	if leaf >= 0 {
		*b = append(*b, row)
	}
	return leaf >= 0
}

// pivot returns the place of the row's first non-zero entry. The constant term has the atom 1.
func pivot(row Row) (leaf int, atom presburger.Expr) {
	for i, e := range row {
		if !e.IsConstant() {
			return i, e.Terms()[0].Atom()
		}
		if e.Constant() != 0 {
			return i, presburger.Const(1)
		}
	}
	return -1, atom
}

func coefficient(e, atom presburger.Expr) int64 {
	if atom.IsConstant() {
		return e.Constant()
	}
	for _, t := range e.Terms() {
		if t.Atom().Equal(atom) {
			return t.Coefficient
		}
	}
	return 0
}
