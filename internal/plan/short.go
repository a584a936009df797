package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A shortForm is a step that leaves out what follows from the tree. It applies the full steps
// that it stands for, and only these are recorded.
type shortForm interface{ short() }

func (vectoriseOnce) short() {}
func (fuseNamesakes) short() {}
func (splitLoop) short()     {}
func (packArray) short()     {}
func (expandFully) short()   {}
func (scheduleByMap) short() {}

// vectoriseOnce fills one vector of the target.
type vectoriseOnce struct{ Loop Loops }

func (s vectoriseOnce) String() string { return fmt.Sprintf("vectorise(%v)", s.Loop) }

func (s vectoriseOnce) apply(e *Editor) error {
	nest, _, err := e.band(s.Loop)
	if err != nil {
		return err
	}
	widest := 1
	for _, leaf := range nest.Leaves {
		widest = max(widest, leaf.LaneSize())
	}
	return e.apply(Vectorise{s.Loop, int64(max(e.VectorBytes/widest, 1))})
}

// fuseNamesakes joins all neighbouring loops of one name or, given a statement, its loop and the next.
type fuseNamesakes struct{ Loop Loops }

func (s fuseNamesakes) String() string { return fmt.Sprintf("fuse(%v)", s.Loop) }

func (s fuseNamesakes) apply(e *Editor) error {
	name, before := s.Loop.Names[0], len(e.Applied)
	for i := 1; i < len(e.Tree.Leaves); i++ {
		last, next := e.Tree.Leaves[i-1], e.Tree.Leaves[i]
		depth := schedule.Shared(last, next)
		if last.Depth(name) != depth || next.Depth(name) != depth {
			continue
		}
		isLabelled := func(leaf *schedule.Leaf) bool { return leaf.Name == s.Loop.Statement }
		if s.Loop.Statement != "" && (len(e.Applied) > before || !slices.ContainsFunc(e.Tree.Around(last, depth).Leaves, isLabelled)) {
			continue
		}
		if err := e.apply(Fuse{Loops{last.Name, s.Loop.Names}, Loops{next.Name, s.Loop.Names}}); err != nil {
			return err
		}
	}
	if len(e.Applied) == before {
		return fmt.Errorf("no loop %v is directly followed by another %s; name both loops, as in fuse(S0.i, S1.j)", s.Loop, name)
	}
	return nil
}

// splitLoop makes two loops of one: for the values of its counter below At, and for the others.
type splitLoop struct {
	Loop Loops
	At   presburger.Expr
}

func (s splitLoop) String() string { return fmt.Sprintf("split(%v, %v)", s.Loop, s.At) }

func (s splitLoop) apply(e *Editor) error {
	name := s.Loop.Names[0]
	if _, err := e.leaf(name); err == nil {
		return fmt.Errorf("a statement is split by a condition, as in split(%s, i < %v)", name, s.At)
	}
	nest, at, err := e.band(s.Loop)
	if err != nil {
		return err
	}
	where := presburger.Where(presburger.LT(presburger.Var(name), s.At))
	var below, others []string
	for _, leaf := range nest.Leaves {
		if err := e.checkNames(leaf, where.Params()); err != nil {
			return err
		}
		switch whole := leaf.Name; {
		case leaf.Domain.IsSubset(where):
			below = append(below, whole)
		case leaf.Domain.Intersect(where).IsEmpty():
			others = append(others, whole)
		default:
			if err := e.apply(Split{whole, where}); err != nil {
				return err
			}
			below, others = append(below, whole+"a"), append(others, whole+"b")
		}
	}
	if len(below) == 0 || len(others) == 0 {
		return fmt.Errorf("all iterations lie on one side of %v; tile(%v, SIZE) cuts a loop into pieces of a size", s.At, s.Loop)
	}
	if at.leaf.Path[nest.Depth].At.Coefficient(name) < 0 {
		below, others = others, below
	}
	return e.apply(Distribute{e.Name(at.leaf, name), [][]string{below, others}})
}

// packArray packs the only operand of an array. Without a Loop, it does so for each tile of the operand.
type packArray struct {
	Loop  Loops
	Array string
}

func (s packArray) String() string {
	if s.Loop.IsZero() {
		return fmt.Sprintf("pack(%s)", s.Array)
	}
	return fmt.Sprintf("pack(%v, %s)", s.Loop, s.Array)
}

