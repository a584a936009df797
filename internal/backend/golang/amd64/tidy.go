package amd64

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// window is how far back the passes of this file look for the source of an operand.
const window = 12

func (f *function) tidy(code []*instruction) []*instruction {
	code = withoutDead(code)
	mentions := map[reg.ID]int{} // by how many instructions
	for _, in := range code {
		registers := virtuals(in.Operands...)
		for i, r := range registers {
			if !among(registers[:i], r) {
				mentions[r.ID()]++
			}
		}
	}
	var kept []*instruction
	for _, in := range code {
		if kept = f.foldLoad(kept, in, mentions); !retarget(kept, in, mentions) {
			kept = append(kept, in)
		}
	}
	return kept
}

// withoutDead drops what computes values that nothing reads, such as constants that became immediates.
func withoutDead(code []*instruction) []*instruction {
	needed := map[reg.ID]bool{}
	var kept []*instruction
	for _, in := range slices.Backward(code) {
		if in.defines == nil || needed[in.defines.ID()] {
			for _, r := range virtuals(in.Operands...) {
				needed[r.ID()] = true
			}
			kept = append(kept, in)
		}
	}
	slices.Reverse(kept)
	return kept
}

// recent returns the last instructions, as far back as they surely all run.
func recent(code []*instruction) []*instruction {
	start := len(code)
	for start > max(len(code)-window, 0) && !code[start-1].endsBlock() {
		start--
	}
	return code[start:]
}

// foldLoad lets an instruction read memory itself, if it alone uses a vector that was just loaded.
// It returns the code before the instruction, without that load.
func (f *function) foldLoad(before []*instruction, in *instruction, mentions map[reg.ID]int) []*instruction {
	since := recent(before)
	for i, load := range slices.Backward(since) {
		if slices.ContainsFunc(load.Outputs, operand.IsMem) {
			break
		}
		if load.Opcode != "VMOVUPS" || !operand.IsMem(load.Operands[0]) {
			continue
		}
		place := slices.Index(in.Operands, load.Operands[1]) // of the same width, so it reads no more
		loaded := load.Operands[1].(reg.Register)
		if place < 0 || mentions[loaded.ID()] != 2 || in.writes(loaded) || among(virtuals(in.Operands[place+1:]...), loaded) ||
			slices.ContainsFunc(since[i:], func(later *instruction) bool {
				return slices.ContainsFunc(virtuals(load.Operands[0]), later.writes)
			}) {
			continue
		}
		if folded := f.withOperand(in, place, load.Operands[0]); folded != nil {
			in.Instruction = folded
			at := len(before) - len(since) + i
			return slices.Delete(before, at, at+1)
		}
	}
	return before
}

// retarget computes a value straight into the variable that an instruction copies it to, if
// it serves nothing else. It reports whether that has made the copy needless.
func retarget(before []*instruction, move *instruction, mentions map[reg.ID]int) bool {
	from, to, ok := move.copied()
	if !ok || from.ID().IsPhysical() || to.ID().IsPhysical() || move.defines != nil {
		return false
	}
	since, left := recent(before), mentions[from.ID()]-1
	for i, in := range slices.Backward(since) {
		if in.mentions(from) {
			left--
		}
		if left == 0 { // in is the first to mention it, and may still read the old value
			for _, later := range since[i:] {
				later.replace(from, to)
			}
			mentions[to.ID()] += mentions[from.ID()]
			return true
		}
		if in.mentions(to) {
			break
		}
	}
	return false
}
