package profile

import (
	"testing"

	"polyloop/internal/legal"
	"polyloop/internal/target"
	"polyloop/internal/testregion"
)

func TestFirstLegalRemedy(t *testing.T) {
	cpu, _ := target.Lookup("x86-64-v3")
	for _, test := range []struct {
		cause        Cause
		source, want string
	}{
		{Misses, "for j in 0..n for i in 0..n A[i][j] = 2 * B[i][j];", "interchange(j, i)"},
		{Misses, "for i in 0..n for j in 0..n A[j][i] = B[i][j];", "tile(i, j, 32, 32)"},
		{Misses, "for j in 0..n { double t = 0; for i in 0..n t += A[i][j]; x[j] = t; }", "expand(t); distribute(S1.j); interchange(S1.j, i)"},
		{Chain, "for i in 0..n for j in 0..n x[i] += A[i][j];", "jam(i, 4)"},
		{Chain, "for i in 1..n x[i] = x[i-1] * 3;", ""},
		{Divider, "for i in 0..n x[i] = 1 / y[i];", "vectorise(i, 4)"},
		{Bandwidth, "for i in 0..n x[i] = y[i];", "parallel(i)"},
		{NearPeak, "for i in 0..n x[i] = y[i];", ""},
	} {
		region, got := testregion.Model(t, test.source), ""
		hot := hotStatement(region, &HotLoop{})
		for _, r := range remedies(test.cause, hot, len(region.Statements) == 1, cpu) {
			for _, steps := range r.plans(region, hot) {
				if e, err := testregion.Try(t, test.source, steps); got == "" && err == nil && legal.Check(e.Tree, e.Analysis) == nil {
					got = steps
				}
			}
		}
		if got != test.want {
			t.Errorf("%s against %s: got %q, want %q", test.source, test.cause, got, test.want)
		}
	}
}
