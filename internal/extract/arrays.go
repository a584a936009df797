package extract

import (
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A use is a reference in its scope, with the access that it becomes.
type use struct {
	reference
	scope  scope
	access *model.Access
}

// shapeArrays gives each array its extents, and each statement its accesses.
func (x *extractor) shapeArrays() error {
	var order []*loops.Var
	uses := map[*loops.Var][]use{}
	add := func(u use) {
		if uses[u.array] == nil {
			order = append(order, u.array)
		}
		uses[u.array] = append(uses[u.array], u)
	}
	for _, s := range x.statements {
		add(use{s.write, s.scope, &s.Write})
		s.Reads = make([]model.Access, len(s.reads))
		for i, r := range s.reads {
			add(use{r, s.scope, &s.Reads[i]})
		}
	}
	taken := nameSet{}
	for _, v := range order {
		name := uniqueName(v.Name, func(name string) bool { return taken[name] || x.reserved[name] })
		taken[name] = true
		array := &model.Array{Name: name, Var: v, LiveOut: v.Rank > 0 || outlives(v)}
		for _, u := range uses[v] {
			*u.access = model.Access{Array: array, Conditional: u.conditional, Pos: u.pos}
		}
		if v.Rank > 0 {
			if err := x.shape(array, uses[v]); err != nil {
				return err
			}
		}
	}
	return nil
}

// shape finds the dimensions of an array: those that hide in its first subscript, and
// then those that it was declared with.
func (x *extractor) shape(array *model.Array, uses []use) error {
	x.pos = uses[0].pos
	firsts := make([]flatIndex, len(uses))
	for i, u := range uses {
		firsts[i] = flatIndex{u.subscripts[0], u.scope, u.pos}
	}
	dimensions, err := x.delinearise(firsts, "the subscripts of "+array.Var.Name)
	if err != nil {
		return err
	}
	for d, extent := range array.Var.Extents {
		declared := dimension{extent: x.read(extent)}
		x.parameterFor(extent).isNatural = true
		for _, u := range uses {
			subscript, ok := x.withProducts(u.subscripts[d+1])
			if !ok {
				return diag.At(u.pos, "an inner subscript of %s multiplies a counter by a variable", array.Var.Name).
					WithHint("give the array one dimension for each counter, or make it flat")
			}
			declared.subscripts = append(declared.subscripts, subscript)
		}
		dimensions = append(dimensions, declared)
	}
	array.Rank, array.Extents = len(dimensions), extentsOf(dimensions)
	for i, u := range uses {
		if u.access.Subscripts, err = x.subscriptsOf(dimensions, i, firsts[i]); err != nil {
			return err
		}
		for _, d := range dimensions[1:] {
			x.forbid(d.overflows(d.subscripts[i]), u.scope, diag.At(u.pos, "a subscript of %s runs out of its row", array.Var.Name).
				WithHint("keep each subscript between 0 and the length of its dimension"))
		}
	}
	return nil
}

// A dimension holds one subscript of each use of an array.
type dimension struct {
	extent, origin presburger.Expr // unused in the outermost dimension
	subscripts     []presburger.Expr
}

// overflows returns the points at which a subscript is outside the dimension.
func (d dimension) overflows(subscript presburger.Expr) presburger.Set {
	return outside(subscript, d.origin, d.origin.Add(d.extent).Plus(-1))
}

func extentsOf(dimensions []dimension) []presburger.Expr {
	var extents []presburger.Expr
	for _, d := range dimensions[1:] {
		extents = append(extents, d.extent)
	}
	return extents
}

// subscriptsOf returns the subscripts of use number i.
func (x *extractor) subscriptsOf(dimensions []dimension, i int, at flatIndex) ([]presburger.Expr, error) {
	var subscripts []presburger.Expr
	for _, d := range dimensions {
		for _, e := range []presburger.Expr{d.subscripts[i], d.extent} {
			if err := x.admit(e, at.scope, at.pos); err != nil {
				return nil, err
			}
		}
		subscripts = append(subscripts, d.subscripts[i])
	}
	return subscripts, nil
}

// A narrowIndex is a polynomial that must fit in a type.
type narrowIndex struct {
	flatIndex
	in loops.Type
}

// shapeNarrowIndices writes each as an offset into an array, whose range a guard can bound.
func (x *extractor) shapeNarrowIndices() error {
	for i, n := range x.narrow {
		if slices.ContainsFunc(x.narrow[:i], func(m narrowIndex) bool {
			return m.in == n.in && m.value.equal(n.value) && n.scope.domain.IsSubset(m.scope.domain)
		}) {
			continue
		}
		dimensions, err := x.delinearise([]flatIndex{n.flatIndex}, "the terms of this "+n.in.String()+" index")
		if err != nil {
			return err
		}
		narrow := model.NarrowIndex{Domain: n.scope.domain, Extents: extentsOf(dimensions)}
		if narrow.Subscripts, err = x.subscriptsOf(dimensions, 0, n.flatIndex); err != nil {
			return err
		}
		narrow.Min, narrow.Max = rangeOf(n.in)
		x.region.Narrow = append(x.region.Narrow, narrow)
	}
	return nil
}
