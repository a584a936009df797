// Package poly multiplies subscripts out, so that a back end can tell the terms that change in
// a loop from those that do not. That is exact, because Go's and the CPU's integers wrap.
package poly

import (
	"slices"

	"polyloop/internal/loops"
)

// A Sum is a constant plus terms that all differ in their factors.
type Sum struct {
	Terms    []Term
	Constant int64
}

// A Term is a multiple of a product of expressions that are neither sums nor products.
type Term struct {
	Coefficient int64
	Factors     []*loops.Expr
}

// Of returns an expression of type Index as a sum.
func Of(e *loops.Expr) Sum {
	const maxTerms = 64 // a product of many sums is better left as it is
	switch e.Op {
	case loops.Const:
		return Sum{Constant: e.Int}
	case loops.Neg:
		return Of(e.Args[0]).Times(-1)
	case loops.Add:
		return Of(e.Args[0]).Plus(Of(e.Args[1]))
	case loops.Sub:
		return Of(e.Args[0]).Minus(Of(e.Args[1]))
	case loops.Mul:
		if a, b := Of(e.Args[0]), Of(e.Args[1]); len(a.Terms)*len(b.Terms) <= maxTerms {
			return a.product(b)
		}
	}
	return Sum{Terms: []Term{{1, []*loops.Expr{e}}}}
}

// Plus returns s + other.
func (s Sum) Plus(other Sum) Sum {
	terms := slices.Clone(s.Terms)
	for _, t := range other.Terms {
		if i := slices.IndexFunc(terms, t.isLike); i >= 0 {
			terms[i].Coefficient += t.Coefficient
		} else {
			terms = append(terms, t)
		}
	}
	return Sum{slices.DeleteFunc(terms, func(t Term) bool { return t.Coefficient == 0 }), s.Constant + other.Constant}
}

// Minus returns s - other.
func (s Sum) Minus(other Sum) Sum { return s.Plus(other.Times(-1)) }

func (t Term) isLike(other Term) bool {
	return slices.EqualFunc(t.Factors, other.Factors, (*loops.Expr).Same)
}

// Times returns a multiple of s.
func (s Sum) Times(factor int64) Sum {
	scaled := Sum{Constant: s.Constant * factor}
	for _, t := range s.Terms {
		if t.Coefficient *= factor; t.Coefficient != 0 {
			scaled.Terms = append(scaled.Terms, t)
		}
	}
	return scaled
}

func (s Sum) product(other Sum) Sum {
	result := s.Times(other.Constant).Plus(Sum{Terms: other.Terms}.Times(s.Constant))
	for _, a := range s.Terms {
		for _, b := range other.Terms {
			result = result.Plus(Sum{Terms: []Term{{a.Coefficient * b.Coefficient, slices.Concat(a.Factors, b.Factors)}}})
		}
	}
	return result
}

// Expr returns s as an expression.
func (s Sum) Expr() *loops.Expr {
	if len(s.Terms) == 0 {
		return loops.Int(loops.Index, s.Constant)
	}
	sum := s.Terms[0].Expr()
	for _, t := range append(slices.Clone(s.Terms[1:]), Term{Coefficient: s.Constant}) {
		if t.Coefficient > 0 {
			sum = loops.Apply(loops.Add, sum, t.Expr())
		} else if t.Coefficient < 0 {
			sum = loops.Apply(loops.Sub, sum, Term{-t.Coefficient, t.Factors}.Expr())
		}
	}
	return sum
}

// Expr returns t as an expression.
func (t Term) Expr() *loops.Expr {
	if t.Coefficient == 1 && len(t.Factors) > 0 {
		return loops.Fold(loops.Mul, t.Factors...)
	}
	return loops.Fold(loops.Mul, append([]*loops.Expr{loops.Int(loops.Index, t.Coefficient)}, t.Factors...)...)
}
