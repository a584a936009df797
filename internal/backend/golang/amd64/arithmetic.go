package amd64

import (
	"github.com/mmcloughlin/avo/operand"

	"polyloop/internal/loops"
)

// binary applies an arithmetic operation. The count of a shift is less than a lane's bits.
func (f *function) binary(op loops.Op, a, b *value) *value {
	commutes := op == loops.Add || op == loops.Mul || op == loops.BitAnd || op == loops.BitOr || op == loops.BitXor
	if commutes && (a.isConstant || a.source != nil && !b.isConstant) {
		a, b = b, a // only the second operand may be an immediate or lie in memory
	}
	switch {
	case a.lane.IsFloat():
		return f.floatBinary(op, a, b)
	case op == loops.Div || op == loops.Rem || op == loops.FloorDiv:
		return f.divide(op, a, b)
	case op == loops.Minimum:
		op = loops.Min
	case op == loops.Maximum:
		op = loops.Max
	case op == loops.Mul && b.isConstant && b.constant > 0 && b.constant&(b.constant-1) == 0:
		return f.by(loops.Shl, a, int64(log2(int(b.constant))))
	case b.isConstant && b.constant == 0 && (op == loops.Add || op == loops.Sub || op == loops.Shl || op == loops.Shr):
		return a
	}
	if a.lanes == 0 {
		return f.scalarBinary(op, a, b)
	}
	return f.vectorBinary(op, a, b)
}

// by is binary with a constant.
func (f *function) by(op loops.Op, a *value, b int64) *value {
	return f.binary(op, a, f.number(a.shape, b))
}

func (f *function) floatBinary(op loops.Op, a, b *value) *value {
	switch op {
	case loops.Minimum:
		// VMIN gives its second operand for two zeros or a NaN. Try both orders, as Go does.
		either := f.floatBinary(loops.Min, a, b)
		return f.logic(loops.BitOr, f.floatBinary(loops.Min, either, a), either)
	case loops.Maximum:
		return f.negate(f.floatBinary(loops.Minimum, f.negate(a), f.negate(b)))
	}
	opcode := map[loops.Op]string{
		loops.Add: "VADD", loops.Sub: "VSUB", loops.Mul: "VMUL", loops.Div: "VDIV", loops.Min: "VMIN", loops.Max: "VMAX",
	}[op]
	return f.op(a.shape, opcode+a.floatSuffix(), b, a)
}

// immediate returns a scalar as an operand, without a register if it can do so.
func immediate(v *value) operand.Op {
	if v.isConstant && fits32(v.constant) {
		return operand.I32(v.constant)
	}
	return v
}

func (f *function) scalarBinary(op loops.Op, a, b *value) *value {
	var full *value
	small, right := immediate(b) != operand.Op(b), choice(a.lane.IsSigned(), "SAR", "SHR")
	switch {
	case op == loops.Min || op == loops.Max:
		return f.pick(f.relation(choice(op == loops.Min, loops.Less, loops.Greater), a, b), a, b)
	case op == loops.BitAnd || op == loops.BitOr || op == loops.BitXor:
		return f.update(a, logicName(op)+"Q", immediate(b))
	case op == loops.Add && small:
		full = f.op(a.shape, "LEAQ", address{base: a.low(), disp: int(b.constant)})
	case op == loops.Add:
		full = f.op(a.shape, "LEAQ", address{base: a.low(), index: b.low(), scale: 1})
	case op == loops.Sub:
		full = f.update(a.low(), "SUBQ", immediate(b.low()))
	case op == loops.Mul && small:
		full = f.op(a.shape, "IMUL3Q", immediate(b), a.low())
	case op == loops.Mul:
		full = f.update(a.low(), "IMULQ", b.low())
	case b.isConstant:
		full = f.update(a, choice(op == loops.Shl, "SHL", right)+"Q", imm8(int(b.constant)&63))
	default:
		full = f.op(a.shape, choice(op == loops.Shl, "SHL", right)+"XQ", b, a)
	}
	return f.narrowed(full, a.lane)
}

// narrowed returns the low bits of a general register as a scalar of the given type.
func (f *function) narrowed(v *value, t loops.Type) *value {
	s := shape{lane: t}
	switch {
	case v.isConstant:
		return f.number(s, v.constant)
	case t.Size() == 8:
		return v.as(s)
	}
	if t.Size() <= v.size() {
		v = v.low()
	}
	extended := *f.define(s, extension(s, v.part(t.Size())))
	if !v.mutable {
		extended.unextended = v.as(s)
	}
	return &extended
}

