package extract

import (
	"math/bits"
	"slices"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// maxShift keeps 1 << count within the range of a parameter.
const maxShift = 40

// maxTurns is how often a periodic index may pass its size: twice in (i + d + n) % n.
const maxTurns = 2

const periodicHint = "write the wrap-around as a condition, such as i + 1 < n ? i + 1 : 0"

// nonlinear evaluates a division, a shift to the right, 1 << count or a bitwise operation.
// Those by a constant are floor divisions. Others need invariant operands.
func (x *extractor) nonlinear(e *loops.Expr, sc scope) ([]piece, error) {
	var pieces []piece
	bitwise := e.Op == loops.BitAnd || e.Op == loops.BitOr || e.Op == loops.BitXor
	err := x.forOperands(e, !bitwise, sc, func(a, b presburger.Expr, sc scope) error {
		if bitwise && a.IsConstant() {
			a, b = b, a
		}
		values := x.byConstant(e, a, b, sc)
		if values == nil && e.Op == loops.Rem {
			values = x.periodic(e, a, b, sc)
		}
		if values == nil {
			if !x.isInvariant(a) || !x.isInvariant(b) {
				return x.notByConstant(e)
			}
			values = []affinePiece{{sc.domain, x.invariantOperation(e, a, b, sc)}}
		}
		for _, p := range values {
			pieces = append(pieces, piece{p.where, linear(p.value), bitwise || e.Op == loops.Shl})
		}
		return x.checkPieces(len(pieces), e)
	})
	return pieces, err
}

func (x *extractor) notByConstant(e *loops.Expr) error {
	switch e.Op {
	case loops.Div:
		return x.refuse(e, "a bound or subscript divides by a value that is not a constant").WithHint("use a loop for the quotient and one for the remainder")
	case loops.Rem:
		return x.refuse(e, "a bound or subscript is taken modulo a value that is not a constant").WithHint(periodicHint)
	}
	return x.notAffine(e)
}

// byConstant returns the operation of e on a and b, or nil unless b is a constant that
// makes it quasi-affine.
func (x *extractor) byConstant(e *loops.Expr, a, b presburger.Expr, sc scope) []affinePiece {
	whole := func(value presburger.Expr) []affinePiece { return []affinePiece{{sc.domain, value}} }
	switch c := b.Constant(); {
	case !b.IsConstant():
	case (e.Op == loops.Div || e.Op == loops.Rem) && c != 0:
		pieces := x.quotient(e, a, max(c, -c), sc)
		for i, p := range pieces {
			if e.Op == loops.Rem {
				pieces[i].value = a.Sub(p.value.Scale(max(c, -c)))
			} else if c < 0 {
				pieces[i].value = p.value.Neg()
			}
		}
		return pieces
	case e.Op == loops.Shl && 0 <= c && c <= maxShift:
		return whole(a.Scale(1 << c))
	case e.Op == loops.Shr && 0 <= c && c <= maxShift:
		return whole(a.FloorDiv(1 << c))
	case e.Op == loops.BitAnd && isPowerOfTwo(c+1):
		return whole(a.Mod(c + 1))
	case e.Op == loops.BitAnd && isPowerOfTwo(-c):
		return whole(a.Sub(a.Mod(-c)))
	}
	return nil
}

// periodic returns a % size for an index that only steps over the ends of a range, as (i + n - 1) % n does
// for 0 <= i < n. That is a, less the size once or twice. It returns nil unless a has a counter that the size bounds.
func (x *extractor) periodic(e *loops.Expr, a, size presburger.Expr, sc scope) []affinePiece {
	bounded := func(name string) bool {
		return a.Uses(name) && sc.domain.Implies(presburger.LE(presburger.Var(name), size))
	}
	if !x.isInvariant(size) || !slices.ContainsFunc(sc.counters(), bounded) {
		return nil
	}
	var exact []affinePiece
	var ends []presburger.Expr
	for turns, least := int64(0), size.Neg().Plus(1); turns <= maxTurns; turns, least = turns+1, size.Scale(turns+1) {
		where := presburger.Where(presburger.GE(a, least), presburger.LT(a, size.Scale(turns+1)), presburger.GE(size, presburger.Const(1)))
		if !sc.domain.Intersect(where).And(presburger.GE(size, presburger.Const(ordinarySize))).IsEmpty() { // tiny sizes are not worth a case
			exact, ends = append(exact, affinePiece{where, a.Sub(size.Scale(turns))}), append(ends, size.Scale(turns+1))
		}
	}
	// The pieces must cover the domain, since a statement is split along them. Where they are wrong, the source runs.
	var pieces []affinePiece
	why := x.refuse(e, "an index goes round its range more than %d times", maxTurns).WithHint(periodicHint)
	rest := sc.domain
	for i, p := range exact {
		where := rest
		if i < len(exact)-1 {
			where, rest = rest.And(presburger.LT(a, ends[i])), rest.And(presburger.GE(a, ends[i]))
		}
		x.forbid(where.Subtract(p.where), sc, why)
		pieces = append(pieces, affinePiece{where.Simplify(), p.value})
	}
	return pieces
}

func isPowerOfTwo(c int64) bool { return c > 0 && bits.OnesCount64(uint64(c)) == 1 }

// quotient returns a/d rounded towards zero, for d > 0.
func (x *extractor) quotient(e *loops.Expr, a presburger.Expr, d int64, sc scope) []affinePiece {
	// Rounding down is right for a > -1, and rounding up for a < 1.
	zero := presburger.Const(0)
	down, up := affinePiece{sc.domain, a.FloorDiv(d)}, affinePiece{sc.domain, a.Neg().FloorDiv(d).Neg()}
	negative, positive := presburger.Where(presburger.LT(a, zero)), presburger.Where(presburger.GT(a, zero))
	switch {
	case !e.Type.IsSigned() || sc.domain.Intersect(negative).IsEmpty():
		return []affinePiece{down}
	case sc.domain.Intersect(positive).IsEmpty():
		return []affinePiece{up}
	case x.isInvariant(a) && len(a.Terms()) == 1 && a.Constant() >= -d && a.Constant() <= d:
		// The likes of n/2 and (k - 1)/2 divide a size, and the case of a negative size is not worth its code.
		why := x.refuse(e, "a negative size is divided").WithHint("compute the quotient before the region")
		if a.Terms()[0].Coefficient < 0 {
			x.forbid(positive, sc, why)
			return []affinePiece{up}
		}
		x.forbid(negative, sc, why)
		return []affinePiece{down}
	}
	down.where, up.where = sc.domain.And(presburger.GE(a, zero)), sc.domain.Intersect(negative)
	return []affinePiece{down, up}
}

// invariantOperation returns a parameter that holds the operation of e on a and b.
// A kernel computes it before it tests the assumptions, so it must not trap.
func (x *extractor) invariantOperation(e *loops.Expr, a, b presburger.Expr, sc scope) presburger.Expr {
	names := x.scope()
	value := loops.Apply(e.Op, names.Expr(a), names.Expr(b))
	var defined []presburger.Constraint
	switch e.Op {
	case loops.Div, loops.Rem:
		defined = append(defined, presburger.GE(b, presburger.Const(1)))
	case loops.Shl, loops.Shr:
		defined = append(defined, presburger.GE(b, presburger.Const(0)), presburger.LE(b, presburger.Const(maxShift)))
	}
	if defined != nil {
		value = loops.Apply(loops.Select, names.All(defined), value, loops.Int(loops.Index, 0))
		x.forbid(presburger.Where().Subtract(presburger.Where(defined...)), sc,
			x.refuse(e, "the divisor or shift count is out of range").WithHint("compute the result before the region"))
	}
	p := x.derive(operationName(e.Op), value)
	if known := x.hints(); e.Op == loops.Div && known.cover(a) && known.cover(b) && b.Eval(known) > 0 {
		p.Var.Hint = a.Eval(known) / b.Eval(known)
	}
	return presburger.Var(p.Name)
}

func operationName(op loops.Op) string {
	switch op {
	case loops.Div:
		return "quotient"
	case loops.Rem:
		return "rest"
	case loops.Shl, loops.Shr:
		return "shifted"
	}
	return "bits"
}
