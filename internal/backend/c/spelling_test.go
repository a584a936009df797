package c

import (
	"math"
	"strings"
	"testing"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

func TestScalarSpelling(t *testing.T) {
	f := &function{library: newLibrary(&loops.File{}, target.Target{}), scope: newScope(nil)}
	variable := func(name string, t loops.Type) *loops.Expr {
		v := local(name, t)
		f.bind(v)
		return loops.Ref(v)
	}
	i, n, u, x := variable("i", loops.Index), variable("n", loops.Int32), variable("u", loops.Uint16), variable("x", loops.Float32)
	apply, less := loops.Apply, loops.Apply(loops.Less, i, index(1))
	for want, e := range map[string]*loops.Expr{
		"2 * i + n":                         apply(loops.Add, apply(loops.Mul, index(2), i), n.As(loops.Index)),
		"(long)n * n":                       apply(loops.Mul, n.As(loops.Index), n.As(loops.Index)),
		"2 * (long)n":                       apply(loops.Mul, index(2), n.As(loops.Index)),
		"1L << i":                           apply(loops.Shl, index(1), i),
		"i - (i - 1)":                       apply(loops.Sub, i, apply(loops.Sub, i, index(1))),
		"(i + 1) >> 2":                      apply(loops.FloorDiv, apply(loops.Add, i, index(1)), index(4)),
		"(i & 1) == 0":                      apply(loops.Equal, apply(loops.BitAnd, i, index(1)), index(0)),
		"(i < 1 && i < 1) || !(i < 1)":      apply(loops.Or, apply(loops.And, less, less), apply(loops.Not, less)),
		"(!(i < 1)) == (i < 1)":             apply(loops.Equal, apply(loops.Not, less), less),
		"-(-x)":                             apply(loops.Neg, apply(loops.Neg, x)),
		"x * 0.1":                           apply(loops.Mul, x.As(loops.Float64), literal(loops.Float64, 0.1)),
		"(float)n + 0.1f":                   apply(loops.Add, n.As(loops.Float32), literal(loops.Float32, 0.1)),
		"(unsigned)n < 4294967295U":         apply(loops.Less, n.As(loops.Uint32), loops.Int(loops.Uint32, math.MaxUint32)),
		"(unsigned short)((unsigned)u * u)": apply(loops.Mul, u, u),
		"__builtin_sqrtf(x)":                call("sqrt", x),
		"__builtin_labs(i)":                 call("abs", i),
		"(-2147483647 - 1)":                 loops.Int(loops.Int32, math.MinInt32),
		"(-9223372036854775807L - 1)":       loops.Int(loops.Int64, math.MinInt64),
		"18446744073709551615UL":            loops.Int(loops.Uint64, -1),
		"-0.0f":                             literal(loops.Float32, math.Copysign(0, -1)),
		"5e-324":                            literal(loops.Float64, math.SmallestNonzeroFloat64),
		"-__builtin_inf()":                  literal(loops.Float64, math.Inf(-1)),
		`__builtin_nanf("")`:                literal(loops.Float32, math.NaN()),
	} {
		if got := f.expr(e).text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLocalNames(t *testing.T) {
	names := newNamer(&loops.File{Taken: map[string]bool{"N": true, "y": true, "y_": true}})
	inScope := func(name string) bool { return name == "i" || name == "i_2" }
	for wish, want := range map[string]string{
		"j": "j", "i": "i_3", "N": "N_", "y": "y_2", "for": "for_", "linux": "linux_",
		"__x": "x", "_1": "v1", "_": "v", "pl_min": "vpl_min",
	} {
		if got := names.local(wish, inScope); got != want {
			t.Errorf("%s is named %s, want %s", wish, got, want)
		}
	}
}

func TestWrapping(t *testing.T) {
	a, quoted := strings.Repeat("a", 40), `"`+strings.Repeat(`, \" `, 30)+`"`
	for code, want := range map[string]string{
		"x = " + a + " * " + a + " + b * (" + a + ");": "x = " + a + " * " + a + " +\n    b * (" + a + ");\n",
		"f(" + quoted + ", b);":                        "f(" + quoted + ",\n    b);\n",
	} {
		var w writer
		if w.line("%s", code); w.String() != want {
			t.Errorf("got\n%swant\n%s", w.String(), want)
		}
	}
}

func TestUsersBytesSurvive(t *testing.T) {
	p := newProgram("")
	p.function("f", byteOrderMark+"void f(void) { /* \xb5\xe3 */\r\n«#pragma scop\r\n\t;\r\n#pragma endscop\r\n»#if 1\r\n}\r\n#endif", &loops.Kernel{})
	got := p.emit(t, "x86-64-v3")
	want := "void f(void) { /* \xb5\xe3 */\r\n{\r\n  if (!POLYLOOP_RAN(\"test.c:2\",\r\n      polyloop_f())) {\r\n" +
		"#pragma scop\r\n\t;\r\n#pragma endscop\r\n  }\r\n}\r\n#if 1\r\n}\r\n#endif"
	if !strings.HasPrefix(got, byteOrderMark+"/* polyloop") || !strings.HasSuffix(got, want) ||
		strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("got %q", got)
	}
	if got := Emit(&p.file, nil, target.Target{}); string(got) != string(p.file.Text) {
		t.Errorf("without kernels, got %q", got)
	}
}
