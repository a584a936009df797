package c

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

// A program is a C file, built piece by piece, with a kernel for each of its regions.
type program struct {
	file    loops.File
	kernels []*loops.Kernel
}

func newProgram(head string, taken ...string) *program {
	p := &program{file: loops.File{Name: "test.c", Text: []byte(head), Taken: map[string]bool{}}}
	for _, name := range taken {
		p.file.Taken[name] = true
	}
	return p
}

func (p *program) add(format string, args ...any) {
	p.file.Text = fmt.Appendf(p.file.Text, format, args...)
}

// function adds a C function whose region, marked by « and », k stands in for.
func (p *program) function(name, text string, k *loops.Kernel, pins ...string) {
	head, rest, _ := strings.Cut(text, "«")
	region, tail, _ := strings.Cut(rest, "»")
	k.Region = &loops.Region{Func: name, FuncStart: len(p.file.Text), Pins: pins}
	p.add("%s", head)
	k.Region.Start = len(p.file.Text)
	k.Region.Pos = diag.Pos{File: p.file.Name, Line: 1 + bytes.Count(p.file.Text, []byte("\n")), Column: 1}
	p.add("%s", region)
	k.Region.End = len(p.file.Text)
	p.add("%s", tail)
	p.kernels = append(p.kernels, k)
}

func (p *program) emit(t *testing.T, targetName string) string {
	t.Helper()
	return string(Emit(&p.file, p.kernels, lookup(t, targetName)))
}

func lookup(t *testing.T, name string) target.Target {
	t.Helper()
	if name == "x86-64" {
		return target.Target{Name: name, ISA: target.SSE2, VectorBytes: 16}
	}
	cpu, err := target.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return cpu
}

// A build is a compiler, the target whose instructions it is told to use, and further flags.
type build struct {
	compiler, target, flags string
}

func (b build) String() string { return b.compiler + " " + b.target + " " + b.flags }

// compile returns the path of what b makes of source. Any warning fails the test.
func (b build) compile(t *testing.T, source string) string {
	t.Helper()
	command := []string{"gcc", "-march=" + b.target}
	switch {
	case b.target == "arm64":
		command = []string{testenv.Tool(t, "aarch64-linux-gnu-gcc"), "-static"}
		if b.compiler == "clang" {
			command = []string{testenv.Tool(t, "clang-22", "clang"), "--target=aarch64-linux-gnu", "-static"}
		}
	case lookup(t, "native").ISA == target.NEON:
		t.Skip("the host is not x86-64")
	case b.compiler == "clang":
		command[0] = testenv.Tool(t, "clang-22", "clang")
	default:
		command[0] = testenv.Tool(t, "gcc")
	}
	input, output := filepath.Join(t.TempDir(), "test.c"), filepath.Join(t.TempDir(), "test")
	if err := os.WriteFile(input, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := strings.Fields("-Wall -Wextra -Werror -fno-sanitize-recover=all " + b.flags)
	if !slices.Contains(flags, "-S") {
		flags = append(flags, "-ffp-contract=off", "-lm")
	}
	execute(t, slices.Concat(command, []string{input, "-o", output}, flags))
	return output
}

// run returns what the program prints on both streams.
func (b build) run(t *testing.T, source string) string {
	t.Helper()
	command := []string{b.compile(t, source)}
	if b.target == "arm64" {
		command = []string{testenv.Tool(t, "qemu-aarch64"), command[0]}
	} else if lookup(t, b.target).ISA > lookup(t, "native").ISA {
		t.Skipf("compiled, but this CPU cannot run %s", b.target)
	}
	return execute(t, command)
}

func execute(t *testing.T, command []string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=3", "OMP_WAIT_POLICY=passive")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s", strings.Join(command, " "), err, output)
	}
	return string(output)
}

// expectOutput runs p under each build.
func expectOutput(t *testing.T, p *program, want string, builds ...build) {
	t.Helper()
	for _, b := range builds {
		t.Run(b.String(), func(t *testing.T) {
			t.Parallel()
			if got := b.run(t, p.emit(t, b.target)); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func scalar(name string, t loops.Type) *loops.Var {
	return &loops.Var{Name: name, Type: t, Source: name}
}

func array(name string, t loops.Type) *loops.Var {
	return &loops.Var{Name: name, Type: t, Source: name, Rank: 1}
}

func local(name string, t loops.Type) *loops.Var { return &loops.Var{Name: name, Type: t} }

func index(value int) *loops.Expr { return loops.Int(loops.Index, int64(value)) }

// literal returns a constant of any type.
func literal(t loops.Type, value float64) *loops.Expr {
	if t.IsFloat() {
		return &loops.Expr{Op: loops.Const, Type: t, Float: value}
	}
	return loops.Int(t, int64(value))
}

// splat spreads e over lanes; with no lanes it stays a scalar.
func splat(e *loops.Expr, lanes int) *loops.Expr {
	if lanes == 0 {
		return e
	}
	return &loops.Expr{Op: loops.Splat, Type: e.Type, Lanes: lanes, Args: []*loops.Expr{e}}
}

// lanesOf returns a LoadLanes; with no lanes, a Load.
func lanesOf(v *loops.Var, lanes int, args ...*loops.Expr) *loops.Expr {
	if lanes == 0 {
		return loops.Ref(v, args[0])
	}
	return &loops.Expr{Op: loops.LoadLanes, Type: v.Type, Lanes: lanes, Var: v, Args: args}
}

func call(function string, args ...*loops.Expr) *loops.Expr {
	e := loops.Apply(loops.Call, args...)
	e.Func = function
	return e
}

func assign(to, value *loops.Expr) loops.Stmt { return &loops.Assign{Target: to, Value: value} }

// upTo returns the loop of a counter from 0 to just below end.
func upTo(counter *loops.Var, end *loops.Expr, step int, body ...loops.Stmt) *loops.For {
	return &loops.For{
		Counter: counter, Declares: true, Init: index(0), Step: int64(step), Body: body,
		Cond: loops.Apply(loops.Less, loops.Ref(counter), end),
	}
}

// whenFast is an entry check that lets a test choose between the kernel and the region.
func whenFast() []loops.Check {
	holds := loops.Apply(loops.NotEqual, loops.Ref(scalar("fast", loops.Int32)), loops.Int(loops.Int32, 0))
	return []loops.Check{{Purpose: "The test asks for the kernel.", Holds: holds}}
}
