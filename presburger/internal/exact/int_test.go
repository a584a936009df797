package exact

import (
	"math"
	"math/big"
	"testing"
)

// awkward returns the numbers around each size at which the representation changes.
func awkward() []Int {
	numbers := []Int{New(math.MinInt64), New(6), New(-15)}
	for _, power := range []uint{0, 30, 32, 62, 63, 64, 100} {
		for offset := int64(-1); offset <= 1; offset++ {
			x := new(big.Int).Lsh(big.NewInt(1), power)
			x.Add(x, big.NewInt(offset))
			numbers = append(numbers, fromBig(x), fromBig(new(big.Int).Neg(x)))
		}
	}
	return numbers
}

func TestArithmeticAgainstBig(t *testing.T) {
	for _, x := range awkward() {
		for _, y := range awkward() {
			a, b := x.Big(), y.Big()
			check := func(operation string, got Int, want *big.Int) {
				if _, fits := got.Int64(); got.Big().Cmp(want) != 0 || got.Sign() != want.Sign() || fits != (want.BitLen() < 64) {
					t.Errorf("%v %s %v = %v, want %v", x, operation, y, got, want)
				}
			}
			check("+", x.Add(y), new(big.Int).Add(a, b))
			check("-", x.Sub(y), new(big.Int).Sub(a, b))
			check("*", x.Mul(y), new(big.Int).Mul(a, b))
			check("gcd", x.GCD(y), new(big.Int).GCD(nil, nil, a, b))
			check("cmp", New(int64(x.Cmp(y))), big.NewInt(int64(a.Cmp(b))))
			v := Vector{x}
			v.Combine(y, x, Vector{y})
			check("combine", v[0], new(big.Int).Lsh(new(big.Int).Mul(a, b), 1))
			if y.Sign() > 0 {
				check("div", x.FloorDiv(y), new(big.Int).Div(a, b))
				check("mod", x.Mod(y), new(big.Int).Mod(a, b))
			}
		}
	}
}
