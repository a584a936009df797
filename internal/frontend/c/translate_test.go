package c

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/loops"
)

const declarations = `
#include <assert.h>
#include <math.h>
#include <string.h>
#include <stdint.h>
#include <stdlib.h>
#define N 100
#define M (N + 2)
#define LOOSE N + 2
#define STEP 4
#define HALF 0.5f
#define AT(i, j) a[(i) * N + (j)]
#define SWAP(x, y) do { double t = x; x = y; y = t; } while (0)
#define EACH(i) for (int i = 0; i < n; i++)
enum colour { RED, GREEN = 7 };
typedef float real;
typedef volatile int port_t;
typedef int *volatile moving_t;
typedef int vec __attribute__((vector_size(16)));
struct grid { int size; double *data; float cell[8][9]; int bits : 3; struct grid *next; uint8_t *bytes;
	volatile int flag; int *volatile moving; volatile struct { int deep; }; union { int *either; long other; }; } G;
struct __attribute__((packed)) tight { char c; int x; } tight;
volatile int port; port_t ports[4]; moving_t moving; int *volatile cursor; volatile struct grid *device;
_Atomic int atom; _Atomic(int) atom2; long double wide; _Bool truth; double _Complex z; vec lanes; __int128 huge;
double cbrt(double x) { return x; }
typedef struct { float mass; int id; struct { float v[3]; } at; } body; body bodies[9];
int unknown(int);
struct view { int size; double *data; } view;
static void grow(struct view v) { v.size++; }
static double total(const double *a, int n) { double s = 0; while (n--) s += *a++; return s; }
static int next(void) { G.size++; return G.size; }
static int first(const double *a, int n) { for (int i = 0; i < n; i++) if (a[i]) return i; return n; }
static int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
__attribute__((weak)) int replaceable(int i) { return i; }
__attribute__((noinline)) static void apart(double *a, int n) { while (n--) a[n] = 0; }
`

// regionsOf parses a function for each body, with the body as its region.
func regionsOf(t *testing.T, bodies []string) []*loops.Region {
	t.Helper()
	text := declarations
	for i, body := range bodies {
		text += fmt.Sprintf(`void f%d(int n, double *a, double A[n][n], float *f, uint8_t *b, short h, unsigned u,
			long l, size_t s, double x, float y, struct grid *g, double **rows, enum colour c, int *p) { int i, j; «%s» }
`, i, body)
	}
	return parseText(t, text).Regions
}

func forEachRegion(t *testing.T, cases [][2]string, check func(region *loops.Region, body, want string)) {
	t.Helper()
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, c[0])
	}
	for i, region := range regionsOf(t, bodies) {
		check(region, cases[i][0], cases[i][1])
	}
}

