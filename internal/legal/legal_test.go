package legal_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/legal"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/testregion"
	"polyloop/presburger"
)

const (
	diagonal  = "for i in 1..n for j in 0..n A[i][j] = A[i - 1][j + 1];"
	stencil   = "for i in 1..n for j in 1..n A[i][j] = A[i - 1][j] + A[i][j - 1];"
	producer  = "for i in 0..n x[i] = i; for i in 0..n y[i] = x[i + 1];"
	rowSums   = "for i in 0..n { g = 0; for j in 0..m g += A[i][j]; x[i] = g; }"
	total     = "for i in 0..n for j in 0..n u[0] += M[i][j];"
	broadcast = "for i in 0..n for j in 0..n A[i][j] = x[j];"
)

func TestAccepts(t *testing.T) {
	for _, test := range []struct{ source, steps string }{
		{diagonal, ""},
		{diagonal, "reverse(j); parallel(j)"},
		{diagonal, "vectorise(j, 8)"},
		{diagonal, "skew(j, i, 1); tile(i, j, 4, 4)"},
		{stencil, "tile(i, j, 4, 4); wavefront(i_tile, j_tile)"},
		{stencil, "jam(i, 4)"},
		{producer, "shift(S1.i, 1); fuse(S0.i, S1.i)"},
		{rowSums, "expand(g, i); distribute(i); interchange(i, j)"},
		{rowSums, "expand(g, i); contract(g_i, i); parallel(i)"},
		{total, "reverse(i); interchange(i, j); vectorise(j, 8)"},
		{total, "parallel(i)"},
		{"for i in 0..n for j in 0..n A[i][j] = 1 / x[j] + 2 / x[i];", "tile(i, 4); hoist(i_tile, i); hoist(i, j)"},
		{broadcast, "pack(i, x[j]); split(S0, j < i); parallel(i)"},
		{"for i in 0..n { t = 0; if (x[i] > 0) t = x[i]; y[i] = t; }", "expand(t, i); vectorise(i, 4)"},
	} {
		editor := testregion.Apply(t, test.source, test.steps)
		if err := legal.Check(editor.Tree, editor.Analysis); err != nil {
			t.Errorf("%s: %v", test.steps, err)
		}
	}
}

func TestRejects(t *testing.T) {
	for _, test := range []struct{ source, steps, want string }{
		{diagonal, "interchange(i, j)", "flow on A: S0(i=1, j=1) at 4:57, S0(i=2, j=0) at 4:67: swap in j"},
		{diagonal, "tile(i, j, 4, 4)", "flow on A: S0(i=1, j=4) at 4:57, S0(i=2, j=3) at 4:67: swap in j_tile"},
		{diagonal, "jam(i, 2)", "flow on A: S0(i=2, j=1) at 4:57, S0(i=3, j=0) at 4:67: swap in j"},
		{diagonal, "parallel(i)", "flow on A: S0(i=1, j=1) at 4:57, S0(i=2, j=0) at 4:67: side by side in i"},
		{stencil, "vectorise(j, 4)", "flow on A: S0(i=1, j=1) at 4:57, S0(i=1, j=2) at 4:81: side by side in j"},
		{producer, "fuse(S0.i, S1.i)", "flow on x: S0(i=1) at 4:29, S1(i=0) at 4:74: swap in i"},
		{"for i in 0..n { x[i] = 0; y[i] = x[i]; }", "distribute(i, [S1], [S0])", "flow on x: S0(i=0) at 4:31, S1(i=0) at 4:48: swap"},
		{"for i in 0..n for j in 0..n u[j] += M[i][j];", "parallel(i)", "flow on u: S0(i=0, j=0) at 4:57, S0(i=1, j=0) at 4:57: side by side in i"},
		{"for i in 0..n g += x[i];", "reverse(i)", "flow on g: S0(i=0) at 4:29, S0(i=1) at 4:29: swap in i"},
		{"for i in 0..n { u[0] += v[i]; u[0] |= 1; }", "distribute(i)", "flow on u: S1(i=0) at 4:45, S0(i=1) at 4:31: swap"},
		{"for i in 0..n { u[0] += v[i]; v[i] = u[0]; }", "vectorise(i, 4)", "flow on u: S0(i=0) at 4:31, S1(i=1) at 4:52: side by side in i"},
		{rowSums, "expand(g, i); contract(g_i, i); shift(S2.i, 1)", "flow on g_i: S0(i=0) at 4:31, S2(i=0) at 4:87: separated in i"},
		{rowSums, "expand(g, i); contract(g_i, i); distribute(i)", "f.c:4:31: i is no longer an ordinary loop around all uses of g_i"},
		{rowSums, "expand(g, i); contract(g_i, i); unroll(i, 2)", "f.c:4:31: i is no longer an ordinary loop around all uses of g_i"},
		{"for i in 0..n for j in 1..n x[j] = x[j - 1];", "pack(i, x[j - 1])", "flow on x: S0(i=0, j=1) at 4:57, x_pack(i=0, j=2) at 4:64: swap"},
		{"for i in 0..n for j in 0..n x[j] = 1 / x[0];", "hoist(i, j)", "flow on x: S0(i=0, j=0) at 4:57, S0_hoist(i=0, j=1) at 4:68: swap"},
		{broadcast, "pack(i, x[j]); shift(S0.i, 1)", "f.c:4:67: x_pack would not hold what S0 reads from it"},
		{broadcast, "pack(i, x[j]); fuse(x_pack.j, S0.j)", "f.c:4:67: x_pack would not hold what S0 reads from it"},
	} {
		t.Run(test.steps, func(t *testing.T) {
			editor := testregion.Apply(t, test.source, test.steps)
			testregion.Expect(t, summary(legal.Check(editor.Tree, editor.Analysis)), test.want)
		})
	}
}

