package golang

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"polyloop/internal/loops"
)

// maxShortArray bounds the arrays that are like structs: they are copied element by element,
// and their length stays a constant in subscripts.
const maxShortArray = 16

func (t *translator) typeOf(e ast.Expr) types.Type {
	typ := t.info.TypeOf(e)
	if typ == nil || typ == types.Typ[types.Invalid] {
		panic(t.refuse(e, "make sure that the package builds", "the type of %s is unknown", types.ExprString(e)))
	}
	return typ
}

// shape returns the underlying type, with the arguments of inlined functions for their type parameters.
func (t *translator) shape(typ types.Type) types.Type {
	if parameter, ok := types.Unalias(typ).(*types.TypeParam); ok {
		if argument := t.typeArgs[parameter]; argument != nil {
			return argument
		}
		return cmp.Or(sliceIn(parameter), types.Type(parameter))
	}
	return types.Default(typ).Underlying()
}

// storedAs returns the type that holds a number or a bool, or 0. An int has 64 bits: kernels
// run on no other platform.
func (t *translator) storedAs(typ types.Type) loops.Type { return storedType(t.shape(typ)) }

func storedType(shape types.Type) loops.Type {
	basic, ok := shape.(*types.Basic)
	if !ok {
		return 0
	}
	return map[types.BasicKind]loops.Type{
		types.Bool: loops.Uint8, types.Int: loops.Int64, types.Uint: loops.Uint64, types.Uintptr: loops.Uint64,
		types.Int8: loops.Int8, types.Int16: loops.Int16, types.Int32: loops.Int32, types.Int64: loops.Int64,
		types.Uint8: loops.Uint8, types.Uint16: loops.Uint16, types.Uint32: loops.Uint32, types.Uint64: loops.Uint64,
		types.Float32: loops.Float32, types.Float64: loops.Float64,
	}[basic.Kind()]
}

func (t *translator) isBool(typ types.Type) bool { return t.shape(typ) == types.Typ[types.Bool] }

func (t *translator) isString(typ types.Type) bool { return t.shape(typ) == types.Typ[types.String] }

func (t *translator) unsupported(at ast.Node, typ types.Type) refusal {
	if element := t.elementOf(typ); element != nil && holds[*types.TypeParam](t, element) {
		typ = element
	}
	if _, generic := t.shape(typ).(*types.TypeParam); generic {
		return t.refuse(at, "have just one type parameter for numbers, and let it admit nothing else", "%v is a type parameter, so no instructions can be chosen for it", typ)
	}
	return t.refuse(at, "use numbers, and slices, arrays and structs of one numeric type",
		"values of type %s are not supported here", types.TypeString(typ, types.RelativeTo(t.pkg)))
}

// partsOf returns the types of the fields of a struct or of the elements of a short array.
func (t *translator) partsOf(typ types.Type) (parts []types.Type, ok bool) {
	switch shape := t.shape(typ).(type) {
	case *types.Struct:
		for field := range shape.Fields() {
			parts = append(parts, field.Type())
		}
		return parts, true
	case *types.Array:
		if shape.Len() <= maxShortArray {
			return slices.Repeat([]types.Type{shape.Elem()}, int(shape.Len())), true
		}
	}
	return nil, false
}

// madeOf returns the one type of all the numbers in a value, or 0 if it holds anything else.
// Such a value has no padding, so a slice of them is a slice of numbers.
func (t *translator) madeOf(typ types.Type) loops.Type {
	if array, ok := t.shape(typ).(*types.Array); ok && array.Len() > 0 {
		return t.madeOf(array.Elem())
	}
	fields, _ := t.partsOf(typ)
	if len(fields) == 0 {
		return t.storedAs(typ)
	}
	first := t.madeOf(fields[0])
	if slices.ContainsFunc(fields[1:], func(field types.Type) bool { return t.madeOf(field) != first }) {
		return 0
	}
	return first
}

// countIn returns how many numbers make up a value. A long array's length is a variable,
// from which extract can tell the rows.
func (t *translator) countIn(typ types.Type) *loops.Expr {
	switch shape := t.shape(typ).(type) {
	case *types.Array:
		length := index(shape.Len())
		if shape.Len() > maxShortArray {
			length = loops.Ref(t.input(loops.Var{Name: "row" + length.String(), Type: loops.Index, Source: length.String(), Hint: shape.Len()}, literal, outside{}))
		}
		return times(length, t.countIn(shape.Elem()))
	case *types.Struct:
		fields, _ := t.partsOf(shape)
		return t.countInAll(fields)
	}
	return index(1)
}

func (t *translator) countInAll(parts []types.Type) *loops.Expr {
	count := index(0)
	for _, part := range parts {
		count = plus(count, t.countIn(part))
	}
	return count
}

// elementOf returns the type of the elements of a slice, a string, an array or a pointer to one; or nil.
func (t *translator) elementOf(typ types.Type) types.Type {
	switch shape := t.shape(typ).(type) {
	case *types.Slice:
		return shape.Elem()
	case *types.Array:
		return shape.Elem()
	case *types.Pointer:
		return t.elementOf(shape.Elem())
	}
	if t.isString(typ) {
		return types.Typ[types.Uint8]
	}
	return nil
}

func index(value int64) *loops.Expr { return loops.Int(loops.Index, value) }

func plus(a, b *loops.Expr) *loops.Expr {
	switch {
	case a.Op == loops.Const && b.Op == loops.Const:
		return index(a.Int + b.Int)
	case a.Same(index(0)):
		return b
	case b.Same(index(0)):
		return a
	}
	return loops.Apply(loops.Add, a, b)
}

func minus(a, b *loops.Expr) *loops.Expr {
	if b.Op == loops.Const && (a.Op == loops.Const || b.Int == 0) {
		return plus(a, index(-b.Int))
	}
	return loops.Apply(loops.Sub, a, b)
}

func times(a, b *loops.Expr) *loops.Expr {
	switch {
	case a.Op == loops.Const && b.Op == loops.Const:
		return index(a.Int * b.Int)
	case b.Same(index(1)):
		return a
	}
	return loops.Apply(loops.Mul, a, b)
}

// constantValue returns that of a constant, or of a sum or product of those that are Indexes.
func constantValue(e *loops.Expr) (int64, bool) {
	if e.Type != loops.Index || len(e.Args) != 2 {
		return e.Int, e.Op == loops.Const && e.Type.IsInteger()
	}
	a, isFirst := constantValue(e.Args[0])
	b, isSecond := constantValue(e.Args[1])
	value, isKnown := map[loops.Op]int64{loops.Add: a + b, loops.Sub: a - b, loops.Mul: a * b}[e.Op]
	return value, isFirst && isSecond && isKnown
}
