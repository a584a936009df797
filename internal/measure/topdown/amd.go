package topdown

import "polyloop/internal/measure/perf"

// The events in this file have the names that perf gives them.

// zenBySlots is the table from Zen 4 on, whose cores say why each dispatch slot stayed empty.
// Slots that went to the other hardware thread are left out of the whole.
func zenBySlots(core perf.Core) []category {
	width := 6
	if core == perf.Zen5 {
		width = 8
	}
	retired := raw("ex_ret_ops", 0xc1, 0, 0)
	starved := raw("de_no_dispatch_per_slot.no_ops_from_frontend", 0x1a0, 0x01, 0)
	return levelOne{
		slots:          cycles().times(float64(width)).minus(raw("de_no_dispatch_per_slot.smt_contention", 0x1a0, 0x60, 0)),
		retiring:       retired,
		badSpeculation: raw("de_src_op_disp.all", 0xaa, 0x07, 0).minus(retired),
		frontEnd:       starved,
		backEnd:        raw("de_no_dispatch_per_slot.backend_stalls", 0x1a0, 0x1e, 0),
		inFrontEnd:     fetching(starved, raw("cycles_with_no_ops_from_frontend", 0x1a0, 0x01, width).times(float64(width))),
		inBackEnd: split(whole{"cycles waiting for the oldest micro-op", raw("ex_no_retire.not_complete", 0xd6, 0x02, 0)},
			category{name: "memory bound", kind: Memory, part: raw("ex_no_retire.load_not_complete", 0xd6, 0xa2, 0)},
			category{name: "core bound", inside: zenQueues(core)}),
	}.categories()
}

// zenByCycles is the table up to Zen 3, which has no events for slots. It is an estimate: a
// cycle with an empty queue of micro-ops counts against the front end, and the rest of the
// empty slots against the back end.
func zenByCycles(core perf.Core) []category {
	const width = 6
	slots := cycles().times(width)
	retired := raw("ex_ret_cops", 0xc1, 0, 0)
	dispatched := raw("uops_dispatched", 0xaa, 0x03, 0)
	starved := raw("de_dis_uop_queue_empty_di0", 0xa9, 0, 0)
	switch core {
	case perf.Zen1:
		starved = raw("ic_fetch_stall.ic_stall_dq_empty", 0x87, 0x02, 0)
	case perf.Zen3:
		retired = raw("ex_ret_ops", 0xc1, 0, 0)
		dispatched = raw("de_dis_cops_from_decoder.disp_op_type.any_integer_dispatch", 0xab, 0x08, 0).
			plus(raw("de_dis_cops_from_decoder.disp_op_type.any_fp_dispatch", 0xab, 0x04, 0))
	}
	return levelOne{
		slots:          slots,
		retiring:       retired,
		badSpeculation: dispatched.minus(retired),
		frontEnd:       starved.times(width),
		backEnd:        slots.minus(dispatched, starved.times(width)),
		inBackEnd:      zenQueues(core),
	}.categories()
}

// zenQueues tells which queue held up dispatch.
func zenQueues(core perf.Core) []category {
	all := whole{"cycles", cycles()}
	queues := []category{dividerBusy(raw("ex_div_busy", 0xd3, 0, 0))}
	if core == perf.Zen1 {
		return append(queues, category{name: "retire queue full", part: raw("de_dis_dispatch_token_stalls0.retire_token_stall", 0xaf, 0x40, 0), of: all})
	}
	loads, stores := "de_dis_dispatch_token_stalls1.load_queue_rsrc_stall", "de_dis_dispatch_token_stalls1.store_queue_rsrc_stall"
	if core == perf.Zen2 {
		loads, stores = "de_dis_dispatch_token_stalls1.load_queue_token_stall", "de_dis_dispatch_token_stalls1.store_queue_token_stall"
	}
	return append(queues,
		category{name: "floating-point scheduler full", kind: Scheduler, part: raw("de_dis_dispatch_token_stalls1.fp_sch_rsrc_stall", 0xae, 0x40, 0), of: all},
		category{name: "load queue full", part: raw(loads, 0xae, 0x02, 0), of: all},
		category{name: "store queue full", kind: Memory, part: raw(stores, 0xae, 0x04, 0), of: all})
}
