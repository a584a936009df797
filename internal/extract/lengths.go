package extract

import (
	"cmp"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
)

// requireOfRow records a margin again, for the row that it is about, if it depends on that row's length.
func (x *extractor) requireOfRow(r *loops.Require, value polynomial, sc scope) {
	if r.Row == nil {
		return
	}
	margin, isAffine := x.withProducts(value)
	length := x.names[r.Longest]
	if isAffine && !margin.Uses(length) {
		return
	}
	rows, err := x.affine(r.Row.Args[0], true, sc)
	if err != nil || !isAffine {
		x.unmet = cmp.Or(x.unmet, r.Why)
		return
	}
	for _, row := range rows {
		short := model.ShortRow{Array: r.Row.Var, Row: row.value, Counters: sc.counters(), Domain: row.where, Margin: margin, Length: length}
		if !slices.ContainsFunc(x.shortRows, func(known model.ShortRow) bool { return covers(known, short) }) {
			x.shortRows = append(x.shortRows, short)
		}
	}
}

// covers reports whether a plainly asks as much of the rows as b does.
func covers(a, b model.ShortRow) bool {
	slack := b.Margin.Sub(a.Margin)
	return a.Array == b.Array && a.Row.Equal(b.Row) && slack.IsConstant() && slack.Constant() >= 0 &&
		slices.Equal(a.Counters, b.Counters) && b.Domain.IsSubset(a.Domain)
}
