package amd64

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"polyloop/internal/loops"
)

// A value is the content of a register.
//
// The scopes around the present statement are numbered from the outside, and each collects its
// code apart until it closes. A value's level is the outermost scope in which it is known. An
// instruction goes to the end of the scope of its deepest operand, which puts it before all the
// loops in which it is invariant, unless an open scope has computed the same already.
type value struct {
	shape
	register reg.Register
	serial   int // a variable gets a new one whenever it may have changed
	level    int
	mutable  bool // the register is a variable's

	isConstant bool
	constant   int64 // of an integer, in every lane

	unextended *value // a narrow integer before its upper bits were set right

	source *address // from which it was loaded, in the epoch
	epoch  int
}

// Asm makes a value an operand, and identifies it.
func (v *value) Asm() string { return fmt.Sprintf("v%d:%d", v.serial, v.register.Size()) }

// as returns the same bits in another shape.
func (v *value) as(s shape) *value {
	other := *v
	other.shape, other.source, other.unextended = s, nil, nil
	other.isConstant = v.isConstant && s.size() == v.size() && s.lane.IsInteger() && s.lanes <= v.lanes
	other.constant = s.wrap(v.constant)
	if v.register.Kind() == reg.KindVector {
		return other.part(s.width())
	}
	return &other
}

// low returns a value with the same bits as far as v's type reaches, which may be ready sooner.
func (v *value) low() *value { return cmp.Or(v.unextended, v) }

// part returns the first bytes of v's register.
func (v *value) part(bytes int) *value {
	other := *v
	other.register = withWidth(v.register.ID(), bytes)
	return &other
}

// result stands, in the steps that define a value, for that many bytes of its register, or all.
type result int

func (r result) Asm() string { return fmt.Sprint("result", int(r)) }

const whole result = 0

// An address is a memory operand made of values.
type address struct {
	base, index *value
	scale, disp int
}

func (a address) Asm() string {
	if a.index == nil {
		return fmt.Sprintf("%d(%s)", a.disp, a.base.Asm())
	}
	return fmt.Sprintf("%d(%s)(%s*%d)", a.disp, a.base.Asm(), a.index.Asm(), a.scale)
}

func (a address) plus(bytes int) address {
	a.disp += bytes
	return a
}

// A scope is a block of code that is entered only at its top.
type scope struct {
	code      []*instruction
	values    map[string]*value // by how they are computed
	variables map[*loops.Var]*value
	starts    map[*loops.Var]*loops.Expr // what variables were declared as

	floor int // no instruction moves out of the scope with this level
	sure  int // the outermost scope which is entered only if this one is
	loop  int // the body of the innermost loop
}

func newScope() *scope {
	return &scope{values: map[string]*value{}, variables: map[*loops.Var]*value{}, starts: map[*loops.Var]*loops.Expr{}}
}

func (f *function) level() int { return len(f.scopes) - 1 }

func (f *function) scope() *scope { return f.scopes[f.level()] }

func (f *function) open() *scope {
	inner := newScope()
	inner.floor, inner.loop, inner.sure = f.scope().floor, f.scope().loop, len(f.scopes)
	f.scopes = append(f.scopes, inner)
	f.epoch++
	return inner
}

func (f *function) close() {
	inner := f.scope()
	f.scopes = f.scopes[:f.level()]
	f.scope().code = append(f.scope().code, inner.code...)
	f.epoch++
}

// A virtual is what is known of a virtual register.
type virtual struct {
	// anchor holds the start of the array that the register points into, if that may be on the stack.
	anchor operand.Op
	nested bool // it holds a spilled value during one loop
	brief  bool // it only takes a spilled value to or from one instruction
}

func (f *function) newRegister(kind reg.Kind, bytes int) reg.Register {
	if len(f.registers) > math.MaxUint16 {
		f.fail("the loops are too large")
	}
	f.registers = append(f.registers, virtual{})
	return reg.NewVirtual(reg.Index(len(f.registers)-1), kind, reg.Spec(2*bytes-1))
}

