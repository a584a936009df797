package c

import (
	"cmp"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// promote applies the integer promotions.
func promote(t loops.Type) loops.Type {
	if t.Size() < loops.Int32.Size() {
		return loops.Int32
	}
	return t
}

// commonType applies the usual arithmetic conversions.
func commonType(a, b loops.Type) loops.Type {
	rank := func(t loops.Type) int {
		switch {
		case t.IsFloat():
			return 100 + t.Size()
		case t.IsSigned():
			return 2 * t.Size()
		}
		return 2*t.Size() + 1
	}
	if a, b = promote(a), promote(b); rank(a) < rank(b) {
		return b
	}
	return a
}

// basicName returns C's name for an arithmetic type that a kernel can hold, and else "".
func basicName(typ cc.Type) string {
	if enum, ok := typ.(*cc.EnumType); ok {
		typ = enum.UnderlyingType()
	}
	if typ.VectorSize() > 0 {
		return ""
	}
	return map[cc.Kind]string{
		cc.Bool: "_Bool", cc.Char: "char", cc.SChar: "signed char", cc.UChar: "unsigned char",
		cc.Short: "short", cc.UShort: "unsigned short", cc.Int: "int", cc.UInt: "unsigned",
		cc.Long: "long", cc.ULong: "unsigned long", cc.LongLong: "long long", cc.ULongLong: "unsigned long long",
		cc.Float: "float", cc.Double: "double",
	}[typ.Kind()]
}

// scalarType translates the type of the value at, and pins what varies about it between platforms.
func (t *translator) scalarType(at cc.Node, typ cc.Type) loops.Type {
	switch basicName(typ) {
	case "":
		if typ.Kind() == cc.Ptr || typ.Kind() == cc.Array {
			refuse(t.pos(at), "use pointers and arrays only to reach their elements", "the pointer %s is used as a value", excerpt(at))
		}
		refuse(t.pos(at), "use integers, float or double", "%s has type %s, which is not supported", excerpt(at), describe(typ))
	case "long", "unsigned long":
		t.pin("sizeof(long) == %d", typ.Size())
	case "char":
		t.pin("(int)(char)255 == %d", wrap(255, 1, t.ast.ABI.SignedChar))
	}
	return t.numberType(typ)
}

// numberType translates a type that has a basicName.
func (u *unit) numberType(typ cc.Type) loops.Type {
	signed := cc.IsSignedInteger(typ)
	switch basicName(typ) {
	case "float":
		return loops.Float32
	case "double":
		return loops.Float64
	case "char":
		signed = u.ast.ABI.SignedChar
	}
	integer := map[int64]loops.Type{1: loops.Int8, 2: loops.Int16, 4: loops.Int32, 8: loops.Int64}[typ.Size()]
	if signed {
		return integer
	}
	return integer.Unsigned()
}

func describe(typ cc.Type) string {
	if typ.VectorSize() > 0 {
		return "vector"
	}
	return typ.Kind().String()
}

func (t *translator) pinType(expression string, typ cc.Type) {
	t.pin("POLYLOOP_IS(%s, %s)", expression, basicName(typ))
}

// pinSpecifiers pins the typedef names in a type that is written in the region. Structs are pinned where they are used.
func (t *translator) pinSpecifiers(specifiers cc.Node) {
	walk(specifiers, func(n cc.Node) bool {
		specifier, ok := n.(*cc.TypeSpecifier)
		if !ok {
			return true
		}
		if s := specifier.StructOrUnionSpecifier; s != nil && s.Case == cc.StructOrUnionSpecifierTag {
			t.plainName(s.Token)
			return false
		}
		switch specifier.Case {
		case cc.TypeSpecifierTypeName:
			if name, typ := t.plainName(specifier.Token), typedefNamed(specifier).Type(); typ.Kind() != cc.Struct {
				t.scalarType(specifier, typ)
				t.pinType("("+name+")0", typ)
			}
		case cc.TypeSpecifierStructOrUnion, cc.TypeSpecifierEnum, cc.TypeSpecifierAtomic,
			cc.TypeSpecifierTypeofExpr, cc.TypeSpecifierTypeofType:
			refuse(t.pos(n), "use a basic type, or a typedef of one", "the type %s is not supported in a region", excerpt(n))
		}
		return false
	})
}

func isRecord(typ cc.Type) bool { return typ.Kind() == cc.Struct || typ.Kind() == cc.Union }

// recordName returns the typedef name or the tag by which a struct or union was written, or "".
func recordName(typ cc.Type) string {
	record, ok := typ.(interface{ Tag() cc.Token })
	if !ok || !isRecord(typ) {
		return ""
	}
	if typ.Typedef() != nil {
		return typ.Typedef().Name()
	}
	if tag := record.Tag(); tag.SrcStr() != "" {
		return typ.Kind().String() + " " + tag.SrcStr()
	}
	return ""
}

// sameType reports whether two types have one layout, qualifiers aside. Variable lengths are equal in a valid program.
func sameType(a, b cc.Type) bool {
	switch {
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == cc.Array:
		x, y := a.(*cc.ArrayType).Len(), b.(*cc.ArrayType).Len()
		return (x == y || x < 0 || y < 0) && sameType(elementOf(a), elementOf(b))
	case a.Kind() == cc.Ptr:
		return sameType(elementOf(a), elementOf(b))
	case a.Kind() == cc.Struct:
		return a.(*cc.StructType).FieldByIndex(0) == b.(*cc.StructType).FieldByIndex(0) || a.IsCompatible(b)
	}
	return basicName(a) != "" && basicName(a) == basicName(b)
}

func typedefNamed(specifier *cc.TypeSpecifier) *cc.Declarator {
	for scope := specifier.LexicalScope(); ; scope = scope.Parent {
		for _, n := range scope.Nodes[specifier.Token.SrcStr()] {
			if d, ok := n.(*cc.Declarator); ok && d.IsTypename() && d.Visible() <= specifier.Token.Seq() {
				return d
			}
		}
	}
}

// checkQualifiers refuses a variable or field that is volatile or atomic at any level.
func (t *translator) checkQualifiers(at cc.Node, name string, d *cc.Declarator) {
	if qualifier := orderingQualifier(d); qualifier != "" {
		refuse(t.pos(at), "work on a plain copy", "%s is %s, so its accesses must keep their order", name, qualifier)
	}
}

// orderingQualifier returns "volatile" or "atomic" if that word occurs anywhere in the type of d.
// cc/v4 keeps some qualifiers in types and others only in the syntax.
func orderingQualifier(d *cc.Declarator) string {
	switch {
	case d.IsAtomic():
		return "atomic"
	case d.IsVolatile():
		return "volatile"
	}
	return cmp.Or(writtenQualifier(d), typeQualifier(d.Type(), d))
}

func writtenQualifier(n cc.Node) string {
	found := ""
	walk(n, func(n cc.Node) bool {
		if q, ok := n.(*cc.TypeQualifier); ok {
			found = cmp.Or(found, map[cc.TypeQualifierCase]string{cc.TypeQualifierVolatile: "volatile", cc.TypeQualifierAtomic: "atomic"}[q.Case])
		}
		return true
	})
	return found
}

// typeQualifier looks through typ and the typedefs in it, other than self.
func typeQualifier(typ cc.Type, self *cc.Declarator) string {
	for ; typ != nil; typ = elementOf(typ) {
		if typ.Attributes().IsVolatile() {
			return "volatile"
		}
		if typedef := typ.Typedef(); typedef != nil && typedef != self {
			return orderingQualifier(typedef)
		}
	}
	return ""
}

// elementOf returns what an array holds or a pointer points to, and nil for other types.
func elementOf(typ cc.Type) cc.Type {
	switch typ := typ.(type) {
	case *cc.PointerType:
		return typ.Elem()
	case *cc.ArrayType:
		return typ.Elem()
	}
	return nil
}

// innermost returns what is left of a type without its pointers and arrays.
func innermost(typ cc.Type) cc.Type {
	for elementOf(typ) != nil {
		typ = elementOf(typ)
	}
	return typ
}
