package golang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"polyloop/internal/extract"
	"polyloop/internal/frontend/golang"
	"polyloop/internal/loops"
	"polyloop/internal/testregion"
)

// parse reads f.go in a directory with other files, given as names and texts. That twins mean
// what their sources do is tested in package pipeline.
func parse(t *testing.T, source string, others ...string) (*golang.File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(others); i += 2 {
		if err := os.WriteFile(filepath.Clean(others[i]), []byte("package p\n"+others[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return golang.Parse("f.go", []byte("package p\n"+source))
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func TestDirectives(t *testing.T) {
	for _, test := range []struct{ comment, want string }{
		{"//polyloop:optimize F", "F false false "},
		{"// polyloop:optimise\tF, serial --reassociate // why", "F true true "},
		{"//polyloop:optimize F serial plan=tile(i, 8); auto", "F true false tile(i, 8); auto"},
		{`//polyloop:optimize F plan="reverse(i)" serial`, "F true false reverse(i)"},
		{"//polyloop:optimize F plan: reverse(i)", "F false false reverse(i)"},
		{"//polyloop:optimize F reverse(i)", "F false false reverse(i)"},
		{"//polyloop:optimize", "f.go:2:20: the directive needs a name for the new function"},
		{"//polyloop:optimize func", "f.go:2:21: the directive needs a name for the new function"},
		{"//polyloop:optimize F fast", `f.go:2:23: unknown option "fast"`},
		{"//polyloop:optimize F serial=false", `f.go:2:23: unknown option "serial="`},
		{"//polyloop:optimize F plan=", "f.go:2:23: the plan is empty"},
		{"//polyloop:optimize f", "f.go:2:21: f is declared already, at f.go:3:6"},
		{"//polyloop:optimize other", "f.go:2:21: other is declared already, at g.go:2:5"},
		{"//polyloop:optimize G", "f.go:2:21: G is declared already, at g.go:4:6"},
		{"//polyloop:optimize F\n//polyloop:optimize E", "f.go:3:1: f has a directive already"},
		{"//polyloop:optimize F\n", "f.go:2:1: the directive is not just above a function with a body"},
		{"//polyloop:optimiz F", `f.go:2:1: unknown directive "optimiz"`},
	} {
		t.Run(test.comment, func(t *testing.T) {
			file, err := parse(t, test.comment+"\nfunc f() {}", "g.go", "var other int\n//polyloop:optimize G\nfunc g() {}")
			if err != nil {
				testregion.Expect(t, firstLine(err), test.want)
				return
			}
			f := file.Functions[0]
			testregion.Expect(t, fmt.Sprint(f.Twin, " ", f.Serial, f.Reassociate, " ", strings.TrimSpace(f.Plan.Plan)), test.want)
		})
	}
}

func TestBoundsChecksBecomeConditions(t *testing.T) {
	file, err := parse(t, `//polyloop:optimize F
func f(n, d int, a, b []int32) {
	for i := range n {
		row := a[i*n:][:i]
		for j := range row {
			row[j] = b[j+1] / int32(d)
		}
	}
}`)
	if err != nil {
		t.Fatal(err)
	}
	source := file.Nests[0].ReadThrough(file.Nests[0])
	region, err := extract.Region(source)
	if err != nil {
		t.Fatal(err, loops.Format(source.Body))
	}
	testregion.Expect(t, region.Safe[0].Condition(), "len_b >= n and d > 0")
	if len(region.Margins) == 0 {
		t.Error("nothing keeps the rows within a")
	}
}

func TestReasons(t *testing.T) {
	for _, test := range []struct{ source, want string }{
		{"func f(a []int) { for i := range a { a[i] = missing } }", "f.go:3:45: undefined: missing"},
		{"func f(a []int) { for }", "f.go:3:23: expected operand, found '}'"},
		{"func f[T ~int | string](a []T) { for i := range a { a[i] += a[0] } }", "T is a type parameter"},
		{"func f(a []complex128) { for i := range a { a[i]++ } }", "values of type []complex128 are not supported"},
		{"func f(a []struct{ x int; y bool }) { for i := range a { a[i].x++ } }", "are not supported"},
		{"func f(a map[int]int) { for i := range 9 { a[i]++ } }", "values of type map[int]int are not supported"},
		{"func f(a []any) { for i := range a { a[i] = 1 } }", "values of type []any are not supported"},
		{"func f(a []int) { for i := range a { a = append(a, i) } }", "the loop allocates with append"},
		{"func f(a, b []int) { for i := range a { a[i]++; a, b = b, a } }", "the loop swaps the slice that it ranges over"},
		{"func f(a []int) { for i := range a { var t [4]int; t[i%4]++; a[i] = t[0] } }", "has an index that is not a constant"},
		{"func f(a []int) { for i := range a { if a[i] < 0 { panic(i) }; a[i]++ } }", "the loop may call panic, and no test"},
		{"func f(a []int) { g := func(i int) int { return i }; g = F2; for i := range a { a[i] = g(i) } }", "the loop calls g"},
		{"func f(a []int) { for i := range a { k := i; g := func() int { k++; return k }; a[i] = g() + k } }", "g cannot be inlined"},
		{"func f(a []int) { for i := range a { a[i] = drain(a) } }", "drain changes a"},
		{"func f(a []int) { for i := range a { if i > 0 && drain(a) > 0 { a[i]++ } } }", "drain has a loop, and is called in a condition"},
		{"func f(a []int) { for i := range a { var t [4]int; for k := range t { t[k]++; k++ }; a[i] = t[0] } }", "the body of the loop changes its counter"},
		{"func f(a []int) { for i := range a { go f(a[i:]) } }", "only assignments, ifs, switches and loops"},
		{"func f(a []int, s int) { for i := 0; i < 9; i *= s { a[i]++ } }", "the counter i does not move by a constant step"},
		{"func f(a []int, s int) { for i := 0; i < 9; i += s { a[i]++; i++ } }", "the counter i does not move by a constant step"},
		{"func f(a []int) { for { a[0]++ } }", "the loop has no counter"},
		{"func f(a [][]int) { for i := 0; i < len(a[i]); i++ { a[0][i]++ } }", "may panic in a later iteration"},
		{"func f(a []int) { for i := range a { a[i] = a[i+1] } }", "the index may be out of range"},
		{"func f(a []int) { for i := range a { a[i] = twice(F2(i)) } }", "the loop calls F2"},
		{"func f(a []int) { for i := range a { a[i] = twice(twice(twice(twice(twice(twice(twice(twice(i)))))))) } }", "the expression is too large"},
		{"func f(a []int) { for i := range a { a[i] = width } }", "tuned is declared under a build constraint, at h_amd64.go:2:7"},
		{"func f(a []int, total int) { for i := range a { a[i] = sum() } }", "total means something else where the loops stand"},
	} {
		t.Run(test.source, func(t *testing.T) {
			file, err := parse(t, "//polyloop:optimize F\n"+test.source, "h_amd64.go", "const tuned = 4", "h_arm64.go", "const tuned = 2", "g.go",
				"const width = 2 * tuned\nvar total int\nfunc sum() int { return total }\n//polyloop:optimize F2\nfunc twice(x int) int { return x + x + x + x }\n"+
					"func drain(a []int) (n int) { for i := range a { n += a[i]; a[i] = 0 }; return }")
			if err == nil {
				_, err = extract.Region(file.Nests[0].ReadThrough(file.Nests[0]))
			}
			if err == nil || !strings.Contains(err.Error(), test.want) || !strings.HasPrefix(err.Error(), "f.go:") && !strings.HasPrefix(err.Error(), "g.go:") {
				t.Errorf("got %v, want %q with its position", err, test.want)
			}
		})
	}
}

func TestFilesHavePrefixesOfTheirOwn(t *testing.T) {
	var prefixes []string
	for _, name := range []string{"box_blur.go", "boxBlur.go", "box-blur.go", "box.go", "box_.go", "conv2d.go", "conv_2d.go", "ü.go", "ö.go"} {
		file, err := golang.Parse(name, []byte("package p"))
		if err != nil {
			t.Fatal(err)
		}
		for _, other := range prefixes {
			if strings.HasPrefix(other, file.Prefix) || strings.HasPrefix(file.Prefix, other) {
				t.Errorf("%s gets %s, and another file %s", name, file.Prefix, other)
			}
		}
		prefixes = append(prefixes, file.Prefix)
	}
	testregion.Expect(t, prefixes[0], "polyloopBoxBlur_")
}
