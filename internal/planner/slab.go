package planner

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// slabs is the pipeline for passes over a matrix in memory that no one loop can serve, such as
// sums along its rows and down its columns. They take turns on a slab of rows that stays in
// the shared cache, and each has its own kernel and its own way of using threads.
type slabs struct{ *planner }

// slabColumn is the size in bytes of one column of a slab. Rows of a few thousand elements make it some megabytes.
const slabColumn = 2048

// tallestSlab is the most rows in a slab. No more rows than that are cut again.
const tallestSlab = slabColumn / 2

func slabHeight(stages []stage) int64 {
	const lineUp = 32
	counted, bytes := map[*model.Array]bool{}, int64(0)
	for _, s := range stages {
		for _, a := range s.sweeps() {
			if !counted[a.Array] {
				counted[a.Array], bytes = true, bytes+int64(a.Array.Var.Type.Size())
			}
		}
	}
	return roundDown(min(slabColumn/bytes, tallestSlab), lineUp)
}

// sweeps returns the accesses by which a group visits each cell of a large matrix of the user's once.
func (g *group) sweeps() (sweeps []model.Access) {
	long := g.longAxes()
	for _, leaf := range g.Leaves {
		sweeps = append(sweeps, filter(leaf.Accesses(), func(a model.Access) bool {
			return len(long) == 2 && a.Array.Rank == 2 && a.Array.Var.Source != "" && all(long, func(x *axis) bool {
				return !x.fits(tallestSlab) && slices.Contains(leaf.Loops, g.loopOf(x)) && a.Uses(x.name)
			})
		})...)
	}
	return sweeps
}

func (g *group) longAxes() []*axis {
	return filter(g.axes, func(a *axis) bool { return !a.fits(maxWindowSide) })
}

func (slabs) rowsOf(g *group, earlier []stage) schedule.Row {
	for _, sweep := range g.sweeps() {
		isShared := len(earlier) == 0 || slices.ContainsFunc(earlier[len(earlier)-1].sweeps(), func(a model.Access) bool { return a.Array == sweep.Array })
		down := filter(g.longAxes(), func(a *axis) bool { return sweep.Subscripts[0].Uses(a.name) })
		// Without a parallel loop, threads would need all the rows for a wavefront.
		if isShared && len(down) == 1 && !sweep.Subscripts[0].Sub(down[0].rising).Uses(down[0].name) && slices.ContainsFunc(g.longAxes(), (*axis).isParallel) {
			return down[0].plainRow()
		}
	}
	return nil
}

func (slabs) lagsFurther(stage, []stage) bool { return false }

func (s slabs) join(stages []stage, ctx context) bool {
	fused := stages[0].Nest
	if !slices.ContainsFunc(stages[1:], func(next stage) bool {
		first := fused
		fused = adjoined(first, next.Nest)
		return !s.shouldFuse(fused, first, next.Nest, ctx)
	}) {
		return false
	}
	height, whole := slabHeight(stages), wholeOf(stages)
	name := whole.UnusedName("slab")
	for i, stage := range stages {
		step := plan.Schedule{Loop: s.Name(stage.main, stage.Loop().Name), Names: []string{name}}
		for _, leaf := range stage.Leaves {
			step.Placements = append(step.Placements, plan.Placement{Statement: leaf.Name, At: []presburger.Expr{stage.rowOf(leaf).FloorDiv(height)}})
		}
		if s.apply(step); i > 0 {
			s.fuseLoops(stages[0].Nest, stage.Nest)
		}
	}
	s.nest(whole.Body(), ctx)
	return true
}
