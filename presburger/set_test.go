package presburger

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// checkShape requires got to have the points of want, and no more disjuncts,
// constraints or divisions.
func checkShape(t *testing.T, what string, got Set, want string) {
	t.Helper()
	measure := func(s Set) (size [3]int) {
		for _, c := range s.disjuncts {
			size[0]++
			for _, k := range c {
				size[1]++
				size[2] += len(k.Expr.appendDivs(nil))
			}
		}
		return size
	}
	a, b := measure(got), measure(where(want))
	if !got.Equal(where(want)) || a[0] > b[0] || a[1] > b[1] || a[2] > b[2] {
		t.Errorf("%s:\n got %s\nwant %s", what, got.Condition(), want)
	}
}

func TestEliminate(t *testing.T) {
	for _, c := range []struct{ set, names, want string }{
		{"0 <= j < i < n", "j", "0 < i < n"},
		{"0 <= i < n", "other", "0 <= i < n"},
		{"i = 2k + 1 and 0 <= k < n", "k", "i mod 2 = 1 and 0 < i < 2n"},
		{"i = 6a + 10b", "a b", "i mod 2 = 0"},
		{"0 <= i < n and i mod 3 = 2", "i", "n >= 3"},
		{"m <= 3i <= n", "i", "3*floor((m + 2)/3) <= n"},
		{"0 <= i < n and 32t <= i < 32t + 32", "t", "0 <= i < n"},
		{"0 <= j < n and a = floor(j/240) and b = floor(j/24)", "j", "a >= 0 and 24b < n and 10a <= b < 10a + 10"},
		{"0 <= j < n and a = floor(j/256) and b = floor(j/24)", "j b", "0 <= 256a < n"},
		{"0 <= t < m and 0 <= i < n and b = floor((2t + i)/32)", "t i", "m > 0 and n > 0 and 0 <= 32b <= 2m + n - 3"},
		{"0 <= i, j < n and 10000019i + 7 >= 9999991j and 5000011i <= 9999973j + 70000027", "i j", "n > 0"},
		{"3 <= i, j < n and 10000019i + 7 >= 9999991j and 5000011i <= 9999973j + 70000027", "i j", "n > 3"},
		{"0 <= i < n <= 9223372036854775807", "i", "0 < n <= 9223372036854775807"},
		{"0 <= a, b and i = 3a + 5b", "a b", "i >= 0 and 5*floor(2i/5) >= 5*floor((i + 2)/3)"},
	} {
		checkShape(t, c.set, where(c.set).Eliminate(strings.Fields(c.names)...), c.want)
	}
}

func TestShadow(t *testing.T) {
	for _, c := range []struct{ set, names, want string }{
		{"i = 2k + 1 and 0 <= k < n", "k", "0 < i < 2n"},
		{"0 <= i < n and t = floor(i/32) and n mod 2 = 0", "i", "0 <= 32t < n and n mod 2 = 0"},
		{"m <= 3i <= n or 0 < 2i < 2", "i", "m <= n"},
	} {
		checkShape(t, c.set, where(c.set).Shadow(strings.Fields(c.names)...), c.want)
	}
}

func TestLexMaxOver(t *testing.T) {
	for _, c := range []struct{ set, names, want string }{
		{"0 <= j <= i < n", "i j", "i = n - 1 and j = n - 1 and n > 0"},
		{"0 <= i < n and i < m", "i", "i = n - 1 and 0 < n <= m or i = m - 1 and 0 < m < n"},
		{"0 <= 3i <= n", "i", "i = floor(n/3) and n >= 0"},
		{"0 <= i < n and floor(i/32) = t", "i", "i = 32t + 31 and t >= 0 and 32t + 32 <= n or i = n - 1 and t >= 0 and 32t < n < 32t + 32"},
		{"0 <= i, j, a, b < n and (a < i or a = i and b < j)", "a b", "a = i and b = j - 1 and 0 <= i < n and 0 < j < n or a = i - 1 and b = n - 1 and j = 0 and 0 < i < n"},
		{"0 <= t < n and a = floor(t/4) and b = t", "a b t", "a = floor((n - 1)/4) and b = n - 1 and t = n - 1 and n > 0"},
		{"i >= 0", "i", "false"},
		{"i <= 0", "i j", "false"},
		{"i <= 0 or n > 0", "i", "i = 0 and n <= 0"},
		{"i = 1 and j = 1 or i = n and j >= 0", "i j", "i = 1 and j = 1 and n <= 0"},
	} {
		checkShape(t, c.set, where(c.set).LexMaxOver(strings.Fields(c.names)...), c.want)
	}
}

func TestCoalesce(t *testing.T) {
	for _, c := range []struct{ set, want string }{
		{"0 <= i < 9 or 2 <= i < 5", "0 <= i < 9"},
		{"0 <= i < 5 or 5 <= i < 9", "0 <= i < 9"},
		{"0 <= i < 6 or 3 <= i < 9", "0 <= i < 9"},
		{"0 <= i < 4 or 5 <= i < 9", "0 <= i < 4 or 5 <= i < 9"},
		{"i = 0 or i = 2 or i = 1", "0 <= i <= 2"},
		{"i = 0 and n > 0 or 0 < i < n", "0 <= i < n"},
		{"i = 0 and j = 0 or i = 1 and j = 2", "0 <= i <= 1 and j = 2i"},
		{"0 <= j < i < n or 0 <= i = j < n or 0 <= i < j < n", "0 <= i, j < n"},
		{"0 <= i < n and (i mod 2 = 0 or i mod 2 = 1)", "0 <= i < n"},
		{"i mod 4 = 0 and (0 <= i <= 8 or 12 <= i <= 20)", "i mod 4 = 0 and 0 <= i <= 20"},
		{"0 <= i < n and (i < 8*floor(n/8) or i >= 8*floor(n/8))", "0 <= i < n"},
	} {
		checkShape(t, c.set, where(c.set).Coalesce(), c.want)
	}
}

