package presburger

import (
	"fmt"
	"testing"
)

func TestCountAgainstEnumeration(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, g generator) {
		s := NewSet(Tuple{"S", g.names}, g.boxed())
		if got, finite := s.Count(); !finite || got.Int64() != int64(len(points(s, point{}, g.names...))) {
			t.Errorf("%v has %d points, but Count = %v", s, len(points(s, point{}, g.names...)), got)
		}
	})
}

// The values are those of iscc, from barvinok 0.41.
func TestCountOfLargeSets(t *testing.T) {
	for text, want := range map[string]string{
		"{ [i, j, k] : 0 <= i, j, k < 1000000000000 }":                                     "1000000000000000000000000000000000000",
		"{ [i, j, k, l, m, n] : 0 <= i <= j <= k <= l <= m <= n < 1000000 }":               "1388909722340278090278158333500000",
		"{ [i, j] : i, j >= 0 and 10000019i + 9999991j <= 1000000000000000000 }":           "4999995000113549905001",
		"{ [i, j, k] : i, j, k >= 0 and 12223i + 12224j + 36674k = 8964348100 }":           "7332659",
		"{ [i, j, k, l] : i, j, k, l >= 0 and 101i + 211j + 307k + 401l <= 1000000000 }":   "15881922335555227254667592",
		"{ [i, j] : 0 <= j <= i < 1000000000 and (i + j) mod 3 = 1 and i mod 7 < 4 }":      "95238095238095238",
		"{ [i, j] : 0 <= i, j < 1000000 and (i < j or i + j > 1500000) }":                  "562499250000",
		"{ [t, i, j] : 0 <= t, i, j < 100000 and floor((t + i)/32) = floor((2t + j)/64) }": "319965900000",
		"{ [] }":                         "1",
		"{ [i] : i > 0 and i < 0 }":      "0",
		"{ [i, j] : 0 <= i < 9 }":        "<nil>",
		"{ [i, j] : 3i = 5j and i > 0 }": "<nil>",
	} {
		if got, _ := must(ParseSet(text)).Count(); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}
