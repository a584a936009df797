package asm

import (
	"cmp"
	"slices"
)

// A Flow is the control flow of a function. Its nodes are indices of instructions.
type Flow struct{ next, previous [][]int }

// FlowOf returns the control flow of a function's code. Indirect jumps lead nowhere.
func FlowOf(code []Instruction) Flow {
	f := Flow{make([][]int, len(code)), make([][]int, len(code))}
	link := func(from, to int) {
		f.next[from], f.previous[to] = append(f.next[from], to), append(f.previous[to], from)
	}
	for i, in := range code {
		if in.fallsThrough() && i+1 < len(code) {
			link(i, i+1)
		}
		if to, found := Index(code, in.Target); found && in.IsJump() {
			link(i, to)
		}
	}
	return f
}

// Index finds the instruction at an address.
func Index(code []Instruction, address uint64) (int, bool) {
	return slices.BinarySearchFunc(code, address, func(in Instruction, address uint64) int { return cmp.Compare(in.Address, address) })
}

// LoopAround returns the instructions of the innermost loop around one, in order, and the number
// of loops around it. Blocks that the compiler has moved out of line belong to their loop.
//
// The outermost loop is the instruction's strongly connected component. Without the edges into
// its entry that falls apart into the loops one level down, and so on. (Steensgaard,
// "Sequentializing program dependence graphs for irreducible programs", 1993.)
func (f Flow) LoopAround(seed int) (loop []int, depth int) {
	closed := make([]bool, len(f.next)) // no edge leads to these any more
	for ; ; depth++ {
		after := reach(seed, f.next, func(_, to int) bool { return !closed[to] })
		before := reach(seed, f.previous, func(from, _ int) bool { return !closed[from] })
		inside := func(i int) bool { return after[i] && before[i] }
		if !inside(seed) {
			return loop, depth
		}
		loop = nil
		for i := range closed {
			if inside(i) {
				loop = append(loop, i)
			}
		}
		// A loop with several entries is one that the compiler jumps into the middle of.
		entry := slices.IndexFunc(loop, func(i int) bool {
			return slices.ContainsFunc(f.previous[i], func(from int) bool { return !inside(from) && len(f.previous[from]) > 0 })
		})
		closed[loop[max(entry, 0)]] = true
	}
}

// reach marks the nodes at the end of some path from start, along the edges that are open.
func reach(start int, edges [][]int, open func(from, to int) bool) []bool {
	reached := make([]bool, len(edges))
	for work := []int{start}; len(work) > 0; work = work[1:] {
		for _, to := range edges[work[0]] {
			if !reached[to] && open(work[0], to) {
				reached[to] = true
				work = append(work, to)
			}
		}
	}
	return reached
}
