package c

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"polyloop/internal/loops"
)

func TestThreads(t *testing.T) {
	n, last := scalar("n", loops.Int32), scalar("last", loops.Float64)
	last.LiveOut = true
	out, row := array("out", loops.Float64), local("row", loops.Float64)
	i, j, k := local("i", loops.Index), local("j", loops.Index), local("k", loops.Index)
	size := loops.Ref(n).As(loops.Index)
	cell := loops.Apply(loops.Add, loops.Apply(loops.Mul, loops.Ref(i), size), loops.Ref(j))
	third := loops.Apply(loops.Div, loops.Apply(loops.Add, cell, loops.Ref(k)).As(loops.Float64), literal(loops.Float64, 3))
	result := loops.Ref(out, cell)
	loop := upTo(i, size, 1, upTo(j, size, 1,
		upTo(k, size, 1, assign(loops.Ref(row, loops.Ref(k)), third)),
		assign(result, literal(loops.Float64, 0)),
		upTo(k, size, 1, assign(result, loops.Apply(loops.Add, result, loops.Ref(row, loops.Ref(k))))),
		&loops.If{Cond: loops.Apply(loops.Equal, cell, index(3)), Then: []loops.Stmt{assign(loops.Ref(last), result)}}))
	loop.Threads = &loops.Threads{Collapse: 2, Uneven: true, Worthwhile: loops.Apply(loops.Greater, size, index(2))}

	p := newProgram("#include <fenv.h>\n#include <stdio.h>\n#include <string.h>\n#define dynamic 1\n", "dynamic")
	p.function("sums", `__attribute__((noinline)) static double sums(int fast, int n, double *out) {
  double last = 0;
  «if (fast) puts("the kernel did not run");
  for (int c = 0; c < n * n; c++) {
    out[c] = 0;
    for (int k = 0; k < n; k++) out[c] += (c + k) / 3.0;
  }
  last = out[3];»
  return last;
}
static void compare(int n) {
  double want[99 * 99], got[99 * 99];
  if (sums(0, n, want) != sums(1, n, got) || memcmp(want, got, n * n * sizeof *got)) puts("wrong");
}
int main(void) {
  compare(2), compare(99);
  fesetround(FE_UPWARD); /* the workers exist by now, and round to nearest */
  compare(99);
  fesetround(FE_TONEAREST);
#ifdef _OPENMP
#pragma omp parallel
#endif
  {
    compare(50);
    volatile double one = 1;
    if (one / 3 != 0x1.5555555555555p-2) puts("a worker kept the caller's mode");
  }
}
`, &loops.Kernel{
		Entry: whenFast(), Body: []loops.Stmt{loop},
		Scratch: []loops.Buffer{{Var: row, Extents: []*loops.Expr{size}, PerThread: true}},
	})
	expectOutput(t, p, "", build{"gcc", "x86-64", "-O2 -fopenmp -fsanitize=address"}, build{"gcc", "x86-64", "-O2 -std=c99"},
		build{"clang", "x86-64", "-O2 -fopenmp"}, build{"gcc", "arm64", "-O2 -fopenmp -Wl,--no-warnings"})
}

func TestScratchIsAlignedOrRefused(t *testing.T) {
	n, offsets := loops.Ref(scalar("n", loops.Index)), array("offsets", loops.Uint64)
	bytes, cube, stack := local("bytes", loops.Int8), local("cube", loops.Float64), local("stack", loops.Float32)
	body := []loops.Stmt{&loops.Declare{Var: stack, Length: 3}}
	for i, v := range []*loops.Var{bytes, cube, stack} {
		body = append(body, assign(loops.Ref(offsets, index(i)), loops.Apply(loops.Address, loops.Ref(v, index(1)))))
	}
	body = append(body, assign(loops.Ref(cube, index(26)), literal(loops.Float64, 1)))
	p := newProgram("#include <stdio.h>\n")
	p.function("f", `static void f(long n) {
  unsigned long long offsets[3];
  «offsets[0] = offsets[1] = offsets[2] = 0;»
  printf("%lld %lld %lld\n", offsets[0] % 64, offsets[1] % 64, offsets[2] % 64);
}
int main(void) { f(3), f(1L << 22), f(1L << 32), f(1L << 62); }
`, &loops.Kernel{Body: body, Scratch: []loops.Buffer{{Var: bytes, Extents: []*loops.Expr{n}}, {Var: cube, Extents: []*loops.Expr{n, n, n}}}})
	expectOutput(t, p, "1 8 4\n0 0 0\n0 0 0\n0 0 0\n", build{"gcc", "x86-64", "-O2 -fsanitize=address,undefined"}, build{"clang", "x86-64", "-O2"})
}

// hostileProgram has macros for the names that generated code would like, a region
// that is the body of an if with an else, and a file name that needs escapes.
func hostileProgram() *program {
	taken := strings.Fields("N a b x p v i l to from at array mask bits pl_min pl_f32x4 polyloop_scale")
	p := newProgram("#ifndef T\n#define T float\n#endif\n#include <stdio.h>\n", append(taken, "T")...)
	p.file.Name = `a "%s" \ */ ??/.c`
	for _, name := range taken {
		p.add("#define %s 2 + 4\n", name)
	}
	data, factor, count := array("data", loops.Float32), scalar("factor", loops.Float32), scalar("N", loops.Index)
	factor.Source, factor.Shared = "*factor", true
	i, unused := local("i", loops.Index), local("int", loops.Index)
	lanes := lanesOf(data, 4, loops.Ref(i), index(1), index(0), loops.Apply(loops.Sub, loops.Ref(count), loops.Ref(i)))
	p.function("scale", `static void scale(int polyloop_scale_2, T *data, const T *factor) {
  if (polyloop_scale_2) «for (int k = 0; k < N; k++) data[k] *= *factor;» else puts("else");
}
int main(void) {
  T data[7] = {1, 1, 1, 1, 1, 1, 1}, factor = 3;
  scale(1, data, &factor), scale(0, data, &factor);
  printf("%g %g\n", data[5], data[6]);
}
`, &loops.Kernel{Plan: "vectorise(i) /* */ \\\n??/", Body: []loops.Stmt{
		&loops.Declare{Var: unused, Value: index(0)},
		upTo(i, loops.Ref(count), 4,
			assign(loops.Ref(unused), loops.Apply(loops.Add, loops.Ref(unused), loops.Ref(i))),
			assign(lanes, loops.Apply(loops.Mul, lanes, splat(loops.Ref(factor), 4)))),
	}}, "POLYLOOP_IS(data[0], float)", `__builtin_strcmp(POLYLOOP_TEXT(N), "2 + 4") == 0`)
	return p
}

