package amd64

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// The frame of a routine, upwards from SP:
//
//	the argument of a call, and the lanes that it points to
//	save area: the registers during a call, and otherwise room for one operation's lanes
//	small arrays and spilled registers, from BP on, which begins a cache line
//
// The runtime cannot interrupt assembly, so a long loop asks, as the prologue of a Go function
// does, whether its goroutine's stack guard has been raised, and if so calls a function with such
// a prologue. During any call the stack may move, along with arrays that lie on it. The runtime
// mends the arguments; pointers that are derived from those wait as distances.
const (
	callBytes = 256
	saveBytes = 35 * 64
	yield     = "yield<>"
)

// The first words of the runtime's g. It marks them as known to cgo and to the linker, and every
// prologue reads the third. DetectLevel makes sure that they still look the part.
const (
	stackLow   = 0
	stackHigh  = 8
	stackGuard = 16
)

func saveArea() address {
	return address{base: &value{shape: index(), register: reg.RBP}, disp: -saveBytes}
}

// reserve returns new room in the frame.
func (f *function) reserve(bytes int) address {
	alignment := choice(bytes > 8, target.CacheLine, 8)
	start := (f.frameSize + alignment - 1) &^ (alignment - 1)
	f.frameSize = start + bytes
	return saveArea().plus(saveBytes + start)
}

// callGo calls a Go function with the address of its operands and its result. Go would copy
// arrays that came by value twice over, which takes longer than most functions do.
func (f *function) callGo(name string, s shape, args []*value) *value {
	next := laneArea()
	claim := func(s shape) operand.Mem {
		place := next.Offset(-next.Disp & (s.size() - 1))
		next = place.Offset(s.bytes())
		return place
	}
	for _, arg := range args {
		f.store(arg, claim(arg.shape))
	}
	result := claim(s)
	if next.Disp > callBytes || s.lane == loops.Bool {
		f.fail("%s cannot be called from assembly", name)
	}
	f.append(&instruction{callee: "·" + name})
	return f.load(s, result)
}

// laneArea is where the operands of a call lie, after its one argument.
func laneArea() operand.Mem { return operand.Mem{Base: reg.RSP, Disp: 8} }

// A text is an operand that avo has no type for.
type text string

func (t text) Asm() string { return string(t) }

// A listing is a function of final instructions.
type listing struct{ *ir.Function }

func (l listing) add(opcode string, operands ...operand.Op) {
	l.AddInstruction(&ir.Instruction{Opcode: opcode, Operands: operands})
}

// frame returns the function for code with physical registers.
func (f *function) frame(code []*instruction) *ir.Function {
	l := listing{ir.NewFunction(f.Name)}
	l.LocalSize = callBytes + saveBytes + target.CacheLine + (f.frameSize+7)&^7
	l.add("NO_LOCAL_POINTERS")
	l.findFrame()
	l.findGoroutine()
	var polls []*instruction
	for _, in := range code {
		switch {
		case in.label != "":
			l.label(in)
		case in.callee == yield:
			l.add("CMPQ", reg.RSP, operand.Mem{Base: reg.R14, Disp: stackGuard})
			l.add("JLS", operand.LabelRef(fmt.Sprint("yield_", len(polls))))
			l.AddLabel(ir.Label(fmt.Sprint("resume_", len(polls))))
			polls = append(polls, in)
		case in.callee != "":
			l.call(in, f.avx512)
		default:
			l.AddInstruction(in.Instruction)
		}
	}
	l.add("VZEROUPPER")
	l.add("RET")
	for i, poll := range polls {
		l.AddLabel(ir.Label(fmt.Sprint("yield_", i)))
		l.call(poll, f.avx512)
		l.add("JMP", operand.LabelRef(fmt.Sprint("resume_", i)))
	}
	return l.Function
}

func (l listing) label(in *instruction) {
	if in.comment != "" {
		l.AddComment(in.comment)
	}
	if in.innermost {
		l.add("PCALIGN", text("$32"))
	}
	l.AddLabel(ir.Label(in.label))
}

