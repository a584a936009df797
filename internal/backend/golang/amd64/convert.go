package amd64

import "polyloop/internal/loops"

// convert converts each lane as Go does on amd64, floats that are out of range included.
func (f *function) convert(v *value, to loops.Type) *value {
	s := v.of(to)
	switch from := v.lane; {
	case from == to:
		return v
	case v.isConstant && to.IsInteger():
		return f.number(s, v.constant)
	case from == loops.Float32 && to == loops.Float64:
		return f.op(s, "VCVTPS2PD", v)
	case from == loops.Float64 && to == loops.Float32:
		return f.op(s, "VCVTPD2PS"+sourceWidth(v), v)
	case v.lanes == 0 && from.IsFloat():
		return f.scalarToInteger(v, to)
	case v.lanes == 0 && to.IsFloat():
		return f.scalarToFloat(v, to)
	case v.lanes == 0:
		return f.narrowed(v, to)
	case from.IsFloat():
		return f.toInteger(v, to)
	case to.IsFloat():
		return f.toFloat(v, to)
	case s.size() == v.size():
		return v.as(s)
	case s.size() > v.size():
		return f.op(s, "VPMOV"+choice(from.IsSigned(), "SX", "ZX")+v.letter()+s.letter(), v)
	case f.avx512:
		return f.op(s, "VPMOV"+v.letter()+s.letter(), v)
	}
	ratio := v.size() / s.size()
	return f.permute(s, v, v, func(lane int) int { return lane * ratio })
}

// sourceWidth returns the suffix of a narrowing conversion, whose result does not show its width.
func sourceWidth(v *value) string { return map[int]string{16: "X", 32: "Y"}[v.width()] }

func (f *function) toFloat(v *value, to loops.Type) *value {
	s := v.of(to)
	switch {
	case v.size() < 4:
		return f.convert(f.convert(v, loops.Int32), to)
	case v.lane != loops.Int32 && !f.avx512:
		return f.convertEach(v, to)
	}
	opcode := "VCVT" + choice(v.lane.IsSigned(), "", "U") + v.letter() + "Q2" + s.floatSuffix()
	return f.op(s, opcode+choice(s.size() < v.size(), sourceWidth(v), ""), v)
}

// truncatesAs returns the signed type through which Go converts a float to an integer.
func truncatesAs(to loops.Type) loops.Type {
	return choice(to.Size() < 4 || to == loops.Int32, loops.Int32, loops.Int64)
}

func (f *function) toInteger(v *value, to loops.Type) *value {
	through := v.of(truncatesAs(to))
	if to == loops.Uint64 || through.size() == 8 && (!f.avx512 || through.bytes() > 64) {
		return f.convertEach(v, to)
	}
	opcode := "VCVTT" + v.floatSuffix() + "2" + through.letter() + "Q"
	return f.convert(f.op(through, opcode+choice(through.size() < v.size(), sourceWidth(v), ""), v), to)
}

// convertEach converts lane by lane, in the frame.
func (f *function) convertEach(v *value, to loops.Type) *value {
	from, into := saveArea().plus(64), saveArea().plus(128)
	f.store(v, from)
	for lane := range v.lanes {
		f.store(f.convert(f.load(shape{lane: v.lane}, from.plus(lane*v.size())), to), into.plus(lane*to.Size()))
	}
	return f.load(v.of(to), into)
}

func (f *function) scalarToFloat(v *value, to loops.Type) *value {
	s := shape{lane: to}
	signed := func(v *value) *value { return f.op(s, "VCVTSI2"+s.floatSuffix()+"Q", v, f.number(s, 0)) }
	if v.lane != loops.Uint64 {
		return signed(v)
	}
	// Halve a large number, and keep its last bit for the rounding.
	half := signed(f.binary(loops.BitOr, f.by(loops.Shr, v, 1), f.by(loops.BitAnd, v, 1)))
	return f.choose(f.by(loops.Shr, v, 63), f.binary(loops.Add, half, half), signed(v))
}

func (f *function) scalarToInteger(v *value, to loops.Type) *value {
	opcode := "VCVTT" + v.floatSuffix() + "2SI"
	switch {
	case truncatesAs(to) == loops.Int32:
		return f.narrowed(f.define(index(), do(opcode, v, result(4))), to)
	case to != loops.Uint64:
		return f.narrowed(f.op(index(), opcode+"Q", v), to)
	}
	limit := f.float(v.shape, 1<<63)
	large := f.by(loops.BitOr, f.convert(f.binary(loops.Sub, v, limit), loops.Int64), -1<<63)
	return f.choose(f.compare(loops.Less, v, limit), f.convert(v, loops.Int64), large).as(shape{lane: to})
}
