package presburger

import (
	"errors"
	"strings"
	"testing"
)

func TestSyntaxErrors(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", `1:1: expected "{", found the end`},
		{"{ [i] : i < }", `1:13: expected an expression, found "}"`},
		{"{ [i] :\n  i }", `2:5: expected a comparison, found "}"`},
		{"{ [i] : i < n }", `1:13: unknown name "n"; declare a parameter as in [n] -> { ... }`},
		{"{ [i] : (exists a : a = i) and a > 0 }", `1:32: unknown name "a"; declare a parameter as in [a] -> { ... }`},
		{"{ [i] : i * i > 0 }", "1:11: a product of two variables is not affine"},
		{"{ [i] : i mod 0 = 0 }", "1:15: a divisor must be a positive number"},
		{"{ [i] : floor(1/i) = 0 }", "1:17: a divisor must be a positive number"},
		{"{ [i] : i/2 mod 3 = 0 }", "1:9: a division must be rounded here; use floor or ceil"},
		{"{ [i] : abs(i) = 0 }", `1:9: unknown function "abs"; there are floor, ceil, floord, ceild, min and max`},
		{"{ [9223372036854775808] }", "1:4: the number does not fit in 64 bits"},
		{"{ [i] : i ^ 2 }", "1:11: unexpected character '^'"},
		{"{ [i] -> [j] }", "1:3: expected a set, found a map"},
		{"{ S[i]; T[i] }", "1:9: the tuples differ from the first ones; only a union of sets or maps can mix them"},
		{"{ [i] } x", `1:9: expected the end, found "x"`},
		{"{ [i] : " + strings.Repeat("not ", 1000), "1:805: nested more than 200 levels deep"},
		{"{ [" + strings.Repeat("(", 1000), "1:104: nested more than 200 levels deep"},
		{"{ [i] : i % 53 % 47 % 43 % 41 % 37 % 31 % 29 % 23 % 19 % 17 % 13 % 11 % 7 % 5 = 0 }", "1:75: the expression has more than 4096 terms"},
	} {
		_, err := ParseSet(c.text)
		if _, ok := errors.AsType[*SyntaxError](err); !ok || err.Error() != c.want {
			t.Errorf("%.40s:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestConditionsPrintAsWritten(t *testing.T) {
	for _, text := range []string{
		"true",
		"false",
		"0 <= i < n",
		"(0 <= i < n and j = 0) or i < j",
		"(i + 1) mod 2 = 0",
		"i mod 4 <= 2",
		"#3 > i'",
		`"a->b" > "mod"`,
		"-9223372036854775807 <= n <= 9223372036854775807",
	} {
		if got := where(text).Condition(); got != text {
			t.Errorf("%s prints as %s", text, got)
		}
	}
}

func TestExpressionsParseBack(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		g.names = []string{"i'", "floor", "or", "p[0]"}
		e := g.expr().Mod(5).Add(g.expr())
		if parsed, err := ParseExpr(e.String()); err != nil || !parsed.Equal(e) {
			t.Errorf("%v parses as %v, %v", e, parsed, err)
		}
	})
}

// FuzzParse checks that no text makes a parser panic, and that what parses prints
// as a text with the same meaning.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"2i - floor((j + 1)/4) + ceild(k, 3) % 5",
		"0 <= i, j < n and (j = 0 or not j > i) implies i != 3",
		"[n] -> { S[i, j = 2i] : exists (a, b = floor(i/3) : i = 2a + b) and i <= min(n, 9); T[] }",
		"[n, m] -> { S[i] -> A[i + 1, max(n, m)] : i mod 2 = 0; [] -> [0] }",
		`{ "a b"[i', #3] : 9223372036854775807i' >= -#3 }`,
		"[n] -> { : n > 0 }",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkRoundTrip(t, text, ParseExpr, Expr.String)
		checkRoundTrip(t, text, ParseCondition, Set.Condition)
		checkRoundTrip(t, text, ParseSet, Set.String)
		checkRoundTrip(t, text, ParseMap, Map.String)
		checkRoundTrip(t, text, ParseUnionSet, UnionSet.String)
		checkRoundTrip(t, text, ParseUnionMap, UnionMap.String)
	})
}

func checkRoundTrip[T interface{ Equal(T) bool }](t *testing.T, text string, read func(string) (T, error), write func(T) string) {
	t.Helper()
	first, err := read(text)
	if err != nil {
		return
	}
	err = Try(func() error {
		second, err := read(write(first))
		if err == nil && !first.Equal(second) {
			t.Errorf("%q prints as %q, which differs", text, write(first))
		}
		return err
	})
	if syntax, ok := errors.AsType[*SyntaxError](err); ok && !strings.Contains(syntax.Reason, "more than") {
		t.Errorf("%q prints as %q: %v", text, write(first), err)
	}
}
