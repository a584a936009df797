package amd64

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An instruction is a machine instruction, a label or a call of Go code.
type instruction struct {
	*ir.Instruction // empty for a label or a call

	label     string
	comment   string
	innermost bool // the label begins an innermost loop
	onlyExit  bool // the jump ends a loop that is left nowhere else

	// callee is the function to call. If it is yield, it is called only when the runtime asks.
	callee string
	live   []reg.Register // what the call must not destroy
	moving []movable      // what to mend if the call moves the stack

	// defines is the register for whose sake alone the instruction runs, or nil.
	defines reg.Register
}

// A step is an instruction whose operands may be values, views of them, and addresses.
type step struct {
	opcode   string
	operands []operand.Op
}

func do(opcode string, operands ...operand.Op) step { return step{opcode, operands} }

// encode returns an instruction, if it has a form for the operands that the CPU knows.
// The opcode is the name of avo's method, such as VMOVDQU32_Z.
func (f *function) encode(opcode string, operands ...operand.Op) (*ir.Instruction, error) {
	context := build.NewContext()
	context.Function("f")
	method := reflect.ValueOf(context).MethodByName(opcode)
	if !method.IsValid() || !method.Type().IsVariadic() && method.Type().NumIn() != len(operands) {
		return nil, fmt.Errorf("there is no instruction %s with %d operands", opcode, len(operands))
	}
	var args []reflect.Value
	for _, op := range operands {
		args = append(args, reflect.ValueOf(op))
	}
	method.Call(args)
	file, err := context.Result()
	if err != nil {
		return nil, fmt.Errorf("%s has no form for its operands", opcode)
	}
	encoded := file.Functions()[0].Instructions()[0]
	if !f.avx512 && slices.ContainsFunc(encoded.ISA, func(isa string) bool { return strings.HasPrefix(isa, "AVX512") }) {
		return nil, fmt.Errorf("%s needs AVX-512", opcode)
	}
	return encoded, nil
}

// instruction is encode for an instruction that must exist.
func (f *function) instruction(opcode string, operands ...operand.Op) *instruction {
	encoded, err := f.encode(opcode, operands...)
	if err != nil {
		f.fail("%w", err)
		encoded = &ir.Instruction{}
	}
	return &instruction{Instruction: encoded}
}

// withOperand returns in with another operand in one place, or nil if it has no such form.
func (f *function) withOperand(in *instruction, place int, op operand.Op) *ir.Instruction {
	operands := slices.Clone(in.Operands)
	operands[place] = op
	encoded, _ := f.encode(strings.ReplaceAll(in.OpcodeWithSuffixes(), ".", "_"), operands...)
	return encoded
}

// virtuals returns the virtual registers among some operands, those in addresses too.
func virtuals(operands ...operand.Op) []reg.Register {
	found := make([]reg.Register, 0, len(operands)+1)
	for _, op := range operands {
		switch op := op.(type) {
		case reg.Register:
			found = append(found, op)
		case operand.Mem:
			found = append(found, op.Base, op.Index)
		}
	}
	return slices.DeleteFunc(found, func(r reg.Register) bool { return r == nil || r.ID().IsPhysical() })
}

func among(registers []reg.Register, r reg.Register) bool {
	return slices.ContainsFunc(registers, func(other reg.Register) bool { return other.ID() == r.ID() })
}

func (in *instruction) mentions(r reg.Register) bool { return among(virtuals(in.Operands...), r) }

func (in *instruction) writes(r reg.Register) bool {
	return slices.ContainsFunc(in.Outputs, func(op operand.Op) bool {
		written, ok := op.(reg.Register)
		return ok && written.ID() == r.ID()
	})
}

func (in *instruction) reads(r reg.Register) bool { return among(in.InputRegisters(), r) }

// endsBlock reports whether control may enter or leave at in.
func (in *instruction) endsBlock() bool { return in.label != "" || in.callee != "" || in.IsBranch }

// copied returns the registers of an instruction that copies all of one to another.
func (in *instruction) copied() (from, to reg.Register, ok bool) {
	if in.Opcode != "MOVQ" && in.Opcode != "VMOVUPS" || len(in.Operands) != 2 {
		return nil, nil, false
	}
	from, isRegister := in.Operands[0].(reg.Register)
	to, ok = in.Operands[1].(reg.Register)
	return from, to, ok && isRegister && from.Kind() == to.Kind()
}

// rename replaces each virtual register by what the function gives for it, at the same width.
func (in *instruction) rename(to func(reg.Register) reg.ID) {
	register := func(r reg.Register) reg.Register {
		if r == nil || r.ID().IsPhysical() {
			return r
		}
		return withWidth(to(r), int(r.Size()))
	}
	for _, operands := range []*[]operand.Op{&in.Operands, &in.Inputs, &in.Outputs} {
		*operands = slices.Clone(*operands)
		for i, op := range *operands {
			switch op := op.(type) {
			case reg.Register:
				(*operands)[i] = register(op)
			case operand.Mem:
				op.Base, op.Index = register(op.Base), register(op.Index)
				(*operands)[i] = op
			}
		}
	}
}

func (in *instruction) replace(old, by reg.Register) {
	in.rename(func(r reg.Register) reg.ID {
		if r.ID() == old.ID() {
			return by.ID()
		}
		return r.ID()
	})
}

// withWidth returns the first bytes of a register.
func withWidth(id reg.ID, bytes int) reg.Register {
	spec := reg.Spec(2*bytes - 1)
	if id.IsVirtual() {
		return reg.NewVirtual(id.Index(), id.Kind(), spec)
	}
	return reg.LookupID(id, spec)
}

// moveOpcode returns the instruction that moves a whole register.
func moveOpcode(kind reg.Kind) string {
	return map[reg.Kind]string{reg.KindGP: "MOVQ", reg.KindVector: "VMOVUPS", reg.KindOpmask: "KMOVQ"}[kind]
}

func imm8(value int) operand.Op { return operand.U8(value) }

func fits32(value int64) bool { return math.MinInt32 <= value && value <= math.MaxInt32 }
