package guard

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
)

// A footprint is the memory that a region touches through one array or Shared scalar.
type footprint struct {
	name    string
	v       *loops.Var
	array   *model.Array // nil for a scalar that is only read, and for row pointers
	written bool
	box     // without sides for a scalar

	begin, end *loops.Var // addresses, once they are declared
}

// footprints returns those of all storage that a pointer may reach.
func (g *guard) footprints() []*footprint {
	var footprints []*footprint
	for _, array := range g.region.Arrays {
		if array.Rank > 0 || array.Var.Shared {
			footprints = append(footprints, g.footprintOf(array))
		}
		if table := array.Var.Rows; table != nil {
			rows := footprints[len(footprints)-1].sides[:1]
			footprints = append(footprints, &footprint{name: table.Name, v: table, box: box{sides: rows}})
		}
	}
	scalars := slices.Clone(g.region.Source.Anchors)
	for _, p := range g.region.Params {
		scalars = append(scalars, sharedScalars(p.Value)...)
	}
	for _, s := range g.region.Statements {
		scalars = slices.Concat(scalars, sharedScalars(s.Guard), sharedScalars(s.Value))
	}
	for _, v := range scalars {
		if !slices.ContainsFunc(footprints, func(f *footprint) bool { return f.v == v }) {
			footprints = append(footprints, &footprint{name: v.Name, v: v})
		}
	}
	return footprints
}

func (g *guard) footprintOf(array *model.Array) *footprint {
	f := &footprint{name: array.Name, v: array.Var, array: array, box: box{extents: array.Extents}}
	subscripts := make([][]values, array.Rank)
	for _, s := range g.region.Statements {
		f.written = f.written || s.Write.Array == array
		for _, access := range s.Accesses() {
			if access.Array != array {
				continue
			}
			for d, subscript := range access.Subscripts {
				subscripts[d] = append(subscripts[d], values{s.Domain, subscript})
			}
		}
	}
	for _, all := range subscripts {
		f.sides = append(f.sides, g.interval(all))
	}
	return f
}

// testOverlap tests each written footprint against all others. An empty footprint has
// arbitrary addresses, so it may fail the test, but it is right to pass whatever they are.
func (g *guard) testOverlap(footprints []*footprint) {
	if slices.ContainsFunc(footprints, func(f *footprint) bool { return f.v.Rows != nil }) {
		g.testRows(footprints)
		return
	}
	for i, f := range footprints {
		if !f.written {
			continue
		}
		var setup []loops.Stmt
		var tests []*loops.Expr
		for j, other := range footprints {
			if j == i || j < i && other.written {
				continue
			}
			for _, each := range []*footprint{f, other} {
				if each.begin == nil {
					setup = append(setup, g.declareAddresses(each)...)
					tests = append(tests, g.doesNotWrap(each)...)
				}
			}
			tests = append(tests, loops.Apply(loops.Or, precedes(f.end, other.begin), precedes(other.end, f.begin)))
		}
		g.check("Writing "+f.name+" changes nothing else that the loops use.", setup, tests...)
	}
}

// declareAddresses computes the bounds of f as unsigned numbers, so that it neither forms
// a pointer outside the array nor overflows.
func (g *guard) declareAddresses(f *footprint) []loops.Stmt {
	element, first, end := loops.Ref(f.v), number(loops.Uint64, 0), number(loops.Uint64, 1)
	if f.sides != nil {
		element, first, end = loops.Ref(f.v, number(loops.Index, 0)), g.firstOffset(f.box, loops.Uint64), g.endOffset(f.box, loops.Uint64)
	}
	f.begin = &loops.Var{Name: f.name + "_begin", Type: loops.Uint64}
	f.end = &loops.Var{Name: f.name + "_end", Type: loops.Uint64}
	return []loops.Stmt{&loops.Declare{Var: f.begin, Value: addressIn(element, first)}, &loops.Declare{Var: f.end, Value: addressIn(element, end)}}
}

// addressIn returns the address that lies a number of elements after the given one.
func addressIn(element, offset *loops.Expr) *loops.Expr {
	return plus(loops.Apply(loops.Address, element), times(offset, number(loops.Uint64, int64(element.Type.Size()))))
}

// doesNotWrap returns the test, if one is needed, that f does not begin below address 0.
func (g *guard) doesNotWrap(f *footprint) []*loops.Expr {
	if g.startsAtZeroOrLater(f.box) {
		return nil
	}
	return []*loops.Expr{precedes(f.begin, f.end)}
}

func precedes(a, b *loops.Var) *loops.Expr {
	return loops.Apply(loops.LessEqual, loops.Ref(a), loops.Ref(b))
}
