package deps_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/testregion"
	"polyloop/presburger"
)

// expectSets compares sets by their points.
func expectSets(t *testing.T, got map[string]presburger.Set, want map[string]string) {
	t.Helper()
	if gotKeys, wantKeys := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); !slices.Equal(gotKeys, wantKeys) {
		t.Fatalf("got %q, want %q", gotKeys, wantKeys)
	}
	for key, text := range want {
		set, err := presburger.ParseCondition(text)
		if err != nil {
			t.Fatal(err)
		}
		if !set.IsSubset(got[key]) || !got[key].IsSubset(set) {
			t.Errorf("%s: got %s, want %s", key, got[key].Condition(), text)
		}
	}
}

func TestDependences(t *testing.T) {
	for _, test := range []struct {
		source string
		want   map[string]string
	}{
		{"for i in 0..n x[i] = y[i];", nil},
		{"for i in 0..n x[2*i] = x[2*i + 1];", nil},
		{"for i in 1..n x[i] = x[i - 1];", map[string]string{"S0 S0 flow": "1 <= i and i' = i + 1 and i' < n"}},
		{"for (int i = n; i > 0; i--) x[i] = x[i - 1];", map[string]string{"S0 S0 anti": "i <= n and i' = i - 1 and i' > 0"}},
		{"for (int i = 3; i < n; i += 2) x[i] = x[i - 3] + x[i + 4];",
			map[string]string{"S0 S0 anti": "i >= 3 and i mod 2 = 1 and i' = i + 4 and i' < n"}},
		{"for i in 0..n for j in 0..n A[i][j] = A[j][i];", map[string]string{
			"S0 S0 flow": "0 <= i < j < n and i' = j and j' = i",
			"S0 S0 anti": "0 <= i < j < n and i' = j and j' = i"}},
		{"for i in 0..n { g = x[i]; y[i] = g; }", map[string]string{
			"S0 S0 output": "0 <= i < i' < n", "S0 S1 flow": "0 <= i <= i' < n", "S1 S0 anti": "0 <= i < i' < n"}},
		{"for i in 0..n g += x[i];", map[string]string{"S0 S0 flow, anti and output": "0 <= i < i' < n"}},
		{"for i in 0..n u[0] += v[i];", map[string]string{"S0 S0 commutes": "0 <= i < i' < n"}},
		{"for i in 0..n { u[i] += 2; u[i] -= v[i]; }", map[string]string{"S0 S1 commutes": "0 <= i = i' < n"}},
		{"for i in 0..n { u[i] += 2; u[i] ^= v[i]; }", map[string]string{"S0 S1 flow, anti and output": "0 <= i = i' < n"}},
	} {
		t.Run(test.source, func(t *testing.T) {
			tree := schedule.New(testregion.Model(t, test.source))
			got := map[string]presburger.Set{}
			for _, d := range deps.New(tree.Region).Within(tree, tree.Root()) {
				kind := d.Kind.String()
				if d.Commutes {
					kind = "commutes"
				}
				key := d.From.Name + " " + d.To.Name + " " + kind
				got[key] = got[key].Union(d.Pairs)
			}
			expectSets(t, got, test.want)
		})
	}
}

func TestWithinLeavesOutWhatOuterLoopsCarry(t *testing.T) {
	tree := schedule.New(testregion.Model(t, "for i in 1..n for j in 1..n A[i][j] = A[i - 1][j] + A[i][j - 1];"))
	open := deps.New(tree.Region).Within(tree, tree.Around(tree.Leaves[0], 1))
	if len(open) != 1 || !open[0].Pairs.Implies(presburger.EQ(open[0].DistanceAt(1), presburger.Const(1))) {
		t.Errorf("got %v, want one dependence of distance 1", open)
	}
}

// TestDataflow follows the array that the first statement writes.
func TestDataflow(t *testing.T) {
	for _, test := range []struct {
		source string
		want   map[string]string
	}{
		{"for i in 0..n { g = 0; for k in 0..m g += A[i][k]; x[i] = g; }", map[string]string{
			"S0 to S1": "0 <= i = i' < n and k' = 0 and m > 0",
			"S1 to S1": "0 <= i = i' < n and 0 <= k and k' = k + 1 and k' < m",
			"S0 to S2": "0 <= i = i' < n and m <= 0",
			"S1 to S2": "0 <= i = i' < n and k = m - 1 and m > 0",
			"final S0": "i = n - 1 and n > 0 and m <= 0",
			"final S1": "i = n - 1 and n > 0 and k = m - 1 and m > 0"}},
		{"for (int i = n; i > 0; i--) t = t + x[i];", map[string]string{
			"S0 to S0": "i <= n and i' = i - 1 and i' > 0", "live into S0": "true"}},
		{"for i in 0..n for j in 0..n x[i + j] = 1;", map[string]string{
			"final S0": "0 <= i < n and 0 <= j < n and (i = n - 1 or j = 0)"}},
		{"for i in 0..n { t = 0; if (x[i] > 0) t = 1; y[i] = t; }", map[string]string{
			"S0 to S1": "0 <= i = i' < n", "S1 to S2": "0 <= i = i' < n"}},
	} {
		t.Run(test.source, func(t *testing.T) {
			region := testregion.Model(t, test.source)
			dataflow := deps.New(region).Dataflow(region.Statements[0].Write.Array)
			got := map[string]presburger.Set{}
			for _, flow := range dataflow.Flows {
				key := flow.Writer.Name + " to " + flow.Reader.Statement.Name
				got[key] = got[key].Union(flow.Pairs)
			}
			for _, read := range dataflow.LiveIn {
				got["live into "+read.Statement.Name] = presburger.Where()
			}
			for writer, instances := range dataflow.Final {
				got["final "+writer.Name] = instances
			}
			expectSets(t, got, test.want)
		})
	}
}

