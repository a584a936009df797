package explanation

import (
	"fmt"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/pipeline"
	"polyloop/presburger"
)

// extentOf returns the array whose declared extent a parameter is, and the number of the dimension from 1.
func extentOf(region *model.Region, p *model.Param) (*loops.Var, int) {
	for _, a := range region.Arrays {
		if d := slices.IndexFunc(a.Var.Extents, func(extent *loops.Var) bool { return extent.Name == p.Name }); d >= 0 {
			return a.Var, d + 2
		}
	}
	return nil, 0
}

// declaredExtents returns the values of the parameters that stand for constants in the
// declarations of arrays. The user knows them as numbers.
func declaredExtents(region *model.Region) map[string]presburger.Expr {
	declared := map[string]presburger.Expr{}
	for _, p := range region.Params {
		if array, _ := extentOf(region, p); array != nil && hintOf(array, p) > 0 {
			declared[p.Name] = presburger.Const(hintOf(array, p))
		}
	}
	return declared
}

// hintOf returns what the front end knew of an extent. The parameter's own hint may be a guess.
func hintOf(array *loops.Var, p *model.Param) int64 {
	return array.Extents[slices.IndexFunc(array.Extents, func(extent *loops.Var) bool { return extent.Name == p.Name })].Hint
}

// isDerived reports whether a parameter is computed from others, and not read from a variable.
func isDerived(p *model.Param) bool {
	derived := p.Value != nil
	if derived {
		p.Value.Walk(func(e *loops.Expr) bool {
			derived = derived && (e.Op != loops.Load || !e.Var.Shared)
			return true
		})
	}
	return derived
}

func (x *explainer) parameters() []Parameter {
	return mapped(x.model.Params, func(p *model.Param) Parameter {
		described := Parameter{Name: p.Name}
		if array, d := extentOf(x.model, p); array != nil {
			described.Meaning = fmt.Sprintf("the length of dimension %d of %s", d, array.Name)
		} else if isDerived(p) {
			described.Meaning = p.Value.String()
		}
		return described
	})
}

// settable lists the parameters that the user may give a value.
func settable(outcomes []pipeline.Outcome) []string {
	var names []string
	for _, outcome := range outcomes {
		if outcome.Model != nil {
			for _, p := range outcome.Model.Params {
				if !isDerived(p) {
					names = including(names, p.Name)
				}
			}
		}
		names = including(names, settable(outcome.Nests)...)
	}
	return names
}

// evaluate returns the value of a derived parameter.
func evaluate(e *loops.Expr, sizes point) int64 {
	var x [3]int64
	for i, arg := range e.Args {
		x[i] = evaluate(arg, sizes)
	}
	a, b := x[0], x[1]
	switch e.Op {
	case loops.Const:
		return e.Int
	case loops.Load:
		return sizes[e.Var.Name]
	case loops.Select:
		return map[bool]int64{true: b, false: x[2]}[a != 0]
	case loops.FloorDiv:
		return presburger.Const(a).FloorDiv(b).Constant()
	}
	// A Select around it discards an operation that is not defined.
	divisor, count := max(b, 1), max(b, 0)
	truth := map[bool]int64{true: 1}
	return map[loops.Op]int64{
		loops.Convert: a, loops.Neg: -a, loops.Complement: ^a, loops.Add: a + b, loops.Sub: a - b, loops.Mul: a * b,
		loops.Div: a / divisor, loops.Rem: a % divisor, loops.Shl: a << count, loops.Shr: a >> count,
		loops.BitAnd: a & b, loops.BitOr: a | b, loops.BitXor: a ^ b, loops.And: a & b,
		loops.Less: truth[a < b], loops.LessEqual: truth[a <= b], loops.GreaterEqual: truth[a >= b], loops.Equal: truth[a == b],
	}[e.Op]
}
