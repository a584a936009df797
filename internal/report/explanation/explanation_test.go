package explanation_test

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
	"polyloop/internal/report/explanation"
	"polyloop/internal/target"
	"polyloop/internal/testregion"
)

// explain returns the first region of a C file, under a plan or else the automatic one.
func explain(t *testing.T, source, plan string, opts explanation.Options) *explanation.Region {
	t.Helper()
	cpu, _ := target.Lookup("x86-64-v3")
	result, err := pipeline.Optimise("f.c", []byte(source), pipeline.Options{Target: cpu, Plan: plan, Force: true})
	if err != nil {
		t.Fatal(err)
	}
	file, err := explanation.Of(result, opts)
	if err != nil {
		t.Fatal(err)
	}
	return file.Regions[0]
}

func inFunction(statements string) string {
	return `double A[99][99], B[99][99], C[99][99][7], x[9999], g; int u[99], total;
void f(int n, int m, int ld, float *p, float **rows, double v[][m]) {
#pragma scop
` + statements + "\n#pragma endscop\n}\n"
}

const (
	forI, forJ, forK = "for (int i = 1; i < n; i++) ", "for (int j = 1; j < n; j++) ", "for (int k = 1; k < n; k++) "

	product = forI + forJ + "{ double s = 0; " + forK + "s += A[i][k] * A[k][j]; B[i][j] = s; }"
	stencil = "for (int t = 0; t < m; t++) { " + forI + "B[0][i] = x[i - 1] + x[i + 1]; " + forI + "x[i] = B[0][i - 1] + B[0][i + 1]; }"
	factors = forK + "for (int i = k + 1; i < n; i++) for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];"
)

func TestLoops(t *testing.T) {
	for statements, want := range map[string]string{
		product: "i: yes, with private s; yes (i, j, k) | j: yes, with private s; yes (i, j, k) | k: reduction (sum in s); yes (i, j, k)",
		stencil: "t: no; no | S0.i: yes; no | S1.i: yes; no",
		factors: "k: no; yes (k, i, j) | i: yes; yes (k, i, j) | j: yes; yes (k, i, j)",

		forI + forJ + "A[i][j] = A[i - 1][j + 1];":                               "i: no; no | j: yes; no",
		forI + "total = u[i] > total ? u[i] : total;":                            "i: reduction (maximum in total); no",
		forI + "{ total += u[i]; u[i] = total; }":                                "i: no; no",
		forI + "{ x[i] = g; g = A[i][0]; }":                                      "i: no; no",
		forI + "{ " + forJ + "x[j] = A[i][j]; " + forJ + "B[i][j] = x[n - j]; }": "i: yes, with private x; yes (i, j) | S0.j: yes; yes (i, j) | S1.j: yes; yes (i, j)",
	} {
		var got []string
		for _, l := range explain(t, inFunction(statements), "", explanation.Options{}).Model.Loops {
			got = append(got, fmt.Sprintf("%s: %s; %s", l.Name, l.Parallelism(), l.Tiling()))
		}
		testregion.Expect(t, strings.Join(got, " | "), want)
	}
}

