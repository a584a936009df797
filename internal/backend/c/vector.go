package c

import (
	"fmt"
	"strconv"

	"polyloop/internal/loops"
)

// vector spells a vector of numbers.
func (f *function) vector(e *loops.Expr) code {
	s := shapeOf(e)
	if scalar := uniform(e); scalar != nil {
		return f.splat(s, f.converted(scalar).text)
	}
	switch e.Op {
	case loops.Iota:
		return f.iota(s)
	case loops.LoadLanes:
		return f.loadLanes(e)
	case loops.LoadWhere:
		return callOf(f.loadWhere(s, isConstant(e.Args[1], 1)), f.whereArguments(e)...)
	case loops.Slide:
		return callOf(f.vectorHelper(s, fmt.Sprint("slide", e.Int), "VECTOR $a, VECTOR $b",
			"return "+f.shuffle(s, "$a", "$b", func(lane int) int { return lane + int(e.Int) })+";"), f.arguments(e.Args)...)
	case loops.EvenBlocks, loops.OddBlocks:
		return callOf(f.blocks(s, int(e.Int), e.Op == loops.OddBlocks), f.arguments(e.Args)...)
	case loops.Convert:
		if e.Args[0].Type == loops.Bool {
			return f.blend(s, f.mask(e.Args[0], s.mask()), f.splat(s, "1"), f.splat(s, "0"))
		}
		return f.convert(shapeOf(e.Args[0]), s, f.expr(e.Args[0]))
	case loops.Neg:
		if e.Type.IsSigned() {
			return f.arithmetic(loops.Sub, s, f.splat(s, "0"), f.expr(e.Args[0]))
		}
		return prefix("-", f.expr(e.Args[0]))
	case loops.Complement:
		return prefix("~", f.expr(e.Args[0]))
	case loops.Select:
		return f.selection(e)
	case loops.Min, loops.Max:
		return callOf(f.vectorExtremum(e.Op, s), f.arguments(e.Args)...)
	case loops.Call, loops.FloorDiv:
		return f.vectorCall(e)
	case loops.Shl, loops.Shr:
		return f.shift(e)
	}
	left, right := f.vectorOperands(e.Args[0], e.Args[1])
	return f.arithmetic(e.Op, s, left, right)
}

// uniform returns the scalar that e has in every lane, or nil.
func uniform(e *loops.Expr) *loops.Expr {
	switch e.Op {
	case loops.Splat:
		return e.Args[0]
	case loops.Const:
		return &loops.Expr{Op: loops.Const, Type: e.Type, Int: e.Int, Float: e.Float}
	}
	return nil
}

// vectorOperands spells two operands. GNU C spreads a floating-point scalar by itself.
func (f *function) vectorOperands(a, b *loops.Expr) (left, right code) {
	if a.Type.IsFloat() && uniform(b) != nil {
		b = uniform(b)
	} else if a.Type.IsFloat() && uniform(a) != nil {
		a = uniform(a)
	}
	return f.expr(a), f.expr(b)
}

func (l *library) splat(s shape, scalar string) code {
	return callOf(l.vectorHelper(s, "splat", typeName(s.lane)+" $x",
		"return (VECTOR){"+s.list(func(int) string { return "$x" })+"};"), scalar)
}

func (l *library) iota(s shape) code {
	return callOf(l.vectorHelper(s, "iota", "void", "return (VECTOR){"+s.list(strconv.Itoa)+"};"))
}

// blocks returns the helper for EvenBlocks or OddBlocks.
func (l *library) blocks(s shape, size int, odd bool) string {
	name, skip := "even", 0
	if odd {
		name, skip = "odd", size
	}
	return l.vectorHelper(s, fmt.Sprint(name, size), "VECTOR $a, VECTOR $b", "return "+l.shuffle(s, "$a", "$b", func(lane int) int {
		if lane&size == 0 {
			return lane + skip
		}
		return s.lanes + lane - size + skip
	})+";")
}

// arithmetic applies a binary operator. Signed lanes are computed unsigned, since a
// spare one may overflow.
func (l *library) arithmetic(op loops.Op, s shape, left, right code) code {
	name := map[loops.Op]string{loops.Add: "add", loops.Sub: "sub", loops.Mul: "mul"}[op]
	if name == "" || !s.lane.IsSigned() {
		return infix(op, left, right)
	}
	unsigned := l.vectorType(s.of(s.lane.Unsigned()))
	operator, _ := operatorOf(op)
	return callOf(l.vectorHelper(s, name, "VECTOR $a, VECTOR $b",
		fmt.Sprintf("return (VECTOR)((%s)$a %s (%[1]s)$b);", unsigned, operator)), left.text, right.text)
}

