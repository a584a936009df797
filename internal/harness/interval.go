package harness

import (
	"math"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// An interval holds the integers from low to high. The zero value holds 0.
type interval struct{ low, high int64 }

func (r interval) length() int64 { return r.high - r.low + 1 }

func (r interval) with(other interval) interval {
	return interval{min(r.low, other.low), max(r.high, other.high)}
}

// rangeOf returns the values of e on a set, or false if there are none or they have no end.
func rangeOf(set presburger.Set, e presburger.Expr) (interval, bool) {
	low, hasLow := set.Min(e)
	high, hasHigh := set.Max(e)
	return interval{low, high}, hasLow && hasHigh && high-low < 1<<39 && high >= low
}

// A box has an interval for each counter.
type box []interval

func boxOf(domain presburger.Set, counters []string) box {
	b := make(box, len(counters))
	for i, name := range counters {
		b[i], _ = rangeOf(domain, presburger.Var(name))
	}
	return b
}

func (b box) volume() float64 {
	volume := 1.0
	for _, side := range b {
		volume *= float64(side.length())
	}
	return volume
}

// spanOf returns the values of an integer type that fit in some number of bits, and in an int64.
func spanOf(t loops.Type, bits int) interval {
	unused := 64 - min(8*t.Size(), bits)
	if t.IsSigned() {
		return interval{math.MinInt64 >> unused, math.MaxInt64 >> unused}
	}
	return interval{0, int64(min(uint64(math.MaxUint64)>>unused, math.MaxInt64))}
}
