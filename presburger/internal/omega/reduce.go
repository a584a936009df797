package omega

import (
	"math"

	"polyloop/presburger/internal/budget"
)

// spareRows is how far Fourier-Motzkin elimination may grow a system. Beyond that
// the simplex method is the faster.
const spareRows = 24

// Reduce eliminates variables other than the first keep for as long as that is exact
// and cheap, and renumbers those that remain. The integer points of the result are
// the projections of the original's.
//
// Eliminating x from a*x >= L and b*x <= U leaves b*L <= a*U, which is exact if a or b
// is 1. The two bounds of one row, as in 0 <= i - 32x <= 31, leave nothing if the
// range is wide enough to hold a multiple of the coefficient.
func (s *System) Reduce(keep int, work *budget.Budget) {
	limit := len(s.rows) + spareRows
	for !s.contradictory && len(s.rows) > 0 {
		work.Spend(20*len(s.rows) + 2*s.variables)
		s.countUses()
		if s.dropOneSided(keep) {
			continue
		}
		best, least := -1, limit-len(s.rows)
		for v := keep; v < s.variables; v++ {
			if growth := s.uses[v].growth(); growth < least {
				best, least = v, growth
			}
		}
		if best < 0 {
			s.renumber(keep)
			return
		}
		s.eliminate(best, work)
	}
}

// A use counts the rows that bound a variable.
type use struct {
	lower, upper, both       int32 // rows with just a lower bound, just an upper one, both
	steep                    int32 // rows where the coefficient is not 1 or -1
	steepLower, steepUpper   bool
	narrow, huge, determined bool
}

func (s *System) countUses() {
	s.uses = append(s.uses[:0], make([]use, s.variables)...)
	for i := range s.rows {
		r := &s.rows[i]
		for _, t := range s.termsOf(r) {
			s.uses[t.Variable].count(r, t.Coefficient)
		}
	}
}

func (u *use) count(r *row, coefficient int64) {
	lower, upper := r.HasLow, r.HasHigh
	if coefficient < 0 {
		lower, upper, coefficient = upper, lower, -coefficient
	}
	switch {
	case lower && upper:
		u.both++
	case lower:
		u.lower++
	default:
		u.upper++
	}
	u.huge = u.huge || r.huge
	if coefficient == 1 {
		u.determined = u.determined || r.equality
		return
	}
	u.steep++
	u.steepLower, u.steepUpper = u.steepLower || lower, u.steepUpper || upper
	u.narrow = u.narrow || !r.holdsMultiple(coefficient)
}

func (u *use) rows() int { return int(u.lower + u.upper + u.both) }

// isOneSided reports whether the variable can satisfy all its rows, whatever the others are.
func (u *use) isOneSided() bool {
	return u.both == 0 && (u.lower == 0) != (u.upper == 0) || u.both == 1 && u.rows() == 1 && !u.narrow
}

// growth ranks the variable for elimination: by the number of rows that would be
// gained, with substitutions before all else and inexact eliminations never.
func (u *use) growth() int {
	switch {
	case u.rows() == 0 || u.huge:
		return math.MaxInt
	case u.determined:
		return math.MinInt + u.rows()
	case u.narrow || u.steep > 1 && u.steepLower && u.steepUpper:
		return math.MaxInt
	}
	lower, upper, both := int(u.lower), int(u.upper), int(u.both)
	return lower*upper + both*(lower+upper) + both*(both-1)/2 - u.rows()
}

// dropOneSided removes the rows of all one-sided variables and reports whether there were any.
func (s *System) dropOneSided(keep int) bool {
	found := false
	for v := keep; v < s.variables && !found; v++ {
		found = s.uses[v].isOneSided()
	}
	for i := len(s.rows) - 1; found && i >= 0; i-- {
		for _, t := range s.termsOf(&s.rows[i]) {
			if t.Variable >= keep && s.uses[t.Variable].isOneSided() {
				s.removeRow(i)
				break
			}
		}
	}
	return found
}

func (s *System) removeRow(i int) {
	last := len(s.rows) - 1
	s.rows[i] = s.rows[last]
	s.rows = s.rows[:last]
}

// A bound is a row times the sign that makes its coefficient of some variable positive.
type bound struct {
	row
	sign, coefficient int64
}

// eliminate replaces the rows of v by combinations that are free of it: of each with
// an equality that determines v or, failing that, of every pair.
func (s *System) eliminate(v int, work *budget.Budget) {
	bounds := s.takeBounds(v)
	first := len(bounds)
	for i := range bounds {
		if bounds[i].equality && bounds[i].coefficient == 1 {
			bounds[0], bounds[i] = bounds[i], bounds[0]
			first = 1
			break
		}
	}
	for i := range first {
		for j := i + 1; j < len(bounds); j++ {
			s.combine(&bounds[i], &bounds[j])
		}
		work.Spend(len(bounds) * (20 + len(s.rows)/2))
	}
}

func (s *System) takeBounds(v int) []bound {
	s.bounds = s.bounds[:0]
	for i := len(s.rows) - 1; i >= 0; i-- {
		for _, t := range s.termsOf(&s.rows[i]) {
			if t.Variable != v {
				continue
			}
			b := bound{s.rows[i], 1, t.Coefficient}
			if t.Coefficient < 0 {
				b.sign, b.coefficient = -1, -t.Coefficient
				b.negate()
			}
			s.bounds = append(s.bounds, b)
			s.removeRow(i)
			break
		}
	}
	return s.bounds
}

// combine adds the combination of p and q in which their variable cancels.
func (s *System) combine(p, q *bound) {
	allowed := difference(q.coefficient, &p.Range, p.coefficient, &q.Range)
	if !allowed.HasLow && !allowed.HasHigh {
		return
	}
	from := len(s.terms)
	a, b := q.coefficient*p.sign, -p.coefficient*q.sign
	x, y := s.termsOf(&p.row), s.termsOf(&q.row)
	for len(x) > 0 || len(y) > 0 {
		var t Term
		switch {
		case len(y) == 0 || len(x) > 0 && x[0].Variable < y[0].Variable:
			t, x = Term{x[0].Variable, a * x[0].Coefficient}, x[1:]
		case len(x) == 0 || y[0].Variable < x[0].Variable:
			t, y = Term{y[0].Variable, b * y[0].Coefficient}, y[1:]
		default:
			t, x, y = Term{x[0].Variable, a*x[0].Coefficient + b*y[0].Coefficient}, x[1:], y[1:]
		}
		if t.Coefficient != 0 {
			s.terms = append(s.terms, t)
		}
	}
	s.addRow(from, allowed)
}

// renumber closes the gaps that eliminated variables have left.
func (s *System) renumber(keep int) {
	numbers := make([]int, s.variables)
	s.variables = 0
	for v := range numbers {
		if v < keep || s.uses[v].rows() > 0 {
			numbers[v] = s.NewVariable()
		}
	}
	for i := range s.rows {
		terms := s.termsOf(&s.rows[i])
		for j, t := range terms {
			terms[j].Variable = numbers[t.Variable]
		}
		s.rows[i].hash, _ = fingerprint(terms)
	}
}