// shift reduces the count to the lane's width: a lane that is spare, or that a Select
// drops, may hold any count, and that would be undefined.
func (f *function) shift(e *loops.Expr) code {
	s, highest := shapeOf(e), int64(8*e.Type.Size()-1)
	computed := s
	if e.Op == loops.Shl {
		computed.lane = s.lane.Unsigned()
	}
	var count code
	switch scalar := uniform(e.Args[1]); {
	case scalar == nil:
		count = f.convert(shapeOf(e.Args[1]), computed, f.expr(e.Args[1]))
		count = infix(loops.BitAnd, count, signedLiteral(highest, ""))
	case scalar.Op == loops.Const:
		count = signedLiteral(scalar.Int&highest, "")
	default:
		count = f.splat(computed, infix(loops.BitAnd, f.converted(scalar), signedLiteral(highest, "")).text)
	}
	return f.convert(computed, s, infix(e.Op, f.convert(s, computed, f.expr(e.Args[0])), count))
}

// mask spells a vector of Bool as a mask of shape s.
func (f *function) mask(e *loops.Expr, s shape) code {
	if scalar := uniform(e); scalar != nil {
		return f.splat(s, prefix("-", cast("int", f.expr(scalar))).text)
	}
	switch e.Op {
	case loops.Not:
		return prefix("~", f.mask(e.Args[0], s))
	case loops.And:
		return infix(loops.BitAnd, f.mask(e.Args[0], s), f.mask(e.Args[1], s))
	case loops.Or:
		return infix(loops.BitOr, f.mask(e.Args[0], s), f.mask(e.Args[1], s))
	case loops.Select:
		return f.blend(s, f.mask(e.Args[0], s), f.mask(e.Args[1], s), f.mask(e.Args[2], s))
	case loops.Differs:
		bits := shapeOf(e.Args[0]).mask()
		a, b := cast(f.vectorType(bits), f.expr(e.Args[0])), cast(f.vectorType(bits), f.expr(e.Args[1]))
		return f.convert(bits, s, cast(f.vectorType(bits), infix(loops.NotEqual, a, b)))
	}
	a, b := e.Args[0], e.Args[1]
	if a.Type == loops.Bool {
		a, b = a.As(s.lane), b.As(s.lane)
	}
	left, right := f.vectorOperands(a, b)
	natural := shapeOf(a).mask()
	return f.convert(natural, s, cast(f.vectorType(natural), infix(e.Op, left, right)))
}

func (l *library) blend(s shape, mask, yes, no code) code {
	return callOf(l.vectorHelper(s, "select", "MASK $mask, VECTOR $yes, VECTOR $no",
		"return (VECTOR)(($mask & (MASK)$yes) | (~$mask & (MASK)$no));"), mask.text, yes.text, no.text)
}

func (f *function) selection(e *loops.Expr) code {
	s, test, yes, no := shapeOf(e), e.Args[0], e.Args[1], e.Args[2]
	if op, found := loops.ExtremumOf(e); found {
		return callOf(f.vectorExtremum(op, s), f.arguments(e.Args[1:])...)
	}
	return f.blend(s, f.mask(test, s.mask()), f.expr(yes), f.expr(no))
}

func (l *library) vectorExtremum(op loops.Op, s shape) string {
	name, order := "min", " < "
	if op == loops.Max {
		name, order = "max", " > "
	}
	portable := l.blend(s, code{text: "(" + l.vectorType(s.mask()) + ")($a" + order + "$b)"}, code{text: "$a"}, code{text: "$b"})
	return l.vectorHelper(s, name, "VECTOR $a, VECTOR $b",
		firstAvailable(l.x86Extremum(name, s), "return "+portable.text+";")...)
}

// convert spells value, a vector of shape from, converted lane by lane to shape to.
// gcc goes through scalars unless each step has an instruction.
func (l *library) convert(from, to shape, value code) code {
	if from == to {
		return value
	}
	if from.lane.Unsigned() == to.lane.Unsigned() {
		return cast(l.vectorType(to), value)
	}
	direct := l.resizing(from, to)
	if step, needed := intermediate(from.lane, to.lane); needed && len(direct) == 0 {
		return l.convert(from.of(step), to, l.convert(from, from.of(step), value))
	}
	return callOf(l.vectorHelper(to, typeTag(from.lane)+"_to", l.vectorType(from)+" $a",
		firstAvailable(direct, "return __builtin_convertvector($a, VECTOR);")...), value.text)
}

// intermediate returns the type through which a conversion takes two steps, with the same result.
func intermediate(from, to loops.Type) (step loops.Type, needed bool) {
	switch {
	case from.IsFloat() || to.IsFloat():
		return loops.Int32, isNarrow(from) || isNarrow(to)
	case to.Size() > 2*from.Size():
		return signedOfSize(2 * from.Size()), true
	case from.Size() > 2*to.Size():
		return signedOfSize(from.Size() / 2), true
	}
	return 0, false
}