// Writers that cover each other, or that the text orders, need few comparisons. Others run out of them.
func TestDataflowOfManyWriters(t *testing.T) {
	for statement, fits := range map[string]bool{
		"x[i] = x[i] * %d;":                           true,
		"for j in %d..n g += A[i][j];":                true,
		"for j in 0..n x[j + %d] = x[j] + x[j + 50];": false,
	} {
		var body strings.Builder
		for number := range 100 {
			fmt.Fprintf(&body, statement, number)
		}
		region := testregion.Model(t, "for i in 0..m {"+body.String()+"}")
		err := presburger.Try(func() error {
			deps.New(region).Dataflow(region.Statements[0].Write.Array)
			return nil
		})
		if (err == nil) != fits {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

func names(statements []*model.Statement) string {
	var all []string
	for _, s := range statements {
		all = append(all, s.Name)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestWebOfTheFirstWrite(t *testing.T) {
	for source, want := range map[string]string{
		"for i in 0..n for j in 0..n { g = A[i][j]; B[i][j] = g; }":               "S0 to S1, private in 2, live-in false",
		"for i in 0..n { t = 0; for j in 0..n t += A[i][j]; x[i] = t; }":          "S0 S1 to S1 S2, private in 1, live-in false",
		"for i in 0..n { g = x[i]; y[i] = g; g = A[i][0]; B[i][0] = g; }":         "S0 to S1, private in 1, live-in false",
		"for i in 0..n t += x[i];":                                                "S0 to S0, private in 0, live-in true",
		"for i in 0..n { for j in 0..n t = A[i][j]; x[i] = t; }":                  "S0 to S1, private in 1, live-in false",
		"for i in 0..n { for j in 0..m t = A[i][j]; x[i] = t; }":                  "S0 to S1, private in 1, live-in true",
		"for i in 0..n { for j in 0..n x[j] = i; for j in 0..n A[i][j] = x[j]; }": "S0 to S1, private in 1, live-in false",
	} {
		t.Run(source, func(t *testing.T) {
			region := testregion.Model(t, source)
			web := deps.New(region).WebOf(region.Statements[0])
			var readers []*model.Statement
			for _, read := range web.Readers {
				readers = append(readers, read.Statement)
			}
			testregion.Expect(t, fmt.Sprintf("%s to %s, private in %d, live-in %t", names(web.Writers), names(readers), web.Private, web.LiveIn), want)
		})
	}
}

func TestReductions(t *testing.T) {
	for statement, want := range map[string]deps.Reduction{
		"u[0] += v[i]":                          deps.Sum,
		"u[0] = v[i] + (u[0] - 3)":              deps.Sum,
		"h[0] += v[i]":                          deps.Sum,
		"u[0] += u[i]":                          deps.Sum,
		"u[0] &= v[i]":                          deps.BitAnd,
		"u[0] = v[i] | u[0]":                    deps.BitOr,
		"u[0] ^= v[i]":                          deps.BitXor,
		"u[0] = v[i] < u[0] ? v[i] : u[0]":      deps.Minimum,
		"u[0] = v[i] >= u[0] ? u[0] : v[i]":     deps.Minimum,
		"u[0] = v[i] <= u[0] ? u[0] : v[i]":     deps.Maximum,
		"u[0] = v[i] > 3 ? u[0] + 1 : u[0]":     deps.Sum,
		"u[0] = u[0] > 3 ? u[0] + 1 : u[0]":     deps.NotReduction,
		"g += x[i]":                             deps.NotReduction,
		"g = x[i] < g ? x[i] : g":               deps.NotReduction,
		"u[0] += x[i]":                          deps.NotReduction,
		"u[0] = v[i] - u[0]":                    deps.NotReduction,
		"u[0] += u[0]":                          deps.NotReduction,
		"u[0] = 2*u[0] + v[i]":                  deps.NotReduction,
		"u[0] = (short)u[0] + v[i]":             deps.NotReduction,
		"u[0] = (u[0] ^ 1) + v[i]":              deps.NotReduction,
		"u[0] = u[1] + v[i]":                    deps.NotReduction,
		"u[0] = v[i] < u[0] ? v[i + 1] : u[0]":  deps.NotReduction,
		"u[0] = v[i] == u[0] ? v[i] : u[0]":     deps.NotReduction,
		"u[0] = u[0] + 1 < u[0] ? u[0] + 1 : 0": deps.NotReduction,
		"h[0] = v[i] < h[0] ? v[i] : h[0]":      deps.NotReduction,
	} {
		if got := deps.ReductionOf(testregion.Model(t, "for i in 0..n "+statement+";").Statements[0]); got != want {
			t.Errorf("%s: got reduction %d, want %d", statement, got, want)
		}
	}
}
