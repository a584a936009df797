package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Interchange swaps two loops.
type Interchange struct{ Loops Loops }

func (s Interchange) String() string { return fmt.Sprintf("interchange(%v)", s.Loops) }

func (s Interchange) apply(e *Editor) error {
	nest, at, err := e.band(s.Loops)
	if err == nil {
		move(nest, at.depths, []int{at.depths[1], at.depths[0]})
	}
	return err
}

// Permute puts loops in the listed order, in the places that they hold between them.
type Permute struct{ Loops Loops }

func (s Permute) String() string { return fmt.Sprintf("permute(%v)", s.Loops) }

func (s Permute) apply(e *Editor) error {
	nest, at, err := e.band(s.Loops)
	if err == nil {
		move(nest, at.depths, slices.Sorted(slices.Values(at.depths)))
	}
	return err
}

func move(nest schedule.Nest, from, to []int) {
	for _, leaf := range nest.Leaves {
		old := slices.Clone(leaf.Path)
		for i := range from {
			leaf.Path[to[i]] = old[from[i]]
		}
	}
}

func setRow(nest schedule.Nest, depth int, row schedule.Row) {
	for i, leaf := range nest.Leaves {
		leaf.Path[depth].At = row[i]
	}
}

// Reverse runs a loop backwards.
type Reverse struct{ Loop Loops }

func (s Reverse) String() string { return fmt.Sprintf("reverse(%v)", s.Loop) }

func (s Reverse) apply(e *Editor) error {
	nest, _, err := e.band(s.Loop)
	if err == nil {
		setRow(nest, nest.Depth, nest.Row(nest.Depth).Map(presburger.Expr.Neg))
	}
	return err
}

// Skew adds Factor times the second loop's iteration to the first's.
type Skew struct {
	Loops  Loops
	Factor int64
}

func (s Skew) String() string { return fmt.Sprintf("skew(%v, %d)", s.Loops, s.Factor) }

func (s Skew) apply(e *Editor) error {
	at, err := e.find(s.Loops)
	if err != nil {
		return err
	}
	skewed, by := at.depths[0], at.depths[1]
	if by > skewed {
		if _, _, err := e.band(s.Loops); err != nil {
			return err
		}
	}
	nest := e.Tree.Around(at.leaf, skewed)
	setRow(nest, skewed, nest.Row(skewed).Combine(1, nest.Row(by), s.Factor))
	return nil
}

// Shift delays a statement by some iterations of a loop. Without a statement, it shifts the whole loop.
type Shift struct {
	Loop Loops
	By   int64
}

func (s Shift) String() string { return fmt.Sprintf("shift(%v, %d)", s.Loop, s.By) }

func (s Shift) apply(e *Editor) error {
	return e.retime(s.Loop, func(at presburger.Expr) presburger.Expr { return at.Plus(s.By) })
}

// Scale spreads a statement's iterations of a loop, so that it runs in every Factor-th.
// Without a statement, it scales the whole loop.
type Scale struct {
	Loop   Loops
	Factor int64
}

func (s Scale) String() string { return fmt.Sprintf("scale(%v, %d)", s.Loop, s.Factor) }

func (s Scale) apply(e *Editor) error {
	return e.retime(s.Loop, func(at presburger.Expr) presburger.Expr { return at.Scale(s.Factor) })
}

// retime changes the iteration of a loop in which its labelled statement runs, or else all of them.
func (e *Editor) retime(l Loops, change func(presburger.Expr) presburger.Expr) error {
	nest, at, err := e.band(l)
	if err != nil {
		return err
	}
	if l.Statement != "" {
		nest.Leaves = []*schedule.Leaf{at.leaf}
	}
	setRow(nest, nest.Depth, nest.Row(nest.Depth).Map(change))
	return nil
}

// Unimodular multiplies the iterations of some loops by a matrix of determinant 1 or -1.
// Without Loops, they are the outermost loops of the region.
type Unimodular struct {
	Matrix [][]int64
	Loops  Loops
}

func (s Unimodular) String() string {
	rows := make([]string, len(s.Matrix))
	for i, row := range s.Matrix {
		rows[i] = list(row)
	}
	if s.Loops.IsZero() {
		return fmt.Sprintf("unimodular(%s)", list(rows))
	}
	return fmt.Sprintf("unimodular(%s, %v)", list(rows), s.Loops)
}

func (s Unimodular) apply(e *Editor) error {
	size := len(s.Matrix)
	if s.Loops.IsZero() {
		root := e.Tree.Root()
		if root.Perfect() < size {
			return fmt.Errorf("the region does not begin with %d loops around all its statements; name the loops after the matrix", size)
		}
		for _, level := range root.Leaves[0].Path[:size] {
			s.Loops.Names = append(s.Loops.Names, level.Loop.Name)
		}
	}
	if len(s.Loops.Names) != size || slices.ContainsFunc(s.Matrix, func(row []int64) bool { return len(row) != size }) {
		return errors.New("the matrix needs one row and one column for each loop")
	}
	nest, at, err := e.band(s.Loops)
	if err != nil {
		return err
	}
	if d := determinant(s.Matrix); d.CmpAbs(big.NewInt(1)) != 0 {
		return fmt.Errorf("the determinant is %v, not 1 or -1", d)
	}
	rows := make([]schedule.Row, size)
	for i := range rows {
		rows[i] = make(schedule.Row, len(nest.Leaves))
		for j, depth := range at.depths {
			rows[i] = rows[i].Combine(1, nest.Row(depth), s.Matrix[i][j])
		}
	}
	for i, depth := range at.depths {
		setRow(nest, depth, rows[i])
	}
	return nil
}

