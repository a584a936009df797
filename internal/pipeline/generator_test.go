package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes random loop nests: imperfect, triangular, strided, falling and guarded,
// over mixed types. It leans towards the shapes that the planner does most with.
type generator struct {
	*rand.Rand
	text     strings.Builder
	real     bool     // the nest computes in floating point
	counters []string // of the loops around the present statement
	steps    bool     // the outermost loop counts time steps, and subscripts nothing
	scalars  []string
	left     int // statements
}

// harness runs each nest on fresh data at several sizes, with separate and with
// overlapping arrays, and prints a hash of all memory. Subscripts stay within PAD of [0, 2*MAX].
const harness = `
int printf(const char *, ...);
double sqrt(double), fabs(double);
#define MAX 75
enum { PAD = 4 };
#define SIDE (2 * MAX + 2 * PAD + 1)
#define TYPE(T) \
  void *fresh_##T(unsigned s) { \
    T *p = __builtin_malloc(SIDE * SIDE * sizeof *p); \
    for (int i = 0; i < SIDE * SIDE; i++) \
      s = s * 1664525u + 1013904223u, p[i] = (T)0.5 > 0 ? (T)((s >> 20) / 4096.0 - 0.4) : (T)(s >> 12); \
    return p; \
  } \
  void show_##T(T *p) { \
    unsigned long hash = 0; \
    for (int i = 0; i < SIDE * SIDE; i++) { \
      unsigned long bits = 0; \
      if (p[i] == p[i]) __builtin_memcpy(&bits, p + i, sizeof *p); \
      hash = (hash ^ hash >> 29 ^ bits) * 1099511628211ul; \
    } \
    printf(" %lx", hash), __builtin_free(p); \
  }
typedef unsigned char byte;
typedef unsigned long word;
TYPE(float) TYPE(double) TYPE(byte) TYPE(short) TYPE(int) TYPE(unsigned) TYPE(word)
static const int sizes[6][2] = {{0, 3}, {1, 1}, {9, 0}, {17, 26}, {MAX, 50}, {8, 9}};
#define TRY(f, TA, TB, TC) for (int r = 0; r < 6; r++) { \
  TA *A = fresh_##TA(1), *x = fresh_##TA(2); \
  void *B = fresh_##TB(3), *C = fresh_##TC(4); \
  x[0] = f(sizes[r][0], sizes[r][1], SIDE, (void *)A, r == 5 && _Generic((TB)0, TA: 1, default: 0) ? A + SIDE : B, C, x + 1, x + 2 * SIDE); \
  printf(#f " %d", r), show_##TA(A), show_##TB(B), show_##TC(C), show_##TA(x), printf("\n"); }
`

// randomNest returns a function with one region, and the line of main that tries it.
func randomNest(seed uint64) (function, call string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), scalars: []string{"s"}}
	g.real, g.steps, g.left = g.chance(65), g.chance(25), 1+g.IntN(5)
	types := slices.Repeat([]string{g.pick("unsigned", "unsigned", "byte", "short", "word", "int")}, 3)
	others := []string{"byte", "short", "unsigned"}
	if g.real {
		types, others = slices.Repeat([]string{g.pick("double", "float")}, 3), []string{"double", "float"}
	}
	if g.chance(25) {
		types[1+g.IntN(2)] = g.pick(others...)
	}
	for g.loop(); g.left > 0 && g.chance(50); {
		g.loop()
	}
	function = fmt.Sprintf(`static %[2]s f%[1]d(int n, int m, int w, %[2]s A[][w], %[3]s B[][w], %[4]s C[][w], %[2]s *x, %[2]s *y) {
  typedef %[2]s T;
  T s = 1;
#pragma scop
%[5]s#pragma endscop
  return %[6]s;
}
`, seed, types[0], types[1], types[2], g.text.String(), g.pick("s", "0"))
	return function, fmt.Sprintf("TRY(f%d, %s)\n", seed, strings.Join(types, ", "))
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.text, "%s%s\n", strings.Repeat("  ", len(g.counters)+1), fmt.Sprintf(format, args...))
}

