// Go as people write it, for the driver.
package main

import (
	"image"
	"image/color"
	stdmath "math"
	. "math/bits"
	"unsafe"
)

type (
	celsius float32
	vector  struct{ x, y, z float64 }
	matrix  struct {
		rows, cols int
		data       []float64
	}
	model struct {
		*matrix
		layers []matrix
		shape  []int
	}
)

const radius = 2

var gain = 1.5

func (m *matrix) at(i, j int) float64    { return m.data[i*m.cols+j] }
func (m matrix) set(i, j int, v float64) { m.data[i*m.cols+j] = v }
func (m *matrix) row(i int) []float64    { return m.data[i*m.cols:][:m.cols] }
func (v vector) minus(w vector) vector   { return vector{v.x - w.x, v.y - w.y, v.z - w.z} }
func (v *vector) scale(by float64)       { v.x, v.y, v.z = v.x*by, v.y*by, v.z*by }
func split(x int32) (high, low int32)    { high, low = x>>8, x&255; return }
func pointerTo(x float64) *float64       { return &x }
func factorial(n int) int {
	if n < 2 {
		return 1
	}
	return n * factorial(n-1)
}

func sign[E number](x E) E {
	switch {
	case x > 0:
		return 1
	case x == 0:
		return 0
	}
	return x/x - 2
}

// view returns the same memory as a slice of another type.
func view[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(*new(To)))
}

//polyloop:optimize methodsTwin
func methods(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	x, y, z := &matrix{n, k, a}, &matrix{k, m, b}, matrix{n, m, c}
	for i := range x.rows {
		for j := range y.cols {
			sum := 0.0
			for p, v := range x.row(i) {
				sum += float64(v * y.at(p, j))
			}
			z.set(i, j, sum*gain)
		}
	}
	return r
}

//polyloop:optimize embeddedTwin
func embedded(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	net := model{&matrix{n, m, c}, []matrix{{n, m, a}, {n, m, b}}, []int{n, m}}
	layer := k % 3
	for i := 0; i < net.shape[0]; i++ {
		for j := 0; j < net.shape[1]; j++ {
			net.data[i*net.cols+j] += net.layers[layer].at(i, j)
		}
	}
	return r
}

//polyloop:optimize structsTwin
func structs(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	from, to := view[vector](a), view[vector](c)
	for i := range n {
		force := &to[i]
		for _, other := range from[:m] {
			d := other.minus(from[i])
			force.x += stdmath.Abs(d.x)
			force.z -= d.y
		}
		force.scale(0.5)
	}
	return r
}

//polyloop:optimize arraysTwin
func arrays(n, m, k int, flag bool, a, b, c []float32, g, h [][]float32, u []uint8, s *state[float32]) (r float32) {
	var table [20][24]float32
	pixels := view[[3]float32](c)
	for i := range table {
		for j := range table[i] {
			table[i][j] = a[i*m+j] + float32(j)
		}
	}
	for i := range n {
		pixels[i] = [3]float32{pixels[i][2], table[3][i%24], pixels[i][0]}
	}
	return r
}

//polyloop:optimize namedTwin
func named(n, m, k int, flag bool, a, b, c []celsius, g, h [][]celsius, u []uint8, s *state[celsius]) (r celsius) {
	for i, v := range a[:n*m] {
		c[i] = celsius(float64(v)*1.8) + 32 + sign(v)
	}
	return r
}

//polyloop:optimize textTwin
func text(n, m, k int, flag bool, a, b, c []int32, g, h [][]int32, u []uint8, s *state[int32]) (r int32) {
	x, y := string(u[:max(n, 0)]), string(u[7:])
	for i := 1; i < len(x); i++ {
		for j := 1; j < m; j++ {
			same := x[i] == y[j]
			if same {
				g[i][j] = g[i-1][j-1] + 1
			} else {
				g[i][j] = max(g[i-1][j], g[i][j-1])
			}
		}
	}
	return r
}

