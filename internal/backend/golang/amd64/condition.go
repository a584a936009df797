package amd64

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"

	"polyloop/internal/loops"
)

// A condition is an instruction that sets the flags, and the code under which they say yes.
type condition struct {
	test step
	code string
}

func (c condition) negated() condition {
	opposites := []string{"EQ", "NE", "LT", "GE", "GT", "LE", "CS", "CC", "HI", "LS"}
	return condition{c.test, opposites[slices.Index(opposites, c.code)^1]}
}

// conditions returns tests that all hold if a scalar does. Their operands are computed already.
func (f *function) conditions(e *loops.Expr) []condition {
	if e.Op == loops.And && !e.Args[1].MayTrap() {
		return append(f.conditions(e.Args[0]), f.conditions(e.Args[1])...)
	}
	return []condition{f.condition(e)}
}

func (f *function) condition(e *loops.Expr) condition {
	if e.Op.IsComparison() && !e.Args[0].Type.IsFloat() {
		return f.relation(e.Op, f.expr(e.Args[0]), f.expr(e.Args[1]))
	}
	v := f.expr(e)
	return condition{do("TESTQ", v, v), "NE"}
}

// relation compares two scalar integers.
func (f *function) relation(op loops.Op, a, b *value) condition {
	codes := choice(a.lane.IsSigned(), [...]string{"LT", "LE", "GT", "GE", "EQ", "NE"}, [...]string{"CS", "LS", "HI", "CC", "EQ", "NE"})
	if a.size() == 4 {
		right := choice[operand.Op](b.isConstant, operand.I32(b.constant), b.low().part(4))
		return condition{do("CMPL", a.low().part(4), right), codes[op-loops.Less]}
	}
	return condition{do("CMPQ", a, immediate(b)), codes[op-loops.Less]}
}

// pick chooses between two scalar integers.
func (f *function) pick(c condition, yes, no *value) *value {
	chosen := f.define(yes.shape, do("MOVQ", no.low(), whole), c.test, do("CMOVQ"+c.code, yes.low(), whole))
	return f.narrowed(chosen, yes.lane)
}

// conditional evaluates Select, And or Or. A scalar's jumps around an operand that may trap.
func (f *function) conditional(e *loops.Expr) *value {
	test, s := e.Args[0], shapeOf(e)
	switch lazy := e.Lanes == 0 && slices.ContainsFunc(e.Args[1:], (*loops.Expr).MayTrap); {
	case lazy && e.Op == loops.And:
		return f.conditional(loops.Apply(loops.Select, test, e.Args[1], loops.Int(loops.Bool, 0)))
	case lazy && e.Op == loops.Or:
		return f.conditional(loops.Apply(loops.Select, test, loops.Int(loops.Bool, 1), e.Args[1]))
	case lazy:
		chosen := f.newValue(s)
		f.either(test, func() { f.move(f.expr(e.Args[1]), chosen) }, func() { f.move(f.expr(e.Args[2]), chosen) }, func() {})
		return chosen
	case e.Op != loops.Select:
		return f.combine(choice(e.Op == loops.And, loops.BitAnd, loops.BitOr), f.expr(test), f.expr(e.Args[1]))
	case s.isGeneral():
		return f.pick(f.condition(test), f.expr(e.Args[1]), f.expr(e.Args[2]))
	case e.Type == loops.Bool:
		mask := f.expr(test)
		return f.combine(loops.BitOr, f.combine(loops.BitAnd, mask, f.expr(e.Args[1])), f.combine(loops.BitAnd, f.not(mask), f.expr(e.Args[2])))
	}
	if op, found := loops.ExtremumOf(e); found {
		return f.binary(op, f.expr(e.Args[1]), f.expr(e.Args[2]))
	}
	return f.choose(f.expr(test), f.expr(e.Args[1]), f.expr(e.Args[2]))
}

