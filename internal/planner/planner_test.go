package planner_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"polyloop/internal/deps"
	"polyloop/internal/extract"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/legal"
	"polyloop/internal/plan"
	"polyloop/internal/planner"
	"polyloop/internal/target"
)

// choose returns the most ambitious plan for some loops on x86-64-v4, which must be legal.
func choose(t *testing.T, loops string, serial bool) *plan.Editor {
	t.Helper()
	editor, err := try(t, loops, serial)
	if err != nil {
		t.Fatal(err)
	}
	if err := legal.Check(editor.Tree, editor.Analysis); err != nil {
		t.Fatalf("%v: %v", editor.Applied, err)
	}
	return editor
}

func try(t *testing.T, loops string, serial bool) (*plan.Editor, error) {
	t.Helper()
	text := "void f(int n, int m, double A[n][n], double B[n][n], double C[n][n], double *x, double *y, int I[n][n], int *r, unsigned char U[n][n]) {\n" +
		"int i, j, k, t;\n#pragma scop\n" + loops + "\n#pragma endscop\n}\n"
	file, err := frontend.Read("f.c", []byte(text), frontend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	region, err := extract.Region(file.Regions[0])
	if err != nil {
		t.Fatal(err)
	}
	cpu, err := target.Lookup("x86-64-v4")
	if err != nil {
		t.Fatal(err)
	}
	return planner.Choose(region, deps.New(region), planner.Everything, planner.Options{Target: cpu, Serial: serial})
}

// over spells loops from 1 to n over the given counters.
func over(counters string) string {
	var text strings.Builder
	for _, c := range counters {
		fmt.Fprintf(&text, "for (%c = 1; %[1]c < n - 1; %[1]c++) ", c)
	}
	return text.String()
}

func TestPlans(t *testing.T) {
	tests := []struct{ name, loops, want string }{
		{"columns become rows", over("ji") + "A[i][j] = 2 * B[i][j];", `^interchange\(j, i\);.* parallel\(i.*vectorise\(j, `},
		{"a dot product is vectorised across results, and its scalar confined to a tile",
			over("ij") + "{ double s = 0; " + over("k") + "s += A[i][k] * B[j][k]; C[i][j] = s; }",
			`^expand\(s, S0.j\).*vectorise\(S1.j, 32\).*pack\(S1.k_tile, B\[j\]\[k\]\).*contract\(s_j, i_tile\)$`},
		{"a guarded minimum of sums is a product",
			over("ijk") + "if (A[i][k] + B[k][j] < C[i][j]) C[i][j] = A[i][k] + B[k][j];", `jam\(i, \d\); vectorise\(j, \d+\); pack`},
		{"the bulk of a triangular solve is packed",
			over("i") + "for (k = 0; k < i; k++) " + over("j") + "B[i][j] -= A[i][k] * B[k][j];", `split\(S0, k < \d+\*floor.*pack\(S0a.k_tile, B\[k\]\[j\]\)`},
		{"two sweeps are skewed, shifted and tiled in diamonds",
			over("t") + "{" + over("ij") + "B[i][j] = A[i-1][j] + A[i+1][j-1];" + over("ij") + "A[i][j] = B[i-1][j+1] + B[i+1][j]; }",
			`^schedule\(t, \[mirror, i_tile\], .*S1: \[floor\(\(-i \+ 2\*t \+ \d+\)/\d+\), floor\(\(i \+ 2\*t \+ 1\)/\d+\)\]\); wavefront`},
		{"a sweep in place has no diamonds", over("tij") + "A[i][j] = A[i-1][j] + A[i+1][j-1] + A[i][j+1];", `^schedule\(t, \[t, i\], S0: \[t, i \+ t\]\); tile\(t, i, `},
		{"a recurrence in both directions runs along diagonals", over("ij") + "A[i][j] = A[i-1][j] / A[i][j-1];", `\[i, i \+ j\].* jam\(j, 8\); vectorise\(i, (8|16)\)$`},
		{"recurrences along rows run in transposed squares", over("ij") + "A[i][j] += 0.5 * A[i][j-1];", `jam\(j, 8\); vectorise\(i, (8|16)\); prefetch`},
		{"a pivot is split off", over("kij") + "A[i][j] = A[i][j] * A[i][k] + A[k][j];", `^split\(S0, i < k\).*parallel.*vectorise`},
		{"a window stays one body",
			over("ij") + "{ double s = 0; for (k = -1; k <= 1; k++) s += x[k+1] * A[i+k][j]; B[i][j] = s; }", `unroll\(k, 3\); vectorise\(j, \d+\); prefetch.*; contract`},
		{"interleaved results are left to the compiler", over("i") + "{ y[2*i] = x[i]; y[2*i+1] = -x[i]; }", `^tile\(i, \d+\); parallel\(i_tile\)$`},
		{"an integer sum runs in threads and lanes", over("ij") + "r[0] += I[i][j];", `^parallel\(i\);.* vectorise\(j, `},
		{"divisions leave the loops that they do not depend on", over("ij") + "A[i][j] *= 1 / x[i] + 1 / y[j];", `hoist\(S0.j_tile, i\); hoist\(S0.i_block, j\); prefetch`},
		{"a computed factor makes a product", over("ijk") + "C[i][j] += A[i][k] * (1.0 / (j + k));", `vectorise\(j, \d+\); hoist\(S0.k_tile, i\)$`},
		{"two sums in one body share their tiles", over("ijk") + "{ C[i][j] += A[i][k] * A[k][j]; B[i][j] += A[i][k] * x[j]; }", `jam\(i, \d\); vectorise\(j, \d+\); pack\(S0`},
		{"passes over the same rows are fused", over("ij") + "B[i][j] = 2 * A[i][j];" + over("ij") + "C[i][j] = B[i][j-1] + B[i][j+1];",
			`^fuse\(S0.i, S1.i\);.* parallel`},
		{"sums along and across a matrix take turns on slabs", over("ij") + "x[i] += A[i][j];" + over("ij") + "y[i] += A[j][i];",
			`S0: \[floor\(i/256\)\].*S1: \[floor\(j/256\)\]\); fuse\(S0.slab, S1.slab\).*parallel.*parallel`},
		{"a consumer's slab lags behind its producer's", over("ij") + "B[i][j] = 2 * A[i][j];" + over("ij") + "C[i][j] = B[i-1][j] + B[i+1][j];",
			`S1: \[floor\(\(i \+ 1\)/\d+\)\]\); fuse\(S0.slab, S1.slab\)`},
		{"the passes of a stencil become one, with no dependence between lanes",
			over("t") + "{" + over("ij") + "B[i][j] = A[i-1][j] + A[i+1][j];" + over("ij") + "A[i][j] = B[i-1][j] + B[i+1][j+1]; }",
			`shift\(S1.i, 2\); fuse\(S0.i, S1.i\); fuse\(S0.j, S1.j\); vectorise\(j, 32\)$`},
		{"a scattered sum is gathered", over("ij") + "y[i+j] += x[i] * A[0][j];", `^schedule\(i, \[i, j\], S0: \[i \+ j, -j\]\); parallel\(i\); vectorise\(i, 32\)$`},
		{"the bulk of a triangular sum gets threads", over("i") + "for (j = 0; j < i; j++) x[i] -= A[i][j] * x[j];", `split\(S0, j < 128\*floor.*parallel`},
		{"a matrix of recurrences shrinks to the rows in flight",
			over("t") + "{" + over("i") + "{ B[i][0] = 0;" + over("j") + "B[i][j] = A[j][i] / B[i][j-1];" + over("j") + "C[i][j] += B[i][j]; }" +
				over("ij") + "A[i][j] -= C[n-i][j]; }", `^expand\(B, S1.t\).*contract\(B_t, i_tile\)$`},
		{"interleaved results that are transposed get tiles", over("ij") + "{ A[j][2*i] = B[i][2*j]; A[j][2*i+1] = B[i][2*j+1]; }", `^interchange\(i, j\); tile\(j, i, 32, 32\); parallel\(j_tile, i_tile\)$`},
		{"a slab of bytes is not cut again", over("ij") + "r[i] += U[i][j];" + over("ij") + "I[0][j] += U[i][j];", `fuse\(S0.slab, S1.slab\); tile.*vectorise`},
		{"a sum that skips the diagonal has two halves", over("ij") + "if (j != i) x[i] += y[j] / (y[i] - y[j]);", `^split\(S0, .*vectorise\(S0a.i, .*vectorise\(S0b.i, `},
		{"a halved subscript is unrolled away", over("ij") + "A[i][j] = B[i/2][j/2];", `^parallel\(i\); unroll\(j, 2\)$`},
		{"a stream is prefetched", over("ij") + "A[i][j] = B[i][j] * x[j];", `prefetch\(j_block, \d+\)$`},
		{"a floating-point sum keeps its order", over("ji") + "x[0] += A[i][j];", `^$`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			steps := choose(t, test.loops, false).Applied
			if !regexp.MustCompile(test.want).MatchString(steps.String()) {
				t.Errorf("the plan %q does not match %s", steps, test.want)
			}
			if gains := test.want != `^$`; (planner.GainOf(steps) != planner.NoGain) != gains {
				t.Errorf("got the gain %d", planner.GainOf(steps))
			}
			if serial := choose(t, test.loops, true).Applied.String(); regexp.MustCompile(`parallel|wavefront`).MatchString(serial) {
				t.Errorf("the serial plan uses threads: %s", serial)
			}
		})
	}
}

// Expanding A would take a copy of a tile of it for each iteration of a tile.
func TestHugeExpansionIsRefused(t *testing.T) {
	_, err := try(t, over("i")+"for (j = 1; j < i; j++) for (k = i + 1; k < n; k++) { A[j][i] = x[j] + A[i][j]; A[k][i-2] += B[k][i] * A[j][i]; }", false)
	if err == nil || !strings.Contains(err.Error(), "larger than the region's own arrays") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestLoopOrderDoesNotMatter(t *testing.T) {
	const product = "C[i][j] += A[i][k] * B[k][j];"
	want := choose(t, over("ijk")+product, false).Tree.Root().String()
	for _, order := range []string{"ikj", "jik", "jki", "kij", "kji"} {
		if got := choose(t, over(order)+product, false).Tree.Root().String(); got != want {
			t.Errorf("%s ends as\n%s\nbut ijk as\n%s", order, got, want)
		}
	}
}
