package c

import (
	"strings"
	"testing"
)

// In each text, ¶ marks where a kernel may stand.
func TestFuncStart(t *testing.T) {
	const body = "{ «n++;» }\n"
	for _, text := range []string{
		"¶void f(int n) " + body,
		"\ufeff¶void f(int n) " + body,
		"int g; /* g\n */\n\n¶/* one\n two */\n// three\nstatic\nvoid f(int n) " + body,
		"#define EXPORT\n¶EXPORT\n__attribute__((noinline))\nvoid f(int n) " + body,
		"int g;\n¶int h(void) {\n return 0;\n} void f(int n) " + body,
		"int g;\n¶#ifdef SHARED\nstatic\n#endif\nvoid f(int n) " + body,
		"int g;\n¶#ifdef _OPENMP\n#pragma omp declare simd\n#endif\nvoid f(int n) " + body,
		"int g;\n¶#ifdef A\nvoid f(long n) { int k;\n#else\nvoid f(int n) {\n#endif\n«n++;» }",
		"#if 0\nint old(void) { }\n#endif\n#if 1\n¶void f(int n) " + body + "#endif\n",
		"#define GLOBAL(a, b) int a, b;\nGLOBAL(g,\n h)\n¶void f(int n) " + body,
		"#include <stddef.h>\n#line 500 \"other.c\"\n¶size_t f(int n) " + body,
		"int g[] = {\n1 };\n¶struct s { int k;\n} f(int n) " + body,
		"int g;\n¶int f(n)\nint n;\n" + body,
	} {
		if got, want := translated(t, strings.Replace(text, "¶", "", 1)).FuncStart, strings.Index(text, "¶"); got != want {
			t.Errorf("FuncStart is %d, want %d, in\n%s", got, want, text)
		}
	}
}

func TestExtent(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"void f(int n) {«n++;»}", "n++;\n"},
		{"\ufeff// 循环 \xd6\xd0\r\nvoid f(int n) {\r\n # pragma  scop /* a\r\n b */\r\nn\\\r\n++;\r\n\t#pragma endscop\r\n}", "n\\\r\n++;\r\n"},
		{"void f(int n) {\r#pragma scop\rn++;\r#pragma endscop\r}", "n++;\r"},
		{"void f(int n) {\n#pragma scop\nn++;\n/* a\n*/ #pragma endscop\n}", "n++;\n"},
		{"void f(int n) {\n#if 0\n«n--;»#endif\n«n++;»}", "n++;\n"},
		{"void f(int n) { while (n) «n--;» n++; }", "n--;\n"},
		{"void f(int n) { here: «n--; n++;» }", "n--; n++;\n"},
		{"int f(int n) {«int k = 0; // kept\nint m = 1;\nk += m;» return k; }", "int m = 1;\nk += m;\n"},
		{"void f(int n) {«double t[n];\nt[0] = 1;»}", "t[0] = 1;\n"},
		{"void f(int n) {\n#pragma omp parallel for\nfor (int i = 0; i < 9; i++) {«n++;»} }", "n++;\n"},
	} {
		region := translated(t, c.text)
		if got := withPragmas(c.text)[region.Start:region.End]; got != c.want {
			t.Errorf("the region of %q is %q, want %q", c.text, got, c.want)
		}
	}
}

func TestMisplacedRegions(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"«int g;»", "not inside a function"},
		{"void f(int n) { «n++; } void g(void) {» }", "not inside a function"},
		{"void f(int n) { while (n) «n--; n++;» }", "whole statements"},
		{"void f(int n) { «if (n) n++;» else n--; }", "whole statements"},
		{"void f(int n) { { «n++; } n++;» }", "whole statements"},
		{"void f(int n) { n = ({ «n++;» }); }", "whole statements"},
		{"void f(int n) { if (n) «n++;» else n--; }", "followed by else"},
		{"int f(int n) { «n++; int k = n;» return k; }", "used after"},
		{"int f(int n) { «int k = n; k++;» return k; }", "does not end its line"},
		{"inline void f(int n) { «n++;» }", "not static"},
		{"int f(register int n) { «n++;» return n; }", "register"},
		{"void f(int n) {\n#pragma omp parallel for«for (int i = 0; i < n; i++) ;» }", "#pragma omp applies"},
		{"#define OMP _Pragma(\"omp for\")\nvoid f(int n) { OMP «for (int i = 0; i < n; i++) ;» }", "_Pragma"},
		{"void f(int n) {\n#pragma omp for collapse(2)\nfor (int j = 0; j < n; j++) «for (int i = 0; i < n; i++) ;» }", "also applies"},
		{"void f(int n) {\n#define n (n + 1)\nint k; «k = n;» }", "its own name"},
		{"#define OPEN (\nvoid f(int n) { «n = OPEN 1);» }", "fragment"},
		{"void f(double x, double sqrt(double)) { «x = sqrt(x);» }", "not the C library's"},
		{"double sin(double); void f(double x) { «x = sin(x);» } double sin(double x) { return x; }", "not the C library's"},
	} {
		if got := parseText(t, c.text).Regions[0].Refusal; got == nil || !strings.Contains(got.Cause, c.want) {
			t.Errorf("%s\nhas the refusal %v, want %q", c.text, got, c.want)
		}
	}
}

func TestMacrosAsAtTheRegion(t *testing.T) {
	file := parseText(t, `
#define N 1
#pragma push_macro("N")
#undef N
#define N 2
void f(int n) { «n = N;»
#pragma pop_macro("N")
«n = N;» }
#undef N
#if 0
#define SKIPPED
#endif
typedef int name;`, "GIVEN=3")
	for i, want := range []int64{2, 1} {
		if got := inputs(file.Regions[i])["N"].Hint; got != want {
			t.Errorf("N is %d in region %d, want %d", got, i, want)
		}
	}
	for name, want := range map[string]bool{"N": true, "SKIPPED": true, "GIVEN": true, "f": true, "name": true, "n": false} {
		if file.Taken[name] != want {
			t.Errorf("Taken[%q] is %t", name, !want)
		}
	}
}
