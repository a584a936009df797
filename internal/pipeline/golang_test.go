package pipeline_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"polyloop/internal/frontend/golang"
	"polyloop/internal/pipeline"
	"polyloop/internal/testenv"
)

var goNests = flag.Uint64("go-nests", 12, "how many random Go functions to try")

// goBatch is the number of functions in one program.
const goBatch = 50

// A goProgram is a module with the driver, a file of functions and their twins.
type goProgram struct {
	dir    string
	result *pipeline.GoResult
}

func newGoProgram(t *testing.T, source string) goProgram {
	t.Helper()
	p := goProgram{dir: t.TempDir()}
	driver, err := os.ReadFile("testdata/golang/driver.go")
	if err != nil {
		t.Fatal(err)
	}
	write := func(name string, text []byte) {
		if err := os.WriteFile(filepath.Join(p.dir, filepath.Base(name)), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("go.mod", []byte("module trial\n\ngo 1.24\n"))
	write("driver.go", driver)
	write("loops.go", []byte(source))
	file, err := golang.Parse(filepath.Join(p.dir, "loops.go"), []byte(source))
	if err == nil {
		p.result, err = pipeline.OptimiseGoWith(file, withTinyCaches, pipeline.Options{Target: lookup(t, "x86-64-v4"), Force: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, generated := range p.result.Files {
		write(generated.Path, generated.Text)
	}
	return p
}

// expectSame fails the test if a twin differs from its original under any set of kernels that
// this CPU can run. It returns the functions in which a fast path ran.
func (p goProgram) expectSame(t *testing.T) map[string]bool {
	t.Helper()
	build := exec.Command(testenv.Tool(t, "go"), "build", "-o", "trial.exe", "-tags", "polyloop_trace", "-gcflags=-dwarf=false", "-ldflags=-s -w")
	build.Dir, build.Env = p.dir, append(os.Environ(), "GOGC=400")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // a wrong bound may never end
	defer cancel()
	ran := map[string]bool{}
	for _, disabled := range []string{"", "cpu.avx512f=off", "cpu.avx2=off"} {
		var trace bytes.Buffer
		run := exec.CommandContext(ctx, filepath.Join(p.dir, "trial.exe"))
		run.Stderr, run.Env = &trace, append(os.Environ(), "GOMAXPROCS=3", "GOGC=400", "GODEBUG="+disabled)
		if out, err := run.Output(); err != nil {
			crash := regexp.MustCompile(`(?m)^polyloop: .*\n`).ReplaceAllString(trace.String(), "")
			t.Errorf("GODEBUG=%s: %v\n%s%.2000s", disabled, err, out, crash)
		}
		for _, region := range p.result.Optimised() {
			if strings.Contains(trace.String(), fmt.Sprintf(":%d: optimised", region.Pos.Line)) {
				ran[region.Func] = true
			}
		}
	}
	return ran
}

func TestRandomGo(t *testing.T) {
	for first, end := *firstSeed, *firstSeed+*goNests; first < end; first += goBatch {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			source, count := goPreamble, min(goBatch, end-first)
			for seed := first; seed < first+count; seed++ {
				source += randomGoFunction(seed)
			}
			defer func() {
				if t.Failed() && count == 1 {
					t.Log(source)
				}
			}()
			p := newGoProgram(t, source)
			ran := len(p.expectSame(t))
			if t.Logf("%d of %d functions took a fast path", ran, count); 2*uint64(ran) < count {
				t.Error("too few functions were tried")
			}
		})
	}
}

// TestGoIdioms runs Go as people write it. A function whose name begins with "refused" must
// stay as it is, for the reason in the comment above it; in all others the outermost loop must be optimised.
func TestGoIdioms(t *testing.T) {
	t.Parallel()
	forEachFile(t, checkIdioms, "testdata/golang/idioms.go", "testdata/golang/swaps.go", "testdata/golang/calls.go", "testdata/golang/jagged.go")
}

func checkIdioms(t *testing.T, _ string, source []byte) {
	p := newGoProgram(t, string(source))
	ran := p.expectSame(t)
	for _, f := range p.result.Source.Functions {
		reasons := ""
		for _, nest := range p.result.Nests {
			if nest.Func == f.Label && nest.Refusal != nil {
				reasons += nest.Refusal.Error() + "\n"
			}
		}
		want := strings.TrimPrefix(strings.Split(string(source), "\n")[f.Pos.Line-4], "// ")
		if refused := strings.HasPrefix(f.Name, "refused"); refused && !strings.Contains(reasons, want) {
			t.Errorf("%s: want the reason %q, got %q", f.Name, want, reasons)
		} else if !refused && (reasons != "" || !ran[f.Label]) {
			t.Errorf("%s took no fast path: %s", f.Name, reasons)
		}
	}
}

const goProduct = `package p

//polyloop:optimize Product
func product(n int, a, b, c []float64) {
	for i := range n {
		for j := range n {
			for k := range n {
				c[i*n+j] += a[i*n+k] * b[k*n+j]
			}
		}
	}
}
`

func optimiseProduct(t *testing.T, opts pipeline.Options) *pipeline.GoResult {
	t.Helper()
	result, err := pipeline.OptimiseGo("testdata/p.go", []byte(goProduct), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestPrintedGoPlanGivesTheSameFiles(t *testing.T) {
	opts := pipeline.Options{Target: lookup(t, "x86-64-v4")}
	first := optimiseProduct(t, opts)
	opts.PlanFile, opts.Plan = "printed.plan", first.PlanFile()
	if again := optimiseProduct(t, opts); !reflect.DeepEqual(first.Files, again.Files) {
		t.Errorf("other files came of\n%s", opts.Plan)
	}
}

func TestGoPlanHoldsWhereItsVectorsFit(t *testing.T) {
	for steps, want := range map[string][]string{
		"interchange(j, k)":           {"x86-64-v4", "x86-64-v3", "arm64"},
		"jam(i, 2); vectorise(j, 4)":  {"x86-64-v4", "x86-64-v3", "arm64"},
		"jam(i, 4); vectorise(j, 12)": {"x86-64-v4", "x86-64-v3"},
		"jam(i, 5); vectorise(j, 32)": {"x86-64-v4"},
		"jam(i, 33); vectorise(j, 8)": {"x86-64-v4", "x86-64-v3"}, // it fits nowhere, so it is meant
	} {
		for _, name := range []string{"x86-64-v4", "x86-64-v3", "arm64"} {
			got := optimiseProduct(t, pipeline.Options{Target: lookup(t, name), Plan: steps}).Optimised()[0].Plan.String()
			if (got == steps) != slices.Contains(want, name) {
				t.Errorf("for %s, %s became %s", name, steps, got)
			}
		}
	}
}
