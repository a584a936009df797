package presburger

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// radius is half the side of the box in which bounded random sets lie.
const radius = 4

type point = map[string]int64

// A generator draws random sets over its names.
type generator struct {
	*rand.Rand
	names []string
}

// forSeeds runs a property with count seeded generators.
func forSeeds(t *testing.T, count int, property func(*testing.T, generator)) {
	t.Helper()
	for seed := range uint64(count) {
		err := Try(func() error {
			property(t, generator{rand.New(rand.NewPCG(seed, 1)), []string{"x", "y", "z"}})
			return nil
		})
		if err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func (g generator) between(low, high int64) int64 { return low + g.Int64N(high-low+1) }

func (g generator) affine() Expr {
	e := Const(g.between(-5, 5))
	for _, name := range g.names {
		e = e.Add(Var(name).Scale([]int64{0, 0, 0, 0, 1, 1, -1, -1, 2, -2, 3, -3}[g.IntN(12)]))
	}
	return e
}

func (g generator) expr() Expr {
	if g.IntN(6) == 0 {
		return g.affine().Add(g.affine().FloorDiv(g.between(2, 4)).Scale(g.between(-2, 2)))
	}
	return g.affine()
}

func (g generator) constraint() Constraint {
	if g.IntN(12) == 0 {
		return EQ(g.affine().Mod(g.between(2, 3)), Const(0))
	}
	return Constraint{g.expr(), g.IntN(8) == 0}
}

// set returns a union that may be unbounded.
func (g generator) set() Set {
	var s Set
	for range 1 + g.IntN(2) {
		c := Where()
		for range 1 + g.IntN(3) {
			c = c.And(g.constraint())
		}
		s = s.Union(c)
	}
	return s
}

// boxed returns a union that lies in the box.
func (g generator) boxed() Set {
	s := g.set()
	for _, name := range g.names {
		s = s.And(GE(Var(name), Const(-radius)), LE(Var(name), Const(radius)))
	}
	return s
}

// box yields base extended by every value of the names up to a magnitude, in lexicographic order.
func box(base point, magnitude int64, names ...string) iter.Seq[point] {
	return func(yield func(point) bool) {
		p := point{}
		maps.Copy(p, base)
		var walk func([]string) bool
		walk = func(names []string) bool {
			if len(names) == 0 {
				return yield(p)
			}
			for v := -magnitude; v <= magnitude; v++ {
				if p[names[0]] = v; !walk(names[1:]) {
					return false
				}
			}
			return true
		}
		walk(names)
	}
}

// has evaluates s at a point, without the solver.
func has(s Set, p point) bool {
	return slices.ContainsFunc(s.disjuncts, func(c conjunction) bool {
		return !slices.ContainsFunc(c, func(k Constraint) bool {
			v := k.Expr.Eval(p)
			return v < 0 || k.Equality && v != 0
		})
	})
}

// points lists the points of s in the box that extend base, in lexicographic order.
func points(s Set, base point, names ...string) []point {
	var result []point
	for p := range box(base, radius, names...) {
		if has(s, p) {
			result = append(result, maps.Clone(p))
		}
	}
	return result
}

// checkPoints compares got with a predicate on the box and a margin around it.
func checkPoints(t *testing.T, what string, got Set, names []string, want func(point) bool) {
	t.Helper()
	for p := range box(nil, radius+1, names...) {
		if has(got, p) != want(p) {
			t.Errorf("%s = %v is wrong at %v", what, got, p)
			return
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func where(condition string) Set { return must(ParseCondition(condition)) }
