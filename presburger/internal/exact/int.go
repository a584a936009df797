// Package exact provides integers, fractions and vectors that never overflow
// and that allocate only for values beyond 64 bits.
package exact

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// An Int is an immutable integer. The zero value is 0.
type Int struct {
	// small is the value, saturated at ±MaxInt64, so that signs and most
	// comparisons need not look at large.
	small int64
	large *big.Int // nil unless the magnitude exceeds MaxInt64
}

// New returns x as an Int.
func New(x int64) Int {
	if x == math.MinInt64 {
		return Int{-math.MaxInt64, big.NewInt(x)}
	}
	return Int{small: x}
}

func fromBig(x *big.Int) Int {
	if x.BitLen() < 64 {
		return Int{small: x.Int64()}
	}
	return Int{int64(x.Sign()) * math.MaxInt64, x}
}

// Big returns x as a big integer, which the caller must not modify.
func (x Int) Big() *big.Int {
	if x.large != nil {
		return x.large
	}
	return big.NewInt(x.small)
}

// Int64 returns x and whether its magnitude is at most MaxInt64.
func (x Int) Int64() (int64, bool) { return x.small, x.large == nil }

// String returns x in decimal.
func (x Int) String() string { return x.Big().String() }

// Sign returns -1, 0 or 1.
func (x Int) Sign() int { return int(x.small>>63) | int(uint64(-x.small)>>63) }

// IsZero reports whether x is 0.
func (x Int) IsZero() bool { return x.small == 0 }

// IsOne reports whether x is 1.
func (x Int) IsOne() bool { return x.small == 1 }

// Cmp returns the sign of x - y.
func (x Int) Cmp(y Int) int {
	if x.small != y.small || x.large == y.large {
		return cmp.Compare(x.small, y.small)
	}
	return x.Big().Cmp(y.Big())
}

// Neg returns -x.
func (x Int) Neg() Int {
	if x.large != nil {
		x.large = new(big.Int).Neg(x.large)
	}
	return Int{-x.small, x.large}
}

// Abs returns the magnitude of x.
func (x Int) Abs() Int {
	if x.small < 0 {
		return x.Neg()
	}
	return x
}

// Add returns x + y.
func (x Int) Add(y Int) Int {
	if sum := x.small + y.small; x.large == nil && y.large == nil && (x.small^sum)&(y.small^sum) >= 0 {
		return New(sum)
	}
	return fromBig(new(big.Int).Add(x.Big(), y.Big()))
}

// Plus returns x + c.
func (x Int) Plus(c int64) Int { return x.Add(New(c)) }

// Sub returns x - y.
func (x Int) Sub(y Int) Int { return x.Add(y.Neg()) }

// Mul returns x * y.
func (x Int) Mul(y Int) Int {
	if high, low := bits.Mul64(magnitude(x.small), magnitude(y.small)); high == 0 && low < math.MaxInt64 {
		return Int{small: x.small * y.small}
	}
	return fromBig(new(big.Int).Mul(x.Big(), y.Big()))
}

// FloorDiv returns floor(x / d) for d > 0.
func (x Int) FloorDiv(d Int) Int {
	if x.large != nil || d.large != nil {
		return fromBig(new(big.Int).Div(x.Big(), d.Big()))
	}
	quotient := x.small / d.small
	if quotient*d.small > x.small {
		quotient--
	}
	return Int{small: quotient}
}

// CeilDiv returns ceil(x / d) for d > 0.
func (x Int) CeilDiv(d Int) Int { return x.Neg().FloorDiv(d).Neg() }

// RoundDiv returns the integer nearest to x / d, for d > 0. Halves round down.
func (x Int) RoundDiv(d Int) Int { return x.Add(x).Sub(d).CeilDiv(d.Add(d)) }

// Mod returns x mod d, which lies in [0, d), for d > 0.
func (x Int) Mod(d Int) Int { return x.Sub(x.FloorDiv(d).Mul(d)) }

// GCD returns the non-negative greatest common divisor of x and y.
func (x Int) GCD(y Int) Int {
	if x.large != nil || y.large != nil {
		return fromBig(new(big.Int).GCD(nil, nil, x.Big(), y.Big()))
	}
	return Int{small: GCD(x.small, y.small)}
}

// GCD returns the non-negative greatest common divisor of a and b.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// Cost estimates the budget steps needed to compute x and later to divide it by a gcd.
func (x Int) Cost() int {
	if x.large == nil {
		return 10
	}
	words := x.large.BitLen()/64 + 1
	return words * (80 + words)
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// A Fraction is Num / Den with Den > 0, not necessarily in lowest terms.
type Fraction struct{ Num, Den Int }

// Cmp returns the sign of f - g.
func (f Fraction) Cmp(g Fraction) int { return f.Num.Mul(g.Den).Cmp(g.Num.Mul(f.Den)) }

// Floor returns the greatest integer that is at most f.
func (f Fraction) Floor() Int { return f.Num.FloorDiv(f.Den) }

// Ceil returns the least integer that is at least f.
func (f Fraction) Ceil() Int { return f.Num.CeilDiv(f.Den) }

// IsInteger reports whether f is a whole number.
func (f Fraction) IsInteger() bool { return f.Den.IsOne() || f.Num.Mod(f.Den).IsZero() }