func TestTranslation(t *testing.T) {
	forEachRegion(t, [][2]string{
		// Conversions.
		{"x = y * n + h;", "x = float64(y * float32(n) + float32(h));"},
		{"b[0] += b[1];", "b[0] = uint8(int32(b[0]) + int32(b[1]));"},
		{"i *= 0.5;", "i = int32(float64(i) * 0.5);"},
		{"h++; --y;", "h = int16(int32(h) + 1); y = y - 1.0f;"},
		{"l = u + n;", "l = int64(u + uint32(n));"},
		{"l = u + l; l = l + s;", "l = int64(u) + l; l = int64(uint64(l) + s);"},
		{"i = h << l; h >>= b[0];", "i = int32(h) << l; h = int16(int32(h) >> int32(b[0]));"},
		{"i = -b[0] + ~h + +h;", "i = -int32(b[0]) + ~int32(h) + int32(h);"},
		{"x = n < u;", "x = float64(int32(uint32(n) < u));"},
		{"if (x && !h) i = 1; else ;", "if (x != 0.0 && !(int32(h) != 0)) { i = 1; }"},
		{"x = n ? h : y;", "x = float64(n != 0 ? float32(h) : y);"},
		{"x = i = y = 2.5, j = 1;", "y = float32(2.5); i = int32(y); x = float64(i); j = 1;"},
		{"x = (real)n + (int8_t)u;", "x = float64(float32(n) + float32(int8(u)));"},
		{"truth = x; truth += 2; i = (_Bool)l;", "truth = uint8(x != 0.0); truth = uint8(int32(truth) + 2 != 0); i = int32(uint8(l != 0));"},
		{"l = c;", "l = int64(c);"},
		{"(void)x; ; {}", ""},
		// Constants.
		{"x = 0x1.8p1; y = 0.1f; y = 0x1p-1f; x = -0.0;", "x = 3.0; y = 0.1f; y = 0.5f; x = -0.0;"},
		{"u = -1; y = 16777217;", "u = uint32(-1); y = float32(16777217);"},
		{"l = n + 0x80000000; l = n + 2147483648;", "l = int64(uint32(n) + 2147483648); l = int64(n) + 2147483648;"},
		{`i = 'a' + '\n' + GREEN + 010;`, "i = 97 + 10 + 7 + 8;"},
		{"s = sizeof(real) * sizeof G.cell[0];", "s = 4 * 36;"},
		// Macros.
		{"AT(i, M) = HALF;", "a[i * N + M] = float64(HALF);"},
		{"i = 2 * LOOSE;", "i = 2 * N + 2;"},
		{"a[i / STEP] = p[i] % N;", "a[i / 4] = float64(p[i] % N);"},
		{"y = INFINITY; x = M_PI;", "y = INFINITY; x = M_PI;"},
		{"y = powf(y, HALF);", "y = pow(y, 0.5f);"},
		{"EACH(k) SWAP(a[k], x);", "for (int32 k = 0; k < n; k += 1) { float64 t = a[k]; a[k] = x; x = t; }"},
		// Calls.
		{"x = sqrt(y) + fmaxf(x, 0) + erf(x);", "x = sqrt(float64(y)) + float64(fmax(float32(x), 0.0f)) + erf(x);"},
		{"l = labs(n) + abs(h); x = __builtin_fma(x, x, 1);", "l = abs(int64(n)) + int64(abs(int32(h))); x = fma(x, x, 1.0);"},
		// Loops.
		{"for (i = n; i >= 0; i = i - 2) ;", "for (i = n; i >= 0; i += -2) { }"},
		{"for (u = 9; u > 2; u += -3) ;", "for (u = 9; u > 2; u += -3) { }"},
		{"for (h = 0; h < n; h = 2 * STEP + h) ;", "for (h = 0; int32(h) < n; h += 8) { }"},
		{"for (; i < n; ++i) ;", "for (i = i; i < n; i += 1) { }"},
		{"for (int k = 0, m = n; k < m; k++, j += 2) ;", "int32 m = n; for (int32 k = 0; k < m; k += 1) { j = j + 2; }"},
		{"for (i = j, j = 0; i < n; i++) ;", "i = j; j = 0; for (i = i; i < n; i += 1) { }"},
		{"for (i = n; i-- > j;) a[i] = 0;", "for (i = n - 1; i >= j; i += -1) { a[i] = 0.0; }"},
		{"for (i = n; --i >= 0;) ;", "for (i = n - 1; i >= 0; i += -1) { }"},
		{"for (size_t k = s; k--;) a[k] = 0;", "for (int64 k = int64(s) - 1; k >= 0; k += -1) { a[uint64(k)] = 0.0; }"},
		{"for (u = 5; u-- > 0;) ;", "for (int64 u = 5 - 1; u >= 0; u += -1) { }"},
		{"for (u = 5; u-- > 0;) ; l = u;", "for (int64 u = 5 - 1; u >= 0; u += -1) { } u = 4294967295; l = int64(u);"},
		{"for (i = 0; i < n; i++) { j++; if (h) { j--; continue; } x = 0; }",
			"for (i = 0; i < n; i += 1) { j = j + 1; if (int32(h) != 0) { j = j - 1; } else { x = 0.0; } }"},
		// Memory.
		{"*a = *(a + i) + i[a] + (a + i)[u] + *(a - 1);", "a[0] = a[i] + a[i] + a[int64(i) + int64(u)] + a[0 - 1];"},
		{"x = *(*(A + i) + j) + **A + (*A)[s];", "x = A[i][j] + A[0][0] + A[0][s];"},
		{"(*g).data[g->size] = G.cell[i][j] + g->next->size;", "g_data[g_size] = float64(G_cell[i][j] + float32(g_next_size));"},
		{"double *r = a + i * n; r[j] = 1;", "int64 r_at = int64(i * n); a[r_at + int64(j)] = 1.0;"},
		{"const double *r = A[i], *q = &r[2]; x = r[j] + *q;", "int64 r_at = int64(i); int64 q_at = r_at; x = A[r_at][j] + A[q_at][2];"},
		{"bodies[i].mass = (bodies + 2)->at.v[j];", "bodies[int64(i) * 5 + 0] = bodies[2 * 5 + 2 + int64(j)];"},
		{"body *q = &bodies[i]; (*q).id = 1;", "int64 q_at = int64(i); bodies[q_at * 5 + 1] = 1;"},
		{"{ int t[2][2]; t[i][j] = 1; }", "t[i][j] = 1;"},
		{"{ float t[] = {1, y}; }", "t[0] = 1.0f; t[1] = y;"},
		{"{ int t[3][2] = {{0}, 7}; }", "for (int64 t_at = 0; t_at < 3; t_at += 1) { for (int64 t_at = 0; t_at < 2; t_at += 1) { t[t_at][t_at] = 0; } } t[1][0] = 7;"},
		{"{ int n = 1; i = n; } j = n;", "int32 n = 1; i = n; j = n;"},
	}, func(region *loops.Region, body, want string) {
		if region.Refusal != nil {
			t.Errorf("%s is refused: %v", body, region.Refusal)
		} else if got := oneLine(region.Body); got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	})
}

