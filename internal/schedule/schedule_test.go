package schedule_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"polyloop/internal/schedule"
	"polyloop/internal/testregion"
	"polyloop/presburger"
)

func point(values map[string]int64) presburger.Set {
	set := presburger.Where()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		set = set.And(presburger.EQ(presburger.Var(name), presburger.Const(values[name])))
	}
	return set
}

// Every instance must come back from its place in the loops, and no other place may be in the domain.
func TestPlaceInvertsThePath(t *testing.T) {
	const (
		triangle = "for i in 0..n for j in i..n A[i][j] = x[i + 2*j];"
		strided  = "for (int i = n; i > 0; i -= 2) for (int j = 1; j < n; j += 3) A[i][j] = x[j/2];"
		n        = 6
	)
	for _, source := range []string{triangle, strided} {
		for _, steps := range []string{
			"", "interchange(i, j)", "reverse(j); shift(i, 3)", "skew(j, i, -2)", "unimodular([[2, 3], [1, 2]])",
			"tile(i, j, 2, 3)", "skew(j, i, 1); tile(j, 4); tile(j_tile, 2)", "jam(i, 2); vectorise(j, 4)",
			"schedule(i, [p], S0: [2i + 3j])", "schedule(i, [p, q], S0: [i + j, i - j])", "schedule(i, [p], S0: [j mod 3])",
		} {
			t.Run(steps, func(t *testing.T) {
				leaf := testregion.Apply(t, source, steps).Tree.Leaves[0]
				placed := leaf.Place()
				rest := placed.Domain.Intersect(point(map[string]int64{"n": n}))
				for k := range int64((n + 1) * (n + 1)) {
					instance := map[string]int64{"n": n, "i": k / (n + 1), "j": k % (n + 1)}
					if !leaf.Domain.Intersect(point(instance)).IsEmpty() {
						rest = rest.Subtract(expectRoundTrip(t, placed, instance)).Coalesce()
					}
				}
				if extra, found := rest.Sample(); found {
					t.Errorf("no instance runs at %v", extra)
				}
			})
		}
	}
}

// expectRoundTrip returns the place of an instance.
func expectRoundTrip(t *testing.T, placed *schedule.Placed, instance map[string]int64) presburger.Set {
	t.Helper()
	leaf, place := placed.Leaf, map[string]int64{"n": instance["n"]}
	for depth, level := range leaf.Path {
		place[schedule.Dim(depth)] = level.At.Eval(instance)
	}
	if placed.Domain.Intersect(point(place)).IsEmpty() {
		t.Errorf("%v is lost", instance)
	}
	got := slices.Concat(placed.Counters, placed.Write.Subscripts, placed.Reads[0].Subscripts)
	want := slices.Concat([]presburger.Expr{presburger.Var("i"), presburger.Var("j")}, leaf.Write.Subscripts, leaf.Reads[0].Subscripts)
	for k := range want {
		if got[k].Eval(place) != want[k].Eval(instance) {
			t.Errorf("at %v, %v is not %v", instance, got[k], want[k])
		}
	}
	return point(place)
}

func TestTiledSubscriptsAreAffine(t *testing.T) {
	placed := testregion.Apply(t, "for j in 0..n x[j] = 0;", "vectorise(j, 8)").Tree.Leaves[0].Place()
	testregion.Expect(t, placed.Write.String(), "x[8*#0 + #1]")
}

func TestNests(t *testing.T) {
	tree := schedule.New(testregion.Model(t, "for i in 0..n { x[i] = 0; for (int j = 9; j > 2; j--) x[i] += A[i][j]; } g = 1;"))
	testregion.Expect(t, tree.Root().String(), `
i: S0 at i, S1 at i
  S0
  j: S1 at -j
    S1
S2`)
	outer, inner := tree.Around(tree.Leaves[1], 0), tree.Around(tree.Leaves[1], 1)
	for _, test := range []struct{ what, got, want string }{
		{"loops around all", fmt.Sprint(tree.Root().Perfect(), outer.Perfect(), inner.Perfect()), "0 1 1"},
		{"children", fmt.Sprint(len(tree.Root().Children()), len(outer.Body().Children())), "2 2"},
		{"range", fmt.Sprint(inner.Range(inner.Row(1))), "-9 7 true"},
		{"names", outer.UnusedName("j") + " " + outer.UnusedName("k"), "j2 k"},
		{"fixed rows", fmt.Sprint(inner.Fixes(schedule.Row{presburger.Var("i").Scale(2).Add(presburger.Var("n"))}), inner.Fixes(inner.Row(1))), "true false"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %s, want %s", test.what, test.got, test.want)
		}
	}
}
