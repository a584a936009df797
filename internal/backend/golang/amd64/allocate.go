package amd64

import (
	"cmp"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An interval is the life of a virtual register. Instruction i reads at time 2i and writes
// at 2i+1. A register that a loop takes from outside lives through all of that loop.
type interval struct {
	virtual
	register   reg.Register // at its greatest width
	start, end int
	weight     float64 // of its mentions, by how often they run
	hint       *interval
	physical   reg.ID
}

// A movable is a pointer, in a register or the frame, into what may be on the stack.
type movable struct{ place, anchor operand.Op }

// allocate assigns registers by linear scan (Poletto and Sarkar, 1999). Where they run out, the
// interval that does least for its length moves to the frame, and the scan is repeated.
func (f *function) allocate(code []*instruction) []*instruction {
	for f.failure == nil {
		intervals := f.intervals(code)
		if spilled := f.scan(intervals); len(spilled) > 0 {
			code = f.spill(code, spilled)
			continue
		}
		physical := map[reg.ID]reg.ID{}
		for _, v := range intervals {
			physical[v.register.ID()] = v.physical
			noteCalls(code, v, withWidth(v.physical, int(v.register.Size())))
		}
		for _, in := range code {
			in.rename(func(r reg.Register) reg.ID { return physical[r.ID()] })
		}
		break
	}
	return slices.DeleteFunc(code, func(in *instruction) bool {
		from, to, ok := in.copied()
		return ok && from.ID() == to.ID()
	})
}

// noteCalls tells the calls during an interval where it is: in a register, or in the frame.
func noteCalls(code []*instruction, v *interval, place operand.Op) {
	for _, in := range code[v.start/2 : v.end/2+1] {
		if in.callee == "" {
			continue
		}
		if r, isRegister := place.(reg.Register); isRegister {
			in.live = append(in.live, r)
		}
		if v.anchor != nil {
			in.moving = append(in.moving, movable{place, v.anchor})
		}
	}
}

// loopsIn returns the first and last instruction of each loop, inner ones first.
func loopsIn(code []*instruction) [][2]int {
	var found [][2]int
	labels := map[string]int{}
	for i, in := range code {
		if in.label != "" {
			labels[in.label] = i
		} else if target := in.TargetLabel(); target != nil {
			if top, backwards := labels[string(*target)]; backwards {
				found = append(found, [2]int{top, i})
			}
		}
	}
	return found
}

// intervals returns those of all registers, in the order of their starts.
func (f *function) intervals(code []*instruction) []*interval {
	const tripsPerLoop = 16
	repeated, frequency := loopsIn(code), slices.Repeat([]float64{1}, len(code))
	for _, loop := range repeated {
		for i := loop[0]; i <= loop[1]; i++ {
			frequency[i] *= tripsPerLoop
		}
	}
	var all []*interval
	byID := map[reg.ID]*interval{}
	for i, in := range code {
		for _, r := range virtuals(in.Operands...) {
			v := byID[r.ID()]
			if v == nil {
				v = &interval{virtual: f.registers[r.ID().Index()], register: r, start: 2*i + 1}
				byID[r.ID()], all = v, append(all, v)
			}
			if r.Size() > v.register.Size() {
				v.register = r
			}
			v.end, v.weight = 2*i+choice(in.writes(r), 1, 0), v.weight+frequency[i]
		}
		if from, to, ok := in.copied(); ok && byID[to.ID()] != nil {
			byID[to.ID()].hint = cmp.Or(byID[to.ID()].hint, byID[from.ID()])
		}
	}
	for _, v := range all {
		if v.register.Kind() == reg.KindGP {
			v.register = withWidth(v.register.ID(), 8)
		}
		for _, loop := range repeated {
			if v.start < 2*loop[0] && v.end >= 2*loop[0] {
				v.end = max(v.end, 2*loop[1]+1)
			}
		}
	}
	return all
}

// allocatable returns the registers of a kind. BP holds the frame, and R14 the goroutine.
func allocatable(kind reg.Kind, avx512 bool) []reg.Register {
	var numbers []int
	switch kind {
	case reg.KindGP:
		numbers = []int{0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 12, 13, 15}
	case reg.KindVector:
		for n := range choice(avx512, 32, 16) {
			numbers = append(numbers, choice(avx512, 31-n, n)) // so that any test finds a form that cannot reach the upper 16
		}
	case reg.KindOpmask:
		numbers = choice(avx512, []int{1, 2, 3, 4, 5, 6, 7}, nil)
	}
	var registers []reg.Register
	for _, n := range numbers {
		registers = append(registers, reg.LookupPhysical(kind, reg.Index(n), choice(kind != reg.KindVector, reg.S64, choice(avx512, reg.S512, reg.S256))))
	}
	return registers
}

// scan assigns physical registers, and returns the intervals that get none.
func (f *function) scan(intervals []*interval) (spilled []*interval) {
	for _, kind := range []reg.Kind{reg.KindGP, reg.KindVector, reg.KindOpmask} {
		registers := allocatable(kind, f.avx512)
		holders := make([]*interval, len(registers))
		for _, v := range intervals {
			if v.register.Kind() != kind {
				continue
			}
			isFree := func(holder *interval) bool { return holder == nil || holder.end < v.start }
			chosen := slices.IndexFunc(holders, func(holder *interval) bool { return holder != nil && holder == v.hint && isFree(holder) })
			if chosen < 0 {
				chosen = slices.IndexFunc(holders, isFree)
			}
			if chosen < 0 {
				victim := slices.MinFunc(append([]*interval{v}, holders...), func(a, b *interval) int { return cmp.Compare(a.worth(), b.worth()) })
				if spilled, chosen = append(spilled, victim), slices.Index(holders, victim); victim == v {
					continue
				}
			}
			holders[chosen], v.physical = v, registers[chosen].ID()
		}
	}
	return spilled
}

func (v *interval) worth() float64 {
	if v.brief {
		return math.Inf(1)
	}
	return v.weight / math.Sqrt(float64(v.end-v.start+1))
}
