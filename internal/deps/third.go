package deps

import (
	"math"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// asideMark follows the counters of a third instance, beside the two of a pair.
const asideMark = "''"

// setAside returns the substitutions that lead to the counters of a third instance, from the plain and from the primed ones.
func setAside(s *model.Statement) (fromPlain, fromPrimed map[string]presburger.Expr) {
	fromPlain, fromPrimed = map[string]presburger.Expr{}, map[string]presburger.Expr{}
	for _, loop := range s.Loops {
		fromPlain[loop.Counter] = presburger.Var(loop.Counter + asideMark)
		fromPrimed[loop.Counter+"'"] = fromPlain[loop.Counter]
	}
	return fromPlain, fromPrimed
}

// forSome returns the points that are in a set together with some instance of the third statement.
func forSome(third *model.Statement, set presburger.Set) presburger.Set {
	names := third.Counters()
	for i := range names {
		names[i] += asideMark
	}
	return set.Eliminate(names...)
}

// without removes from a set the points that some instance of the third statement puts in hidden.
// It reports false if there are none.
func without(set, hidden presburger.Set, third *model.Statement) (presburger.Set, bool) {
	if hidden.Intersect(set).IsEmpty() {
		return set, false
	}
	return set.Subtract(forSome(third, hidden)), true
}

// An allowance counts down how often it may be asked whether a third instance comes between
// two others. Such questions can be cubic in the number of statements.
type allowance int

const (
	fullAllowance allowance = 20_000 // about a second of work
	unlimited     allowance = math.MaxInt
)

func (a *allowance) spend(writer *model.Statement) {
	if *a--; *a < 0 {
		panic(&presburger.LimitError{Reason: "too many statements overwrite parts of " + writer.Write.Array.Name})
	}
}
