package calc_test

import (
	"strings"
	"testing"

	"polyloop/internal/calc"
	"polyloop/internal/testregion"
)

// run returns the results and errors of a script, in order.
func run(t testing.TB, script string) string {
	t.Helper()
	var out strings.Builder
	if err := calc.New(&out, &out).Run("f", strings.NewReader(script)); err != nil {
		return err.Error()
	}
	return out.String()
}

const definitions = `S := [n] -> { S[i, j] : 0 <= j <= i < n }; M := { S[i, j] -> [j, i] }; Next := { [i] -> [i + 1] }; Twice := { [i] -> [2i] }
`

func TestCompositionAddsNoPrimes(t *testing.T) {
	testregion.Expect(t, strings.TrimSpace(run(t, "A := { [i] -> [j] : j = i + 1 }; (A . A)^-1")), "{ [j] -> [j - 2] }")
}

// Each pair is equal in iscc too.
func TestOperators(t *testing.T) {
	for expression, want := range map[string]string{
		"{ [i] : 0 <= i < 10 } - { [i] : i < 5 } * { [i] : i > 2 }":  "{ [i] : 5 <= i < 10 }",
		"{ [i] : 0 <= i < 10 } + { [20]; [30] } * { [i] : i <= 25 }": "{ [i] : 0 <= i < 10; [20] }",
		"M(S)":                           "[n] -> { [j, i] : 0 <= j <= i < n }",
		"dom M * S":                      "S",
		"ran (M * S)":                    "M(S)",
		"M^-1":                           "{ [j, i] -> S[i, j] }",
		"Next . Twice":                   "{ [i] -> [2i + 2] }",
		"Next before Twice":              "{ [i] -> [2i + 2] }",
		"Next(Twice)":                    "{ [i] -> [2i + 1] }",
		"Next after Twice":               "{ [i] -> [2i + 1] }",
		"Next^1001":                      "{ [i] -> [i + 1001] }",
		"Next^-2":                        "{ [i] -> [i - 2] }",
		"Next - { [3] }":                 "{ [i] -> [i + 1] : i != 3 }",
		"Next ->* { [3] }":               "{ [2] -> [3] }",
		"Next ->- { [3] }":               "{ [i] -> [i + 1] : i != 2 }",
		"deltas (Next + Next^2)":         "{ [1]; [2] }",
		"lexmin S + { S[-1, -1] }":       "[n] -> { S[0, 0] : n > 0; S[-1, -1] }",
		"lexmax S":                       "[n] -> { S[n - 1, n - 1] : n > 0 }",
		"lexmax (Next + Twice)":          "{ [i] -> [i + 1] : i < 1; [i] -> [2i] : i >= 1 }",
		"S * [n] -> { : n = 1 }":         "[n] -> { S[0, 0] : n = 1 }",
		"S % [n] -> { S[i, j] : i < n }": "{ S[i, j] : 0 <= j <= i }",
		"params S":                       "[n] -> { : n > 0 }",
		"identity { [i] : i > 0 }":       "{ [i] -> [i] : i > 0 }",
		"{ [1] } -> { A[i] : i > 0 }":    "{ [1] -> A[i] : i > 0 }",
		"{ [0, i] } << { [0, 5] }":       "{ [0, i] -> [0, 5] : i < 5 }",
		"{ A[i] -> [i] } >>= Twice":      "{ A[i] -> [j] : i >= 2j }",
		"Next * Twice - Next":            "{ }",
	} {
		if got := run(t, definitions+"("+expression+") = ("+want+")"); got != "True\n" {
			t.Errorf("%s gives %s, want %s", expression, run(t, definitions+expression), want)
		}
	}
}

