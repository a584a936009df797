package pipeline

import (
	"errors"
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/plan"
	"polyloop/internal/testregion"
)

func TestMends(t *testing.T) {
	const (
		diagonal = "for i in 1..n for j in 0..n A[i][j] = A[i - 1][j + 1];"
		steep    = "for i in 2..n for j in 0..n A[i][j] = A[i - 1][j + 1] + A[i - 2][j + 5];"
		stencil  = "for i in 1..n for j in 1..n A[i][j] = A[i - 1][j] + A[i][j - 1];"
		seidel   = "for k in 0..m for i in 1..n for j in 1..n A[i][j] = A[i - 1][j + 1] + A[i][j - 1] + A[i + 1][j + 1];"
		jacobi   = "for k in 0..m { for i in 1..n y[i] = x[i - 1] + x[i + 1]; for i in 1..n x[i] = y[i]; }"
		scalar   = "for i in 0..n for j in 0..n { g = 0; for k in 0..m g += B[i][k]; A[i][j] = g; }"
		buffered = "for i in 0..n { for j in 0..n x[j] = A[i][j]; for j in 0..n A[i][j] = x[n - 1 - j]; }"
	)
	for _, test := range []struct{ source, steps, want string }{
		{diagonal, "interchange(i, j)", "skew(j, i, 1); interchange(i, j)"},
		{diagonal, "jam(i, 4)", "skew(j, i, 1); jam(i, 4)"},
		{steep, "tile(i, j, 8)", "skew(j, i, 3); tile(i, j, 8, 8)"},
		{stencil, "parallel(j)", "skew(i, j, 1); parallel(j)"},
		{stencil, "tile(i, j, 8); parallel(j_tile)", "tile(i, j, 8, 8); skew(i_tile, j_tile, 1); parallel(j_tile)"},
		{seidel, "tile(k, i, j, 8)", "skew(j, k, 2); skew(j, i, 1); skew(i, k, 1); tile(k, i, j, 8, 8, 8)"},
		{jacobi, "fuse(i); tile(k, i, 8)", "shift(S1.i, 1); fuse(S0.i, S1.i); skew(i, k, 2); tile(k, i, 8, 8)"},
		{steep, "skew(j, i); interchange(i, j)", "skew(j, i, 3); interchange(i, j)"},
		{seidel, "vectorise(j, 4)", "skew(j, i, 1); skew(i, j, 1); vectorise(j, 4)"},
		{scalar, "tile(i, j, 8)", "expand(g, S0.j); tile(i, j, 8, 8)"},
		{scalar, "interchange(j, k)", "expand(g, S0.j); distribute(j); interchange(j, k)"},
		{scalar, "tile(i, j, k, 8)", "expand(g, S0.j); distribute(j); distribute(i); tile(i, j, k, 8, 8, 8)"},
		{scalar, "tile(i, 8); permute(k, j, i)", "expand(g, S0.j); tile(i, 8); distribute(j); distribute(i); permute(k, j, i)"},
		{scalar, "interchange(j, z)", ""},
		{buffered, "parallel(i)", "expand(x, S0.i); parallel(i)"},
		{"for i in 0..n g = g * x[i] + 1;", "parallel(i)", ""},
		{stencil, "reverse(j)", ""},
		{diagonal, "parallel(i)", ""},
		{"for i in 1..n for j in 0..n A[i][j] = A[i - 1][n - j];", "interchange(i, j)", ""},
	} {
		document, err := plan.Parse("", test.steps)
		if err != nil {
			t.Fatal(err)
		}
		steps, _ := document.For(plan.RegionName{})
		_, err = newProblem(testregion.Model(t, test.source), Options{}).check(steps)
		if refusal, refused := errors.AsType[*diag.Diagnostic](err); !refused || strings.TrimPrefix(refusal.Hint, "this plan is legal: ") != test.want {
			t.Errorf("%s: got %v, want the hint %q", test.steps, err, test.want)
		}
	}
}
