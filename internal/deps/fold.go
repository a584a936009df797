package deps

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
)

// A Fold is a cell into which all iterations of a loop fold values, and which the loop uses for
// nothing else. Threads can then each keep a partial result.
type Fold struct {
	Cell      model.Access // in terms of the loops around that one
	Reduction Reduction
}

// FoldInto returns the fold of the nest's loop into an array, if that is all that the loop does with it.
func FoldInto(array *model.Array, nest schedule.Nest) (fold Fold, ok bool) {
	for _, leaf := range nest.Leaves {
		if !leaf.Uses(array) {
			continue
		}
		own := Fold{leaf.Place().Write, ReductionOf(leaf.Statement)}
		if !ok {
			fold, ok = own, true
		}
		readsOthers := slices.ContainsFunc(leaf.Reads, func(a model.Access) bool { return a.Array == array && !a.SameCell(leaf.Write) })
		if own.Reduction == NotReduction || own.Reduction != fold.Reduction || own.Cell.Array != array || !own.Cell.SameCell(fold.Cell) ||
			own.Cell.Uses(schedule.Dims(nest.Depth, len(leaf.Path))...) || readsOthers {
			return Fold{}, false
		}
	}
	return fold, ok
}

// Folds returns all folds of the nest's loop.
func Folds(nest schedule.Nest) []Fold {
	var folds []Fold
	for i, leaf := range nest.Leaves {
		array := leaf.Write.Array
		if slices.ContainsFunc(nest.Leaves[:i], func(earlier *schedule.Leaf) bool { return earlier.Uses(array) }) {
			continue
		}
		if fold, ok := FoldInto(array, nest); ok {
			folds = append(folds, fold)
		}
	}
	return folds
}
