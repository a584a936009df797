package loops

import "polyloop/internal/diag"

// A Var is a scalar or an array. Its identity is its address: names may repeat, and
// a back end renames as it must.
type Var struct {
	Name  string // an ASCII identifier, as close to the user's spelling as possible
	Type  Type   // of the scalar, of each element, or of each lane
	Lanes int    // above 0 for a generated vector temporary
	Pos   diag.Pos

	// Phrase is what a diagnostic calls a variable that the user did not write, such as "the pointer p".
	Phrase string

	// Source is the text that denotes the variable where the region stands, such as
	// "n", "g->size" or "N". It is empty for a scalar that is declared inside the region.
	Source string

	// Rank is the number of subscripts in the source: 0 for a scalar, 1 for a pointer.
	Rank int
	// Extents are the lengths of all dimensions but the first, as read-only scalars.
	Extents []*Var
	// Rows is set for an array of rank 2 that the source reaches through a pointer for each row.
	// It is the table of those pointers, and has the same Source. Such an array needs no Extents.
	Rows *Var

	// Element is the invariant array element that a scalar stands for, as start[i] does, or nil.
	Element *Expr

	// Hint is the likely value of an integer scalar (a size macro's value today), or
	// the declared length of an array's first dimension. It steers speed only; 0 is unknown.
	Hint int64

	// Shared is set for a scalar that a pointer may reach: a global, a field, or a
	// local whose address is taken. Its address takes part in the overlap check.
	Shared bool
	// LiveOut is set unless the value that the region leaves is provably never read.
	LiveOut bool
}

// FirstValue returns what a scalar that is not Shared holds before the region, as an input that nothing changes.
func (v *Var) FirstValue() *Expr {
	return Ref(&Var{Name: v.Name + "_first", Type: v.Type, Source: v.Source, Pos: v.Pos})
}
