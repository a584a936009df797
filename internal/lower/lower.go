// Package lower turns the leaves of a schedule into statements, and carries out the marks
// on the point loops around them: it unrolls, forms vectors, and keeps values in registers.
// It changes no order that the schedule has fixed.
package lower

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/index"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A Lowerer holds what all statements of a kernel share.
type Lowerer struct {
	Scope       index.Scope // the parameters, and the loops around the present statement
	Layouts     map[*model.Array]*Layout
	VectorBytes int
}

// A Layout maps an array's cells to flat memory.
type Layout struct {
	Var *loops.Var // a scalar if the array has no Axes
	// Axes lists the dimensions from the outermost in memory to the contiguous one.
	Axes []Axis
	// Scope is the number of loops in each of whose iterations the memory is used afresh.
	Scope int
	// Packed is set for a buffer that its users only read, so spare lanes may read it too.
	Packed bool
}

// An Axis is one dimension of a layout.
type Axis struct {
	Subscript int             // which subscript it stands for
	Origin    presburger.Expr // the subscript's value at the start of the axis
	Extent    presburger.Expr // not known for the first axis of a user's array
}

// offset returns the flat offset of a position along the axes, in Horner's form.
func (l *Lowerer) offset(layout *Layout, position func(Axis) presburger.Expr) *loops.Expr {
	if layout.Var.Rows != nil {
		return loops.Apply(loops.InRow, l.Scope.Expr(position(layout.Axes[0])), l.Scope.Expr(position(layout.Axes[1])))
	}
	var product *loops.Expr // the part of the offset that is not affine
	var affine presburger.Expr
	total := func() *loops.Expr {
		if product == nil {
			return l.Scope.Expr(affine)
		}
		return l.Scope.Plus(product, affine)
	}
	for _, axis := range layout.Axes {
		switch {
		case product == nil && affine.IsConstant():
			affine = axis.Extent.Scale(affine.Constant())
		case product == nil && axis.Extent.IsConstant():
			affine = affine.Scale(axis.Extent.Constant())
		default:
			product, affine = loops.Apply(loops.Mul, total(), l.Scope.Expr(axis.Extent)), presburger.Expr{}
		}
		affine = affine.Add(position(axis))
	}
	return total()
}

// Element returns the load of the cell that an access names, which is also the target of a store to it.
func (l *Lowerer) Element(access model.Access) *loops.Expr {
	layout := l.Layouts[access.Array]
	if len(layout.Axes) == 0 {
		return loops.Ref(layout.Var)
	}
	return loops.Ref(layout.Var, l.offset(layout, func(a Axis) presburger.Expr { return access.Subscripts[a.Subscript].Sub(a.Origin) }))
}

// Lanes returns how many iterations of a vector loop fit in one vector of all its leaves.
func Lanes(leaves []*schedule.Leaf, size int64, vectorBytes int) int {
	lanes := int(size & -size) // the largest power of two that divides size
	for _, leaf := range leaves {
		lanes = min(lanes, max(vectorBytes/leaf.LaneSize(), 1))
	}
	return lanes
}

// Statement returns the code for the one instance of a leaf that the loops around it select.
func (l *Lowerer) Statement(leaf *schedule.Placed) []loops.Stmt {
	return l.straightLine([]*instance{{leaf: leaf}}, nil).body
}

// PartialVector returns the code for one vector of a leaf's instances, which begins at the
// given iteration of its innermost loop. Only the lanes from <= l < to are active.
func (l *Lowerer) PartialVector(leaf *schedule.Placed, lanes int, first presburger.Expr, from, to *loops.Expr) []loops.Stmt {
	lane := schedule.Dim(len(leaf.Leaf.Path) - 1)
	in := &instance{leaf: leaf, point: map[string]presburger.Expr{lane: first}, lane: lane, lanes: lanes, mask: &mask{from: from, to: to}}
	return l.straightLine([]*instance{in}, nil).body
}

// CanVectorise reports whether the leaf's subscripts and counters are linear in its innermost loop.
func CanVectorise(leaf *schedule.Placed) bool {
	lane := []string{schedule.Dim(len(leaf.Leaf.Path) - 1)}
	for _, access := range leaf.Accesses() {
		if !linearIn(lane, access.Subscripts...) {
			return false
		}
	}
	// Any other scalar target would need a store from one lane.
	return (len(leaf.Write.Subscripts) > 0 || deps.ReductionOf(leaf.Leaf.Statement) != deps.NotReduction) &&
		linearIn(lane, leaf.Inputs(leaf.Leaf.Value)...) && (leaf.Leaf.Role == schedule.Pack || linearIn(lane, leaf.Counters...))
}

// IsScattered reports whether a lone vector of the leaf is worse than its lanes one by one: it
// would store to several rows of the user's, or reach across row pointers.
func IsScattered(leaf *schedule.Placed) bool {
	lane := schedule.Dim(len(leaf.Leaf.Path) - 1)
	return leaf.Write.Array.Var.Source != "" && leaf.Write.CrossesRows(lane) ||
		slices.ContainsFunc(leaf.Reads, func(a model.Access) bool { return a.Array.Var.Rows != nil && a.CrossesRows(lane) })
}

func linearIn(names []string, exprs ...presburger.Expr) bool {
	for _, e := range exprs {
		for _, t := range e.Terms() {
			if t.Div != nil && t.Div.Numerator.Uses(names...) {
				return false
			}
		}
	}
	return true
}