// findFrame sets BP. A stack moves by a multiple of its size, so its offset from SP stays the same.
func (l listing) findFrame() {
	l.add("LEAQ", operand.Mem{Base: reg.RSP, Disp: callBytes + saveBytes + target.CacheLine - 1}, reg.RBP)
	l.add("ANDQ", operand.I32(-target.CacheLine), reg.RBP)
}

func (l listing) findGoroutine() { l.add("MOVQ", text("(TLS)"), reg.R14) }

// call keeps the live registers in the save area. A yield is rare, and there are many, so
// those share two functions that keep all.
func (l listing) call(in *instruction, avx512 bool) {
	l.shift("SUBQ", in.moving)
	if in.callee == yield {
		l.add("CALL", text(keeper("save", avx512)+"(SB)"))
	} else {
		l.save(in.live)
		l.add("LEAQ", laneArea(), reg.RAX)
		l.add("MOVQ", reg.RAX, operand.Mem{Base: reg.RSP})
	}
	l.add("LEAQ", operand.Mem{Base: reg.RSP, Disp: l.LocalSize}, reg.RBP) // the frame pointer that Go expects
	l.add("CALL", text(in.callee+"(SB)"))
	l.findFrame()
	if in.callee == yield {
		l.add("CALL", text(keeper("restore", avx512)+"(SB)"))
	} else {
		l.restore(in.live)
	}
	l.shift("ADDQ", in.moving)
	l.findGoroutine()
}

func (l listing) save(registers []reg.Register) {
	for r, slot := range slots(registers) {
		l.add(moveOpcode(r.Kind()), r, slot)
	}
	l.add("VZEROUPPER") // or Go's SSE instructions would be slow
}

func (l listing) restore(registers []reg.Register) {
	for r, slot := range slots(registers) {
		l.add(moveOpcode(r.Kind()), slot, r)
	}
}

// slots gives each register a place in the save area, the widest first so that all are aligned.
func slots(registers []reg.Register) iter.Seq2[reg.Register, operand.Mem] {
	return func(yield func(reg.Register, operand.Mem) bool) {
		slot := operand.Mem{Base: reg.RBP, Disp: -saveBytes}
		for _, r := range slices.SortedStableFunc(slices.Values(registers), func(a, b reg.Register) int { return cmp.Compare(b.Size(), a.Size()) }) {
			if !yield(r, slot) {
				return
			}
			slot = slot.Offset(int(r.Size()))
		}
	}
}

// shift turns pointers into distances from their anchors, or back.
func (l listing) shift(opcode string, pointers []movable) {
	var anchors []operand.Op
	for _, first := range pointers {
		if slices.Contains(anchors, first.anchor) {
			continue
		}
		anchors = append(anchors, first.anchor)
		l.add("MOVQ", first.anchor, reg.R14)
		for _, p := range pointers {
			if p.anchor == first.anchor {
				l.add(opcode, reg.R14, p.place)
			}
		}
	}
}

// keeper names the function that saves or restores all registers.
func keeper(verb string, avx512 bool) string { return verb + choice(avx512, "ZMM<>", "YMM<>") }

// keepers defines those two functions.
func keepers(avx512 bool) string {
	var save, restore string
	for r, slot := range slots(slices.Concat(allocatable(reg.KindVector, avx512), allocatable(reg.KindOpmask, avx512), allocatable(reg.KindGP, avx512))) {
		save += fmt.Sprintf("\t%s %s, %s\n", moveOpcode(r.Kind()), r.Asm(), slot.Asm())
		restore += fmt.Sprintf("\t%s %s, %s\n", moveOpcode(r.Kind()), slot.Asm(), r.Asm())
	}
	const definition = "\nTEXT %s(SB), NOSPLIT|NOFRAME, $0-0\n%s\tRET\n"
	return fmt.Sprintf(definition, keeper("save", avx512), save+"\tVZEROUPPER\n") + fmt.Sprintf(definition, keeper("restore", avx512), restore)
}
