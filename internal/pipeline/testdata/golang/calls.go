package main

import "math"

type dense struct {
	rows, cols, stride int
	data               []float64
}

func (d *dense) at(i, j int) float64 {
	if i < 0 || i >= d.rows || uint(j) >= uint(d.cols) {
		panic("at: out of range")
	}
	return d.data[i*d.stride+j]
}

func (d *dense) set(i, j int, v float64) {
	if j >= d.cols {
		message := "set: " + "column"
		panic(message)
	}
	d.data[i*d.stride+j] = v
}

func twice(f func(x, y int) int32, x, y int) int32 { return 2 * f(x, y) }

func dot(a, b []float32) (sum float32) {
	b = b[:len(a)]
	for i, v := range a {
		sum += float32(v * b[i])
	}
	return
}

//polyloop:optimize accessorsTwin
func accessors(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	x, y := &dense{n, m, m + 1, a}, &dense{n, m - k%2, m, c}
	for i := range n {
		for j := range m {
			y.set(i, j, x.at(i, j)+1)
		}
	}
	return r
}

//polyloop:optimize closuresTwin
func closures(n, m, k int, flag bool, a, b, c []int32, g, h [][]int32, u []uint8, s *state[int32]) (r int32) {
	at := func(x, y int) int32 { return a[y*m+x] }
	slope := func(x, y int) int32 { return at(x+1, y) - at(x-1, y) }
	count := func(v int32) { r += v }
	for y := range n {
		row := c[y*m:]
		put := func(x int, v int32) { row[x] = v }
		for x := 1; x < m-1; x++ {
			put(x, twice(slope, x, y))
			count(at(x, y))
		}
	}
	return r
}

//polyloop:optimize loopsInCallsTwin
func loopsInCalls(n, m, k int, flag bool, a, b, c []float32, g, h [][]float32, u []uint8, s *state[float32]) (r float32) {
	for i := range n {
		for j := range m {
			c[i*m+j] += dot(a[i*k:][:k], b[j*k:]) - dot(b[:k], a)
		}
	}
	return r
}

//polyloop:optimize channelsTwin
func channels(n, m, k int, flag bool, a, b, c []int16, g, h [][]int16, u []uint8, s *state[int16]) (r int16) {
	weights := [3]int16{1, 2, 1}
	for i := range n {
		var sum [3]int16
		for d := range weights {
			for ch := 2; ch >= 0; ch-- {
				sum[ch] += weights[d] * a[3*(i+d)+ch]
			}
		}
		for ch, v := range sum {
			sum[2-ch] = 0
			if ch == 1 {
				continue
			}
			c[3*i+ch] = v + sum[ch]
		}
	}
	return r
}

//polyloop:optimize roundingTwin
func rounding(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	xs := []float64{0, 0.5, 0.49999999999999994, 1.5, 2.5, 2.4999999999999996, 1<<52 - 0.5, 1<<52 + 1, 1 << 53, 1e300, 5e-324, math.Inf(1), math.NaN()}
	for i, x := range xs {
		c[i], c[20+i], a[i] = math.Round(x), math.Round(-x), math.RoundToEven(-x)
	}
	return r
}

func init() {
	compare("rounding", 0, rounding, roundingTwin)
	compare("accessors", 0, accessors, accessorsTwin)
	compare("closures", 0, closures, closuresTwin)
	compare("loopsInCalls", 0, loopsInCalls, loopsInCallsTwin)
	compare("channels", 0, channels, channelsTwin)
}
