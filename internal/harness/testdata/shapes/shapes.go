// Package shapes has one function for each way in which a region gets at its data.
package shapes

import (
	"image"
	"math"
)

type matrix struct {
	rows, cols int
	data       []float32
	bias       [64]float32
	total      float32
}

type body struct{ x, y float64 }

var gain float64

//polyloop:optimize Scale
func (m *matrix) scale(by float32, negate bool) {
	for i := range m.rows {
		for j := range m.cols {
			v := m.data[i*m.cols+j]*by + m.bias[j]
			if negate {
				v = -v
			}
			m.data[i*m.cols+j] = v
			m.total += v
		}
	}
}

//polyloop:optimize Move
func move(bodies []body, shape []int, grid [][]float64) {
	const dt = 0.5
	n := len(bodies) - 1
	for i := 0; i < n; i++ {
		for j := range shape[1] {
			grid[i][j] = math.Sqrt(bodies[i+1].x) + dt*gain*bodies[i].y
		}
	}
}

//polyloop:optimize Count
func count(text string, img *image.Gray) (total int) {
	for y := range img.Rect.Max.Y {
		for x := range len(text) {
			total += int(img.Pix[y*img.Stride+x]) * int(text[x])
		}
	}
	return total
}

// Use needs twins that have not been generated.
func Use() int { return Count("", nil) }

//polyloop:optimize Total
func total[S ~[]E, E ~int32 | ~float32](s S, k E) (sum E) {
	for i := range s {
		s[i] *= k
		sum += s[i]
	}
	return sum
}
