package launcher

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

func TestObstacles(t *testing.T) {
	for line, want := range map[string]string{
		"gcc -O2 -g -Wall -fPIC -fno-strict-aliasing -fno-omit-frame-pointer -mno-avx512f -lm": "",
		"gcc -O0 -Ofast -fno-fast-math -fno-wrapv -Wp,-D_FORTIFY_SOURCE=2 -Wl,-O1":             "",
		"ccache clang -O3 -MT -E -o -Os":                                                       "",
		"gcc":                                                                                  "-O2",
		"gcc -O3 -Os":                                                                          "-O2",
		"g++ -O2":                                                                              "C++",
		"gcc -O2 -fwrapv -fno-strict-overflow":                                                 "",
		"gcc -O2 -fno-builtin":                                                                 "does not know",
		"gcc -O2 -fno-builtin-sqrt":                                                            "does not know",
		"gcc -O2 -fsingle-precision-constant":                                                  "does not know",
		"gcc -O2 -Wp,-trigraphs":                                                               "does not know",
		"gcc -O2 -mfpmath=387":                                                                 "does not know",
		"gcc -O2 -I-":                                                                          "does not know",
		"gcc -O2 --coverage":                                                                   "as written",
		"gcc -O2 -MM":                                                                          "no code",
		"gcc -O2 -o /dev/stdout":                                                               "only once",
		"gcc -O2 @missing":                                                                     "missing",
	} {
		err := parseCommand(strings.Fields(line + " a.c")).obstacle()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestArguments(t *testing.T) {
	c := parseCommand(strings.Fields("ccache gcc -D A -UB -I x -Iy -isystem z -include f.h -o b.c a.c -x c t.txt -x none u.S -MF d.c -O2"))
	got := fmt.Sprint(c.probe(), c.values(include), c.values(forced), c.values(input))
	if want := "[gcc -D A -UB -isystem z -O2] [x y] [f.h] [c c S]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTargets(t *testing.T) {
	for _, c := range []struct {
		compiler, flags string
		want            target.ISA
	}{
		{"x86_64-linux-gnu-gcc", "-march=x86-64", target.SSE2},
		{"x86_64-linux-gnu-gcc", "-mavx2", target.AVX2},
		{"x86_64-linux-gnu-gcc", "-march=skylake-avx512", target.AVX512},
		{"x86_64-linux-gnu-gcc", "-march=skylake-avx512 -mno-avx512f", target.AVX2},
		{"aarch64-linux-gnu-gcc", "-O2", target.NEON},
	} {
		system, err := frontend.Probe(append([]string{testenv.Tool(t, c.compiler)}, strings.Fields(c.flags)...))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := targetOf(system, false); err != nil || got.ISA != c.want {
			t.Errorf("%s %s has the target %v, %v", c.compiler, c.flags, got, err)
		}
	}
}

func TestSplitResponse(t *testing.T) {
	got := splitResponse("a\r\n 'b c'\"d\" e\\ f '\\'' \"\" ;|$x")
	if want := []string{"a", "b cd", "e f", "'", "", ";|$x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzCommand checks that words survive a response file, and that each is read as part of one argument.
func FuzzCommand(f *testing.F) {
	f.Add(`-O2 "-DX=\"a b\"" '' -I x\ y a.c -o`)
	f.Fuzz(func(t *testing.T, text string) {
		words := splitResponse(text)
		if again := splitResponse(joinResponse(words)); !slices.Equal(again, words) {
			t.Fatalf("%q comes back as %q", words, again)
		}
		for rest := words; len(rest) > 0; {
			a := readArgument(rest)
			if !slices.Equal(a.words, rest[:len(a.words)]) || len(a.words) == 0 {
				t.Fatalf("%q begins with the argument %q", rest, a.words)
			}
			rest = rest[len(a.words):]
		}
	})
}
