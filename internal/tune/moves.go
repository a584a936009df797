package tune

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// A move is a plan that differs from another in one decision.
type move struct {
	name  string // of the change; the same change to another plan has the same name
	steps plan.Plan
}

// neighbours returns the edits of a plan, given the tree that it makes. None need be legal:
// the pipeline refuses those that are not. Only steps that bear on the deepest statements change.
func neighbours(steps plan.Plan, tree *schedule.Tree) []move {
	var moves []move
	deepest := deepestLeaves(tree)
	matters := func(l plan.Loops) bool {
		return l.Statement == "" || slices.ContainsFunc(deepest, func(leaf *schedule.Leaf) bool { return leaf.Name == l.Statement })
	}
	for i, step := range steps {
		e := edit{steps, i}
		switch s := step.(type) {
		case plan.Tile:
			moves = append(moves, e.tile(s)...)
		case plan.Jam, plan.Unroll, plan.Accumulators:
			if loop, count := blockOf(s); matters(loop) {
				moves = append(moves, e.counts(loop, count*2, count/2, count+2, count-2)...)
			}
		case plan.Vectorise:
			if matters(s.Loop) {
				moves = append(moves, e.counts(s.Loop, append([]int64{s.Count * 2}, nearCounts(s.Count)...)...)...)
			}
		case plan.Pack:
			moves = append(moves, e.unpack(s))
		case plan.Permute:
			moves = append(moves, e.permute(s)...)
		case plan.Interchange:
			if matters(s.Loops) {
				moves = append(moves, e.drop())
			}
		case plan.Parallel:
			moves = append(moves, e.parallel(s)...)
		case plan.Fuse:
			moves = append(moves, move{"unfused", append(slices.Clone(steps[:i]), plan.Auto{})})
		}
	}
	for _, leaf := range deepest {
		moves = append(moves, unrollings(steps, leaf)...)
	}
	return moves
}

// deepestLeaves returns the computing leaves that are inside the most loops of the source.
func deepestLeaves(tree *schedule.Tree) []*schedule.Leaf {
	depth := 0
	for _, leaf := range tree.Leaves {
		depth = max(depth, len(leaf.Source.Loops))
	}
	return slices.DeleteFunc(slices.Clone(tree.Leaves), func(leaf *schedule.Leaf) bool {
		return leaf.Role != schedule.Compute || len(leaf.Source.Loops) < depth
	})
}

// An edit changes the step of a plan at one index.
type edit struct {
	steps plan.Plan
	at    int
}

func (e edit) to(name string, with ...plan.Step) move {
	return move{fmt.Sprint(e.at, " ", name), aligned(slices.Concat(e.steps[:e.at], plan.Plan(with), e.steps[e.at+1:]))}
}

func (e edit) drop() move { return e.to("dropped") }

func (e edit) tile(s plan.Tile) []move {
	var moves []move
	for _, factor := range []float64{2, 0.5} {
		for i, name := range s.Loops.Names {
			sizes := slices.Clone(s.Sizes)
			sizes[i] = max(int64(float64(sizes[i])*factor), 1)
			moves = append(moves, e.to(fmt.Sprint(name, " by ", factor), plan.Tile{Loops: s.Loops, Sizes: sizes}))
		}
	}
	for i := range len(s.Sizes) - 1 {
		swapped := plan.Tile{Loops: plan.Loops{Statement: s.Loops.Statement, Names: swap(s.Loops.Names, i)}, Sizes: swap(s.Sizes, i)}
		moves = append(moves, e.to(fmt.Sprint("swap ", i), swapped))
	}
	return moves
}

func swap[T any](items []T, i int) []T {
	items = slices.Clone(items)
	items[i], items[i+1] = items[i+1], items[i]
	return items
}

// counts gives a step that makes blocks other counts. A larger register tile may spill, so each
// larger count is also tried with the neighbouring jam or vectorise halved.
func (e edit) counts(loop plan.Loops, counts ...int64) []move {
	var moves []move
	_, now := blockOf(e.steps[e.at])
	for n, count := range counts {
		if count < 1 || count == now {
			continue
		}
		changed := e.to(fmt.Sprint(loop, " count ", n), withCount(e.steps[e.at], count))
		moves = append(moves, changed)
		for _, other := range []int{e.at - 1, e.at + 1} {
			if count < now || other < 0 || other == len(e.steps) {
				continue
			}
			if with, size := blockOf(e.steps[other]); size > 1 && with.Statement == loop.Statement {
				moves = append(moves, edit{changed.steps, other}.to(changed.name, withCount(e.steps[other], (size+1)/2)))
			}
		}
	}
	return moves
}

