package loops

import "slices"

// A Port is a variable through which a harness gives data to the code that it runs, or takes
// results. Its Source is that of the region's Var, if there is one.
//
// The harness hands over one address for each port. That of an array is its element 0, or its
// table of rows. That of a scalar has two cells: the value before, and the value after.
type Port struct {
	*Var
	Label string // the user's name for it

	// Lengths are those of an array's dimensions, over scalar ports. The first is nil if unknown.
	Lengths []*Expr
	// Record is the size in bytes of each element of an array of structs, which has no Type.
	Record int64
	// Bounded is set for an array that the program owns, and that cannot outgrow its first length.
	Bounded bool
	// Sliced is set for an array that has exactly its Lengths, and that the program cannot overrun.
	Sliced bool
	// Boolean is set if the only values are 0 and 1.
	Boolean bool

	// Value is what the program computes an integer scalar from, over other ports, or nil.
	Value *Expr
	// Sealed is set if the program takes no data through the port.
	Sealed bool
}

// ResultName is the Source of the ports that hold what a function returns.
const ResultName = "return"

// NewPort returns the port of a scalar.
func NewPort(name, source string, typ Type) *Port {
	return &Port{Var: &Var{Name: name, Source: source, Type: typ}, Label: source}
}

// PortOf returns the port that stands for a variable of a region, or nil.
func PortOf(ports []*Port, v *Var) *Port {
	i := slices.IndexFunc(ports, func(p *Port) bool { return p.Source == v.Source })
	if i < 0 && v.Shared && v.Element == nil { // its Source may wrap the name in a test
		i = slices.IndexFunc(ports, func(p *Port) bool { return p.Name == v.Name })
	}
	if i < 0 {
		return nil
	}
	return ports[i]
}

// A Stub is a source file in which a harness can run one piece of code by itself.
type Stub struct {
	Ports  []*Port
	File   *File
	Region *Region // where the region stands in File; nil if the code is a function
}
