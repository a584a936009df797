package extract

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// markReadable clears Conditional on the reads that are safe whatever the data, so that they need
// neither a branch nor a mask. A cell exists if it lies between the start of its array and a
// neighbour that the statement is sure to touch, as t[i-1][j-1] does in
//
//	t[i][j] = same ? t[i-1][j-1] + 1 : ...
func markReadable(s *model.Statement) {
	var certain []model.Access
	for _, a := range s.Accesses() {
		if !a.Conditional && a.Array.Var.Rows == nil {
			certain = append(certain, a)
		}
	}
	for i, read := range s.Reads {
		precedes := func(sure model.Access) bool {
			return sure.Array == read.Array && slices.EqualFunc(read.Subscripts, sure.Subscripts, func(own, other presburger.Expr) bool {
				gap := other.Sub(own)
				return gap.IsConstant() && gap.Constant() >= 0 && s.Domain.Implies(presburger.GE(own, presburger.Expr{}))
			})
		}
		if read.Conditional && !read.SameCell(s.Write) && slices.ContainsFunc(certain, precedes) {
			s.Reads[i].Conditional = false
		}
	}
}