func TestPrinting(t *testing.T) {
	for script, want := range map[string]string{
		"S <= S; S < S; S >= S - lexmin S; S - lexmin S > S; M = M^-1": "True\nFalse\nTrue\nFalse\nFalse",
		"{ [i] : 0 <= i < 5 } + { [i] : 5 <= i < 9 }":                  "{ [i] : 0 <= i <= 8 }",
		"print Next . Next":                          "{ [i] -> [i + 2] }",
		"card { A[i] : 0 <= i < 3; B[i, i]: i = 7 }": "{ 4 }",
		"card S * [n] -> { : n = 1000000000000 }":    "[n] -> { 500000000000500000000000 : n = 1000000000000 }",
		"card { }; card { [i] : i > 0 }":             "{ 0 }\n{ infty }",
		"codegen { S[i, j] -> [floor(i/32), floor(j/32), i, j] } * S": `
for (int c0 = 0; c0 < floord(n + 31, 32); c0 += 1)
  for (int c1 = 0; c1 <= c0; c1 += 1)
    for (int c2 = 32 * c0; c2 < min(n, 32 * c0 + 32); c2 += 1)
      for (int c3 = 32 * c1; c3 <= min(c2, 32 * c1 + 31); c3 += 1)
        S(c2, c3);`,
		"codegen M * S": `
for (int c0 = 0; c0 < n; c0 += 1)
  for (int c1 = c0; c1 < n; c1 += 1)
    S(c1, c0);`,
		"codegen [n] -> { B[i] -> [i, 1] : 0 <= i < n; A[i, j] -> [i, 0, j] : 0 <= i < n and 0 <= j < 9 and j mod 2 = 1; C[] -> [-1] }": `
C();
for (int c0 = 0; c0 < n; c0 += 1) {
  for (int c1 = 1; c1 <= 8; c1 += 2)
    A(c0, c1);
  B(c0);
}`,
	} {
		testregion.Expect(t, run(t, definitions+script), want)
	}
}

func TestLayout(t *testing.T) {
	for _, script := range []string{
		"A := { [1] }\nA + { [2] }",
		"\uFEFF# sets\r\nA := { [1] }; # one\r\n\r\nA + { [2] };\r\n",
		"A := { [1] }\rA + { [2] }\r",
		"größe :=\n  { [1];  # }\n }\n größe\n  + { [2] }\n;;",
		"{ [1] } +\n\n\u00a0{ [2] }",
		"A := { [1] }\n(A\n+ { [2] }\n)",
	} {
		testregion.Expect(t, run(t, script), "{ [i0] : 0 < i0 <= 2 }")
	}
}

func TestErrors(t *testing.T) {
	for script, want := range map[string]string{
		"S + M":                         "f:2:3: + does not take a set and a map",
		"S(M)":                          "f:2:2: cannot apply a set to a map",
		"dom S; { [1] }":                "f:2:1: dom does not take a set\n{ [1] }",
		"S S":                           `f:2:3: expected an operator or ";", found "S"`,
		"(S + ; S = S":                  "f:2:5: expected a set or a map, found the end\nTrue",
		"S * { S[i, j] :\n i * j > 0 }": "f:3:4: a product of two variables is not affine",
		"{ [i] : i > 0":                 `f:2:1: this set or map has no closing "}"`,
		"card := S":                     `f:2:1: expected a name that is no operator, found "card"`,
		"card S":                        "f:2:1: card: the parameter n needs a value, as in card S * [n] -> { : n = 100 }",
		"lexmin { [i] : i < 0 }":        "f:2:1: lexmin: there is no optimum: the points go on without end",
		"codegen M":                     "f:2:1: codegen: the loop c0 around S has no bound",
		"Next^+":                        "f:2:5: transitive closures are not supported",
		"Twice^64":                      "f:2:6: ^: a coefficient does not fit in 64 bits",
		strings.Repeat("(", 300):        "f:2:201: nested more than 200 levels deep",
		strings.Repeat(" ", 1<<20+1):    "f:2: the line is longer than 1048576 bytes",
	} {
		testregion.Expect(t, run(t, definitions+script), want)
	}
}

// FuzzRun checks that no text makes the calculator panic.
func FuzzRun(f *testing.F) {
	for _, seed := range []string{"codegen M * S; card S * [n] -> { : n = 9 }", "lexmin (Next^-2 . Twice)({ [1]; [2] }) <= params S", "S << S -> { }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) { run(t, definitions+script) })
}