//polyloop:optimize flagsTwin
func flags(n, m, k int, flag bool, a, b, c []int16, g, h [][]int16, u []uint8, s *state[int16]) (r int16) {
	found, mask := false, make([]bool, len(a))
	for i := range n * m {
		mask[i] = a[i] > b[i]
		if mask[i] != flag && a[i] == 0 {
			found = true
		}
	}
	if found && mask[0] {
		r++
	}
	return r
}

//polyloop:optimize optionalTwin
func optional(n, m, k int, flag bool, a, b, c []float32, g, h [][]float32, u []uint8, s *state[float32]) (r float32) {
	if flag {
		b = nil
	}
	for i := range n {
		for j := range m {
			c[i*m+j] = a[i*m+j]
			if b != nil {
				c[i*m+j] += b[i*m+j]
			}
		}
	}
	return r
}

//polyloop:optimize clampedTwin
func clamped(n, m, k int, flag bool, a, b, c []uint8, g, h [][]uint8, u []uint8, s *state[uint8]) (r uint8) {
	for y := range n {
		for x := range m {
			sum := 0
			for d := -radius; d <= radius; d++ {
				at := x + d
				if at < 0 {
					at = 0
				} else if at >= m {
					at = m - 1
				}
				sum += int(a[y*m+at])
			}
			c[y*m+x] = uint8(sum / (2*radius + 1))
		}
	}
	return r
}

//polyloop:optimize steppingTwin
func stepping(n, m, k int, flag bool, a, b, c []uint8, g, h [][]uint8, u []uint8, s *state[uint8]) (r uint8) {
	to := k
	for y := 0; y < n; y++ {
		from := y * m
		for x := 0; x < m/4; x++ {
			pixel := a[from : from+4 : from+4]
			c[to] = pixel[0]/2 + pixel[3]/2
			to++
			from += 4
		}
	}
	r = uint8(to)
	return r
}

//polyloop:optimize stridesTwin
func strides(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	ix, iy := 0, 1
	for range n {
		c[iy] += float64(2 * a[ix])
		ix += k
		iy += m
	}
	return r
}

//polyloop:optimize oldStyleTwin
func oldStyle(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	var i, j int
	for i = 0; i < n; i++ {
		j = 0
		for j < m {
			c[i*m+j] = a[j*n+i]
			j++
		}
	}
	r = 100*i + j
	return r
}

//polyloop:optimize wrappingTwin
func wrapping(n, m, k int, flag bool, a, b, c []int32, g, h [][]int32, u []uint8, s *state[int32]) (r int32) {
	for i := int32(0); i < int32(n); i++ {
		for j := int32(0); j < int32(m); j++ {
			high, low := split(a[i*int32(m)+j])
			c[i*int32(m)+j] = high*0x7fffffff + low<<31 + low<<40 + high>>uint(low)
		}
	}
	return r
}

//polyloop:optimize narrowIndexTwin
func narrowIndex(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		c[uint8(i*m)] += a[i]
	}
	return r
}

//polyloop:optimize averageTwin
func average(n, m, k int, flag bool, a, b, c []int32, g, h [][]int32, u []uint8, s *state[int32]) (r int32) {
	for i := range n {
		var sum, count int32
		for _, v := range h[i][:m] {
			if v&1 == 0 {
				continue
			}
			sum += v
			count += v >> 30
		}
		if count != 0 {
			c[i] = sum / count
		}
	}
	return r
}

//polyloop:optimize builtinsTwin
func builtins(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	for i, row := range g[:n] {
		clear(row[:k])
		copy(c[i*m:(i+1)*m], h[i])
	}
	return r
}

