package golang

import (
	"go/ast"
	"go/types"
	"slices"
)

// maxInstances bounds the types that a generic function gets kernels for, if it admits more.
const maxInstances = 5

// An instance is a choice of a number for the type parameter of a function.
type instance struct {
	parameter *types.TypeParam // nil if no choice is made
	argument  types.Type
}

// instancesOf returns the instances that get kernels of their own. A function has any but the
// empty one if just one of its type parameters stands for a choice of numbers.
func (u *unit) instancesOf(decl *ast.FuncDecl) []instance {
	var instances []instance
	for _, parameter := range u.typeParameters(decl) {
		numbers := numbersIn(parameter)
		if len(numbers) > 0 && len(instances) > 0 {
			return []instance{{}}
		}
		for _, argument := range numbers {
			instances = append(instances, instance{parameter, argument})
		}
	}
	if instances == nil {
		return []instance{{}}
	}
	return instances
}

// typeParameters returns those of a function, or of its receiver.
func (u *unit) typeParameters(decl *ast.FuncDecl) []*types.TypeParam {
	f, ok := u.info.Defs[decl.Name].(*types.Func)
	if !ok {
		return nil
	}
	return slices.AppendSeq(slices.Collect(f.Signature().TypeParams().TypeParams()), f.Signature().RecvTypeParams().TypeParams())
}

// numbersIn returns the likeliest types for a type parameter, or nil if it may be anything but a real number.
func numbersIn(parameter *types.TypeParam) []types.Type {
	var terms []*types.Term
	var numbers []types.Type
	constraint, _ := parameter.Underlying().(*types.Interface)
	for _, kind := range []types.BasicKind{types.Float64, types.Float32, types.Int, types.Int64, types.Int32, types.Uint8,
		types.Int16, types.Int8, types.Uint16, types.Uint32, types.Uint, types.Uint64, types.Uintptr} {
		terms = append(terms, types.NewTerm(true, types.Typ[kind]))
		isAlike := func(other types.Type) bool { return storedType(other) == storedType(types.Typ[kind]) }
		if constraint != nil && types.Satisfies(types.Typ[kind], constraint) && !slices.ContainsFunc(numbers, isAlike) {
			numbers = append(numbers, types.Typ[kind])
		}
	}
	if !types.Satisfies(parameter, types.NewInterfaceType(nil, []types.Type{types.NewUnion(terms)}).Complete()) {
		return nil
	}
	return numbers[:min(len(numbers), maxInstances)]
}

// assume pins the instance that the translator reads.
func (t *translator) assume(at ast.Node, in instance) {
	if in.parameter == nil {
		return
	}
	name := in.parameter.Obj().Name()
	if t.visible(name) != in.parameter.Obj() {
		panic(t.refuse(at, "give it a name of its own", "the type parameter %s is hidden where the loops stand", name))
	}
	t.typeArgs = map[*types.TypeParam]types.Type{in.parameter: in.argument}
	t.region.Pins = append(t.region.Pins, t.pinOf(in))
}

func (u *unit) pinOf(in instance) string {
	return u.prefix + "Like[" + in.parameter.Obj().Name() + ", " + storedType(in.argument).String() + "]()"
}

// sliceIn returns []E for a type parameter with the constraint ~[]E, and else nil.
func sliceIn(parameter *types.TypeParam) types.Type {
	constraint, ok := parameter.Underlying().(*types.Interface)
	if !ok || constraint.NumEmbeddeds() != 1 {
		return nil
	}
	only := constraint.EmbeddedType(0)
	if union, ok := only.(*types.Union); ok && union.Len() == 1 {
		only = union.Term(0).Type()
	}
	if slice, ok := only.Underlying().(*types.Slice); ok {
		return slice
	}
	return nil
}