// newValue returns an undefined value in a register of its own.
func (f *function) newValue(s shape) *value {
	kind, bytes := reg.KindVector, s.width()
	switch {
	case s.isGeneral():
		kind, bytes = reg.KindGP, 8
	case s.lane == loops.Bool:
		kind, bytes = reg.KindOpmask, 8
	case bytes > choice(f.avx512, 64, 32):
		f.fail("%d lanes of %s do not fit a register", s.lanes, s.lane)
		bytes = xmmBytes
	}
	f.serial++
	return &value{shape: s, register: f.newRegister(kind, bytes), serial: f.serial, level: f.level()}
}

// op returns the result of an instruction that depends on its operands alone.
func (f *function) op(s shape, opcode string, operands ...operand.Op) *value {
	return f.define(s, do(opcode, append(operands, whole)...))
}

// update is op for an instruction that overwrites an operand.
func (f *function) update(v *value, opcode string, operands ...operand.Op) *value {
	return f.define(v.shape, do(moveOpcode(v.register.Kind()), v, whole), do(opcode, append(operands, whole)...))
}

// define is op for several instructions, which stay together.
func (f *function) define(s shape, steps ...step) *value {
	return f.defineFrom(f.scope().floor, s, steps...)
}

// defineHere is define for steps that may trap, so that they must not run unless the present scope does.
func (f *function) defineHere(s shape, steps ...step) *value {
	return f.defineFrom(max(f.scope().floor, f.scope().sure), s, steps...)
}

func (f *function) defineFrom(level int, s shape, steps ...step) *value {
	var key strings.Builder
	fmt.Fprint(&key, s)
	for _, step := range steps {
		key.WriteString(";" + step.opcode)
		for _, op := range step.operands {
			key.WriteString(" " + op.Asm())
			level = max(level, levelOf(op))
		}
	}
	if known := f.recall(key.String()); known != nil {
		return known
	}
	v := f.compute(level, s, steps...)
	f.scopes[level].values[key.String()] = v
	return v
}

func (f *function) recall(key string) *value {
	for _, s := range slices.Backward(f.scopes) {
		if known := s.values[key]; known != nil {
			return known
		}
	}
	return nil
}

func levelOf(op operand.Op) int {
	switch op := op.(type) {
	case *value:
		return op.level
	case address:
		if op.index != nil {
			return max(op.base.level, op.index.level)
		}
		return op.base.level
	}
	return 0
}

// fetch returns the result of steps that read memory which may change.
func (f *function) fetch(s shape, steps ...step) *value { return f.compute(f.level(), s, steps...) }

func (f *function) compute(level int, s shape, steps ...step) *value {
	v := f.newValue(s)
	v.level = level
	for _, step := range steps {
		in := f.resolve(step, v)
		in.defines = v.register
		f.scopes[level].code = append(f.scopes[level].code, in)
	}
	return v
}

// emit adds an instruction with an effect to the present scope.
func (f *function) emit(opcode string, operands ...operand.Op) {
	f.append(f.resolve(do(opcode, operands...), nil))
}

func (f *function) append(in *instruction) {
	if in.Instruction == nil {
		in.Instruction = &ir.Instruction{}
	}
	f.scope().code = append(f.scope().code, in)
}

// resolve puts registers for the values in a step.
func (f *function) resolve(s step, defined *value) *instruction {
	operands := slices.Clone(s.operands)
	for i, op := range operands {
		switch op := op.(type) {
		case *value:
			operands[i] = op.register
		case result:
			if operands[i] = defined.register; op != whole {
				operands[i] = defined.part(int(op)).register
			}
		case address:
			memory := operand.Mem{Base: op.base.register, Disp: op.disp}
			if op.index != nil {
				memory = memory.Idx(op.index.register, uint8(op.scale))
			}
			operands[i] = memory
		}
	}
	return f.instruction(s.opcode, operands...)
}
