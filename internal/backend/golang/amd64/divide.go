package amd64

import (
	"math/big"
	"math/bits"

	"github.com/mmcloughlin/avo/reg"

	"polyloop/internal/loops"
)

// divide applies Div, Rem or FloorDiv to integers. A vector's divisor is a constant.
func (f *function) divide(op loops.Op, a, b *value) *value {
	switch {
	case a.lanes == 0 && a.size() < 8:
		wide := choice(a.lane.IsSigned(), loops.Int64, loops.Uint64)
		return f.convert(f.divide(op, f.convert(a, wide), f.convert(b, wide)), a.lane)
	case a.lanes == 0 && (!b.isConstant || b.constant == 0):
		widen := choice(a.lane.IsSigned(), do("CQO"), do("XORL", reg.EDX, reg.EDX))
		return f.doubleWidth(choice(a.lane.IsSigned(), "IDIVQ", "DIVQ"), a, b, choice(op == loops.Rem, reg.RDX, reg.RAX), widen)
	case !b.isConstant || b.constant == 0:
		f.fail("a vector is divided by a variable")
		return a
	case a.size() == 1:
		return f.inPairs(op, a, b)
	case op == loops.Rem:
		return f.binary(loops.Sub, a, f.binary(loops.Mul, f.divide(loops.Div, a, b), b))
	case !a.lane.IsSigned():
		return f.quotient(a, uint64(b.constant), false)
	case op == loops.FloorDiv && bits.OnesCount64(uint64(b.constant)) == 1:
		return f.by(loops.Shr, a, int64(log2(int(b.constant))))
	}
	// With s = -1 for a negative number and 0 otherwise, x^s is -x - 1 or x, and (x^s) - s is |x|.
	sign := f.by(loops.Shr, a, int64(a.bits()-1))
	flip := func(v *value) *value {
		if v = f.binary(loops.BitXor, v.as(a.shape), sign); op == loops.FloorDiv {
			return v
		}
		return f.binary(loops.Sub, v, sign)
	}
	quotient := flip(f.quotient(flip(a).as(a.unsigned()), uint64(max(b.constant, -b.constant)), true))
	if b.constant < 0 {
		return f.negate(quotient)
	}
	return quotient
}

// quotient divides unsigned lanes by multiplying them with 2^k / divisor, rounded up (Granlund and
// Montgomery, "Division by invariant integers using multiplication", 1994). That factor has a bit
// more than a lane, which an addition supplies, unless the lanes hold magnitudes of signed numbers.
func (f *function) quotient(a *value, divisor uint64, magnitudes bool) *value {
	length := int64(bits.Len64(divisor - 1))
	if bits.OnesCount64(divisor) == 1 {
		return f.by(loops.Shr, a, length)
	}
	power := new(big.Int).Lsh(big.NewInt(1), uint(a.bits())+uint(length)-choice[uint](magnitudes, 1, 0))
	factor := power.Div(power, new(big.Int).SetUint64(divisor))
	low := factor.SetBit(factor, a.bits(), 0).Uint64() + 1
	high := f.highProduct(a, f.number(a.shape, int64(low)))
	if !magnitudes {
		high = f.binary(loops.Add, high, f.by(loops.Shr, f.binary(loops.Sub, a, high), 1))
	}
	return f.by(loops.Shr, high, length-1)
}

// highProduct returns the upper half of the product of unsigned lanes and a constant.
func (f *function) highProduct(a, b *value) *value {
	switch {
	case a.lanes == 0:
		return f.doubleWidth("MULQ", a, b, reg.RDX)
	case a.size() == 2:
		return f.op(a.shape, "VPMULHUW", b, a)
	case a.size() == 4:
		pairs, factor := a.as(a.paired()), f.number(a.paired(), b.constant)
		even, odd := f.lowProduct(pairs, factor), f.lowProduct(f.highHalf(pairs), factor)
		return f.logic(loops.BitOr, f.highHalf(even), f.by(loops.BitAnd, odd, -1<<32)).as(a.shape)
	}
	add := func(x, y *value) *value { return f.binary(loops.Add, x, y) }
	middle := add(f.lowProduct(f.highHalf(a), b), f.highHalf(f.lowProduct(a, b)))
	other := add(f.lowProduct(a, f.highHalf(b)), f.by(loops.BitAnd, middle, 1<<32-1))
	return add(add(f.lowProduct(f.highHalf(a), f.highHalf(b)), f.highHalf(middle)), f.highHalf(other))
}

// doubleWidth runs an instruction on DX:AX. Those two wait in the frame meanwhile, so that the
// allocator need know nothing of them.
func (f *function) doubleWidth(opcode string, a, b *value, outcome reg.Register, widen ...step) *value {
	spare := saveArea()
	first, second, ax, dx := spare, spare.plus(8), spare.plus(16), spare.plus(24)
	steps := []step{
		do("MOVQ", a, first), do("MOVQ", b, second),
		do("MOVQ", reg.RAX, ax), do("MOVQ", reg.RDX, dx), do("MOVQ", first, reg.RAX),
	}
	return f.defineHere(a.shape, append(append(steps, widen...),
		do(opcode, second), do("MOVQ", outcome, first),
		do("MOVQ", ax, reg.RAX), do("MOVQ", dx, reg.RDX), do("MOVQ", first, whole))...)
}
