package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/testregion"
)

const (
	square   = "for i in 0..n for j in 0..m A[i][j] = 2 * x[j] + y[i];"
	cube     = "for i in 0..n for j in 0..n for k in 0..n C[i][j] += A[i][k] * B[k][j];"
	rowSums  = "for i in 0..n { g = 0; for j in 0..m g += A[i][j]; x[i] = g; }"
	twoLoops = "for i in 0..n x[i] = 0; for i in 0..n y[i] = x[i];"
)

func TestTrees(t *testing.T) {
	for _, test := range []struct{ source, steps, want string }{
		{square, "interchange(i, j)", `
j: S0 at j
  i: S0 at i
    S0`},
		{cube, "permute(k, i, j)", `
k: S0 at k
  i: S0 at i
    j: S0 at j
      S0`},
		{square, "reverse(i); skew(j, i, 2)", `
i: S0 at -i
  j: S0 at -2*i + j
    S0`},
		{rowSums, "shift(i, 2); shift(S2.i, 1)", `
i: S0 at i + 2, S1 at i + 2, S2 at i + 3
  S0
  j: S1 at j
    S1
  S2`},
		{twoLoops, "fuse(i); scale(i, 2); scale(S1.i, 3)", `
i: S0 at 2*i, S1 at 6*i
  S0
  S1`},
		{square, "unimodular([[2, 1], [1, 1]])", `
i: S0 at 2*i + j
  j: S0 at i + j
    S0`},
		{square, "schedule(i, [j], S0: [i + j])", `
j: S0 at i + j
  i: S0 at i
    S0`},
		{rowSums, "distribute(i)", `
i: S0 at i
  S0
i: S1 at i
  j: S1 at j
    S1
i: S2 at i
  S2`},
		{rowSums, "distribute(i, [S2], [S0, S1])", `
i: S2 at i
  S2
i: S0 at i, S1 at i
  S0
  j: S1 at j
    S1`},
		{twoLoops, "fuse(S0.i, S1.i)", `
i: S0 at i, S1 at i
  S0
  S1`},
		{"for i in 0..n x[i] = 0; for j in 0..n for i in 0..n A[j][i] = 0;", "fuse(S0.i, j)", `
i: S0 at i, S1 at j
  S0
  i2: S1 at i
    S1`},
		{square, "tile(j, i, 8, 4); wavefront(j_tile, i_tile)", `
wave: S0 at floor(i/4) + floor(j/8)
  i_tile parallel: S0 at floor(i/4)
    i: S0 at i
      j: S0 at j
        S0`},
		{square, "parallel(i, j)", `
i parallel: S0 at i
  j parallel: S0 at j
    S0`},
		{square, "unroll(i, 2)", `
i_block: S0 at floor(i/2)
  i unrolled: S0 at i - 2*floor(i/2)
    j: S0 at j
      S0`},
		{square, "vectorise(j, 8); jam(i, 2)", `
i_block: S0 at floor(i/2)
  j_block: S0 at floor(j/8)
    i unrolled: S0 at i - 2*floor(i/2)
      j vector: S0 at j - 8*floor(j/8)
        S0`},
		{"for i in 3..7 x[i] = 0;", "unroll(i, 4)", `
i unrolled: S0 at i - 3
  S0`},
	} {
		t.Run(test.steps, func(t *testing.T) {
			testregion.Expect(t, testregion.Apply(t, test.source, test.steps).Tree.Root().String(), test.want)
		})
	}
}

func TestStatementsAndBuffers(t *testing.T) {
	for _, test := range []struct{ source, steps, want string }{
		{square, "split(S0, i < j)", `
S0a[i, j]: A[i][j] = 2.0 * x[j] + y[i] for 0 <= i < n and j < m and i < j
S0b[i, j]: A[i][j] = 2.0 * x[j] + y[i] for j <= i < n and 0 <= j < m`},
		{square, "pack(i, x[j])", `
x_pack[i, j]: x_pack[j] = 2.0 * x[j] for 0 <= i < n and 0 <= j < m
S0[i, j]: A[i][j] = x_pack[j] + y[i] for 0 <= i < n and 0 <= j < m
x_pack lives in i`},
		{"for i in 0..n for j in 0..m M[i][j] = v[j] > 0 && u[i] > 0 ? 7 / v[j] : 0;", "pack(i, v[j])", `
v_pack[i, j]: v_pack[j] = v[j] for 0 <= i < n and 0 <= j < m
S0[i, j]: M[i][j] = v_pack[j] > 0 && u[i]? > 0 ? 7 / v_pack[j] : 0 for 0 <= i < n and 0 <= j < m
v_pack lives in i`},
		{rowSums, "expand(g, i); contract(g_i, i)", `
S0[i]: g_i[i] = 0.0 for 0 <= i < n
S0out[i]: g = g_i[i] for i >= 0 and i = n - 1 and m <= 0
S1[i, j]: g_i[i] = g_i[i] + A[i][j] for 0 <= i < n and 0 <= j < m
S1out[i, j]: g = g_i[i] for i >= 0 and j >= 0 and i = n - 1 and j = m - 1
S2[i]: x[i] = g_i[i] for 0 <= i < n
g_i lives in i`},
	} {
		t.Run(test.steps, func(t *testing.T) {
			tree := testregion.Apply(t, test.source, test.steps).Tree
			var got strings.Builder
			for _, leaf := range tree.Leaves {
				fmt.Fprintln(&got, leaf.Statement)
			}
			for _, buffer := range tree.Buffers {
				fmt.Fprintln(&got, buffer.Array.Name, "lives in", buffer.Scope)
			}
			testregion.Expect(t, got.String(), test.want)
		})
	}
}

