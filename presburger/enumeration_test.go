package presburger

import (
	"maps"
	"slices"
	"testing"
)

func TestSetAlgebraAgainstEnumeration(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, g generator) {
		a, b := g.set(), g.set()
		inA := func(p point) bool { return has(a, p) }
		checkPoints(t, "Intersect", a.Intersect(b), g.names, func(p point) bool { return has(a, p) && has(b, p) })
		difference := a.Subtract(b)
		checkPoints(t, "Subtract", difference, g.names, func(p point) bool { return has(a, p) && !has(b, p) })
		checkPoints(t, "Simplify", a.Simplify(), g.names, inA)
		checkPoints(t, "Coalesce", difference.Union(a.Intersect(b)).Coalesce(), g.names, inA)
		checkPoints(t, "Gist", a.Gist(b).Intersect(b), g.names, func(p point) bool { return has(a, p) && has(b, p) })
		checkPoints(t, "Hull", Where(a.Hull()...).Intersect(a), g.names, inA)
		if got := len(difference.Disjuncts()); got != len(difference.disjuncts) {
			t.Errorf("%v has an empty disjunct", difference)
		}
	})
}

func TestQueriesAgainstEnumeration(t *testing.T) {
	forSeeds(t, 1000, func(t *testing.T, g generator) {
		a, b, k := g.boxed().Intersect(g.set()), g.set(), g.constraint()
		all := points(a, nil, g.names...)
		within := func(s Set) bool { return !slices.ContainsFunc(all, func(p point) bool { return !has(s, p) }) }
		if got := a.IsEmpty(); got != (len(all) == 0) {
			t.Errorf("%v: IsEmpty = %v", a, got)
		}
		if got := a.IsSubset(b); got != within(b) {
			t.Errorf("%v: IsSubset(%v) = %v", a, b, got)
		}
		if got := a.Implies(k); got != within(Where(k)) {
			t.Errorf("%v: Implies(%v) = %v", a, k, got)
		}
		order := []Expr{g.expr(), g.expr()}
		key := func(p point) []int64 { return []int64{order[0].Eval(p), order[1].Eval(p)} }
		best, found := a.LexMinPoint(order...)
		least, bounded := a.Min(order[0])
		if found != (len(all) > 0) || bounded != found {
			t.Fatalf("%v: LexMinPoint found %v, Min %v", a, found, bounded)
		}
		if !found {
			return
		}
		want := key(slices.MinFunc(all, func(p, q point) int { return slices.Compare(key(p), key(q)) }))
		if !has(a, best) || !slices.Equal(key(best), want) || least != want[0] {
			t.Errorf("%v: minimising %v gives %v and %d, want %v", a, order, best, least, want)
		}
	})
}

func TestProjectionAgainstEnumeration(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, g generator) {
		a, split := g.boxed(), 1+g.IntN(2)
		kept, gone := g.names[:split], g.names[split:]
		exists := func(p point) bool { return len(points(a, p, gone...)) > 0 }
		projection, shadow := a.Eliminate(gone...), a.Shadow(gone...)
		checkPoints(t, "Eliminate", projection, kept, exists)
		checkPoints(t, "Shadow", shadow.Intersect(projection), kept, exists)
		if !isSubList(projection.Union(shadow).Params(), kept) {
			t.Errorf("%v or %v uses an eliminated name", projection, shadow)
		}
	})
}

func TestLexOptimaAgainstEnumeration(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		a, split := g.boxed(), g.IntN(3)
		kept, over := g.names[:split], g.names[split:]
		least, greatest := a.LexMinOver(over...), a.LexMaxOver(over...)
		for p := range box(nil, radius+1, kept...) {
			all := points(a, p, over...)
			count := min(1, len(all))
			if got := points(least, p, over...); !slices.EqualFunc(got, all[:count], maps.Equal) {
				t.Fatalf("%v: LexMinOver(%v) = %v has %v, want %v", a, over, least, got, all[:count])
			}
			if got := points(greatest, p, over...); !slices.EqualFunc(got, all[len(all)-count:], maps.Equal) {
				t.Fatalf("%v: LexMaxOver(%v) = %v has %v, want %v", a, over, greatest, got, all[len(all)-count:])
			}
		}
	})
}

func TestUnfoldKeepsThePoints(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		s := g.set()
		checkPoints(t, "Unfold", s.Unfold(), g.names, func(p point) bool { return has(s, p) })
	})
}

func TestPrintedSetsParseBack(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		a := g.set()
		condition, err := ParseCondition(a.Condition())
		if err != nil {
			t.Fatalf("%s: %v", a.Condition(), err)
		}
		checkPoints(t, "ParseCondition", condition, g.names, func(p point) bool { return has(a, p) })
		s := NewSet(Tuple{"S", g.names[1:]}, a)
		if parsed, err := ParseSet(s.String()); err != nil || !parsed.Equal(s) {
			t.Errorf("%v parses as %v, %v", s, parsed, err)
		}
	})
}
