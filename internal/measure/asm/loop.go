package asm

import (
	"cmp"
	"math"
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
		closed[f.entry(loop)] = true
	}
}

// entry returns the first instruction of a loop that is reached from outside it. Padding that
// nothing leads to does not count.
func (f Flow) entry(loop []int) int {
	at := slices.IndexFunc(loop, func(i int) bool {
		return slices.ContainsFunc(f.previous[i], func(from int) bool { return !has(loop, from) && len(f.previous[from]) > 0 })
	})
	return loop[max(at, 0)]
}

func has(loop []int, i int) bool {
	_, found := slices.BinarySearch(loop, i)
	return found
}

// Forks reports whether a loop goes on in two ways after an instruction. A test that only
// leaves the loop, as a bounds check does, is no fork.
func (f Flow) Forks(loop []int, i int) bool {
	return len(f.next[i]) == 2 && has(loop, f.next[i][0]) && has(loop, f.next[i][1])
}

// Trip returns the heaviest way once round a loop, in the order of execution.
func (f Flow) Trip(loop []int, weight func(i int) float64) []int {
	entry, heaviest, onward := f.entry(loop), map[int]float64{}, map[int]int{}
	var visit func(i int) float64
	visit = func(i int) float64 {
		if total, visited := heaviest[i]; visited {
			return total
		}
		heaviest[i] = math.Inf(-1) // for now, so that an inner cycle is a dead end
		best := math.Inf(-1)
		for _, to := range f.next[i] {
			rest := 0.0
			if !has(loop, to) {
				continue
			} else if to != entry {
				rest = visit(to)
			}
			if rest > best {
				best, onward[i] = rest, to
			}
		}
		heaviest[i] = best + weight(i)
		return heaviest[i]
	}
	visit(entry)
	trip := []int{entry}
	for i := onward[entry]; i != entry; i = onward[i] {
		trip = append(trip, i)
	}
	return trip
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
