package omega

import "polyloop/presburger/internal/exact"

// A Range is an interval of integers. The zero value holds them all.
type Range struct {
	Low, High       exact.Int
	HasLow, HasHigh bool
}

// AtLeast returns the range from low up.
func AtLeast(low int64) Range { return Range{Low: exact.New(low), HasLow: true} }

// AtMost returns the range from high down.
func AtMost(high int64) Range { return Range{High: exact.New(high), HasHigh: true} }

// Between returns the range from low to high, both included.
func Between(low, high int64) Range { return Range{exact.New(low), exact.New(high), true, true} }

// Subtract moves the range down by c.
func (r *Range) Subtract(c int64) {
	if c != 0 {
		offset := exact.New(c).Neg()
		r.Low, r.High = r.Low.Add(offset), r.High.Add(offset)
	}
}

func (r *Range) containsZero() bool {
	return (!r.HasLow || r.Low.Sign() <= 0) && (!r.HasHigh || r.High.Sign() >= 0)
}

// holdsMultiple reports whether the range holds a multiple of d however it is shifted.
func (r *Range) holdsMultiple(d int64) bool {
	return !r.HasLow || !r.HasHigh || r.High.Sub(r.Low).Cmp(exact.New(d-1)) >= 0
}

func (r *Range) intersect(other *Range) {
	if other.HasLow && (!r.HasLow || other.Low.Cmp(r.Low) > 0) {
		r.Low, r.HasLow = other.Low, true
	}
	if other.HasHigh && (!r.HasHigh || other.High.Cmp(r.High) < 0) {
		r.High, r.HasHigh = other.High, true
	}
}

func (r *Range) negate() {
	r.Low, r.High, r.HasLow, r.HasHigh = r.High.Neg(), r.Low.Neg(), r.HasHigh, r.HasLow
}

// divide leaves the integers x for which d*x was in the range.
func (r *Range) divide(d int64) {
	if d < 0 {
		r.negate()
	}
	if d = max(d, -d); d > 1 {
		r.Low, r.High = r.Low.CeilDiv(exact.New(d)), r.High.FloorDiv(exact.New(d))
	}
}

// difference returns the range of a*x - b*y for x in p and y in q, with a, b > 0.
func difference(a int64, p *Range, b int64, q *Range) Range {
	r := Range{HasLow: p.HasLow && q.HasHigh, HasHigh: p.HasHigh && q.HasLow}
	if r.HasLow {
		r.Low = p.Low.Mul(exact.New(a)).Add(q.High.Mul(exact.New(-b)))
	}
	if r.HasHigh {
		r.High = p.High.Mul(exact.New(a)).Add(q.Low.Mul(exact.New(-b)))
	}
	return r
}
