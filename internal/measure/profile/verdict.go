package profile

import (
	"fmt"
	"strings"

	"polyloop/internal/measure/asm"
	"polyloop/internal/measure/topdown"
)

// A Cause is what limits a loop.
type Cause string

// The causes.
const (
	Branches  Cause = "branches"
	NearPeak  Cause = "near peak"
	Bandwidth Cause = "memory bandwidth"
	Misses    Cause = "memory"
	Calls     Cause = "calls"
	FrontEnd  Cause = "front end"
	Chain     Cause = "dependence chain"
	Divider   Cause = "divider"
	Ports     Cause = "ports"
	Unknown   Cause = "unknown"
)

// A Verdict names the bottleneck in plain words.
type Verdict struct {
	Cause   Cause        `json:"cause"`
	Counted topdown.Kind `json:"topDown,omitempty"` // the top-level category, if there were counters
	Summary string       `json:"summary"`
	Reasons []string     `json:"reasons"`
}

// The thresholds of the verdicts.
const (
	clearGain    = 1.35 // an experiment that gains this much has removed a bottleneck
	nearCeiling  = 0.6  // of the peak or the bandwidth
	streaming    = 0.35 // of the bandwidth, which depends on the mix of reads and writes
	mostly       = 0.6  // of the time, for the hot loop to stand for the nest
	counterChain = 1.5  // cycles; every loop has a chain of one, through its counter
)

// Judge takes the first cause that the evidence supports. Those that an experiment can show come
// first, since a prediction for the core holds only if its branches are foreseen and its data is near.
func Judge(e *Evidence) Verdict {
	v := Verdict{Cause: Unknown, Summary: "the evidence points to no single cause"}
	for _, test := range []func() *Verdict{e.branches, e.nearPeak, e.memory, e.calls, e.frontEnd, e.chain, e.divider, e.ports} {
		if found := test(); found != nil {
			v = *found
			break
		}
	}
	if v.Cause != Misses && v.Cause != Bandwidth && v.Cause != NearPeak && e.Cached != nil && e.Cached.Speedup < clearGain {
		v.because("It is not memory: data that fits the cache gives %.2f times the speed.", e.Cached.Speedup)
	}
	if mix := e.loop().Mix; mix.Stack > 2 && 4*mix.Stack > mix.Instructions {
		v.because("%d of the loop's %d instructions touch the stack, as in a build without -O2.", mix.Stack, mix.Instructions)
	}
	if path := e.TopDown.Path(); len(path) > 0 {
		v.Counted = path[0].Kind
		v.Reasons = append([]string{countersSay(path)}, v.Reasons...)
	}
	return v
}

func verdict(cause Cause, summary string) *Verdict { return &Verdict{Cause: cause, Summary: summary} }

func (v *Verdict) because(format string, args ...any) *Verdict {
	v.Reasons = append(v.Reasons, fmt.Sprintf(format, args...))
	return v
}

func countersSay(path []topdown.Share) string {
	text := fmt.Sprintf("The counters call the loop %s", path[0].Name)
	if last := path[len(path)-1]; len(path) > 1 {
		text += fmt.Sprintf(", and narrow that to: %s (%.0f%% of %s; %s)", last.Name, 100**last.Value, last.Of, strings.Join(last.Events, ", "))
	}
	return text + "."
}

func (e *Evidence) branches() *Verdict {
	shown := e.Uniform != nil && e.Uniform.Speedup >= clearGain && e.loop().Forks
	if !shown && !e.counted(topdown.BadSpeculation) {
		return nil
	}
	v := verdict(Branches, "the CPU cannot foresee which way the loop's branches go, and throws work away")
	if shown {
		v.because("With the same value in every cell it runs %.1f times as fast.", e.Uniform.Speedup)
		v.because("The data is random; if yours is sorted or mostly alike, this cost is smaller.")
	}
	return v
}

func (e *Evidence) nearPeak() *Verdict {
	place := e.Place()
	if place == nil {
		return nil
	}
	whole, hot := place.Achieved/place.Peak, 0.0
	if share := e.loop().Share; share != nil && *share > mostly && e.Sampling.measuresTime() {
		hot = min(whole / *e.Loop.Share, 1)
	}
	if max(whole, hot) < nearCeiling {
		return nil
	}
	v := verdict(NearPeak, "the arithmetic units are busy, and little is left to gain").
		because("It does %.1f GFLOP/s, %.0f%% of this machine's peak of %.1f.", place.Achieved/1e9, 100*whole, place.Peak/1e9)
	if hot > whole+0.05 {
		v.because("The hot loop reaches up to %.0f%%; %.0f%% of the time goes to edges and copies around it.", 100*hot, 100-100**e.Loop.Share)
	}
	return v
}

func (e *Evidence) memory() *Verdict {
	place, large := e.Place(), e.Bytes > e.L2*float64(e.Threads)
	cycles, exact := e.CyclesPerTrip()
	shown := e.cacheGain() >= clearGain
	saturated := large && place != nil && place.Moved >= nearCeiling*place.Bandwidth
	// Smaller sizes do not help where they cannot change, or leave the rows as far apart as they were.
	unexplained := cycles > 2*e.inCore() && e.loop().Mix.Calls == 0 && (e.Cached == nil && large || len(e.Strided) > 0)
	if !shown && !unexplained && (!saturated || e.Cached != nil) && !e.counted(topdown.Memory) {
		return nil
	}
	v := verdict(Misses, "the loop waits for data that is not in the nearest caches")
	switch {
	case saturated, place != nil && place.Moved >= streaming*place.Bandwidth && len(e.Strided) == 0:
		v = verdict(Bandwidth, "the loop streams its data, and waits for memory to deliver it").
			because("It moves %.1f GB/s; the best stream reaches %.1f on data of this size.", place.Moved/1e9, place.Bandwidth/1e9)
	case len(e.Strided) > 0:
		v.Summary = "the loop walks down columns, and waits for a new cache line at every step"
		v.because("The inner loop moves to another row of %s each time.", strings.Join(e.Strided, " and "))
	}
	if shown {
		v.because("On data that fits the cache, an iteration is %.1f times as fast.", e.Cached.Speedup)
	}
	if cycles > 1.2*e.inCore() {
		v.because("A trip of the hot loop takes %s%.1f cycles, of which the core is predicted to need %.1f.", atLeast(exact), cycles, e.inCore())
	}
	if e.chain() != nil {
		v.because("The next limit is a dependence chain of about %.0f cycles a trip.", e.loop().Chain.Cycles)
	}
	return v
}

