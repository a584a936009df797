package explanation

import (
	"slices"
	"strings"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// stepOf returns how far a counter moves, at least, from one instance of a statement to the next
// in the same iteration of the loops around it.
func stepOf(s *model.Statement, loop *model.Loop) int64 {
	primes := deps.Primes(s)
	pairs := s.Domain.Intersect(s.Domain.Substitute(primes))
	for _, outer := range s.Loops[:slices.Index(s.Loops, loop)] {
		pairs = pairs.And(presburger.EQ(presburger.Var(outer.Counter), primes[outer.Counter]))
	}
	distance := primes[loop.Counter].Sub(presburger.Var(loop.Counter))
	least, _ := pairs.And(presburger.GE(distance, presburger.Const(1))).Min(distance)
	return max(least, 1) * schedule.Rising(loop).Coefficient(loop.Counter)
}

// stride says how an access moves when a counter takes a step and all others stand still.
func (x *explainer) stride(a model.Access, counter string, step int64) Stride {
	next := map[string]presburger.Expr{counter: presburger.Var(counter).Plus(step)}
	moves := mapped(a.Subscripts, func(e presburger.Expr) presburger.Expr { return e.Substitute(next).Sub(e) })
	stride := Stride{counter, x.elements(a.Array, moves), Distant}
	moved := slices.IndexFunc(moves, func(e presburger.Expr) bool { return !e.Equal(presburger.Expr{}) })
	if moved < 0 {
		stride.Locality = Temporal
	} else if moved == len(moves)-1 && staysInLine(moves[moved], a.Array.Var.Type.Size()) {
		stride.Locality = Spatial
	}
	return stride
}

func staysInLine(move presburger.Expr, elementBytes int) bool {
	line := presburger.Const(int64(target.CacheLine / elementBytes))
	return presburger.Where().Implies(presburger.LT(move, line)) && presburger.Where().Implies(presburger.GT(move, line.Neg()))
}

// elements writes a change of subscripts as one of the address: a sum of products of extents.
func (x *explainer) elements(array *model.Array, moves []presburger.Expr) string {
	var products []string
	var affine presburger.Expr
	for d, move := range moves {
		if !move.IsConstant() {
			return "varies"
		}
		constant, symbols := move.Constant(), []presburger.Expr(nil)
		for _, extent := range array.Extents[d:] {
			if array.Var.Rows != nil {
				extent = presburger.Var("row")
			}
			if extent = extent.Substitute(x.declared); extent.IsConstant() {
				constant *= extent.Constant()
			} else {
				symbols = append(symbols, extent)
			}
		}
		switch {
		case len(symbols) == 0 || constant == 0:
			affine = affine.Plus(constant)
		case len(symbols) == 1:
			affine = affine.Add(symbols[0].Scale(constant))
		default:
			products = append(products, product(constant, symbols))
		}
	}
	return sum(append(products, affine.String()))
}

func product(constant int64, symbols []presburger.Expr) string {
	text := strings.Join(mapped(symbols, factor), "*")
	switch constant {
	case 1:
		return text
	case -1:
		return "-" + text
	}
	return itoa(constant) + "*" + text
}

// factor writes an expression in parentheses, unless it is a name.
func factor(e presburger.Expr) string {
	if strings.ContainsAny(e.String(), " -*") {
		return "(" + e.String() + ")"
	}
	return e.String()
}
