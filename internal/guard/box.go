package guard

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// maxOffset bounds flat offsets. Float64 counts exactly up to it, and adding that many
// elements to an address does not wrap.
const maxOffset = 4e15

// A box bounds each subscript of the accesses to an array. While no extent is negative,
// the flat offsets lie between those of its lowest and its highest corner.
type box struct {
	sides   []interval
	extents []presburger.Expr
}

func (g *guard) boxOf(o model.Offset) box {
	b := box{extents: o.Extents}
	for _, subscript := range o.Subscripts {
		b.sides = append(b.sides, g.interval([]values{{o.Domain, subscript}}))
	}
	return b
}

// offset returns the flat offset of a corner, computed in the type t.
func (g *guard) offset(b box, t loops.Type, coordinate func(dimension int) *loops.Expr) *loops.Expr {
	offset := convert(coordinate(0), t)
	for d, extent := range b.extents {
		offset = plus(times(offset, convert(g.names.Expr(extent), t)), convert(coordinate(d+1), t))
	}
	return offset
}

func (g *guard) firstOffset(b box, t loops.Type) *loops.Expr {
	return g.offset(b, t, func(d int) *loops.Expr { return g.low(b.sides[d]) })
}

// endOffset returns the offset just after the highest corner.
func (g *guard) endOffset(b box, t loops.Type) *loops.Expr {
	return g.offset(b, t, func(d int) *loops.Expr {
		if d == len(b.extents) {
			return g.high(b.sides[d], 1)
		}
		return g.high(b.sides[d], 0)
	})
}

// fits returns tests that no step in computing an offset within b exceeds maxOffset.
func (g *guard) fits(b box) []*loops.Expr {
	if len(b.extents) == 0 && g.isShort(b.sides[0]) {
		return nil
	}
	var tests []*loops.Expr
	for _, extent := range b.extents {
		if !g.neverNegative(extent) {
			tests = append(tests, g.names.Constraint(presburger.GE(extent, presburger.Const(0))))
		}
	}
	farthest := g.offset(b, loops.Float64, func(d int) *loops.Expr {
		side := b.sides[d]
		if !g.isNonNegative(side) {
			side.ceilings = slices.Concat(side.ceilings, side.negatedFloors)
		}
		return g.high(side, 1)
	})
	return append(tests, loops.Apply(loops.Less, farthest, number(loops.Float64, maxOffset)))
}

func (g *guard) isShort(i interval) bool {
	return !slices.ContainsFunc(slices.Concat(i.ceilings, i.negatedFloors), func(c ceiling) bool {
		return slices.ContainsFunc(c.limits, func(limit presburger.Expr) bool { return g.magnitude(limit) >= maxOffset })
	})
}

// testOffsets tests that flat offsets fit in an Index, and narrow indices in their types.
func (g *guard) testOffsets(footprints []*footprint) {
	var fit, narrow []*loops.Expr
	for _, f := range footprints {
		if f.sides != nil {
			fit = append(fit, g.fits(f.box)...)
		}
	}
	for _, n := range g.region.Narrow {
		b := g.boxOf(n.Offset)
		fit = append(fit, g.fits(b)...)
		if !g.startsAtZeroOrLater(b) {
			narrow = append(narrow, loops.Apply(loops.GreaterEqual, g.firstOffset(b, loops.Float64), number(loops.Float64, n.Min)))
		}
		narrow = append(narrow, loops.Apply(loops.LessEqual, g.endOffset(b, loops.Float64), number(loops.Float64, n.Max+1)))
	}
	g.check("No offset into an array overflows.", nil, fit...)
	g.check("No subscript wraps around in its own type.", nil, narrow...)
}

func (g *guard) startsAtZeroOrLater(b box) bool {
	return !slices.ContainsFunc(b.sides, func(side interval) bool { return !g.isNonNegative(side) })
}

func number(t loops.Type, value int64) *loops.Expr {
	if t.IsFloat() {
		return &loops.Expr{Op: loops.Const, Type: t, Float: float64(value)}
	}
	return loops.Int(t, value)
}

func convert(e *loops.Expr, t loops.Type) *loops.Expr {
	if e.Op == loops.Const && e.Int >= 0 {
		return number(t, e.Int)
	}
	return e.As(t)
}

func is(e *loops.Expr, value int64) bool { return e.Same(number(e.Type, value)) }

func plus(a, b *loops.Expr) *loops.Expr {
	switch {
	case is(a, 0):
		return b
	case is(b, 0):
		return a
	}
	return loops.Apply(loops.Add, a, b)
}

func times(a, b *loops.Expr) *loops.Expr {
	switch {
	case is(a, 0), is(b, 1):
		return a
	case is(a, 1):
		return b
	}
	return loops.Apply(loops.Mul, a, b)
}