// cacheGain returns what near data gains, or 0 if that is not known. Small sizes also make loops so
// short that their chains overlap, so no more counts than the time that the chain leaves unexplained.
func (e *Evidence) cacheGain() float64 {
	if e.Cached == nil {
		return 0
	}
	if cycles, exact := e.CyclesPerTrip(); exact && e.chain() != nil {
		return min(e.Cached.Speedup, cycles/e.inCore())
	}
	return e.Cached.Speedup
}

func atLeast(exact bool) string {
	if exact {
		return ""
	}
	return "at least "
}

func (e *Evidence) calls() *Verdict {
	if e.Sampling == nil || len(e.Sampling.Functions) == 0 {
		return nil
	}
	elsewhere, hottest := 0.0, -1
	for i, f := range e.Sampling.Functions {
		if f.Library != "" || f.Name != e.loop().Function && e.loop().Mix.Calls > 0 {
			if elsewhere += f.Share; hottest < 0 {
				hottest = i
			}
		}
	}
	if elsewhere < 0.5 {
		return nil
	}
	v, callee := verdict(Calls, "the time goes to functions that the loop calls"), e.Sampling.Functions[hottest]
	if strings.Contains(callee.Library, "omp") {
		v.Summary = "the threads spend their time in OpenMP, waiting for each other"
	}
	return v.because("%.0f%% of the samples fall outside the loop's function, most of them in %v.", 100*elsewhere, callee)
}

func (e *Evidence) frontEnd() *Verdict {
	if !e.counted(topdown.FrontEnd) {
		return nil
	}
	return verdict(FrontEnd, "instructions are not fetched and decoded fast enough, as when a loop is very long or full of jumps")
}

func limits(chain asm.Chain, throughput float64) bool {
	return chain.Cycles > max(counterChain, 1.05*throughput)
}

func (e *Evidence) chain() *Verdict {
	chain := e.loop().Chain
	throughput, dividing := e.throughput()
	cycles, exact := e.CyclesPerTrip()
	// A loop that is faster than its chain is short enough for its executions to overlap.
	longest := limits(chain, throughput) && (!exact || cycles > 0.55*chain.Cycles)
	waiting := e.counted(topdown.Scheduler) && !e.counted(topdown.Divider) && dividing == 0 && (e.loop().Mix.VectorBytes == 0 || longest)
	if !longest && !waiting {
		return nil
	}
	v := verdict(Chain, "each iteration waits for a result of the one before")
	if waiting {
		v.because("A full scheduler is a symptom: its micro-ops are waiting for their operands.")
	}
	if longest {
		v.because("The chain (marked ↻) is predicted to take %.1f cycles a trip; without it the loop would need %.1f.", chain.Cycles, throughput)
	}
	if chain.ThroughMemory {
		v.because("The chain runs through memory: a value is stored, and loaded again in the next trip.")
	}
	return v.withMeasured(e)
}

func (v *Verdict) withMeasured(e *Evidence) *Verdict {
	if cycles, exact := e.CyclesPerTrip(); exact {
		v.because("A trip was measured at %.1f cycles.", cycles)
	}
	return v
}

func (e *Evidence) divider() *Verdict {
	throughput, dividing := e.throughput()
	busiest := dividing > 0 && dividing >= 0.6*throughput
	if !busiest && !e.counted(topdown.Divider) {
		return nil
	}
	v := verdict(Divider, "divisions or square roots queue for the one port that can do them")
	if busiest {
		v.because("They are predicted to keep it busy for %.1f of a trip's %.1f cycles.", dividing, e.inCore())
	}
	return v.withMeasured(e)
}

func (e *Evidence) ports() *Verdict {
	if e.Loop == nil {
		return nil
	}
	if cycles, _ := e.CyclesPerTrip(); cycles > 2.5*e.inCore() {
		return verdict(Unknown, "the loop is slower than its instructions explain, and no experiment shows why").
			because("A trip takes %.1f cycles or more, against %.1f predicted.", cycles, e.inCore()).
			because("Loads that overlap recent stores, subnormal numbers and very short loops all do this.")
	}
	v := verdict(Ports, "nothing waits; the core is busy with the sheer number of instructions")
	if p := e.Prediction; p != nil && len(p.Ports) > 0 && p.Ports[0].Cycles > p.Issue {
		v.Summary = "the loop's instructions queue for an execution port"
		v.because("llvm-mca predicts that %s is busy for %.1f of a trip's %.1f cycles.", p.Ports[0].Name, p.Ports[0].Cycles, p.Cycles)
	} else {
		v.because("A trip has %d instructions, and neither a long chain nor one crowded port.", e.Loop.Mix.Instructions)
	}
	if e.Loop.Mix.VectorBytes == 0 {
		v.because("The loop uses no vectors.")
	}
	return v.withMeasured(e)
}