// choose selects by a Bool of any shape.
func (f *function) choose(test, yes, no *value) *value {
	switch lane := yes.inLanes().signed(); {
	case yes.isGeneral():
		return f.pick(condition{do("TESTQ", test, test), "NE"}, yes, no)
	case test.lanes == 0:
		test = f.compare(loops.Greater, f.splat(lane, test), f.number(lane, 0))
	}
	return f.blend(test, yes, no)
}

func (f *function) blend(mask, yes, no *value) *value {
	if f.avx512 {
		return f.op(yes.shape, "VPBLENDM"+yes.letter(), yes, no, mask)
	}
	return f.op(yes.shape, "VPBLENDVB", f.convert(mask, yes.signed().lane), yes, no)
}

// combine applies BitAnd or BitOr to two Bools of any shape.
func (f *function) combine(op loops.Op, a, b *value) *value {
	switch {
	case a.lanes == 0:
		return f.scalarBinary(op, a, b)
	case f.avx512:
		return f.op(a.shape, "K"+logicName(op)+"Q", b, a)
	}
	wider := signedOfSize(max(a.size(), b.size()))
	return f.logic(op, f.convert(a, wider), f.convert(b, wider))
}

func (f *function) not(v *value) *value {
	switch {
	case v.lanes == 0:
		return f.by(loops.BitXor, v, 1)
	case f.avx512:
		return f.op(v.shape, "KNOTQ", v)
	}
	return f.by(loops.BitXor, v, -1)
}

// compare returns a Bool with as many lanes as its operands.
func (f *function) compare(op loops.Op, a, b *value) *value {
	mask := choice(f.avx512, a.of(loops.Bool), a.signed())
	switch {
	case a.isGeneral():
		c := f.relation(op, a, b)
		return f.define(a.of(loops.Bool), c.test, do("SET"+c.code, result(1)), do("MOVBQZX", result(1), whole))
	case a.lanes == 0:
		return f.maskBits(f.compare(op, a.as(a.inLanes()), b.as(a.inLanes()))).as(a.of(loops.Bool))
	case a.lane.IsFloat():
		predicate := [...]int{0x11, 0x12, 0x1e, 0x1d, 0, 4}[op-loops.Less] // quiet; only NotEqual holds for a NaN
		return f.op(mask, "VCMP"+a.floatSuffix(), imm8(predicate), b, a)
	case f.avx512:
		predicate := [...]int{1, 2, 6, 5, 0, 4}[op-loops.Less]
		return f.op(mask, "VPCMP"+choice(a.lane.IsSigned(), "", "U")+a.letter(), imm8(predicate), b, a)
	case op == loops.Equal:
		return f.op(mask, "VPCMPEQ"+a.letter(), b, a)
	case op == loops.Less:
		return f.compare(loops.Greater, b, a)
	case op != loops.Greater:
		return f.not(f.compare(map[loops.Op]loops.Op{loops.NotEqual: loops.Equal, loops.LessEqual: loops.Greater, loops.GreaterEqual: loops.Less}[op], a, b))
	case !a.lane.IsSigned():
		a, b = f.logic(loops.BitXor, a, f.signBit(a.shape)), f.logic(loops.BitXor, b, f.signBit(a.shape))
	}
	return f.op(mask, "VPCMPGT"+a.letter(), b, a)
}

// maskBits returns a mask in a general register, one bit for each lane.
func (f *function) maskBits(mask *value) *value {
	var bits *value
	switch {
	case f.avx512:
		bits = f.op(index(), "KMOVQ", mask)
	case mask.size() >= 4:
		bits = f.define(index(), do(choice(mask.size() == 4, "VMOVMSKPS", "VMOVMSKPD"), mask, result(4)))
	default:
		bits = f.define(index(), do("VPMOVMSKB", f.convert(mask, loops.Int8), result(4)))
	}
	return f.by(loops.BitAnd, bits, 1<<mask.lanes-1)
}
