package extract_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/extract"
	"polyloop/internal/frontend/c"
	"polyloop/internal/loops"
	"polyloop/internal/model"
)

var update = flag.Bool("update", false, "rewrite the expected models")

func parse(t *testing.T, name string, source []byte) []*loops.Region {
	t.Helper()
	file, err := c.Read(name, source, c.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, src := range file.Regions {
		if src.Refusal != nil {
			t.Fatal(src.Refusal)
		}
	}
	return file.Regions
}

// snippet extracts a region that starts on line 4.
func snippet(t *testing.T, parameters, body string) (*model.Region, error) {
	t.Helper()
	source := fmt.Sprintf("#define N 100\nvoid f(%s) {\n#pragma scop\n%s\n#pragma endscop\n}\n", parameters, body)
	return extract.Region(parse(t, "test.c", []byte(source))[0])
}

// TestModels compares the model of each function in testdata/NAME.c with testdata/NAME.txt.
// That models mean what their sources do is tested in package guard.
func TestModels(t *testing.T) {
	sources, err := filepath.Glob("testdata/*.c")
	if err != nil || len(sources) == 0 {
		t.Fatal("no sources", err)
	}
	for _, name := range sources {
		t.Run(filepath.Base(name), func(t *testing.T) {
			var got strings.Builder
			for _, src := range parse(t, name, read(t, name)) {
				r, err := extract.Region(src)
				if err != nil {
					t.Fatal(err)
				}
				fmt.Fprintf(&got, "== %s\n%v", src.Func, r)
			}
			golden := strings.TrimSuffix(name, ".c") + ".txt"
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got.String() != string(read(t, golden)) {
				t.Errorf("the models differ from %s; see how with -update and git diff", golden)
			}
		})
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestRefusals(t *testing.T) {
	const loop = "for (int i = 0; i < n; i++)\n"
	tests := []struct {
		body  string
		line  int
		cause string
	}{
		{loop + "a[b[i]] = 0;", 5, "contents of the array b"},
		{loop + "a[(i + 1) % (n / 2)] = 0;", 5, "modulo a value that is not a constant"},
		{loop + "a[i / n] = 0;", 5, "divides by a value"},
		{loop + "a[i*i] = 0;", 5, "multiply two loop counters"},
		{loop + "a[i ^ 1] = 0;", 5, "not affine"},
		{loop + "a[(int)(i*0.5)] = 0;", 5, "floating-point"},
		{loop + "{ a[m] = 0; m *= 2; }", 5, "m, which the region changes"},
		{loop + "{ a[i] = 0; n -= 1; }", 4, "n, which the region changes"},
		{loop + "A[i][-1] = 0;", 5, "A runs out of its row"},
		{loop + "for (int j = 0; j < n; j++) a[i*n + j] = a[j*m + i];", 5, "do not fit rows of one length"},
		{loop + "for (int j = 0; j < n; j++) a[i*n + j] = a[i*n + j + 1];", 5, "do not fit rows of one length"},
		{loop + "a[4000000000000L*i] = 0;", 5, "indices could overflow"},
		{loop + "{ a[i] = m; for (m = 0; m < n; m++) b[m] = 0; }", 5, "m is read outside its loop"},
		{"for (unsigned i = n; i >= 0; i--) a[i] = 0;", 4, "uint32 index wraps around"},
		{"for (int i = 0; i >= 0; i++) a[i] = 0;", 4, "ends only if its counter i wraps"},
		{"for (int i = 0; i < 0; i++) a[i] = 0;", 3, "never run"},
		{strings.Repeat(loop, extract.MaxDepth+1) + "a[i] = 0;", 4 + extract.MaxDepth, "nested more than"},
		{loop + "{" + strings.Repeat("a[i] += 1;", extract.MaxStatements+1) + "}", 3, "more than 256 statements"},
	}
	for _, test := range tests {
		t.Run(test.cause, func(t *testing.T) {
			_, err := snippet(t, "int n, int m, int *a, int *b, int A[][N]", test.body)
			d, ok := errors.AsType[*diag.Diagnostic](err)
			if !ok || d.Pos.Line != test.line || !strings.Contains(d.Cause, test.cause) || d.Hint == "" {
				t.Errorf("got %v, want line %d and a hint", err, test.line)
			}
		})
	}
}

func TestParameters(t *testing.T) {
	tests := []struct{ parameters, body, want string }{
		{"int n, int *a", "for (int i = 0; i < n; i++) a[i] = n;", "n~0"},
		{"int n, int unused, int *a", "for (int i = 0; i < n; i++) a[i] = unused < a[i] ? a[0] : 0;", "n~0"},
		{"long n, int *a", "for (long i = 0; i < n; i++) a[i] = 0;", "n~0 in [-1099511627776, 1099511627776]"},
		{"unsigned long n, int *a", "for (unsigned long i = 0; i < n; i++) a[i] = 0;", "n~0 in [0, 1099511627776]"},
		{"int n, int *a", "for (int i = 0; i < n; i++) a[(1L << 24)*i] = 0;", "n~0 in [-33554432, 33554432]"},
		{"int *a", "for (int i = 0; i < N*N; i++) a[i] = 0;", "N~100 N_N~10000 in [-1099511627776, 1099511627776]"},
		{"int n, int a[64]", "for (int i = 0; i < n; i++) a[i + 2] = 0;", "n~62"},
	}
	for _, test := range tests {
		r, err := snippet(t, test.parameters, test.body)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, p := range r.Params {
			got = append(got, fmt.Sprintf("%s~%d", p.Name, p.Var.Hint))
			if len(p.Range) == 2 {
				got = append(got, fmt.Sprintf("in [%d, %d]", -p.Range[0].Expr.Constant(), p.Range[1].Expr.Constant()))
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", test.body, got, test.want)
		}
	}
}

func TestParameterIsPassedOnce(t *testing.T) {
	r, err := snippet(t, "int n, int *a", "for (int i = 0; i < n; i++) a[i] = n;")
	if err != nil {
		t.Fatal(err)
	}
	n := r.Params[0].Var
	if n.Type != loops.Index || n.Source != "n" || !r.Statements[0].Value.Same(loops.Ref(n).As(loops.Int32)) {
		t.Errorf("the value of %v does not load the parameter %+v", r.Statements[0], n)
	}
}
