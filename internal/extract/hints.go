package extract

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// hints are the likely values of parameters, by name.
type hints map[string]int64

func (ps *parameters) hints() hints {
	known := hints{}
	for _, p := range ps.params {
		if p.Var.Hint != 0 {
			known[p.Name] = p.Var.Hint
		}
	}
	return known
}

// cover reports whether the likely value of e is known.
func (h hints) cover(e presburger.Expr) bool {
	return !slices.ContainsFunc(e.Vars(), func(name string) bool { return h[name] == 0 })
}

// guessHints takes a size to be as large as the arrays allow: if A has 1000 rows and the
// subscript of A[i] runs up to n - 1, then n is likely to be 1000.
func (x *extractor) guessHints() {
	known := map[string]presburger.Expr{}
	for name, value := range x.hints() {
		known[name] = presburger.Const(value)
	}
	guesses := hints{}
	for _, e := range x.excesses(x.hints()) {
		e = e.Substitute(known)
		if terms := e.Terms(); len(terms) == 1 && e.IsAffine() && terms[0].Coefficient > 0 {
			name, greatest := terms[0].Name, (-e.Constant()-1)/terms[0].Coefficient
			if 0 < greatest && greatest < minParameterLimit && (guesses[name] == 0 || greatest < guesses[name]) {
				guesses[name] = greatest
			}
		}
	}
	for _, p := range x.params {
		if p.Var.Hint == 0 {
			p.Var.Hint = guesses[p.Name]
		}
	}
}

// excesses returns expressions that are negative while subscripts stay within the likely
// lengths of their dimensions.
func (x *extractor) excesses(known hints) []presburger.Expr {
	var excess []presburger.Expr
	fitting := presburger.Where()
	for _, s := range x.statements {
		for _, access := range s.Accesses() {
			for _, e := range x.exclusions(obligation{violated: known.beyond(access), scope: s.scope}, fitting) {
				if e.isSimple() {
					excess = append(excess, e.constraints[0].Expr)
					fitting = fitting.And(presburger.LT(e.constraints[0].Expr, presburger.Const(0)))
				}
			}
		}
	}
	return excess
}

// beyond returns the points at which an access passes the likely end of a dimension.
func (h hints) beyond(access model.Access) presburger.Set {
	var points presburger.Set
	array := access.Array
	for d, subscript := range access.Subscripts {
		var length int64
		if d == 0 && array.Rank == array.Var.Rank {
			length = array.Var.Hint
		} else if d > 0 && h.cover(array.Extents[d-1]) {
			length = array.Extents[d-1].Eval(h)
		}
		if length > 0 {
			points = points.Union(presburger.Where(presburger.GE(subscript, presburger.Const(length))))
		}
	}
	return points
}
