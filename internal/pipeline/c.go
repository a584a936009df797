package pipeline

import (
	backend "polyloop/internal/backend/c"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// Optimise rewrites the loops of a C file. A file that cannot be read is an error.
func Optimise(name string, text []byte, opts Options) (*Result, error) {
	file, err := frontend.Parse(name, text, frontend.Options{Includes: opts.Includes, Defines: opts.Defines, UnsignedChar: opts.Target.ISA == target.NEON})
	if err != nil {
		return nil, err
	}
	return OptimiseC(file, opts)
}

// OptimiseC is Optimise for a file that has been parsed, perhaps for other options before.
func OptimiseC(file *loops.File, opts Options) (*Result, error) {
	result, err := transform(file, opts)
	if err != nil {
		return nil, err
	}
	var kernels []*loops.Kernel
	for _, outcome := range result.Optimised() {
		kernels = append(kernels, outcome.Kernel)
	}
	result.Output = backend.Emit(file, kernels, opts.Target)
	return result, nil
}
