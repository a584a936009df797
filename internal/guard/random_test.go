package guard_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var programs = flag.Int("programs", 120, "how many random programs to try")

// TestRandomPrograms checks the promise that extract and guard make together: whenever
// the checks pass, the model stores what the source does, under one name for each cell.
func TestRandomPrograms(t *testing.T) {
	passing := 0
	for seed := range *programs {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
			source := g.program()
			t.Log(source)
			s, err := load(t, source)
			if err != nil {
				t.Log(err)
				return
			}
			passed := false
			for range 12 {
				passed = s.try(t, g.arguments()) || passed
			}
			if passed {
				passing++
			}
		})
	}
	if t.Logf("%d programs took the optimised branch", passing); passing < *programs/2 {
		t.Error("too few to prove much")
	}
}

type generator struct {
	*rand.Rand
	counters []string
	scalars  []string
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces the placeholders in one of the patterns.
func (g generator) fill(patterns ...string) string {
	var text strings.Builder
	for _, r := range g.pick(patterns...) {
		if part := g.part(r); part != nil {
			text.WriteString(part())
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (g generator) part(placeholder rune) func() string {
	oneOf := func(patterns ...string) func() string { return func() string { return g.fill(patterns...) } }
	switch placeholder {
	case 'κ':
		return oneOf("1", "2", "3")
	case 'π':
		return oneOf("n", "m")
	case 'ι':
		return oneOf(append(slices.Concat(g.counters, g.counters, g.counters), "1")...)
	case 'β': // a bound
		return oneOf("π", "π", "π", "π - κ", "ι + κ", "π - ι", "(ι - κ)/2", "π/2", "n*m", "n/m", "size", "(short)π", "(π & ~1)",
			"MIN(π, ι + κ)", "(1 << m)")
	case 'σ': // a subscript
		return oneOf("ι", "ι", "ι", "ι", "ι + κ", "ι - 1", "π - 1 - ι", "ι + ι", "(ι - κ)/2 + 2", "ι % 3", "ι >> 1", "abs(ι - 2)")
	case 'α':
		return oneOf("a[σ]", "b[σ]", "A[σ][σ]", "p[(σ)*ld + (σ)]", "p[ι*ld + ι]", "q[(ι*m + ι)*(ld + 1) + ι]", "r[m*ld + ι*ld + ι + n]",
			"w[ι*m + ι]", "w[ι]", "z[ι*ld + ι*m + ι]")
	case 'γ':
		return oneOf("ι < β", "ι > 0", "ι != ι", "ι % 2", "ι == κ", "α > 2", "α > α", "ι > 0 && α > 0", "α > 3 || ι < 2", "ι*ι < n",
			"(unsigned)(ι - κ) < π", "(size_t)(ι - π) >= κ")
	case 'ν':
		return oneOf(append([]string{"α", "α + ι", "α * α + π", "(γ ? α : ι)", "s", "t", "global"}, g.scalars...)...)
	}
	return nil
}

func (g generator) program() string {
	types := []string{"int", "int", "int", "int", "unsigned", "size_t", "long", "short", "unsigned char"}
	size, counter := g.pick(types...), g.pick(types...)
	parameters := fmt.Sprintf("%[1]s n, %[1]s m, %[1]s ld, %[2]s i, %[2]s j, %[2]s k, unsigned s, unsigned t, "+
		"unsigned *a, unsigned *b, unsigned *p, unsigned *q, unsigned *r, unsigned *w, unsigned *z, unsigned A[][ld]", size, counter)
	return function(parameters, g.loop()+g.block(), g.pick("", ", s", ", i, j, k", ", j, s, t"))
}

func (g generator) block() string {
	var text string
	for n := g.IntN(2); n >= 0; n-- {
		switch choice := g.IntN(12); {
		case choice < 6-2*len(g.counters):
			text += g.loop()
		case choice == 6:
			text += g.fill("if (γ) {") + g.block() + "}\n"
		case choice == 7:
			text += g.fill("if (γ) α = ν; else α = ν;\n", "if (γ) s = ν;\n", "if (γ) a[1] = ν; else a[1] = ν;\n")
		case choice == 8:
			name := fmt.Sprint("v", g.Uint32())
			text += "unsigned " + name + g.fill(" = ν;\n")
			g.scalars = append(slices.Clip(g.scalars), name, name, name)
			text += g.block()
		default:
			text += g.fill("α = ν;\n", "α += ν;\n", "α += ν;\n", "s += ν;\n", "t = ν;\n", "global += ν;\n")
		}
	}
	return text
}

func (g generator) loop() string {
	counter := []string{"i", "j", "k"}[len(g.counters)]
	header := g.fill("# = 0; # < β; #++", "# = 0; # < β; #++", "# = ι; # <= β; # += κ", "# = β; # > 0; # -= κ", "# = β; #-- > 0;",
		"# = 0; # < n*m; #++", "; # < β; #++", "# = 0; # != π; #++", "# = ι; # + 1 < π && # < β; #++", "# = MAX(ι, 2) - 2; # < π; #++", "# = 0; # < n || # < 2; #++")
	g.counters = append(slices.Clip(g.counters), counter)
	return "for (" + strings.ReplaceAll(header, "#", counter) + ") {\n" + g.block() + "}\n"
}

func (g generator) arguments() arguments {
	args := arguments{"n": g.Int64N(8) - 1, "m": g.Int64N(6), "size": g.Int64N(5), "ld": 3 + g.Int64N(20), "i": g.Int64N(4) - 1, "j": 2, "k": 79, "s": 5}
	args["A_dim1"] = args["ld"]
	if g.IntN(3) == 0 {
		for _, name := range []string{"a", "b", "p", "q", "r", "A", "&global", "&size"} {
			args[name] = base + 4*g.Int64N(150)
		}
	}
	if args["&global"] == args["&size"] {
		delete(args, "&size")
	}
	return args
}
