// Time loops that swap buffers, for the driver.
package main

type floats = state[float64]

//polyloop:optimize flatTwin
func flat(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *floats) float64 {
	b = b[:max(len(b)-k, 0)]
	for t := 0; t < k; t++ {
		for i := 1; i < n-1; i++ {
			row := a[i*m:]
			for j := 1; j < m-1; j++ {
				b[i*m+j] = a[(i-1)*m+j] + a[(i+1)*m+j] - row[j-1] - row[j+1] + float64(len(a))
			}
		}
		a, b = b, a
	}
	return a[0] + float64(len(b))
}

//polyloop:optimize gridTwin
func grid(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *floats) float64 {
	for range k {
		for i := 1; i < n-1; i++ {
			for j := 1; j < m-1; j++ {
				h[i][j] = g[i-1][j] + g[i+1][j] - g[i][j-1] - g[i][j+1]
			}
		}
		tmp := g
		g = h
		h = tmp
	}
	return g[0][0]
}

//polyloop:optimize rotatedTwin
func rotated(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *floats) float64 {
	for ; k >= 1; k-- {
		a, s.data, c = s.data, c, a
		for i := 1; i < m-1; i++ {
			c[i] = s.data[i-1] + s.data[i+1] - a[i]
		}
	}
	return a[0] - s.data[0]
}

// leads into a slice that has been swapped
//
//polyloop:optimize refusedKeptTwin
func refusedKept(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *floats) float64 {
	for range k {
		row := a[1:]
		a, b = b, a
		for i := range m {
			a[i] += row[i]
		}
	}
	return a[0]
}

// do not just swap
//
//polyloop:optimize refusedCopyTwin
func refusedCopy(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *floats) float64 {
	for range k {
		for i := range m {
			b[i] += a[i]
		}
		a = b
	}
	return a[0]
}

// not swapped once in each iteration
//
//polyloop:optimize refusedSometimesTwin
func refusedSometimes(n, m, k int, flag bool, a, b, c []float64, g, h [][]float64, u []uint8, s *floats) float64 {
	for range k {
		for i := range m {
			b[i] += a[i]
		}
		if flag {
			a, b = b, a
		}
	}
	return a[0]
}

func init() {
	compare("flat", 0, flat, flatTwin)
	compare("grid", 0, grid, gridTwin)
	compare("rotated", 0, rotated, rotatedTwin)
	compare("refusedKept", 0, refusedKept, refusedKeptTwin)
	compare("refusedCopy", 0, refusedCopy, refusedCopyTwin)
	compare("refusedSometimes", 0, refusedSometimes, refusedSometimesTwin)
}
