package c

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/testenv"
)

// doubling defines M0 as seed and each of M1 to Mn as two of the one before.
func doubling(seed string, n int) string {
	text := "#define M0 " + seed + "\n"
	for i := 1; i <= n; i++ {
		text += fmt.Sprintf("#define M%d M%d M%d\n", i, i-1, i-1)
	}
	return text
}

func TestBadFiles(t *testing.T) {
	testenv.Tool(t, "cc", "gcc")
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"int a;\nint b = ;\n", 2, "syntax error"},
		{"void f(void) {\n x = 1; }", 2, "x is not declared"},
		{"#define A\n#include \"missing.h\"\n", 2, "not found"},
		{"#include \".\"\n", 1, "not found"},
		{"\n#error stop here\n", 2, "stop here"},
		{"int a; /* open\n", 1, "comment"},
		{"void f(void) {«}", 2, "no #pragma endscop"},
		{"void f(void) {»}", 2, "no #pragma scop"},
		{"void f(void) {««»»}", 4, "inside the region"},
		{"void f(void) {\n_Pragma(\"scop\") }", 2, "_Pragma"},
		{"\x7fELF\n\x00", 2, "binary"},
		{"int a;\n#include \"t.c\"\n#include \"t.c\"\n", 2, "#include is nested"},
		{doubling("", 40) + "M40\n", 42, "macro expansion"},
		{"#define C(x) x##x\n#define D(x) C(x)\nint " + strings.Repeat("D(", 40) + "a" + strings.Repeat(")", 40), 3, "macro expansion"},
		{"#define C(x) #x\n#define D(x) C(x)\n" + strings.Repeat("D(", 40) + "a" + strings.Repeat(")", 40), 3, "macro expansion"},
		{doubling("(", 12) + "int a = M12", 0, "nesting"},
		{doubling("(", 12) + "#define getchar M12\n#include <stdio.h>\n", 0, "nesting"},
		{doubling("!", 20) + "#if M20 1\n#endif\n", 22, "macro expansion"},
		{"int a = " + strings.Repeat("(", 100_000), 1, "nesting"},
		{"void f(void) " + strings.Repeat("{", 100_000), 1, "nesting"},
		{strings.Repeat("#if 1\n", 1000), cpp.MaxNesting + 1, "nesting"},
		{"int a = " + strings.Repeat("!", 100_000) + "1;", 1, "longer than"},
		{"void f(int a) {" + strings.Repeat("if (a) a++, a++; else ", 20_000) + "; }", 1, "longer than"},
		{strings.Repeat(" ", MaxFileBytes+1), 0, "larger than"},
	} {
		name := filepath.Join(t.TempDir(), "t.c")
		_, err := Read(name, []byte(withPragmas(c.text)), Options{})
		var got *diag.Diagnostic
		if !errors.As(err, &got) || !strings.Contains(got.Cause, c.want) || got.Pos.File != name || got.Pos.Line != c.line ||
			got.Hint == "" || strings.Contains(got.Cause, ".go:") {
			t.Errorf("%.60q gives %v, want %q on line %d", c.text, err, c.want, c.line)
		}
	}
}

func TestHeaders(t *testing.T) {
	testenv.Tool(t, "cc", "gcc")
	dir := t.TempDir()
	header := "#pragma once\nstruct once { int k; };\nstatic int twice(void) { return 0; }\n#define CLEAR(a) for (int i = 0; i < SIZE; i++) a[i] = 0"
	if err := os.WriteFile(filepath.Join(dir, "h.h"), []byte(header), 0o600); err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("#include <h.h>\n#include %q\nvoid f(char *a) {«CLEAR(a);»}", filepath.Join(dir, "h.h"))
	file, err := Read("t.c", []byte(withPragmas(text)), Options{Includes: []string{dir}, Defines: []string{"SIZE=4"}, UnsignedChar: true})
	if err != nil || file.Regions[0].Refusal != nil {
		t.Fatal(err, file)
	}
	if got, want := oneLine(file.Regions[0].Body), "for (int32 i = 0; i < SIZE; i += 1) { a[i] = 0; }"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if a := inputs(file.Regions[0])["a"]; a.Type.IsSigned() || a.Pos.Line != 5 {
		t.Errorf("a has type %s and position %s", a.Type, a.Pos)
	}
}

func TestDigitSeparators(t *testing.T) {
	region := translated(t, "#define N 0x1'00\nvoid f(int *a) {«a[N] = 1'000'000 + 'a';»}")
	if got, want := oneLine(region.Body), "a[N] = 1000000 + 97;"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUnparsedCodeIsSkipped(t *testing.T) {
	testenv.Tool(t, "cc", "gcc")
	const loop = "for (int i = 0; i < n; i++) a[i]++;"
	text := "void f(int n, int *a) { goto end; " + loop + " [[gnu::unused]] int k; end:; }\n" +
		"[[gnu::cold]] void h(void);\n" +
		"[[nodiscard]] int g(int n, int *a) { [[maybe_unused]] int k; " + loop + " return 0; }\n"
	file := parseText(t, text)
	if got := outline(file.Nests); got != "-11" || !file.Taken["h"] {
		t.Fatalf("the nests are %s, want -11, and h taken", got)
	}
	if refusal := file.Nests[0].ReadThrough(file.Nests[0]).Refusal; refusal.Pos.Line != 1 || !strings.Contains(refusal.Cause, "does not understand") {
		t.Errorf("f is refused with %v", refusal)
	}
	if _, err := Read("t.c", []byte(text+"int x = ;"), Options{}); err == nil {
		t.Error("a file that the compiler rejects is read")
	}
}
