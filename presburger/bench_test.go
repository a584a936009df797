package presburger

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

const (
	productPairs = "0 <= i, i' < n and 0 <= j, j' < m and 0 <= k, k' < p and i = i' and j = j' and k < k'"
	productTiles = " and floor(i/256) = floor(i'/256) and floor(j/240) = floor(j'/240)" +
		" and floor(k/128) = floor(k'/128) and floor(j/24) = floor(j'/24) and floor(i/4) = floor(i'/4)"
	stencilPairs = "0 <= t, t' < m and 0 < i, i', j, j' < n - 1 and t' > t and i' = i - 1 and j' = j"
	stencilTiles = " and floor(t/32) = floor(t'/32) and floor((2t + i)/32) = floor((2t' + i')/32)"
	nestedTiles  = "0 <= j, j', k, k' < n and floor(j/240) > floor(j'/240) and floor(k/256) = floor(k'/256)"
)

func emptinessCases() []struct {
	name, condition string
	empty           bool
} {
	return []struct {
		name, condition string
		empty           bool
	}{
		{"product", productPairs, false},
		{"tiled product forwards", productPairs + productTiles + " and floor(k/8) < floor(k'/8)", false},
		{"tiled product backwards", productPairs + productTiles + " and floor(k/8) > floor(k'/8)", true},
		{"skewed stencil forwards", stencilPairs + stencilTiles + " and floor((2t + i + j)/32) < floor((2t' + i' + j')/32)", false},
		{"skewed stencil backwards", stencilPairs + stencilTiles + " and floor((2t + i + j)/32) > floor((2t' + i' + j')/32)", true},
		{"tile in a tile", nestedTiles + " and floor(j/24) = floor(j'/24)", true},
		{"tile across tiles", nestedTiles + " and floor(j/36) = floor(j'/36) and floor(k/24) < floor(k'/24)", false},
		{"large coefficients", "0 <= i, j < n and 10000019i + 7 >= 9999991j and 5000011i <= 9999973j + 70000027" +
			" and 10000019(i - 1) + 7 < 9999991j and 5000011i > 9999973(j - 1) + 70000027", true},
		{"64-bit ranges", productPairs + " and -9223372036854775807 <= n, m, p <= 9223372036854775807 and i + k > 9223372036854775800", false},
		{"Pugh's nightmare", "27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4", true},
		{"thin unbounded prism", "3x - 2y - z >= 1 and 3y - 2x - z >= 0 and 2z - x - y >= -1 and x >= 7", true},
	}
}

func TestIsEmpty(t *testing.T) {
	for _, c := range emptinessCases() {
		if got := where(c.condition).IsEmpty(); got != c.empty {
			t.Errorf("%s: IsEmpty = %v", c.name, got)
		}
	}
}

func BenchmarkIsEmpty(b *testing.B) {
	for _, c := range emptinessCases() {
		s := where(c.condition)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s.IsEmpty()
			}
		})
	}
}

func BenchmarkOperations(b *testing.B) {
	tiled := where("0 <= t < m and 0 < i, j < n - 1 and a = floor(t/32) and b = floor((2t + i)/32) and c = floor((2t + i + j)/32)")
	writers := where("0 <= i, i', j, j', k, k' < n and i = i' and j = j' and (i' < i or i' = i and j' < j or i' = i and j' = j and k' < k)")
	square, triangle := where("0 <= i, j, k < n"), where("0 < k < j < i < n - 1")
	pieces := square.Subtract(triangle).Union(triangle)
	program, order := schedulingProblem(150, 300)
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"Simplify", func() { tiled.Simplify() }},
		{"Shadow", func() { tiled.Shadow("t", "i", "j") }},
		{"Eliminate", func() { tiled.Eliminate("t", "i", "j") }},
		{"Subtract", func() { square.Subtract(triangle) }},
		{"Gist", func() { triangle.Gist(square) }},
		{"Coalesce", func() { pieces.Coalesce() }},
		{"LexMaxOver", func() { writers.LexMaxOver("i'", "j'", "k'") }},
		{"Min", func() { tiled.Min(Var("c").Sub(Var("a"))) }},
		{"LexMinPoint", func() { program.LexMinPoint(order...) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.run()
			}
		})
	}
}

// schedulingProblem returns a feasible program shaped like an affine scheduler's:
// small non-negative unknowns, and sparse constraints with small coefficients.
func schedulingProblem(unknowns, constraints int) (Set, []Expr) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 1))}
	s, witness := Where(), point{}
	var order []Expr
	for i := range unknowns {
		name := fmt.Sprint("c", i)
		witness[name], order = g.between(0, 2), append(order, Var(name))
		s = s.And(GE(order[i], Const(0)), LE(order[i], Const(4)))
	}
	for range constraints {
		var e Expr
		for first, i := g.IntN(unknowns-10), 0; i < 4; i++ {
			e = e.Add(order[first+g.IntN(11)].Scale([]int64{1, -1, 1, -1, 1, -1, 2, -2}[g.IntN(8)]))
		}
		s = s.And(GE(e, Const(min(1, e.Eval(witness)))))
	}
	return s, order
}
