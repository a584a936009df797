// Package loops is the neutral, typed loop tree. Front ends produce it from source
// text and back ends spell it; everything between them is free of any language.
package loops

// A Type is the type of a scalar, or of each lane of a vector.
type Type uint8

// The types. Bool is the result of a comparison and is never stored in memory.
const (
	Bool Type = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
)

// Index is the type of generated counters, subscripts and sizes.
const Index = Int64

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return Int8 <= t && t <= Int64 }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return Int8 <= t && t <= Uint64 }

// Unsigned returns the unsigned counterpart of a signed type, and any other type unchanged.
func (t Type) Unsigned() Type {
	if t.IsSigned() {
		return t - Int8 + Uint8
	}
	return t
}

// Size returns the size of t in bytes.
func (t Type) Size() int {
	return [...]int{Bool: 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8}[t]
}

func (t Type) String() string {
	return [...]string{"invalid", "bool", "int8", "int16", "int32", "int64",
		"uint8", "uint16", "uint32", "uint64", "float32", "float64"}[t]
}
