package extract

import (
	"cmp"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// Limits on a polynomial.
const (
	maxDegree    = 10
	maxMonomials = 128
)

// A piece is the value of an integer expression on part of a scope's domain.
//
// Sums, products and narrowing conversions are right modulo the size of their type even
// when they wrap. So a value has to be in range only where it is compared, divided or
// widened: i + (size_t)-1 is i - 1, and a size_t that counts down may pass through -1.
type piece struct {
	where presburger.Set
	value polynomial
	wraps bool // the source's value is only congruent to this one
}

// mayWrap reports whether arithmetic in t has a defined result when it overflows.
// An Int64 does not count, since the ranges of the parameters keep it from overflowing.
func (x *extractor) mayWrap(t loops.Type) bool {
	return t != loops.Int64 && (t != loops.Int32 || x.region.Source.Wraps)
}

// integer returns the value of e as a piecewise polynomial in counters and parameters.
func (x *extractor) integer(e *loops.Expr, sc scope) ([]piece, error) {
	if e.Type.IsFloat() {
		return nil, x.refuse(e, "a bound or subscript depends on floating-point arithmetic").WithHint("compute it before the region, as an integer")
	}
	if e.Type == loops.Bool {
		return x.choose(e, loops.Int(loops.Int32, 1), loops.Int(loops.Int32, 0), sc)
	}
	switch e.Op {
	case loops.Const:
		return x.literal(e, sc)
	case loops.Load:
		return x.load(e, sc)
	case loops.Convert:
		return x.convert(e, sc)
	case loops.Select:
		return x.choose(e.Args[0], e.Args[1], e.Args[2], sc)
	case loops.Neg:
		return x.integer(rewritten(e, loops.Sub, loops.Int(e.Type, 0), e.Args[0]), sc)
	case loops.Complement:
		return x.integer(rewritten(e, loops.Sub, loops.Int(e.Type, -1), e.Args[0]), sc)
	case loops.Add, loops.Sub, loops.Mul:
		return x.arithmetic(e, sc)
	case loops.Shl:
		if one := loops.Int(e.Type, 1); !e.Args[0].Same(one) {
			return x.integer(rewritten(e, loops.Mul, e.Args[0], e.With(one, e.Args[1])), sc)
		}
		return x.nonlinear(e, sc)
	case loops.Div, loops.Rem, loops.Shr, loops.BitAnd, loops.BitOr, loops.BitXor:
		return x.nonlinear(e, sc)
	case loops.Call:
		if e.Func == "abs" {
			negative := loops.Apply(loops.Less, e.Args[0], loops.Int(e.Type, 0))
			return x.choose(negative, loops.Apply(loops.Neg, e.Args[0]), e.Args[0], sc)
		}
	}
	return nil, x.notAffine(e)
}

// rewritten returns another way to compute e.
func rewritten(e *loops.Expr, op loops.Op, args ...*loops.Expr) *loops.Expr {
	return &loops.Expr{Op: op, Type: e.Type, Args: args, Pos: e.Pos}
}

func (x *extractor) notAffine(e *loops.Expr) error {
	return x.refuse(e, "a bound or subscript is not affine in the loop counters").
		WithHint("add counters, and multiply or divide them by constants only")
}

// literal reads a large unsigned constant as the small negative one that it is congruent to.
func (x *extractor) literal(e *loops.Expr, sc scope) ([]piece, error) {
	value := e.Int
	if e.Type == loops.Uint32 {
		value = int64(int32(value))
	}
	if value < -maxMagnitude || value > maxMagnitude {
		return nil, tooLarge(x.position(e))
	}
	return []piece{{sc.domain, constant(value), value < 0 && !e.Type.IsSigned()}}, nil
}

func (x *extractor) load(e *loops.Expr, sc scope) ([]piece, error) {
	v := e.Var
	if depth := sc.depthOf(v); depth >= 0 {
		if position := sc.nest[depth].position; position != nil {
			return []piece{{where: sc.domain, value: position}}, nil
		}
		return []piece{{sc.domain, linear(presburger.Var(sc.nest[depth].Counter)), x.mayWrap(v.Type)}}, nil
	}
	if known, ok := sc.known[v]; ok {
		var pieces []piece
		for _, p := range known {
			if where := sc.domain.Intersect(p.where); !where.IsEmpty() {
				pieces = append(pieces, piece{where, linear(p.value), x.mayWrap(v.Type)})
			}
		}
		return pieces, nil
	}
	switch {
	case v.Rank > 0:
		return nil, x.refuse(e, "a bound or subscript depends on the contents of the array %s", v.Name).
			WithHint("only counters and integers that the region does not change may decide what a loop touches")
	case x.usage.counters[v]:
		return nil, x.refuse(e, "the counter %s is read outside its loop, where its value is not known", v.Name).
			WithHint("give it a value just before, in the same block")
	case x.usage.written[v]:
		return nil, x.varies(e, sc)
	}
	return []piece{{where: sc.domain, value: linear(x.read(v))}}, nil
}

// varies says why a scalar that the region assigns is no index. If it is defined just once, the
// reason lies in that definition.
func (x *extractor) varies(e *loops.Expr, sc scope) error {
	if value := x.usage.definitions[e.Var]; value != nil {
		x.usage.definitions[e.Var] = nil // it may mention itself
		_, err := x.integer(value, sc)
		if x.usage.definitions[e.Var] = value; err != nil {
			return err
		}
	}
	return x.refuse(e, "a bound or subscript depends on %s, which the region changes", cmp.Or(e.Var.Phrase, e.Var.Name)).
		WithHint("compute it from the loop counters, or step it by the same amount in each iteration")
}

func (x *extractor) convert(e *loops.Expr, sc scope) ([]piece, error) {
	from := e.Args[0].Type
	widens := from == loops.Bool || from.Size() < e.Type.Size()
	pieces, err := x.operand(e.Args[0], widens, sc)
	for i := range pieces {
		pieces[i].wraps = !widens || from.IsSigned() && !e.Type.IsSigned()
	}
	return pieces, err
}

// operand returns the value of e, which is taken to be in range if it has to be exact.
func (x *extractor) operand(e *loops.Expr, exact bool, sc scope) ([]piece, error) {
	pieces, err := x.integer(e, sc)
	if err != nil || !exact || e.Type.Size() == 8 {
		return pieces, err // nothing is wider than 64 bits, so congruence will do
	}
	for i := range pieces {
		pieces[i].value, pieces[i].wraps = x.inRange(pieces[i], e, sc), false
	}
	return pieces, nil
}

// inRange returns the value that p has in the type of e, on the assumption that it does not wrap.
func (x *extractor) inRange(p piece, e *loops.Expr, sc scope) polynomial {
	if !p.wraps || e.Type == loops.Int64 {
		return p.value
	}
	sc = sc.within(p.where)
	low, high := e.Type.Range()
	switch value, affine := p.value.affine(); {
	case !affine:
		x.narrow = append(x.narrow, narrowIndex{flatIndex{p.value, e, sc, x.position(e)}, e.Type})
	case e.Type == loops.Uint64:
		x.forbid(presburger.Where(presburger.LT(value, presburger.Const(0))), sc, x.wrapsAround(e))
	case value.IsConstant():
		return linear(value.Plus(-low).Mod(high - low + 1).Plus(low))
	default:
		x.forbid(outside(value, presburger.Const(low), presburger.Const(high)), sc, x.wrapsAround(e))
	}
	return p.value
}

func (x *extractor) wrapsAround(e *loops.Expr) *diag.Diagnostic {
	return x.refuse(e, "this %v index wraps around", e.Type).WithHint("compute it in a signed type that is wide enough")
}

// affine returns the value of e as a piecewise affine function, exact or only congruent.
func (x *extractor) affine(e *loops.Expr, exact bool, sc scope) ([]affinePiece, error) {
	pieces, err := x.integer(e, sc)
	if err != nil {
		return nil, err
	}
	values := make([]affinePiece, len(pieces))
	for i, p := range pieces {
		value, ok := x.withProducts(p.value)
		if !ok {
			return nil, x.notAffine(e)
		}
		if exact {
			value, _ = x.inRange(piece{p.where, linear(value), p.wraps}, e, sc).affine()
		}
		if err := x.admit(value, sc, x.position(e)); err != nil {
			return nil, err
		}
		values[i] = affinePiece{p.where, value}
	}
	return values, nil
}

// forOperands calls visit with each pair of affine values that the operands of e have together.
func (x *extractor) forOperands(e *loops.Expr, exact bool, sc scope, visit func(a, b presburger.Expr, sc scope) error) error {
	lefts, err := x.affine(e.Args[0], exact, sc)
	if err != nil {
		return err
	}
	for _, left := range lefts {
		rights, err := x.affine(e.Args[1], exact, sc.within(left.where))
		if err != nil {
			return err
		}
		for _, right := range rights {
			if err := visit(left.value, right.value, sc.within(right.where)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *extractor) choose(cond, then, otherwise *loops.Expr, sc scope) ([]piece, error) {
	o := x.condition(cond, sc)
	if o.inexact != nil {
		return nil, o.inexact
	}
	var pieces []piece
	for i, where := range []presburger.Set{o.holds, o.fails} {
		if where.IsEmpty() {
			continue
		}
		side, err := x.integer([]*loops.Expr{then, otherwise}[i], sc.within(where))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, side...)
	}
	return pieces, x.checkPieces(len(pieces), cond)
}

func (x *extractor) checkPieces(count int, e *loops.Expr) error {
	if count > MaxPieces {
		return x.refuse(e, "the index arithmetic has more than %d cases", MaxPieces).WithHint("use fewer conditions in bounds and subscripts")
	}
	return nil
}

func (x *extractor) arithmetic(e *loops.Expr, sc scope) ([]piece, error) {
	wraps := x.mayWrap(e.Type)
	lefts, err := x.operand(e.Args[0], !wraps, sc)
	if err != nil {
		return nil, err
	}
	var pieces []piece
	for _, left := range lefts {
		rights, err := x.operand(e.Args[1], !wraps, sc.within(left.where))
		if err != nil {
			return nil, err
		}
		for _, right := range rights {
			value := x.combine(e.Op, left.value, right.value)
			if len(value) > maxMonomials || value.degree() > maxDegree {
				return nil, x.notAffine(e)
			}
			pieces = append(pieces, piece{right.where, value, wraps})
		}
		if err := x.checkPieces(len(pieces), e); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

func (x *extractor) combine(op loops.Op, a, b polynomial) polynomial {
	switch op {
	case loops.Add:
		return a.add(b)
	case loops.Sub:
		return a.sub(b)
	}
	for _, p := range []polynomial{a, b} {
		if e, ok := p.affine(); ok && !e.IsConstant() && x.isInvariant(e) && !slices.ContainsFunc(x.factors, e.Equal) {
			x.factors = append(x.factors, e)
		}
	}
	return a.mul(b)
}
