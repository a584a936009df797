package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/testregion"
)

func TestShortForms(t *testing.T) {
	const threeLoops = twoLoops + " for i in 0..n u[i] = 0;"
	for _, test := range []struct{ source, steps, want string }{
		{square, "tile(i, j, 32); parallelize(i_tile)", "tile(i, j, 32, 32); parallel(i_tile)"},
		{square, "skew(j, i)", "skew(j, i, 1)"},
		{square, "vectorize(j)", "vectorise(j, 4)"},
		{"for i in 0..n u[i] = v[i];", "vectorise(i)", "vectorise(i, 8)"},
		{threeLoops, "fuse(i)", "fuse(S0.i, S1.i); fuse(S1.i, S2.i)"},
		{threeLoops, "fuse(S1.i)", "fuse(S1.i, S2.i)"},
		{twoLoops, "fuse(i, i)", "fuse(S0.i, S1.i)"},
		{square, "fuse(i)", "no loop i is directly followed by another i; name both loops, as in fuse(S0.i, S1.j)"},
		{square, "split(j, 100)", "split(S0, j <= 99); distribute(j, [S0a], [S0b])"},
		{"for (int i = n; i > 0; i--) x[i] = 0;", "split(i, n - 2)", "split(S0, i <= n - 3); distribute(i, [S0b], [S0a])"},
		{square, "split(j, 0)", "all iterations lie on one side of 0; tile(j, SIZE) cuts a loop into pieces of a size"},
		{square, "split(S0, 9)", "a statement is split by a condition, as in split(S0, i < 9)"},
		{square, "split(i, i < 9)", "there is no statement i; the statements are S0; a loop is split at a value, as in split(i, 100)"},
		{cube, "tile(k, j, i, 64); pack(B)", "tile(k, j, i, 64, 64, 64); pack(S0.j_tile, B[k][j])"},
		{cube, "pack(i, A)", "pack(S0.i, A[i][k])"},
		{cube, "pack(B)", "B is not tiled: tile first, or name the loop in each iteration of which it is copied, as in pack(S0.i, B[k][j])"},
		{"for i in 0..n for j in 0..n A[i][j] = x[i] * x[j];", "pack(i, x)", "x is read in several places: write pack(S0.i, x[i]) or pack(S0.i, x[j])"},
		{cube, "pack(Z)", "no statement reads an array Z"},
		{rowSums, "expand(g)", "expand(g, S0.i)"},
		{cube, "expand(C)", "C is not a temporary that each iteration of some loop writes before it reads it"},
		{square, "schedule({ S0[a, b] -> [b, a + b] })", "schedule([c0, c1], S0: [j, i + j])"},
		{twoLoops, "schedule([n] -> { S0[i] -> [n - i]; S1[i] -> [n - i, 1] })", "schedule([c0, c1], S0: [-i + n, 0], S1: [-i + n, 1])"},
		{square, "schedule({ S0[i] -> [i] })", "the instances of S0 are S0[i, j]"},
		{square, "schedule({ S0[i, j] -> [k] : k > i })", "S0 needs one expression for each new loop, and no condition"},
		{twoLoops, "schedule({ S0[i] -> [i] })", "the region has 2 statements, but 1 are placed"},
	} {
		t.Run(test.steps, func(t *testing.T) {
			editor, err := testregion.Try(t, test.source, test.steps)
			if err != nil {
				if !strings.HasSuffix(fmt.Sprint(err), ": "+test.want) {
					t.Errorf("got %v, want %s", err, test.want)
				}
				return
			}
			testregion.Expect(t, editor.Applied.String(), test.want)
			testregion.Expect(t, testregion.Apply(t, test.source, test.want).Tree.Root().String(), editor.Tree.Root().String())
		})
	}
}
