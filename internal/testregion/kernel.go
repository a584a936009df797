package testregion

import (
	"fmt"
	"testing"

	"polyloop/internal/codegen"
	"polyloop/internal/legal"
	"polyloop/internal/loops"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
)

// Code returns the buffers and loops that a legal plan gives with vectors of 16 bytes, or why it gives none.
func Code(t testing.TB, statements, steps string) string {
	t.Helper()
	editor := Apply(t, statements, steps)
	if err := legal.Check(editor.Tree, editor.Analysis); err != nil {
		t.Fatal(err)
	}
	kernel, options := &loops.Kernel{}, codegen.Options{Target: target.Target{VectorBytes: 16}, Force: true}
	if err := codegen.Generate(kernel, editor.Tree, editor.Analysis, options); err != nil {
		return err.Error()
	}
	numberNamesakes(kernel.Body)
	text := ""
	for _, buffer := range kernel.Scratch {
		text += fmt.Sprintf("heap %s%v, per thread: %t\n", buffer.Var.Name, buffer.Extents, buffer.PerThread)
	}
	return text + loops.Format(kernel.Body)
}

// numberNamesakes renames declared variables so that their names tell them apart.
func numberNamesakes(body []loops.Stmt) {
	taken := map[string]bool{}
	loops.Walk(body, func(s loops.Stmt) {
		if d, ok := s.(*loops.Declare); ok && d.Var.Type != loops.Index {
			d.Var.Name = schedule.Unused(d.Var.Name, func(name string) bool { return taken[name] })
			taken[d.Var.Name] = true
		}
	})
}

// An Example is the Code that some statements must give under a plan.
type Example struct{ Name, Statements, Steps, Code string }

// ExpectCode runs a subtest for each example.
func ExpectCode(t *testing.T, examples []Example) {
	for _, e := range examples {
		t.Run(e.Name, func(t *testing.T) { Expect(t, Code(t, e.Statements, e.Steps), e.Code) })
	}
}
