package pipeline

import (
	frontend "polyloop/internal/frontend/golang"
	"polyloop/internal/target"
)

// OptimiseGoWith is OptimiseParsedGo for targets that have been adjusted.
func OptimiseGoWith(source *frontend.File, adjust func(target.Target) target.Target, opts Options) (*GoResult, error) {
	targets := goTargets(source)
	for i, t := range targets {
		targets[i] = adjust(t)
	}
	return optimiseGo(source, targets, opts)
}