func TestSimplifications(t *testing.T) {
	square := where("0 <= i, j < n")
	checkShape(t, "implicit equality", where("i <= j <= k <= i and i >= 0 and k >= -1").Simplify(), "i = j = k and i >= 0")
	checkShape(t, "integer equality", where("0 <= i <= 1 and i mod 2 = 0 or 0 < 2i < 2").Simplify(), "i = 0")
	checkShape(t, "subtract", square.Subtract(where("0 <= j < i < n")), "0 <= i <= j < n")
	checkShape(t, "subtract stride", square.Subtract(where("i mod 2 = 0")), "0 <= i, j < n and i mod 2 = 1")
	checkShape(t, "gist of a cover", where("i < j or i >= j").Gist(square), "true")
	checkShape(t, "gist of a union", where("i < 0 or n > i > j or i > j + 1 and j >= 0").Gist(square), "i > j")
	checkShape(t, "gist of a stride", where("i mod 2 = 0 and i > 0").Gist(where("i mod 4 = 0")), "i > 0")
	checkShape(t, "hull", Where(where("0 <= i < n and j = 0 or 2 <= i <= n and j = 3").Hull()...), "0 <= i <= n and 0 <= j <= 3")
	checkShape(t, "empty hull", Where(Set{}.Hull()...), "0 = 1")
}

func TestExtremes(t *testing.T) {
	n := Var("n")
	wide := Where(GE(n, Const(-math.MaxInt64)), LE(n, Const(math.MaxInt64)))
	if high, ok := wide.Max(n); !ok || high != math.MaxInt64 {
		t.Errorf("Max = %d, %v", high, ok)
	}
	if !wide.Implies(LE(n.FloorDiv(2), Const(1<<62-1))) || Where().IsSubset(wide) || Where().Implies(LE(n, Const(math.MaxInt64))) {
		t.Error("wrong implication at the end of the 64-bit range")
	}
	for _, text := range []string{"n < 5", "n = 0 or n < m", "0 < 2n < 2"} {
		if low, ok := where(text).Min(n); ok {
			t.Errorf("%s: Min = %d", text, low)
		}
	}
	if p, ok := where("i = 0 and j = 5 or i = 1 and j < 0").LexMinPoint(Var("i"), Var("j")); !ok || p["j"] != 5 {
		t.Errorf("an unbounded disjunct that loses gives %v, %v", p, ok)
	}
	if p, ok := where("i = 0 and j = 5 or i = 0 and j < 0").LexMinPoint(Var("i"), Var("j")); ok {
		t.Errorf("an unbounded disjunct that ties gives %v", p)
	}
}

func TestLimits(t *testing.T) {
	for name, operation := range map[string]func(){
		"overflow": func() { where("0 <= n <= 9223372036854775807").Max(Var("n").Scale(2)) },
		"disjuncts": func() {
			for s, i := Where(), 0; ; i++ {
				s = s.Intersect(where(fmt.Sprintf("x%d != 0", i)))
			}
		},
		"steps": func() {
			var cube []Constraint
			for i := range 40 {
				x := Var(fmt.Sprint("x", i))
				cube = append(cube, GE(x, Const(0)), LE(x, Const(1)))
			}
			Generators(cube)
		},
	} {
		err := Try(func() error {
			operation()
			return nil
		})
		if _, ok := errors.AsType[*LimitError](err); !ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGenerators(t *testing.T) {
	for _, c := range []struct{ set, want string }{
		{"0 <= y <= x <= 2", "0,0/1 2,0/1 2,2/1"},
		{"x >= 0 and y >= 0 and 2x + 3y <= 1", "0,0/1 0,1/3 1,0/2"},
		{"1 <= y <= x", "1,0/0 1,1/0 1,1/1"},
		{"x = y", "-1,-1/0 0,0/1 1,1/0"},
		{"0 <= x <= 1 and 0 <= y <= 1 and x + y <= 2", "0,0/1 0,1/1 1,0/1 1,1/1"},
		{"x >= 0 and y = 0 and floor(x/4) <= 0", "0,0/1 3,0/1"},
		{"x > y > z > x", ""},
	} {
		got := mapSlice(Generators(where(c.set).disjuncts[0]), func(g Generator) string {
			return fmt.Sprintf("%d,%d/%d", g.Coordinates["x"], g.Coordinates["y"], g.Denominator)
		})
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.set, got, c.want)
		}
	}
}

// A linear function is least at a vertex, and scaling clears the denominators.
func TestGeneratorsAgainstMinima(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		s := Where()
		for range 2 + g.IntN(6) {
			s = s.And(Constraint{g.affine(), g.IntN(10) == 0}.tighten())
		}
		g.names = s.Params()
		objective := Expr{terms: g.affine().terms}
		generators, scale := Generators(s.disjuncts[0]), int64(1)
		for _, v := range generators {
			scale *= max(1, v.Denominator/GCD(scale, v.Denominator))
		}
		want, bounded := int64(math.MaxInt64), len(generators) > 0
		for _, v := range generators {
			if value := objective.Eval(v.Coordinates); v.Denominator > 0 {
				want = min(want, value*(scale/v.Denominator))
			} else if value < 0 {
				bounded = false
			}
		}
		for i := range s.disjuncts[0] {
			s.disjuncts[0][i].Expr.constant *= scale
		}
		if got, ok := s.Min(objective); ok != bounded || ok && got != want {
			t.Errorf("%v: Min(%v) = %d, %v, but the generators are %v", s, objective, got, ok, generators)
		}
	})
}
