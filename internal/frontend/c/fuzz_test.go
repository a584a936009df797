package c

import (
	"strings"
	"testing"

	"polyloop/internal/diag"
)

// FuzzPragmas checks that the readers of directives and of a file's outline take any text,
// and return places within it.
func FuzzPragmas(f *testing.F) {
	f.Add("#pragma polyloop a(i, \\\n j) // c\n#pragma omp parallel for private(i) collapse(2)\nvoid f(void) { for (;;) ; }")
	f.Add("#line 7 \"a\"\n#if __has_include(\"x\\\n.h\")\n#include \"y\"\n#else\n{\n#endif\n#pragma float_control(pop)\n[[nodiscard]] int a = (int){1};")
	f.Fuzz(func(t *testing.T, text string) {
		s, problem := attempt(diag.Pos{}, func() *source { return newSource("t.c", []byte(text)) })
		if problem != nil {
			if strings.Contains(problem.Cause, "parser failed") {
				t.Fatal(problem)
			}
			return
		}
		u := &unit{source: s, history: newMacroHistory(), arms: s.branches()}
		u.studyPragmas()
		for i, it := range s.items {
			u.allowsCalls(it)
			u.parallelFor(s.items[:i+1])
			if it.isPlan() && len(it.words) > 2 && !strings.HasPrefix(u.directive([]item{it}).Plan, strings.TrimSpace(it.words[2].text)) {
				t.Fatalf("the plan of %+v is lost", it)
			}
		}
		for _, name := range s.writtenHeaderNames() {
			if text[name.Start] != '"' || name.End > len(text) {
				t.Fatalf("misplaced header name %+v", name)
			}
		}
		next := 0
		for _, d := range s.declarations() {
			if d.first < next || d.last < d.first || d.body > d.last {
				t.Fatalf("misplaced declaration %+v", d)
			}
			s.blankCode([]byte(text), s.items[d.first:d.last+1])
			next = d.last + 1
		}
	})
}
