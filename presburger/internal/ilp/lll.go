package ilp

import (
	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

// A basis is the Gram-Schmidt data of independent vectors b[1], ..., b[n], scaled to
// integers. Each operation on the vectors is mirrored on the columns of some forms.
//
// See Cohen, "A Course in Computational Algebraic Number Theory" (1993), section 2.6.3.
type basis struct {
	volume exact.Vector   // volume[k] is the Gram determinant of b[1], ..., b[k]
	lambda []exact.Vector // lambda[k][j] is volume[j] times the Gram-Schmidt coefficient of b[k] along b[j]
	forms  []exact.Vector
	work   *budget.Budget
}

// newBasis orthogonalises vectors[1:].
func newBasis(vectors, forms []exact.Vector, work *budget.Budget) *basis {
	b := &basis{exact.Unit(len(vectors), 0), make([]exact.Vector, len(vectors)), forms, work}
	for k := 1; k < len(vectors); k++ {
		b.lambda[k] = make(exact.Vector, k+1)
		for j := 1; j <= k; j++ {
			u := vectors[k].Dot(vectors[j])
			work.Spend(len(vectors[k]) + j*u.Cost())
			for i := 1; i < j; i++ {
				u = b.cross(b.volume[i], u, b.lambda[k][i].Neg(), b.lambda[j][i]).FloorDiv(b.volume[i-1])
			}
			b.lambda[k][j] = u
		}
		b.volume[k] = b.lambda[k][k]
	}
	return b
}

// reduce is the algorithm of Lenstra, Lenstra and Lovász: it shortens each vector by
// the earlier ones, and moves it forwards while that shrinks a volume by a quarter.
func (b *basis) reduce() {
	for k := 2; k < len(b.volume); {
		b.shorten(k, k-1)
		lambda := b.lambda[k][k-1]
		swapped := b.cross(b.volume[k-2], b.volume[k], lambda, lambda).FloorDiv(b.volume[k-1])
		if swapped.Mul(exact.New(4)).Cmp(b.volume[k-1].Mul(exact.New(3))) < 0 {
			b.swap(k, swapped)
			k = max(2, k-1)
			continue
		}
		for j := k - 2; j >= 1; j-- {
			b.shorten(k, j)
		}
		k++
	}
}

// shorten subtracts the best multiple of b[j] from b[k].
func (b *basis) shorten(k, j int) {
	b.work.Spend(b.volume[j].Cost())
	multiple := b.lambda[k][j].RoundDiv(b.volume[j]).Neg()
	if multiple.IsZero() {
		return
	}
	b.work.Spend(b.lambda[k][:j].Combine(exact.New(1), multiple, b.lambda[j]) + 10*len(b.forms))
	b.lambda[k][j] = b.lambda[k][j].Add(multiple.Mul(b.volume[j]))
	for _, form := range b.forms {
		form[k] = form[k].Add(multiple.Mul(form[j]))
	}
}

// swap exchanges b[k-1] and b[k], after which volume[k-1] is the given one.
func (b *basis) swap(k int, volume exact.Int) {
	for _, form := range b.forms {
		form[k-1], form[k] = form[k], form[k-1]
	}
	for j := 1; j < k-1; j++ {
		b.lambda[k-1][j], b.lambda[k][j] = b.lambda[k][j], b.lambda[k-1][j]
	}
	lambda := b.lambda[k][k-1]
	for _, row := range b.lambda[k+1:] {
		old := row[k]
		row[k] = b.cross(b.volume[k], row[k-1], lambda.Neg(), old).FloorDiv(b.volume[k-1])
		row[k-1] = b.cross(volume, old, lambda, row[k]).FloorDiv(b.volume[k])
	}
	b.volume[k-1] = volume
}

// cross returns p*q + r*s.
func (b *basis) cross(p, q, r, s exact.Int) exact.Int {
	sum := p.Mul(q).Add(r.Mul(s))
	b.work.Spend(sum.Cost())
	return sum
}

// Reduce returns a basis of short vectors for the lattice that independent vectors span.
func Reduce(vectors []exact.Vector, work *budget.Budget) []exact.Vector {
	coordinates := make([]exact.Vector, len(vectors[0]))
	for i := range coordinates {
		coordinates[i] = make(exact.Vector, 1+len(vectors))
		for k, v := range vectors {
			coordinates[i][1+k] = v[i]
		}
	}
	newBasis(append([]exact.Vector{nil}, vectors...), coordinates, work).reduce()
	reduced := exact.CloneAll(vectors)
	for k, v := range reduced {
		for i := range v {
			v[i] = coordinates[i][1+k]
		}
	}
	return reduced
}
