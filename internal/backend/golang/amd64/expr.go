package amd64

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"

	"polyloop/internal/loops"
)

// expr evaluates a scalar or a vector.
func (f *function) expr(e *loops.Expr) *value {
	s := shapeOf(e)
	switch e.Op {
	case loops.Const:
		return f.constant(e)
	case loops.Load:
		if !f.isInMemory(e) {
			return f.variable(e.Var)
		}
		return f.loadAt(s, f.address(e))
	case loops.LoadLanes, loops.LoadWhere:
		return f.loadLanes(e)
	case loops.Iota:
		return f.iota(s)
	case loops.Select, loops.And, loops.Or:
		return f.conditional(e)
	case loops.Add, loops.Sub:
		if fused := f.fused(e); fused != nil {
			return fused
		}
	}
	var args []*value
	for _, arg := range e.Args {
		args = append(args, f.expr(arg))
	}
	switch {
	case e.Op == loops.Call:
		return f.call(e, args)
	case len(args) == 1:
		return f.unary(e, args[0])
	case e.Op.IsComparison() && e.Args[0].Type == loops.Bool && e.Lanes > 0:
		return f.compare(e.Op, f.truth(s.of(loops.Int8), args[0]), f.truth(s.of(loops.Int8), args[1]))
	case e.Op.IsComparison():
		return f.compare(e.Op, args[0], args[1])
	case e.Op == loops.Differs:
		return f.compare(loops.NotEqual, args[0].as(args[0].signed()), args[1].as(args[1].signed()))
	case e.Op == loops.Slide || e.Op == loops.EvenBlocks || e.Op == loops.OddBlocks:
		return f.rearrange(e, args[0], args[1])
	}
	return f.binary(e.Op, args[0], args[1])
}

func (f *function) unary(e *loops.Expr, a *value) *value {
	s := shapeOf(e)
	switch {
	case e.Op == loops.Splat && e.Type == loops.Bool:
		flags := s.of(loops.Int8)
		return f.compare(loops.NotEqual, f.splat(flags, a), f.number(flags, 0))
	case e.Op == loops.Splat:
		return f.splat(s, a)
	case e.Op == loops.Convert && e.Args[0].Type == loops.Bool && e.Lanes > 0:
		return f.truth(s, a)
	case e.Op == loops.Convert:
		return f.convert(a, e.Type)
	case e.Op == loops.FirstLane:
		return f.firstLane(a)
	case e.Op == loops.Not:
		return f.not(a)
	case e.Op == loops.Complement:
		return f.binary(loops.BitXor, a, f.number(s, -1))
	case e.Op == loops.Neg:
		return f.negate(a)
	}
	f.fail("%s has no form in assembly", e)
	return f.newValue(s)
}

// truth returns 1 in the lanes where a mask is set, and 0 in the others.
func (f *function) truth(s shape, mask *value) *value {
	return f.blend(mask, f.number(s, 1), f.number(s, 0))
}

// fused returns a sum or difference with a product in one instruction, or nil.
func (f *function) fused(e *loops.Expr) *value {
	addend, product := e.Args[0], e.Args[1]
	if product.Op != loops.Mul && e.Op == loops.Add {
		addend, product = product, addend
	}
	if !f.Fuse || !e.Type.IsFloat() || product.Op != loops.Mul {
		return nil
	}
	opcode := choice(e.Op == loops.Add, "VFMADD231", "VFNMADD231") + shapeOf(e).floatSuffix()
	return f.update(f.expr(addend), opcode, f.expr(product.Args[1]), f.expr(product.Args[0]))
}

func (f *function) constant(e *loops.Expr) *value {
	switch s := shapeOf(e); {
	case e.Type == loops.Bool && e.Lanes > 0:
		return f.compare(loops.NotEqual, f.number(s.of(loops.Int8), e.Int), f.number(s.of(loops.Int8), 0))
	case e.Type.IsFloat():
		return f.float(s, e.Float)
	default:
		return f.number(s, e.Int)
	}
}

// number returns an integer, as any type, in every lane.
func (f *function) number(s shape, n int64) *value {
	if s.lane.IsFloat() {
		return f.float(s, float64(n))
	}
	var v value
	if n = s.wrap(n); s.lanes > 0 {
		v = *f.pattern(s, uint64(n))
	} else {
		v = *f.op(s, "MOVQ", operand.I64(n))
	}
	v.isConstant, v.constant = true, n
	return &v
}

