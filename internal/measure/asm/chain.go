package asm

import "slices"

// Latencies are those, in cycles, that differ most between CPUs.
type Latencies struct {
	FloatAdd float64 `json:"floatAdd"`
	// IntReload and FloatReload run from a store to a load of the same cell.
	IntReload   float64 `json:"intReload"`
	FloatReload float64 `json:"floatReload"`
}

// UsualLatencies returns the latencies of a typical core.
func UsualLatencies() Latencies { return Latencies{FloatAdd: 4, IntReload: 5, FloatReload: 6} }

// of returns the latency of an instruction whose operands are ready.
func (l Latencies) of(in Instruction) float64 {
	switch {
	case in.IsCall():
		return 20
	case in.Divides():
		return 13
	case in.moves():
		return 0
	case in.is("adds", "addp", "subs", "subp", "vadd", "vsub"):
		return l.FloatAdd
	case in.is("muls", "mulp", "vmul", "vfm", "vfnm", "cvt", "vcvt", "pmul", "vpmul", "pmadd", "vpmadd", "vpdp"):
		return 4
	case in.is("imul", "mul"):
		return 3
	case in.is("min", "max", "vmin", "vmax"):
		return 2
	}
	return 1
}

// A Chain is a cycle of instructions, each of which waits for the result of the one before it.
// However many units the CPU has, the loop runs no faster than its longest chain.
type Chain struct {
	Cycles        float64 `json:"cycles"` // for each iteration
	Members       []int   `json:"-"`      // indices in the loop, in order
	ThroughMemory bool    `json:"throughMemory"`
}

// LongestChain runs a loop on an ideal CPU that starts each instruction as soon as its operands
// are ready, and sees how much later each iteration ends than the one before.
//
// llvm-mca does the like for registers, but knows no addresses. So it misses that in
//
//	movsd -0x8(%rbp),%xmm1;  addsd %xmm1,%xmm0;  movsd %xmm0,-0x8(%rbp)
//
// the load waits for the last iteration's store. Here registers start with arbitrary values and
// address arithmetic is carried out, so that two accesses meet if they do on the real machine.
func LongestChain(loop []Instruction, latencies Latencies) Chain {
	const warmUp, measured = 12, 24 // a multiple of the iterations that a chain is likely to span
	m := machine{latencies: latencies, registers: map[string]*result{}, memory: map[uint64]*result{}}
	effects := effectsOf(loop)
	var start float64
	last := &result{}
	for iteration := range warmUp + measured {
		if iteration == warmUp {
			start = last.ready
		}
		for i, e := range effects {
			if r := m.run(i, e); r.ready > last.ready {
				last = r
			}
		}
	}
	chain := Chain{Cycles: (last.ready - start) / measured}
	// What the last result waited for leads back into the chain, and then round it.
	passes := make([]int, len(loop))
	for r := last; r != nil && r.ready > start; r = r.waitedFor {
		if passes[r.by]++; passes[r.by] == 2 {
			chain.Members = append(chain.Members, r.by)
			chain.ThroughMemory = chain.ThroughMemory || r.reloaded
		}
	}
	slices.Sort(chain.Members)
	return chain
}
