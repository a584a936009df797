package extract

import (
	"math"

	"polyloop/internal/loops"
)

// shrink returns a value that is stored in 8 or 16 bits computed wholly in 16, or else
// unchanged. C computes such values in int, which would halve the lanes of a vector.
//
// The low 16 bits of a sum or product depend only on those of the operands. A shift, a
// division or a comparison needs all of its operand, so that must be known to fit: in
// (a + 2*b + c) >> 2 on bytes, the sum lies in [0, 1020].
func shrink(value *loops.Expr) *loops.Expr {
	if !value.Type.IsInteger() || value.Type.Size() > 2 || value.Op != loops.Convert {
		return value
	}
	s := shrinker{possible: true}
	if shrunk := s.lowBits(value.Args[0]).As(value.Type); s.possible {
		return shrunk
	}
	return value
}

type shrinker struct{ possible bool }

func (s *shrinker) giveUp(e *loops.Expr) *loops.Expr {
	s.possible = false
	return e
}

// lowBits returns e modulo 2^16, as a Uint16.
func (s *shrinker) lowBits(e *loops.Expr) *loops.Expr {
	bits := s.unwrapped(e)
	if s.possible && e.Type.Size() == 1 && len(e.Args) > 0 {
		return bits.As(e.Type).As(loops.Uint16)
	}
	return bits
}

// unwrapped is lowBits, but for the wrapping of an 8-bit result.
func (s *shrinker) unwrapped(e *loops.Expr) *loops.Expr {
	if !e.Type.IsInteger() {
		return s.giveUp(e)
	}
	switch e.Op {
	case loops.Const:
		return loops.Int(loops.Uint16, e.Int&math.MaxUint16)
	case loops.Load, loops.Counter:
		return e.As(loops.Uint16)
	case loops.Operand:
		s.possible = s.possible && e.Type.Size() <= 2
		return e.As(loops.Uint16)
	case loops.Convert:
		if e.Args[0].Type == loops.Bool {
			return s.condition(e.Args[0]).As(loops.Uint16)
		}
		return s.lowBits(e.Args[0])
	case loops.Neg, loops.Complement:
		return loops.Apply(e.Op, s.lowBits(e.Args[0]))
	case loops.Add, loops.Sub, loops.Mul, loops.BitAnd, loops.BitOr, loops.BitXor:
		return loops.Apply(e.Op, s.lowBits(e.Args[0]), s.lowBits(e.Args[1]))
	case loops.Select:
		return loops.Apply(e.Op, s.condition(e.Args[0]), s.lowBits(e.Args[1]), s.lowBits(e.Args[2]))
	}
	return s.lowBitsOfWhole(e)
}

// lowBitsOfWhole is lowBits for the operations that look at more than the low bits of their operands.
func (s *shrinker) lowBitsOfWhole(e *loops.Expr) *loops.Expr {
	if e.Func == "abs" && intervalOf(e.Args[0]).within(interval{-math.MaxInt16, math.MaxInt16}) {
		magnitude := e.With(s.lowBits(e.Args[0]).As(loops.Int16))
		magnitude.Type = loops.Int16
		return magnitude.As(loops.Uint16)
	}
	by, constant := constantOperand(e)
	switch isShift := e.Op == loops.Shl || e.Op == loops.Shr; {
	case !constant || by > math.MaxInt16 || isShift && by > 15:
	case e.Op == loops.Shl:
		return loops.Apply(e.Op, s.lowBits(e.Args[0]), loops.Int(loops.Uint16, by))
	case e.Op == loops.Shr, e.Op == loops.Div, e.Op == loops.Rem:
		t := s.typeFor(intervalOf(e.Args[0]))
		return loops.Apply(e.Op, s.lowBits(e.Args[0]).As(t), loops.Int(t, by)).As(loops.Uint16)
	}
	return s.giveUp(e)
}

func (s *shrinker) condition(e *loops.Expr) *loops.Expr {
	switch {
	case e.Op == loops.Not:
		return e.With(s.condition(e.Args[0]))
	case e.Op == loops.And || e.Op == loops.Or:
		return e.With(s.condition(e.Args[0]), s.condition(e.Args[1]))
	case e.Op.IsComparison():
		t := s.typeFor(intervalOf(e.Args[0]).union(intervalOf(e.Args[1])))
		return e.With(s.lowBits(e.Args[0]).As(t), s.lowBits(e.Args[1]).As(t))
	}
	return s.giveUp(e)
}

// typeFor returns a type of 16 bits that holds the values.
func (s *shrinker) typeFor(values interval) loops.Type {
	if values.within(valuesOf(loops.Uint16)) {
		return loops.Uint16
	}
	s.possible = s.possible && values.within(valuesOf(loops.Int16))
	return loops.Int16
}

// constantOperand returns the second operand of e if that is a positive constant.
func constantOperand(e *loops.Expr) (int64, bool) {
	if len(e.Args) != 2 {
		return 0, false
	}
	values := intervalOf(e.Args[1])
	return values.low, values.low == values.high && values.low > 0
}

// An interval holds the values that an integer expression may have, both ends included.
type interval struct{ low, high int64 }

func (a interval) within(b interval) bool { return b.low <= a.low && a.high <= b.high }

func (a interval) union(b interval) interval { return interval{min(a.low, b.low), max(a.high, b.high)} }

// valuesOf returns the range of a type. Wide types all count as one range, which no 16 bits
// can hold and in which products cannot overflow; intervalOf draws nothing from it.
func valuesOf(t loops.Type) interval {
	switch {
	case t == loops.Bool:
		return interval{0, 1}
	case t.Size() > 2:
		t = loops.Int32
	}
	low, high := t.Range()
	return interval{low, high}
}

func intervalOf(e *loops.Expr) interval {
	whole := valuesOf(e.Type)
	var args []interval
	for _, arg := range e.Args {
		if args = append(args, intervalOf(arg)); args[len(args)-1] == valuesOf(loops.Int64) {
			return whole
		}
	}
	values := whole
	switch {
	case !e.Type.IsInteger():
	case e.Op == loops.Const:
		values = interval{e.Int, e.Int}
	case e.Op == loops.Convert:
		values = args[0]
	case e.Op == loops.Select:
		values = args[1].union(args[2])
	case e.Func == "abs":
		values = interval{0, max(-args[0].low, args[0].high)}
	case len(args) == 2:
		values = args[0].apply(e.Op, args[1], whole)
	}
	if !values.within(whole) || values.low < 0 && !e.Type.IsSigned() { // it wraps
		return whole
	}
	return values
}

// apply returns the values of a binary operation on unbounded integers, or unknown.
func (a interval) apply(op loops.Op, b, unknown interval) interval {
	switch {
	case op == loops.Add:
		return interval{a.low + b.low, a.high + b.high}
	case op == loops.Sub:
		return interval{a.low - b.high, a.high - b.low}
	case op == loops.Mul:
		p, q, r, s := a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high
		return interval{min(p, q, r, s), max(p, q, r, s)}
	case b.low != b.high || b.low <= 0:
	case op == loops.Div:
		return interval{a.low / b.low, a.high / b.low}
	case op == loops.Shr:
		return interval{a.low >> b.low, a.high >> b.low}
	case op == loops.BitAnd:
		return interval{0, b.low}
	}
	return unknown
}