func TestStepsThatDoNotApply(t *testing.T) {
	manyTiles := ""
	for size := 100; size > 50; size-- {
		manyTiles += fmt.Sprintf("tile(i, %d);", size)
	}
	for _, test := range []struct{ source, steps, want string }{
		{square, "reverse(k)", "reverse(k): no statement is inside k; the loops are i, j"},
		{square, "reverse(S1.i)", "reverse(S1.i): there is no statement S1; the statements are S0"},
		{twoLoops, "reverse(i)", "reverse(i): i is ambiguous: write S0.i or S1.i"},
		{square, "interchange(i, i)", "interchange(i, i): i is named twice"},
		{square, "unroll(i, 2); reverse(i)", "reverse(i): i is already unrolled or vectorised"},
		{rowSums, "interchange(i, j)", "interchange(i, j): S0 is inside i but not inside j; distribute i first"},
		{rowSums, "skew(i, j, 1)", "skew(i, j, 1): S0 is inside i but not inside j; distribute i first"},
		{rowSums, "unimodular([[0, 1], [1, 0]])", "unimodular([[0, 1], [1, 0]]): the region does not begin with 2 loops around all its statements; name the loops after the matrix"},
		{square, "unimodular([[1, 0], [1]])", "unimodular([[1, 0], [1]]): the matrix needs one row and one column for each loop"},
		{square, "unimodular([[0, 2], [1, 0]])", "unimodular([[0, 2], [1, 0]]): the determinant is -2, not 1 or -1"},
		{square, "unimodular([[1, 1], [1, 1]])", "unimodular([[1, 1], [1, 1]]): the determinant is 0, not 1 or -1"},
		{square, "schedule(j, [i], S0: [j])", "schedule(j, [i], S0: [j]): an outer loop is already named i"},
		{rowSums, "schedule(i, [p], S0: [i])", "schedule(i, [p], S0: [i]): i has 3 statements, but 1 are placed"},
		{square, "schedule(i, [p, q], S0: [i])", "schedule(i, [p, q], S0: [i]): S0 needs one expression for each of [p, q]"},
		{square, "schedule(i, [p], S0: [k])", "schedule(i, [p], S0: [k]): k is neither a counter of S0 nor a size"},
		{rowSums, "distribute(i, [S0], [S1])", "distribute(i, [S0], [S1]): S2 is in no group"},
		{rowSums, "distribute(i, [S0, S1], [S1, S2])", "distribute(i, [S0, S1], [S1, S2]): [S1, S2] must list statements inside i, each once"},
		{twoLoops, "fuse(S1.i, S0.i)", "fuse(S1.i, S0.i): the second loop must directly follow the first"},
		{square, "split(S0, i >= 0)", "split(S0, i >= 0): the condition holds for all instances or for none"},
		{square, "pack(i, x[j]); split(x_pack, j > 2)", "split(x_pack, j >= 3): x_pack is a copy that the plan added"},
		{square, "wavefront(j, i)", "wavefront(j, i): j must be outside i"},
		{square, "vectorise(j, 4); vectorise(i, 4)", "vectorise(i, 4): S0 is already vectorised"},
		{"for i in 0..n u[i] /= v[i];", "vectorise(i, 4)", "vectorise(i, 4): S0 (f.c:4:29) has a division that could trap in a spare lane"},
		{square, "jam(i, 64); jam(j, 65)", "jam(j, 65): S0 would be repeated more than 4096 times"},
		{square, manyTiles, "tile(i, 62): a statement would be inside more than 40 loops"},
		{square, strings.Repeat("skew(i, j, 1000000); skew(j, i, 1000000);", 2), "skew(j, i, 1000000): a coefficient does not fit in 64 bits"},
		{square, "pack(i, x[i])", "pack(i, x[i]): no statement inside i reads x[i]"},
		{square, "pack(i, y[i])", "pack(i, y[i]): y[i] is a single cell inside i"},
		{square, "pack(i, x[j]); pack(i, x_pack[j])", "pack(i, x_pack[j]): x_pack is read only under a condition, or is packed already"},
		{"for i in 0..n for j in 0..m A[i][j] = y[i] > 0 ? x[j] : 0;", "pack(i, x[j])", "pack(i, x[j]): x is read only under a condition, or is packed already"},
		{rowSums, "expand(g, i); expand(g, i)", "expand(g, i): no statement inside the source loop i writes g"},
		{rowSums, "expand(g, j)", "expand(g, j): g carries a value into or out of an iteration of j"},
		{"for i in 0..n g += x[i];", "expand(g, i)", "expand(g, i): g is read before the region has written it"},
		{"for i in 0..n { for j in 0..m x[j] = i; for j in 0..m A[i][j] = x[j]; }", "pack(S1.i, x[j]); expand(x, i)", "expand(x, i): S1 reads a packed copy of x; expand first"},
		{square, "pack(i, x[j]); contract(x_pack, i)", "contract(x_pack, i): x_pack is not an array that expand made"},
		{rowSums, "expand(g, i); contract(g_i, j)", "contract(g_i, j): j does not enclose all uses of g_i"},
	} {
		t.Run(test.want, func(t *testing.T) {
			_, err := testregion.Try(t, test.source, test.steps)
			_, cause, _ := strings.Cut(fmt.Sprint(err), "f.c:3:1: cannot apply ")
			testregion.Expect(t, cause, test.want)
		})
	}
}

func TestNameIsAsShortAsCanBe(t *testing.T) {
	for source, want := range map[string]string{rowSums: "i", twoLoops: "S1.i"} {
		editor := testregion.Apply(t, source, "")
		testregion.Expect(t, editor.Name(editor.Tree.Leaves[1], "i").String(), want)
	}
}