// nearCounts returns the neighbours of a count in the series 2, 4, 8, 16, 24, 32, 48, 64, 96, ...,
// which fill whole vectors. Below one vector of the target, they select narrower ones.
func nearCounts(count int64) []int64 {
	power := int64(1) << (bits.Len64(uint64(count)) - 1)
	switch {
	case count > power:
		return []int64{power, 2 * power}
	case count < 16:
		return []int64{count / 2}
	}
	return []int64{count / 2, count + count/2}
}

// blockOf returns the loop and count of a step that makes blocks, and 0 for other steps.
func blockOf(step plan.Step) (plan.Loops, int64) {
	switch s := step.(type) {
	case plan.Jam:
		return s.Loop, s.Count
	case plan.Unroll:
		return s.Loop, s.Count
	case plan.Accumulators:
		return s.Loop, s.Count
	case plan.Vectorise:
		return s.Loop, s.Count
	}
	return plan.Loops{}, 0
}

func withCount(step plan.Step, count int64) plan.Step {
	loop, _ := blockOf(step)
	switch step.(type) {
	case plan.Jam:
		return plan.Jam{Loop: loop, Count: count}
	case plan.Unroll:
		return plan.Unroll{Loop: loop, Count: count}
	case plan.Accumulators:
		return plan.Accumulators{Loop: loop, Count: count}
	}
	return plan.Vectorise{Loop: loop, Count: count}
}

// aligned rounds each tile to a multiple of the largest block that a later step makes of the
// same loop. Otherwise every tile would end in a partial block.
func aligned(steps plan.Plan) plan.Plan {
	for at, step := range steps {
		tile, isTile := step.(plan.Tile)
		if !isTile {
			continue
		}
		tile.Sizes = slices.Clone(tile.Sizes)
		for i, name := range tile.Loops.Names {
			block := int64(1)
			for _, later := range steps[at:] {
				if loop, count := blockOf(later); count > block && loop.Names[0] == name {
					block = count
				}
			}
			tile.Sizes[i] = max((tile.Sizes[i]+block/2)/block, 1) * block
		}
		steps[at] = tile
	}
	return steps
}

// unpack drops a pack, and the steps after it that work on its copying statement.
func (e edit) unpack(s plan.Pack) move {
	rest := e.steps[e.at+1:]
	for len(rest) > 0 {
		if loop, _ := blockOf(rest[0]); !strings.HasPrefix(loop.Statement, s.Operand.Array+"_pack") {
			break
		}
		rest = rest[1:]
	}
	return move{"unpacked " + s.Operand.Array, slices.Concat(e.steps[:e.at], rest)}
}

func (e edit) permute(s plan.Permute) []move {
	var moves []move
	for i := range len(s.Loops.Names) - 1 {
		moves = append(moves, e.to(fmt.Sprint("swap ", i), plan.Permute{Loops: plan.Loops{Statement: s.Loops.Statement, Names: swap(s.Loops.Names, i)}}))
	}
	return moves
}

// parallel tries no threads, and threads on fewer loops.
func (e edit) parallel(s plan.Parallel) []move {
	moves := []move{e.drop()}
	if names := s.Loops.Names; len(names) > 1 {
		moves = append(moves, e.to("outermost only", plan.Parallel{Loops: plan.Loops{Statement: s.Loops.Statement, Names: names[:1]}}))
	}
	return moves
}

// unrollings unrolls the innermost ordinary loop around a leaf, and jams the next.
func unrollings(steps plan.Plan, leaf *schedule.Leaf) []move {
	var moves []move
	ordinary := slices.DeleteFunc(slices.Clone(leaf.Path), func(l schedule.Level) bool { return l.Loop.Mark != schedule.Serial })
	for n, level := range slices.Backward(ordinary[max(len(ordinary)-2, 0):]) {
		loop := plan.Loops{Statement: leaf.Name, Names: []string{level.Loop.Name}}
		if !slices.Contains(leaf.Counters(), level.Loop.Name) { // it is a loop over blocks or tiles
			continue
		}
		for _, count := range []int64{2, 4} {
			var step plan.Step = plan.Jam{Loop: loop, Count: count}
			if n == min(len(ordinary), 2)-1 {
				step = plan.Unroll{Loop: loop, Count: count}
			}
			moves = append(moves, move{step.String(), append(slices.Clone(steps), step)})
		}
	}
	return moves
}
