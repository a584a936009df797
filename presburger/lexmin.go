package presburger

import "slices"

// LexMin returns, for each value of the parameters, the lexicographically least point
// of s, if there is one.
func (s Set) LexMin() Set { return s.LexMinOver(s.tuple.dims()...) }

// LexMax is like [Set.LexMin], for the greatest point.
func (s Set) LexMax() Set { return s.LexMaxOver(s.tuple.dims()...) }

// LexMinOver returns the points of s whose values of the names are lexicographically
// least for their values of all other names. The names must differ. Each disjunct of
// the result has one equality name = expression for each of them, and uses them nowhere else.
func (s Set) LexMinOver(names ...string) Set {
	sv := takeSolver()
	defer sv.release()
	return s.with(sv.lexOptimum(s.disjuncts, names, 1))
}

// LexMaxOver is like [Set.LexMinOver], for the greatest values.
func (s Set) LexMaxOver(names ...string) Set {
	record("lexmax", names, s)
	sv := takeSolver()
	defer sv.release()
	return s.with(sv.lexOptimum(s.disjuncts, names, -1))
}

// lexOptimum minimises sign times the names on each disjunct, and keeps of each
// piece the part where no other disjunct does better.
func (sv *solver) lexOptimum(cs []conjunction, names []string, sign int64) []conjunction {
	var optima [][]piece
	for _, c := range sv.nonEmpty(cs) {
		optima = append(optima, sv.parametricOptimum(c, names, sign))
	}
	var winners []region
	for i, pieces := range optima {
		for _, p := range pieces {
			if len(p.values) < len(names) {
				continue
			}
			var beaten []conjunction
			for j, rivals := range optima {
				for _, rival := range rivals {
					if j != i && sv.feasible(p.context, rival.context...) {
						beaten = append(beaten, sv.beats(rival, p, sign, j < i)...)
					}
				}
			}
			winners = sv.addRegion(winners, region{sv.subtract([]conjunction{p.context}, beaten), p.values})
		}
	}
	var result []conjunction
	for _, winner := range winners {
		for _, c := range sv.tidyUnion(winner.domain) {
			var equalities conjunction
			for i, name := range names {
				equalities = append(equalities, EQ(Var(name), sv.tidyValue(c, winner.values[i])))
			}
			result = append(result, equalities.and(c...))
		}
	}
	return result
}

// beats returns where rival is better than p. An unbounded rival wins ties.
func (sv *solver) beats(rival, p piece, sign int64, winsTies bool) []conjunction {
	var where []conjunction
	tied := rival.context
	for i, value := range rival.values {
		where = append(where, tied.and(LT(value.Scale(sign), p.values[i].Scale(sign))))
		tied = tied.and(EQ(value, p.values[i]))
	}
	if winsTies || len(rival.values) < len(p.values) {
		where = append(where, tied)
	}
	return Set{disjuncts: where}.transform(sv.normalize).disjuncts
}

// A region is a union on which the same expressions give the optimum.
type region struct {
	domain []conjunction
	values []Expr
}

// addRegion joins r to a region whose values suit it, or whose domain its values suit.
func (sv *solver) addRegion(regions []region, r region) []region {
	if len(r.domain) == 0 {
		return regions
	}
	for i, other := range regions {
		agree := make(conjunction, len(r.values))
		for j, value := range r.values {
			agree[j] = EQ(value, other.values[j])
		}
		agree, possible := sv.normalize(agree)
		switch {
		case !possible:
			continue
		case sv.isSubset(r.domain, []conjunction{agree}):
		case sv.isSubset(other.domain, []conjunction{agree}):
			regions[i].values = r.values
		default:
			continue
		}
		regions[i].domain = slices.Concat(other.domain, r.domain)
		return regions
	}
	return append(regions, r)
}

// tidyValue replaces the divisions of e that are constant on c.
func (sv *solver) tidyValue(c conjunction, e Expr) Expr {
	return e.mapDivs(func(div *Div) Expr {
		if value, isConstant := sv.constantOn(c, div.expr()); isConstant {
			return Const(value)
		}
		return sv.tidyValue(c, div.Numerator).FloorDiv(div.Denominator)
	})
}
