package measure_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"polyloop/internal/measure"
)

// differences counts how often two programs seem to differ, on a machine that drifts and stalls.
func differences(ratio float64, tries int) (count int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range tries {
		var times [2][]float64
		drift := 1.0
		for range 15 {
			for _, i := range random.Perm(2) {
				drift *= math.Exp(0.01 * random.NormFloat64())
				seconds := drift * (1 + 0.03*random.ExpFloat64()) / math.Pow(ratio, float64(i))
				if random.IntN(10) == 0 {
					seconds *= 2
				}
				times[i] = append(times[i], seconds)
			}
		}
		if measure.Compare(times[0], times[1]).Differs {
			count++
		}
	}
	return count
}

func TestNoiseIsNoDifference(t *testing.T) {
	if got := differences(1, 400); got > 8 {
		t.Errorf("a program differs from itself in %d of 400 tries", got)
	}
	if got := differences(1.3, 100); got < 85 {
		t.Errorf("a gain of 30%% shows in only %d of 100 tries", got)
	}
}

func TestATinyDifferenceIsNone(t *testing.T) {
	var a, b []float64
	for i := range 15 {
		a, b = append(a, 1+float64(i)*1e-5), append(b, 1.002+float64(i)*1e-5)
	}
	if c := measure.Compare(a, b); c.Differs || c.P > 0.001 {
		t.Errorf("%+v", c)
	}
}

func TestSummary(t *testing.T) {
	values := []float64{15, 1, 14, 2, 13, 3, 12, 4, 11, 5, 10, 6, 9, 7, 8}
	if got, want := measure.Summarise(values), (measure.Summary{Median: 8, Low: 4, High: 12}); got != want || values[0] != 15 {
		t.Errorf("got %+v, want %+v; the values are now %v", got, want, values)
	}
}
