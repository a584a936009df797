package c

import (
	"slices"

	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// The time that gcc takes grows faster than the size of a function. So the large nests of a
// task of more than hugeTask nodes become functions of their own.
const hugeTask, largeNest = 6_000, 1_000

func nodes(body ...loops.Stmt) (count int) {
	loops.WalkExprs(body, func(*loops.Expr) { count++ })
	return count
}

// taskBody writes the statements of a task.
func (f *function) taskBody(body []loops.Stmt) {
	isHuge := nodes(body...) > hugeTask
	f.indented(func() {
		for i, s := range body {
			_, isLoop := s.(*loops.For)
			_, isBranch := s.(*loops.If)
			if isHuge && (isLoop || isBranch) && nodes(s) > largeNest && !slices.ContainsFunc(uses.Free(body[i:i+1]), f.isAccumulator) {
				f.taskLoops(f.defineTask(task{name: f.names.global(f.name + "_part"), isPart: true}, body[i:i+1]), nil, false)
			} else {
				f.statements(body[i : i+1])
			}
		}
	})
}

// isAccumulator reports whether a variable must stay in a register. A loop's counter may go through memory.
func (f *function) isAccumulator(u *uses.Use) bool {
	return u.Written && !f.arrays[u.Var] && (u.Lanes > 0 || u.Type != loops.Index)
}
