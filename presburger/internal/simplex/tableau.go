// Package simplex solves linear programs exactly, over the rationals.
package simplex

import (
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

// The entries of a row.
const (
	denominator = iota
	constant
	firstColumn
)

// A Tableau is a non-empty polyhedron, held as a stack of inequalities, together
// with one of its points.
//
// Its unknowns are the variables, which are free, followed by the values of the
// inequalities, which must not be negative. Each unknown owns a column or a row,
// and a row gives its unknown as an affine function of the columns. The sample point
// sets every column to 0. Pushing s = x + y - 2 >= 0 adds a row whose sample value
// is -2, and a pivot repairs it:
//
//	     1  x  y             1  s  y
//	s   -2  1  1        x    2  1 -1
//
// See Detlefs, Nelson and Saxe, "Simplify: a theorem prover for program checking" (2005).
type Tableau struct {
	rows         []exact.Vector
	rowOwner     []int
	columnOwner  []int   // indexed like a row
	places       []place // by unknown
	inequalities []exact.Vector
	spare        exact.Vector // the last row dropped, for reuse
	work         *budget.Budget
}

type place struct {
	inRow bool
	index int
}

// New returns the tableau of the inequalities form >= 0 over dim variables, or nil
// if they have no rational solution. It keeps the forms, which must not change.
func New(dim int, inequalities []exact.Vector, work *budget.Budget) *Tableau {
	t := &Tableau{columnOwner: make([]int, firstColumn+dim), work: work}
	for v := range dim {
		t.columnOwner[firstColumn+v] = v
		t.places = append(t.places, place{index: firstColumn + v})
	}
	for _, form := range inequalities {
		if !t.Push(form) {
			return nil
		}
	}
	return t
}

// Dim returns the number of variables.
func (t *Tableau) Dim() int { return len(t.columnOwner) - firstColumn }

// Inequalities returns the stack of inequalities. The caller must not modify it.
func (t *Tableau) Inequalities() []exact.Vector { return t.inequalities }

// Coordinate returns the value of variable v at the sample point.
func (t *Tableau) Coordinate(v int) exact.Fraction {
	if p := t.places[v]; p.inRow {
		return t.value(p.index)
	}
	return exact.Fraction{Den: exact.New(1)}
}

// Push adds the inequality form >= 0. If that would leave no point, it adds nothing
// and returns false.
func (t *Tableau) Push(form exact.Vector) bool {
	r := t.addRow(form)
	for pivots := 0; t.rows[r][constant].Sign() < 0; pivots++ {
		c, direction := t.enteringColumn(r, pivots)
		if direction == 0 {
			t.dropRow(r)
			return false
		}
		leaving := t.blockingRow(c, direction, r)
		if leaving < 0 || t.distance(r, c).Cmp(t.distance(leaving, c)) <= 0 {
			t.pivot(r, c)
			break
		}
		t.pivot(leaving, c)
	}
	t.inequalities = append(t.inequalities, form)
	return true
}

// Pop removes the inequality that was pushed last.
func (t *Tableau) Pop() {
	t.inequalities = t.inequalities[:len(t.inequalities)-1]
	last := &t.places[len(t.places)-1]
	if c := last.index; !last.inRow {
		r := t.blockingRow(c, 1, -1)
		if r < 0 {
			r = t.blockingRow(c, -1, -1)
		}
		if r < 0 {
			r = slices.IndexFunc(t.rows, func(row exact.Vector) bool { return !row[c].IsZero() })
		}
		t.pivot(r, c)
	}
	t.dropRow(last.index)
}

// Max returns the maximum of form and moves the sample point there. It returns
// false if form is unbounded.
func (t *Tableau) Max(form exact.Vector) (exact.Fraction, bool) {
	r := t.addRow(form)
	defer t.dropRow(r)
	for pivots := 0; ; pivots++ {
		c, direction := t.enteringColumn(r, pivots)
		if direction == 0 {
			return t.value(r), true
		}
		leaving := t.blockingRow(c, direction, r)
		if leaving < 0 {
			return exact.Fraction{}, false
		}
		t.pivot(leaving, c)
	}
}

// Min is like Max, for the minimum.
func (t *Tableau) Min(form exact.Vector) (exact.Fraction, bool) {
	value, bounded := t.Max(form.Neg())
	value.Num = value.Num.Neg()
	return value, bounded
}

func (t *Tableau) isFree(unknown int) bool { return unknown < t.Dim() }

func (t *Tableau) value(r int) exact.Fraction {
	return exact.Fraction{Num: t.rows[r][constant], Den: t.rows[r][denominator]}
}

// distance returns how far column c must move to make row r zero.
func (t *Tableau) distance(r, c int) exact.Fraction {
	return exact.Fraction{Num: t.rows[r][constant].Abs(), Den: t.rows[r][c].Abs()}
}

// enteringColumn returns a column that can move, up (1) or down (-1), to raise
// row r. The direction is 0 if there is none. It takes the steepest column, which is
// fast but may cycle, so after many pivots for one row it takes the earliest unknown.
// With the same tie-break in blockingRow that is Bland's rule, which ends.
func (t *Tableau) enteringColumn(r, pivots int) (column, direction int) {
	row, greedy := t.rows[r], pivots < len(t.rows)
	for c := firstColumn; c < len(row); c++ {
		sign, owner := row[c].Sign(), t.columnOwner[c]
		if sign == 0 || sign < 0 && !t.isFree(owner) {
			continue
		}
		if direction == 0 || greedy && row[c].Abs().Cmp(row[column].Abs()) > 0 || !greedy && owner < t.columnOwner[column] {
			column, direction = c, sign
		}
	}
	return column, direction
}

// blockingRow returns the inequality, other than row skip, that first becomes tight
// as column c moves in the given direction, or -1 if none does.
func (t *Tableau) blockingRow(c, direction, skip int) int {
	best := -1
	for r, row := range t.rows {
		if row[c].Sign() != -direction || r == skip || t.isFree(t.rowOwner[r]) {
			continue
		}
		if best >= 0 {
			order := t.distance(r, c).Cmp(t.distance(best, c))
			if order > 0 || order == 0 && t.rowOwner[r] > t.rowOwner[best] {
				continue
			}
		}
		best = r
	}
	return best
}

func (t *Tableau) pivot(r, c int) {
	Pivot(t.rows, r, c, t.work)
	t.rowOwner[r], t.columnOwner[c] = t.columnOwner[c], t.rowOwner[r]
	t.places[t.rowOwner[r]] = place{inRow: true, index: r}
	t.places[t.columnOwner[c]] = place{index: c}
}

// addRow makes form the last unknown and returns its row.
func (t *Tableau) addRow(form exact.Vector) int {
	row := append(t.spare[:0], make(exact.Vector, len(t.columnOwner))...)
	t.spare = nil
	row[denominator], row[constant] = exact.New(1), form[0]
	steps := 40 + 4*len(row)
	for v, coefficient := range form[1:] {
		if coefficient.IsZero() {
			continue
		}
		factor := coefficient.Mul(row[denominator])
		if p := t.places[v]; p.inRow {
			steps += addMultiple(row, factor, t.rows[p.index])
		} else {
			row[p.index] = row[p.index].Add(factor)
		}
	}
	t.work.Spend(steps)
	r := len(t.rows)
	t.rows = append(t.rows, row)
	t.rowOwner = append(t.rowOwner, len(t.places))
	t.places = append(t.places, place{inRow: true, index: r})
	return r
}

// dropRow removes the last unknown, which owns row r.
func (t *Tableau) dropRow(r int) {
	last := len(t.rows) - 1
	t.spare, t.rows[r], t.rowOwner[r] = t.rows[r], t.rows[last], t.rowOwner[last]
	t.places[t.rowOwner[r]].index = r
	t.rows, t.rowOwner, t.places = t.rows[:last], t.rowOwner[:last], t.places[:len(t.places)-1]
}