func TestRefusals(t *testing.T) {
	forEachRegion(t, [][2]string{
		{"", "empty"},
		{"port = 1;", "volatile"}, {"ports[0] = 1;", "volatile"}, {"*moving = 1;", "volatile"},
		{"*cursor = 1;", "volatile"}, {"device->size = 1;", "volatile"}, {"G.flag = 1;", "volatile"},
		{"G.moving[0] = 1;", "volatile"}, {"G.deep = 1;", "volatile"}, {"*(volatile int *)p = 1;", "volatile"},
		{"*(port_t *)p = 1;", "volatile"}, {"{ volatile int v = 0; }", "volatile"}, {"{ port_t *v = p; }", "volatile"},
		{"atom++;", "atomic"}, {"atom2++;", "atomic"},
		{"wide = 1;", "long double"}, {"x = 1.0L;", "long double"}, {"z = 1;", "not supported"},
		{"lanes = lanes;", "vector"}, {"lanes[0] = 1;", "not supported"}, {"huge = 1;", "not supported"},
		{"G.bits = 1;", "bit-field"}, {"tight.x = 1;", "packed"}, {"G.either[0] = 1;", "union"},
		{"{ static int k; k++; }", "static"}, {"{ double t[n]; t[0] = 1; }", "array t"},
		{"{ double t[513]; }", "array t"}, {"{ int t[2] = {[1] = 1}; }", "initialiser"}, {`{ char t[] = "a"; }`, "initialiser"},
		{"switch (n) { case 1: if (j) { case 2: j++; } }", "label"}, {"for (i = 0; i < n; i++) { continue; dead: j++; }", "label"},
		{"{ int k = k; }", "own initialiser"},
		{"x = n && i++;", "side effect"}, {"if (i++) ;", "side effect"}, {"x = (i = 1) + 2;", "side effect"}, {"if ((i = n)) ;", "side effect"},
		{"x = ({ 1; });", "not supported"}, {"x = (1, 2);", "not supported"}, {"i = n ?: 1;", "not supported"},
		{"for (i = 0; i < n; i++) break;", "break"}, {"return;", "return"}, {"again: i++;", "label"},
		{"switch (n) { int k; case 1: k = 0; }", "switch"}, {"do n--; while (n);", "do loop"}, {"while (n) { if (x) continue; n--; }", "continue"}, {`__asm__("");`, "assembly"},
		{"grow(view);", "by value"}, {"x = n ? total(a, n) : 0;", "has a loop"}, {"i = next();", "changes G_size"}, {"i = first(a, n);", "return"},
		{"i = factorial(n);", "recursive"}, {"assert(n);", "assert"}, {"i = replaceable(n);", "replaced"}, {"apart(a, n);", "noinline"},
		{"memset(a, 1, n * sizeof *a);", "whole elements"}, {"memcpy(a, f, n * sizeof *a);", "whole elements"},
		{"for (i = 0; i < n; i++) memset(A[i], 0, n * sizeof x);", "innermost work"},
		{"for (i = 0; i < n; i++) { if (a[i] < 0) break; a[i] = 0; }", "break"},
		{"for (i = 0; i < n; i++) for (j = i; j < n; j += h) ;", "fixed bounds"},
		{"unknown(1);", "unknown effects"}, {"x = cbrt(x);", "not the C library's"},
		{"for (i = 0; i < n; i += j) j++;", "constant step"}, {"for (i = 1; i < n; i *= 2) ;", "constant step"},
		{"for (l = 0; l < n; l += -1u) ;", "constant step"}, {"for (l = 0; l < n; l = (int)l + 1) ;", "constant step"},
		{"for (x = 0; x < n; x++) ;", "floating-point"}, {"for (i = 0; ; i++) ;", "no condition"},
		{"for (i = 0; i < n; i++) i++;", "changed inside"}, {"for (u = n; u-- > 1;) ;", "counting down"},
		{"G.data++;", "changes the pointer"},
		{"{ double *r = a; r = G.data; }", "moves from a to G_data"},
		{"{ float *r = (float *)a; }", "single elements"}, {"{ double (*r)[3] = A; }", "single elements"},
		{"{ int *r = &i; }", "address"}, {"i = (long)a;", "pointer a"},
		{"G = *g;", "as a whole"},
		{"g[i].data[0] = 0;", "not a number"}, {"g[i].cell[0][0] = 0;", "not a number"}, {"g[i].next->size = 0;", "follows a pointer"},
		{"bodies[i].id = bodies[i].mass;", "different types"}, {"g[i].flag = 0;", "volatile"}, {"bodies[i] = bodies[j];", "as a whole"},
		{"bodies[i].mass = ((float *)bodies)[1];", "single elements"}, {"{ struct grid *q = (struct grid *)bodies; }", "single elements"},
		{"s = sizeof A[0];", "not a constant"}, {"i = __LINE__;", "pinned down"},
		{"#if 0\nint late;\n#endif\ni = 0;", "declare a variable"}, {"#ifndef __AVX__\ni = 0;\n#endif", "tests __AVX__"},
		{"#if 0\n{\n#endif\ni = 0;", "different brackets"}, {"#define Z\ni = 0;", "#define"}, {"#pragma omp barrier\ni = 0;", "#pragma omp"}, {`_Pragma("omp barrier") i = 0;`, "_Pragma"},
	}, func(region *loops.Region, body, want string) {
		switch refusal := region.Refusal; {
		case refusal == nil:
			t.Errorf("%s is translated to %s", body, oneLine(region.Body))
		case !strings.Contains(refusal.Cause, want) || refusal.Pos.Line == 0 || refusal.Hint == "" || region.Body != nil:
			t.Errorf("%s is refused with %v, want %q", body, refusal, want)
		}
	})
}

