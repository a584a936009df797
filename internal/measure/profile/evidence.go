package profile

import (
	"slices"

	"polyloop/internal/measure/mca"
	"polyloop/internal/measure/roofline"
	"polyloop/internal/measure/topdown"
)

// Evidence is all that a verdict rests on. What could not be had is nil.
type Evidence struct {
	Seconds    float64 `json:"seconds"`    // of one call, at best
	Iterations float64 `json:"iterations"` // in one call, like Flops and Bytes
	Flops      float64 `json:"flops"`
	Bytes      float64 `json:"bytes"` // that must be moved at least once
	Threads    int     `json:"threads"`
	L2         float64 `json:"l2Bytes"`
	// Strided lists the accesses that move to another row in each iteration of the source's inner loop.
	Strided []string `json:"strided,omitempty"`

	TopDown    topdown.Level     `json:"topDown"`
	Sampling   *Sampling         `json:"sampling"`
	Loop       *HotLoop          `json:"hotLoop"`
	Prediction *mca.Prediction   `json:"prediction"`
	Machine    *roofline.Machine `json:"machine"`

	// Uniform repeats the run with one value in all cells, so that every branch can be foreseen.
	Uniform *Experiment `json:"uniformData"`
	// Cached repeats it on data that fits a cache near the core.
	Cached *Experiment `json:"cachedData"`
}

// An Experiment takes one possible cause away.
type Experiment struct {
	Bytes   float64 `json:"bytes"`
	Speedup float64 `json:"speedup"` // for each iteration
}

// A Place is the position of the loop under the roofline.
type Place struct {
	Intensity float64 `json:"flopsPerByte"`
	Achieved  float64 `json:"flopsPerSecond"`
	Peak      float64 `json:"peakFlopsPerSecond"`
	Moved     float64 `json:"bytesPerSecond"`
	Bandwidth float64 `json:"peakBytesPerSecond"`
}

// Roof returns the most operations per second that the intensity allows.
func (p *Place) Roof() float64 { return min(p.Peak, p.Intensity*p.Bandwidth) }

// Place returns nil if the machine was not measured.
func (e *Evidence) Place() *Place {
	if e.Machine == nil {
		return nil
	}
	return &Place{e.Flops / max(e.Bytes, 1), e.Flops / e.Seconds, e.Machine.Peak(e.loop().Mix), e.Bytes / e.Seconds, e.Machine.Bandwidth}
}

func (e *Evidence) loop() *HotLoop {
	if e.Loop == nil {
		return &HotLoop{}
	}
	return e.Loop
}

// counted reports whether the counters lead through a kind of category.
func (e *Evidence) counted(kind topdown.Kind) bool {
	return slices.ContainsFunc(e.TopDown.Path(), func(s topdown.Share) bool { return s.Kind == kind })
}

// throughput returns the cycles that an iteration of the hot loop needs if nothing waits,
// and how many of them the divider needs.
func (e *Evidence) throughput() (all, dividing float64) {
	if e.Prediction == nil {
		const issueWidth, perDivision = 4, 4
		dividing = perDivision * float64(e.loop().Mix.Divisions)
		return max(float64(e.loop().Mix.Instructions)/issueWidth, dividing), dividing
	}
	for _, port := range e.Prediction.Ports {
		dividing = max(dividing, port.Dividing)
	}
	return e.Prediction.Throughput(), dividing
}

// inCore returns the cycles that an iteration of the hot loop should take with its data in L1.
func (e *Evidence) inCore() float64 {
	throughput, _ := e.throughput()
	return max(throughput, e.loop().Chain.Cycles, 1)
}

// CyclesPerTrip returns the time of one iteration of the hot loop, in cycles of the measured
// clock. An unrolled or vectorised loop does several of the source's iterations in one, and its
// floating-point operations tell how many. If it has none, the result is only a lower bound.
func (e *Evidence) CyclesPerTrip() (cycles float64, exact bool) {
	if e.Machine == nil || e.Loop == nil || e.Loop.Share == nil || !e.Sampling.measuresTime() {
		return 0, false
	}
	trips := e.Iterations
	// Both arms of a branch are in the count, but a trip takes one.
	if exact = e.Loop.Mix.Flops > 0 && e.Flops > 0 && !e.Loop.Forks && *e.Loop.Share > 0.7; exact {
		trips = e.Flops / float64(e.Loop.Mix.Flops)
	}
	return e.Seconds * float64(e.Threads) * *e.Loop.Share * e.Machine.Hertz / trips, exact
}
