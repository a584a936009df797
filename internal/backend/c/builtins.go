package c

import (
	"fmt"
	"strings"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// This file selects the instructions that GNU C's vector extensions cannot express, or
// that gcc does not find. It uses the built-ins behind <immintrin.h> and <arm_neon.h>:
// those headers take longer to compile than a kernel and bring in hundreds of names.

const (
	xmmBytes        = 16
	currentRounding = "4" // _MM_FROUND_CUR_DIRECTION
	allLanes        = "-1"
)

func (l *library) hasAVX() bool { return l.target.ISA == target.AVX2 || l.target.ISA == target.AVX512 }

// register returns s with enough lanes to fill an x86 register.
func (s shape) register() shape { return shape{s.lane, max(s.lanes, xmmBytes/s.lane.Size())} }

func (s shape) bits() int { return 8 * s.register().bytes() }

// suffix returns the letters by which x86 names the lanes of s.
func (s shape) suffix() string {
	if s.lane.IsFloat() {
		return [...]string{4: "ps", 8: "pd"}[s.lane.Size()]
	}
	return [...]string{1: "b", 2: "w", 4: "d", 8: "q"}[s.lane.Size()]
}

// mode returns the letter by which gcc names the size of the lanes of s.
func (s shape) mode() string { return [...]string{1: "q", 2: "h", 4: "s", 8: "d"}[s.lane.Size()] }

// vex returns the name of a floating-point built-in or a masked move, which shows its width above 128 bits.
func (s shape) vex(operation string) string {
	return operation + s.suffix() + strings.TrimPrefix(fmt.Sprint(s.bits()), "128")
}

// registerType returns the type in which the built-ins take a vector of shape s.
func (l *library) registerType(s shape) string {
	switch s = s.register(); {
	case s.lane.IsFloat():
		return l.vectorType(s)
	case s.lane.Size() == 1:
		return l.defineVector(fmt.Sprintf("charx%d", s.lanes), "char", s.lanes)
	}
	return l.vectorType(s.mask())
}

// carrier returns the register of integers whose first lane holds all of a short vector.
func (s shape) carrier() shape { return shape{signedOfSize(s.bytes()), 1}.register() }

// toRegister spells the variable name, of shape s, as an operand of a built-in.
func (l *library) toRegister(s shape, name string) string {
	if s.bytes() < xmmBytes {
		name = fmt.Sprintf("(%s){(%s)%s}", l.vectorType(s.carrier()), typeName(s.carrier().lane), name)
	} else if l.registerType(s) == l.vectorType(s) {
		return name
	}
	return "(" + l.registerType(s) + ")" + name
}

func (l *library) zeroRegister(s shape) string { return "(" + l.registerType(s) + "){0}" }

// x86 returns the instruction that calls a built-in and returns the result as a vector of shape s.
func (l *library) x86(s shape, name string, args ...string) []instruction {
	builtin := "__builtin_ia32_" + name
	result := callOf(builtin, args...).text
	if s.bytes() < xmmBytes {
		result = fmt.Sprintf("((%s)%s)[0]", l.vectorType(s.carrier()), result)
	}
	return []instruction{{builtin, "return (VECTOR)" + result + ";"}}
}

// x86Unmasked is x86 for a built-in that has only a masked form at 512 bits. Then the
// last arguments, such as a rounding mode, follow the mask.
func (l *library) x86Unmasked(s shape, name string, args []string, last ...string) []instruction {
	if s.bits() == 512 {
		name, args = name+"_mask", append(append(args, l.zeroRegister(s), allLanes), last...)
	}
	return l.x86(s, name, args...)
}

func (l *library) squareRoots(s shape) []instruction {
	clang := instruction{"__builtin_elementwise_sqrt", "return __builtin_elementwise_sqrt($a);"}
	if l.target.ISA == target.NEON {
		builtin := fmt.Sprintf("__builtin_aarch64_sqrtv%d%sf", s.lanes, s.mode())
		return []instruction{clang, {builtin, "return " + builtin + "($a);"}}
	}
	return append([]instruction{clang}, l.x86Unmasked(s, s.vex("sqrt"), []string{l.toRegister(s, "$a")}, currentRounding)...)
}

// x86Extremum returns the instruction for the "min" or "max" of $a and $b.
func (l *library) x86Extremum(name string, s shape) []instruction {
	if !l.hasAVX() || s.lane.IsInteger() && s.lane.Size() == 8 && l.target.ISA != target.AVX512 {
		return nil
	}
	args := []string{l.toRegister(s, "$a"), l.toRegister(s, "$b")}
	if s.lane.IsFloat() {
		return l.x86Unmasked(s, s.vex(name), args, currentRounding)
	}
	sign := "u"
	if s.lane.IsSigned() {
		sign = "s"
	}
	name = fmt.Sprintf("p%s%s%s%d", name, sign, s.suffix(), s.bits())
	if l.target.ISA == target.AVX512 {
		return l.x86(s, name+"_mask", append(args, l.zeroRegister(s), allLanes)...)
	}
	return l.x86(s, name, args...)
}

// resizing returns the instruction that converts $a to lanes of another size.
func (l *library) resizing(from, to shape) []instruction {
	integers := from.lane.IsInteger() && to.lane.IsInteger()
	switch {
	case l.hasAVX() && from.bytes() < to.bytes():
		return l.x86Widening(from, to)
	case l.target.ISA == target.AVX512 && integers && from.bytes() > to.bytes():
		name := fmt.Sprintf("pmov%s%s%d_mask", from.suffix(), to.suffix(), from.bits())
		return l.x86(to, name, l.toRegister(from, "$a"), l.zeroRegister(to), allLanes)
	case l.target.ISA == target.NEON && integers && from.bytes() == 8 && to.bytes() == 16:
		return neonWidening(from, to)
	}
	return nil
}

func neonWidening(from, to shape) []instruction {
	mode := fmt.Sprintf("v%d%si", to.lanes, to.mode())
	builtin := "__builtin_aarch64_sxtl" + mode
	if !from.lane.IsSigned() {
		builtin = "__builtin_aarch64_uxtl" + mode + "_uu"
	}
	return []instruction{{builtin, "return (VECTOR)" + builtin + "($a);"}}
}

func (l *library) x86Widening(from, to shape) []instruction {
	operand := func() []string { return []string{l.toRegister(from, "$a")} }
	switch {
	case from.lane == loops.Float32 && to.lane == loops.Float64:
		return l.x86Unmasked(to, to.vex("cvtps2"), operand(), currentRounding)
	case from.lane == loops.Int32 && to.lane == loops.Float64:
		return l.x86Unmasked(to, to.vex("cvtdq2"), operand())
	case from.lane.IsFloat() || to.lane.IsFloat():
		return nil
	}
	extension := "zx"
	if from.lane.IsSigned() {
		extension = "sx"
	}
	return l.x86Unmasked(to, fmt.Sprintf("pmov%s%s%s%d", extension, from.suffix(), to.suffix(), to.bits()), operand())
}

// laneZero spells the address of $array[$at] in integers, as it may lie outside the array.
func laneZero(s shape) string {
	return fmt.Sprintf("(void *)((unsigned long)$array + %dUL * $at)", s.lane.Size())
}

// A laneChoice spells the lanes to touch, as AVX-512's bits and as AVX2's vector.
type laneChoice struct{ bits, vector func(shape) string }

func (l *library) lanesInRange() laneChoice { return laneChoice{l.laneBits, l.laneMask} }

// lanesInMask chooses the lanes that are set in the vector $mask.
func (l *library) lanesInMask() laneChoice {
	vector := func(s shape) string { return l.toRegister(s.mask(), "$mask") }
	return laneChoice{func(s shape) string {
		return callOf(fmt.Sprintf("__builtin_ia32_cvt%s2mask%d", s.mask().suffix(), s.bits()), vector(s)).text
	}, vector}
}

func (l *library) x86MaskedLoad(s shape, lanes laneChoice) []instruction {
	switch {
	case l.target.ISA == target.AVX512:
		return l.x86(s, s.maskedMove("load"), laneZero(s), l.zeroRegister(s), lanes.bits(s))
	case l.hasMaskedMoves(s):
		return l.x86(s, s.vex("maskload"), laneZero(s), lanes.vector(s))
	}
	return nil
}

func (l *library) x86MaskedStore(s shape, lanes laneChoice) []instruction {
	store := func(name string, args ...string) []instruction {
		builtin := "__builtin_ia32_" + name
		return []instruction{{builtin, callOf(builtin, args...).text + ";"}}
	}
	switch {
	case l.target.ISA == target.AVX512:
		return store(s.maskedMove("store"), laneZero(s), l.toRegister(s, "$v"), lanes.bits(s))
	case l.hasMaskedMoves(s):
		return store(s.vex("maskstore"), laneZero(s), lanes.vector(s), l.toRegister(s, "$v"))
	}
	return nil
}

func (l *library) hasMaskedMoves(s shape) bool { return l.hasAVX() && s.lane.Size() >= 4 }

// maskedMove returns the name of AVX-512's masked "load" or "store".
func (s shape) maskedMove(direction string) string {
	kind := "u" + s.suffix()
	if s.lane.IsInteger() {
		kind = "dqu" + s.mode() + "i"
	}
	return fmt.Sprintf("%s%s%d_mask", direction, kind, s.bits())
}

// laneBits spells AVX-512's mask of the lanes $from <= l < $to.
func (l *library) laneBits(s shape) string {
	below := "((1UL << %s) - 1)"
	if s.lanes == 64 {
		below = "(((1UL << (%[1]s & 63)) - 1) | -(%[1]s >> 6))" // a shift by 64 is undefined
	}
	return l.helper(vectorSection, "unsigned long", fmt.Sprintf("lane_bits%d", s.lanes), "long $from, long $to",
		fmt.Sprintf("const long $first = %s, $end = %s;", l.clamp(s, "$from"), l.clamp(s, "$to")),
		"unsigned long $bits = "+fmt.Sprintf(below, "$end")+" & ~"+fmt.Sprintf(below, "$first")+";",
		// Given a constant mask, gcc may load the whole vector and blend.
		"if (__builtin_constant_p($bits))",
		`  __asm__("" : "+r"($bits));`,
		"return $bits;") + "($from, $to)"
}

// laneMask spells AVX2's mask of the lanes $from <= l < $to.
func (l *library) laneMask(s shape) string {
	mask := s.register().mask()
	lanes := l.iota(mask).text
	return l.vectorHelper(mask, fmt.Sprintf("lanes%d", s.lanes), "long $from, long $to",
		fmt.Sprintf("return (VECTOR)(%s >= %s) & (VECTOR)(%[1]s < %[3]s);",
			lanes, l.splat(mask, l.clamp(s, "$from")).text, l.splat(mask, l.clamp(s, "$to")).text)) + "($from, $to)"
}
