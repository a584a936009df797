package amd64

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// The frame of a routine, upwards from SP:
//
//	arguments and results of calls
//	save area: all registers during a call, and otherwise room for one operation's lanes
//	small arrays and spilled registers, from BP on, which begins a cache line
//
// The runtime cannot interrupt assembly, so a long loop asks, as the prologue of a Go function
// does, whether its goroutine's stack guard has been raised, and if so calls a function with such
// a prologue. During any call the stack may move, along with arrays that lie on it. The runtime
// mends the arguments; pointers that are derived from those wait as distances.
const (
	callBytes  = 256
	saveBytes  = 35 * 64
	stackGuard = 16 // the offset of stackguard0 in the runtime's g
	yield      = "yield<>"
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

// callGo calls a Go function, whose arguments and result are arrays with an element for each lane.
func (f *function) callGo(name string, s shape, args []*value) *value {
	offset := 0
	for _, arg := range args {
		offset = (offset + arg.size() - 1) &^ (arg.size() - 1)
		f.store(arg, operand.Mem{Base: reg.RSP, Disp: offset})
		offset += arg.bytes()
	}
	if offset = (offset + 7) &^ 7; offset+s.bytes() > callBytes || s.lane == loops.Bool {
		f.fail("%s cannot be called from assembly", name)
	}
	f.append(&instruction{callee: "·" + name})
	return f.load(s, operand.Mem{Base: reg.RSP, Disp: offset})
}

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

func (l listing) call(in *instruction, avx512 bool) {
	l.shift("SUBQ", in.moving)
	l.add("CALL", text(keeper("save", avx512)+"(SB)"))
	l.add("LEAQ", operand.Mem{Base: reg.RSP, Disp: l.LocalSize}, reg.RBP) // the frame pointer that Go expects
	l.add("CALL", text(in.callee+"(SB)"))
	l.findFrame()
	l.add("CALL", text(keeper("restore", avx512)+"(SB)"))
	l.shift("ADDQ", in.moving)
	l.findGoroutine()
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
	slot := operand.Mem{Base: reg.RBP, Disp: -saveBytes}
	for _, kind := range []reg.Kind{reg.KindVector, reg.KindOpmask, reg.KindGP} {
		for _, r := range allocatable(kind, avx512) {
			save += fmt.Sprintf("\t%s %s, %s\n", moveOpcode(kind), r.Asm(), slot.Asm())
			restore += fmt.Sprintf("\t%s %s, %s\n", moveOpcode(kind), slot.Asm(), r.Asm())
			slot = slot.Offset(int(r.Size()))
		}
	}
	const definition = "\nTEXT %s(SB), NOSPLIT|NOFRAME, $0-0\n%s\tRET\n"
	return fmt.Sprintf(definition, keeper("save", avx512), save+"\tVZEROUPPER\n") + fmt.Sprintf(definition, keeper("restore", avx512), restore)
}
