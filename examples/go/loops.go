// Package example shows polyloop on Go. With polyloop on your PATH:
//
//	go generate
//	go test -bench .
package example

//go:generate polyloop opt $GOFILE

// matMul multiplies an m x k matrix by a k x n matrix, both row-major.
//
//polyloop:optimize MatMul
func matMul(m, n, k int, a, b, c []float64) {
	for i := range m {
		for j := range n {
			var sum float64
			for p := range k {
				sum += float64(a[i*k+p] * b[p*n+j]) // the conversion forbids fusing, so all CPUs agree
			}
			c[i*n+j] = sum
		}
	}
}

// A Gray is an image with one byte for each pixel.
type Gray struct {
	Width, Height int
	Pix           []uint8
}

func (g *Gray) at(x, y int) int { return int(g.Pix[y*g.Width+x]) }

// blur averages the 3 x 3 neighbourhood of each inner pixel. It is serial because callers
// are expected to blur several images at once.
//
//polyloop:optimize Blur serial
func (g *Gray) blur(dst []uint8) {
	for y := 1; y < g.Height-1; y++ {
		row := dst[y*g.Width:][:g.Width]
		for x := 1; x < g.Width-1; x++ {
			sum := 0
			for dy := -1; dy <= 1; dy++ {
				sum += g.at(x-1, y+dy) + g.at(x, y+dy) + g.at(x+1, y+dy)
			}
			row[x] = uint8(sum / 9)
		}
	}
}
