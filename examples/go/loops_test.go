package example

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomMatrix(n int) []float64 {
	a := make([]float64, n*n)
	for i := range a {
		a[i] = rand.NormFloat64()
	}
	return a
}

func TestMatMul(t *testing.T) {
	for _, n := range []int{0, 3, 211} {
		a, b, want, got := randomMatrix(n), randomMatrix(n), randomMatrix(n), randomMatrix(n)
		matMul(n, n, n, a, b, want)
		if MatMul(n, n, n, a, b, got); !slices.Equal(got, want) {
			t.Errorf("the products differ at n = %d", n)
		}
	}
}

func TestBlur(t *testing.T) {
	g := &Gray{Width: 301, Height: 200, Pix: make([]uint8, 301*200)}
	for i := range g.Pix {
		g.Pix[i] = uint8(rand.Uint32())
	}
	want, got := slices.Clone(g.Pix), slices.Clone(g.Pix)
	g.blur(want)
	if g.Blur(got); !slices.Equal(got, want) {
		t.Error("the images differ")
	}
}

func TestSmallInputsAllocateNothing(t *testing.T) {
	a, c := randomMatrix(5), randomMatrix(5)
	if count := testing.AllocsPerRun(10, func() { MatMul(5, 5, 5, a, a, c) }); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

func BenchmarkMatMul(b *testing.B) {
	const n = 1024
	x, y, z := randomMatrix(n), randomMatrix(n), randomMatrix(n)
	run := func(name string, multiply func(m, n, k int, a, b, c []float64)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				multiply(n, n, n, x, y, z)
			}
			b.ReportMetric(2*n*n*n*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
	run("original", matMul)
	run("polyloop", MatMul)
}
