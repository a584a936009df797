package harness

import (
	"context"

	"polyloop/internal/loops"
)

// Sabotage makes the subject build its kernels as change leaves them.
func (s *Subject) Sabotage(change func(*loops.Kernel)) {
	build := s.build
	s.build = func(ctx context.Context, p *Program, toolchain Toolchain) error {
		if p.FastPath != nil {
			change(p.Kernel)
		}
		return build(ctx, p, toolchain)
	}
}
