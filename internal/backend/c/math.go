package c

import (
	"fmt"
	"math"
	"strings"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// vectorCall spells a Call or a FloorDiv of vectors.
func (f *function) vectorCall(e *loops.Expr) code {
	if op, isExtremum := map[string]loops.Op{"fmin": loops.Min, "fmax": loops.Max}[e.Func]; isExtremum {
		if isNumeral(e.Args[0]) { // compilers move it last, which decides between the two zeros
			e = e.With(e.Args[1], e.Args[0])
		}
		// On x86, a NaN or a tie gives the second operand either way.
		if isNumeral(e.Args[1]) && f.target.ISA != target.NEON {
			return callOf(f.vectorExtremum(op, shapeOf(e)), f.arguments(e.Args)...)
		}
		return callOf(f.extremumOfNumbers(e, op), f.arguments(e.Args)...)
	}
	return callOf(f.vectorFunction(e), f.arguments(e.Args)...)
}

// isNumeral reports whether e is a constant other than NaN.
func isNumeral(e *loops.Expr) bool {
	return e.Op == loops.Const && !math.IsNaN(e.Float) || (e.Op == loops.Splat || e.Op == loops.Convert || e.Op == loops.Neg) && isNumeral(e.Args[0])
}

func (l *library) vectorFunction(e *loops.Expr) string {
	s := shapeOf(e)
	if e.Op == loops.FloorDiv {
		return l.eachLane(e, "floor_div", l.floorDivHelper())
	}
	switch e.Func {
	case "abs":
		a := code{"$a", postfix}
		negated := l.arithmetic(loops.Sub, s, l.splat(s, "0"), a)
		return l.vectorHelper(s, "abs", "VECTOR $a", firstAvailable(l.x86Magnitude(s), "return "+callOf(l.vectorExtremum(loops.Max, s), a.text, negated.text).text+";")...)
	case "fabs":
		return l.vectorHelper(s, "fabs", "VECTOR $a", fmt.Sprintf("return (VECTOR)((MASK)$a & %s);", magnitudeBits(s)))
	case "copysign":
		return l.copySign(s)
	case "sqrt":
		return l.eachLane(e, e.Func, libraryFunction(e), l.squareRoots(s)...)
	case "floor", "ceil", "trunc", "rint", "nearbyint":
		return l.eachLane(e, e.Func, libraryFunction(e), l.x86Rounding(e.Func, s)...)
	case "round":
		return l.round(e)
	}
	return l.eachLane(e, e.Func, libraryFunction(e))
}

func magnitudeBits(s shape) string { return fmt.Sprintf("%#x", uint64(1)<<(8*s.lane.Size()-1)-1) }

func (l *library) copySign(s shape) string {
	return l.vectorHelper(s, "copysign", "VECTOR $a, VECTOR $b",
		fmt.Sprintf("return (VECTOR)(((MASK)$a & %s) | ((MASK)$b & ~%[1]s));", magnitudeBits(s)))
}

// round truncates, and steps away from zero if that drops a half or more. Each operation is
// exact, so the rounding mode does not matter.
func (l *library) round(e *loops.Expr) string {
	s, truncation := shapeOf(e), *e
	truncation.Func = "trunc"
	whole := l.vectorFunction(&truncation)
	return l.vectorHelper(s, "round", "VECTOR $a",
		fmt.Sprintf("const VECTOR $whole = %s($a), $rest = $a - $whole;", whole),
		"const MASK $away = (MASK)($rest >= 0.5f) | (MASK)($rest <= -0.5f);",
		fmt.Sprintf("return %s($whole + %[1]s((VECTOR)($away & (MASK)%s), $a), $a);", l.copySign(s), l.splat(s, "1").text))
}

// extremumOfNumbers spells fmin or fmax. A comparison gives the same result both ways round
// unless a lane has a NaN or both zeros, and only then is the library asked.
func (l *library) extremumOfNumbers(e *loops.Expr, op loops.Op) string {
	s := shapeOf(e)
	extremum, differs := l.vectorExtremum(op, s), l.anyLaneDiffers(s)
	return l.vectorHelper(s, e.Func, "VECTOR $a, VECTOR $b",
		fmt.Sprintf("const VECTOR $result = %s($a, $b);", extremum),
		fmt.Sprintf("if (__builtin_expect(%s($result, %s($b, $a)), 0))", differs, extremum),
		fmt.Sprintf("  return %s($a, $b);", l.eachLane(e, e.Func+"_by_lanes", libraryFunction(e))),
		"return $result;")
}

// anyLaneDiffers returns a helper that tells whether two vectors differ in any bit.
func (l *library) anyLaneDiffers(s shape) string {
	words := shape{loops.Int64, s.bytes() / 8}
	difference := fmt.Sprintf("const %s $bits = (%[1]s)$a ^ (%[1]s)$b;", l.vectorType(words))
	var tests []instruction
	switch test := "__builtin_ia32_ptestz" + fmt.Sprint(s.bits()); {
	case s.bits() == 512:
		test = "__builtin_ia32_cmpq512_mask"
		tests = []instruction{{test, fmt.Sprintf("return %s($bits, %s, 4, -1) != 0;", test, l.zeroRegister(words))}} // 4 is _MM_CMPINT_NE
	case l.hasAVX() && s.bytes() >= xmmBytes:
		tests = []instruction{{test, "return !" + test + "($bits, $bits);"}}
	}
	joined := strings.ReplaceAll(words.list(func(word int) string { return fmt.Sprintf("$bits[%d]", word) }), ",", " |")
	return l.shapedHelper(s, "int", "differs", "VECTOR $a, VECTOR $b", append([]string{difference}, firstAvailable(tests, "return ("+joined+") != 0;")...))
}

// x86Magnitude returns the instruction for the absolute value of the integers in $a.
func (l *library) x86Magnitude(s shape) []instruction {
	if !l.hasAVX() || s.lane.Size() == 8 && s.bits() < 512 {
		return nil
	}
	return l.x86Unmasked(s, fmt.Sprint("pabs", s.suffix(), s.bits()), []string{l.toRegister(s, "$a")})
}

// x86Rounding returns the instruction for a function that rounds $a to a whole number.
func (l *library) x86Rounding(function string, s shape) []instruction {
	mode := map[string]string{"floor": "9", "ceil": "10", "trunc": "11", "rint": "4", "nearbyint": "12"}[function] // _MM_FROUND_*
	switch operand := l.toRegister(s, "$a"); {
	case s.bits() == 512:
		return l.x86(s, "rndscale"+s.suffix()+"_mask", operand, mode, l.zeroRegister(s), allLanes, currentRounding)
	case l.hasAVX():
		return l.x86(s, s.vex("round"), operand, mode)
	}
	return nil
}

// eachLane returns a helper that applies a scalar function to the lanes of e's arguments,
// unless the compiler has one of the instructions.
func (l *library) eachLane(e *loops.Expr, name, function string, instructions ...instruction) string {
	var params, args []string
	for i, arg := range e.Args {
		param := "$" + string(rune('a'+i))
		params = append(params, l.vectorType(shapeOf(arg))+" "+param)
		args = append(args, param+"[$l]")
	}
	if from := e.Args[0].Type; from != e.Type {
		name += "_" + typeTag(from)
	}
	s := shapeOf(e)
	return l.vectorHelper(s, name, strings.Join(params, ", "), firstAvailable(instructions, laneByLane(s, callOf(function, args...).text)...)...)
}
