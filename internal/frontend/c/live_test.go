package c

import (
	"fmt"
	"testing"
)

func TestLiveOut(t *testing.T) {
	cases := []struct {
		body string
		live bool
	}{
		{"int v; «v = 1;»", false},
		{"int v; «v = 1;» use(v);", true},
		{"int v; «v = 1;» v = 2; use(v);", false},
		{"int v; «v = 1;» v += 2;", true},
		{"int v; «v = 1;» n = v = 2, use(v);", false},
		{"int v; «v = 1;» n && (v = 2); use(v);", true},
		{"int v; «v = 1;» for (v = 0; v < n; v++) use(v);", false},
		{"int v; «v = 1;» while (n--) v = 0; use(v);", true},
		{"int v; «v = 1;» do v = 0; while (v); use(v);", false},
		{"int v; «v = 1;» if (n) v = 0; use(v);", true},
		{"int v; «v = 1;» if (n) v = 0; else return; use(v);", false},
		{"int v; «v = 1;» { int v = 0; use(v); }", false},
		{"int v; «v = 1;» int w[v];", true},
		{"int v; «v = 1;» «n = v;»", true},
		{"int v = 0; while (n--) { use(v); «v = 1;» }", true},
		{"int v = 0; while (n--) { «v = 1;» }", false},
		{"int v = 0; while (n--) { «v += 1;» }", true},
		{"while (n--) { int v = 0; «v += 1;» }", false},
		{"int v; for (;;) { «v = 1;» if (n) break; v = 0; } use(v);", true},
		{"int v; for (;; use(v)) { «v = 1;» if (n) continue; v = 0; }", true},
		{"int v = 0; again: use(v); «v = 1;» goto again;", true},
		{"int v; «v = 1;» goto out; v = 0; out: use(v);", true},
		{"int v; «v = 1;» switch (n) { case 0: v = 0; case 1: use(v); }", true},
		{"int v; switch (n) { case 0: «v = 1;» break; case 1: use(v); }", false},
		{"int v; «v = 1;» ({ if (n) goto out; }); v = 0; out: use(v);", true},
		{"int v, *p = &v; «v = 1;»", true},
		{"static int v; «v = 1;»", true},
		{"__attribute__((cleanup(end))) int v; «v = 1;»", true},
		{"int v; «v = 1;»\n#ifdef DEBUG\nuse(v);\n#endif\n", true},
		{"int v; «v = 1;»\n#ifndef DEBUG\nv = 0;\n#endif\nuse(v);", true},
		{"int v; «v = 1;» CHECK(v);", true},
		{"int v; «v = 1;» TRACE;", true},
		{"int v[4]; «v[0] = 1;»", false},
		{"int v[4]; «v[0] = 1;» use(v[0]);", true},
		{"int v[4], *p = v; «v[0] = 1;» use(*p);", true},
		{"int v[4]; while (n--) { «v[0]++;» }", true},
		{"int *v = &n; «v[0] = 1;»", true},
	}
	text := "void use(int), end(int *);\n#define CHECK(x)\n#ifdef DEBUG\n#define TRACE use(v)\n#else\n#define TRACE\n#endif\n"
	for i, c := range cases {
		text += fmt.Sprintf("void f%d(int n) { %s }\n", i, c.body)
	}
	regions := parseText(t, text).Regions
	for i, c := range cases {
		for regions[0].Func != fmt.Sprint("f", i) {
			regions = regions[1:]
		}
		if regions[0].Refusal != nil {
			t.Errorf("%s is refused: %v", c.body, regions[0].Refusal)
		} else if got := inputs(regions[0])["v"].LiveOut; got != c.live {
			t.Errorf("%s: LiveOut is %t", c.body, got)
		}
	}
}
