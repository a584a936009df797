package golang

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"polyloop/internal/loops"
)

// NameOf returns the name of a region's function, with the type argument that the region is for.
func (f *Stubber) NameOf(region *loops.Region) string {
	if b := f.newBinder(region); b.parameter != nil {
		return fmt.Sprintf("%s[%v]", region.Func, b.argument)
	}
	return region.Func
}

// instantiate makes the binder read types as the region did. The stub is not generic, so there
// each type parameter is an alias: of the region's number, of a slice, or of a type that will do.
func (b *binder) instantiate(region *loops.Region) {
	for _, in := range b.instancesOf(b.decl) {
		if in.parameter != nil && slices.Contains(region.Pins, b.pinOf(in)) {
			b.instance, b.typeArgs = in, map[*types.TypeParam]types.Type{in.parameter: in.argument}
		}
	}
	var numbers, others []string // which may be made of the numbers
	for _, parameter := range b.typeParameters(b.decl) {
		alias := func(argument types.Type) string { return fmt.Sprintf("type %v = %s", parameter, b.spellType(argument)) }
		switch choices := numbersIn(parameter); {
		case parameter == b.parameter:
			numbers = append(numbers, alias(b.argument))
		case len(choices) > 0:
			numbers = append(numbers, alias(choices[0]))
		case sliceIn(parameter) != nil:
			others = append(others, alias(sliceIn(parameter)))
		default:
			numbers = append(numbers, alias(types.Typ[types.Int]))
		}
	}
	b.setup = append(numbers, others...)
}

// typeLists returns the function's type parameters in brackets, with and without their constraints.
func (b *binder) typeLists() (declared, passed string) {
	var fields, names []string
	for _, parameter := range b.typeParameters(b.decl) {
		fields, names = append(fields, parameter.String()+" "+b.spellType(parameter.Constraint())), append(names, parameter.String())
	}
	if names == nil {
		return "", ""
	}
	return "[" + strings.Join(fields, ", ") + "]", "[" + strings.Join(names, ", ") + "]"
}
