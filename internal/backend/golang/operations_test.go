package golang

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"polyloop/internal/loops"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

var exhaustive = flag.Bool("exhaustive", false, "test every vector shape, which takes a minute")

// The operations run over this many elements of the arrays a and b, which have a margin on both
// sides. Each has a stretch of the array out to itself. testdata/operations.go agrees.
const (
	elements = 512
	stretch8 = 8 * elements // in 8-byte units
)

// A suite builds operations on one shape. Without lanes they are scalars in assembly.
type suite struct {
	lane    loops.Type
	lanes   int
	bytes   int // of a register
	i       *loops.Expr
	a, b    *loops.Var
	assigns []*loops.Assign
}

func indexOf(n int) *loops.Expr { return loops.Int(loops.Index, int64(n)) }

func (s *suite) splat(e *loops.Expr) *loops.Expr {
	if s.lanes == 0 {
		return e
	}
	return &loops.Expr{Op: loops.Splat, Type: e.Type, Lanes: s.lanes, Args: []*loops.Expr{e}}
}

func (s *suite) number(n int64) *loops.Expr { return s.splat(number(s.lane, n)) }

func (s *suite) lanesOf(v *loops.Var, at *loops.Expr, more ...*loops.Expr) *loops.Expr {
	if s.lanes == 0 {
		return loops.Ref(v, at)
	}
	op := loops.LoadLanes
	if len(more) == 2 {
		op = loops.LoadWhere
	}
	return &loops.Expr{Op: op, Type: v.Type, Lanes: s.lanes, Var: v, Args: append([]*loops.Expr{at}, more...)}
}

// store adds an operation, which stores a value in a way that the arguments of LoadLanes give.
func (s *suite) store(value *loops.Expr, how ...*loops.Expr) {
	out := &loops.Var{Name: "out", Source: "out", Type: value.Type, Rank: 1}
	at := loops.Apply(loops.Add, s.i, indexOf(len(s.assigns)*stretch8*8/value.Type.Size()+2*elements))
	target := s.lanesOf(out, at, how...)
	if value.Lanes == 0 {
		target = loops.Ref(out, at)
	}
	s.assigns = append(s.assigns, &loops.Assign{Target: target, Value: value})
}

func (s *suite) add(values ...*loops.Expr) {
	for _, value := range values {
		if value.Type == loops.Bool {
			value = value.As(s.lane)
		}
		s.store(value, indexOf(1))
	}
}

func (s *suite) fits(t loops.Type) bool { return s.lanes*t.Size() <= s.bytes }

func (s *suite) arithmetic(a, b *loops.Expr) {
	apply := loops.Apply
	for _, op := range []loops.Op{loops.Add, loops.Sub, loops.Mul, loops.Min, loops.Max, loops.Minimum, loops.Maximum,
		loops.Less, loops.LessEqual, loops.Greater, loops.GreaterEqual, loops.Equal, loops.NotEqual} {
		s.add(apply(op, a, b), apply(op, s.number(7), a))
	}
	less, small := apply(loops.Less, a, b), apply(loops.Less, a, s.number(5))
	early := s.splat(apply(loops.Less, s.i, indexOf(elements/2)))
	s.add(apply(loops.Neg, a), apply(loops.Add, a, s.splat(loops.Ref(s.b, s.i))), apply(loops.Mul, a, s.splat(s.i.As(s.lane))),
		apply(loops.Select, less, a, b), apply(loops.Select, less, b, a), apply(loops.Select, early, s.number(3), s.number(4)),
		apply(loops.Select, apply(loops.And, less, apply(loops.Not, small)), a, s.number(3)),
		apply(loops.Or, early, small), apply(loops.NotEqual, less, small), apply(loops.Select, less, small, early))
	for to := loops.Int8; to <= loops.Float64; to++ {
		if s.fits(to) {
			s.add(a.As(to), apply(loops.Select, less, b.As(to), s.splat(number(to, 9))))
		}
	}
}

func call(name string, args ...*loops.Expr) *loops.Expr {
	e := loops.Apply(loops.Call, args...)
	e.Func = name
	return e
}

