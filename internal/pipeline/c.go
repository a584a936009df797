package pipeline

import (
	backend "polyloop/internal/backend/c"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// C returns the options of the C front end.
func (o Options) C() frontend.Options {
	return frontend.Options{Includes: o.Includes, Defines: o.Defines, UnsignedChar: o.Target.ISA == target.NEON}
}

// Optimise rewrites the loops of a C or Go file. A file that cannot be read is an error.
func Optimise(name string, text []byte, opts Options) (*Result, error) {
	if IsGo(name) {
		result, err := OptimiseGo(name, text, opts)
		if err != nil {
			return nil, err
		}
		return result.Result, nil
	}
	file, err := frontend.Read(name, text, opts.C())
	if err != nil {
		return nil, err
	}
	if file.SeesPositions {
		return OptimiseNumbered(file.File, backend.Numbering{Layout: file}, opts)
	}
	return OptimiseC(file.File, opts)
}

// OptimiseC is Optimise for a file that has been parsed, perhaps for other options before.
// The user's lines move down.
func OptimiseC(file *loops.File, opts Options) (*Result, error) {
	return optimiseC(file, backend.Emit, opts)
}

// OptimiseNumbered is OptimiseC, but the user's lines keep their numbers.
func OptimiseNumbered(file *loops.File, numbering backend.Numbering, opts Options) (*Result, error) {
	return optimiseC(file, numbering.Emit, opts)
}

func optimiseC(file *loops.File, emit func(*loops.File, []*loops.Kernel, target.Target) []byte, opts Options) (*Result, error) {
	result, err := transform(file, opts)
	if err != nil {
		return nil, err
	}
	var kernels []*loops.Kernel
	for _, outcome := range result.Optimised() {
		kernels = append(kernels, outcome.Kernel)
	}
	result.Output = emit(file, kernels, opts.Target)
	return result, nil
}
