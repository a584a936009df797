package pipeline

import (
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// NoFunction is the error for a function that is asked for by name, and that a file does not define.
func NoFunction(file *loops.File, name string) *diag.Diagnostic {
	var known []string
	for _, region := range file.Regions {
		known = append(known, region.Func)
	}
	for _, nest := range file.Nests {
		known = append(known, nest.Func)
	}
	problem := diag.At(diag.Pos{File: file.Name}, "the file defines no function %s", name)
	switch {
	case IsGo(file.Name) && strings.Contains(name, "."):
		return problem.WithHint("name a method without its receiver")
	case IsGo(file.Name), len(known) == 0: // in Go, only the functions with a directive are known
		return problem
	}
	return problem.WithHint("there are loops in %s", strings.Join(slices.Compact(known), ", "))
}

// NoDirective says that a Go file leaves a command nothing to look at.
func NoDirective(name string) *diag.Diagnostic {
	return diag.At(diag.Pos{File: name}, "no function has a directive").
		WithHint("write //polyloop:optimize NAME above one, or name one with --func")
}
