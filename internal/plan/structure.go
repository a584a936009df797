package plan

import (
	"errors"
	"fmt"
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Distribute gives each group of statements its own copy of a loop, in the listed order.
// Without Groups, each statement or inner loop of the body is one.
type Distribute struct {
	Loop   Loops
	Groups [][]string
}

func (s Distribute) String() string {
	text := "distribute(" + s.Loop.String()
	for _, group := range s.Groups {
		text += ", " + list(group)
	}
	return text + ")"
}

func (s Distribute) apply(e *Editor) error {
	nest, _, err := e.band(s.Loop)
	if err != nil {
		return err
	}
	groups := nest.Body().Children()
	if len(s.Groups) > 0 {
		if groups, err = s.named(nest); err != nil {
			return err
		}
	}
	var reordered []*schedule.Leaf
	for _, group := range groups {
		group.Depth = nest.Depth
		group.Detach()
		group.Prune()
		reordered = append(reordered, group.Leaves...)
	}
	e.Tree.Replace(nest.Leaves, reordered...)
	return nil
}

func (s Distribute) named(nest schedule.Nest) ([]schedule.Nest, error) {
	groups := make([]schedule.Nest, len(s.Groups))
	for _, leaf := range nest.Leaves {
		i := slices.IndexFunc(s.Groups, func(names []string) bool { return slices.Contains(names, leaf.Name) })
		if i < 0 {
			return nil, fmt.Errorf("%s is in no group", leaf.Name)
		}
		groups[i].Leaves = append(groups[i].Leaves, leaf)
	}
	for i, group := range groups {
		if len(group.Leaves) == 0 || len(group.Leaves) != len(s.Groups[i]) {
			return nil, fmt.Errorf("%s must list statements inside %v, each once", list(s.Groups[i]), s.Loop)
		}
	}
	return groups, nil
}

// Fuse joins a loop and the one that follows it. The result has the name of the first.
type Fuse struct{ First, Second Loops }

func (s Fuse) String() string { return fmt.Sprintf("fuse(%v, %v)", s.First, s.Second) }

func (s Fuse) apply(e *Editor) error {
	first, _, err := e.band(s.First)
	if err != nil {
		return err
	}
	second, _, err := e.band(s.Second)
	if err != nil {
		return err
	}
	last, next := first.Leaves[len(first.Leaves)-1], second.Leaves[0]
	if first.Depth != second.Depth || schedule.Shared(last, next) != first.Depth ||
		slices.Index(e.Tree.Leaves, last)+1 != slices.Index(e.Tree.Leaves, next) {
		return errors.New("the second loop must directly follow the first")
	}
	for _, leaf := range second.Leaves {
		leaf.Path[first.Depth].Loop = first.Loop()
	}
	renameShadowing(second)
	return nil
}

// Split divides a statement S into Sa, the instances for which a condition holds, and Sb, the others.
type Split struct {
	Statement string
	Where     presburger.Set
}

func (s Split) String() string { return fmt.Sprintf("split(%s, %s)", s.Statement, s.Where.Condition()) }

func (s Split) apply(e *Editor) error {
	leaf, err := e.leaf(s.Statement)
	if err != nil {
		return fmt.Errorf("%w; a loop is split at a value, as in split(i, 100)", err)
	}
	if leaf.Role != schedule.Compute {
		return fmt.Errorf("%s is a copy that the plan added", leaf.Name)
	}
	if err := e.checkNames(leaf, s.Where.Params()); err != nil {
		return err
	}
	inside, outside := leaf.Domain.Intersect(s.Where).Simplify(), leaf.Domain.Subtract(s.Where).Simplify()
	if inside.IsEmpty() || outside.IsEmpty() {
		return errors.New("the condition holds for all instances or for none")
	}
	other := new(*leaf)
	other.Path = slices.Clone(leaf.Path)
	leaf.Edit(func(part *model.Statement) { part.Name, part.Domain = part.Name+"a", inside })
	other.Edit(func(part *model.Statement) { part.Name, part.Domain = part.Name+"b", outside })
	e.Tree.Replace([]*schedule.Leaf{leaf}, leaf, other)
	return nil
}
