package codegen

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// partialVectors runs a vector loop whose trip count varies, one masked vector at a time.
// No iteration depends on another, so each leaf gets a loop with exactly its own bounds.
func (g *generator) partialVectors(nest schedule.Nest, ctx context) []loops.Stmt {
	var code []loops.Stmt
	for _, leaf := range nest.Leaves {
		if !g.placed[leaf].Domain.Intersect(ctx.known).IsEmpty() {
			code = append(code, g.partialVectorsOf(schedule.Nest{Leaves: []*schedule.Leaf{leaf}, Depth: nest.Depth}, ctx)...)
		}
	}
	return code
}

func (g *generator) partialVectorsOf(nest schedule.Nest, ctx context) []loops.Stmt {
	leaf, size := g.placed[nest.Leaves[0]], nest.Loop().Size
	h, lanes := g.header(nest, ctx), lower.Lanes(nest.Leaves, size, g.VectorBytes)
	rest := leaf.Domain.Gist(h.inside.known)
	if lanes == 1 || h.runsOnce() || h.stride.step > 1 || !lower.CanVectorise(leaf) || lower.IsScattered(leaf) ||
		slices.Contains(rest.Params(), h.dim) ||
		slices.ContainsFunc(slices.Concat(h.lower, h.upper), func(b bound) bool { return b.mixed != nil }) {
		return g.wrap(h, g.body(nest, h.inside))
	}
	counter := presburger.Var(h.dim)
	if int64(lanes) < size {
		h.stride.step = int64(lanes)
		body := g.PartialVector(leaf, lanes, counter, loops.Int(loops.Index, 0), g.laneLimit(loops.Min, h.upper, presburger.Const(1).Sub(counter), size-1))
		return g.wrap(h, g.when(rest, body, nil))
	}
	// One vector holds the whole loop. Its scalar operands exist only if some lane is active.
	from, to := g.laneLimit(loops.Max, h.lower, presburger.Expr{}, 0), g.laneLimit(loops.Min, h.upper, presburger.Const(1), size-1)
	return g.when(leaf.Domain.Eliminate(h.dim).Gist(ctx.known), g.PartialVector(leaf, lanes, presburger.Expr{}, from, to), nil)
}

// laneLimit combines a vector loop's bounds, moved by an offset. Unless it is the only one,
// it leaves out the bound that the loop's size sets, which a single vector keeps by itself.
func (g *generator) laneLimit(op loops.Op, bounds []bound, offset presburger.Expr, own int64) *loops.Expr {
	var moved []bound
	for _, b := range bounds {
		if len(bounds) == 1 || !offset.IsConstant() || !b.affine.Equal(presburger.Const(own)) {
			moved = append(moved, bound{affine: b.affine.Add(offset)})
		}
	}
	return g.fold(op, moved)
}
