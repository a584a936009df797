package main

import "math"

//polyloop:optimize Roots plan=vectorise(i, 8)
func roots(xs, ys []float64) {
	for i := range xs {
		ys[i] = math.Cbrt(xs[i]) + ys[i]
	}
}

//polyloop:optimize Stir plan=vectorise(i, 8)
func stir(steps, n int, xs []uint32) {
	for t := range steps {
		for i := range n {
			xs[n+i] = xs[n+i]*5 + uint32(t)
		}
	}
}

//polyloop:optimize Idle plan=reverse(i)
func idle(xs []float64) {
	for i := range xs {
		xs[i] = float64(xs[i])
	}
}

// Generated code must keep clear of these names.
var atomic, unsafe, slices int

func max(a, b string) string { return a + b }
