package extract

import (
	"math"

	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A kernel computes indices in 64 bits, and skews and tiles them. To leave room for that,
// no index of the model may exceed maxMagnitude. The weight of an index is a bound on how
// many times larger it is than the largest parameter, so the greatest weight decides how
// large parameters may be: somewhere between minParameterLimit and maxParameterLimit.
const (
	maxMagnitude      = 1 << 50
	maxParameterLimit = model.MaxParameter
	minParameterLimit = 1 << 20
	maxWeight         = maxMagnitude / minParameterLimit
)

func (sc scope) weigh(e presburger.Expr) float64 {
	total := math.Abs(float64(e.Constant())) / minParameterLimit
	for _, t := range e.Terms() {
		weight := 1.0
		if t.Div != nil {
			weight = sc.weigh(t.Div.Numerator)
		} else if depth := sc.depthOfName(t.Name); depth >= 0 {
			weight = sc.nest[depth].weight
		}
		total += math.Abs(float64(t.Coefficient)) * weight
	}
	return total
}

// counterWeight returns the weight of the innermost counter, which is 0 until it is set:
// that of its heaviest bound, where floor(i/4) < n is as heavy as i < 4n.
func (sc scope) counterWeight() float64 {
	counter := sc.nest[len(sc.nest)-1].Counter
	heaviest := 1.0
	for _, c := range constraintsOf(sc.domain) {
		_, linear := linearIn(c.Expr, counter)
		isStride := c.Equality && !linear && c.Expr.Coefficient(counter) != 0
		if c.Expr.Uses(counter) && !isStride {
			heaviest = max(heaviest, sc.weigh(c.Expr)*divisorOf(counter, c.Expr))
		}
	}
	return heaviest
}

func divisorOf(name string, e presburger.Expr) float64 {
	divisor := 1.0
	for _, t := range e.Terms() {
		if t.Div != nil && t.Div.Numerator.Uses(name) {
			divisor *= float64(t.Div.Denominator) * divisorOf(name, t.Div.Numerator)
		}
	}
	return divisor
}

// admit makes room for an index.
func (x *extractor) admit(e presburger.Expr, sc scope, pos diag.Pos) error {
	weight := sc.weigh(e)
	if weight > maxWeight {
		return tooLarge(pos)
	}
	x.growth = max(x.growth, weight)
	return nil
}

func tooLarge(pos diag.Pos) error {
	return diag.At(pos, "a constant in a bound or subscript is so large that indices could overflow").WithHint("hold it in a variable")
}

// parameterLimit returns the greatest magnitude that a parameter may have, a power of two.
func (x *extractor) parameterLimit() int64 {
	limit := int64(maxParameterLimit)
	for float64(limit)*x.growth > maxMagnitude {
		limit /= 2
	}
	return limit
}
