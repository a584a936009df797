// Package model is the polyhedral model of a region: its statements, the instances of
// each, and the array cells that an instance reads and writes.
//
// Sets and expressions are written over names. A statement's counters and the region's
// parameters have distinct names, each an identifier.
package model

import (
	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// A Region is the model of a loops.Region. It is exact wherever Assumed holds, the
// Narrow indices fit and no written array overlaps another.
type Region struct {
	Source     *loops.Region
	Params     []*Param
	Arrays     []*Array
	Statements []*Statement // in textual order

	// Assumed is the condition on the parameters under which no index computation wraps and
	// every inner subscript of a written array stays within its extent. In a flat array with a
	// fixed offset, as in a[off + i*n + j], that range starts at the offset.
	Assumed presburger.Set
	Narrow  []NarrowIndex

	// The source does not panic if the parameters lie in each set of Safe, none of the
	// Margins is ever negative, and no row is one of the ShortRows.
	Safe      []presburger.Set
	Margins   []Offset
	ShortRows []ShortRow
}

// MaxParameter is the largest magnitude that any parameter may have in a kernel.
const MaxParameter = 1 << 40

// A Param is an integer that the region does not change and that sets and subscripts use.
type Param struct {
	Name string
	Var  *loops.Var // its value in a kernel, of type loops.Index

	// Value is what a kernel declares Var from, or nil if Var is passed in. It is a Shared
	// scalar, or a function of earlier parameters that is safe once they are in Range.
	Value *loops.Expr
	// Range is the part of Assumed that keeps arithmetic on the parameter from
	// overflowing. It is empty if the parameter's type is narrow enough.
	Range []presburger.Constraint
}

// An Offset is a polynomial, such as i*n + j, over a domain. No affine condition bounds it.
type Offset struct {
	Domain              presburger.Set
	Subscripts, Extents []presburger.Expr // the polynomial is their flat offset
}

// A NarrowIndex is a polynomial that the source computes in a type that wraps outside [Min, Max].
type NarrowIndex struct {
	Offset
	Min, Max int64
}

// An Array is storage that statements access. A scalar that the region assigns is an
// array of rank 0; one that it only reads stays a loops.Load in the statement's value.
// A variable that is only read is one Array for each shape that it is read in.
type Array struct {
	Name    string // unique in the region
	Var     *loops.Var
	Rank    int               // exceeds Var.Rank for a flat array that was delinearised
	Extents []presburger.Expr // of all dimensions but the first, over the parameters
	LiveOut bool
}

// An Access names one cell for each instance of a statement.
type Access struct {
	Array      *Array
	Subscripts []presburger.Expr
	// Conditional is set if data decides whether the source touches the cell, which
	// therefore may not exist.
	Conditional bool
	Pos         diag.Pos
}

// A Loop is a loop of the source. Statements in one loop share the pointer.
type Loop struct {
	Counter string
	Falling bool
	Pos     diag.Pos
}

// A Statement is one assignment, run once for each point of its domain:
//
//	if Guard { Write = Value }
//
// Guard and Value refer to Reads and to the counters by loops.Operand and loops.Counter nodes.
type Statement struct {
	Name   string  // S0, S1, ...
	Loops  []*Loop // outermost first
	Domain presburger.Set

	Write Access
	Reads []Access // distinct; a guarded statement reads its target, whose value it may keep
	Value *loops.Expr
	Guard *loops.Expr // nil unless the assignment depends on data
	Pos   diag.Pos

	// Reassociates is set if the user lets floating-point reductions be regrouped.
	Reassociates bool
}

// Counters returns the names of the statement's counters, outermost first.
func (s *Statement) Counters() []string {
	names := make([]string, len(s.Loops))
	for i, loop := range s.Loops {
		names[i] = loop.Counter
	}
	return names
}

// Innermost returns the loop directly around the statement, or nil.
func (s *Statement) Innermost() *Loop {
	if len(s.Loops) == 0 {
		return nil
	}
	return s.Loops[len(s.Loops)-1]
}

// Accesses returns the write followed by the reads.
func (s *Statement) Accesses() []Access { return append([]Access{s.Write}, s.Reads...) }
