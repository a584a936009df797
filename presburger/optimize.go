package presburger

import (
	"math"
	"slices"

	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/ilp"
	"polyloop/presburger/internal/omega"
)

// Sample returns a point of s, with a value for each coordinate and parameter,
// or false if s is empty.
func (s Set) Sample() (map[string]int64, bool) { return s.LexMinPoint() }

// Min returns the least value of e over all points and parameters, or false if s is
// empty or e has no lower bound.
func (s Set) Min(e Expr) (int64, bool) {
	if recording {
		record("min", []string{"#min"}, s.And(EQ(Var("#min"), e)))
	}
	sv := takeSolver()
	defer sv.release()
	least, bounded := sv.minimum(s.disjuncts, e)
	return toInt64(least), bounded
}

// Max is like [Set.Min], for the greatest value.
func (s Set) Max(e Expr) (int64, bool) {
	least, bounded := s.Min(e.Neg())
	return -least, bounded
}

// LexMinPoint returns a point of s that minimises the first objective, among those
// the second, and so on. It returns false if s is empty or there is no minimum.
func (s Set) LexMinPoint(order ...Expr) (map[string]int64, bool) {
	sv := takeSolver()
	defer sv.release()
	var best ilp.Solution
	var names []numbered[string]
	for _, c := range s.disjuncts {
		solution, found := sv.lexMinPoint(c, order)
		if found && (best.Point == nil || compareMinima(solution.Minima, best.Minima) < 0) {
			best, names = solution, slices.Clone(sv.names)
		}
		if found && len(order) == 0 {
			break
		}
	}
	if best.Point == nil || len(best.Minima) < len(order) {
		return nil, false
	}
	point := make(map[string]int64)
	for _, name := range append(s.Params(), s.tuple.dims()...) {
		point[name] = 0
	}
	for _, name := range names {
		point[name.atom] = toInt64(best.Point[1+name.variable])
	}
	return point, true
}

// compareMinima orders lists of minima, where one that stops short is unbounded below.
func compareMinima(a, b exact.Vector) int { return slices.CompareFunc(a, b, exact.Int.Cmp) }

// lexMinPoint returns an optimum, and one of moderate size if the first it finds is huge.
func (sv *solver) lexMinPoint(c conjunction, order []Expr) (ilp.Solution, bool) {
	best, found := sv.anyLexMinPoint(c, order)
	for _, radius := range []int64{1 << 30, math.MaxInt64} {
		if !slices.ContainsFunc(best.Point, func(x exact.Int) bool { return x.Abs().Cmp(exact.New(radius)) > 0 }) {
			break
		}
		boxed := c
		for _, name := range c.vars() {
			boxed = boxed.and(GE(Var(name), Const(-radius)), LE(Var(name), Const(radius)))
		}
		if smaller, found := sv.anyLexMinPoint(boxed, order); found && compareMinima(smaller.Minima, best.Minima) == 0 && len(best.Minima) == len(order) {
			return smaller, true
		}
	}
	return best, found
}

func (sv *solver) anyLexMinPoint(c conjunction, order []Expr) (ilp.Solution, bool) {
	sv.load(c)
	for _, e := range order { // every variable must exist before a form is made
		sv.push(e)
	}
	objectives, terms := make([]exact.Vector, len(order)), sv.stack
	for i, e := range order {
		objectives[i], terms = sv.system.Form(terms[:len(e.terms)]), terms[len(e.terms):]
	}
	return sv.solve(objectives)
}

// minimum returns the least value of e on a union, or 0 and false if there is none.
func (sv *solver) minimum(cs []conjunction, e Expr) (least exact.Int, found bool) {
	for _, c := range cs {
		values, possible := sv.lowerBound(c, e)
		switch {
		case !possible:
		case !values.HasLow:
			return exact.Int{}, false
		case !found || values.Low.Cmp(least) < 0:
			least, found = values.Low, true
		}
	}
	return least, found
}

// lowerBound returns a range that starts at the least value of e on c, or false if c is empty.
func (sv *solver) lowerBound(c conjunction, e Expr) (omega.Range, bool) {
	sv.reset()
	value := sv.system.NewVariable()
	sv.restrict(e, omega.Between(0, 0), omega.Term{Variable: value, Coefficient: -1})
	sv.add(c, 0)
	sv.system.Reduce(1, &sv.work)
	if values, solved := sv.system.Interval(); solved {
		return values, true
	}
	solution, found := sv.solve([]exact.Vector{sv.system.Form([]omega.Term{{Variable: value, Coefficient: 1}})})
	if len(solution.Minima) == 0 {
		return omega.Range{}, found
	}
	return omega.Range{Low: solution.Minima[0], HasLow: true}, true
}