func TestPointersInMemory(t *testing.T) {
	forEachRegion(t, [][2]string{
		{"for (i = 0; i < g->size; i++) g->data[i] = 0;", ""},
		{"for (i = 0; i < n; i++) g->next->data[i] = 0;", "g != 0, g->next != 0"},
		{"i = g->size && g->next->size;", "g->next != 0"},
		{"g->next->bytes[0] = 0;", "&g->next, &g->next->bytes"},
		{"b[0] = G.data[0];", "&G.data"},
	}, func(region *loops.Region, body, want string) {
		got := slices.DeleteFunc(region.Pins, func(pin string) bool { return !strings.HasSuffix(pin, "!= 0") })
		for _, anchor := range region.Anchors {
			got = append(got, "&"+anchor.Source)
		}
		if region.Refusal != nil || strings.Join(got, ", ") != want {
			t.Errorf("%s has the checks %q (%v), want %s", body, got, region.Refusal, want)
		}
	})
}

func TestDeclarationsInOtherBuilds(t *testing.T) {
	file := parseText(t, `
#ifdef OTHER
#define KEPT static
#define PORT volatile
#define size 3
int moved;
#else
#define KEPT auto
#define PORT
int size;
#endif
#define EMPTY
#define T int
void f(PORT int *port, int *a) {
#ifndef OTHER
	int moved;
#endif
	KEPT int kept; EMPTY int unknown; T plain;
	«a[0] = moved = kept = unknown = plain = size;» «*port = 0;»
}`)
	var shared []string
	for source, v := range inputs(file.Regions[0]) {
		if v.Shared {
			shared = append(shared, source)
		}
	}
	slices.Sort(shared)
	const either = "__builtin_choose_expr(__builtin_constant_p(%[1]s), (int){%[1]s}, %[1]s)"
	if want := []string{fmt.Sprintf(either, "moved"), fmt.Sprintf(either, "size"), "kept", "unknown"}; !slices.Equal(shared, want) {
		t.Errorf("%q are shared, want %q", shared, want)
	}
	if refusal := file.Regions[1].Refusal; refusal == nil || !strings.Contains(refusal.Cause, "volatile") {
		t.Errorf("the port is refused with %v", refusal)
	}
}

