package c

import (
	"fmt"
	"slices"
	"strconv"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// localArray translates the declaration of a small array. Its storage is a compound literal,
// which a kernel receives like any other array.
func (t *translator) localArray(init *cc.InitDeclarator) []loops.Stmt {
	d := init.Declarator
	v := &loops.Var{Name: asciiName(d.Name()), Pos: t.pos(d)}
	var lengths []int64
	element, count := d.Type(), int64(1)
	for ; element.Kind() == cc.Array; element = elementOf(element) {
		array := element.(*cc.ArrayType)
		length := array.Len()
		if size := array.SizeExpression(); size != nil {
			if value, known := evaluate(with(&t.byValue, func() *loops.Expr { return t.value(size) })); known {
				length = value
			}
		}
		if length <= 0 || length > maxLocalBytes/count {
			refuseArray(v)
		}
		if lengths, count = append(lengths, length), count*length; len(lengths) > 1 {
			v.Extents = append(v.Extents, newExtent(v, strconv.FormatInt(length, 10), array))
		}
	}
	v.Type, v.Rank, v.Hint = t.scalarType(d, element), len(lengths), lengths[0]
	if count*element.Size() > maxLocalBytes {
		refuseArray(v)
	}
	v.Source = fmt.Sprintf("(%s[%d]){0}", basicName(element), count)
	t.rows[d] = startOf(v)
	if init.Initializer == nil {
		return nil
	}
	stores := t.initialise(v, lengths, element, init.Initializer)
	if isTable(init) {
		t.tables = append(t.tables, stores...)
		return nil
	}
	return stores
}

func refuseArray(v *loops.Var) {
	refuse(v.Pos, declareHint, "the array %s is declared in the region, but not with a constant size of at most %d bytes", v.Name, maxLocalBytes)
}

// initialise translates the braced initialiser of an array.
func (t *translator) initialise(v *loops.Var, lengths []int64, element cc.Type, braced *cc.Initializer) []loops.Stmt {
	zero, missing := convert(loops.Int(loops.Int32, 0), v.Type), braced.Type().Size()/element.Size()
	var stores []loops.Stmt
	for _, leaf := range leaves(braced.InitializerList) {
		value := t.converted(leaf, t.value(leaf.AssignmentExpression), element)
		if value.Same(zero) {
			continue
		}
		subscripts, position := make([]*loops.Expr, v.Rank), leaf.Offset()/element.Size()
		for i, length := range slices.Backward(lengths) {
			subscripts[i], position = loops.Int(loops.Index, position%length), position/length
		}
		stores, missing = append(stores, &loops.Assign{Target: loops.Ref(v, subscripts...), Value: value, Pos: t.pos(leaf)}), missing-1
	}
	if missing == 0 {
		return stores
	}
	return append([]loops.Stmt{fill(v, lengths, nil, zero)}, stores...)
}

// leaves returns the expressions between braces.
func leaves(list *cc.InitializerList) []*cc.Initializer {
	var all []*cc.Initializer
	for ; list != nil; list = list.InitializerList {
		if init := list.Initializer; init.Case == cc.InitializerExpr {
			all = append(all, init)
		} else {
			all = append(all, leaves(init.InitializerList)...)
		}
	}
	return all
}

// fill returns loops of the given lengths that store value in all elements under the subscripts.
func fill(v *loops.Var, lengths []int64, subscripts []*loops.Expr, value *loops.Expr) loops.Stmt {
	if len(lengths) == 0 {
		return &loops.Assign{Target: loops.Ref(v, subscripts...), Value: value, Pos: v.Pos}
	}
	counter := loops.Ref(&loops.Var{Name: v.Name + "_at", Type: loops.Index, Pos: v.Pos})
	return &loops.For{Counter: counter.Var, Declares: true, Init: loops.Int(loops.Index, 0), Step: 1, Pos: v.Pos,
		Cond: loops.Apply(loops.Less, counter, loops.Int(loops.Index, lengths[0])),
		Body: []loops.Stmt{fill(v, lengths[1:], append(subscripts, counter), value)}}
}
