package explanation

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/pipeline"
	"polyloop/presburger"
)

// extentOf returns the array whose declared extent a parameter is, and its index in Extents.
func extentOf(region *model.Region, p *model.Param) (*loops.Var, int) {
	for _, a := range region.Arrays {
		if d := slices.IndexFunc(a.Var.Extents, func(extent *loops.Var) bool { return extent.Name == p.Name }); d >= 0 && a.Var.Rows == nil {
			return a.Var, d
		}
	}
	return nil, 0
}

// declaredExtents returns the values of the parameters that stand for constants in the
// declarations of arrays. The user knows them as numbers.
func declaredExtents(region *model.Region) map[string]presburger.Expr {
	declared := map[string]presburger.Expr{}
	for _, p := range region.Params {
		// The front end's hint, for the parameter's own may be a guess.
		if array, d := extentOf(region, p); array != nil && array.Extents[d].Hint > 0 {
			declared[p.Name] = presburger.Const(array.Extents[d].Hint)
		}
	}
	return declared
}

// variableOf returns the user's variable that a parameter holds, or nil if it is computed from other parameters.
func variableOf(p *model.Param) *loops.Var {
	value := p.Value
	if value == nil {
		return p.Var
	}
	if value.Op == loops.Convert {
		value = value.Args[0]
	}
	if value.Op == loops.Load && value.Var.Shared {
		return value.Var
	}
	return nil
}

func isDerived(p *model.Param) bool { return variableOf(p) == nil }

// spelling returns a parameter as the source writes it, such as len(a) or grid->n.
func spelling(p *model.Param) string {
	if v := variableOf(p); v != nil && v.Source != "" && !strings.Contains(v.Source, "sizeof") {
		return v.Source
	}
	return p.Name
}

// givenSizes returns the sizes of a region that the user has set, by any of their names.
func givenSizes(region *model.Region, sizes map[string]int64) point {
	given := point{}
	for _, p := range region.Params {
		for _, name := range namesOf(p) {
			if value, found := sizes[name]; found {
				given[p.Name] = value
			}
		}
	}
	return given
}

// namesOf returns the names by which the user may set a size, such as len(a), a and len_a.
func namesOf(p *model.Param) []string {
	names := []string{spelling(p), p.Name}
	if slice, isLength := strings.CutPrefix(spelling(p), "len("); isLength {
		names = append(names, strings.TrimSuffix(slice, ")"))
	}
	return names
}

func (x *explainer) parameters() []Parameter {
	return mapped(x.model.Params, func(p *model.Param) Parameter {
		described := Parameter{Name: p.Name}
		if array, d := extentOf(x.model, p); array != nil {
			described.Meaning = fmt.Sprintf("the length of dimension %d of %s", d+2, array.Name)
		} else if isDerived(p) {
			described.Meaning = p.Value.String()
		} else if spelling(p) != p.Name {
			described.Meaning = spelling(p)
		}
		return described
	})
}

// settable lists the parameters that the user may give a value.
func settable(outcomes []pipeline.Outcome) []*model.Param {
	var params []*model.Param
	for _, outcome := range outcomes {
		if outcome.Model != nil {
			for _, p := range outcome.Model.Params {
				if !isDerived(p) {
					params = append(params, p)
				}
			}
		}
		params = append(params, settable(outcome.Nests)...)
	}
	return params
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