func (s *suite) floats(a, b *loops.Expr) {
	s.add(loops.Apply(loops.Div, a, b), call("copysign", a, b))
	for _, name := range []string{"sqrt", "fabs", "floor", "ceil", "trunc", "math.Cbrt"} {
		s.add(call(name, a))
	}
	for _, special := range []float64{0.1, math.Inf(-1), math.Copysign(0, -1)} {
		s.add(loops.Apply(loops.Mul, a, s.splat(&loops.Expr{Op: loops.Const, Type: s.lane, Float: special})))
	}
	if s.lane == loops.Float64 {
		s.add(call("fma", a, b, loops.Apply(loops.Neg, a)), call("math.Hypot", a, b))
	}
}

func (s *suite) integers(a, b *loops.Expr) {
	apply, highest := loops.Apply, int64(8*s.lane.Size()-1)
	sum, product := apply(loops.Add, a, b), apply(loops.Mul, a, b) // both overflow
	s.add(apply(loops.Max, sum, apply(loops.Sub, product, sum)), apply(loops.Shr, apply(loops.Min, sum, product), s.number(1)),
		apply(loops.Less, sum, s.number(-9)), apply(loops.Div, sum.As(loops.Int8).As(s.lane), s.number(5)))
	s.add(apply(loops.Complement, a), apply(loops.BitAnd, a, b), apply(loops.BitOr, a, b), apply(loops.BitXor, a, b), apply(loops.Mul, a, s.number(16)))
	for _, op := range []loops.Op{loops.Shl, loops.Shr} {
		s.add(apply(op, a, s.number(3)), apply(op, a, s.number(highest)), apply(op, a, apply(loops.BitAnd, b, s.number(highest))))
	}
	for _, divisor := range []int64{1, 2, 3, 7, 25, 64, 1<<highest - 1, -1, -6, -1 << highest} {
		s.add(apply(loops.Div, a, s.number(divisor)), apply(loops.Rem, a, s.number(divisor)))
	}
	if s.lane.IsSigned() {
		s.add(call("abs", a))
	}
	if s.lane == loops.Index {
		s.add(apply(loops.FloorDiv, a, s.number(8)), apply(loops.FloorDiv, a, s.number(6)))
	}
	if divisor := apply(loops.Add, apply(loops.BitAnd, b, s.number(63)), s.number(1)); s.lanes == 0 {
		s.add(apply(loops.Div, a, divisor), apply(loops.Rem, a, divisor))
	} else {
		s.add(&loops.Expr{Op: loops.Iota, Type: s.lane, Lanes: s.lanes}, apply(loops.Differs, a, b))
	}
}

func (s *suite) moves(a, b *loops.Expr) {
	counted := func(op loops.Op, n int) *loops.Expr {
		e := loops.Apply(op, a, b)
		e.Int = int64(n)
		return e
	}
	s.add(loops.Apply(loops.FirstLane, b), counted(loops.Slide, 1), counted(loops.Slide, s.lanes-1))
	for size := 1; size < s.lanes; size *= 2 {
		s.add(counted(loops.EvenBlocks, size), counted(loops.OddBlocks, size))
	}
	// The range moves through the vector, and past both its ends.
	from := loops.Apply(loops.Sub, loops.Apply(loops.Rem, loops.Apply(loops.Div, s.i, indexOf(s.lanes)), indexOf(s.lanes+5)), indexOf(3))
	to := loops.Apply(loops.Add, from, indexOf(s.lanes/2+2))
	narrow := loops.Apply(loops.Less, &loops.Expr{Op: loops.Iota, Type: loops.Int8, Lanes: s.lanes}, s.splat(to.As(loops.Int8)))
	variable := loops.Apply(loops.Min, s.i, indexOf(5))
	for _, stride := range []*loops.Expr{indexOf(1), indexOf(-1), indexOf(2), indexOf(3), indexOf(4), indexOf(-7), variable} {
		for _, how := range [][]*loops.Expr{{stride}, {stride, from, to}, {stride, indexOf(0), to}, {stride, loops.Apply(loops.Less, a, b)}, {stride, narrow}} {
			s.add(s.lanesOf(s.a, s.i, how...))
			s.store(b, how...)
		}
	}
}

