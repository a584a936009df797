package amd64

import (
	"cmp"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"polyloop/internal/backend/poly"
	"polyloop/internal/loops"
)

// address returns the place of an element, or of lane 0. The subscript is multiplied out:
// its constant is the displacement, the terms that change in the innermost loop are the index,
// and the others join the base. So a[(i+1)*n + j - 1] is -8(row)(j*8), and all rows share j.
func (f *function) address(e *loops.Expr) address {
	base := f.variable(e.Var)
	if len(e.Args) == 0 {
		return address{base: base}
	}
	subscript := e.Args[0]
	if subscript.Op == loops.InRow {
		const sliceHeader = 24
		base = f.defineHere(index(), do("MOVQ", f.offset(base, poly.Of(subscript.Args[0]).Times(sliceHeader)), whole))
		subscript = subscript.Args[1]
	}
	return f.offset(base, poly.Of(subscript).Times(int64(e.Type.Size())))
}

func (f *function) offset(base *value, bytes poly.Sum) address {
	a := address{base: base}
	if fits32(2 * bytes.Constant) { // with room for the lanes
		a.disp = int(bytes.Constant)
	} else {
		a.base = f.pointerTo(address{base: base, index: f.number(index(), bytes.Constant), scale: 1})
	}
	var terms []address
	for _, t := range bytes.Terms {
		terms = append(terms, f.term(t))
	}
	slices.SortStableFunc(terms, func(s, t address) int { return cmp.Compare(s.index.level, t.index.level) })
	loop := max(f.scope().loop, 1)
	for _, t := range terms {
		switch {
		case max(t.index.level, a.base.level) < loop:
			a.base = f.pointerTo(address{base: a.base, index: t.index, scale: t.scale})
		case a.index == nil:
			a.index, a.scale = t.index, t.scale
		default:
			sum := address{base: f.by(loops.Mul, a.index, int64(a.scale)), index: t.index, scale: t.scale}
			a.index, a.scale = f.op(index(), "LEAQ", sum), 1
		}
	}
	return a
}

// term returns a product as an index and a scale. It multiplies the outermost factors first.
func (f *function) term(t poly.Term) address {
	var factors []*value
	for _, factor := range t.Factors {
		factors = append(factors, f.expr(factor))
	}
	slices.SortStableFunc(factors, func(a, b *value) int { return cmp.Compare(a.level, b.level) })
	scale := min(t.Coefficient&-t.Coefficient, 8)
	product, multiplier := factors[0], f.number(index(), t.Coefficient/scale)
	if t.Coefficient != scale {
		product = f.scalarBinary(loops.Mul, product, multiplier) // a shift would take a copy as well
	}
	for _, factor := range factors[1:] {
		product = f.binary(loops.Mul, product, factor)
	}
	return address{index: product, scale: int(scale)}
}

// pointerTo returns an address in a register, and notes into what it points.
func (f *function) pointerTo(a address) *value {
	if a.index == nil && a.disp == 0 {
		return a.base
	}
	pointer := f.op(index(), "LEAQ", a)
	var anchor operand.Op = reg.RBP
	if base := a.base.register.ID(); base.IsVirtual() {
		anchor = f.registers[base.Index()].anchor
	}
	f.registers[pointer.register.ID().Index()].anchor = anchor
	return pointer
}
