package c

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"polyloop/internal/loops"
)

var exhaustive = flag.Bool("exhaustive", false, "test every vector shape under every build, which takes a minute")

func numberTypes() []loops.Type {
	var types []loops.Type
	for t := loops.Int8; t <= loops.Float64; t++ {
		types = append(types, t)
	}
	return types
}

// forEachBuild runs test with a few shapes for each build, two of them of
// full width, or with all of them. A shape without lanes is a scalar.
func forEachBuild(t *testing.T, test func(t *testing.T, b build, shapes []shape)) {
	const sanitized = "-O1 -fsanitize=address,undefined"
	builds := []build{
		{"gcc", "x86-64-v4", "-O2"}, {"clang", "x86-64-v4", "-O2"}, {"gcc", "x86-64-v4", sanitized},
		{"gcc", "x86-64-v3", "-O2"}, {"clang", "x86-64-v3", "-O2"}, {"gcc", "arm64", "-O2"},
	}
	if *exhaustive {
		builds = append(builds, build{"gcc", "x86-64", "-O2"}, build{"gcc", "x86-64-v4", "-O0 -std=c99"},
			build{"clang", "arm64", "-O2"}, build{"clang", "x86-64-v4", sanitized})
	}
	for seed, b := range builds {
		t.Run(b.String(), func(t *testing.T) {
			t.Parallel()
			var full, others []shape
			for _, lane := range numberTypes() {
				widest := lookup(t, b.target).VectorBytes / lane.Size()
				full, others = append(full, shape{lane, widest}), append(others, shape{lane, 0})
				for lanes := 2; lanes < widest; lanes *= 2 {
					others = append(others, shape{lane, lanes})
				}
			}
			if !*exhaustive {
				random := rand.New(rand.NewPCG(uint64(seed), 1))
				pick := func(shapes []shape) shape { return shapes[random.IntN(len(shapes))] }
				integers, floats := full[:len(full)-2], full[len(full)-2:]
				full, others = []shape{pick(integers), pick(floats)}, []shape{pick(others)}
			}
			test(t, b, append(full, others...))
		})
	}
}

// An operation is an expression as a tree and as plain C over the scalars a, b and i,
// and a and b as the unsigned longs ua and ub.
type operation struct {
	tree *loops.Expr
	c    string
}

