package cpp

import (
	"testing"

	"polyloop/internal/diag"
)

// FuzzLexAndExpand checks that items lie in order within the text, and that expansion either
// ends or refuses with a reason.
func FuzzLexAndExpand(f *testing.F) {
	f.Add("#define A(x, ...) x ## 1 #x __VA_ARGS__\n#define B (2)\nA(B, 'c') /* d */ B\\\n;")
	f.Add("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9) \"open\n#")
	f.Fuzz(func(t *testing.T, text string) {
		history, previous := NewMacroHistory(), -1
		var items []Item
		for it := range Lex(text) {
			if it.Offset <= previous || text[it.Offset] != it.Text[0] || it.Lead > it.Offset || it.Next > len(text) {
				t.Fatalf("misplaced item %+v", it)
			}
			if change := history.ChangeBy(it, false); change != nil {
				change()
			}
			items, previous = append(items, it), it.Offset
		}
		defer func() {
			cause := recover()
			if problem, ok := cause.(*diag.Diagnostic); cause != nil && (!ok || problem.Hint != MacroHint) {
				t.Fatal(cause)
			}
		}()
		NewExpander(history.Now(), diag.Pos{}).Expand(Code(items))
	})
}