// space returns the counters that subscripts may use.
func (g *generator) space() []string {
	if g.steps {
		return g.counters[1:]
	}
	return g.counters
}

func (g *generator) loop() {
	name := string("ijkl"[len(g.counters)])
	low, high := g.pick("0", "0", "0", "1"), g.pick("n", "n", "m", "m", "n - 1", "5")
	if len(g.counters) > 0 && len(g.space()) > 0 && g.chance(35) {
		if outer := g.pick(g.space()...); g.chance(50) {
			low = outer + g.pick("", " + 1")
		} else {
			high = outer + g.pick("", " + 1")
		}
	}
	if len(g.counters) == 3 {
		high = g.pick("3", "m / 8")
	}
	switch step := g.pick("1", "1", "1", "1", "1", "1", "1", "1", "1", "2", "3"); {
	case g.chance(12):
		g.line("for (int %s = %s - 1; %[1]s >= %[3]s; %[1]s -= %[4]s) {", name, high, low, step)
	default:
		g.line("for (int %s = %s; %[1]s < %[3]s; %[1]s += %[4]s) {", name, low, high, step)
	}
	scalars := len(g.scalars)
	g.counters = append(g.counters, name)
	for g.item(); g.left > 0 && g.chance(55); {
		g.item()
	}
	g.counters, g.scalars = g.counters[:len(g.counters)-1], g.scalars[:scalars]
	g.line("}")
}

func (g *generator) item() {
	if len(g.space()) == 0 || g.chance([]int{1: 80, 2: 50, 3: 8, 4: 0}[len(g.counters)]) {
		if len(g.space()) > 0 && g.chance(25) {
			g.accumulation()
		} else {
			g.loop()
		}
		return
	}
	g.left--
	switch {
	case g.chance(8):
		g.line("if (%s %s %s)", g.pick(g.counters...), g.pick("<", ">=", "==", "% 2 + 1 >"), g.pick(append([]string{"m", "1"}, g.counters...)...))
	case g.chance(5):
		g.line("if (%s > %s)", g.cell(), g.cell())
	}
	g.assign(g.cell())
}

// accumulation sums into a scalar around a loop, and stores the result.
func (g *generator) accumulation() {
	name := "s"
	if g.chance(60) {
		name = fmt.Sprint("s", g.text.Len())
		g.line("T %s;", name)
	}
	g.line("%s = %s;", name, g.pick("0", g.cell()))
	g.scalars = append(g.scalars, name)
	g.loop()
	g.line("%s = %s;", g.element(), name)
}

func (g *generator) assign(target string) {
	if len(g.scalars) > 1 && g.chance(70) {
		target = g.scalars[len(g.scalars)-1]
	}
	one, quarter := "1u", "3u"
	if g.real {
		one, quarter = "0.5f", "0.25f"
	}
	switch a, b := g.cell(), g.cell(); g.IntN(8) {
	case 0, 1, 2:
		g.line("%s %s= %s * %s * %s;", target, g.pick("+", "-"), quarter, a, b)
	case 3:
		g.line("%s = %[1]s < %s ? %[1]s : %[2]s;", target, a)
	case 4:
		g.line("%s = %s * %s + (%s < %s ? %s : %s);", target, one, a, a, b, g.pick(b, g.cell(), "n"), g.pick(a, g.pick(g.counters...)))
	case 5:
		if g.real {
			g.line("%s = %s / (1 + %s(%s * %[4]s));", target, a, g.pick("sqrt", "fabs"), b)
		} else {
			g.line("%s = (1u * %s ^ %s) / %s;", target, a, b, g.pick("3", "4"))
		}
	default:
		g.line("%s = %s * (%s * %s + %s + %s);", target, quarter, one, a, b, g.cell())
	}
}

func (g *generator) cell() string {
	if g.chance(5) {
		return g.pick(g.scalars...)
	}
	return g.element()
}

