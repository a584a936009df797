package c

import (
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
)

// FuzzPragmas checks that the readers of directives and of a file's outline take any text,
// and return places within it.
func FuzzPragmas(f *testing.F) {
	f.Add("#pragma polyloop a(i, \\\n j) // c\n#pragma omp parallel for private(i) collapse(2)\nvoid f(void) { for (;;) ; }")
	f.Add("#line 7 \"a\"\n#if __has_include(\"x\\\n.h\")\n#include \"y\"\n#else\n{\n#endif\n#pragma float_control(pop)\n[[nodiscard]] int a = (int){1};")
	f.Fuzz(func(t *testing.T, text string) {
		s, problem := attempt(diag.Pos{}, func() *cpp.Source { return cpp.NewSource("t.c", []byte(text)) })
		if problem != nil {
			if strings.Contains(problem.Cause, "parser failed") {
				t.Fatal(problem)
			}
			return
		}
		u := &unit{Source: s, history: cpp.NewMacroHistory(), arms: s.Branches()}
		u.studyPragmas()
		for i, it := range s.Items {
			u.allowsCalls(it)
			u.parallelFor(s.Items[:i+1])
			if isPlan(it) && len(it.Words) > 2 && !strings.HasPrefix(u.directive([]cpp.Item{it}).Plan, strings.TrimSpace(it.Words[2].Text)) {
				t.Fatalf("the plan of %+v is lost", it)
			}
		}
		for _, name := range u.writtenHeaderNames() {
			if text[name.Start] != '"' || name.End > len(text) {
				t.Fatalf("misplaced header name %+v", name)
			}
		}
		next := 0
		for _, d := range s.Declarations() {
			if d.First < next || d.Last < d.First || d.Body > d.Last {
				t.Fatalf("misplaced declaration %+v", d)
			}
			s.BlankCode([]byte(text), s.Items[d.First:d.Last+1])
			next = d.Last + 1
		}
	})
}