func (s packArray) apply(e *Editor) error {
	leaves := e.Tree.Leaves
	if !s.Loop.IsZero() {
		nest, _, err := e.band(s.Loop)
		if err != nil {
			return err
		}
		leaves = nest.Leaves
	}
	var choices []Pack
	placed := true
	for _, leaf := range leaves {
		for _, read := range leaf.Reads {
			if read.Array.Name != s.Array || len(leaf.Path) == 0 || s.Loop.Statement != "" && s.Loop.Statement != leaf.Name {
				continue
			}
			loop := s.Loop.Names
			if s.Loop.IsZero() {
				depth := innermostTile(leaf, read)
				loop, placed = []string{leaf.Path[max(depth, 0)].Loop.Name}, depth >= 0
			}
			choices = append(choices, Pack{Loops{leaf.Name, loop}, Operand{s.Array, read.Subscripts}})
		}
	}
	switch {
	case len(choices) == 0:
		return fmt.Errorf("no statement reads an array %s", s.Array)
	case len(choices) > 1:
		return fmt.Errorf("%s is read in several places: write %s", s.Array, join(choices, " or "))
	case !placed:
		return fmt.Errorf("%s is not tiled: tile first, or name the loop in each iteration of which it is copied, as in %v", s.Array, choices[0])
	}
	return e.apply(choices[0])
}

// innermostTile returns the depth of the last tile loop that moves through an operand, or -1.
func innermostTile(leaf *schedule.Leaf, read model.Access) int {
	for depth, level := range slices.Backward(leaf.Path) {
		if strings.HasSuffix(strings.TrimRight(level.Loop.Name, "0123456789"), tileSuffix) && read.Uses(leaf.CountersIn(level.At)...) {
			return depth
		}
	}
	return -1
}

// expandFully expands each web of a variable by the innermost loop to which it is private.
type expandFully struct{ Array string }

func (s expandFully) String() string { return fmt.Sprintf("expand(%s)", s.Array) }

func (s expandFully) apply(e *Editor) error {
	before := len(e.Applied)
	for _, leaf := range slices.Clone(e.Tree.Leaves) {
		if leaf.Role != schedule.Compute || leaf.Write.Array != leaf.Source.Write.Array || leaf.Write.Array.Name != s.Array {
			continue
		}
		web := e.Analysis.WebOf(leaf.Source)
		depth := web.Private
		for depth > 0 && leaf.Write.Uses(leaf.Loops[depth-1].Counter) {
			depth--
		}
		if web.LiveIn || depth == 0 {
			continue
		}
		if err := e.apply(Expand{s.Array, Loops{leaf.Name, []string{leaf.Loops[depth-1].Counter}}}); err != nil {
			return err
		}
	}
	if len(e.Applied) == before {
		return fmt.Errorf("%s is not a temporary that each iteration of some loop writes before it reads it", s.Array)
	}
	return nil
}

// scheduleByMap is a Schedule of the whole region, in isl's notation. Its loops are c0, c1, ...
type scheduleByMap struct{ Map presburger.UnionMap }

func (s scheduleByMap) String() string { return fmt.Sprintf("schedule(%v)", s.Map) }

func (s scheduleByMap) apply(e *Editor) error {
	var full Schedule
	for _, m := range s.Map.Maps() {
		placement, err := e.placement(m)
		if err != nil {
			return err
		}
		full.Placements = append(full.Placements, placement)
		for len(full.Names) < len(placement.At) {
			full.Names = append(full.Names, fmt.Sprint("c", len(full.Names)))
		}
	}
	if len(full.Names) == 0 {
		return errors.New("the map gives no loop")
	}
	for i, p := range full.Placements {
		full.Placements[i].At = append(p.At, make([]presburger.Expr, len(full.Names)-len(p.At))...)
	}
	return e.apply(full)
}

// placement writes the image of a statement under a map in terms of its counters.
func (e *Editor) placement(m presburger.Map) (Placement, error) {
	from, _ := m.Tuples()
	leaf, err := e.leaf(from.Name)
	if err != nil {
		return Placement{}, err
	}
	if len(from.Dims) != len(leaf.Loops) {
		return Placement{}, fmt.Errorf("the instances of %s are %[1]s%s", leaf.Name, list(leaf.Counters()))
	}
	image, isFunction := m.Image()
	if !isFunction {
		return Placement{}, fmt.Errorf("%s needs one expression for each new loop, and no condition", leaf.Name)
	}
	counters := map[string]presburger.Expr{}
	for i, counter := range leaf.Counters() {
		counters[from.Dims[i]] = presburger.Var(counter)
	}
	return Placement{leaf.Name, schedule.Row(image).Map(func(at presburger.Expr) presburger.Expr { return at.Substitute(counters) })}, nil
}
