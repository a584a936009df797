package amd64

import (
	"cmp"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// nest gives each innermost loop its own copy of the spilled intervals that it takes from
// outside. The copy competes for a register on that loop's merits alone.
func (f *function) nest(code []*instruction, spilled []*interval) []*instruction {
	before, after := map[*instruction][]*instruction{}, map[*instruction][]*instruction{}
	for _, loop := range loopsIn(code) {
		first, last, body := code[loop[0]], code[loop[1]], code[loop[0]:loop[1]+1]
		for _, v := range spilled {
			mentioned := func(in *instruction) bool { return in.mentions(v.register) }
			if !first.innermost || v.nested || v.start >= 2*loop[0] || v.end < 2*loop[0] || !slices.ContainsFunc(body, mentioned) {
				continue
			}
			written := slices.ContainsFunc(body, func(in *instruction) bool { return in.writes(v.register) })
			if written && !last.onlyExit {
				continue // there is no one place to copy it back
			}
			kind := v.register.Kind()
			own := f.newRegister(kind, int(v.register.Size()))
			f.registers[own.ID().Index()] = virtual{anchor: v.anchor, nested: true}
			for _, in := range body {
				if mentioned(in) {
					in.replace(v.register, own)
				}
			}
			if before[first] = append(before[first], f.instruction(moveOpcode(kind), v.register, own)); written {
				after[last] = append(after[last], f.instruction(moveOpcode(kind), own, v.register))
			}
		}
	}
	var rewritten []*instruction
	for _, in := range code {
		rewritten = append(append(append(rewritten, before[in]...), in), after[in]...)
	}
	return rewritten
}

// spill keeps intervals in the frame. An instruction reads them there if it can, and otherwise
// gets a register for its own use.
func (f *function) spill(code []*instruction, spilled []*interval) []*instruction {
	type home struct {
		slot  operand.Mem
		bytes int
	}
	homes := map[reg.ID]home{}
	for _, v := range spilled {
		bytes := int(v.register.Size())
		slot := operand.Mem{Base: reg.RBP, Disp: f.reserve(bytes).disp}
		homes[v.register.ID()] = home{slot, bytes}
		noteCalls(code, v, slot)
	}
	code = f.nest(code, spilled)
	var rewritten []*instruction
	for _, in := range code {
		var after []*instruction
		for _, r := range virtuals(in.Operands...) {
			h, isSpilled := homes[r.ID()]
			if !isSpilled || !in.mentions(r) || f.useSlot(in, r, h.slot, h.bytes) {
				continue
			}
			brief := f.newRegister(r.Kind(), h.bytes)
			f.registers[brief.ID().Index()].brief = true
			if in.reads(r) {
				rewritten = append(rewritten, f.instruction(moveOpcode(r.Kind()), h.slot, brief))
			}
			if in.writes(r) {
				after = append(after, f.instruction(moveOpcode(r.Kind()), brief, h.slot))
			}
			in.replace(r, brief)
		}
		rewritten = append(append(rewritten, in), after...)
	}
	return rewritten
}

// useSlot puts a register's place in the frame for it, if the instruction allows.
func (f *function) useSlot(in *instruction, r reg.Register, slot operand.Mem, bytes int) bool {
	place := slices.Index(in.Operands, operand.Op(r))
	_, _, isCopy := in.copied()
	if place < 0 || in.writes(r) && (!isCopy || int(r.Size()) != bytes) || among(virtuals(slices.Delete(slices.Clone(in.Operands), place, place+1)...), r) {
		return false
	}
	direct := f.withOperand(in, place, slot)
	in.Instruction = cmp.Or(direct, in.Instruction)
	return direct != nil
}
