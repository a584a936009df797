package main

// lower cuts rows to a triangle. With a flaw of 1, one row is too short.
func lower[T number](rows [][]T, flaw int) [][]T {
	triangle := make([][]T, min(len(rows), 20))
	for i := range triangle {
		triangle[i] = rows[i][:min(i+1, len(rows[i]))]
		if flaw == 1 && i == 7 {
			triangle[i] = triangle[i][:len(triangle[i])/2]
		}
	}
	return triangle
}

//polyloop:optimize triangleTwin
func triangle(n, m, k int, flag bool, a, b, c []uint64, g, h [][]uint64, u []uint8, s *state[uint64]) (r uint64) {
	g, h = lower(g, k%4), lower(h, 0)
	for i := 1; i < min(n, 20); i++ {
		for j := 1; j < i; j++ {
			g[i][j] = g[i-1][j-1] + g[i-1][j] + h[i][j+1]
		}
	}
	return r
}

//polyloop:optimize raggedSlicesTwin
func raggedSlices(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *state[float64]) (r float64) {
	g = lower(g, k%4)
	for i := 2; i < min(n, 20); i++ {
		tail := g[i][2:]
		_ = h[i][k]
		for j := range i - 1 {
			tail[j] += g[i][:i][0] + h[j][1]
		}
	}
	return r
}

//polyloop:optimize everyKthTwin
func everyKth(n, m, k int, flag bool, a, b, c []float32, g, h [][]float32, u []uint8, s *state[float32]) (r float32) {
	k = max(k, 1)
	for i := 1; i < n*m; i += k {
		c[i] += b[i-1]
	}
	return r
}

func init() {
	compare("everyKth", 0, everyKth, everyKthTwin)
	compare("triangle", 0, triangle, triangleTwin)
	compare("raggedSlices", 0, raggedSlices, raggedSlicesTwin)
}
