package c

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/loops"
	"polyloop/internal/testenv"
)

// directives lists the plans of a file, each after the number of its nest or R for a region.
func directives(file *loops.File) string {
	var all []string
	add := func(owner any, d loops.Directive) {
		if d.Plan != "" {
			all = append(all, fmt.Sprintf("%v %d:%d %q", owner, d.Pos.Line, d.Pos.Column, d.Plan))
		}
	}
	var visit func([]*loops.Nest)
	visit = func(nests []*loops.Nest) {
		for _, n := range nests {
			add(n.Number, n.Directive)
			visit(n.Inner)
		}
	}
	visit(file.Nests)
	for _, region := range file.Regions {
		if add("R", region.Directive); region.Refusal != nil {
			all = append(all, "refused")
		}
		visit(region.Nests)
	}
	return strings.Join(all, ", ")
}

func TestDirectives(t *testing.T) {
	testenv.Tool(t, "cc", "gcc")
	expand := strings.NewReplacer("I ", "for (int i = 0; i < n; i++) ", "@", "\n#pragma polyloop ", "$", "\n")
	for _, c := range []struct{ body, want string }{
		{"@a(i)$I a[i]++;", `1 2:18 "a(i)"`},
		{"I {@a(i) // why$I a[i]++; }", `2 2:18 "a(i)"`},
		{"@a(i, \\\r$ j) /* c */@b()$I a[i]++;", `1 2:18 "a(i,   \n j)        \n                 b()"`},
		{"$#if 0@a()$#else@b()$#endif$I a[i]++;", `1 5:18 "b()"`},
		{"«#pragma polyloop a()$I a[i]++;»", `R 3:18 "a()"`},
		{"@a()«I a[i]++; I a[i]++;»", `R 2:18 "a()"`},
		{"«I a[i]++;@a()$I a[i]++;»", `refused, 2 4:18 "a()"`},
		{"«@a()$#pragma omp parallel for$I a[i]++;»", `refused, 1 4:18 "a()"`},
		{"@a()$n++; I a[i]++;", "t.c:2:1: #pragma polyloop is not above a loop"},
		{"I a[i]++;@a()$", "t.c:2:1: #pragma polyloop is not above a loop"},
		{"@off$I {@a()$I a[i]++; }", "t.c:4:1: #pragma polyloop is not above a loop"},
		{"@a()$I a[i]++;«I a[i]++;»", "t.c:2:1: #pragma polyloop is not above a marked region"},
		{"@$I a[i]++;", "t.c:2:1: #pragma polyloop says nothing"},
		{`_Pragma("polyloop a()") I a[i]++;`, "t.c:1:33: a plan is given with _Pragma"},
	} {
		file, err := Read("t.c", []byte(withPragmas("void f(int n, int *a) { "+expand.Replace(c.body)+" }")), Options{})
		if err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s\nfails with %v, want %s", c.body, err, c.want)
		} else if err == nil && directives(file.File) != c.want {
			t.Errorf("%s\nhas the plans %s, want %s", c.body, directives(file.File), c.want)
		}
	}
}

func TestPlannedNestsStandAlone(t *testing.T) {
	const loop = "for (int i = 0; i < n; i++) a[i]++;\n"
	file := parseText(t, "void f(int n, int *a) {"+loop+"#pragma polyloop a()\n"+loop+loop+loop+"}\n"+
		"#pragma polyloop off\nvoid g(int n, int *a) {"+loop+"}")
	if got, want := outline(file.Nests), "123+4-1"; got != want {
		t.Errorf("the nests are %s, want %s", got, want)
	}
}
