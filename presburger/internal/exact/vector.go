package exact

import "slices"

// A Vector is a row of integers. As an affine form it lists the constant and then
// the coefficients; as a point it lists 1 and then the coordinates, so that the
// value of a form at a point is their Dot.
type Vector []Int

// Unit returns the vector of the given length that has a 1 at index i and 0 elsewhere.
func Unit(length, i int) Vector {
	v := make(Vector, length)
	v[i] = New(1)
	return v
}

// CloneAll returns a deep copy of the rows.
func CloneAll(rows []Vector) []Vector {
	clones := make([]Vector, len(rows))
	for i, row := range rows {
		clones[i] = slices.Clone(row)
	}
	return clones
}

// IsZero reports whether every entry is 0.
func (v Vector) IsZero() bool {
	return !slices.ContainsFunc(v, func(x Int) bool { return !x.IsZero() })
}

// Dot returns the inner product of v and w.
func (v Vector) Dot(w Vector) Int {
	var sum Int
	for i, x := range v {
		if !x.IsZero() {
			sum = sum.Add(x.Mul(w[i]))
		}
	}
	return sum
}

// Neg returns -v as a new vector.
func (v Vector) Neg() Vector {
	negated := make(Vector, len(v))
	for i, x := range v {
		negated[i] = x.Neg()
	}
	return negated
}

// Plus returns a copy of the affine form v with c added to its constant.
func (v Vector) Plus(c Int) Vector {
	sum := slices.Clone(v)
	sum[0] = sum[0].Add(c)
	return sum
}

// Combine sets v to a*v + b*w and returns the work that took, in budget steps.
// Solvers spend most of their time here.
func (v Vector) Combine(a, b Int, w Vector) (steps int) {
	const half = 1 << 30 // two products of numbers in [-half, half) add without overflow
	factors := uint64(a.small+half) | uint64(b.small+half)
	w = w[:len(v)]
	for i := range v {
		x, y := v[i].small, w[i].small
		if factors|uint64(x+half)|uint64(y+half) < 2*half {
			v[i].small = a.small*x + b.small*y
		} else if x != 0 || y != 0 {
			p, q := a.Mul(v[i]), b.Mul(w[i])
			v[i] = p.Add(q)
			steps += p.Cost() + q.Cost()
		}
	}
	return steps + len(v)
}

// GCD returns the greatest common divisor of the entries, or 0 if all are 0.
func (v Vector) GCD() Int {
	var gcd Int
	for _, x := range v {
		if x.IsZero() || x == gcd {
			continue
		}
		if gcd = x.GCD(gcd); gcd.IsOne() {
			break
		}
	}
	return gcd
}

// Normalize divides v by the greatest common divisor of its entries.
func (v Vector) Normalize() { v.floorDiv(v.GCD()) }

// Tighten divides the inequality v >= 0 by the greatest common divisor of its
// coefficients. Rounding the constant down loses no integer point.
func (v Vector) Tighten() { v.floorDiv(v[1:].GCD()) }

func (v Vector) floorDiv(d Int) {
	if d.IsZero() || d.IsOne() {
		return
	}
	for i, x := range v {
		if !x.IsZero() {
			v[i] = x.FloorDiv(d)
		}
	}
}
