package measure

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// MinRounds is the fewest observations from which a median has a 95% interval.
const MinRounds = 6

// A difference counts if chance would give it less than once in a hundred, and it is large enough to care about.
const (
	significance = 0.01
	leastEffect  = 0.01
)

// A Summary is the median of some observations, with its 95% confidence interval.
type Summary struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Summarise assumes no distribution. With too few values for an interval, it gives their range.
func Summarise(values []float64) Summary {
	s := benchmath.AssumeNothing.Summary(sampleOf(values), 0.95)
	return Summary{s.Center, max(s.Lo, slices.Min(values)), min(s.Hi, slices.Max(values))}
}

// Spread returns the wider side of the interval as a share of the median.
func (s Summary) Spread() float64 { return max(s.High-s.Median, s.Median-s.Low) / s.Median }

// Unsteady reports whether the interval is so wide that something must have disturbed the runs.
func (s Summary) Unsteady() bool { return s.Spread() > 0.25 }

// UnsteadyNote says what to do about that.
const UnsteadyNote = "The times vary widely, as when other programs use the cores, which hurts threads most. Measure again on a quiet machine."

// A Comparison sets some times against those of a baseline.
type Comparison struct {
	Speedup float64 `json:"speedup"` // the ratio of the medians
	P       float64 `json:"p"`       // by the Mann-Whitney U test
	Differs bool    `json:"differs"`
}

// Compare tests whether two sets of times differ.
func Compare(baseline, other []float64) Comparison {
	speedup := Summarise(baseline).Median / Summarise(other).Median
	p := benchmath.AssumeNothing.Compare(sampleOf(baseline), sampleOf(other)).P
	return Comparison{speedup, p, p < significance && math.Abs(math.Log(speedup)) > leastEffect}
}

func sampleOf(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds) // it sorts them
}