func summary(err error) string {
	d, _ := errors.AsType[*diag.Diagnostic](err)
	if d == nil || d.Conflict == nil {
		return fmt.Sprint(err)
	}
	c := d.Conflict
	return strings.TrimSuffix(fmt.Sprintf("%s on %s: %v at %d:%d, %v at %d:%d: %s in %s", c.Kind, c.Array,
		c.First, c.First.Pos.Line, c.First.Pos.Column, c.Second, c.Second.Pos.Line, c.Second.Pos.Column,
		[]string{"swap", "side by side", "separated"}[c.Fault], c.Loop), " in ")
}

func TestRefusalTellsTheStory(t *testing.T) {
	editor := testregion.Apply(t, "for i in -9..m for j in -9..-1 A[i + 9][j + 10] = A[i + 10][j + 9];", "interchange(i, j)")
	testregion.Expect(t, fmt.Sprint(legal.Check(editor.Tree, editor.Analysis)), `
f.c:4:79: the plan breaks the anti dependence on A
  f.c:4:79: first S0(i=-1, j=-2) reads A[9][7]
  f.c:4:60: then S0(i=0, j=-3) writes it
  with m=1, these two would swap in the loop j`)
}

// The check trusts no step, so it must also catch trees that only a faulty one could make.
func TestRejectsDamagedTrees(t *testing.T) {
	edit := func(name string, change func(*model.Statement)) func(*schedule.Tree) {
		return func(tree *schedule.Tree) {
			for _, leaf := range tree.Leaves {
				if leaf.Name == name {
					leaf.Edit(change)
				}
			}
		}
	}
	for _, test := range []struct {
		damage func(*schedule.Tree)
		want   string
	}{
		{edit("S2", func(s *model.Statement) { s.Domain = presburger.Where() }), "f.c:4:80: S2 would run instances twice, or ones that the source lacks"},
		{edit("S2", func(s *model.Statement) { s.Domain = presburger.Set{} }), "f.c:4:80: some instances of S2 would not run"},
		{edit("S1", func(s *model.Statement) { s.Value = s.Value.Args[0] }), "f.c:4:66: S1 would compute another value than the source does"},
		{edit("S2", func(s *model.Statement) { s.Write.Subscripts = []presburger.Expr{{}} }), "f.c:4:80: S2 would touch another cell than the source does"},
		{edit("S2", func(s *model.Statement) { s.Reads[0].Subscripts = []presburger.Expr{{}} }), "f.c:4:87: S2 would not see the g that S0 writes"},
		{edit("S1out", func(s *model.Statement) { s.Domain = presburger.Set{} }), "f.c:4:66: the final value of g would be lost"},
	} {
		editor := testregion.Apply(t, rowSums, "expand(g, i)")
		test.damage(editor.Tree)
		testregion.Expect(t, fmt.Sprint(legal.Check(editor.Tree, editor.Analysis)), test.want)
	}
}
