package calc

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"polyloop/presburger"
)

// A value is a set, a relation, a truth or a text.
type value = fmt.Stringer

type (
	set      = presburger.UnionSet
	relation = presburger.UnionMap
	truth    bool
	text     string // a count or code, on which nothing operates
)

func (t truth) String() string {
	if t {
		return "True"
	}
	return "False"
}

func (t text) String() string { return string(t) }

func kindOf(v value) string {
	switch v.(type) {
	case set:
		return "a set"
	case relation:
		return "a map"
	case truth:
		return "a truth value"
	}
	return "a count or code"
}

// An operator lists its meanings. The first that fits the operands is taken.
type (
	operator []meaning
	meaning  func(operands []value) (value, error)
)

var errMismatch = errors.New("the operands are of other kinds")

// as converts a value. The set { } is also the empty map.
func as[T value](v value) (T, bool) {
	converted, fits := v.(T)
	if s, isSet := v.(set); !fits && isSet && s.IsEmpty() {
		converted, fits = value(relation{}).(T)
	}
	return converted, fits
}

func partial[A, R value](f func(A) (R, error)) meaning {
	return func(operands []value) (value, error) {
		if a, fits := as[A](operands[0]); fits {
			return f(a)
		}
		return nil, errMismatch
	}
}

func unary[A, R value](f func(A) R) meaning {
	return partial(func(a A) (R, error) { return f(a), nil })
}

func binary[A, B, R value](f func(A, B) R) meaning {
	return func(operands []value) (value, error) {
		a, firstFits := as[A](operands[0])
		if b, fits := as[B](operands[1]); fits && firstFits {
			return f(a, b), nil
		}
		return nil, errMismatch
	}
}

func (o operator) flipped() operator {
	var flipped operator
	for _, m := range o {
		flipped = append(flipped, func(operands []value) (value, error) { return m([]value{operands[1], operands[0]}) })
	}
	return flipped
}

func prefixOperators() map[string]operator {
	domain, image := operator{unary(relation.Domain)}, operator{unary(relation.Range)}
	return map[string]operator{
		"dom": domain, "domain": domain, "ran": image, "range": image,
		"deltas":   {unary(relation.Deltas)},
		"lexmin":   {partial(optimum(set.LexMin)), partial(optimumOfImages(relation.LexMin))},
		"lexmax":   {partial(optimum(set.LexMax)), partial(optimumOfImages(relation.LexMax))},
		"coalesce": {unary(set.Coalesce), unary(relation.Coalesce)},
		"params":   {unary(params), unary(func(r relation) set { return params(r.Domain()) })},
		"identity": {unary(func(s set) relation { return ordered(s, s, nil, true) })},
		"card":     {partial(card)},
		"codegen":  {partial(scanSet), partial(scanSchedule)},
	}
}

func infixOperators() map[string]operator {
	then := operator{binary(relation.Then), binary(set.Apply)}
	return map[string]operator{
		"+": {binary(set.Union), binary(relation.Union)},
		"-": {binary(set.Subtract), binary(relation.Subtract), binary(func(r relation, s set) relation { return r.Subtract(r.IntersectDomain(s)) })},
		"*": {binary(intersect), binary(relation.Intersect), binary(restrict)},
		"%": {binary(set.Gist), binary(relation.Gist)},
		".": then, "before": then, "after": then.flipped(), "(": then.flipped(),
		"->":  {binary(product)},
		"->*": {binary(relation.IntersectRange)},
		"->-": {binary(func(r relation, s set) relation { return r.Subtract(r.IntersectRange(s)) })},
		"<<":  lexOrder(presburger.LT, false), "<<=": lexOrder(presburger.LT, true),
		">>": lexOrder(presburger.GT, false), ">>=": lexOrder(presburger.GT, true),
	}
}

func comparisons() map[string]operator {
	equal := operator{binary(holds(set.Equal)), binary(holds(relation.Equal))}
	subset := operator{binary(holds(set.IsSubset)), binary(holds(relation.IsSubset))}
	proper := operator{binary(strictly(set.IsSubset)), binary(strictly(relation.IsSubset))}
	return map[string]operator{"=": equal, "==": equal, "<=": subset, ">=": subset.flipped(), "<": proper, ">": proper.flipped()}
}

func holds[T value](test func(T, T) bool) func(T, T) truth {
	return func(a, b T) truth { return truth(test(a, b)) }
}

func strictly[T value](isSubset func(T, T) bool) func(T, T) truth {
	return func(a, b T) truth { return truth(isSubset(a, b) && !isSubset(b, a)) }
}

var errNoOptimum = errors.New("there is no optimum: the points go on without end")

func optimum(best func(set) set) func(set) (set, error) {
	return func(s set) (set, error) {
		result := best(s)
		for _, part := range s.Sets() {
			if whole := presburger.NewUnionSet(part); !params(whole).IsSubset(params(result.Intersect(whole))) {
				return result, errNoOptimum
			}
		}
		return result, nil
	}
}

func optimumOfImages(best func(relation) relation) func(relation) (relation, error) {
	return func(r relation) (relation, error) {
		result := best(r)
		for _, part := range r.Maps() {
			if whole := presburger.NewUnionMap(part); !whole.Domain().IsSubset(result.Intersect(whole).Domain()) {
				return result, errNoOptimum
			}
		}
		return result, nil
	}
}

// condition returns s as a condition on the parameters, if it has no tuple.
func condition(s set) (presburger.Set, bool) {
	if parts := s.Sets(); len(parts) == 1 {
		_, hasTuple := parts[0].Tuple()
		return parts[0], !hasTuple
	}
	return presburger.Set{}, false
}

func intersect(a, b set) set {
	if c, isCondition := condition(a); isCondition {
		return b.IntersectParams(c)
	}
	if c, isCondition := condition(b); isCondition {
		return a.IntersectParams(c)
	}
	return a.Intersect(b)
}

func restrict(r relation, s set) relation {
	if c, isCondition := condition(s); isCondition {
		return r.IntersectParams(c)
	}
	return r.IntersectDomain(s)
}

// params returns the values of the parameters for which a set has points.
func params(s set) set {
	var possible presburger.Set
	for _, part := range s.Sets() {
		tuple, _ := part.Tuple()
		possible = possible.Union(part.Formula().Eliminate(tuple.Dims...))
	}
	return presburger.NewUnionSet(possible)
}

// card counts the points of a set whose parameters, if it has any, have one value each.
func card(s set) (text, error) {
	s = s.Simplify()
	var names []string
	for _, part := range s.Sets() {
		names = append(names, part.Params()...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	sizes, _ := condition(params(s))
	for _, name := range names {
		least, hasLeast := sizes.Min(presburger.Var(name))
		if greatest, hasGreatest := sizes.Max(presburger.Var(name)); !hasLeast || !hasGreatest || least != greatest {
			return "", fmt.Errorf("the parameter %s needs a value, as in card S * [%[1]s] -> { : %[1]s = 100 }", name)
		}
	}
	total := new(big.Int)
	for _, part := range s.Sets() {
		count, finite := part.Count()
		if !finite {
			return "{ infty }", nil
		}
		total.Add(total, count)
	}
	if len(names) > 0 {
		return text(fmt.Sprintf("[%s] -> { %v : %s }", strings.Join(names, ", "), total, sizes.Coalesce().Condition())), nil
	}
	return text(fmt.Sprintf("{ %v }", total)), nil
}
