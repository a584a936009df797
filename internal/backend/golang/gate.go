package golang

import (
	"fmt"
	"slices"

	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// gate defines the test that one of the kernels would pass its size check. It runs before the
// checks against overflow, which does no harm: a kernel tests again, and the source is always right.
func (l *Library) gate(name string, kernels []*kernel) Function {
	var chosen *loops.Expr
	var inputs []Input
	for _, k := range kernels {
		test := sizeCheck(k.variant.Kernel)
		if test == nil {
			return Function{}
		}
		if chosen == nil || threshold(test) < threshold(chosen) {
			chosen, inputs = test, k.Inputs
		}
	}
	gate := Function{Name: l.global(name + "Pays")}
	for _, u := range uses.Free([]loops.Stmt{&loops.If{Cond: chosen}}) {
		if !slices.ContainsFunc(inputs, func(in Input) bool { return in.Var == u.Var }) {
			return Function{}
		}
		gate.Inputs = append(gate.Inputs, Input{Var: u.Var})
	}
	f := l.newFunction(&kernel{})
	params := f.parameters(gate.Inputs)
	l.code.portable += fmt.Sprintf("// %s reports whether the sizes are large enough for %s.\nfunc %[1]s(%[3]s) bool {\nreturn %s\n}\n\n",
		gate.Name, name, params, f.expr(chosen).text)
	return gate
}

// sizeCheck returns a kernel's test of its estimated work, in terms of its inputs, or nil.
func sizeCheck(k *loops.Kernel) *loops.Expr {
	values := map[*loops.Var]*loops.Expr{}
	expand := func(e *loops.Expr) *loops.Expr {
		return e.Rewrite(func(e *loops.Expr) *loops.Expr { return values[e.Var] })
	}
	for _, check := range k.Entry {
		for _, s := range check.Setup {
			if d, ok := s.(*loops.Declare); ok && d.Value != nil {
				values[d.Var] = expand(d.Value)
			}
		}
		if !check.Threshold {
			continue
		}
		test := check.Holds
		for test.Op == loops.And {
			test = test.Args[0]
		}
		if test = expand(test); !test.MayTrap() {
			return test
		}
	}
	return nil
}

func threshold(sizeCheck *loops.Expr) float64 { return sizeCheck.Args[1].Float }
