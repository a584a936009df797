package golang

import (
	"fmt"
	"go/types"
	"strings"

	"polyloop/internal/loops"
)

// NameOf returns the name of a region's function, with the type argument that the region is for.
func (f *Stubber) NameOf(region *loops.Region) string {
	if _, t := f.reread(region); t.parameter != nil {
		return fmt.Sprintf("%s[%v]", region.Func, t.argument)
	}
	return region.Func
}

// aliasTypeParameters declares them in the stub, which is not generic. Each stands for the
// region's number, for a slice, or for a type that will do.
func (b *binder) aliasTypeParameters() {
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