//polyloop:optimize extremesTwin
func extremes(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	least, most := stdmath.Inf(1), stdmath.Inf(-1)
	for i := range n * m {
		least, most = min(least, a[i]), stdmath.Max(most, b[i])
		c[i] = stdmath.Min(a[i], b[i]) + max(a[i], 0)
		if stdmath.IsNaN(a[i]) || stdmath.Signbit(b[i]) {
			c[i] = stdmath.Hypot(a[i], 1)
		}
	}
	r = least + most
	return r
}

//polyloop:optimize closureTwin
func closure(n, m, k int, flag bool, a, b, c []uint32, g, h [][]uint32, u []uint8, s *state[uint32]) (r uint32) {
	defer func() { r += uint32(OnesCount(uint(k))) }()
	func(min, max int) {
		for i := min; i < max; i++ {
			for j := range m {
				r += g[i][j]
			}
		}
	}(0, n)
	return r
}

//polyloop:optimize picturesTwin
func pictures(n, m, k int, flag bool, a, b, c []uint8, g, h [][]uint8, u []uint8, s *state[uint8]) (r uint8) {
	bounds := image.Rect(k, 2, k+m, 2+n)
	from, to := &image.Gray{Pix: a, Stride: m + 1, Rect: bounds}, &image.RGBA{Pix: c, Stride: 4 * m, Rect: bounds}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < from.Bounds().Max.X; x++ {
			gray := from.GrayAt(x, y).Y
			to.SetRGBA(x, y, color.RGBA{R: gray, G: from.Pix[from.PixOffset(x, y)] / 2, A: 255})
		}
	}
	return r
}

//polyloop:optimize exactLengthsTwin
func exactLengths(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	if n < 2 {
		return 0
	}
	stride := n + k
	a, b, c = a[:(n-1)*stride+n], b[:n-1], c[:(n-1)*stride+n-1]
	for i := range n {
		for j := range i {
			c[i*stride+j] -= float64(a[j*stride+i] * b[i-1-j])
		}
	}
	return r
}

//polyloop:optimize divisorsTwin
func divisors(n, m, k int, flag bool, a, b, c []int8, g, h [][]int8, u []uint8, s *state[int8]) (r int8) {
	d, e := int8(k%3-1), a[0]&1
	for i := range n {
		for j := range m {
			c[i*m+j] += b[j] % int8(k)
			if d != 0 {
				c[i*m+j] += 100 / d
			}
			if a[j] > 0 {
				if e > 0 {
					c[i*m+j] -= d / e
				}
			}
		}
	}
	return r
}

//polyloop:optimize oneRowTwin
func oneRow(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	g = append(g[:2:2], nil, g[3][:9])
	i := k % 2
	for j := range g[i][:m] {
		for p := range n {
			g[i][j] += g[i - -2][0] * h[p][j]
		}
	}
	return r
}

//polyloop:optimize shadowedTwin
func shadowed(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	{
		n, a := m, b
		for i := range n {
			a, i := a[i:], i+1
			c[i] = a[0] + s.size
		}
	}
	return r
}

// depends on the contents of the array b
//
//polyloop:optimize refusedLookupTwin
func refusedLookup(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		c[i] = a[b[i]]
	}
	return r
}

// the divisor may be zero
//
//polyloop:optimize refusedDivisorTwin
func refusedDivisor(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		c[i] = a[i] / b[i]
	}
	return r
}

// the shift count may be negative
//
//polyloop:optimize refusedShiftTwin
func refusedShift(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		c[i] = a[i] << b[i]
	}
	return r
}

// the index may be out of range
//
//polyloop:optimize refusedBelowZeroTwin
func refusedBelowZero(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		if a[i] > 0 {
			c[i-1]++
		}
	}
	return r
}

// break jumps out
//
//polyloop:optimize refusedBreakTwin
func refusedBreak(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		if a[i] == 0 {
			break
		}
		c[i]++
	}
	return r
}

// the loop calls factorial
//
//polyloop:optimize refusedRecursionTwin
func refusedRecursion(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i := range n {
		c[i] = factorial(i)
	}
	return r
}