func TestObstaclesFitTheCase(t *testing.T) {
	cpu, _ := target.Lookup("x86-64-v3")
	for statements, want := range map[string]string{
		forI + "x[i] = x[i - 1] * 3;":                         "must keep its order: x[i - 1] on line 4 reads what an earlier iteration wrote as x[i]",
		forI + "{ g += x[i]; A[0][0] = A[0][0] * x[i] + 1; }": "must keep its order: A[0][0] on line 4 reads",
		forI + "g += x[i];":                                   "takes a floating-point sum into g",
		forI + "u[i] = 7 / u[i];":                             "may run in any order, but the integer division on line 4 could trap",
		"for (int i = 0; i < 3; i++) x[i] = 0;":               "may run in any order, but it has at most 3 iterations",
		"for (int i = 0; i < n; i += 7) x[i] = 0;":            "may run in any order, but its step of 7",
	} {
		result, err := pipeline.Optimise("f.c", []byte(inFunction(statements)), pipeline.Options{Target: cpu, Serial: true})
		if err != nil {
			t.Fatal(err)
		}
		file, err := explanation.Of(result, explanation.Options{Brief: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(file.Regions[0].Obstacles, "\n"); !strings.HasPrefix(got, "Loop i (line 4) "+want) {
			t.Errorf("%s: %q", statements, got)
		}
	}
}

func TestStrides(t *testing.T) {
	for access, want := range map[string]string{
		"A[j][i]":        "[{i -1 spatial} {j 198 none}]",
		"C[j][j + 1][0]": "[{i 0 temporal} {j 1400 none}]",
		"p[j * ld + i]":  "[{i -1 spatial} {j 2*ld none}]",
		"x[8 * i + j]":   "[{i -8 none} {j 2 spatial}]",
		"x[i / 2]":       "[{i varies spatial} {j 0 temporal}]",
		"rows[i][j]":     "[{i -row none} {j 2 spatial}]",
		"v[i][j]":        "[{i -v_dim1 none} {j 2 spatial}]",
	} {
		r := explain(t, inFunction("for (int i = n; i >= 0; i--) for (int j = 0; j < n; j += 2) B[i][j] = "+access+";"), "", explanation.Options{})
		testregion.Expect(t, fmt.Sprint(r.Model.Statements[0].Accesses[1].Strides), want)
	}
}

func TestSizes(t *testing.T) {
	for _, c := range []struct {
		statements string
		given      map[string]int64
		want       string
	}{
		{"for (int i = 0; i < n - m; i++) for (int j = 0; j < m; j++) p[i] += x[i + j];", nil, "[{n 8 chosen} {m 4 chosen}] 0 16"},
		{forI + forJ + "p[i * ld + j] = 0;", map[string]int64{"n": 6}, "[{n 6 given} {ld 6 fitted}] 0 25"},
		{"for (int i = 0; i < n * m; i++) p[i] = 0;", map[string]int64{"n": 2, "m": 3}, "[{n 2 given} {m 3 given} {m_n 6 derived}] 0 6"},
		{"for (int i = 0; i < n / m; i++) p[i] = 0;", map[string]int64{"n": 7, "m": 2}, "[{n 7 given} {m 2 given} {quotient 3 derived}] 0 3"},
		{forI + forJ + "p[i * n + j] = 0;", map[string]int64{"n": 1e4}, "[{n 10000 given}] 4 16"},
		{"for (int i = 9990; i >= 0; i -= 3) for (int j = 0; j < 99; j++) x[i] += j;", nil, "[] 4 16"},
		{"for (int i = 3; i < n - 3; i++) for (int j = 3; j < m - 3; j++) v[i][j] = 0;", nil, "[{n 8 chosen} {m 8 chosen} {v_dim1 5 fitted}] 0 4"},
		{forI + "p[i] = 0;", map[string]int64{"n": -3}, "[{n -3 given}] 0 0"},
	} {
		trace := explain(t, inFunction(c.statements), "", explanation.Options{Sizes: c.given, Trace: true}).Trace
		testregion.Expect(t, fmt.Sprint(trace.Sizes, trace.Corner, len(trace.Before)), c.want)
	}
}

// The plans of real kernels add buffers and have tiles too large to draw.
func TestRealPlans(t *testing.T) {
	for _, statements := range []string{product, stencil, factors} {
		r := explain(t, inFunction(statements), "", explanation.Options{Trace: true, Picture: true})
		expectSameValues(t, r.Trace)
		expectForwardFlows(t, r.Picture)
		if len(r.Notes) > 0 || !r.Picture.Shrunk || len(r.Picture.Stages) != len(r.Steps)+1 {
			t.Errorf("%s: notes %v, shrunk %t, %d stages", r.Plan, r.Notes, r.Picture.Shrunk, len(r.Picture.Stages))
		}
	}
}

func TestALongPlanIsDrawnAtIntervals(t *testing.T) {
	p := explain(t, inFunction(forI+"x[i] = 0;"), strings.Repeat("reverse(i); ", 99)+"parallel(i)", explanation.Options{Picture: true}).Picture
	for n, stage := range p.Stages {
		if drawn := len(stage.Runs) > 0; drawn != (n%5 == 0) {
			t.Errorf("stage %d of %d has %d runs", n, len(p.Stages), len(stage.Runs))
		}
	}
}

func TestStepsOfALargeRegionShowWhatChanges(t *testing.T) {
	r := explain(t, inFunction(strings.Repeat(forI+"x[i] = 0;", 40)), "reverse(S0.i); parallel(S7.i)", explanation.Options{})
	testregion.Expect(t, strings.Join(r.Steps[1].Outline, "|"), "...|parallel for i|  S7|...")
}

func TestDiamondsAreNamed(t *testing.T) {
	source := inFunction(forI + "for (int j = 1; j < n - 1; j++) A[i+1][j] = A[i][j-1] + A[i][j+1];")
	for rows, want := range map[string]string{
		"floor((i - j)/8), floor((i + j)/8)": "Cuts diamond tiles (a, b)",
		"floor(i/8), floor((i + j)/8)":       "Reschedules",
	} {
		r := explain(t, source, "schedule(i, [a, b], S0: ["+rows+"])", explanation.Options{})
		if !strings.HasPrefix(r.Changes[0], want) {
			t.Errorf("%s: %s", rows, r.Changes[0])
		}
	}
}

// Each region gets its own code.
func TestExcerpts(t *testing.T) {
	source := "\ufeff" + strings.ReplaceAll(inFunction(forI+"\n\tx[i] = 1;\n#pragma endscop\n#pragma scop\n"+forI+"u[i] = 2;"), "\n", "\r\n")
	result, err := pipeline.Optimise(strings.Repeat("größere Ordner/", 9)+"f.c", []byte(source), pipeline.Options{Target: target.Portable(), Plan: "parallel(i)"})
	if err != nil {
		t.Fatal(err)
	}
	file, err := explanation.Of(result, explanation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"{4 [" + forI + " \tx[i] = 1;]}", "{8 [" + forI + "u[i] = 2;]}"} {
		r := file.Regions[i]
		testregion.Expect(t, fmt.Sprint(r.Source), want)
		if !strings.HasPrefix(r.Output, "static ") || strings.Contains(r.Output, "] = 2;") != (i == 1) || !strings.HasSuffix(r.Output, "return 1;\n}\n") {
			t.Errorf("region %d has the code:\n%s", i, r.Output)
		}
	}
}

func TestSmallTilesAreDrawnAsTheyAre(t *testing.T) {
	for plan, want := range map[string]string{
		"schedule(i, [a, b], S0: [floor((i - j - 1)/64), floor((i + j)/64)])": "schedule(i, [a, b], S0: [floor((i - j + 3)/4) - 1, floor((i + j)/4)])",
		"tile(i, j, 3, 5)":   "tile(i, j, 3, 5)",
		"tile(i, j, 64, 32)": "tile(i, j, 4, 4)",
		"tile(i, j, 64, 64); split(S0, i < 64*floor(j/64))": "split(S0, i < 4*floor(j/4))",
	} {
		p := explain(t, inFunction(forI+forJ+"A[i][j] = 0;"), plan, explanation.Options{Picture: true}).Picture
		testregion.Expect(t, p.Stages[len(p.Stages)-1].Step, want)
	}
}