func operationsOn(s shape, a, b *loops.Expr) []operation {
	apply := loops.Apply
	number := func(value float64) *loops.Expr { return splat(literal(s.lane, value), s.lanes) }
	less, small := apply(loops.Less, a, b), apply(loops.Less, a, number(5))
	always := splat(apply(loops.Less, index(0), index(1)), s.lanes)
	ops := []operation{
		{apply(loops.Select, less, a, b), "a < b ? a : b"},
		{apply(loops.Select, less, b, a), "a < b ? b : a"},
		{apply(loops.Select, apply(loops.Greater, a, b), b, a), "a > b ? b : a"},
		{apply(loops.Select, apply(loops.GreaterEqual, a, b), a, b), "a >= b ? a : b"},
		{apply(loops.Select, apply(loops.LessEqual, b, a), a, b), "b <= a ? a : b"},
		{apply(loops.Select, apply(loops.And, less, apply(loops.Not, small)), a, number(3)), "a < b && !(a < 5) ? a : 3"},
		{apply(loops.Or, apply(loops.Equal, a, b), apply(loops.And, always, small)).As(s.lane), "a == b || a < 5"},
		{apply(loops.NotEqual, less, small).As(s.lane), "(a < b) != (a < 5)"},
		{apply(loops.Select, less, small, always).As(s.lane), "a < b ? a < 5 : 1"},
	}
	if s.lane.IsFloat() {
		return append(ops, []operation{
			{apply(loops.Add, apply(loops.Mul, number(0.5), a), b), "0.5f * a + b"},
			{apply(loops.Sub, a, apply(loops.Sub, b, apply(loops.Div, a, number(3)))), "a - (b - a / 3)"},
			{apply(loops.Neg, apply(loops.Neg, apply(loops.Neg, a))), "-a"},
			{apply(loops.Neg, number(0)), "-0.0"},
			{call("sqrt", call("fabs", a)), "sqrt(fabs(a))"},
			{call("floor", a), "floor(a)"},
			{call("ceil", a), "ceil(a)"},
			{call("trunc", a), "trunc(a)"},
			{call("rint", a), "rint(a)"},
			{call("round", a), "round(a)"},
			{call("round", apply(loops.Mul, a, number(3.5))), "round(a * 3.5f)"},
			{apply(loops.Add, call("fmin", a, b), number(0)), "fmin(a, b) + 0"}, // of either zero
			{call("fmax", number(2), a), "fmax(2, a)"},
			{call("copysign", a, b), "copysign(a, b)"},
		}...)
	}
	count := apply(loops.BitAnd, b, number(7))
	ops = append(ops, []operation{
		{apply(loops.Div, a, number(7)), "a / 7"},
		{apply(loops.Rem, a, number(4)), "a % 4"},
		{apply(loops.BitOr, apply(loops.BitXor, a, b), apply(loops.Complement, b)), "(a ^ b) | ~b"},
		{apply(loops.Shr, a, count), "a >> (b & 7)"},
		{apply(loops.Shr, a, splat(loops.Int(loops.Int32, 3), s.lanes)), "a >> 3"},
		{apply(loops.Min, a, b), "a < b ? a : b"},
		{apply(loops.Max, a, b), "a > b ? a : b"},
	}...)
	if s.lane == loops.Index {
		ops = append(ops, operation{apply(loops.FloorDiv, a, number(3)), "a / 3 - (a % 3 < 0)"},
			operation{apply(loops.FloorDiv, a, number(8)), "a / 8 - (a % 8 < 0)"})
	}
	if s.lanes > 0 {
		ops = append(ops, operation{&loops.Expr{Op: loops.Iota, Type: s.lane, Lanes: s.lanes}, fmt.Sprintf("i %% %d", s.lanes)})
	}
	if s.lanes == 0 && s.lane.IsSigned() && !isNarrow(s.lane) {
		return ops // the rest overflow, which only vectors and narrow types may
	}
	if s.lane.IsSigned() {
		ops = append(ops, operation{call("abs", a), "a < 0 ? -ua : ua"})
	}
	return append(ops, []operation{
		{apply(loops.Sub, apply(loops.Add, apply(loops.Mul, a, b), a), apply(loops.Neg, b)), "ua * ub + ua + ub"},
		{apply(loops.Shr, apply(loops.Mul, a, b), number(1)), "(" + typeName(s.lane) + ")(ua * ub) >> 1"},
		{apply(loops.Shl, a, count), "ua << (b & 7)"},
	}...)
}

// conversions returns a converted to each type that fits a register, and a choice
// between values of that type by a comparison of another.
func conversions(s shape, vectorBytes int, a, b *loops.Expr) []operation {
	var ops []operation
	for _, to := range numberTypes() {
		if s.of(to).bytes() > vectorBytes || to == s.lane {
			continue
		}
		one, two := splat(literal(to, 1), s.lanes), splat(literal(to, 2), s.lanes)
		ops = append(ops, operation{loops.Apply(loops.Select, loops.Apply(loops.Less, a, b), one, two), "a < b ? 1 : 2"})
		if s.lane.IsFloat() && to.IsInteger() {
			// Only values in range may become integers.
			limit := splat(literal(s.lane, 100), s.lanes)
			magnitude := call("fabs", a)
			bounded := loops.Apply(loops.Select, loops.Apply(loops.Less, magnitude, limit), magnitude, limit)
			ops = append(ops, operation{bounded.As(to), "fabs(a) < 100 ? fabs(a) : 100"})
		} else {
			ops = append(ops, operation{a.As(to), "a"})
		}
	}
	return ops
}

