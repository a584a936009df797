package extract

import (
	"slices"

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
	var tooLarge []presburger.Expr // none of them is likely to be 0 or more
	for _, c := range x.region.Assumed.Hull() {
		tooLarge = append(tooLarge, c.Expr.Neg().Plus(-1))
	}
	tooLarge = append(tooLarge, x.excessRows()...)

	guesses := hints{}
	for _, e := range tooLarge {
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

// excessRows returns expressions that are negative while first subscripts stay within
// the declared lengths of their arrays.
func (x *extractor) excessRows() []presburger.Expr {
	var excess []presburger.Expr
	fitting := presburger.Where()
	for _, s := range x.statements {
		for _, access := range s.Accesses() {
			v := access.Array.Var
			if v.Rank == 0 || v.Rank != access.Array.Rank || v.Hint == 0 {
				continue
			}
			beyond := presburger.Where(presburger.GE(access.Subscripts[0], presburger.Const(v.Hint)))
			for _, e := range x.exclusions(obligation{violated: beyond, scope: s.scope}, fitting) {
				if len(e.constraints) == 1 && !e.constraints[0].Equality {
					excess = append(excess, e.constraints[0].Expr)
					fitting = fitting.And(presburger.LT(e.constraints[0].Expr, presburger.Const(0)))
				}
			}
		}
	}
	return excess
}
