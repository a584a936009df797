package plan_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/plan"
	"polyloop/internal/testregion"
)

func stored(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/version1.plan")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// reprint returns what a text says, with a line for each region, or its error.
func reprint(file, text string) (string, error) {
	document, err := plan.Parse(file, text)
	if err != nil {
		return "", err
	}
	common, _ := document.For(plan.RegionName{})
	printed := common.String()
	for _, region := range document.Regions() {
		steps, _ := document.For(region)
		printed += fmt.Sprintf("\n%v %v", region, steps)
	}
	return printed, nil
}

func TestVersion1StaysReadable(t *testing.T) {
	const want = `
parallel(i)
region(affine) interchange(i, j); permute(S1.k, i, j); reverse(j); skew(j, i, -2); shift(S1.i, 1); unimodular([[0, 1], [1, 0]]); unimodular([[1, 1], [0, 1]], i, j); schedule(i, [p, q], S0: [2*i, floor(j/4)], S1: [2*i + 1, -j + n])
region(affine, 2) distribute(i); distribute(j, [S0, S2], [S1]); fuse(S0.i, S1.i); split(S0, i < j)
region(product) expand(sum, j); tile(i, j, 64, 256); wavefront(i_tile, j_tile); parallel(i, j); unroll(k, 2); jam(i, 6); accumulators(k, 4); vectorise(j, 16); pack(S1.j_tile, B[k][j + 1]); contract(sum_j, j_tile)`
	text := stored(t)
	for _, variant := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		strings.ReplaceAll(text, " ", "\u00a0"), "version(1);" + want} {
		got, err := reprint("stored.plan", variant)
		if err != nil {
			t.Fatal(err)
		}
		testregion.Expect(t, got, want)
	}
}

