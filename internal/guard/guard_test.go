package guard_test

import (
	"math"
	"testing"

	"polyloop/internal/guard"
	"polyloop/presburger"
)

const base = 1 << 20

func TestChecks(t *testing.T) {
	tests := []struct {
		name, parameters, body string
		pass, fail             []arguments
	}{{
		name:       "adjacent vectors",
		parameters: "int n, float *a, float *b",
		body:       "for (int i = 0; i < n; i++) a[i] = b[i + 1];",
		pass:       []arguments{{"n": 4, "a": base, "b": base + 12}, {"n": 4, "a": base + 20, "b": base}, {"n": 0}},
		fail:       []arguments{{"n": 4, "a": base, "b": base + 8}, {"n": 4, "a": base + 16, "b": base}},
	}, {
		name:       "adjacent matrices",
		parameters: "int n, int m, int ld, double *a, double *b",
		body:       "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i*ld + j] = b[j*n + i];",
		pass: []arguments{
			{"n": 3, "m": 2, "ld": 5, "a": base, "b": base + 12*8},
			{"n": 3, "m": 2, "ld": 2, "a": base + 6*8, "b": base},
		},
		fail: []arguments{
			{"n": 3, "m": 2, "ld": 5, "a": base, "b": base + 11*8},
			{"n": 3, "m": 2, "ld": 2, "a": base + 5*8, "b": base},
			{"n": 3, "m": 2, "ld": 1},
		},
	}, {
		name:       "arrays that are only read may overlap",
		parameters: "int n, int *a, int *b, int *c",
		body:       "for (int i = 0; i < n; i++) a[i] = b[i] + c[i];",
		pass:       []arguments{{"n": 4, "b": base, "c": base}},
		fail:       []arguments{{"n": 4, "a": base, "c": base}},
	}, {
		name:       "negative subscripts",
		parameters: "int lo, int hi, int *a, int *b",
		body:       "for (int i = lo; i < hi; i++) a[i] = b[-i];",
		pass:       []arguments{{"lo": -2, "hi": 2, "a": base, "b": base + 12}},
		fail:       []arguments{{"lo": -2, "hi": 2, "a": base, "b": base + 8}, {"lo": -9, "hi": 2, "a": 16, "b": 16}},
	}, {
		name:       "a bound in memory",
		parameters: "struct grid *g, int *a",
		body:       "for (int i = 0; i < g->size; i++) a[i] = 0;",
		pass:       []arguments{{"g_size": 4, "a": base, "&g_size": base + 16}},
		fail:       []arguments{{"g_size": 4, "a": base, "&g_size": base + 12}},
	}, {
		name:       "a global that is read",
		parameters: "int n, int *a",
		body:       "for (int i = 0; i < n; i++) a[i] = global;",
		pass:       []arguments{{"n": 4, "a": base, "&global": base - 4}},
		fail:       []arguments{{"n": 4, "a": base, "&global": base}},
	}, {
		name:       "a global that is written",
		parameters: "int n, int *a",
		body:       "for (int i = 0; i < n; i++) global += a[i];",
		pass:       []arguments{{"n": 4}},
		fail:       []arguments{{"n": 4, "a": base, "&global": base + 4}},
	}, {
		name:       "extreme 64-bit sizes",
		parameters: "size_t n, long m, long k, char *a, char *b",
		body:       "for (size_t i = 0; i < n; i++) for (long j = 0; j < m; j++) for (long l = 0; l < k; l++) a[(i*m + j)*k + l] = b[l];",
		pass:       []arguments{{"n": 2, "m": 3, "k": 4}},
		fail: []arguments{
			{"n": -1, "m": 1, "k": 1}, {"n": 1, "m": math.MaxInt64, "k": 1}, {"n": 1, "m": math.MinInt64, "k": math.MinInt64},
			{"n": 1 << 32, "m": 1 << 32, "k": 1 << 32},
		},
	}, {
		name:       "a 32-bit offset that wraps",
		parameters: "unsigned n, unsigned ld, char *a",
		body:       "for (unsigned i = 0; i < n; i++) for (unsigned j = 0; j < 2; j++) a[i*ld + j] += 1;",
		pass:       []arguments{{"n": 2, "ld": 1<<32 - 2}},
		fail:       []arguments{{"n": 2, "ld": 1<<32 - 1}, {"n": 3, "ld": 1 << 31}},
	}, {
		name:       "a bound that wraps",
		parameters: "unsigned n, int *a",
		body:       "for (unsigned i = 0; i < n - 1; i++) a[i] = 0;",
		pass:       []arguments{{"n": 1}, {"n": 5}},
		fail:       []arguments{{"n": 0}},
	}, {
		name:       "a quotient of sizes",
		parameters: "int m, long n, long k, int *a",
		body:       "for (int i = 0; i < m; i++) for (long j = 0; j < n / k; j++) a[j] += i;",
		pass:       []arguments{{"m": 2, "n": 7, "k": 2}},
		fail:       []arguments{{"m": 0, "n": 7, "k": 0}, {"m": 0, "n": math.MinInt64, "k": -1}},
	}, {
		name:       "an unrolled loop",
		parameters: "int n, int *a",
		body:       "for (int i = 0; i < n; i++) for (int j = 0; j < n; j += 2) a[i*n + j + 1] = a[i*n + j];",
		pass:       []arguments{{"n": 4}},
		fail:       []arguments{{"n": 5}},
	}, {
		name:       "a side that is not taken",
		parameters: "int n, int m, int ld, int transposed, int *a",
		body:       "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) if (transposed) a[j*ld + i] = 1; else a[i*ld + j] = 2;",
		pass:       []arguments{{"n": 5, "m": 2, "ld": 2}, {"n": 2, "m": 5, "ld": 2, "transposed": 1}},
		fail:       []arguments{{"n": 5, "m": 2, "ld": 2, "transposed": 1}},
	}, {
		name:       "an offset",
		parameters: "int n, int off, int *a",
		body:       "for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[off + i*n + j] = a[off + (i - 1)*n + j];",
		pass:       []arguments{{"n": 4, "off": 0}, {"n": 4, "off": 1003}, {"n": 4, "off": -3}},
	}, {
		name:       "a sweep over whole rows",
		parameters: "int n, int m, int *a",
		body:       "for (int i = 0; i < n*m; i++) a[i] = i; for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i*m + j] += 1;",
		pass:       []arguments{{"n": 3, "m": 4}, {"n": -3, "m": 4}, {"n": 3, "m": 0}},
		fail:       []arguments{{"n": -3, "m": -4}},
	}, {
		name:       "a sweep of a length that is passed in",
		parameters: "int n, int m, int p, int all, int *a",
		body: "for (int i = all - 1; i >= 0; i--) a[i] = i;" +
			"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = 0; k < p; k++) a[(i*m + j)*p + k] += 1;",
		pass: []arguments{{"n": 2, "m": 3, "p": 4, "all": 24}, {"n": 2, "m": 3, "p": 4, "all": -12}},
		fail: []arguments{{"n": 2, "m": 3, "p": 4, "all": 25}, {"n": 2, "m": 3, "p": 4, "all": 16}, {"n": 2, "m": 3, "p": 0, "all": 24}},
	}, {
		name:       "independent strides",
		parameters: "int n, int s0, int s1, int *a",
		body:       "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < 2; k++) a[i*s0 + j*s1 + k] += 1;",
		pass:       []arguments{{"n": 3, "s0": 6, "s1": 2}, {"n": 3, "s0": 20, "s1": 5}},
		fail:       []arguments{{"n": 3, "s0": 7, "s1": 2}, {"n": 3, "s0": 4, "s1": 2}, {"n": 3, "s0": 3, "s1": 1}, {"n": 3, "s0": 6, "s1": 0}},
	}, {
		name:       "reads may leave their rows",
		parameters: "int n, int step, int *a, int *b",
		body:       "for (int i = 0; i < n; i++) for (int j = 0; j < 5; j++) a[i] += b[i*step + j - 1] + b[j*n + i];",
		pass:       []arguments{{"n": 3, "step": 2, "b": base, "a": base + 15*4}, {"n": 3, "step": 9, "b": base, "a": base - 4*4}},
		fail:       []arguments{{"n": 3, "step": 2, "b": base, "a": base + 14*4}, {"n": 3, "step": 9, "b": base, "a": base + 21*4}, {"n": 3, "b": base, "a": base - 3*4}},
	}, {
		name:       "an unsigned test of both ends",
		parameters: "int n, int pad, unsigned m, int *a",
		body:       "for (int i = 0; i < n; i++) if ((unsigned)(i - pad) < m) a[i] = 0;",
		pass:       []arguments{{"n": 9, "pad": 2, "m": 4}, {"n": 9, "pad": -2, "m": 4}},
		fail:       []arguments{{"n": 9, "pad": 2, "m": 1<<32 - 1}},
	}, {
		name:       "a counter that goes on",
		parameters: "int i, int n, int *a",
		body:       "for (; i < n; i += 2) a[i] = 0; a[0] = i;",
		pass:       []arguments{{"i": 3, "n": 8}, {"i": 9, "n": 8}},
	}, {
		name:       "bytes that may overwrite their pointer",
		parameters: "int n, struct grid *g",
		body:       "for (int i = 0; i < n; i++) g->bytes[i] = 0;",
		pass:       []arguments{{"n": 4, "g_bytes": base, "&g_bytes_pointer": base + 4}},
		fail:       []arguments{{"n": 4, "g_bytes": base, "&g_bytes_pointer": base - 7}},
	}}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s, err := load(t, function(test.parameters, test.body, ""))
			if err != nil {
				t.Fatal(err)
			}
			for want, all := range map[bool][]arguments{true: test.pass, false: test.fail} {
				for _, args := range all {
					if s.try(t, args) != want {
						t.Errorf("with %v: want passing = %v\n%v", args, want, s.Region)
					}
				}
			}
		})
	}
}

func TestExtent(t *testing.T) {
	s, err := load(t, function("int n, int m, int *a", "for (int i = 1; i < n; i++) for (int j = i; j < m; j++) a[j] = 0;", ""))
	if err != nil {
		t.Fatal(err)
	}
	low, high := guard.Extent(s.Region, s.Statements[0].Domain, presburger.Var("i").Scale(2).Plus(1))
	for _, test := range []struct{ n, m, low, high int64 }{{5, 9, 3, 9}, {9, 3, 3, 5}} {
		m := s.start(arguments{"n": test.n, "m": test.m})
		if l, h := m.eval(low).i, m.eval(high).i; l != test.low || h != test.high {
			t.Errorf("n = %d, m = %d: got [%d, %d], want [%d, %d]", test.n, test.m, l, h, test.low, test.high)
		}
	}
}