func (g *generator) element() string {
	space := g.space()
	order := g.Perm(len(space))
	if g.chance(50) {
		slices.Sort(order[:min(2, len(order))])
	}
	first, second := g.subscript(space[order[0]]), g.subscript(space[order[min(1, len(order)-1)]])
	if g.chance(15) || len(space) == 1 && g.chance(70) {
		return fmt.Sprintf("%s[%s]", g.pick("x", "y"), first)
	}
	return fmt.Sprintf("%s[%s][%s]", g.pick("A", "A", "B", "C"), first, second)
}

func (g *generator) subscript(counter string) string {
	switch {
	case g.chance(4):
		return g.pick(counter+" + "+g.pick(g.space()...), "2 * "+counter, "MAX - "+counter, counter+" / 2", counter+" % 2", "0") + " + PAD"
	case g.chance(12), g.steps && g.chance(40):
		return counter + g.pick(" + PAD - 1", " + PAD + 1", " + PAD - 2")
	}
	return counter + " + PAD"
}

// randomStep returns a step that may or may not apply to a random nest, or be legal there.
func randomStep(r *rand.Rand) string {
	g := &generator{Rand: r}
	statement := fmt.Sprint("S", g.IntN(4), g.pick("", "", "", "a", "b"))
	name := func() string { return g.pick("i", "j", "k") + g.pick("", "", "", "", "_tile", "_block") }
	loop, size := g.pick("", statement+".")+name(), func() string { return g.pick("2", "3", "4", "8", "16") }
	return g.pick(
		fmt.Sprintf("interchange(%s, %s)", loop, name()),
		fmt.Sprintf("reverse(%s)", loop),
		fmt.Sprintf("skew(%s, %s, %s)", loop, name(), g.pick("1", "2", "-1")),
		fmt.Sprintf("shift(%s, %s)", loop, g.pick("1", "-2")),
		fmt.Sprintf("unimodular([[2, 1], [1, 1]], %s, %s)", loop, name()),
		fmt.Sprintf("schedule(%s, [p], %s: [%s])", loop, statement, g.pick("2*i", "2*i + 3*j", "i + j", "floor(j/3)")),
		fmt.Sprintf("scale(%s, %s)", loop, g.pick("2", "3")),
		fmt.Sprintf("schedule({ S0[i, j] -> [%s] })", g.pick("j, i", "i + j", "-i, j")),
		g.pick("fuse("+loop+")", "split("+loop+", 7)", "split("+loop+", m)", "vectorise("+loop+")", "expand(s)", "pack(B)"),
		fmt.Sprintf("distribute(%s)", loop),
		fmt.Sprintf("fuse(%s, S%d.%s)", loop, g.IntN(4), name()),
		fmt.Sprintf("split(%s, %s)", statement, g.pick("i < j", "j <= 3", "i = m", "i mod 2 = 0")),
		fmt.Sprintf("tile(%s, %s)", loop, size()),
		fmt.Sprintf("tile(%s, %s, %s, %s)", loop, name(), size(), size()),
		fmt.Sprintf("wavefront(%s, %s)", loop, name()),
		fmt.Sprintf("parallel(%s)", loop),
		fmt.Sprintf("unroll(%s, %s)", loop, g.pick("2", "3")),
		fmt.Sprintf("jam(%s, %s)", loop, g.pick("2", "3", "4")),
		fmt.Sprintf("accumulators(%s, %s)", loop, g.pick("2", "3")),
		fmt.Sprintf("vectorise(%s, %s)", loop, size()),
		fmt.Sprintf("pack(%s, %s[%s + 4][%s + 4])", loop, g.pick("A", "B", "C"), g.pick("i", "j", "k"), g.pick("i", "j", "k")),
		fmt.Sprintf("vectorise(%s, %s); prefetch(%[1]s_block, 512)", loop, size()),
		fmt.Sprintf("hoist(%s, %s)", loop, g.pick("i", "j", "k")),
		fmt.Sprintf("expand(s, %s)", loop),
		fmt.Sprintf("contract(s_%s, %s)", g.pick("i", "j"), name()))
}
