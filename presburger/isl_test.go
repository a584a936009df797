package presburger

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"polyloop/internal/testenv"
)

// A claim says that an operation of testdata/oracle.c has a certain result.
type claim struct {
	operation    string
	a, b, result any
}

// buildWithISL compiles a program in testdata.
func buildWithISL(t testing.TB, name string) string {
	t.Helper()
	cc, program := testenv.Tool(t, "cc", "gcc", "clang"), filepath.Join(t.TempDir(), name)
	probe := exec.Command(cc, "-E", "-x", "c", "-")
	probe.Stdin = strings.NewReader("#include <isl/ctx.h>\n")
	if probe.Run() != nil {
		testenv.Missing(t, "libisl-dev")
	}
	if output, err := exec.Command(cc, "-O2", "-o", program, "testdata/"+name+".c", "-lisl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

// checkClaims has isl judge the claims, and then judges isl's results in turn.
func checkClaims(t *testing.T, oracle string, claims []claim) {
	t.Helper()
	var questions []string
	for _, c := range claims {
		questions = append(questions, fmt.Sprintf("%s\t%v\t%v\t%v\n", c.operation, c.a, c.b, c.result))
	}
	command := exec.Command(oracle)
	command.Stdin = strings.NewReader(strings.Join(questions, ""))
	output, err := command.Output()
	answers := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(answers) != len(claims) {
		t.Fatalf("%d answers to %d questions: %v", len(answers), len(claims), err)
	}
	undecided := 0
	for i, answer := range answers {
		verdict, result, _ := strings.Cut(answer, "\t")
		same := false
		err := Try(func() (err error) {
			same, err = readsAs(result, claims[i].result)
			return err
		})
		if _, gaveUp := errors.AsType[*LimitError](err); verdict == "undecided" || verdict == "same" && gaveUp {
			undecided++
		} else if verdict != "same" || !same {
			t.Errorf("%sisl: %s (%v)", questions[i], answer, err)
		}
	}
	if undecided > len(claims)/50 {
		t.Errorf("%d of %d claims were too hard to compare", undecided, len(claims))
	}
}

func readsAs(text string, want any) (bool, error) {
	switch want := want.(type) {
	case Set:
		got, err := ParseUnionSet(text)
		return got.Equal(NewUnionSet(want)), err
	case Map:
		got, err := ParseUnionMap(text)
		return got.Equal(NewUnionMap(want)), err
	}
	return text == fmt.Sprint(want), nil
}

// The sets here have a parameter and are mostly unbounded, which enumeration cannot check.
func TestSetsAgainstISL(t *testing.T) {
	oracle := buildWithISL(t, "oracle")
	var claims []claim
	forSeeds(t, 150, func(_ *testing.T, g generator) {
		a, b := NewSet(Tuple{"S", g.names[1:]}, g.set()), NewSet(Tuple{"S", g.names[:2]}, g.set())
		difference := a.Subtract(b)
		claims = append(claims,
			claim{"subset", a, b, a.IsSubset(b)},
			claim{"subtract", a, b, difference},
			claim{"intersect", a, b, a.Gist(b).Intersect(b)},
			claim{"set", a, nil, difference.Union(a.Intersect(b)).Coalesce()})
	})
	checkClaims(t, oracle, claims)
}

func TestMapsAgainstISL(t *testing.T) {
	oracle := buildWithISL(t, "oracle")
	var claims []claim
	forSeeds(t, 100, func(_ *testing.T, g generator) {
		// Each uses as a parameter what the others use as a coordinate.
		m := NewMap(Tuple{"S", []string{"x"}}, Tuple{"S", []string{"y"}}, g.set())
		n := NewMap(Tuple{"S", []string{"z"}}, Tuple{"T", []string{"x"}}, g.set())
		s := NewSet(Tuple{"S", []string{"z"}}, g.set())
		x, y, z := Var("x"), Var("y"), Var("z")
		wide := NewMap(Tuple{"S", []string{"x"}}, Tuple{"T", []string{"y", "z"}}, g.set())
		bounded := wide.with(wide.pairs.And(GE(y, Const(0)), GE(z, y.Neg()), LE(y.Add(z), x), LE(y, x.Scale(2))))
		claims = append(claims,
			claim{"domain", wide, nil, wide.Domain()},
			claim{"range", m, nil, m.Range()},
			claim{"deltas", m, nil, m.Deltas()},
			claim{"inverse", m, nil, m.Inverse()},
			claim{"then", m, n, m.Then(n)},
			claim{"apply", s, m, s.Apply(m)},
			claim{"intersect_range", m, s, m.IntersectRange(s)},
			claim{"lexmin", bounded, nil, bounded.LexMin()},
			claim{"lexmax", bounded, nil, bounded.LexMax()})
	})
	checkClaims(t, oracle, claims)
}

// slabs returns thin, slanted slabs with coefficients up to a magnitude. They defeat
// Fourier-Motzkin elimination and branch and bound alike.
func (g generator) slabs(magnitude int64) Set {
	s := Where()
	for range 2 + g.IntN(4) {
		e := Const(g.between(-magnitude, magnitude))
		for _, name := range g.names {
			e = e.Add(Var(name).Scale(g.between(-magnitude, magnitude)))
		}
		if s = s.And(GE(e, Const(0))); g.IntN(4) > 0 {
			s = s.And(LE(e, Const(g.between(0, magnitude))))
		}
	}
	return s
}

func TestEmptinessAgainstISL(t *testing.T) {
	oracle := buildWithISL(t, "oracle")
	var claims []claim
	forSeeds(t, 600, func(t *testing.T, g generator) {
		g.names = []string{"u", "v", "w", "x", "y"}[g.IntN(3):]
		s := NewSet(Tuple{"S", g.names}, g.slabs([]int64{5, 30, 1000}[g.IntN(3)]))
		if p, found := s.Sample(); found == s.IsEmpty() || found && !has(s, p) {
			t.Errorf("%v: Sample = %v, %v", s, p, found)
		}
		large := NewSet(Tuple{"S", g.names}, g.slabs(1e7))
		claims = append(claims, claim{"subset", s, "{ }", s.IsEmpty()}, claim{"subset", large, "{ }", large.IsEmpty()})
	})
	checkClaims(t, oracle, claims)
}

func TestNotationAgainstISL(t *testing.T) {
	var claims []claim
	for _, text := range []string{
		"[n] -> { S[i, j] : 0 <= i, j < n }",
		"[n] -> { [i, i, n, 2i + 1] }",
		"{ [i, j = 2i] : i > 0; [i, 0] : i < 0 }",
		"{ [i, j] : j = 2i mod 3 }",
		"{ [i, j] : j = 2 * i % 3 }",
		"{ [i, j] : j = -i mod 3 }",
		"{ [i, j] : j = 1 - i mod 3 }",
		"{ [i, j] : j = (2i + 1) mod 3 }",
		"{ [i, j] : j = floor(i/2) + ceil((i - 1)/3) - floord(i, 5) + ceild(i, 7) }",
		"{ [i, j] : j = floor(i/2 + j/3) }",
		"{ [i, j] : i/2 <= j }",
		"[n, m] -> { [i] : max(0, n - 5) <= i <= min(n, m, 10) }",
		"[n] -> { [i] : i >= min(n, 3) and i != 7 }",
		"[n] -> { [min(n, 3)] }",
		"{ [i] : exists (a, b : i = 3a + 5b and a, b >= 0) }",
		"{ [i] : exists a : i = 2a and i > 3 or i = 1 }",
		"{ [i] : exists (e = floor(i/3) : 3e < i) }",
		"{ [i] : not (i > 0 and i < 5) && (i < 9 || i > 20) }",
		"{ [i] : i > 0 implies i > 5 }",
		"{ [i] : (i + 1) * 2 > 0 and ((i) < 9) }",
		"{ S[] }",
		"{ [i] : false }",
		"[n] -> { : n > 0 }",
	} {
		claims = append(claims, claim{"set", text, nil, must(ParseSet(text))})
	}
	checkClaims(t, buildWithISL(t, "oracle"), claims)
}
