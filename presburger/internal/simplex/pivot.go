package simplex

import (
	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

// Pivot exchanges the unknown of row r with that of column c. Entry 0 of each row
// is its positive denominator. With u in row r and x in column c,
//
//	2u = 6 + 3x - y            3x = -6 + 2u + y
//	 v = 1 +  x       become   3v = -3 + 2u + y
func Pivot(rows []exact.Vector, r, c int, work *budget.Budget) {
	solved := rows[r]
	solved[0], solved[c] = solved[c], solved[0]
	keepsSign := solved[0].Sign() > 0
	for i, x := range solved {
		if swapped := i == 0 || i == c; swapped != keepsSign {
			solved[i] = x.Neg()
		}
	}
	steps := len(rows) + len(solved)
	for i, row := range rows {
		if factor := row[c]; i != r && !factor.IsZero() {
			row[c] = exact.Int{}
			steps += addMultiple(row, factor, solved)
		}
	}
	work.Spend(steps)
}

// addMultiple adds factor times the value of other to the numerator of row.
func addMultiple(row exact.Vector, factor exact.Int, other exact.Vector) (steps int) {
	steps = 10 + row[1:].Combine(other[0], factor, other[1:])
	if row[0] = row[0].Mul(other[0]); !row[0].IsOne() {
		row.Normalize()
		steps += 2 * len(row)
	}
	return steps
}
