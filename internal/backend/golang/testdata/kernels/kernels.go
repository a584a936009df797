package main

//polyloop:optimize Product
func product(m, n, k int, a, b, c []float64) {
	for i := range m {
		for j := range n {
			for p := range k {
				c[i*n+j] += float64(a[i*k+p] * b[p*n+j])
			}
		}
	}
}

//polyloop:optimize Sum
func sum(xs []int32) (total int64) {
	for _, x := range xs {
		total += int64(x)
	}
	return total
}

//polyloop:optimize Sweep
func sweep(n int, d [][]int32) {
	for i := 1; i < n; i++ {
		for j := 1; j < n; j++ {
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+2, d[i][j]^d[i-1][j-1])
		}
	}
}

//polyloop:optimize Grey
func grey(n int, rgb, out []uint8) {
	for i := range n {
		if v := (uint16(rgb[3*i]) + uint16(rgb[3*i+1]) + uint16(rgb[3*i+2])) / 3; v > 100 {
			out[i] = uint8(v)
		}
	}
}
