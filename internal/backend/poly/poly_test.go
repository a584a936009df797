package poly

import (
	"testing"

	"polyloop/internal/loops"
)

func TestMultipliesOut(t *testing.T) {
	variable := func(name string) *loops.Expr { return loops.Ref(&loops.Var{Name: name, Type: loops.Index}) }
	i, j, n, one := variable("i"), variable("j"), variable("n"), loops.Int(loops.Index, 1)
	apply := loops.Apply
	below := apply(loops.Add, apply(loops.Mul, apply(loops.Add, i, one), n), apply(loops.Sub, j, one))
	for want, sum := range map[string]Sum{
		"n + i * n + j - 1":  Of(below),
		"n - 1":              Of(below).Minus(Of(apply(loops.Add, j, apply(loops.Mul, i, n)))),
		"0":                  Of(below).Plus(Of(apply(loops.Neg, below))),
		"-8 * min(i, n) - 8": Of(apply(loops.Add, apply(loops.Min, i, n), one)).Times(-8),
	} {
		if got := sum.Expr().String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
