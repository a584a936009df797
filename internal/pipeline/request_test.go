package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
	"polyloop/internal/testregion"
)

// plansOf returns a line for each optimised region of a function's body, or the error.
// In the body, "@" is short for "#pragma polyloop ", and "|" for a line break.
func plansOf(t *testing.T, body string, opts pipeline.Options) string {
	t.Helper()
	expand := strings.NewReplacer("@", "#pragma polyloop ", "|", "\n", "I", "for (int i = 0; i < n; i++)", "J", "for (int j = 0; j < n; j++)",
		"K", "for (int k = 0; k < n; k++)")
	text := "double A[999][999], B[999][999], C[999][999], s;\nvoid f(int n) {\n" + expand.Replace(body) + "\n}\n"
	opts.Target = lookup(t, "x86-64-v3")
	result, err := pipeline.Optimise("f.c", []byte(text), opts)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return cause
	}
	expectReplay(t, "f.c", []byte(text), result, opts)
	var lines []string
	for _, region := range result.Optimised() {
		lines = append(lines, fmt.Sprintf("%d: %v", region.Pos.Line, region.Plan))
	}
	return strings.Join(lines, "\n")
}

func TestDirectivesAndPrecedence(t *testing.T) {
	const fill, scop, endscop = " A[i][j] = 1;|", "#pragma scop|", "#pragma endscop"
	for _, test := range []struct{ name, body, plan, want string }{
		{"above a nest", "@interchange(i, j)|I J" + fill, "", "4: interchange(i, j)"},
		{"two lines", "@interchange(i, j)|@parallel(j)|I J" + fill, "", "5: interchange(i, j); parallel(j)"},
		{"above an inner loop", "I|@reverse(j)|J" + fill, "", "5: reverse(j)"},
		{"above both", "@parallel(i)|I|@vectorize(j)|J" + fill, "", "4: parallel(i); vectorise(j, 4)"},
		{"in a region", scop + "@reverse(i)|I J" + fill + endscop, "", "3: reverse(i)"},
		{"in a region of two", scop + "@reverse(i)|I J" + fill + "@reverse(j)|I J" + fill + endscop, "", "5: reverse(i)\n7: reverse(j)"},
		{"above both in a region", scop + "@parallel(i)|I|@reverse(j)|J" + fill + endscop, "", "5: parallel(i); reverse(j)"},
		{"the flag wins", "@reverse(i)|I J" + fill, "reverse(j)", "4: reverse(j)"},
		{"a named plan wins", "I|@reverse(j)|J" + fill, "region(f) reverse(i)", "3: reverse(i)"},
		{"serial", "@serial|I J" + fill, "", "4: vectorise(j, 16); prefetch(j_block, 2048)"},
		{"serial inside", "K {|@serial|I J" + fill + "}", "", "5: vectorise(j, 16); prefetch(j_block, 2048)"},
		{"settings stay", "@reassociate|I s += A[0][i];", "accumulators(i, 2)", "4: accumulators(i, 2)"},
		{"settings do not spread", "@reassociate|I s += A[0][i];|I s += B[0][i];", "accumulators(i, 2)",
			"f.c:5:1: cannot apply accumulators(i, 2): i carries no reduction that may be regrouped; one of floating-point numbers needs --reassociate"},
		{"a setting inside a plan", "@reverse(i)|I|@serial|J" + fill, "", "f.c:5:18: a setting cannot be for just a part of a nest that has a plan"},
		{"misspelt", "@reverse(i); revrse(j)|I J" + fill, "", "f.c:3:30: there is no step revrse"},
		{"illegal", "@parallel(i)|I s += A[0][i];", "", "f.c:4:29: the plan breaks the flow dependence on s"},
	} {
		t.Run(test.name, func(t *testing.T) {
			testregion.Expect(t, plansOf(t, test.body, pipeline.Options{Plan: test.plan}), test.want)
		})
	}
}

func TestAPlanForAllFunctionsSaysSo(t *testing.T) {
	const text = "int a[99];\nvoid f(void) { for (int i = 0; i < 99; i++) a[i] = 0; }\nvoid g(void) { for (int k = 0; k < 99; k++) a[k] = 0; }\n"
	for function, hinted := range map[string]bool{"": true, "g": false} {
		_, err := pipeline.Optimise("f.c", []byte(text), pipeline.Options{Target: lookup(t, "x86-64"), Plan: "reverse(i)", Func: function})
		if err == nil || strings.Contains(err.Error(), "--func") != hinted {
			t.Errorf("with --func %q: %v", function, err)
		}
	}
}

func TestAutoKeepsTheUsersLoops(t *testing.T) {
	const product = "I J K C[i][j] += A[i][k] * B[k][j];"
	for _, test := range []struct{ body, plan, want string }{
		{product, "interchange(j, k)", "parallel(i) vectorise(j"},
		{product, "tile(i, j, k, 64, 64, 64)", "parallel(i_tile) jam(i vectorise(j"},
		{product, "interchange(j, k); vectorise(j, 16)", "parallel(i)"},
		{"I J { A[i][j] = 1; B[i][j] = A[i][j]; }", "distribute(j); distribute(i)", "parallel(S0.i) vectorise(S1.j"},
		{"I J A[i + 1][j + 1] = A[i][j + 2] + A[i + 1][j];", "skew(j, i, 1)", "tile( wavefront("},
		{"I s += A[0][i];", "", ""},
	} {
		got := plansOf(t, test.body, pipeline.Options{Plan: test.plan + "; auto"})
		added, begins := strings.CutPrefix(got, "3: "+test.plan)
		isMissing := func(step string) bool { return !strings.Contains(added, step) }
		if !begins || slices.ContainsFunc(strings.Fields(test.want), isMissing) || !isMissing("interchange") || !isMissing("fuse") {
			t.Errorf("%s; auto became %s", test.plan, got)
		}
	}
	automatic := plansOf(t, product, pipeline.Options{})
	testregion.Expect(t, plansOf(t, product, pipeline.Options{Plan: "auto"}), automatic)
}
