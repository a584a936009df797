package codegen

import (
	"cmp"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// maxStackBytes is the size up to which a buffer of constant size lives on the stack.
const maxStackBytes = 2048

// layOut gives every array its place in memory, and returns the buffers that need the heap.
func (g *generator) layOut(analysis *deps.Analysis) ([]loops.Buffer, error) {
	for _, array := range g.tree.Region.Arrays {
		layout := &lower.Layout{Var: array.Var}
		for i := range array.Rank {
			layout.Axes = append(layout.Axes, lower.Axis{Subscript: i})
			if i > 0 {
				layout.Axes[i].Extent = array.Extents[i-1]
			}
		}
		g.Layouts[array] = layout
		if v := array.Var; array.Rank == 0 && len(g.tree.Users(array)) > 0 &&
			(v.Source == "" || !v.Shared && !v.LiveOut && len(analysis.Dataflow(array).LiveIn) == 0) {
			g.locals[nil] = append(g.locals[nil], &loops.Declare{Var: v, Value: loops.Int(loops.Int32, 0).As(v.Type)})
		}
	}
	var heap []loops.Buffer
	for _, buffer := range g.tree.Buffers {
		layout, err := g.box(buffer)
		if err != nil {
			return nil, err
		}
		g.Layouts[buffer.Array] = layout
		around := g.tree.Users(buffer.Array)[0].Path[:layout.Scope]
		if length, fixed := constantLength(layout); fixed && length*int64(layout.Var.Type.Size()) <= maxStackBytes {
			var scope *schedule.Loop
			if len(around) > 0 {
				scope = around[len(around)-1].Loop
			}
			g.locals[scope] = append(g.locals[scope], &loops.Declare{Var: layout.Var, Length: length})
			continue
		}
		allocation := loops.Buffer{Var: layout.Var, PerThread: slices.ContainsFunc(around, isParallel)}
		g.perThread[buffer.Array] = allocation.PerThread
		for _, axis := range layout.Axes {
			extent := g.Scope.Expr(axis.Extent)
			if !axis.Extent.IsConstant() {
				extent = loops.Apply(loops.Max, extent, loops.Int(loops.Index, 1))
			}
			allocation.Extents = append(allocation.Extents, extent)
		}
		heap = append(heap, allocation)
		g.tighten(layout, buffer)
	}
	return heap, nil
}

// tighten moves the rows of a tile's buffer together if the whole loop is shorter than a tile.
// The rest of the memory is then never touched.
func (g *generator) tighten(layout *lower.Layout, buffer *schedule.Buffer) {
	row := &layout.Axes[len(layout.Axes)-1]
	if buffer.Packed || len(layout.Axes) < 2 || !row.Extent.IsConstant() || row.Extent.Constant() < target.CacheLine {
		return
	}
	values := g.written(buffer.Array, row.Subscript, layout.Scope)
	h := header{dim: subscript, stride: stride{step: 1}}
	last := h.solveAll(values.Shadow(schedule.Dims(0, layout.Scope)...).Hull(), -1)
	if len(last) == 0 || !values.Implies(presburger.GE(row.Origin, presburger.Expr{})) {
		return
	}
	perLine := int64(target.CacheLine / layout.Var.Type.Size())
	length := g.Scope.Expr(last[0].affine.FloorDiv(perLine).Plus(1).Scale(perLine))
	v := &loops.Var{Name: layout.Var.Name + "_row", Type: loops.Index}
	g.locals[nil] = append(g.locals[nil], &loops.Declare{Var: v, Value: loops.Apply(loops.Min, length, g.Scope.Expr(row.Extent))})
	g.Scope["#"+v.Name], row.Extent = v, presburger.Var("#"+v.Name)
}

func constantLength(layout *lower.Layout) (int64, bool) {
	length := int64(1)
	for _, axis := range layout.Axes {
		if !axis.Extent.IsConstant() || axis.Extent.Constant() > maxStackBytes/length {
			return 0, false
		}
		length *= axis.Extent.Constant()
	}
	return length, true
}

// box returns the layout of the box of cells that one iteration of a buffer's scope touches.
func (g *generator) box(buffer *schedule.Buffer) (*lower.Layout, error) {
	array := buffer.Array
	layout := &lower.Layout{Var: array.Var, Packed: buffer.Packed}
	layout.Scope, _ = g.tree.ScopeDepth(buffer)
	users := g.tree.Users(array)
	lanes := make([]int, array.Rank) // how deep the deepest leaf is whose lanes run along each dimension
	for i := range array.Rank {
		values := g.written(array, i, layout.Scope)
		for _, leaf := range users {
			for _, access := range g.placed[leaf].Accesses() {
				if access.Array != array {
					continue
				}
				if last := len(leaf.Path) - 1; last >= 0 && leaf.Path[last].Loop.Mark == schedule.Vector && access.Subscripts[i].Uses(schedule.Dim(last)) {
					lanes[i] = max(lanes[i], len(leaf.Loops))
				}
			}
		}
		axis, ok := axisFor(values, layout.Scope)
		if !ok {
			return nil, diag.At(users[0].Pos, "found no simple bound on the size of %s", array.Name)
		}
		axis.Subscript = i
		if buffer.Packed {
			axis = padded(axis, values, users, array)
		}
		layout.Axes = append(layout.Axes, axis)
	}
	slices.SortStableFunc(layout.Axes, func(a, b lower.Axis) int { return cmp.Compare(lanes[a.Subscript], lanes[b.Subscript]) })
	return layout, nil
}

// subscript is the name of the value of a subscript.
const subscript = "#subscript"

// written returns the values of one subscript of a buffer in each iteration of the outer loops.
// Every cell that is read has been written.
func (g *generator) written(array *model.Array, dimension, outer int) (values presburger.Set) {
	for _, leaf := range g.tree.Leaves {
		if placed := g.placed[leaf]; placed.Write.Array == array {
			at := presburger.EQ(presburger.Var(subscript), placed.Write.Subscripts[dimension])
			values = values.Union(placed.Domain.And(at).Shadow(schedule.Dims(outer, len(leaf.Path))...))
		}
	}
	return values
}

// axisFor picks an origin, in terms of the outer loops, from which the values reach least far.
// For 32t <= x < 32t + 32 and 0 <= x < n that is 32t, with the extent 32. If no origin gives a
// constant extent, the parameters bound it.
func axisFor(values presburger.Set, outer int) (lower.Axis, bool) {
	h := header{dim: subscript, stride: stride{step: 1}}
	origins := h.solveAll(values.Hull(), +1)
	var best lower.Axis
	found := false
	for _, origin := range origins {
		reach, bounded := values.Max(presburger.Var(subscript).Sub(origin.affine))
		if bounded && (!found || reach+1 < best.Extent.Constant()) {
			best, found = lower.Axis{Origin: origin.affine, Extent: presburger.Const(reach + 1)}, true
		}
	}
	if found {
		return best, true
	}
	overall := values.Shadow(schedule.Dims(0, outer)...).Hull()
	first, last := h.solveAll(overall, +1), h.solveAll(overall, -1)
	if len(first) == 0 || len(last) == 0 {
		return best, false
	}
	return lower.Axis{Origin: first[0].affine, Extent: last[0].affine.Sub(first[0].affine).Plus(1)}, true
}

// padded widens an axis that stands for a point loop to the whole of that loop, so that
// vectors stay aligned and spare lanes stay inside. After a split, the loop of one user may
// span only some of the values that are copied.
func padded(axis lower.Axis, values presburger.Set, users []*schedule.Leaf, array *model.Array) lower.Axis {
	spans := func(loop *schedule.Loop) bool {
		value := presburger.Var(subscript)
		return values.Implies(presburger.GE(value, presburger.Expr{})) && values.Implies(presburger.LT(value, presburger.Const(loop.Size)))
	}
	for _, leaf := range users {
		for _, read := range leaf.Reads {
			for _, level := range leaf.Path {
				if read.Array == array && level.Loop.IsPoint() && level.At.Equal(read.Subscripts[axis.Subscript]) && spans(level.Loop) {
					axis.Origin, axis.Extent = presburger.Expr{}, presburger.Const(level.Loop.Size)
				}
			}
		}
	}
	return axis
}