// inLane returns a lane of e as a scalar. It is the definition that assembly is held to.
func inLane(e, lane *loops.Expr) *loops.Expr {
	apply, n := loops.Apply, indexOf(int(e.Int))
	switch {
	case e.Op == loops.FirstLane:
		return inLane(e.Args[0], indexOf(0))
	case e.Lanes == 0:
		return e
	}
	switch e.Op {
	case loops.Splat:
		return e.Args[0]
	case loops.Iota:
		return lane.As(e.Type)
	case loops.LoadLanes, loops.LoadWhere:
		if len(e.Args) == 2 {
			return element(e, lane)
		}
		return apply(loops.Select, isTouched(e, lane), element(e, lane), number(e.Type, 0))
	case loops.Slide:
		moved := apply(loops.Add, lane, n)
		return apply(loops.Select, apply(loops.Less, moved, indexOf(e.Lanes)), inLane(e.Args[0], moved), inLane(e.Args[1], apply(loops.Sub, moved, indexOf(e.Lanes))))
	case loops.EvenBlocks, loops.OddBlocks:
		source := apply(loops.BitOr, lane, n)
		if e.Op == loops.EvenBlocks {
			source = apply(loops.Sub, source, n)
		}
		return apply(loops.Select, apply(loops.Equal, apply(loops.BitAnd, lane, n), indexOf(0)), inLane(e.Args[0], source), inLane(e.Args[1], source))
	case loops.Differs:
		return apply(loops.NotEqual, inLane(e.Args[0], lane), inLane(e.Args[1], lane))
	}
	scalar := e.With()
	for _, arg := range e.Args {
		scalar.Args = append(scalar.Args, inLane(arg, lane))
	}
	scalar.Lanes = 0
	return scalar
}

func element(e, lane *loops.Expr) *loops.Expr {
	return loops.Ref(e.Var, loops.Apply(loops.Add, e.Args[0], loops.Apply(loops.Mul, lane, e.Args[1])))
}

func isTouched(e, lane *loops.Expr) *loops.Expr {
	switch len(e.Args) {
	case 2:
		return loops.Int(loops.Bool, 1)
	case 3:
		return inLane(e.Args[2], lane)
	}
	return loops.Apply(loops.And, loops.Apply(loops.LessEqual, e.Args[2], lane), loops.Apply(loops.Less, lane, e.Args[3]))
}

func countTo(counter *loops.Expr, end, step int, body ...loops.Stmt) *loops.For {
	return &loops.For{Counter: counter.Var, Declares: true, Init: indexOf(0), Cond: loops.Apply(loops.Less, counter, indexOf(end)), Step: int64(step), Body: body}
}

// kernels returns the operations for assembly, and lane by lane for Go.
func (s *suite) kernels() (assembly, plain []loops.Stmt) {
	a, b := s.lanesOf(s.a, s.i, indexOf(1)), s.lanesOf(s.b, s.i, indexOf(1))
	if s.arithmetic(a, b); s.lane.IsFloat() {
		s.floats(a, b)
	} else {
		s.integers(a, b)
	}
	if s.lanes > 0 {
		s.moves(a, b)
	}
	// A vector, which changes nothing, takes the whole loop into assembly.
	unchanged := (&suite{lanes: 2}).lanesOf(s.a, indexOf(0), indexOf(1))
	assembly = []loops.Stmt{&loops.Assign{Target: unchanged, Value: unchanged}}
	lane, odd := loops.Ref(indexVar("lane")), loops.Apply(loops.Less, indexOf(0), loops.Apply(loops.BitAnd, s.i, indexOf(max(s.lanes, 1))))
	for i, assign := range s.assigns {
		if assembly = append(assembly, assign); i%5 == 0 { // neither side of a branch may rely on the other
			assembly[len(assembly)-1] = &loops.If{Cond: odd, Then: []loops.Stmt{assign}, Else: []loops.Stmt{assign}}
		}
		var each loops.Stmt = &loops.Assign{Target: assign.Target, Value: inLane(assign.Value, lane)}
		if assign.Value.Lanes > 0 {
			each = countTo(lane, s.lanes, 1, &loops.If{Cond: isTouched(assign.Target, lane),
				Then: []loops.Stmt{&loops.Assign{Target: element(assign.Target, lane), Value: inLane(assign.Value, lane)}}})
		}
		plain = append(plain, each)
	}
	return []loops.Stmt{countTo(s.i, elements, max(s.lanes, 1), assembly...)}, []loops.Stmt{countTo(s.i, elements, max(s.lanes, 1), plain...)}
}