// the loop calls pointerTo
//
//polyloop:optimize refusedLeakTwin
func refusedLeak(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	for i := range n {
		*pointerTo(c[i]) = 1
	}
	return r
}

// the array whose copy it ranges over
//
//polyloop:optimize refusedArrayCopyTwin
func refusedArrayCopy(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	x := [20]int{1}
	for i, v := range x {
		x[(i+1)%20] += v
	}
	r = x[9]
	return r
}

// the built-in len is hidden
//
//polyloop:optimize refusedHiddenLenTwin
func refusedHiddenLen(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	len := n
	for i := range len {
		c[i]++
	}
	return r
}

// decodes the runes
//
//polyloop:optimize refusedRunesTwin
func refusedRunes(n, m, k int, flag bool, a, b, c []int, g, h [][]int, u []uint8, s *state[int]) (r int) {
	for i, v := range string(u) {
		r += i * int(v)
	}
	return r
}

func (s *state[E]) scaled(x E) E { return E(x * s.scale) }

//polyloop:optimize genericTwin
func generic[S ~[]T, T ~float32 | ~int32 | ~uint32](n, m, k int, flag bool, a, b, c S, g, h []S, u []uint8, s *state[T]) (r T) {
	for i := range n {
		for j := range m {
			c[i*m+j] = s.scaled(a[j*n+i]) / 3
			r = max(r, b[j])
		}
	}
	return r
}

func init() {
	compare("generic", 0, generic[[]celsius], genericTwin[[]celsius])
	compare("generic", 0, generic[[]int32], genericTwin[[]int32])
	compare("generic", 0, generic[[]uint32], genericTwin[[]uint32])
	compare("methods", 0, methods, methodsTwin)
	compare("embedded", 0, embedded, embeddedTwin)
	compare("structs", 0, structs, structsTwin)
	compare("arrays", 0, arrays, arraysTwin)
	compare("named", 0, named, namedTwin)
	compare("text", 0, text, textTwin)
	compare("flags", 0, flags, flagsTwin)
	compare("optional", 0, optional, optionalTwin)
	compare("clamped", 0, clamped, clampedTwin)
	compare("stepping", 0, stepping, steppingTwin)
	compare("strides", 0, strides, stridesTwin)
	compare("oldStyle", 0, oldStyle, oldStyleTwin)
	compare("wrapping", 0, wrapping, wrappingTwin)
	compare("narrowIndex", 0, narrowIndex, narrowIndexTwin)
	compare("average", 0, average, averageTwin)
	compare("builtins", 0, builtins, builtinsTwin)
	compare("extremes", 0, extremes, extremesTwin)
	compare("closure", 0, closure, closureTwin)
	compare("pictures", 0, pictures, picturesTwin)
	compare("exactLengths", 0, exactLengths, exactLengthsTwin)
	compare("divisors", 0, divisors, divisorsTwin)
	compare("oneRow", 0, oneRow, oneRowTwin)
	compare("shadowed", 0, shadowed, shadowedTwin)
	compare("refusedLookup", 0, refusedLookup, refusedLookupTwin)
	compare("refusedDivisor", 0, refusedDivisor, refusedDivisorTwin)
	compare("refusedShift", 0, refusedShift, refusedShiftTwin)
	compare("refusedBelowZero", 0, refusedBelowZero, refusedBelowZeroTwin)
	compare("refusedBreak", 0, refusedBreak, refusedBreakTwin)
	compare("refusedRecursion", 0, refusedRecursion, refusedRecursionTwin)
	compare("refusedLeak", 0, refusedLeak, refusedLeakTwin)
	compare("refusedArrayCopy", 0, refusedArrayCopy, refusedArrayCopyTwin)
	compare("refusedHiddenLen", 0, refusedHiddenLen, refusedHiddenLenTwin)
	compare("refusedRunes", 0, refusedRunes, refusedRunesTwin)
}