func (f *function) float(s shape, x float64) *value {
	if s.lane == loops.Float32 {
		return f.pattern(s, uint64(math.Float32bits(float32(x))))
	}
	return f.pattern(s, math.Float64bits(x))
}

// pattern returns a vector register with the same bits in every lane.
func (f *function) pattern(s shape, bits uint64) *value {
	if bits == 0 {
		return f.define(s, do("VXORPS", whole, whole, whole))
	}
	return f.op(s, "VPBROADCAST"+s.letter(), f.data(fmt.Sprintf("bits_%x", bits), binary.LittleEndian.AppendUint64(nil, bits)))
}

// table returns a constant vector of integers.
func (f *function) table(s shape, lane func(int) int) *value {
	var content []byte
	for l := range s.whole().lanes {
		content = append(content, binary.LittleEndian.AppendUint64(nil, uint64(lane(l)))[:s.size()]...)
	}
	hash := fnv.New64a()
	hash.Write(content)
	return f.op(s, "VMOVUPS", f.data(fmt.Sprintf("lanes_%x", hash.Sum64()), content))
}

func (f *function) iota(s shape) *value { return f.table(s, func(lane int) int { return lane }) }

// data defines read-only bytes, under a name that follows from them.
func (f *function) data(name string, content []byte) operand.Mem {
	global := ir.NewStaticGlobal(name)
	global.Attributes = attr.RODATA | attr.NOPTR
	for ; len(content) > 0; content = content[8:] {
		global.Append(operand.U64(binary.LittleEndian.Uint64(content)))
	}
	f.constants = append(f.constants, global)
	return global.Base()
}

// splat returns a scalar in every lane. A load can do that by itself.
func (f *function) splat(s shape, scalar *value) *value {
	opcode, key := "VPBROADCAST"+s.letter(), fmt.Sprint("splat", s, scalar.Asm())
	switch known := f.recall(key); {
	case known != nil:
		return known
	case scalar.isConstant:
		return f.number(s, scalar.constant)
	case scalar.source != nil && scalar.epoch == f.epoch:
		f.scope().values[key] = f.fetch(s, do(opcode, *scalar.source, whole))
		return f.scope().values[key]
	case scalar.isGeneral():
		scalar = f.op(shape{loops.Int64, 1}, "VMOVQ", scalar)
	}
	return f.op(s, opcode, scalar)
}

func (f *function) firstLane(v *value) *value {
	if v.lane.IsFloat() {
		return v.as(shape{lane: v.lane})
	}
	return f.narrowed(f.op(index(), "VMOVQ", v.part(xmmBytes)), v.lane)
}

// call evaluates a function of the math library.
func (f *function) call(e *loops.Expr, args []*value) *value {
	s, a := shapeOf(e), args[0]
	suffix, round := s.inLanes().floatSuffix(), choice(f.avx512, "VRNDSCALE", "VROUND")
	switch e.Func {
	case "sqrt":
		return f.op(s, "VSQRT"+suffix, a)
	case "fabs":
		return f.magnitude(a)
	case "abs":
		return f.binary(loops.Max, a, f.negate(a))
	case "copysign":
		return f.logic(loops.BitOr, f.magnitude(a), f.logic(loops.BitAnd, args[1], f.signBit(s)))
	case "fma":
		return f.update(args[2], "VFMADD231"+suffix, args[1], a)
	case "nearbyint":
		return f.op(s, round+suffix, imm8(0), a)
	case "floor":
		return f.op(s, round+suffix, imm8(1), a)
	case "ceil":
		return f.op(s, round+suffix, imm8(2), a)
	case "trunc":
		return f.op(s, round+suffix, imm8(3), a)
	}
	return f.callGo(f.Callee(e), s, args)
}

func (f *function) signBit(s shape) *value { return f.pattern(s, 1<<(s.bits()-1)) }

func (f *function) magnitude(v *value) *value {
	return f.logic(loops.BitAnd, v, f.pattern(v.shape, 1<<(v.bits()-1)-1))
}

func (f *function) negate(v *value) *value {
	if v.lane.IsFloat() {
		return f.logic(loops.BitXor, v, f.signBit(v.shape))
	}
	return f.binary(loops.Sub, f.number(v.shape, 0), v)
}