// suites returns, for each type, the widest shape, another and perhaps the scalar; or all of them.
func suites(bytes int) []*suite {
	var all []*suite
	random := rand.New(rand.NewPCG(uint64(bytes), 1))
	for lane := loops.Int8; lane <= loops.Float64; lane++ {
		counts := []int{0}
		for lanes := 2; lanes < bytes/lane.Size(); lanes *= 2 {
			counts = append(counts, lanes)
		}
		if !*exhaustive {
			counts = []int{0, counts[1+random.IntN(len(counts)-1)]}[random.IntN(2):]
		}
		for _, lanes := range append(counts, bytes/lane.Size()) {
			all = append(all, &suite{lane: lane, lanes: lanes, bytes: bytes, i: loops.Ref(indexVar("i")),
				a: &loops.Var{Name: "a", Source: "a", Type: lane, Rank: 1}, b: &loops.Var{Name: "b", Source: "b", Type: lane, Rank: 1}})
		}
	}
	return all
}

func closureFor(t *testing.T, l *Library, cpu target.Target, body []loops.Stmt) string {
	t.Helper()
	entry, err := l.Add(Variant{Target: cpu, Kernel: &loops.Kernel{Region: &loops.Region{Func: "f"}, Body: body}})
	if err != nil {
		t.Fatal(err)
	}
	var args []string
	for _, in := range entry.Run.Inputs {
		args = append(args, in.Source)
	}
	return fmt.Sprintf("func(a, b, out unsafe.Pointer) bool { return %s }", callOf(entry.Run.Name, args...).text)
}

// writeProgram writes a module with a library's parts and more files, and returns its directory.
func writeProgram(t *testing.T, l *Library, files map[string]string) string {
	t.Helper()
	files["go.mod"] = "module program\n\ngo 1.21\n"
	for _, part := range l.Parts("") {
		head := ""
		if part.Constraint != "" {
			head = "//go:build " + part.Constraint + "\n\n"
		}
		if strings.HasSuffix(part.Suffix, ".go") {
			head += "package main\n"
		}
		for _, imported := range part.Imports {
			head += fmt.Sprintf("import %s %q\n", imported.Name, imported.Path)
		}
		files["generated"+part.Suffix] = head + part.Text
	}
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOperationsMatchScalarGo(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the assembly is for amd64")
	}
	driver, err := os.ReadFile("testdata/operations.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"x86-64-v3", "x86-64-v4"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cpu, _ := target.Lookup(name)
			l, cases := NewLibrary(Package{Prefix: "generated"}), ""
			for _, s := range suites(cpu.VectorBytes) {
				assembly, plain := s.kernels()
				cases += fmt.Sprintf("{%q, %s, %s, []operation{\n", s.lane, closureFor(t, l, cpu, assembly), closureFor(t, l, target.Portable(), plain))
				for _, assign := range s.assigns {
					cases += fmt.Sprintf("{%q, %q},\n", assign.Value.Type, fmt.Sprintf("%sx%d: %s = %s", s.lane, s.lanes, assign.Target, assign.Value))
				}
				cases += "}},\n"
			}
			run := exec.Command(testenv.Tool(t, "go"), "run", "-gcflags=-N -l", ".")
			run.Dir = writeProgram(t, l, map[string]string{
				"main.go":  string(driver),
				"cases.go": "package main\nimport \"unsafe\"\nvar suites = []suite{\n" + cases + "}\n",
			})
			switch output, err := run.CombinedOutput(); {
			case string(output) == "unsupported\n":
				t.Skipf("this CPU is no %s", name)
			case err != nil || string(output) != "ok\n":
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
