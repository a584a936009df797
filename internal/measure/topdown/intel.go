package topdown

import "polyloop/internal/measure/perf"

// The encodings in this file are those of Intel's event lists, github.com/intel/perfmon.

// intelByCycles is the table up to Skylake, whose cores have four slots a cycle.
// It takes the other hardware thread of the core to be idle.
func intelByCycles(core perf.Core) []category {
	const width = 4
	slots := cycles().times(width)
	issued := raw("UOPS_ISSUED.ANY", 0x0e, 0x01, 0)
	retired := raw("UOPS_RETIRED.RETIRE_SLOTS", 0xc2, 0x02, 0)
	undelivered := raw("IDQ_UOPS_NOT_DELIVERED.CORE", 0x9c, 0x01, 0)
	refused := raw("RESOURCE_STALLS.ANY", 0xa2, 0x01, 0)
	recovering, inBackEnd := raw("INT_MISC.RECOVERY_CYCLES", 0x0d, 0x03, 1), resourceStalls(core, issued, refused)
	if core == perf.Skylake {
		recovering, inBackEnd = raw("INT_MISC.RECOVERY_CYCLES", 0x0d, 0x01, 0), executionStalls(0x01)
	}
	return levelOne{
		slots:          slots,
		retiring:       retired,
		badSpeculation: issued.minus(retired).plus(recovering.times(width)),
		frontEnd:       undelivered,
		backEnd:        slots.minus(issued, undelivered, recovering.times(width)),
		backEndAtLeast: refused.times(width),
		inFrontEnd:     fetching(undelivered, raw("IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", 0x9c, 0x01, width).times(width)),
		inBackEnd:      inBackEnd,
	}.categories()
}

// resourceStalls goes from the cycles in which nothing issued to the buffer that was full. perf
// calls those cycles stalled-cycles-frontend, but they count whichever end is to blame.
func resourceStalls(core perf.Core, issued, refused sum) []category {
	stalled := sum{{1, event{"UOPS_ISSUED.STALL_CYCLES", issued[0].Never()}}}
	missing := raw("CYCLE_ACTIVITY.STALLS_L1D_PENDING", 0xa3, 0x0c, 12)
	if core == perf.SandyBridge {
		missing = raw("CYCLE_ACTIVITY.STALLS_L1D_PENDING", 0xa3, 0x06, 6)
	}
	// A full buffer is a symptom: its micro-ops wait for something.
	waits := []category{{name: "waiting for a cache miss", kind: Memory, part: missing, of: whole{"cycles", cycles()}}}
	if core != perf.Haswell {
		waits = append(waits, dividerBusy(raw("ARITH.FPU_DIV_ACTIVE", 0x14, 0x01, 0)))
	}
	full := whole{"resource stalls", refused}
	buffers := []category{
		{name: "reservation station full", kind: Scheduler, part: raw("RESOURCE_STALLS.RS", 0xa2, 0x04, 0), of: full, inside: waits},
		{name: "reorder buffer full", part: raw("RESOURCE_STALLS.ROB", 0xa2, 0x10, 0), of: full, inside: waits},
		{name: "store buffer full", kind: Memory, part: raw("RESOURCE_STALLS.SB", 0xa2, 0x08, 0), of: full},
	}
	if core == perf.SandyBridge {
		buffers = append(buffers, category{name: "load buffer full", part: raw("RESOURCE_STALLS.LB", 0xa2, 0x02, 0), of: full, inside: waits})
	}
	return []category{{name: "stalled cycles: no micro-op issued", part: stalled, of: whole{"cycles", cycles()}, inside: []category{
		{name: "resource stalls: the back end had no room", part: refused, of: whole{"stalled cycles", stalled}, inside: buffers},
	}}}
}

// executionStalls divides the cycles in which nothing executed, on Skylake and Ice Lake.
func executionStalls(dividerMask int) []category {
	return split(whole{"cycles with nothing executed", raw("CYCLE_ACTIVITY.STALLS_TOTAL", 0xa3, 0x04, 4)},
		category{name: "waiting for a cache miss", kind: Memory, part: missedL1(), inside: cacheLevels()},
		coreBound(raw("ARITH.DIVIDER_ACTIVE", 0x14, dividerMask, 1)))
}

func coreBound(dividing sum) category {
	return category{name: "core bound", inside: []category{dividerBusy(dividing)}}
}

func missedL1() sum { return raw("CYCLE_ACTIVITY.STALLS_L1D_MISS", 0xa3, 0x0c, 12) }

func cacheLevels() []category {
	missedL2, missedL3 := raw("CYCLE_ACTIVITY.STALLS_L2_MISS", 0xa3, 0x05, 5), raw("CYCLE_ACTIVITY.STALLS_L3_MISS", 0xa3, 0x06, 6)
	return waitingFor(missedL1().minus(missedL2), missedL2.minus(missedL3), missedL3)
}

func waitingFor(l2, l3, dram sum) []category {
	misses := whole{"stalls on a miss", l2.plus(l3, dram)}
	return []category{
		{name: "waiting for L2", part: l2, of: misses},
		{name: "waiting for L3", part: l3, of: misses},
		{name: "waiting for main memory", part: dram, of: misses},
	}
}

// intelBySlots is the table from Ice Lake on, whose cores count their slots.
func intelBySlots(core perf.Core) []category {
	l := levelOne{
		slots:    raw("TOPDOWN.SLOTS_P", 0xa4, 0x01, 0),
		retiring: raw("UOPS_RETIRED.SLOTS", 0xc2, 0x02, 0),
		backEnd:  raw("TOPDOWN.BACKEND_BOUND_SLOTS", 0xa4, 0x02, 0),
	}
	memoryOrCore := func(levels []category) []category {
		return split(whole{"back-end slots", l.backEnd},
			category{name: "memory bound", kind: Memory, part: raw("TOPDOWN.MEMORY_BOUND_SLOTS", 0xa4, 0x10, 0), inside: levels},
			coreBound(raw("ARITH.DIV_ACTIVE", 0xb0, 0x09, 1)))
	}
	undelivered := func(droppingCode, width int) {
		l.frontEnd = raw("IDQ_UOPS_NOT_DELIVERED.CORE", 0x9c, 0x01, 0).minus(raw("INT_MISC.UOP_DROPPING", droppingCode, 0x10, 0))
		l.inFrontEnd = fetching(l.frontEnd, raw("IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", 0x9c, 0x01, width).times(float64(width)))
	}
	switch core {
	case perf.IceLake:
		undelivered(0x0d, 5)
		l.inBackEnd = executionStalls(0x09)
	case perf.GoldenCove:
		undelivered(0xad, 6)
		l.inBackEnd = memoryOrCore(cacheLevels())
	default:
		l.frontEnd = raw("IDQ_BUBBLES.CORE", 0x9c, 0x01, 0)
		l.inBackEnd = memoryOrCore(waitingFor(raw("MEMORY_STALLS.L2", 0x46, 0x02, 0), raw("MEMORY_STALLS.L3", 0x46, 0x04, 0), raw("MEMORY_STALLS.MEM", 0x46, 0x08, 0)))
	}
	l.badSpeculation = l.slots.minus(l.retiring, l.frontEnd, l.backEnd)
	return l.categories()
}