func TestBranchTaken(t *testing.T) {
	for _, c := range []struct {
		build  build
		branch string
	}{
		{build{"gcc", "x86-64-v3", "-O2 -std=c99 -pedantic"}, "optimised"},
		{build{"clang", "x86-64-v3", "-std=c99 -pedantic"}, "optimised"},
		{build{"gcc", "x86-64-v3", "-O2 -DT=double"}, "original"},
		{build{"clang", "x86-64-v3", "-O2 -DT=double"}, "original"},
		{build{"gcc", "x86-64-v3", "-mfpmath=387"}, "original"},
		{build{"gcc", "x86-64", "-O2"}, "original"},
		{build{"clang", "x86-64", "-O2"}, "original"},
		{build{"clang", "arm64", "-O2"}, "original"},
	} {
		t.Run(c.build.String(), func(t *testing.T) {
			t.Parallel()
			p := hostileProgram()
			c.build.flags += " -DPOLYLOOP_TRACE"
			want := fmt.Sprintf("polyloop: %s:%d: %s\nelse\n3 1\n", p.file.Name, p.kernels[0].Region.Pos.Line, c.branch)
			if got := c.build.run(t, p.emit(t, "x86-64-v3")); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestKernelsUnderConditionals(t *testing.T) {
	p := newProgram("#include <stdio.h>\n#ifndef WITHOUT_FIRST\n")
	for _, name := range []string{"first", "second"} {
		x := scalar("x", loops.Int32)
		x.LiveOut = true
		p.function(name, "int "+name+"(int x) { «x = 0;» return x; }\n",
			&loops.Kernel{Body: []loops.Stmt{assign(loops.Ref(x), loops.Apply(loops.Min, loops.Ref(x), loops.Int(loops.Int32, 7)))}})
		if name == "first" {
			p.add("#endif\n")
		}
	}
	p.add("int main(void) { printf(\"%%d\", second(9)); }\n")
	expectOutput(t, p, "7", build{"gcc", "x86-64", ""}, build{"gcc", "x86-64", "-DWITHOUT_FIRST"})
}

// microKernel returns a matrix product's register tile of rows by columns vectors.
func microKernel(rows, columns, lanes int) *program {
	a, b, c := array("A", loops.Float64), array("B", loops.Float64), array("C", loops.Float64)
	k := local("k", loops.Index)
	at := func(scale, offset int) *loops.Expr {
		return loops.Apply(loops.Add, loops.Apply(loops.Mul, index(scale), loops.Ref(k)), index(offset))
	}
	var loads, step, stores []loops.Stmt
	for column := range columns {
		bs := &loops.Var{Name: "b", Type: loops.Float64, Lanes: lanes}
		step = append(step, &loops.Declare{Var: bs, Value: lanesOf(b, lanes, at(columns*lanes, column*lanes), index(1))})
	}
	for row := range rows {
		for column := range columns {
			sum := &loops.Var{Name: fmt.Sprintf("c%d%d", row, column), Type: loops.Float64, Lanes: lanes}
			home := lanesOf(c, lanes, index((row*columns+column)*lanes), index(1))
			product := loops.Apply(loops.Mul, splat(loops.Ref(a, at(rows, row)), lanes), loops.Ref(step[column].(*loops.Declare).Var))
			loads = append(loads, &loops.Declare{Var: sum, Value: home})
			step = append(step, assign(loops.Ref(sum), loops.Apply(loops.Add, loops.Ref(sum), product)))
			stores = append(stores, assign(home, loops.Ref(sum)))
		}
	}
	p := newProgram("")
	p.function("tile", "void tile(long n, double *A, double *B, double *C) { «;» }\n",
		&loops.Kernel{Body: append(append(loads, upTo(k, loops.Ref(scalar("n", loops.Index)), 1, step...)), stores...)})
	return p
}

func TestMicroKernelStaysInRegisters(t *testing.T) {
	for _, b := range []build{
		{"gcc", "x86-64-v4", "-S -O2"}, {"gcc", "x86-64-v4", "-S -O3 -mtune=znver3"},
		{"clang", "x86-64-v4", "-S -O2"}, {"clang", "x86-64-v4", "-S -O3 -mtune=skylake-avx512"},
	} {
		t.Run(b.String(), func(t *testing.T) {
			t.Parallel()
			assembly, err := os.ReadFile(b.compile(t, microKernel(8, 3, 8).emit(t, b.target)))
			if err != nil {
				t.Fatal(err)
			}
			fused := len(regexp.MustCompile(`vfmadd.*zmm`).FindAll(assembly, -1))
			if fused != 24 || regexp.MustCompile(`vmulpd|call|zmm.*\(%r[sb]p\)`).Match(assembly) {
				t.Errorf("want 24 fused multiply-adds and no spills, got %d in\n%s", fused, assembly)
			}
		})
	}
}
