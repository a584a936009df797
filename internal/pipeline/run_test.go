package pipeline_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/pipeline"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

// A build is a way to compile and run generated code.
type build struct {
	compilers []string // the first that is installed
	flags     string
	emulator  string
}

func gcc(flags string) build { return build{compilers: []string{"gcc"}, flags: flags} }

func clang(flags string) build { return build{compilers: []string{"clang-22", "clang"}, flags: flags} }

func native() string {
	if runtime.GOARCH == "arm64" {
		return "-mcpu=native"
	}
	return "-march=native"
}

func sanitizers() build {
	return gcc("-O1 -fopenmp -fsanitize=address,undefined -fno-sanitize-recover=all " + native())
}

func lookup(t *testing.T, name string) target.Target {
	t.Helper()
	cpu, err := target.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return cpu
}

// withTinyCaches makes tiles so small that short loops have many.
func withTinyCaches(cpu target.Target) target.Target {
	cpu.L1, cpu.L2 = 4<<10, 16<<10
	return cpu
}

func optimise(t *testing.T, name string, text []byte, opts pipeline.Options) *pipeline.Result {
	t.Helper()
	result, err := pipeline.Optimise(name, text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A program is a compiled C file.
type program struct{ command []string }

// compile builds a C text in which no operation may be fused.
func (b build) compile(t *testing.T, text []byte, extra ...string) program {
	t.Helper()
	dir := t.TempDir()
	source, binary := filepath.Join(dir, "program.c"), filepath.Join(dir, "program")
	if err := os.WriteFile(source, text, 0o600); err != nil {
		t.Fatal(err)
	}
	args := slices.Concat(strings.Fields(b.flags), extra, []string{"-ffp-contract=off", "-DPOLYLOOP_TRACE", source, "-o", binary, "-lm"})
	if output, err := exec.Command(testenv.Tool(t, b.compilers...), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", b.compilers[0], b.flags, err, output)
	}
	if b.emulator != "" {
		return program{[]string{testenv.Tool(t, b.emulator), binary}}
	}
	return program{[]string{binary}}
}

func (p program) run(t *testing.T, threads int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, trace bytes.Buffer
	command := exec.Command(p.command[0], append(p.command[1:], args...)...)
	command.Env = append(os.Environ(), fmt.Sprint("OMP_NUM_THREADS=", threads), "OMP_WAIT_POLICY=passive")
	command.Stdout, command.Stderr = &out, &trace
	if err := command.Run(); err != nil {
		complaints := slices.DeleteFunc(strings.Split(trace.String(), "\n"), func(line string) bool { return strings.HasPrefix(line, "polyloop: ") })
		t.Fatalf("%v on %d threads:\n%s", err, threads, strings.Join(complaints, "\n"))
	}
	return out.String(), trace.String()
}

// expectSame runs a program on one and on three threads, and compares what it prints. It
// returns the trace of the last run.
func (p program) expectSame(t *testing.T, want string, args ...string) (trace string) {
	t.Helper()
	if want == "" {
		t.Fatal("the original prints nothing")
	}
	for _, threads := range []int{1, 3} {
		var got string
		if got, trace = p.run(t, threads, args...); got != want {
			t.Fatalf("on %d threads: %s", threads, firstDifference(got, want))
		}
	}
	return trace
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("got %q, want %q", gotLines[i], wantLines[i])
		}
	}
	return fmt.Sprintf("got %d lines, want %d", len(gotLines), len(wantLines))
}