func TestLayoutDoesNotMatter(t *testing.T) {
	for text, want := range map[string]string{
		" ;; # nothing":                          "",
		"tile ( i , j,4,\n8 )reverse(i) # done":  "tile(i, j, 4, 8); reverse(i)",
		"interchange(S0.i, S0.j)":                "interchange(S0.i, j)",
		"pack(i, A[i, 2*j])":                     "pack(i, A[i][2*j])",
		"pack(i, x[i # the row), \n + 1 # ]\n])": "pack(i, x[i + 1])",
	} {
		if got, err := reprint("", text); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestPlanForARegion(t *testing.T) {
	f, g := plan.RegionName{Func: "f", Ordinal: 1}, plan.RegionName{Func: "f", Ordinal: 2}
	for text, want := range map[string]string{
		"":                                 " false,  false",
		"reverse(i)":                       "reverse(i) true, reverse(i) true",
		"region(f, 2) reverse(j)":          " false, reverse(j) true",
		"reverse(i) region(f)":             " true, reverse(i) true",
		"reverse(i) region(f) parallel(j)": "parallel(j) true, reverse(i) true",
	} {
		document, err := plan.Parse("", text)
		if err != nil {
			t.Fatal(err)
		}
		first, hasFirst := document.For(f)
		second, hasSecond := document.For(g)
		if got := fmt.Sprintf("%v %t, %v %t", first, hasFirst, second, hasSecond); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, test := range []struct{ file, text, want string }{
		{"p", "reverse(i)", "p:1:1: a plan file begins with version(1)"},
		{"p", "", "p: a plan file begins with version(1)"},
		{"p", "# new\r\nversion(2)", "p:2:1: the plan has format version 2, but this polyloop reads only up to 1"},
		{"", "reverse(i);\n  twist(i)", "--plan:2:3: there is no step twist"},
		{"", "reverse i", "--plan:1:9: expected '('"},
		{"", "reverse(i", "--plan:1:10: expected ')'"},
		{"", "reverse(\x00)", "--plan:1:9: expected a name"},
		{"", "interchange(i)", "--plan:1:14: expected ','"},
		{"", "interchange(S0.i, S1.j)", "--plan:1:19: these loops must be around one statement, S0 or S1"},
		{"", "parallel(i,)", "--plan:1:12: expected a name"},
		{"", "tile(i 4)", "--plan:1:8: expected ','"},
		{"", "tile(i, j, k, 4, 4)", "--plan:1:1: tile needs one size for each loop, or one for all"},
		{"", "unroll(i, 0)", "--plan:1:11: expected a positive number"},
		{"", "unroll(i, 0x10)", "--plan:1:11: expected a number up to 1048576"},
		{"", "skew(i, j, -1048577)", "--plan:1:13: expected a number up to 1048576"},
		{"", "split(S0, i * j > 0)", "--plan:1:13: a product of two variables is not affine"},
		{"", "region(f) region(f, 1)", "--plan:1:11: region(f) has two plans"},
		{"", strings.Repeat(" ", 1<<20+1), "--plan: the plan is longer than 1048576 bytes"},
	} {
		_, err := plan.Parse(test.file, test.text)
		cause, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		testregion.Expect(t, cause, test.want)
	}
}

func TestErrorsShowTheRightForm(t *testing.T) {
	for text, want := range map[string]string{
		"tile(i, j)":           "write tile(i, j, 32, 32)",
		"unroll(i)":            "write unroll(i, 4)",
		"vectorize(8)":         "write vectorise(j, 8)",
		"tiel(i, 4)":           "write tile(i, j, 32, 32)",
		"interchnage(i, j)":    "write interchange(i, j)",
		"TILE(i, 4)":           "write tile(i, j, 32, 32)",
		"fission(i)":           "write distribute(i)",
		"unroll_and_jam(i, 2)": "write jam(i, 4)",
		"auto(i)":              "write auto",
		"auto; reverse(i)":     "",
		"xyzzy": "the steps are interchange, permute, reverse, skew, shift, scale, unimodular, schedule, distribute, fuse, split, " +
			"tile, wavefront, parallel, unroll, jam, accumulators, vectorise, prefetch, pack, hoist, expand, contract, auto",
	} {
		_, err := plan.Parse("", text)
		if _, hint, _ := strings.Cut(fmt.Sprint(err), "\n  hint: "); err == nil || hint != want {
			t.Errorf("%s: got %v, want the hint %q", text, err, want)
		}
	}
}

func TestDirectives(t *testing.T) {
	for text, want := range map[string]string{
		"serial reverse(i); auto":       "reverse(i); auto {true false false} <nil>",
		"reassociate":                   " {false true false} <nil>",
		"reverse(i); reverse(3)":        " {false false false} f.c:7:38: expected a name",
		"reverse(i)\n  split(S0, i <<)": " {false false false} f.c:8:16: expected an expression, found \"<\"",
		"region(f)":                     " {false false false} f.c:7:18: a plan in the source is for the loops below it, and names no region",
	} {
		steps, settings, err := plan.ParseDirective(diag.Pos{File: "f.c", Line: 7, Column: 18}, text)
		got, _, _ := strings.Cut(fmt.Sprint(steps, " ", settings, " ", err), "\n")
		testregion.Expect(t, got, want)
	}
}

func TestFormatParsesBack(t *testing.T) {
	section := plan.Section{Region: plan.RegionName{Func: "(*T).größe", Ordinal: 2}, Comment: "a\nb.go:1:1",
		Settings: plan.Settings{Reassociate: true, Threshold: true}, Steps: plan.Plan{plan.Reverse{Loop: plan.Loops{Names: []string{"i"}}}}}
	document, err := plan.Parse("p", plan.Format(section))
	if err != nil {
		t.Fatal(err)
	}
	if steps, _ := document.For(section.Region); steps.String() != "reverse(i)" || document.Settings(section.Region) != section.Settings {
		t.Errorf("got %v with %v", steps, document.Settings(section.Region))
	}
}

// FuzzParse checks that no text makes the parser panic, and that what it prints parses back.
func FuzzParse(f *testing.F) {
	for line := range strings.Lines(stored(f)) {
		f.Add(line)
	}
	f.Add("split(S0, (i mod 2 = 0 or j > n) and i != 3")
	f.Add("serial; scale(S0.i, 2); split(i, n - 1); fuse(i); pack(B); expand(s); vectorize(j); schedule([n] -> { S0[i] -> [n - i] }); auto")
	f.Fuzz(func(t *testing.T, text string) {
		if printed, err := reprint("", text); err == nil {
			if _, err := reprint("", printed); err != nil {
				t.Errorf("%q prints as %q: %v", text, printed, err)
			}
		}
	})
}
