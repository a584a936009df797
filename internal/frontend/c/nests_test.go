package c

import (
	"slices"
	"strings"
	"testing"

	"polyloop/internal/loops"
)

// outline shows the nests that can be read: + joins those that adjoin, and | marks a parallel one.
func outline(nests []*loops.Nest) string {
	var text strings.Builder
	for _, n := range nests {
		if n.Adjoins {
			text.WriteString("+")
		}
		if n.ReadThrough(n).Refusal != nil {
			text.WriteString("-")
		} else if n.Parallel.Line > 0 {
			text.WriteString("|")
		}
		text.WriteByte(byte('0' + n.Number))
		if len(n.Inner) > 0 {
			text.WriteString("(" + outline(n.Inner) + ")")
		}
	}
	return text.String()
}

func TestNests(t *testing.T) {
	expand := strings.NewReplacer("I ", "for (i = 0; i < n; i++) ", "J ", "for (j = 0; j < n; j++) ", "@", "\n#pragma ", "$", "\n")
	for _, c := range []struct{ body, want string }{
		{"I J a[j]++; I a[i]++; n++; I a[i]++;", "1(2)+34"},
		{"{ I a[i]++; } I a[i]++; if (n) I a[i]++; else I a[i]++; I a[i]++;", "12345"},
		{"while (n--) { I { g(); J a[j]++; } }", "-1(-2(3))"},
		{"while (g()) I a[i]++;", "2"},
		{"$#if 0$I ;$#endif$I a[i]++;", "2"},
		{"$#if 0$if (n)$#endif$I a[i]++; I a[i]++;", "12"},
		{"I if (n) a[i]++;$#if 0$else g();$#endif$", "-1"},
		{"$#define SAME(x) x$SAME(I a[i]++;)", ""},
		{"$#define LOOP I $LOOP J a[j]++;", "1"},
		{"$#define BODY a[i]++; g()$I BODY;", ""},
		{"n = ({ I a[i]++; 1; });", ""},
		{"@polyloop off$I J a[j]++; I a[i]++;", "3"},
		{"I {@polyloop off$J a[j]++; }", "-1"},
		{"@omp simd$I J a[j]++;", "-1"},
		{"@GCC unroll 2$I J a[j]++;", "-1(2)"},
		{"$#define OMP _Pragma(\"omp for\")$OMP I J a[j]++;", ""},
		{"@omp target$I a[i]++; I a[i]++;", "-1-2"},
		{"@omp parallel for private(j)$I J a[j]++; I a[i]++;", "|1(2)3"},
		{"$#ifdef _OPENMP@omp parallel for$#endif$I a[i]++;", "|1"},
		{"@omp parallel for collapse(2)$I J a[j]++;", "|1(-2)"},
		{"@omp parallel for$I a[i]++; a[0] = i;", "-1"},
		{"@omp parallel for schedule(static, g())$I a[i]++;", "-1"},
		{"@omp parallel for num_threads(2) private(j)$I J a[j]++;", "-1(2)"},
		{"@omp parallel for lastprivate(j)$I J a[j]++;", "-1"},
		{"int s = 0;@omp parallel${ J if (a[j]) s = 1; } a[0] = s;", "-1"},
		{"int s = 0;@omp parallel reduction(+: s)${ J s += a[j]; } a[0] = s;", "1"},
	} {
		file := parseText(t, "int g(void);\nvoid f(int n, int *a) { int i, j; "+expand.Replace(c.body)+" }")
		if got := outline(file.Nests); got != c.want {
			t.Errorf("%s\nhas the nests %s, want %s", c.body, got, c.want)
		}
	}
}

func TestPragmasKeepVariablesAlive(t *testing.T) {
	for pragma, want := range map[string]bool{
		"omp parallel num_threads(k)\n;":                                true,
		"omp parallel private(k)\n;":                                    false,
		"omp parallel for\nfor (k = 0; k < n; k++) ;\nif (k) return;\n": true,
	} {
		region := translated(t, "void f(int n) { int k; «k = n;»\n#pragma "+pragma+" }")
		if got := inputs(region)["k"].LiveOut; got != want {
			t.Errorf("before #pragma %s, k is live: %t", pragma, got)
		}
	}
}

func TestInvariantElements(t *testing.T) {
	for _, c := range []struct{ body, input, pin string }{
		{"for (int j = s[k]; j < n; j++) a[j]++;", "s[(k)]", ""},
		{"for (int j = 0; j < n; j++) a[s[k + 1] + j]++;", "s[((k) + 1)]", "(0 < (n))"},
		{"for (int j = 0; j < s[s[k]]; j++) a[j]++;", "s[(k)]", ""},
		{"for (int j = 0; j < n; j++) if (a[j]) a[s[k]]++;", "", ""},
		{"for (int j = 0; j < n && j < s[k]; j++) a[j]++;", "", ""},
		{"for (int j = 0; j < s[k]; j++) s[j]++;", "", ""},
		{"for (int j = 0; j < s[k]; j++) k++;", "", ""},
		{"for (int j = 0; j < s[g]; j++) a[j]++;", "", ""},
	} {
		region := translated(t, "int g; void f(int n, int k, int *a, int *s) {«"+c.body+"»}")
		var got []string
		for source := range inputs(region) {
			if strings.Contains(source, "[") {
				got = append(got, source)
			}
		}
		if strings.Join(got, ", ") != c.input || c.pin != "" && !slices.Contains(region.Pins, c.pin) {
			t.Errorf("%s\nhas the inputs %q and the pins %q", c.body, got, region.Pins)
		}
	}
}

func TestFloatPragmasReachOnlySoFar(t *testing.T) {
	const loop = "for (int i = 0; i < n; i++) a[i]++;"
	file := parseText(t, strings.NewReplacer("F", "(int n, float *a) {"+loop+"}\n", "@", "\n#pragma ", "L", loop).Replace(
		"void a F@float_control(precise, on, push)\nvoid b F@float_control(pop)\nvoid c F"+
			"void d(int n, float *a) {@clang fp contract(off)\nL }\nvoid e F@clang fp contract(off)\nvoid f F"))
	if got, want := outline(file.Nests), "1-11-11-1"; got != want {
		t.Errorf("the nests are %s, want %s", got, want)
	}
}
