package extract

import (
	"slices"

	"polyloop/presburger"
)

// A polynomial is a sum of monomials, sorted by their atoms. The zero value is 0.
type polynomial []monomial

// A monomial is a non-zero multiple of a sorted product of variables and floor divisions.
type monomial struct {
	coefficient int64
	atoms       []presburger.Expr
}

func linear(e presburger.Expr) polynomial {
	terms := []monomial{{coefficient: e.Constant()}}
	for _, t := range e.Terms() {
		terms = append(terms, monomial{t.Coefficient, []presburger.Expr{t.Atom()}})
	}
	return sum(terms)
}

func constant(c int64) polynomial { return linear(presburger.Const(c)) }

// sum brings monomials into the normal form.
func sum(terms []monomial) polynomial {
	var p polynomial
	for _, m := range slices.SortedFunc(slices.Values(terms), compareAtoms) {
		if last := len(p) - 1; last >= 0 && compareAtoms(p[last], m) == 0 {
			p[last].coefficient = presburger.Const(p[last].coefficient).Plus(m.coefficient).Constant()
		} else {
			p = append(p, m)
		}
	}
	return slices.DeleteFunc(p, func(m monomial) bool { return m.coefficient == 0 })
}

func compareAtoms(a, b monomial) int {
	return slices.CompareFunc(a.atoms, b.atoms, presburger.Expr.Compare)
}

func (p polynomial) add(q polynomial) polynomial { return sum(slices.Concat(p, q)) }

func (p polynomial) sub(q polynomial) polynomial { return p.add(q.mul(constant(-1))) }

func (p polynomial) mul(q polynomial) polynomial {
	var terms []monomial
	for _, a := range p {
		for _, b := range q {
			atoms := slices.Concat(a.atoms, b.atoms)
			slices.SortFunc(atoms, presburger.Expr.Compare)
			terms = append(terms, monomial{presburger.Const(a.coefficient).Scale(b.coefficient).Constant(), atoms})
		}
	}
	return sum(terms)
}

func (p polynomial) equal(q polynomial) bool { return len(p.sub(q)) == 0 }

func (p polynomial) degree() int {
	degree := 0
	for _, m := range p {
		degree = max(degree, len(m.atoms))
	}
	return degree
}

// affine returns p as an affine expression, if it is one.
func (p polynomial) affine() (presburger.Expr, bool) {
	var e presburger.Expr
	for _, m := range p {
		switch len(m.atoms) {
		case 0:
			e = e.Plus(m.coefficient)
		case 1:
			e = e.Add(m.atoms[0].Scale(m.coefficient))
		default:
			return presburger.Expr{}, false
		}
	}
	return e, true
}

// without returns m divided by the atoms, if it has them all.
func (m monomial) without(atoms ...presburger.Expr) (monomial, bool) {
	m.atoms = slices.Clone(m.atoms)
	for _, atom := range atoms {
		i := slices.IndexFunc(m.atoms, atom.Equal)
		if i < 0 {
			return monomial{}, false
		}
		m.atoms = slices.Delete(m.atoms, i, i+1)
	}
	return m, true
}

// replacing returns p with value in the place of the product of the atoms.
func (p polynomial) replacing(value polynomial, atoms ...presburger.Expr) polynomial {
	var result polynomial
	for _, m := range p {
		term := polynomial{m}
		if rest, ok := m.without(atoms...); ok {
			term = polynomial{rest}.mul(value)
		}
		result = result.add(term)
	}
	return result
}

// divide returns a quotient and a remainder with p = quotient*divisor + remainder, where
// no monomial of the remainder is a multiple of the divisor's first term.
func (p polynomial) divide(divisor presburger.Expr) (quotient, remainder polynomial) {
	leading := divisor.Terms()[0]
	for remainder = p; ; {
		var part polynomial
		for _, m := range remainder {
			if rest, ok := m.without(leading.Atom()); ok && m.coefficient%leading.Coefficient == 0 {
				part = append(part, monomial{m.coefficient / leading.Coefficient, rest.atoms})
			}
		}
		if part == nil {
			return quotient, remainder
		}
		quotient, remainder = quotient.add(part), remainder.sub(part.mul(linear(divisor)))
	}
}
