package c

import "testing"

func TestRepeated(t *testing.T) {
	const f = "void f(int n, int *a) { «for (int i = 0; i < n; i++) a[i] = 0;» }\nint a[9];\n"
	for callers, want := range map[string]bool{
		"":                                     true,
		"int main(void) { f(9, a); }":          false,
		"void g(void) { f(9, a); }":            true,
		"int main(void) { for (;;) f(9, a); }": true,
		"void g(void) { f(9, a); } int main(void) { g(); }":           false,
		"void g(void) { f(9, a); } int main(void) { while (1) g(); }": true,
		"void g(void) { f(9, a); g(); } int main(void) { g(); }":      true,
	} {
		if got := translated(t, f+callers).Repeated; got != want {
			t.Errorf("with %q, Repeated is %v", callers, got)
		}
	}
}
