package presburger

import (
	"slices"

	"polyloop/presburger/internal/exact"
)

// equal reports whether two divisions, either of which may be nil, are the same.
func (d *Div) equal(other *Div) bool {
	return d == other || d != nil && other != nil && d.Denominator == other.Denominator && d.Numerator.Equal(other.Numerator)
}

func (d *Div) expr() Expr { return Term{Div: d}.Atom() }

// mapDivs replaces each outermost division of e.
func (e Expr) mapDivs(replace func(*Div) Expr) Expr {
	if e.IsAffine() {
		return e
	}
	return e.mapAtoms(func(t Term) Expr {
		if t.Div == nil {
			return t.Atom()
		}
		return replace(t.Div)
	})
}

// dividesOver reports whether the name occurs inside a division of e.
func (e Expr) dividesOver(name string) bool {
	for i := len(e.terms) - 1; i >= 0 && e.terms[i].Div != nil; i-- {
		if e.terms[i].Div.Numerator.Uses(name) {
			return true
		}
	}
	return false
}

// appendDivs appends the divisions of e that are not yet among divs, inner ones first.
func (e Expr) appendDivs(divs []*Div) []*Div {
	for _, t := range e.terms {
		if t.Div != nil && !slices.ContainsFunc(divs, t.Div.equal) {
			divs = append(t.Div.Numerator.appendDivs(divs), t.Div)
		}
	}
	return divs
}

// replaceDiv substitutes value for a division, at any depth.
func (e Expr) replaceDiv(old *Div, value Expr) Expr {
	return e.mapDivs(func(d *Div) Expr {
		if d.equal(old) {
			return value
		}
		return d.Numerator.replaceDiv(old, value).FloorDiv(d.Denominator)
	})
}

// reducedFloor returns floor(e/d) in a form that equal divisions are likely to share:
// the numerator has the smallest coefficients, the first of them positive, and
// floor((floor(a/2) + b)/3) is written floor((a + 2b)/6).
func reducedFloor(e Expr, d int64) Expr {
	var whole Expr
	for _, t := range e.terms {
		multiple := toInt64(exact.New(t.Coefficient).RoundDiv(exact.New(d)))
		whole = whole.Add(t.Atom().Scale(multiple))
	}
	rest := e.Sub(whole.Scale(d))
	if !rest.IsConstant() && rest.terms[0].Coefficient < 0 {
		return whole.Sub(reducedFloor(rest.Neg().Plus(d-1), d))
	}
	for _, t := range rest.terms {
		if t.Div != nil && t.Coefficient == 1 && max(d, t.Div.Denominator) < 1<<16 {
			numerator := rest.Sub(t.Atom()).Scale(t.Div.Denominator).Add(t.Div.Numerator)
			return whole.Add(reducedFloor(numerator, d*t.Div.Denominator))
		}
	}
	return whole.Add(rest.FloorDiv(d))
}

// unfoldDiv rewrites an inequality to do without its last division, while that has
// the coefficient 1 or -1: floor(i/4) >= j becomes i >= 4j. If others remain they would
// only be scaled up, so the constraint then stays as it is.
func (c Constraint) unfoldDiv() Constraint {
	e := c.Expr
	if c.Equality || e.IsAffine() {
		return c
	}
	last := e.terms[len(e.terms)-1]
	rest, div := Expr{e.terms[:len(e.terms)-1], e.constant}, last.Div
	if !rest.IsAffine() || max(rest.magnitude(), div.Numerator.magnitude(), div.Denominator) >= 1<<30 {
		return c
	}
	switch last.Coefficient {
	case 1:
		return GE(div.Numerator, rest.Scale(-div.Denominator)).tighten().unfoldDiv()
	case -1:
		return LT(div.Numerator, rest.Plus(1).Scale(div.Denominator)).tighten().unfoldDiv()
	}
	return c
}

// magnitude returns the largest absolute value among the constant and the coefficients.
func (e Expr) magnitude() int64 {
	largest := max(e.constant, -e.constant)
	for _, t := range e.terms {
		largest = max(largest, t.Coefficient, -t.Coefficient)
	}
	return largest
}

// maxExprSize bounds the size of the expressions that the parser and cuts make. Each
// remainder taken can double it, and so the time of every walk over the expression.
const maxExprSize = 4096

// size counts the terms of e at every depth.
func (e Expr) size() int {
	size := len(e.terms)
	for _, t := range e.terms {
		if t.Div != nil {
			size += t.Div.Numerator.size()
		}
	}
	return size
}
