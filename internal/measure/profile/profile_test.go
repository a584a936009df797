package profile

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/harness"
	"polyloop/internal/measure/perf"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

func TestSamplesStandBesideTheirSource(t *testing.T) {
	for _, tool := range []string{"gcc", "perf", "objdump"} {
		testenv.Tool(t, tool)
	}
	if !perf.Open(t.Context()).Usable() || runtime.GOARCH != "amd64" {
		t.Skip("this needs x86-64, and permission to use perf")
	}
	for name, text := range map[string]string{
		"a é.c": "void f(int n, double *x) {\n#pragma scop\n  for (int i = 1; i < n; i++)\n    x[i] = x[i-1]/3 + 1\t;\n#pragma endscop\n}\n",
		"f.go":  "package p\n\n//polyloop:optimize F\nfunc f(n int, x []float64) {\n\tfor i := 1; i < n; i++ {\n\t\tx[i] = x[i-1]/3 + 1\n\t}\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := take(t, name, text, Options{Threads: 1, Event: "no-such-event", Progress: func() {}})
			if p.Loop == nil || p.Sampling == nil || *p.Loop.Share < 0.5 {
				t.Fatalf("no hot loop: %+v", p.Gaps)
			}
			if !slices.ContainsFunc(p.Loop.Instructions, func(in Instruction) bool {
				return strings.Contains(in.Text, "divsd") && in.OnChain && in.File == name && strings.HasPrefix(in.Source, "x[i] = x[i-1]/3 + 1")
			}) {
				t.Errorf("the division is not on the chain and beside its line: %+v", p.Loop.Instructions)
			}
			if !slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.What == "samples on no-such-event" }) {
				t.Errorf("the unknown event is not reported: %+v", p.Gaps)
			}
		})
	}
}

func take(t *testing.T, name, text string, opts Options) *Profile {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	opts.Dir = t.TempDir()
	path := filepath.Join(opts.Dir, name)
	check(os.WriteFile(path, []byte(text), 0o600))
	cpu, err := target.Lookup("native")
	check(err)
	session, err := harness.Open(path, []byte(text), harness.Options{Pipeline: pipeline.Options{Target: cpu}, Sizes: harness.Sizes{"n": 2000}})
	check(err)
	defer func() { check(session.Close()) }()
	subjects, err := session.Regions()
	check(err)
	p, err := Take(t.Context(), subjects[0], opts)
	check(err)
	return p
}
