package plan

import (
	"fmt"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// maxCopies bounds how many instances one iteration of a leaf's point loops may hold,
// and with it the size of the generated code.
const maxCopies = 4096

// tileSuffix ends the name of a loop over tiles.
const tileSuffix = "_tile"

// Tile cuts loops into pieces of the given sizes. The new loops over the pieces, i_tile for
// i, go outside the outermost of them, in the listed order.
type Tile struct {
	Loops Loops
	Sizes []int64
}

func (s Tile) String() string { return fmt.Sprintf("tile(%v, %s)", s.Loops, join(s.Sizes, ", ")) }

func (s Tile) apply(e *Editor) error {
	nest, at, err := e.band(s.Loops)
	if err != nil {
		return err
	}
	for i, size := range s.Sizes {
		tiles := nest.Row(at.depths[i] + i).Map(func(at presburger.Expr) presburger.Expr { return at.FloorDiv(size) })
		nest.Insert(nest.Depth+i, &schedule.Loop{Name: nest.UnusedName(s.Loops.Names[i] + tileSuffix)}, tiles)
	}
	nest.Prune()
	return nil
}

// Parallel shares a loop's iterations among threads. Loops directly inside each other are shared out together.
type Parallel struct{ Loops Loops }

func (s Parallel) String() string { return fmt.Sprintf("parallel(%v)", s.Loops) }

func (s Parallel) apply(e *Editor) error {
	at, err := e.find(s.Loops)
	for i := range at.depths {
		at.loop(i).Mark = schedule.Parallel
	}
	return err
}

// Wavefront turns the first of two loops into one named wave, over their anti-diagonals,
// and runs the second in parallel.
type Wavefront struct{ Loops Loops }

func (s Wavefront) String() string { return fmt.Sprintf("wavefront(%v)", s.Loops) }

func (s Wavefront) apply(e *Editor) error {
	nest, at, err := e.band(s.Loops)
	if err != nil {
		return err
	}
	outer, inner := at.depths[0], at.depths[1]
	if outer > inner {
		return fmt.Errorf("%s must be outside %s", s.Loops.Names[0], s.Loops.Names[1])
	}
	setRow(nest, outer, nest.Row(outer).Combine(1, nest.Row(inner), 1))
	at.loop(0).Name = nest.UnusedName("wave")
	at.loop(1).Mark = schedule.Parallel
	return nil
}

// Unroll repeats a loop's body Count times in each iteration of a new loop, i_block for i.
type Unroll struct {
	Loop  Loops
	Count int64
}

func (s Unroll) String() string { return fmt.Sprintf("unroll(%v, %d)", s.Loop, s.Count) }

func (s Unroll) apply(e *Editor) error {
	return e.stripMine(s.Loop, s.Count, schedule.Unrolled, func(_ *schedule.Leaf, depth int) int { return depth + 1 })
}

// Jam unrolls a loop and fuses the copies of the loops inside it.
type Jam struct {
	Loop  Loops
	Count int64
}

func (s Jam) String() string { return fmt.Sprintf("jam(%v, %d)", s.Loop, s.Count) }

func (s Jam) apply(e *Editor) error {
	return e.stripMine(s.Loop, s.Count, schedule.Unrolled, func(leaf *schedule.Leaf, _ int) int {
		if isVectorised(leaf) {
			return len(leaf.Path) - 1
		}
		return len(leaf.Path)
	})
}

// Accumulators jams the loop of a reduction, and gives each copy a partial result of its own.
type Accumulators struct {
	Loop  Loops
	Count int64
}

func (s Accumulators) String() string { return fmt.Sprintf("accumulators(%v, %d)", s.Loop, s.Count) }

func (s Accumulators) apply(e *Editor) error {
	nest, _, err := e.band(s.Loop)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(nest.Leaves, func(leaf *schedule.Leaf) bool {
		return deps.ReductionOf(leaf.Statement) != deps.NotReduction && !leaf.Write.Uses(leaf.Path[nest.Depth].At.Vars()...)
	}) {
		return fmt.Errorf("%v carries no reduction that may be regrouped; one of floating-point numbers needs --reassociate", s.Loop)
	}
	if err := Jam(s).apply(e); err != nil {
		return err
	}
	for _, leaf := range nest.Leaves {
		leaf.Path[leaf.Depth(s.Loop.Names[0])].Loop.Accumulators = true
	}
	return nil
}

// Vectorise jams Count iterations of a loop and runs them in one or more vectors.
type Vectorise struct {
	Loop  Loops
	Count int64
}

func (s Vectorise) String() string { return fmt.Sprintf("vectorise(%v, %d)", s.Loop, s.Count) }

func (s Vectorise) apply(e *Editor) error {
	nest, _, err := e.band(s.Loop)
	if err != nil {
		return err
	}
	for _, leaf := range nest.Leaves {
		if isVectorised(leaf) {
			return fmt.Errorf("%s is already vectorised", leaf.Name)
		}
		if leaf.LaneSize() == 0 {
			return fmt.Errorf("%s (%v) has a division that could trap in a spare lane", leaf.Name, leaf.Pos)
		}
	}
	return e.stripMine(s.Loop, s.Count, schedule.Vector, func(leaf *schedule.Leaf, _ int) int { return len(leaf.Path) })
}

func isVectorised(leaf *schedule.Leaf) bool {
	return leaf.Path[len(leaf.Path)-1].Loop.Mark == schedule.Vector
}

// stripMine makes a loop count blocks of the given size, and inserts a marked point loop
// within the block at the depth that place chooses for each leaf.
func (e *Editor) stripMine(l Loops, size int64, mark schedule.Mark, place func(leaf *schedule.Leaf, depth int) int) error {
	nest, _, err := e.band(l)
	if err != nil {
		return err
	}
	blockOf := func(at presburger.Expr) presburger.Expr { return at.FloorDiv(size) }
	if first, length, fixed := nest.Range(nest.Row(nest.Depth)); fixed && length <= size { // one block holds all
		setRow(nest, nest.Depth, nest.Row(nest.Depth).Map(func(at presburger.Expr) presburger.Expr { return at.Plus(-first) }))
		blockOf = func(presburger.Expr) presburger.Expr { return presburger.Expr{} }
	}
	name := nest.Loop().Name
	nest.Loop().Name = nest.UnusedName(name + "_block")
	var point *schedule.Loop
	for i, leaf := range nest.Leaves {
		if copies(leaf)*size > maxCopies {
			return fmt.Errorf("%s would be repeated more than %d times", leaf.Name, maxCopies)
		}
		depth, at := place(leaf, nest.Depth), leaf.Path[nest.Depth].At
		// Neighbours that stand at the same place share the point loop.
		if i == 0 || nest.Leaves[i-1].Depth(name) != depth || schedule.Shared(nest.Leaves[i-1], leaf) < depth {
			point = &schedule.Loop{Name: name, Mark: mark, Size: size}
		}
		leaf.Path[nest.Depth].At = blockOf(at)
		leaf.Path = slices.Insert(leaf.Path, depth, schedule.Level{Loop: point, At: at.Sub(blockOf(at).Scale(size))})
	}
	nest.Prune()
	return nil
}

func copies(leaf *schedule.Leaf) int64 {
	product := int64(1)
	for _, level := range leaf.Path {
		if level.Loop.IsPoint() {
			product *= level.Loop.Size
		}
	}
	return product
}
