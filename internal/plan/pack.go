package plan

import (
	"cmp"
	"fmt"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Pack copies the cells that a statement reads through one operand into a buffer, B_pack
// for B, at the start of each iteration of a loop. The buffer has one dimension for each
// inner loop in which the operand varies, so the statement walks it in order. Invariant
// factors and conversions, as in alpha * A[i][k], are applied once, while copying.
type Pack struct {
	Loop    Loops // with its statement
	Operand Operand
}

// An Operand is an array access in terms of a statement's counters.
type Operand struct {
	Array      string
	Subscripts []presburger.Expr
}

func (o Operand) String() string { return o.Array + "[" + join(o.Subscripts, "][") + "]" }

func (s Pack) String() string { return fmt.Sprintf("pack(%v, %v)", s.Loop, s.Operand) }

func (s Pack) apply(e *Editor) error {
	at, err := e.find(s.Loop)
	if err != nil {
		return err
	}
	nest := e.Tree.Around(at.leaf, at.depths[0])
	for _, leaf := range nest.Leaves {
		number := slices.IndexFunc(leaf.Reads, func(a model.Access) bool {
			return a.Array.Name == s.Operand.Array && schedule.Row(a.Subscripts).Equal(s.Operand.Subscripts)
		})
		if number >= 0 && leaf.Role == schedule.Compute && (s.Loop.Statement == "" || leaf == at.leaf) {
			return e.pack(nest, leaf, number)
		}
	}
	return fmt.Errorf("no statement inside %v reads %v", s.Loop, s.Operand)
}

func (e *Editor) pack(scope schedule.Nest, user *schedule.Leaf, number int) error {
	read, placed := user.Reads[number], user.Place().Reads[number]
	if b := e.Tree.Buffer(read.Array); read.Conditional || b != nil && b.Packed {
		return fmt.Errorf("%s is read only under a condition, or is packed already", read.Array.Name)
	}
	varying := varyingDepths(scope, user, placed.Subscripts)
	if len(varying) == 0 {
		return fmt.Errorf("%v is a single cell inside %s", read, scope.Loop().Name)
	}
	copyOrder, layout := packOrders(user, placed, varying)
	copied := Foldable(user.Statement, number)
	cell := e.addFiller(scope, user, read.Array.Name+"_pack", copied, copyOrder, layout)
	user.Edit(func(changed *model.Statement) {
		changed.Reads[number] = cell
		changed.Value = changed.Value.Replace(copied, operand(copied.Type, number))
	})
	return nil
}

// varyingDepths returns the loops inside the scope that some placed expressions depend on.
func varyingDepths(scope schedule.Nest, user *schedule.Leaf, placed schedule.Row) (depths []int) {
	for depth := scope.Depth + 1; depth < len(user.Path); depth++ {
		if placed.Uses(schedule.Dim(depth)) {
			depths = append(depths, depth)
		}
	}
	return depths
}

// addFiller adds a buffer, and a leaf that fills it with a part of the user's value. The buffer's
// dimensions and the filler's loops are the user's loops at the given depths. It returns the user's cell.
func (e *Editor) addFiller(scope schedule.Nest, user *schedule.Leaf, name string, part *loops.Expr, order, layout []int) model.Access {
	buffer := e.addBuffer(name, part.Type, max(len(layout), 1))
	buffer.Packed, buffer.Scope = true, scope.Loop().Name
	reads := user.ReadsIn(part)
	cell := model.Access{Array: buffer.Array, Subscripts: make([]presburger.Expr, buffer.Array.Rank), Pos: user.Pos}
	if len(reads) > 0 {
		cell.Pos = reads[0].Pos
	}
	for i, depth := range layout {
		cell.Subscripts[i] = user.Path[depth].At
	}

	filler := &schedule.Leaf{Source: user.Source, Role: schedule.Pack, Path: slices.Clone(user.Path[:scope.Depth+1])}
	filler.Statement = &model.Statement{Name: buffer.Array.Name, Loops: user.Loops, Domain: user.Domain, Pos: cell.Pos,
		Write: cell, Reads: reads, Value: schedule.Renumber(part, user.Reads, reads)}
	for _, depth := range order {
		loop := *user.Path[depth].Loop
		if loop.Mark != schedule.Vector {
			loop = schedule.Loop{Name: loop.Name}
		}
		filler.Path = append(filler.Path, schedule.Level{Loop: &loop, At: user.Path[depth].At})
	}
	// The buffer is filled as late as it can be: just before the part of the body that uses it.
	for _, child := range e.Tree.Around(user, scope.Depth).Body().Children() {
		if slices.Contains(child.Leaves, user) {
			e.Tree.Replace(child.Leaves[:1], filler, child.Leaves[0])
		}
	}
	return cell
}

// packOrders returns the order of the copying loops, which follows the source array, and of
// the buffer's dimensions, which follows the user's loops. Both end with the same loop: the
// vector loop if the operand varies in it, or else the one that is contiguous in the source.
func packOrders(user *schedule.Leaf, placed model.Access, varying []int) (copyOrder, layout []int) {
	rank := func(depth int) (dimension int, step int64) {
		if user.Path[depth].Loop.Mark == schedule.Vector {
			return len(placed.Subscripts), 0
		}
		dimension = slices.IndexFunc(placed.Subscripts, func(e presburger.Expr) bool { return e.Uses(schedule.Dim(depth)) })
		step = placed.Subscripts[dimension].Coefficient(schedule.Dim(depth))
		return dimension, max(step, -step)
	}
	copyOrder = slices.Clone(varying)
	slices.SortStableFunc(copyOrder, func(a, b int) int {
		dimensionA, stepA := rank(a)
		dimensionB, stepB := rank(b)
		return cmp.Or(cmp.Compare(dimensionA, dimensionB), cmp.Compare(stepB, stepA))
	})
	last := copyOrder[len(copyOrder)-1]
	return copyOrder, append(slices.DeleteFunc(varying, func(depth int) bool { return depth == last }), last)
}

func operand(t loops.Type, number int) *loops.Expr {
	return &loops.Expr{Op: loops.Operand, Type: t, Int: int64(number)}
}

// Foldable returns the largest part of the statement's value that depends on one read alone
// and is always evaluated. All uses of the read must go through it.
func Foldable(s *model.Statement, number int) *loops.Expr {
	read := operand(s.Reads[number].Array.Var.Type, number)
	var parts []*loops.Expr
	plain := s.Guard != nil
	s.Value.Walk(func(e *loops.Expr) bool {
		usesRead, usesOther := false, false
		e.Walk(func(node *loops.Expr) bool {
			usesRead = usesRead || node.Same(read)
			usesOther = usesOther || node.Op == loops.Counter || node.Op == loops.Operand && !node.Same(read)
			return true
		})
		if usesRead && !usesOther && e.Type != loops.Bool {
			parts = append(parts, e)
			return false
		}
		plain = plain || usesRead && (e.Op == loops.Select || e.Op == loops.And || e.Op == loops.Or)
		return usesRead
	})
	if plain || len(parts) == 0 || slices.ContainsFunc(parts, func(e *loops.Expr) bool { return !e.Same(parts[0]) }) {
		return read
	}
	return parts[0]
}