func TestVariables(t *testing.T) {
	vars := inputs(translated(t, `
#define N 12
int global; static const int limit = 3; float fixed[N][N + 1];
void f(int n, double A[][n][n], const struct s { int k; } *p) {
	int taken, *address = &taken;
	«fixed[N][0] = A[n][global][limit] + taken + p->k;»
}`))
	describe := func(v *loops.Var) string {
		text := fmt.Sprintf("%s %s rank %d hint %d shared %t", v.Name, v.Type, v.Rank, v.Hint, v.Shared)
		for _, extent := range v.Extents {
			text += fmt.Sprintf(", %s = %d", extent.Source, extent.Hint)
		}
		return text
	}
	for source, want := range map[string]string{
		"N":      "N int32 rank 0 hint 12 shared false",
		"n":      "n int32 rank 0 hint 0 shared false",
		"limit":  "limit int32 rank 0 hint 0 shared false",
		"global": "global int32 rank 0 hint 0 shared true",
		"taken":  "taken int32 rank 0 hint 0 shared true",
		"p->k":   "p_k int32 rank 0 hint 0 shared true",
		"fixed":  "fixed float32 rank 2 hint 12 shared false, sizeof fixed[0] / sizeof fixed[0][0] = 13",
		"A": "A float64 rank 3 hint 0 shared false, (sizeof A[0][0] ? sizeof A[0] / sizeof A[0][0] : 1) = 0" +
			", sizeof A[0][0] / sizeof A[0][0][0] = 0",
	} {
		if got := describe(vars[source]); got != want {
			t.Errorf("%s is %s, want %s", source, got, want)
		}
	}
}
