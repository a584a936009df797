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
	var arrays []*model.Array
	for _, v := range order {
		for _, group := range x.shapedTogether(uses[v]) {
			array := &model.Array{Var: v, LiveOut: outlives(v)}
			if err := x.shape(array, group); err != nil {
				return err
			}
			arrays, array = x.share(arrays, array)
			for _, u := range group {
				u.access.Array, u.access.Conditional, u.access.Pos = array, u.conditional, u.pos
			}
		}
	}
	return nil
}

// shapedTogether groups the uses of one variable. Dependences need each written cell to have
// one name. An array that is only read may be seen in a different shape at each use.
func (x *extractor) shapedTogether(uses []use) [][]use {
	if x.usage.written[uses[0].array] {
		return [][]use{uses}
	}
	return slices.Collect(slices.Chunk(uses, 1))
}

// share returns the one of arrays that has the variable and shape of array, which it adds if need be.
func (x *extractor) share(arrays []*model.Array, array *model.Array) ([]*model.Array, *model.Array) {
	for _, other := range arrays {
		if other.Var == array.Var && slices.EqualFunc(other.Extents, array.Extents, presburger.Expr.Equal) {
			return arrays, other
		}
	}
	array.Name = uniqueName(array.Var.Name, func(name string) bool {
		return x.reserved[name] || slices.ContainsFunc(arrays, func(other *model.Array) bool { return other.Name == name })
	})
	return append(arrays, array), array
}

// shape finds the dimensions of an array: those that hide in its first subscript, and
// then those that it was declared with.
func (x *extractor) shape(array *model.Array, uses []use) error {
	if array.Var.Rank == 0 {
		return nil
	}
	x.pos = uses[0].pos
	firsts := make([]flatIndex, len(uses))
	for i, u := range uses {
		firsts[i] = flatIndex{u.subscripts[0], u.spellings[0], u.scope, u.pos}
	}
	written := x.usage.written[array.Var]
	dimensions, err := x.delinearise(firsts, written, "the subscripts of "+array.Var.Name)
	if err != nil {
		return err
	}
	if array.Var.Rows != nil && len(dimensions) > 1 {
		return diag.At(x.pos, "the number of a row of %s multiplies a counter by a variable", array.Var.Name).
			WithHint("use one block of memory in place of the row pointers")
	}
	isFlat := array.Var.Rows == nil // otherwise rows have no length, and are checked to lie apart
	for d := range array.Var.Rank - 1 {
		var declared dimension
		if isFlat {
			declared.extent = x.read(array.Var.Extents[d])
			x.parameterFor(array.Var.Extents[d]).isNatural = true
		}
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
		if !written || !isFlat {
			continue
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
		offset, err := x.offsetOf(n.flatIndex, "the terms of this "+n.in.String()+" index")
		if err != nil {
			return err
		}
		low, high := n.in.Range()
		x.region.Narrow = append(x.region.Narrow, model.NarrowIndex{Offset: offset, Min: low, Max: high})
	}
	return nil
}

func (x *extractor) offsetOf(index flatIndex, what string) (model.Offset, error) {
	dimensions, err := x.delinearise([]flatIndex{index}, false, what)
	if err != nil {
		return model.Offset{}, err
	}
	subscripts, err := x.subscriptsOf(dimensions, 0, index)
	return model.Offset{Domain: index.scope.domain, Subscripts: subscripts, Extents: extentsOf(dimensions)}, err
}
