package harness_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"polyloop/internal/harness"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// open reads a file, or takes text as its contents.
func open(t *testing.T, name, text string, opts harness.Options) *harness.Session {
	t.Helper()
	testenv.Tool(t, "gcc")
	if text == "" {
		text = string(must(os.ReadFile(name))(t))
	}
	opts.Pipeline.Target = target.Portable()
	s := must(harness.Open(name, []byte(text), opts))(t)
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// written returns the path of a new file, alone in its directory.
func written(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func build(t *testing.T, subject *harness.Subject, variant harness.Variant) *harness.Program {
	t.Helper()
	toolchain := harness.Toolchain{CC: "gcc", Flags: []string{"-O0"}}
	if pipeline.IsGo(subject.Pos.File) {
		toolchain = harness.Toolchain{}
	}
	return must(subject.Build(t.Context(), variant, toolchain))(t)
}

func verify(t *testing.T, subject *harness.Subject, variant harness.Variant, trials int) (*harness.Verdict, error) {
	t.Helper()
	v := harness.Verification{Seed: 1, Trials: trials, Threads: []int{1, 2, 3}}
	return subject.Verify(t.Context(), build(t, subject, harness.Variant{}), build(t, subject, variant), v)
}

func TestEveryShapeOfDataTakesTheFastPath(t *testing.T) {
	for name, want := range map[string]int{"testdata/shapes.c": 13, "testdata/shapes/shapes.go": 5} {
		subjects := must(open(t, name, "", harness.Options{Testing: true, Pipeline: pipeline.Options{Force: true}}).Regions())(t)
		if len(subjects) != want {
			t.Errorf("%s has %d regions, want %d", name, len(subjects), want)
		}
		for _, subject := range subjects {
			t.Run(subject.Name, func(t *testing.T) {
				verdict := must(verify(t, subject, harness.Variant{Options: new(subject.Replay())}, 4))(t)
				if verdict.Optimised != 4 || len(verdict.Warnings) > 0 {
					t.Errorf("%+v", verdict)
				}
			})
		}
	}
}

func TestPlantedFaults(t *testing.T) {
	for _, test := range []struct {
		plain, byHand string
		reassociate   bool
		want          string // empty if they agree
	}{
		{"axpy", "unrolled", false, ""},
		{"axpy", "off_by_one", false, `^y\[0\] is \S+ in off_by_one, but \S+ in the original, with n=\d+$`},
		{"axpy", "no_remainder", false, `^y\[(32|48|64)\] is `},
		{"axpy", "writes_past", false, `^writes_past (touched|wrote to) y\[\d+\], which is outside the array`},
		{"axpy", "writes_before", false, `^writes_before wrote to y\[-1\], which is outside the array`},
		{"axpy", "reads_past", false, `^reads_past touched x\[\d+\], which is outside the array`},
		{"axpy", "writes_input", false, `^writes_input wrote to x\[0\], which the original only reads`},
		{"axpy", "needs_even_threads", false, `^y\[\d+\] is |outside the array`},
		{"axpy", "crashes", false, `^crashes crashed \(signal: abort`},
		{"axpy", "exits", false, `^exits ended before the loops did`},
		{"total", "reassociated", false, `^the result is .* with v->n=\d+$`},
		{"total", "reassociated", true, ""},
		{"total", "drops_a_term", true, `^the result is `},
		{"bordered", "bordered", false, ""},
		{"bordered", "borderless", false, `^out\[\d+\] is `},
	} {
		t.Run(test.byHand, func(t *testing.T) {
			s := open(t, "testdata/faults.c", "", harness.Options{Testing: true, Pipeline: pipeline.Options{Reassociate: test.reassociate}})
			_, err := verify(t, must(s.Function(test.plain))(t), harness.Variant{Name: test.byHand, Func: test.byHand}, 15)
			failure, failed := errors.AsType[*harness.Failure](err)
			switch {
			case test.want == "" && err != nil, test.want != "" && (!failed || !regexp.MustCompile(test.want).MatchString(failure.Unwrap().Error())):
				t.Errorf("got %v, want %q", err, test.want)
			case test.byHand == "needs_even_threads" && failure.Threads != 3:
				t.Errorf("it failed on %d threads, but is right on 1 and 2", failure.Threads)
			}
		})
	}
}

const triangle = `#define WIDTH 20
double b[30][WIDTH];
void f(int n, int ld, double *a) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i * ld + j] += 2 * b[i][j];
#pragma endscop
}`

func region(t *testing.T, text string, opts harness.Options) *harness.Subject {
	t.Helper()
	return must(open(t, "f.c", text, opts).Regions())(t)[0]
}

func TestFaultsInKernels(t *testing.T) {
	for want, change := range map[string]func(*loops.Kernel){
		"in the original": func(k *loops.Kernel) { k.Body = nil },
		"never ran":       func(k *loops.Kernel) { k.Entry = append(k.Entry, loops.Check{Holds: loops.Int(loops.Bool, 0)}) },
	} {
		subject := region(t, triangle, harness.Options{Testing: true})
		subject.Sabotage(change)
		if _, err := verify(t, subject, harness.Variant{Options: new(subject.Replay())}, 4); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSizesAndWork(t *testing.T) {
	for _, test := range []struct {
		given harness.Sizes
		want  string
		cells float64
	}{
		{nil, "ld=20 n=20", 210}, // as large as b allows
		{harness.Sizes{"n": 4}, "ld=4 n=4", 10},
		{harness.Sizes{"ld": 7}, "ld=7 n=7", 28},
		{harness.Sizes{"WIDTH": 25}, "WIDTH=25 ld=25 n=25", 325},
	} {
		subject := region(t, triangle, harness.Options{Sizes: test.given})
		w := must(subject.Workload(t.Context(), build(t, subject, harness.Variant{}), harness.Request{}))(t)
		if w.Sizes.String() != test.want || w.Work.Iterations != test.cells || w.Work.Flops != 2*test.cells || w.Work.Bytes != 24*test.cells {
			t.Errorf("given %v: %v and %+v, want %s and %v cells", test.given, w.Sizes, w.Work, test.want, test.cells)
		}
	}
}

func TestWorkOfALargeTriangleIsClose(t *testing.T) {
	subject := region(t, strings.Replace(triangle, "b[i][j]", "ld", 1), harness.Options{Sizes: harness.Sizes{"n": 600}})
	w := must(subject.Workload(t.Context(), build(t, subject, harness.Variant{}), harness.Request{}))(t)
	if want := 600.0 * 601 / 2; math.Abs(w.Work.Iterations/want-1) > 0.01 {
		t.Errorf("got %v iterations, want about %v", w.Work.Iterations, want)
	}
}

func TestSizesThatDoNotFit(t *testing.T) {
	for want, sizes := range map[string]harness.Sizes{"declared shape of b": {"n": 21}, "more than 8 GiB": {"n": 20, "ld": 1e9}} {
		subject := region(t, triangle, harness.Options{Sizes: sizes})
		if _, err := subject.Workload(t.Context(), build(t, subject, harness.Variant{}), harness.Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %v: got %v, want %q", sizes, err, want)
		}
	}
}

func TestRepeatedCallsDoNotWearTheDataDown(t *testing.T) {
	subject := region(t, "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 4; }", harness.Options{Sizes: harness.Sizes{"n": 8}})
	original := build(t, subject, harness.Variant{})
	run := must(original.Calibrate(t.Context(), must(subject.Workload(t.Context(), original, harness.Request{}))(t), 1, time.Millisecond))(t)
	if run.Calls > 64 {
		t.Errorf("%d calls in a sample overflow a float", run.Calls)
	}
}

func TestHangsEnd(t *testing.T) {
	s := open(t, "testdata/faults.c", "", harness.Options{Sizes: harness.Sizes{"n": 8}})
	subject := must(s.Function("axpy"))(t)
	w, hangs := must(subject.Workload(t.Context(), build(t, subject, harness.Variant{}), harness.Request{}))(t), build(t, subject, harness.Variant{Func: "hangs"})
	if _, err := hangs.Run(t.Context(), w, harness.Run{Timeout: 100 * time.Millisecond}); err == nil || !strings.Contains(err.Error(), "did not end within 100ms, with n=8") {
		t.Errorf("got %v", err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := hangs.Run(interrupted, w, harness.Run{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGoByHand(t *testing.T) {
	testenv.Tool(t, "go")
	session := func(bound string) *harness.Session {
		text := "package p\n\nfunc sum(xs []int32) (s int64) {\nfor i := range " + bound + " {\ns += int64(xs[i])\n}\nreturn s\n}\n"
		name := written(t, "sum.go", text)
		return open(t, name, "", harness.Options{Testing: true, Sizes: harness.Sizes{"xs": 7}})
	}
	plain := session("len(xs)")
	_, err := verify(t, must(plain.Function("sum"))(t), harness.Variant{Name: "mine", Home: session("len(xs) &^ 3")}, 1)
	if err == nil || !regexp.MustCompile(`: sum: the result is .* in mine, .* with len\(xs\)=7\n`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
	if verdict := must(verify(t, must(plain.Function("sum"))(t), harness.Variant{Name: "same", Home: plain}, 1))(t); verdict.Optimised != 0 {
		t.Errorf("code by hand has no fast path: %+v", verdict)
	}
	if files := must(os.ReadDir(filepath.Dir(plain.File.Name)))(t); len(files) != 1 {
		t.Errorf("the package's directory has %v", files)
	}
}

// Without its check of overlap, a kernel is wrong on some overlap of each kind.
func TestOverlapsShowAMissingCheck(t *testing.T) {
	for _, test := range []struct{ name, plan, text, want string }{
		{"f.c", "reverse(i)", "void f(int n, float *a, const float *b) { for (int i = 1; i < n; i++) a[i] = b[i - 1] + 1; }", `^b begins at a\[-?\d+\]$`},
		{"f.c", "reverse(i)", "struct p { int x, y; }; void f(int n, struct p *a, struct p *b) { for (int i = 1; i < n; i++) a[i].y = b[i - 1].y + 1; }", `^b begins at a`},
		{"f.c", "interchange(j, i)", "void f(int n, int m, int **a) { for (int j = 1; j < m; j++) for (int i = 0; i < n; i++) a[i][j] += a[i][j - 1]; }", `^two rows of a are one$`},
		{"f.go", "reverse(i)", "package p\n\nfunc f(a, b []int32) {\nfor i := 1; i < len(a); i++ {\na[i] = b[i-1] + 1\n}\n}\n", `^b begins at a`},
	} {
		name := written(t, test.name, test.text)
		subject := must(open(t, name, "", harness.Options{Testing: true, Pipeline: pipeline.Options{Func: "f", Plan: test.plan}}).Regions())(t)[0]
		variant := harness.Variant{Options: new(subject.Replay())}
		if verdict := must(verify(t, subject, variant, 20))(t); verdict.Overlapping == 0 {
			t.Errorf("%s: no arrays overlapped", test.text)
		}
		subject.Sabotage(func(k *loops.Kernel) {
			for i, check := range k.Entry {
				if strings.Contains(check.Purpose, "else that the loops use") {
					k.Entry[i].Holds, k.Entry[i].Apart = loops.Apply(loops.Equal, loops.Int(loops.Index, 0), loops.Int(loops.Index, 0)), nil
				}
			}
		})
		_, err := verify(t, subject, variant, 20)
		if failure, failed := errors.AsType[*harness.Failure](err); !failed || !regexp.MustCompile(test.want).MatchString(failure.Overlap) {
			t.Errorf("%s: got %v, want a failure where %s", test.text, err, test.want)
		}
	}
}

func TestOneTrialIsLongerThanAnyTile(t *testing.T) {
	subject := region(t, "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 4; }", harness.Options{Testing: true})
	if verdict := must(verify(t, subject, harness.Variant{Options: new(subject.Replay())}, 2))(t); verdict.Largest["n"] < 1<<16 {
		t.Errorf("the largest trial had %v", verdict.Largest)
	}
}

func TestOffsetsGiveWay(t *testing.T) {
	const text = "package p\n\nfunc f(a []int, x0, x1, y0, y1, left, top, ld int) {\nfor y := y0; y < y1; y++ {\nfor x := x0; x < x1; x++ {\na[(y-top)*ld+x-left]++\n}\n}\n}\n"
	name := written(t, "f.go", text)
	subject := must(open(t, name, "", harness.Options{Testing: true, Pipeline: pipeline.Options{Func: "f"}}).Regions())(t)[0]
	if verdict := must(verify(t, subject, harness.Variant{Options: new(subject.Replay())}, 12))(t); verdict.Skipped > 0 {
		t.Errorf("%+v", verdict)
	}
}
