// Package omega shrinks a sparse system of integer constraints by those steps of
// the Omega test that are exact and cheap. They decide most questions about loop
// nests outright; what is left goes to package ilp.
//
// See Pugh, "The Omega test: a fast and practical integer programming algorithm for
// dependence analysis" (1991).
package omega

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/ilp"
)

// A Term is a multiple of a variable.
type Term struct {
	Variable    int
	Coefficient int64
}

// A row says that the sum of its terms lies in a range. Holding both bounds in one
// row makes parallel constraints meet, and so exposes equalities and contradictions.
type row struct {
	Range
	from, to int32  // the terms: sorted, coprime, the first positive
	hash     uint32 // of the terms
	huge     bool   // combining this row with another might overflow a coefficient
	equality bool
}

// A System is a conjunction of constraints. The zero value has none.
type System struct {
	rows          []row
	terms         []Term // of all the rows there have been
	variables     int
	contradictory bool
	uses          []use   // scratch for Reduce
	bounds        []bound // scratch for eliminate
}

// Reset removes all variables and constraints, and keeps the memory.
func (s *System) Reset() {
	s.rows, s.terms = s.rows[:0], s.terms[:0]
	s.variables, s.contradictory = 0, false
}

// NewVariable adds a variable and returns its number. Numbers count from 0.
func (s *System) NewVariable() int {
	s.variables++
	return s.variables - 1
}

// Contradictory reports whether the system is known to have no integer point.
func (s *System) Contradictory() bool { return s.contradictory }

// Unconstrained reports whether the system has no rows.
func (s *System) Unconstrained() bool { return len(s.rows) == 0 }

// Interval returns the values of variable 0, if the system is known to have points and constrains no other.
func (s *System) Interval() (Range, bool) {
	if s.contradictory || len(s.rows) > 1 {
		return Range{}, false
	}
	if len(s.rows) == 0 {
		return Range{}, true
	}
	return s.rows[0].Range, slices.Equal(s.termsOf(&s.rows[0]), []Term{{0, 1}})
}

// Add constrains the sum of the terms, whose variables must differ, to a range.
func (s *System) Add(terms []Term, r Range) {
	from := len(s.terms)
	for _, t := range terms { // an insertion sort: rows are short
		s.terms = append(s.terms, t)
		for i := len(s.terms) - 1; i > from && s.terms[i-1].Variable > t.Variable; i-- {
			s.terms[i-1], s.terms[i] = t, s.terms[i-1]
		}
	}
	s.addRow(from, r)
}

func (s *System) termsOf(r *row) []Term { return s.terms[r.from:r.to] }

// addRow constrains the sum of s.terms[from:].
func (s *System) addRow(from int, allowed Range) {
	terms := s.terms[from:]
	if len(terms) == 0 {
		s.contradictory = s.contradictory || !allowed.containsZero()
		return
	}
	if divisor := content(terms); divisor != 1 {
		for i := range terms {
			terms[i].Coefficient /= divisor
		}
		allowed.divide(divisor)
	}
	hash, huge := fingerprint(terms)
	i := 0
	for i < len(s.rows) && (s.rows[i].hash != hash || !slices.Equal(s.termsOf(&s.rows[i]), terms)) {
		i++
	}
	if i == len(s.rows) {
		s.rows = append(s.rows, row{Range: allowed, from: int32(from), to: int32(len(s.terms)), hash: hash, huge: huge})
	} else {
		s.rows[i].intersect(&allowed)
		s.terms = s.terms[:from]
	}
	if r := &s.rows[i]; r.HasLow && r.HasHigh {
		order := r.Low.Cmp(r.High)
		r.equality, s.contradictory = order == 0, s.contradictory || order > 0
	}
}

// content returns the gcd of the coefficients, with the sign of the first.
func content(terms []Term) int64 {
	first := terms[0].Coefficient
	gcd := max(first, -first)
	for i := 1; i < len(terms) && gcd != 1; i++ {
		gcd = exact.GCD(gcd, terms[i].Coefficient)
	}
	if first < 0 {
		return -gcd
	}
	return gcd
}

func fingerprint(terms []Term) (hash uint32, huge bool) {
	for _, t := range terms {
		hash = (hash*31+uint32(t.Variable))*16777619 + uint32(t.Coefficient)
		huge = huge || max(t.Coefficient, -t.Coefficient) >= 1<<31
	}
	return hash, huge
}

// Form returns the sum of the terms as a dense affine form.
func (s *System) Form(terms []Term) exact.Vector {
	form := make(exact.Vector, 1+s.variables)
	for _, t := range terms {
		form[1+t.Variable] = exact.New(t.Coefficient)
	}
	return form
}

// Problem returns the system, which must not be contradictory, in dense form.
func (s *System) Problem(work *budget.Budget) ilp.Problem {
	work.Spend(10 * len(s.rows) * (10 + s.variables))
	p := ilp.Problem{Dim: s.variables}
	for _, r := range s.rows {
		form := s.Form(s.termsOf(&r))
		if r.HasHigh && !r.equality {
			upper := form.Neg()
			upper[0] = r.High
			p.Inequalities = append(p.Inequalities, upper)
		}
		form[0] = r.Low.Neg()
		if r.equality {
			p.Equalities = append(p.Equalities, form)
		} else if r.HasLow {
			p.Inequalities = append(p.Inequalities, form)
		}
	}
	return p
}
