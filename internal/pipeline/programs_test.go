package pipeline_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

// strictly turns the warnings that users commonly ask for into errors.
const strictly = " -Wall -Wextra -Wno-unknown-pragmas -Werror"

// forEachFile runs a check on each matching file, in parallel.
func forEachFile(t *testing.T, check func(t *testing.T, name string, text []byte), patterns ...string) {
	for _, pattern := range patterns {
		names, err := filepath.Glob(pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, name := range names {
			t.Run(filepath.Base(name), func(t *testing.T) {
				t.Parallel()
				check(t, name, read(t, name))
			})
		}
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

func expectFastPath(t *testing.T, trace string) {
	t.Helper()
	if !strings.Contains(trace, ": optimised") {
		t.Error("the fast path never ran")
	}
}

// TestCases runs programs with one trap each. A heading says whether the fast path must run,
// and may name a -D flag that the same output must survive.
func TestCases(t *testing.T) {
	// One program sets these traps itself.
	const ownWarnings = " -Wno-unknown-warning-option -Wno-misleading-indentation -Wno-multistatement-macros -Wno-pass-failed"
	forEachFile(t, func(t *testing.T, name string, text []byte) {
		heading := text[:min(len(text), 400)]
		result := optimise(t, name, text, pipeline.Options{Target: lookup(t, "native"), Force: true})
		for _, define := range append([]string{""}, regexp.MustCompile(`-D[\w=]+`).FindAllString(string(heading), -1)...) {
			want, _ := gcc("-O0 "+define).compile(t, text).run(t, 1)
			for _, b := range []build{sanitizers(), clang("-O2 -fopenmp " + native())} {
				trace := b.compile(t, result.Output, strings.Fields(define+strictly+ownWarnings)...).expectSame(t, want)
				if define == "" && bytes.Contains(heading, []byte("expect: optimise")) {
					expectFastPath(t, trace)
				}
			}
		}
	}, "testdata/cases/*.c", "../../examples/*.c")
}

const kernels = "../../bench/kernels"

// TestKernels runs the benchmark kernels at their small, odd sizes on every target.
func TestKernels(t *testing.T) {
	type setting struct {
		cpu   target.Target
		build build
	}
	settings := []setting{
		{lookup(t, "native"), gcc("-O2 -fopenmp " + native() + strictly)},
		{withTinyCaches(lookup(t, "native")), clang("-O2 -fopenmp " + native() + strictly)},
	}
	if runtime.GOARCH == "amd64" {
		settings = append(settings, setting{lookup(t, "arm64"), build{[]string{"aarch64-linux-gnu-gcc"}, "-O2 -static" + strictly, "qemu-aarch64"}})
		if lookup(t, "native").VectorBytes >= 32 {
			settings = append(settings, setting{lookup(t, "x86-64-v3"), gcc("-O2 -march=x86-64-v3" + strictly)})
		}
	}
	flags := []string{"-I", kernels, "-DBENCH_ONCE"}
	forEachFile(t, func(t *testing.T, name string, text []byte) {
		want, _ := gcc("-O1").compile(t, text, flags...).run(t, 1, "small")
		for _, s := range settings {
			result := optimise(t, name, text, pipeline.Options{Target: s.cpu, Force: true})
			expectFastPath(t, s.build.compile(t, result.Output, flags...).expectSame(t, want, "small"))
		}
	}, kernels+"/*.c")
}

// Without the target's instructions and OpenMP, the output must still build and be right.
func TestPlainBuild(t *testing.T) {
	name := "../../examples/matmul.c"
	text := read(t, name)
	output := optimise(t, name, text, pipeline.Options{Target: lookup(t, "x86-64-v4")}).Output
	want, _ := gcc("-O2").compile(t, text).run(t, 1, "150")
	for _, b := range []build{gcc("-O2" + strictly), clang("-O2" + strictly)} {
		if trace := b.compile(t, output).expectSame(t, want, "150"); strings.Contains(trace, ": optimised") {
			t.Error("the fast path ran without its instructions")
		}
	}
}

func TestSizeThreshold(t *testing.T) {
	name := "../../examples/matmul.c"
	text := read(t, name)
	original := gcc("-O2").compile(t, text)
	fast := gcc("-O2 -fopenmp "+native()).compile(t, optimise(t, name, text, pipeline.Options{Target: lookup(t, "native")}).Output)
	for size, branch := range map[string]string{"10": ": original", "301": ": optimised"} {
		want, _ := original.run(t, 1, size)
		if trace := fast.expectSame(t, want, size); !strings.Contains(trace, branch) {
			t.Errorf("n = %s: got %q, want %q", size, trace, branch)
		}
	}
}

// An output that was made for one size and element type must be right for another, and
// stay fast if only the size changes.
func TestOtherDefines(t *testing.T) {
	name := "testdata/macros.c"
	text := read(t, name)
	output := optimise(t, name, text, pipeline.Options{Target: lookup(t, "native")}).Output
	for define, branch := range map[string]string{"-DN=203": ": optimised", "-DREAL=float": ": original"} {
		want, _ := gcc("-O1").compile(t, text, define).run(t, 1)
		if trace := gcc("-O2 -fopenmp "+native()+strictly).compile(t, output, define).expectSame(t, want); !strings.Contains(trace, branch) {
			t.Errorf("%s: got %q, want %q", define, trace, branch)
		}
	}
}

func TestOddColumnsIsInterchanged(t *testing.T) {
	name := "../../examples/odd-columns.c"
	output := string(optimise(t, name, read(t, name), pipeline.Options{Target: lookup(t, "native"), Force: true}).Output)
	want := regexp.MustCompile(`for \(long j = 0; j < pl_min\(N, 10\); j\+\+\)\s+for \(long i = 2 \* \(j >> 1\) \+ 1; i <= 9; i \+= 2\)`)
	if !want.MatchString(output) {
		t.Errorf("the loops are not %v:\n%s", want, output)
	}
}

func TestLineEndsChangeNothingElse(t *testing.T) {
	name := "../../examples/matmul.c"
	text, opts := read(t, name), pipeline.Options{Target: lookup(t, "native")}
	clean := optimise(t, name, text, opts).Output
	const byteOrderMark = "\xef\xbb\xbf"
	for _, end := range []string{"\r\n", "\r"} {
		save := func(text []byte) []byte {
			return slices.Concat([]byte(byteOrderMark), bytes.ReplaceAll(text, []byte("\n"), []byte(end)))
		}
		if got := optimise(t, name, save(text), opts).Output; !bytes.Equal(got, save(clean)) {
			t.Errorf("with %q: %s", end, firstDifference(strings.ReplaceAll(string(got), end, "\n"), byteOrderMark+string(clean)))
		}
	}
}

func TestThreadsAloneNeedThreads(t *testing.T) {
	const text = `#include <stdio.h>
static float x[1 << 23], y[2 << 23];
int main(int argc, char **argv) {
  int n = argc << 23;
  x[5] = argv[0] != 0;
#pragma scop
  for (int i = 0; i < n; i++)
    y[2 * i] = x[i], y[2 * i + 1] = -x[i];
#pragma endscop
  printf("%g\n", y[11]);
}
`
	opts := pipeline.Options{Target: lookup(t, "native")}
	fast := gcc("-O2 -fopenmp"+strictly).compile(t, optimise(t, "pairs.c", []byte(text), opts).Output)
	for threads, branch := range map[int]string{1: ": original", 2: ": optimised"} {
		if got, trace := fast.run(t, threads); got != "-1\n" || !strings.Contains(trace, branch) {
			t.Errorf("on %d threads: got %q and %q, want -1 and %q", threads, got, trace, branch)
		}
	}
	opts.Plan, opts.Serial = "parallel(i)", true
	if bytes.Contains(optimise(t, "pairs.c", []byte(text), opts).Output, []byte("#pragma omp")) {
		t.Error("a serial kernel uses threads")
	}
}