const operationsHead = `#include <math.h>
#include <stdio.h>
#include <string.h>
enum { COUNT = 256, ROWS = 64 };
static unsigned long results[2][ROWS][COUNT];
/* Small numbers, so that some are equal, the ends of each type, and arbitrary bits. */
static unsigned long draw(int bits) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  int kind = state >> 62;
  return kind < 2 ? (state >> 40) % 9 - 4 : kind < 3 ? (1UL << (bits - 1)) - (state >> 40) % 2 : state ^ state >> 31;
}
static inline double draw_real(void) {
  static const double special[] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 1.0, 1e-40};
  return draw(8) % 3 ? (long)draw(8) % 1000 / 7.0 : special[draw(8) % 7];
}
`

// operationsFunction adds a function that fills one row of results with each operation,
// and returns the statements that run it both ways and compare.
func operationsFunction(p *program, s shape, vectorBytes int) string {
	const count = 256
	i := local("i", loops.Index)
	a := lanesOf(array("as", s.lane), s.lanes, loops.Ref(i), index(1))
	b := lanesOf(array("bs", s.lane), s.lanes, loops.Ref(i), index(1))
	var body []loops.Stmt
	var rows, plain, checks strings.Builder
	for row, op := range append(operationsOn(s, a, b), conversions(s, vectorBytes, a, b)...) {
		out, result := fmt.Sprint("out", row), typeName(op.tree.Type)
		body = append(body, assign(lanesOf(array(out, op.tree.Type), s.lanes, loops.Ref(i), index(1)), op.tree))
		fmt.Fprintf(&rows, "  %s *%s = (void *)results[fast][%d];\n", result, out, row)
		fmt.Fprintf(&plain, "    %s[i] = (%s)(%s);\n", out, result, op.c)
		fmt.Fprintf(&checks, "    if (memcmp(results[0][%d], results[1][%[1]d], COUNT * sizeof(%s))) puts(%q);\n",
			row, result, fmt.Sprintf("%s to %s: %s", s, result, op.c))
	}
	lane, draw, unsigned := typeName(s.lane), "draw_real()", ""
	if s.lane.IsInteger() {
		draw, unsigned = fmt.Sprintf("draw(%d)", 8*s.lane.Size()), "unsigned long ua = a, ub = b; (void)ua, (void)ub;"
	}
	p.function(s.String(), fmt.Sprintf(`__attribute__((noinline)) static void %s(int fast, const %s *as, const %[2]s *bs) {
%s  «for (volatile int i = 0; i < COUNT; i++) {
    %[2]s a = as[i], b = bs[i]; %[4]s
    if (fast) puts("the kernel did not run");
%s  }»
}
`, s, lane, &rows, unsigned, &plain), &loops.Kernel{Entry: whenFast(), Body: []loops.Stmt{upTo(i, index(count), max(s.lanes, 1), body...)}})
	return fmt.Sprintf(`  {
    static %s as[COUNT], bs[COUNT];
    for (volatile int i = 0; i < COUNT; i++) as[i] = %s, bs[i] = %[2]s;
    %s(0, as, bs), %[3]s(1, as, bs);
%s  }
`, lane, draw, s, &checks)
}

func testOperations(t *testing.T, b build, shapes []shape) {
	p, main := newProgram(operationsHead), ""
	for _, s := range shapes {
		main += operationsFunction(p, s, lookup(t, b.target).VectorBytes)
	}
	p.add("int main(void) {\n  (void)draw_real;\n%s}\n", main)
	if wrong := b.run(t, p.emit(t, b.target)); wrong != "" {
		t.Errorf("the kernel differs from plain C:\n%s", wrong)
	}
}

func TestVectorOperations(t *testing.T) { forEachBuild(t, testOperations) }

func TestScalarOperations(t *testing.T) {
	var scalars []shape
	for _, lane := range numberTypes() {
		scalars = append(scalars, shape{lane, 0})
	}
	for _, b := range []build{{"gcc", "x86-64", "-fsanitize=undefined"}, {"clang", "x86-64", ""}} {
		t.Run(b.String(), func(t *testing.T) {
			t.Parallel()
			testOperations(t, b, scalars)
		})
	}
}