// extension returns the step that fills a general register from a register or memory of the size of s.
func extension(s shape, from operand.Op) step {
	switch {
	case s.size() == 8:
		return do("MOVQ", from, whole)
	case s.lane == loops.Uint32:
		return do("MOVL", from, result(4))
	}
	return do("MOV"+s.generalLetter()+"Q"+choice(s.lane.IsSigned(), "SX", "ZX"), from, whole)
}

func logicName(op loops.Op) string {
	return map[loops.Op]string{loops.BitAnd: "AND", loops.BitOr: "OR", loops.BitXor: "XOR"}[op]
}

// logic combines the bits of two vector registers.
func (f *function) logic(op loops.Op, a, b *value) *value {
	return f.op(a.shape, "VP"+logicName(op)+choice(f.avx512, "Q", ""), b, a)
}

func (f *function) vectorBinary(op loops.Op, a, b *value) *value {
	switch op {
	case loops.Add:
		return f.op(a.shape, "VPADD"+a.letter(), b, a)
	case loops.Sub:
		return f.op(a.shape, "VPSUB"+a.letter(), b, a)
	case loops.Mul:
		return f.multiply(a, b)
	case loops.Shl, loops.Shr:
		return f.shift(op, a, f.convert(b, a.lane))
	case loops.Min, loops.Max:
		if a.size() == 8 && !f.avx512 {
			return f.blend(f.compare(choice(op == loops.Min, loops.Less, loops.Greater), a, b), a, b)
		}
		return f.op(a.shape, choice(op == loops.Min, "VPMIN", "VPMAX")+choice(a.lane.IsSigned(), "S", "U")+a.letter(), b, a)
	}
	return f.logic(op, a, b)
}

func (f *function) multiply(a, b *value) *value {
	switch {
	case a.size() == 1:
		return f.inPairs(loops.Mul, a, b)
	case a.size() == 8 && !f.avx512:
		cross := f.binary(loops.Add, f.lowProduct(f.highHalf(a), b), f.lowProduct(a, f.highHalf(b)))
		return f.binary(loops.Add, f.lowProduct(a, b), f.by(loops.Shl, cross, 32)).as(a.shape)
	}
	return f.op(a.shape, "VPMULL"+a.letter(), b, a)
}

// lowProduct multiplies the low halves of 64-bit lanes, unsigned.
func (f *function) lowProduct(a, b *value) *value { return f.op(a.unsigned(), "VPMULUDQ", b, a) }

func (f *function) highHalf(v *value) *value {
	if v = v.as(v.unsigned()); v.isConstant {
		return f.number(v.shape, int64(uint64(v.constant)>>32))
	}
	return f.by(loops.Shr, v, 32)
}

func (f *function) shift(op loops.Op, a, count *value) *value {
	arithmetic := op == loops.Shr && a.lane.IsSigned()
	switch {
	case a.size() == 1 || a.size() == 2 && !count.isConstant && !f.avx512:
		return f.inPairs(op, a, count)
	case a.size() == 8 && arithmetic && !f.avx512:
		negative := f.compare(loops.Less, a, f.number(a.shape, 0))
		shifted := f.shift(op, f.logic(loops.BitXor, a, negative).as(a.unsigned()), count)
		return f.logic(loops.BitXor, shifted, negative).as(a.shape)
	}
	opcode := choice(op == loops.Shl, "VPSLL", choice(arithmetic, "VPSRA", "VPSRL"))
	if count.isConstant {
		return f.op(a.shape, opcode+a.letter(), imm8(int(count.constant)&(a.bits()-1)), a)
	}
	return f.op(a.shape, opcode+"V"+a.letter(), count, a)
}

// paired returns the shape whose lanes each hold two of those of s.
func (s shape) paired() shape { return shape{s.lane + 1, max(s.lanes/2, 1)} }

// inPairs applies an operation that only wider lanes have: to the even lanes, and to the odd ones.
func (f *function) inPairs(op loops.Op, a, b *value) *value {
	wide, bits := a.paired(), int64(a.bits())
	extended := func(v *value, odd bool) *value {
		if v.isConstant {
			return f.number(wide, v.constant)
		}
		if v = v.as(wide); !odd {
			v = f.by(loops.Shl, v, bits)
		}
		return f.by(loops.Shr, v, bits)
	}
	even, odd := f.binary(op, extended(a, false), extended(b, false)), f.binary(op, extended(a, true), extended(b, true))
	return f.logic(loops.BitOr, f.by(loops.BitAnd, even, 1<<bits-1), f.by(loops.Shl, odd, bits)).as(a.shape)
}
