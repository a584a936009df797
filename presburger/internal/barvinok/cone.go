package barvinok

import (
	"math/rand/v2"
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/ilp"
)

// A cone is where d independent normals all have a non-negative product with the point.
// normals[i]·rays[j] is index if i = j, and otherwise 0.
type cone struct {
	normals, rays []exact.Vector
	index         exact.Int // the magnitude of the normals' determinant
}

// newCone inverts the normals by Bareiss's fraction-free elimination.
func newCone(normals []exact.Vector, work *budget.Budget) cone {
	d := len(normals)
	rows := make([]exact.Vector, d) // the transpose beside the identity
	for i := range rows {
		rows[i] = exact.Unit(2*d, d+i)
		for j, normal := range normals {
			rows[i][j] = normal[i]
		}
	}
	previous := exact.New(1)
	for k := range rows {
		pivot := k + slices.IndexFunc(rows[k:], func(row exact.Vector) bool { return !row[k].IsZero() })
		if rows[k], rows[pivot] = rows[pivot], rows[k]; rows[k][k].Sign() < 0 {
			rows[k] = rows[k].Neg()
		}
		for i, row := range rows {
			if i != k {
				work.Spend(4 * row.Combine(rows[k][k], row[k].Neg(), rows[k]))
				for j := range row {
					row[j] = row[j].FloorDiv(previous)
				}
			}
		}
		previous = rows[k][k]
	}
	for i := range rows {
		rows[i] = rows[i][d:]
	}
	return cone{normals, rows, previous}
}

// decompose adds or subtracts the points of a cone whose apex is v.
//
// Let w = Σ aᵢ·normalᵢ be an integer vector with each |aᵢ| <= 1/2. Putting w for the i-th normal
// gives a cone of |aᵢ| times the index, and these cones, with the signs of the aᵢ, add up to the whole.
// What is left over contains a line, and so counts for nothing.
func (c *counter) decompose(v vertex, k cone, sign int) {
	if k.index.IsOne() {
		c.add(v, k, sign)
		return
	}
	weights := k.smallWeights(c.work)
	w := make(exact.Vector, len(weights))
	for i, normal := range k.normals {
		w.Combine(exact.New(1), weights[i], normal)
	}
	w.Normalize()
	for i, weight := range weights {
		if !weight.IsZero() {
			normals := slices.Clone(k.normals)
			normals[i] = w
			c.decompose(v, newCone(normals, c.work), sign*weight.Sign())
		}
	}
}

// smallWeights returns index times the aᵢ of decompose, at least one of them positive.
func (k cone) smallWeights(work *budget.Budget) exact.Vector {
	units := exact.CloneAll(k.rays) // the weights of the unit vectors
	for i := range units {
		for j, ray := range k.rays {
			units[i][j] = ray[i]
		}
	}
	var best exact.Vector
	for _, weights := range ilp.Reduce(units, work) {
		for i, weight := range weights {
			weights[i] = weight.Sub(weight.RoundDiv(k.index).Mul(k.index))
		}
		if !weights.IsZero() && (best == nil || weights.Dot(weights).Cmp(best.Dot(best)) < 0) {
			best = weights
		}
	}
	if !slices.ContainsFunc(best, func(weight exact.Int) bool { return weight.Sign() > 0 }) {
		return best.Neg()
	}
	return best
}

// A series takes the limit x -> 1 along x = exp(t·direction). Power series are in y = t/(d+1)!,
// in which their first d + 1 coefficients are integers.
type series struct {
	direction exact.Vector
	exp, todd exact.Vector // of e^t and t/(e^t - 1)
	scale     exact.Int    // (d+1)!^d
}

func newSeries(d int, random *rand.Rand) series {
	s := series{exp: exact.Unit(d+1, 0), todd: exact.Unit(d+1, 0), scale: exact.New(1)}
	factorial := exact.New(1)
	for k := range int64(d) {
		factorial = factorial.Mul(exact.New(k + 2))
		s.direction = append(s.direction, exact.New(random.Int64N(unit)))
	}
	for k := 1; k <= d; k++ {
		s.scale = s.scale.Mul(factorial)
		s.exp[k] = s.exp[k-1].Mul(factorial).FloorDiv(exact.New(int64(k)))
		for j := 1; j <= k; j++ { // todd times (e^t - 1)/t is 1
			s.todd[k] = s.todd[k].Sub(s.todd[k-j].Mul(s.exp[j].FloorDiv(exact.New(int64(j + 1)))))
		}
	}
	return s
}

// add counts a cone of index 1. Its points are the first one, p, plus any multiples of the
// rays, which gives x^p / Π(1 - x^ray). The poles of all cones cancel, so only the constant term matters.
func (c *counter) add(v vertex, k cone, sign int) {
	product, divisor := exact.Unit(len(c.exp), 0), c.scale.Mul(exact.New(int64(sign)))
	var first exact.Int
	for i, ray := range k.rays {
		slope := c.direction.Dot(ray)
		c.requireGeneric(!slope.IsZero())
		first = first.Add(slope.Mul(k.normals[i].Dot(v.scaled).CeilDiv(v.index.Mul(exact.New(unit)))))
		c.multiply(product, c.todd, slope)
		divisor = divisor.Mul(slope.Neg())
	}
	c.multiply(product, c.exp, first)
	numerator := product[len(product)-1].Mul(exact.New(unit)).Mul(exact.New(int64(divisor.Sign())))
	c.sum = c.sum.Add(numerator.FloorDiv(divisor.Abs()))
}

// multiply sets the series p(y) to p(y)·q(factor·y).
func (c *counter) multiply(p, q exact.Vector, factor exact.Int) {
	old, power := slices.Clone(p), exact.New(1)
	for k := 1; k < len(p); k++ {
		if power = power.Mul(factor); !q[k].IsZero() {
			c.work.Spend(p[k:].Combine(exact.New(1), q[k].Mul(power), old))
		}
	}
}
