package model

import (
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// A ShortRow says when the source panics because a row of a slice of slices is too short.
// For t[i][j], with 0 <= j <= i < n, that is if 0 <= j <= i < n and j >= length, in row i.
type ShortRow struct {
	Array    *loops.Var
	Row      presburger.Expr
	Counters []string
	Domain   presburger.Set // in which the source takes the row
	// Margin must not be negative in Domain. In it, the parameter Length stands for the row's own.
	Margin presburger.Expr
	Length string
}
