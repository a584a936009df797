package explanation

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
)

// maxOutlined is the most statements that are all repeated after each step of a plan.
const maxOutlined = 32

// An outliner remembers the path of each statement as the steps of a plan edit a tree in place.
type outliner map[*model.Statement][]savedLevel

type savedLevel struct {
	schedule.Level
	loop schedule.Loop
}

// outline writes the tree after a step. Of a large region it shows just what has changed since
// the last call, or the account would grow with the square of the region.
func (o outliner) outline(tree *schedule.Tree) []string {
	changed := map[*schedule.Leaf]bool{}
	for _, leaf := range tree.Leaves {
		saved, known := o[leaf.Statement]
		if !known || !slices.EqualFunc(saved, leaf.Path, savedLevel.equals) {
			changed[leaf] = true
			o[leaf.Statement] = mapped(leaf.Path, func(level schedule.Level) savedLevel { return savedLevel{level, *level.Loop} })
		}
	}
	return outlineOf(tree.Root(), func(leaf *schedule.Leaf) bool { return changed[leaf] || len(tree.Region.Statements) <= maxOutlined })
}

func (s savedLevel) equals(level schedule.Level) bool {
	return s.Loop == level.Loop && s.loop == *level.Loop && s.At.Equal(level.At)
}
