package planner

import (
	"math/bits"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// pack copies the operands of a product that are wanted and worth it.
func (p *planner) pack(leaf *schedule.Leaf, wanted func(model.Access) bool) {
	for number, read := range leaf.Reads[:len(leaf.Source.Reads)] {
		if !wanted(read) || read.SameCell(leaf.Write) || read.Conditional || !isRead(leaf, read, leaf.Value) {
			continue
		}
		scope, ok := p.scopeFor(leaf, &loops.Expr{Op: loops.Operand, Int: int64(number)})
		if ok && leaf.Place().Reads[number].Uses(schedule.Dims(scope, len(leaf.Path))...) {
			p.apply(plan.Pack{Loop: scopeName(leaf, scope), Operand: plan.Operand{Array: read.Array.Name, Subscripts: read.Subscripts}})
			p.vectoriseCopy(p.Tree.Users(leaf.Reads[number].Array)[0])
		}
	}
}

// scopeFor returns how many loops should stand around the filling of a buffer with a part of a leaf's
// value. That is just outside the innermost run of loops that use it again, if no write to it comes in between.
func (p *planner) scopeFor(leaf *schedule.Leaf, part *loops.Expr) (scope int, ok bool) {
	inputs, placed := leaf.Inputs(part), leaf.Place().Inputs(part)
	const worthwhile = 3
	reuses := int64(1)
	for depth, level := range slices.Backward(leaf.Path) {
		varies := placed.Uses(schedule.Dim(depth)) || inputs.Uses(level.At.Vars()...)
		if level.Loop.IsPoint() || varies && reuses < worthwhile {
			continue
		}
		if varies || depth == 0 || level.Loop.Mark == schedule.Parallel || !p.staysInCache(leaf, placed, depth) ||
			!all(leaf.ReadsIn(part), func(read model.Access) bool { return p.isSettled(leaf, read, depth) }) {
			break
		}
		repeats := p.sizes.extent(leaf, depth, level.At)
		scope, reuses = depth, min(reuses*min(repeats.most, worthwhile), worthwhile)
	}
	return scope, reuses >= worthwhile
}

// isSettled reports whether nothing in the leaf's loop at the given depth writes what it is going to read.
func (p *planner) isSettled(leaf *schedule.Leaf, read model.Access, depth int) bool {
	return all(p.Tree.Around(leaf, depth).Leaves, func(writer *schedule.Leaf) bool {
		return all(p.Analysis.Between(p.Tree, writer, leaf), func(d deps.Dependence) bool {
			return !d.Second.SameCell(read) || d.Inside(depth).IsEmpty()
		})
	})
}

func (p *planner) staysInCache(leaf *schedule.Leaf, placed schedule.Row, outer int) bool {
	bytes := float64(leaf.LaneSize())
	for depth := outer; depth < len(leaf.Path); depth++ {
		if placed.Uses(schedule.Dim(depth)) {
			bytes *= float64(p.sizes.extent(leaf, depth, leaf.Path[depth].At).trip)
		}
	}
	return bytes <= float64(p.Target.L2)
}

// maxSquare is the side of the largest square worth transposing in registers.
const maxSquare = 16

// vectoriseCopy vectorises a packing statement along its source's rows. If it is already a
// vector across them, it jams enough of them for a transposition in registers.
func (p *planner) vectoriseCopy(filler *schedule.Leaf) {
	depth := len(filler.Path) - 1
	across := filler.Path[depth].Loop.IsPoint()
	if across {
		depth--
	}
	along, source := filler.Path[depth], filler.Place().Reads[0]
	moves := func(depth int) int64 {
		return source.Subscripts[len(source.Subscripts)-1].Coefficient(schedule.Dim(depth))
	}
	if depth <= filler.Depth(p.Tree.Buffer(filler.Write.Array).Scope) || filler.LaneSize() == 0 || moves(depth) != 1 {
		return
	}
	lanes, length := int64(p.Target.Lanes(filler.LaneSize())), p.sizes.extent(filler, depth, along.At)
	loop := p.Name(filler, along.Loop.Name)
	switch {
	case lanes == 1:
	case !across && length.fits(2*lanes):
		if bits.OnesCount64(uint64(length.most)) == 1 && length.most > 1 {
			p.apply(plan.Vectorise{Loop: loop, Count: length.most})
		} else if length.most > 1 { // gcc would make the loop a string move, which takes long to start
			p.apply(plan.Unroll{Loop: loop, Count: length.most})
		}
	case length.trip < lanes:
	case !across:
		p.apply(plan.Vectorise{Loop: loop, Count: lanes})
	case moves(depth+1) == 0 && filler.Path[depth+1].Loop.Size%lanes == 0 && lanes <= maxSquare:
		p.apply(plan.Jam{Loop: loop, Count: lanes})
	}
}
