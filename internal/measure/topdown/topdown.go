// Package topdown narrows a loop's lost time to one part of the CPU, from hardware counts.
//
// In each cycle a core has a few slots in which to issue a micro-op. A slot is retiring if its
// micro-op does useful work, and bad speculation if it is thrown away. An empty one is front-end
// bound if no micro-op was ready, and back-end bound if there was no room for it. The largest of
// these is divided further, and so on for as long as the CPU has events. (Yasin, "A Top-Down
// method for performance analysis and counters architecture", 2014.)
//
// What each CPU can tell is data: see intel.go and amd.go.
package topdown

import (
	"slices"

	"polyloop/internal/measure/perf"
)

// A Kind is the part of the CPU that a category points to.
type Kind string

// The kinds.
const (
	Retiring       Kind = "retiring"
	BadSpeculation Kind = "bad speculation"
	FrontEnd       Kind = "front-end bound"
	BackEnd        Kind = "back-end bound"
	Memory         Kind = "memory"
	Divider        Kind = "divider"
	Scheduler      Kind = "scheduler" // full of micro-ops that wait for operands or for a port
)

// An event has the name that its vendor gives it. The zero encoding stands for one of perf's own.
type event struct {
	name string
	perf.Encoding
}

// A sum is a linear combination of counts.
type sum []term

type term struct {
	factor float64
	event
}

func raw(name string, code, umask, cmask int) sum {
	return sum{{1, event{name, perf.Encoding{Event: code, Umask: umask, Cmask: cmask}}}}
}

func cycles() sum { return sum{{1, event{name: perf.Cycles}}} }

func (s sum) times(factor float64) sum {
	scaled := slices.Clone(s)
	for i := range scaled {
		scaled[i].factor *= factor
	}
	return scaled
}

func (s sum) plus(others ...sum) sum  { return slices.Concat(s, slices.Concat(others...)) }
func (s sum) minus(others ...sum) sum { return s.plus(slices.Concat(others...).times(-1)) }

// A whole is what shares are taken of.
type whole struct {
	name string
	sum
}

// A category is a share of a whole, and the categories that divide it further.
type category struct {
	name    string
	kind    Kind // empty if it says no more than its parent
	part    sum
	of      whole
	atLeast sum // a lower bound on part, for when some of its events were not counted
	inside  []category
}

func tableFor(core perf.Core) []category {
	switch core {
	case perf.SandyBridge, perf.IvyBridge, perf.Haswell, perf.Skylake:
		return intelByCycles(core)
	case perf.IceLake, perf.GoldenCove, perf.LionCove:
		return intelBySlots(core)
	case perf.Zen1, perf.Zen2, perf.Zen3:
		return zenByCycles(core)
	case perf.Zen4, perf.Zen5:
		return zenBySlots(core)
	}
	return nil
}

// Events returns all that Narrow can use on a CPU, as perf's -e takes them.
func Events(cpu perf.CPU) []string {
	var events []string
	for _, e := range eventsOf(tableFor(cpu.Core)) {
		if e.Event == 0 {
			events = append(events, e.name)
		} else {
			events = append(events, cpu.Event(e.name, e.Encoding))
		}
	}
	return events
}

func eventsOf(categories []category) []event {
	var events []event
	add := func(e event) {
		if !slices.Contains(events, e) {
			events = append(events, e)
		}
	}
	for _, c := range categories {
		for _, t := range slices.Concat(c.of.sum, c.part, c.atLeast) {
			add(t.event)
		}
		for _, e := range eventsOf(c.inside) {
			add(e)
		}
	}
	return events
}