// determinant eliminates over the rationals; the determinant is the product of the pivots.
func determinant(matrix [][]int64) *big.Int {
	rows := make([][]*big.Rat, len(matrix))
	for i, row := range matrix {
		for _, entry := range row {
			rows[i] = append(rows[i], big.NewRat(entry, 1))
		}
	}
	product := big.NewRat(1, 1)
	for k := range rows {
		pivot := slices.IndexFunc(rows[k:], func(row []*big.Rat) bool { return row[k].Sign() != 0 })
		if pivot < 0 {
			return new(big.Int)
		}
		if pivot > 0 {
			rows[k], rows[k+pivot] = rows[k+pivot], rows[k]
			product.Neg(product)
		}
		product.Mul(product, rows[k][k])
		for _, row := range rows[k+1:] {
			factor := new(big.Rat).Quo(row[k], rows[k][k])
			for j := range row {
				row[j].Sub(row[j], new(big.Rat).Mul(factor, rows[k][j]))
			}
		}
	}
	return product.Num()
}

// Schedule puts new loops around a loop, and says for each statement inside it in which
// iterations of them an instance runs. The old loops stay inside, to order the instances
// that tie, and vanish where there are none. Without a Loop, the new loops go around the region.
type Schedule struct {
	Loop       Loops
	Names      []string
	Placements []Placement
}

// A Placement is one statement's iteration of each new loop, in terms of its counters.
type Placement struct {
	Statement string
	At        []presburger.Expr
}

func (p Placement) String() string { return p.Statement + ": " + list(p.At) }

func (s Schedule) String() string {
	if s.Loop.IsZero() {
		return fmt.Sprintf("schedule(%s, %s)", list(s.Names), join(s.Placements, ", "))
	}
	return fmt.Sprintf("schedule(%v, %s, %s)", s.Loop, list(s.Names), join(s.Placements, ", "))
}

func (s Schedule) apply(e *Editor) (err error) {
	nest := e.Tree.Root()
	if !s.Loop.IsZero() {
		if nest, _, err = e.band(s.Loop); err != nil {
			return err
		}
	}
	if len(s.Names) > maxDepth {
		return tooDeep()
	}
	rows, err := s.rows(e, nest)
	if err != nil {
		return err
	}
	for i, name := range s.Names {
		if depth := nest.Leaves[0].Depth(name); depth >= 0 && depth < nest.Depth+i {
			return fmt.Errorf("an outer loop is already named %s", name)
		}
		nest.Insert(nest.Depth+i, &schedule.Loop{Name: name}, rows[i])
	}
	nest.Prune()
	renameShadowing(nest)
	return nil
}

func (s Schedule) rows(e *Editor, nest schedule.Nest) ([]schedule.Row, error) {
	if len(s.Placements) != len(nest.Leaves) {
		return nil, fmt.Errorf("%s has %d statements, but %d are placed", cmp.Or(s.Loop.String(), "the region"), len(nest.Leaves), len(s.Placements))
	}
	rows := make([]schedule.Row, len(s.Names))
	for _, leaf := range nest.Leaves {
		i := slices.IndexFunc(s.Placements, func(p Placement) bool { return p.Statement == leaf.Name })
		if i < 0 || len(s.Placements[i].At) != len(s.Names) {
			return nil, fmt.Errorf("%s needs one expression for each of %s", leaf.Name, list(s.Names))
		}
		for k, at := range s.Placements[i].At {
			if err := e.checkNames(leaf, at.Vars()); err != nil {
				return nil, err
			}
			rows[k] = append(rows[k], at)
		}
	}
	return rows, nil
}

func (e *Editor) checkNames(leaf *schedule.Leaf, names []string) error {
	for _, name := range names {
		isParam := slices.ContainsFunc(e.Tree.Region.Params, func(p *model.Param) bool { return p.Name == name })
		if !isParam && !slices.Contains(leaf.Counters(), name) {
			return fmt.Errorf("%s is neither a counter of %s nor a size", name, leaf.Name)
		}
	}
	return nil
}

// renameShadowing renames each loop in the nest that has the name of one around it.
func renameShadowing(nest schedule.Nest) {
	for _, leaf := range nest.Leaves {
		for depth := nest.Depth; depth < len(leaf.Path); depth++ {
			if loop := leaf.Path[depth].Loop; leaf.Depth(loop.Name) < depth {
				loop.Name = nest.UnusedName(loop.Name)
			}
		}
	}
}
